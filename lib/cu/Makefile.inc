# What builds other people's .cu files: the translator and its headers, for Autoconf and for CMake.
cudir = $(pkgdatadir)/cu
dist_cu_SCRIPTS = lib/cu/translate
dist_cu_DATA = \
	kernels/runtime/dialect_sim.cuh \
	kernels/runtime/dialect_sim_bits.cuh \
	kernels/runtime/dialect_sim_math.cuh \
	kernels/runtime/dialect_sim_state.cuh \
	kernels/runtime/dialect_sim_texture.cuh \
	kernels/runtime/dialect_sim_threads.cuh \
	lib/cu/card.cuh \
	lib/cu/rewrite.awk \
	lib/cu/shim.cuh \
	lib/cu/shim_memory.cuh \
	lib/cu/shim_texture.cuh \
	lib/cu/sim_services.h

aclocaldir = $(datadir)/aclocal
aclocal_DATA = build-aux/m4/voxgraft.m4

cmakedir = $(libdir)/cmake/Voxgraft
cmake_DATA = lib/cu/VoxgraftConfig.cmake
EXTRA_DIST += lib/cu/VoxgraftConfig.cmake.in
CLEANFILES += lib/cu/VoxgraftConfig.cmake

lib/cu/VoxgraftConfig.cmake: lib/cu/VoxgraftConfig.cmake.in Makefile
	$(AM_V_GEN)$(MKDIR_P) $(@D) && sed -e 's|[@]libdir@|$(libdir)|' \
	-e 's|[@]includedir@|$(includedir)|' -e 's|[@]cudir@|$(cudir)|' \
	-e 's|[@]wrapping@|$(VOXGRAFT_CU_WRAPPING)|' -e 's|[@]sim_flags@|$(VOXGRAFT_SIM_CXXFLAGS)|' \
	$(srcdir)/lib/cu/VoxgraftConfig.cmake.in > $@
