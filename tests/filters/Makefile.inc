check_PROGRAMS += tests/filters/suite
TESTS += tests/filters/suite
tests_filters_suite_CPPFLAGS = $(TEST_CPPFLAGS)
tests_filters_suite_LDADD = $(TEST_LDADD)
tests_filters_suite_SOURCES = $(FILTER_TEST_FILES)
