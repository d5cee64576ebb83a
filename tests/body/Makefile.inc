check_PROGRAMS += tests/body/suite
TESTS += tests/body/suite
tests_body_suite_CPPFLAGS = $(TEST_CPPFLAGS)
tests_body_suite_LDADD = $(TEST_LDADD)
tests_body_suite_SOURCES = \
	tests/body/bodies.h \
	tests/body/faults_test.c \
	tests/body/lines_test.c \
	tests/body/loops_test.c \
	tests/body/neighbours_test.c \
	tests/body/sampling_test.c \
	tests/body/steps_test.c \
	tests/body/totals_test.c \
	tests/pipeline/toys.c
