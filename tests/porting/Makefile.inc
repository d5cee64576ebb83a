check_PROGRAMS += tests/porting/suite
TESTS += tests/porting/suite
tests_porting_suite_CPPFLAGS = $(TEST_CPPFLAGS)
tests_porting_suite_LDADD = $(TEST_LDADD)
tests_porting_suite_SOURCES = \
	tests/porting/call_test.c \
	tests/porting/fft_test.c \
	tests/porting/fixture.c tests/porting/fixture.h \
	tests/porting/sampler_test.c \
	tests/porting/texture_test.c
