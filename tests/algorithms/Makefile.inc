# The benchmarks build the toys.
check_PROGRAMS += tests/algorithms/suite
TESTS += tests/algorithms/suite
tests_algorithms_suite_CPPFLAGS = $(TEST_CPPFLAGS)
tests_algorithms_suite_LDADD = tests/algorithms/libtoys.la $(TEST_LDADD)
tests_algorithms_suite_SOURCES = \
	tests/algorithms/fixture.c tests/algorithms/fixture.h \
	tests/algorithms/front_test.c \
	tests/algorithms/job_test.c \
	tests/algorithms/scan_test.c \
	tests/algorithms/sort_test.c
