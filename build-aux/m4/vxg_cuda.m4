# Finds the CUDA Toolkit's headers, and sets CUDA_TOOLKIT, CUDA_CPPFLAGS and HAVE_CUDA.
# Its libraries are opened at run time, never linked.
AC_DEFUN([VXG_CUDA], [
AC_ARG_WITH([cuda],
  [AS_HELP_STRING([--with-cuda@<:@=DIR@:>@],
    [use the CUDA Toolkit, version 12 or later, in DIR @<:@default: if one is found@:>@])],
  [], [with_cuda=check])

have_cuda=no
CUDA_TOOLKIT=
CUDA_CPPFLAGS=
AC_MSG_CHECKING([for the CUDA Toolkit])
AS_CASE([$with_cuda],
  [no], [],
  [yes|check], [
    vxg_nvcc=$(command -v nvcc)
    for vxg_folder in "$CUDA_HOME" "${vxg_nvcc%/bin/nvcc}" /usr/local/cuda /opt/cuda /usr; do
      VXG_TRY_CUDA([$vxg_folder])
    done],
  [VXG_TRY_CUDA([$with_cuda])])
AC_MSG_RESULT([${CUDA_TOOLKIT:-no}])
AS_IF([test "$have_cuda" = no && test "$with_cuda" != no && test "$with_cuda" != check],
  [AC_MSG_ERROR([no cuda.h and nvrtc.h of version 12 or later: name the Toolkit's folder with --with-cuda=DIR])])

AC_SUBST([CUDA_TOOLKIT])
AC_SUBST([CUDA_CPPFLAGS])
AC_DEFINE_UNQUOTED([CUDA_TOOLKIT], ["$CUDA_TOOLKIT"], [The CUDA Toolkit's folder, or nothing.])
AM_CONDITIONAL([HAVE_CUDA], [test "$have_cuda" = yes])
VXG_FEATURE([CUDA], [$have_cuda], [the CUDA Toolkit])
])

# VXG_TRY_CUDA(folder): takes the Toolkit there, unless one has been found already.
AC_DEFUN([VXG_TRY_CUDA], [
AS_IF([test "$have_cuda" = no && test -n "$1" && test -f "$1/include/nvrtc.h"], [
  vxg_toolkit=$(cd "$1" && pwd)
  # Naming /usr/include would upset the order of the compiler's own folders.
  AS_IF([test "$vxg_toolkit" = /usr], [vxg_flags=], [vxg_flags="-isystem$vxg_toolkit/include"])
  vxg_saved_flags=$CPPFLAGS
  CPPFLAGS="$CPPFLAGS $vxg_flags"
  AC_COMPILE_IFELSE([AC_LANG_SOURCE([[
#include <cuda.h>
#include <nvrtc.h>
_Static_assert(CUDA_VERSION >= 12000, "too old");
]])], [have_cuda=yes CUDA_TOOLKIT=$vxg_toolkit CUDA_CPPFLAGS=$vxg_flags])
  CPPFLAGS=$vxg_saved_flags])
])

# What the tests need to build .cu files. Sets HAVE_CXX and HAVE_NVCC.
AC_DEFUN([VXG_CU_FILES], [
AS_IF([test "$have_cuda" = yes], [vxg_nvcc=$CUDA_TOOLKIT/bin/nvcc], [vxg_nvcc=no])
VOXGRAFT_CU_TOOLS([$vxg_nvcc])
AC_LANG_PUSH([C++])
AC_LINK_IFELSE([AC_LANG_PROGRAM([[#include <vector>]])], [have_cxx=yes], [have_cxx=no])
AC_LANG_POP([C++])
AM_CONDITIONAL([HAVE_CXX], [test "$have_cxx" = yes])
])

# NVIDIA's NPP, a peer in the benchmarks. Sets NPP_HOME and HAVE_NPP.
AC_DEFUN([VXG_NPP], [
AC_ARG_VAR([NPP_HOME], [the folder of NVIDIA's NPP, for a benchmark; by default the Toolkit's])
: "${NPP_HOME:=$CUDA_TOOLKIT}"
AM_CONDITIONAL([HAVE_NPP], [test "$have_cuda" = yes && test -f "$NPP_HOME/include/npp.h"])
])
