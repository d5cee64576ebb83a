# A test program links the library's parts, not the shared library, to reach inner functions too.
# Each reports its cases in TAP, so that one that cannot run here counts as skipped.
TEST_CPPFLAGS = $(ENGINE_CPPFLAGS) -I$(srcdir)/tests $(CHECK_CFLAGS)
TEST_LDADD = tests/libsupport.la $(CHECK_LIBS)

TEST_EXTENSIONS = .sh .py
LOG_DRIVER = env AM_TAP_AWK='$(AWK)' $(SHELL) $(srcdir)/build-aux/tap-driver.sh
SH_LOG_DRIVER = $(LOG_DRIVER)
PY_LOG_DRIVER = $(LOG_DRIVER)
PY_LOG_COMPILER = $(SHELL) $(srcdir)/tests/support/run-python
EXTRA_DIST += tests/support/run-python tests/requirements.txt
AM_TESTS_ENVIRONMENT = export VOXGRAFT_CACHE="$${VOXGRAFT_CACHE:-$(abs_builddir)/kernel-cache}" \
	VOXGRAFT=$(abs_builddir)/voxgraft PATH="$(abs_builddir)/venv/bin:$$PATH";

TESTS += tests/structure/build.sh tests/structure/layers.sh
EXTRA_DIST += tests/structure/build.sh tests/structure/layers.sh

if HAVE_CHECK
check_LTLIBRARIES = tests/libsupport.la
tests_libsupport_la_LIBADD = $(LIBRARY_PARTS) lib/check/libkit.la
tests_libsupport_la_CPPFLAGS = $(TEST_CPPFLAGS)
tests_libsupport_la_SOURCES = tests/support/runner.c tests/support/runner.h
tests_libsupport_la_SOURCES += tests/support/images.c tests/support/images.h
tests_libsupport_la_SOURCES += tests/support/oblique.h

check_PROGRAMS += tests/core/suite
TESTS += tests/core/suite
tests_core_suite_CPPFLAGS = $(TEST_CPPFLAGS)
tests_core_suite_LDADD = $(TEST_LDADD)
tests_core_suite_SOURCES = tests/core/core_test.c tests/core/fork_test.c tests/core/machine_test.c \
	tests/core/ulimit_test.c
tests_core_suite_SOURCES += tests/core/maths_test.c tests/core/tasks_test.c

include tests/algorithms/Makefile.inc
include tests/api/Makefile.inc
include tests/conformance/Makefile.inc
include tests/device/Makefile.inc
include tests/faults/Makefile.inc
include tests/filters/Makefile.inc
include tests/io/Makefile.inc
include tests/mpi/Makefile.inc
include tests/parity/Makefile.inc
include tests/pipeline/Makefile.inc
include tests/interop/Makefile.inc
include tests/body/Makefile.inc
include tests/kit/Makefile.inc
include tests/examples/Makefile.inc
include tests/porting/Makefile.inc
include tests/python/Makefile.inc
include tests/text/Makefile.inc
include tests/tools/Makefile.inc
else
check-local:
	@echo "The tests need Check: install the package 'check' and configure again." >&2; exit 1
endif

# Every combination of types and dimensions, where `make check` takes a sample.
check-full:
	VOXGRAFT_TEST_FULL=1 $(MAKE) $(AM_MAKEFLAGS) check

# The tests on sim once for each architecture, whose compiler and shared memory each kernel must suit.
ARCHITECTURES = sm_75 sm_80 sm_86 sm_89 sm_90 sm_100 sm_120
check-architectures:
	for architecture in $(ARCHITECTURES); do \
		VOXGRAFT_SIM_NVRTC=$$architecture VOXGRAFT_TEST_DEVICES=sim \
			$(MAKE) $(AM_MAKEFLAGS) check || exit; \
	done

distclean-local:
	rm -rf kernel-cache

.PHONY: check-architectures check-full check-threads record-api
