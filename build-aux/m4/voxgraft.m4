# Builds existing .cu files as parts of Voxgraft filters.
# serial 1

# VOXGRAFT_CU
#
# Put @VOXGRAFT_CU_RULES@ into Makefile.am. With GNU make it turns FILE.cu into FILE.sim.cpp and,
# if HAVE_NVCC, into FILE.cuda.cpp. List one of them among a target's nodist sources, and use
#
#   VOXGRAFT_CFLAGS, VOXGRAFT_LIBS   always,
#   VOXGRAFT_SIM_CXXFLAGS            to compile the first,
#   VOXGRAFT_CUDA_LIBS               to link the second.
AC_DEFUN([VOXGRAFT_CU], [
AC_REQUIRE([AC_PROG_CXX])
PKG_CHECK_MODULES([VOXGRAFT], [voxgraft])
PKG_CHECK_VAR([VOXGRAFT_CU_DIR], [voxgraft], [cudir])
AC_ARG_VAR([NVCC], [the CUDA compiler, or "no" to build for sim alone])
AC_PATH_PROG([voxgraft_nvcc], [nvcc], [no], [${CUDA_HOME:+$CUDA_HOME/bin:}$PATH:/usr/local/cuda/bin])
VOXGRAFT_CU_TOOLS([${NVCC:-$voxgraft_nvcc}])

m4_pattern_allow([^AM_(V_GEN|CPPFLAGS)$])
VOXGRAFT_CU_RULES='
%.cuda.cpp: %.cu
	$(AM_V_GEN)$(VOXGRAFT_CU_DIR)/translate cuda $< $[]@ $(NVCC) $(NVCCFLAGS) $(VOXGRAFT_CU_CPPFLAGS)
%.sim.cpp: %.cu
	$(AM_V_GEN)$(VOXGRAFT_CU_DIR)/translate sim $< $[]@ $(CXX) $(VOXGRAFT_SIM_CXXFLAGS) $(VOXGRAFT_CU_CPPFLAGS)
VOXGRAFT_CU_CPPFLAGS = $(DEFAULT_INCLUDES) $(VOXGRAFT_CFLAGS) $(AM_CPPFLAGS) $(CPPFLAGS)'
AC_SUBST([VOXGRAFT_CU_RULES])
AM_SUBST_NOTMAKE([VOXGRAFT_CU_RULES])
])

# VOXGRAFT_CU_TOOLS(nvcc): tries that compiler, and sets the flags of both builds.
AC_DEFUN([VOXGRAFT_CU_TOOLS], [
AC_ARG_VAR([NVCCFLAGS], [flags for nvcc @<:@default: -O2 -arch=all-major@:>@])
: "${NVCCFLAGS=-O2 -arch=all-major}"
NVCC=$1
AC_MSG_CHECKING([for a working nvcc])
: >conftest.cu
AS_IF([test "$NVCC" != no && $NVCC $NVCCFLAGS --dryrun --cuda conftest.cu >conftest.out 2>&1 &&
       $NVCC -E conftest.cu >/dev/null 2>&AS_MESSAGE_LOG_FD], [], [NVCC=no])
AC_MSG_RESULT([$NVCC])

# A dry run tells where the runtime lies. The stubs beside it are no libraries to run with.
AS_IF([test "$NVCC" != no], [
  voxgraft_folders=$(sed -n 's/^..  *LIBRARIES=//p' conftest.out | tr -d '"' | sed 's/-L[[^ ]]*stubs//g')
  voxgraft_top=$(sed -n 's/^..  *TOP=//p' conftest.out)
  AS_IF([test -d "$voxgraft_top/lib64"], [voxgraft_folders="$voxgraft_folders -L$voxgraft_top/lib64"])
  VOXGRAFT_CUDA_LIBS="$voxgraft_folders -lcudart_static -ldl -lrt -lpthread"])
rm -f conftest.cu conftest.out

VOXGRAFT_CU_WRAPPING=-Wl,--wrap=cudaGetLastError
for voxgraft_form in '' Managed Async FromPoolAsync Pitch 3D Array 3DArray MipmappedArray; do
  VOXGRAFT_CU_WRAPPING="$VOXGRAFT_CU_WRAPPING,--wrap=cudaMalloc$voxgraft_form"
done
AC_SUBST([NVCC])
AC_SUBST([VOXGRAFT_CU_WRAPPING])
AC_SUBST([VOXGRAFT_CUDA_LIBS], ["$VOXGRAFT_CU_WRAPPING $VOXGRAFT_CUDA_LIBS"])
AC_SUBST([VOXGRAFT_SIM_CXXFLAGS],
  ["-std=gnu++17 -ffp-contract=off -fno-strict-aliasing -fsigned-char -Wno-unknown-pragmas"])
AM_CONDITIONAL([HAVE_NVCC], [test "$NVCC" != no])
])
