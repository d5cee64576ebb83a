TESTS += tests/examples/examples.sh
TESTS += tests/examples/lungs.sh
EXTRA_DIST += tests/examples/lungs.sh
TESTS += tests/examples/coins.sh
EXTRA_DIST += tests/examples/coins.sh
TESTS += tests/examples/manual_test.py
EXTRA_DIST += tests/examples/manual_test.py tests/examples/manual_inputs.py \
	tests/examples/manual_fragment.h
AM_TESTS_ENVIRONMENT += export MANUAL_CC='$(CC)' MANUAL_MPI_CFLAGS='$(MPI_SYSTEM_FLAGS)';
EXTRA_DIST += tests/examples/examples.sh tests/examples/installed.sh tests/support/tap.sh

installcheck-local: docs/examples/readme.c installcheck-porting
	COMPILER='$(CC) $(VXG_CFLAGS)' README_PROGRAM='$(abs_builddir)/docs/examples/readme.c' \
	BINDIR='$(bindir)' LIBDIR='$(libdir)' MANDIR='$(mandir)' DOCDIR='$(docdir)' \
	PKG_CONFIG='$(PKG_CONFIG)' PKG_CONFIG_PATH='$(pkgconfigdir)' \
	$(srcdir)/tests/examples/installed.sh
