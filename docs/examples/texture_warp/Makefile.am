AM_CPPFLAGS = $(VOXGRAFT_CFLAGS)
AM_LDFLAGS = -module -avoid-version
@VOXGRAFT_CU_RULES@

pkglib_LTLIBRARIES = warp_sim.la
warp_sim_la_SOURCES = texture_warp.c warp_kernel.h
nodist_warp_sim_la_SOURCES = warp_kernel.sim.cpp
warp_sim_la_CXXFLAGS = $(VOXGRAFT_SIM_CXXFLAGS)
warp_sim_la_LIBADD = $(VOXGRAFT_LIBS)

if HAVE_NVCC
pkglib_LTLIBRARIES += warp_cuda.la
warp_cuda_la_SOURCES = texture_warp.c warp_kernel.h
nodist_warp_cuda_la_SOURCES = warp_kernel.cuda.cpp
warp_cuda_la_LIBADD = $(VOXGRAFT_LIBS) $(VOXGRAFT_CUDA_LIBS)
endif

warp_kernel.sim.cpp warp_kernel.cuda.cpp: warp_kernel.h
EXTRA_DIST = warp_kernel.cu
CLEANFILES = warp_kernel.sim.cpp warp_kernel.cuda.cpp
