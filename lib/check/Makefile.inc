# The project's own tests link the same objects with the library's parts.
noinst_LTLIBRARIES += lib/check/libkit.la
lib_check_libkit_la_CFLAGS = $(LIBRARY_CFLAGS)
lib_check_libkit_la_SOURCES = \
	lib/check/assertions.c \
	lib/check/battery.c \
	lib/check/builders.c \
	lib/check/example.c lib/check/example.h \
	lib/check/outcome.c lib/check/outcome.h \
	lib/check/probes.c lib/check/probes.h \
	lib/check/samples.c lib/check/samples.h \
	lib/check/trial.c lib/check/trial.h

lib_LTLIBRARIES += libvoxgraft-check.la
libvoxgraft_check_la_SOURCES =
libvoxgraft_check_la_LIBADD = lib/check/libkit.la libvoxgraft.la
libvoxgraft_check_la_LDFLAGS = $(LIBRARY_LDFLAGS)

pkgconfig_DATA += lib/check/voxgraft-check.pc
pkginclude_HEADERS += lib/include/voxgraft/check.h
