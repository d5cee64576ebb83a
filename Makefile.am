ACLOCAL_AMFLAGS = -I build-aux/m4

# Tools, examples and filters see the public headers alone; the engine and its tests see more.
PUBLIC_CPPFLAGS = -I$(srcdir)/lib/include
ENGINE_CPPFLAGS = -include config.h $(PUBLIC_CPPFLAGS) -I$(srcdir)/lib -I$(srcdir)
AM_CPPFLAGS = -include config.h $(PUBLIC_CPPFLAGS)
AM_CFLAGS = $(VXG_CFLAGS)
LIBRARY_CFLAGS = $(VXG_CFLAGS) -fvisibility=hidden
# Libtool's current:revision:age, for all three libraries. docs/compatibility.md says how it moves.
LIBRARY_VERSION = 0:0:0
LIBRARY_LDFLAGS = -version-info $(LIBRARY_VERSION) -no-undefined \
	-Wl,--version-script=$(srcdir)/lib/voxgraft.map

# Each folder's Makefile.inc adds to these.
bin_PROGRAMS =
noinst_PROGRAMS =
check_PROGRAMS =
EXTRA_PROGRAMS =
noinst_LTLIBRARIES =
LIBRARY_PARTS =
TESTS =
EXTRA_DIST = LICENSE NEWS.md quickstart build-aux/embed build-aux/install-packages build-aux/packages
CLEANFILES =

# A folder's time changes when it gains or loses a file.
include build-aux/sources.am
$(srcdir)/build-aux/sources.am: sources.stamp ;
sources.stamp: $(srcdir)/lib/*/ $(srcdir)/filters/ $(srcdir)/filters/*/ $(srcdir)/kernels/*/ \
		$(srcdir)/tests/filters/ $(srcdir)/tests/filters/*/
	@$(srcdir)/build-aux/list-sources && touch $@
EXTRA_DIST += build-aux/list-sources
DISTCLEANFILES = sources.stamp

include kernels/Makefile.inc
include lib/Makefile.inc
include lib/cu/Makefile.inc
include lib/device/Makefile.inc
include lib/io/Makefile.inc
include lib/check/Makefile.inc
include lib/mpi/Makefile.inc
include filters/Makefile.inc
include tools/Makefile.inc
include tools/generate/Makefile.inc
include docs/Makefile.inc
include python/Makefile.inc
include tests/Makefile.inc
include tests/bench/Makefile.inc
include tests/fuzz/Makefile.inc
