AC_INIT([Voxgraft], [0.1.0], [], [voxgraft])
AC_CONFIG_AUX_DIR([build-aux])
AC_CONFIG_MACRO_DIR([build-aux/m4])
AC_CONFIG_SRCDIR([lib/include/voxgraft/voxgraft.h])
AC_CONFIG_HEADERS([config.h])
AM_INIT_AUTOMAKE([1.16 foreign subdir-objects tar-ustar -Wall])
AM_SILENT_RULES([yes])
m4_syscmd([build-aux/list-sources])
AC_REQUIRE_AUX_FILE([tap-driver.sh])

AC_PROG_CC
AC_PROG_CXX
AC_USE_SYSTEM_EXTENSIONS
AC_SYS_LARGEFILE
AM_PROG_AR
LT_INIT([disable-static])
PKG_PROG_PKG_CONFIG
PKG_INSTALLDIR
AM_CONDITIONAL([CROSS_COMPILING], [test "$cross_compiling" = yes])

AC_SEARCH_LIBS([sqrt], [m])
AC_SEARCH_LIBS([dlopen], [dl])
AC_SEARCH_LIBS([pthread_create], [pthread])
AC_SEARCH_LIBS([Sleef_exp_u10], [sleef], [], [AC_MSG_ERROR([SLEEF is missing: install libsleef-dev])])
AC_CHECK_LIB([jansson], [json_dumpf], [AC_SUBST([JANSSON_LIBS], [-ljansson])],
  [AC_MSG_ERROR([Jansson is missing: install libjansson-dev])])

VXG_COMPILER_FLAGS
VXG_CUDA
VXG_CU_FILES
VXG_NPP
VXG_FILE_FORMATS
VXG_INTEROP
VXG_MPI

PKG_CHECK_MODULES([NETTLE], [nettle],
  [have_nettle=yes NETTLE_CFLAGS="$NETTLE_CFLAGS -DHAVE_NETTLE=1"], [have_nettle=no])
VXG_FEATURE([The filter hash], [$have_nettle], [nettle-dev])

PKG_CHECK_MODULES([CHECK], [check >= 0.15], [have_check=yes], [have_check=no])
AM_CONDITIONAL([HAVE_CHECK], [test "$have_check" = yes])
VXG_FEATURE([Unit tests], [$have_check], [check])

AC_CONFIG_FILES([Makefile lib/voxgraft.pc lib/check/voxgraft-check.pc lib/mpi/voxgraft-mpi.pc])
AC_OUTPUT
VXG_PRINT_FEATURES
