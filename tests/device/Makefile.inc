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

EXTRA_DIST += tests/device/driver.sh
if HAVE_CUDA
TESTS += tests/device/driver.sh
check_LTLIBRARIES += tests/device/fake/driver.la
tests_device_fake_driver_la_CPPFLAGS = $(ENGINE_CPPFLAGS) $(CUDA_CPPFLAGS)
tests_device_fake_driver_la_LDFLAGS = -module -avoid-version -rpath /nowhere
tests_device_fake_driver_la_SOURCES = \
	tests/device/fake/defaults.c \
	tests/device/fake/driver.c \
	tests/device/fake/hiding.c \
	tests/device/fake/profiler.c
endif
