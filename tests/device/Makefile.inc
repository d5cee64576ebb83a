check_PROGRAMS += tests/device/suite
TESTS += tests/device/suite
tests_device_suite_CPPFLAGS = $(TEST_CPPFLAGS)
tests_device_suite_LDADD = $(TEST_LDADD)
tests_device_suite_SOURCES = \
	tests/device/cache_test.c \
	tests/device/device_test.c \
	tests/device/dialect_test.c \
	tests/device/fixture.c tests/device/fixture.h \
	tests/device/sim_test.c
