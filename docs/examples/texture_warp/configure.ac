AC_INIT([texture_warp], [1.0])
AM_INIT_AUTOMAKE([foreign])
AC_PROG_CC
AC_PROG_CXX
LT_INIT([disable-static])
VOXGRAFT_CU
AC_CONFIG_FILES([Makefile])
AC_OUTPUT
