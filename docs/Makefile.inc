EXTRA_DIST += docs/algorithms.md
EXTRA_DIST += docs/architecture.md
EXTRA_DIST += docs/compatibility.md
EXTRA_DIST += docs/cone-beam.md
EXTRA_DIST += docs/devices.md
EXTRA_DIST += docs/differences-from-itk.md
EXTRA_DIST += docs/expressions.md
EXTRA_DIST += docs/fields.md
EXTRA_DIST += docs/morphology.md
EXTRA_DIST += docs/formats.md
EXTRA_DIST += docs/dicom.md
EXTRA_DIST += docs/interop.md
EXTRA_DIST += docs/large-data.md
EXTRA_DIST += docs/microscopy.md
EXTRA_DIST += docs/many-cases.md
EXTRA_DIST += docs/measuring.md docs/measuring-labels.md docs/coins.png
EXTRA_DIST += docs/from-simpleitk.md
EXTRA_DIST += docs/mpi.md
EXTRA_DIST += docs/transforms.md
EXTRA_DIST += docs/performance.md docs/performance.svg
EXTRA_DIST += docs/registration.md
EXTRA_DIST += docs/registration-pieces.md
EXTRA_DIST += docs/pipelines.md
EXTRA_DIST += docs/segmenting.md docs/watersheds.md
EXTRA_DIST += docs/level-sets.md
EXTRA_DIST += docs/bias-correction.md docs/bias-correction.png docs/restoring.md docs/vessels.md
EXTRA_DIST += README.md docs/command-line.md docs/component-kinds.md docs/concepts.md docs/contributing.md docs/limits.md \
	docs/metadata.md
EXTRA_DIST += docs/bodies.md docs/loops.md docs/testing-filters.md docs/thresholds.md docs/writing-filters.md

install-data-local:
	$(MKDIR_P) "$(DESTDIR)$(docdir)/docs"
	$(INSTALL_DATA) $(srcdir)/README.md $(srcdir)/NEWS.md "$(DESTDIR)$(docdir)"
	$(INSTALL_DATA) $(srcdir)/docs/*.md $(srcdir)/docs/*.svg $(srcdir)/docs/*.png "$(DESTDIR)$(docdir)/docs"

uninstall-local:
	rm -f "$(DESTDIR)$(docdir)/README.md" "$(DESTDIR)$(docdir)/NEWS.md" \
		"$(DESTDIR)$(docdir)"/docs/*.md "$(DESTDIR)$(docdir)"/docs/*.svg "$(DESTDIR)$(docdir)"/docs/*.png

EXTRA_DIST += build-aux/man-page docs/voxgraft.1.in docs/voxgraft-mpi.1
CLEANFILES += docs/voxgraft.1
if !CROSS_COMPILING
man1_MANS = docs/voxgraft.1
if HAVE_MPI
man1_MANS += docs/voxgraft-mpi.1
endif
endif

docs/voxgraft.1: docs/voxgraft.1.in build-aux/man-page voxgraft$(EXEEXT)
	$(AM_V_GEN)$(MKDIR_P) $(@D) && \
	$(srcdir)/build-aux/man-page ./voxgraft $(srcdir)/docs/voxgraft.1.in > $@.new && mv $@.new $@

# The tests in tests/porting build these two ports.
WARP_KERNEL = docs/examples/texture_warp/warp_kernel.cu
EXTRA_DIST += docs/porting.md docs/examples/laplacian.c $(WARP_KERNEL) \
	docs/examples/texture_warp/CMakeLists.txt \
	docs/examples/texture_warp/Makefile.am \
	docs/examples/texture_warp/configure.ac

# tests/examples/examples.sh runs these.
noinst_PROGRAMS += docs/examples/demo
docs_examples_demo_LDADD = libvoxgraft.la
docs_examples_demo_LDFLAGS = -no-install

check_PROGRAMS += docs/examples/acquisition_loop
docs_examples_acquisition_loop_LDADD = libvoxgraft.la
docs_examples_acquisition_loop_LDFLAGS = -no-install

check_PROGRAMS += docs/examples/lungs
docs_examples_lungs_LDADD = libvoxgraft.la
docs_examples_lungs_LDFLAGS = -no-install

check_PROGRAMS += docs/examples/story_gradient
docs_examples_story_gradient_LDADD = libvoxgraft.la
docs_examples_story_gradient_LDFLAGS = -no-install

# The tests in tests/interop run these two.
EXTRA_DIST += docs/examples/itk_one_filter.cpp
if HAVE_EGL
check_PROGRAMS += docs/examples/opengl_triangles
docs_examples_opengl_triangles_SOURCES = \
	docs/examples/headless_egl.h docs/examples/opengl_triangles.c
docs_examples_opengl_triangles_CFLAGS = $(AM_CFLAGS) $(EGL_CFLAGS)
docs_examples_opengl_triangles_LDADD = libvoxgraft.la $(EGL_LIBS)
docs_examples_opengl_triangles_LDFLAGS = -no-install
endif

# tests/mpi/mpi.sh runs this.
if HAVE_MPI
check_PROGRAMS += docs/examples/mpi_shares
docs_examples_mpi_shares_CPPFLAGS = $(AM_CPPFLAGS) $(MPI_SYSTEM_FLAGS)
docs_examples_mpi_shares_LDADD = libvoxgraft-mpi.la libvoxgraft.la $(MPI_LIBS)
docs_examples_mpi_shares_LDFLAGS = -no-install
endif

# The README's first C program.
check_PROGRAMS += docs/examples/readme
nodist_docs_examples_readme_SOURCES = docs/examples/readme.c
docs_examples_readme_LDADD = libvoxgraft.la
docs_examples_readme_LDFLAGS = -no-install
CLEANFILES += docs/examples/readme.c

docs/examples/readme.c: README.md
	$(AM_V_GEN)$(MKDIR_P) $(@D) && \
	$(AWK) 'inside && /^```/ { exit } inside; /^```c$$/ { inside = 1 }' $(srcdir)/README.md > $@
