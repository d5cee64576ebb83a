check_PROGRAMS += tests/device/suite
TESTS += tests/device/suite
tests_device_suite_CPPFLAGS = $(TEST_CPPFLAGS)
tests_device_suite_LDADD = $(TEST_LDADD)
tests_device_suite_SOURCES = \
	tests/device/cache_test.c \
	tests/device/device_test.c \
	tests/device/dialect_test.c \
	tests/device/fixture.c tests/device/fixture.h \
	tests/device/inherited_test.c \
	tests/device/sim_test.c

EXTRA_DIST += tests/device/driver.sh tests/device/order.sh
if HAVE_CUDA
TESTS += tests/device/driver.sh tests/device/order.sh
check_PROGRAMS += tests/device/order
tests_device_order_CPPFLAGS = $(TEST_CPPFLAGS)
tests_device_order_LDADD = $(TEST_LDADD)
tests_device_order_SOURCES = tests/device/inherited_test.c tests/device/order_test.c
check_LTLIBRARIES += tests/device/fake/driver.la
tests_device_fake_driver_la_CPPFLAGS = $(ENGINE_CPPFLAGS) $(CUDA_CPPFLAGS)
tests_device_fake_driver_la_LDFLAGS = -module -avoid-version -rpath /nowhere
tests_device_fake_driver_la_SOURCES = \
	tests/device/fake/defaults.c \
	tests/device/fake/driver.c \
	tests/device/fake/hiding.c \
	tests/device/fake/profiler.c \
	tests/device/fake/trace.c tests/device/fake/trace.h
endif
