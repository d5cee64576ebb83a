check_PROGRAMS += tests/tools/suite
TESTS += tests/tools/suite
tests_tools_suite_CPPFLAGS = $(TEST_CPPFLAGS)
tests_tools_suite_LDADD = $(TEST_LDADD)
tests_tools_suite_SOURCES = \
	tests/tools/commands_test.c \
	tests/tools/program.c tests/tools/program.h \
	tests/tools/run_test.c
