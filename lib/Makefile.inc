lib_LTLIBRARIES = libvoxgraft.la
libvoxgraft_la_SOURCES =
libvoxgraft_la_LIBADD = $(LIBRARY_PARTS)
# The worker threads run the library's code until the process ends, so it is never unloaded.
libvoxgraft_la_LDFLAGS = -version-info 0:0:0 -no-undefined -Wl,-z,nodelete

pkgconfig_DATA = lib/voxgraft.pc
pkginclude_HEADERS = \
	lib/include/voxgraft/context.h \
	lib/include/voxgraft/file.h \
	lib/include/voxgraft/filter.h \
	lib/include/voxgraft/image.h \
	lib/include/voxgraft/info.h \
	lib/include/voxgraft/kernel.h \
	lib/include/voxgraft/object.h \
	lib/include/voxgraft/pipeline.h \
	lib/include/voxgraft/registry.h \
	lib/include/voxgraft/status.h \
	lib/include/voxgraft/view.h \
	lib/include/voxgraft/voxgraft.h

noinst_LTLIBRARIES += lib/libengine.la
LIBRARY_PARTS += lib/libengine.la
lib_libengine_la_CPPFLAGS = $(ENGINE_CPPFLAGS)
lib_libengine_la_CFLAGS = $(LIBRARY_CFLAGS)
lib_libengine_la_SOURCES = \
	lib/core/error.c lib/core/error.h \
	lib/core/hash.c lib/core/hash.h \
	lib/core/info.c lib/core/info.h \
	lib/core/list.c lib/core/list.h \
	lib/core/number.c lib/core/number.h \
	lib/core/object.c \
	lib/core/region.c lib/core/region.h \
	lib/core/text.c lib/core/text.h \
	lib/core/threads.c lib/core/threads.h \
	lib/core/type.c lib/core/type.h
