check_PROGRAMS += tests/faults/suite
TESTS += tests/faults/suite
tests_faults_suite_CPPFLAGS = $(TEST_CPPFLAGS) -DMODULE_FOLDER='"$(abs_builddir)/.libs"'
tests_faults_suite_LDADD = $(TEST_LDADD)
tests_faults_suite_LDFLAGS = -Wl,--wrap=malloc,--wrap=calloc,--wrap=realloc,--wrap=free \
	-Wl,--wrap=aligned_alloc,--wrap=posix_memalign,--wrap=strdup,--wrap=strndup
tests_faults_suite_SOURCES = \
	tests/faults/allocation_test.c \
	tests/faults/endurance_test.c \
	tests/faults/heap.c tests/faults/heap.h \
	tests/faults/kernel_cache_test.c \
	tests/faults/threads_test.c

# After `configure --enable-sanitizers=thread`.
check-threads: $(BUILT_SOURCES)
	$(MAKE) $(AM_MAKEFLAGS) tests/faults/suite
	$(AM_TESTS_ENVIRONMENT) TSAN_OPTIONS=halt_on_error=1 tests/faults/suite threads:
