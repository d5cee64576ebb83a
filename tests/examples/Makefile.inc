TESTS += tests/examples/examples.sh
TESTS += tests/examples/lungs.sh
EXTRA_DIST += tests/examples/lungs.sh
EXTRA_DIST += tests/examples/examples.sh tests/examples/installed.sh tests/support/tap.sh

installcheck-local: docs/examples/readme.c installcheck-porting
	COMPILER='$(CC) $(VXG_CFLAGS)' README_PROGRAM='$(abs_builddir)/docs/examples/readme.c' \
	BINDIR='$(bindir)' LIBDIR='$(libdir)' \
	PKG_CONFIG='$(PKG_CONFIG)' PKG_CONFIG_PATH='$(pkgconfigdir)' \
	$(srcdir)/tests/examples/installed.sh
