lib_LTLIBRARIES = libvoxgraft.la
libvoxgraft_la_SOURCES =
libvoxgraft_la_LIBADD = $(LIBRARY_PARTS)
# The worker threads run the library's code until the process ends, so it is never unloaded.
libvoxgraft_la_LDFLAGS = $(LIBRARY_LDFLAGS) -Wl,-z,nodelete
# Libtool records the prefix when it links, so a new configuration must link again.
EXTRA_libvoxgraft_la_DEPENDENCIES = lib/voxgraft.map Makefile
EXTRA_DIST += lib/voxgraft.map

pkgconfig_DATA = lib/voxgraft.pc
pkginclude_HEADERS = \
	lib/include/voxgraft/affine.h \
	lib/include/voxgraft/algorithms.h \
	lib/include/voxgraft/body.h \
	lib/include/voxgraft/body_host.h \
	lib/include/voxgraft/body_moments.h \
	lib/include/voxgraft/body_sampling.h \
	lib/include/voxgraft/context.h \
	lib/include/voxgraft/cu.h \
	lib/include/voxgraft/dlpack.h \
	lib/include/voxgraft/fft.h \
	lib/include/voxgraft/file.h \
	lib/include/voxgraft/filter.h \
	lib/include/voxgraft/front_host.h \
	lib/include/voxgraft/geometry.h \
	lib/include/voxgraft/image.h \
	lib/include/voxgraft/info.h \
	lib/include/voxgraft/itk.hpp \
	lib/include/voxgraft/kernel.h \
	lib/include/voxgraft/loop.h \
	lib/include/voxgraft/maths.h \
	lib/include/voxgraft/metadata.h \
	lib/include/voxgraft/object.h \
	lib/include/voxgraft/opengl.h \
	lib/include/voxgraft/pipeline.h \
	lib/include/voxgraft/point_map.h \
	lib/include/voxgraft/registry.h \
	lib/include/voxgraft/sampler.h \
	lib/include/voxgraft/status.h \
	lib/include/voxgraft/transform.h \
	lib/include/voxgraft/traversal.h \
	lib/include/voxgraft/view.h \
	lib/include/voxgraft/voxgraft.h

noinst_LTLIBRARIES += lib/libengine.la
LIBRARY_PARTS += lib/libengine.la
lib_libengine_la_CPPFLAGS = $(ENGINE_CPPFLAGS)
lib_libengine_la_CFLAGS = $(LIBRARY_CFLAGS)
lib_libengine_la_SOURCES = $(ENGINE_FILES)
