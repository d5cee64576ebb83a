# Finds MPI 3 by MPI_CFLAGS and MPI_LIBS, in the compiler (CC=mpicc), or by pkg-config. Sets HAVE_MPI.
AC_DEFUN([VXG_MPI], [
AC_ARG_WITH([mpi], [AS_HELP_STRING([--without-mpi], [leave out voxgraft-mpi and its library])])
vxg_found=no
AS_IF([test "$with_mpi" != no], [
  VXG_TRY_MPI
  for vxg_module in mpi-c ompi-c mpich; do
    AS_IF([test "$vxg_found" = no && test -z "$MPI_CFLAGS$MPI_LIBS"],
      [PKG_CHECK_MODULES([MPI], [$vxg_module], [VXG_TRY_MPI], [:])])
  done])
AS_IF([test "$with_mpi" = yes && test "$vxg_found" = no],
  [AC_MSG_ERROR([--with-mpi needs libopenmpi-dev, or MPI_CFLAGS and MPI_LIBS])])
dnl Our warnings are not for MPI's headers.
AC_SUBST([MPI_SYSTEM_FLAGS], [$(echo " $MPI_CFLAGS" | sed 's/ -I/ -isystem/g')])
AM_CONDITIONAL([HAVE_MPI], [test "$vxg_found" = yes])
VXG_FEATURE([MPI], [$vxg_found], [libopenmpi-dev and openmpi-bin])
])

AC_DEFUN([VXG_TRY_MPI], [
VXG_TRY_LINK([$MPI_CFLAGS], [$MPI_LIBS], [#include <mpi.h>],
  [MPI_Comm part; MPI_Comm_split_type(MPI_COMM_WORLD, MPI_COMM_TYPE_SHARED, 0, MPI_INFO_NULL, &part)])
])
