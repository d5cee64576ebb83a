check_PROGRAMS += tests/porting/suite
TESTS += tests/porting/suite
tests_porting_suite_CPPFLAGS = $(TEST_CPPFLAGS)
tests_porting_suite_LDADD = $(TEST_LDADD)
tests_porting_suite_SOURCES = \
	docs/examples/laplacian.c \
	tests/porting/call_test.c \
	tests/porting/fft_test.c \
	tests/porting/fixture.c tests/porting/fixture.h \
	tests/porting/laplacian_test.c \
	tests/porting/sampler_test.c \
	tests/porting/texture_test.c

# The same tests and .cu files make one program for sim and one for cuda.
CU_TEST_SOURCES = \
	docs/examples/texture_warp/texture_warp.c docs/examples/texture_warp/warp_kernel.h \
	tests/porting/cu_test.c \
	tests/porting/fixture.c tests/porting/fixture.h \
	tests/porting/wrappers.h
CU_FOR_SIM = tests/porting/warp_kernel.sim.cpp tests/porting/wrappers.sim.cpp
CU_FOR_CUDA = tests/porting/warp_kernel.cuda.cpp tests/porting/wrappers.cuda.cpp
CU_TRANSLATE = $(srcdir)/lib/cu/translate
CU_SIM_COMPILER = $(CXX) $(VOXGRAFT_SIM_CXXFLAGS) $(PUBLIC_CPPFLAGS) -I$(srcdir)/kernels/runtime
CU_CUDA_COMPILER = $(NVCC) $(NVCCFLAGS) $(PUBLIC_CPPFLAGS)
EXTRA_DIST += tests/porting/wrappers.cu
CLEANFILES += $(CU_FOR_SIM) $(CU_FOR_CUDA)

$(CU_FOR_SIM) $(CU_FOR_CUDA): $(dist_cu_SCRIPTS) $(dist_cu_DATA) lib/include/voxgraft/cu.h \
	docs/examples/texture_warp/warp_kernel.h tests/porting/wrappers.h
tests/porting/warp_kernel.sim.cpp: $(WARP_KERNEL)
	$(AM_V_GEN)$(CU_TRANSLATE) sim $(srcdir)/$(WARP_KERNEL) $@ $(CU_SIM_COMPILER)
tests/porting/warp_kernel.cuda.cpp: $(WARP_KERNEL)
	$(AM_V_GEN)$(CU_TRANSLATE) cuda $(srcdir)/$(WARP_KERNEL) $@ $(CU_CUDA_COMPILER)
tests/porting/wrappers.sim.cpp: tests/porting/wrappers.cu
	$(AM_V_GEN)$(CU_TRANSLATE) sim $(srcdir)/tests/porting/wrappers.cu $@ $(CU_SIM_COMPILER)
tests/porting/wrappers.cuda.cpp: tests/porting/wrappers.cu
	$(AM_V_GEN)$(CU_TRANSLATE) cuda $(srcdir)/tests/porting/wrappers.cu $@ $(CU_CUDA_COMPILER)

if HAVE_CXX
check_PROGRAMS += tests/porting/sim_suite
TESTS += tests/porting/sim_suite
tests_porting_sim_suite_CPPFLAGS = $(TEST_CPPFLAGS)
tests_porting_sim_suite_CXXFLAGS = $(VOXGRAFT_SIM_CXXFLAGS) $(SANITIZER_FLAGS) -Wall -Wextra
tests_porting_sim_suite_LDADD = $(TEST_LDADD)
tests_porting_sim_suite_SOURCES = $(CU_TEST_SOURCES)
nodist_tests_porting_sim_suite_SOURCES = $(CU_FOR_SIM)
endif

if HAVE_NVCC
check_PROGRAMS += tests/porting/cuda_suite
TESTS += tests/porting/cuda_suite
tests_porting_cuda_suite_CPPFLAGS = $(TEST_CPPFLAGS)
tests_porting_cuda_suite_CXXFLAGS = $(SANITIZER_FLAGS)
tests_porting_cuda_suite_LDADD = $(TEST_LDADD) $(VOXGRAFT_CUDA_LIBS)
tests_porting_cuda_suite_SOURCES = $(CU_TEST_SOURCES)
nodist_tests_porting_cuda_suite_SOURCES = $(CU_FOR_CUDA)
endif

EXTRA_DIST += tests/porting/installed.sh

installcheck-porting:
	COMPILER='$(CC) $(VXG_CFLAGS)' NVCC='$(NVCC)' BINDIR='$(bindir)' LIBDIR='$(libdir)' \
	PKG_CONFIG='$(PKG_CONFIG)' PKG_CONFIG_PATH='$(pkgconfigdir)' ACLOCAL_PATH='$(aclocaldir)' \
	$(srcdir)/tests/porting/installed.sh
