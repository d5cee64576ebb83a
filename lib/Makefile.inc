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
	lib/include/voxgraft/context.h \
	lib/include/voxgraft/cu.h \
	lib/include/voxgraft/dlpack.h \
	lib/include/voxgraft/fft.h \
	lib/include/voxgraft/file.h \
	lib/include/voxgraft/filter.h \
	lib/include/voxgraft/geometry.h \
	lib/include/voxgraft/image.h \
	lib/include/voxgraft/info.h \
	lib/include/voxgraft/itk.hpp \
	lib/include/voxgraft/kernel.h \
	lib/include/voxgraft/object.h \
	lib/include/voxgraft/opengl.h \
	lib/include/voxgraft/pipeline.h \
	lib/include/voxgraft/registry.h \
	lib/include/voxgraft/sampler.h \
	lib/include/voxgraft/status.h \
	lib/include/voxgraft/transform.h \
	lib/include/voxgraft/view.h \
	lib/include/voxgraft/voxgraft.h

noinst_LTLIBRARIES += lib/libengine.la
LIBRARY_PARTS += lib/libengine.la
lib_libengine_la_CPPFLAGS = $(ENGINE_CPPFLAGS)
lib_libengine_la_CFLAGS = $(LIBRARY_CFLAGS)
lib_libengine_la_SOURCES = \
	lib/core/compatibility.c lib/core/compatibility.h \
	lib/core/convert.c lib/core/convert.h \
	lib/core/error.c lib/core/error.h \
	lib/core/hash.c lib/core/hash.h \
	lib/core/info.c lib/core/info.h \
	lib/core/list.c lib/core/list.h \
	lib/core/machine.c lib/core/machine.h \
	lib/core/number.c lib/core/number.h \
	lib/core/object.c \
	lib/core/region.c lib/core/region.h \
	lib/core/text.c lib/core/text.h \
	lib/core/text_memo.c lib/core/text_memo.h \
	lib/core/threads.c lib/core/threads.h \
	lib/core/type.c lib/core/type.h \
	lib/expression/arithmetic.c lib/expression/arithmetic.h \
	lib/expression/formula.c lib/expression/formula.h \
	lib/expression/functions.c \
	lib/expression/generator.c lib/expression/generator.h \
	lib/expression/interpreter.c lib/expression/interpreter.h \
	lib/expression/names.c \
	lib/expression/operation.c lib/expression/operation.h \
	lib/expression/parser.c lib/expression/parser.h \
	lib/expression/program.c lib/expression/program.h \
	lib/fft/fftw.c lib/fft/fftw.h \
	lib/fft/host.c lib/fft/host.h \
	lib/fft/shape.h \
	lib/interop/dlpack.c lib/interop/dlpack_abi.h \
	lib/interop/gather.c lib/interop/gather.h \
	lib/job/arguments.c \
	lib/job/arrays.c \
	lib/job/checking.c lib/job/checking.h \
	lib/job/crop.c \
	lib/job/cu.c lib/job/cu.h \
	lib/job/entry.c \
	lib/job/fft.c \
	lib/job/inner.c \
	lib/job/job.c lib/job/job.h \
	lib/job/launch.c lib/job/launch.h \
	lib/job/measured.c lib/job/measured.h \
	lib/job/mismatch.c lib/job/mismatch.h \
	lib/job/parallel.c \
	lib/job/pointwise.c \
	lib/job/ports.c lib/job/ports.h \
	lib/job/sampler.c \
	lib/job/samples.c \
	lib/job/signature.c lib/job/signature.h \
	lib/job/stencil.c \
	lib/job/step.c \
	lib/job/texture.c \
	lib/job/traversal.h \
	lib/job/views.c \
	lib/memory/buffer.c lib/memory/buffer.h \
	lib/memory/context.c lib/memory/context.h \
	lib/memory/copies.c lib/memory/copies.h \
	lib/memory/fence.c lib/memory/fence.h \
	lib/memory/image.c lib/memory/image.h \
	lib/memory/kernels.c lib/memory/kernels.h \
	lib/memory/lane.c lib/memory/lane.h \
	lib/memory/pool.c lib/memory/pool.h \
	lib/memory/recording.c lib/memory/recording.h \
	lib/memory/window.c lib/memory/window.h \
	lib/pipeline/connections.c \
	lib/pipeline/drafts.c lib/pipeline/drafts.h \
	lib/pipeline/filter.c \
	lib/pipeline/graph.h \
	lib/pipeline/mistake.h \
	lib/pipeline/parameters.c lib/pipeline/parameters.h \
	lib/pipeline/pipeline.c \
	lib/pipeline/plugin.c \
	lib/pipeline/progress.c lib/pipeline/progress.h \
	lib/pipeline/registry.c lib/pipeline/registry.h \
	lib/pipeline/replay.c lib/pipeline/replay.h \
	lib/pipeline/results.c lib/pipeline/results.h \
	lib/pipeline/table.c lib/pipeline/table.h \
	lib/pipeline/team.h \
	lib/pipeline/values.c lib/pipeline/values.h \
	lib/plan/demand.c lib/plan/demand.h \
	lib/plan/following.c lib/plan/following.h \
	lib/plan/fusion.c lib/plan/fusion.h \
	lib/plan/plan.c lib/plan/plan.h \
	lib/plan/requests.c lib/plan/requests.h \
	lib/plan/share.h \
	lib/plan/steps.c lib/plan/steps.h \
	lib/plan/validation.c lib/plan/validation.h \
	lib/sharing/files.c lib/sharing/files.h \
	lib/sharing/gathering.c lib/sharing/gathering.h \
	lib/sharing/sharing.c lib/sharing/sharing.h \
	lib/streaming/footprint.c lib/streaming/footprint.h \
	lib/streaming/goal.c lib/streaming/goal.h \
	lib/streaming/pass.c lib/streaming/pass.h \
	lib/streaming/schedule.c lib/streaming/schedule.h \
	lib/streaming/stage.c lib/streaming/stage.h \
	lib/streaming/streaming.c lib/streaming/streaming.h \
	lib/text/parse.c \
	lib/text/words.c lib/text/words.h \
	lib/update/information.c lib/update/information.h \
	lib/update/update.c lib/update/update.h

lib_libengine_la_SOURCES += \
	lib/geometry/fields.h \
	lib/geometry/geometry.c \
	lib/geometry/orbit.c \
	lib/geometry/read.c \
	lib/geometry/write.c

lib_libengine_la_SOURCES += \
	lib/interop/opengl.c \
	lib/interop/opengl_calls.c lib/interop/opengl_calls.h
