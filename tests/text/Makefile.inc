check_PROGRAMS += tests/text/suite
TESTS += tests/text/suite
tests_text_suite_CPPFLAGS = $(TEST_CPPFLAGS)
tests_text_suite_LDADD = $(TEST_LDADD)
tests_text_suite_SOURCES = tests/text/parse_test.c tests/text/words_test.c
