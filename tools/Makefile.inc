PROGRAM_SOURCE_FILES = \
	tools/command.c tools/command.h \
	tools/cone_beam.c \
	tools/describe.c tools/describe.h \
	tools/devices.c \
	tools/each/cases.c tools/each/cases.h \
	tools/each/clashes.c tools/each/clashes.h \
	tools/each/each.c tools/each/each.h \
	tools/each/one_case.c tools/each/one_case.h \
	tools/each/template.c tools/each/template.h \
	tools/each/workers.c tools/each/workers.h \
	tools/help.c \
	tools/info.c \
	tools/json.c tools/json.h \
	tools/list.c \
	tools/main.c \
	tools/new_filter.c \
	tools/projection_files.c tools/projection_files.h \
	tools/ranks.h \
	tools/register.c \
	tools/report_file.c tools/report_file.h \
	tools/results.c tools/results.h \
	tools/run.c \
	tools/runs.c tools/runs.h \
	tools/series.c \
	tools/simulated_geometry.c \
	tools/table.c tools/table.h \
	tools/timeline.c tools/timeline.h \
	tools/watch.c tools/watch.h

bin_PROGRAMS += tools/voxgraft
tools_voxgraft_SOURCES = $(PROGRAM_SOURCE_FILES) tools/one_rank.c
tools_voxgraft_LDADD = libvoxgraft.la $(JANSSON_LIBS)

# The same objects, linked to run from the build folder without Libtool's slow wrapper script.
noinst_PROGRAMS += voxgraft
voxgraft_SOURCES = $(PROGRAM_SOURCE_FILES) tools/one_rank.c
voxgraft_LDADD = libvoxgraft.la $(JANSSON_LIBS)
voxgraft_LDFLAGS = -no-install

if HAVE_MPI
noinst_LTLIBRARIES += tools/libranks.la
tools_libranks_la_SOURCES = tools/mpi_ranks.c
tools_libranks_la_CPPFLAGS = $(AM_CPPFLAGS) $(MPI_SYSTEM_FLAGS)

bin_PROGRAMS += tools/voxgraft-mpi
tools_voxgraft_mpi_SOURCES = $(PROGRAM_SOURCE_FILES)
tools_voxgraft_mpi_LDADD = tools/libranks.la libvoxgraft-mpi.la libvoxgraft.la $(MPI_LIBS) $(JANSSON_LIBS)

noinst_PROGRAMS += voxgraft-mpi
voxgraft_mpi_SOURCES = $(PROGRAM_SOURCE_FILES)
voxgraft_mpi_LDADD = $(tools_voxgraft_mpi_LDADD)
voxgraft_mpi_LDFLAGS = -no-install
endif

# The project that `voxgraft new-filter` writes.
SCAFFOLD = \
	tools/scaffold/Makefile.am.in \
	tools/scaffold/NAME.c.in \
	tools/scaffold/NAME_test.c.in \
	tools/scaffold/README.md.in \
	tools/scaffold/configure.ac.in
EXTRA_DIST += $(SCAFFOLD) build-aux/embed-templates
BUILT_SOURCES += tools/scaffold.h
CLEANFILES += tools/scaffold.h

tools/new_filter.$(OBJEXT): tools/scaffold.h
tools/scaffold.h: $(SCAFFOLD) build-aux/embed-templates
	$(AM_V_GEN)$(MKDIR_P) $(@D) && \
	(cd $(srcdir) && build-aux/embed-templates $(SCAFFOLD)) > $@.new && mv $@.new $@
