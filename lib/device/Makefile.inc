lib_libengine_la_CPPFLAGS += $(CUDA_CPPFLAGS)
lib_libengine_la_SOURCES += \
	lib/device/cache.c lib/device/cache.h \
	lib/device/cache_pruning.c \
	lib/device/device.h \
	lib/device/diagnostics.h \
	lib/device/fibre.c lib/device/fibre.h \
	lib/device/nvrtc.h \
	lib/device/profiler.c lib/device/profiler.h \
	lib/device/sanitizer.h \
	lib/device/sim.c lib/device/sim.h \
	lib/device/sim_blocks.c \
	lib/device/sim_compiler.c \
	lib/device/sim_fft.c \
	lib/device/sim_memory.c \
	lib/device/sim_nvrtc.c \
	lib/device/sim_rewrite.c \
	lib/device/sim_texture.c

if HAVE_CUDA
lib_libengine_la_SOURCES += \
	lib/device/cuda.c lib/device/cuda_device.h \
	lib/device/cuda_driver.c lib/device/cuda_driver.h \
	lib/device/cuda_fft.c \
	lib/device/cuda_graph.c \
	lib/device/cuda_graphics.c \
	lib/device/cuda_sharing.c \
	lib/device/cuda_staging.c lib/device/cuda_staging.h \
	lib/device/cuda_stream.c \
	lib/device/cuda_texture.c \
	lib/device/nvrtc.c \
	lib/device/toolkit.c lib/device/toolkit.h
else
lib_libengine_la_SOURCES += lib/device/without_cuda.c
endif
