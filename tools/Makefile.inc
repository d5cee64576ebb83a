PROGRAM_SOURCE_FILES = \
	tools/command.c tools/command.h \
	tools/devices.c \
	tools/help.c \
	tools/info.c \
	tools/json.c tools/json.h \
	tools/main.c \
	tools/run.c \
	tools/runs.c tools/runs.h \
	tools/watch.c tools/watch.h

bin_PROGRAMS += tools/voxgraft
tools_voxgraft_SOURCES = $(PROGRAM_SOURCE_FILES)
tools_voxgraft_LDADD = libvoxgraft.la

# The same objects, linked to run from the build folder without Libtool's slow wrapper script.
noinst_PROGRAMS += voxgraft
voxgraft_SOURCES = $(PROGRAM_SOURCE_FILES)
voxgraft_LDADD = libvoxgraft.la
voxgraft_LDFLAGS = -no-install
