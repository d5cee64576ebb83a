# VXG_FORMAT(option, NAME, title, package, test): offers --without-option, runs a test that sets
# vxg_found, and defines HAVE_NAME for C and for Automake.
AC_DEFUN([VXG_FORMAT], [
AC_ARG_WITH([$1], [AS_HELP_STRING([--without-$1], [leave out $3])])
vxg_found=no
AS_IF([test "$with_$1" != no], [$5])
AS_IF([test "$with_$1" = yes && test "$vxg_found" = no], [AC_MSG_ERROR([--with-$1 needs $4])])
AS_IF([test "$vxg_found" = yes], [vxg_value=1], [vxg_value=0])
AC_DEFINE_UNQUOTED([HAVE_$2], [$vxg_value], [Whether this build has $3.])
AM_CONDITIONAL([HAVE_$2], [test "$vxg_found" = yes])
VXG_FEATURE([$3], [$vxg_found], [$4])
])

# VXG_FORMAT_MODULE(NAME, module): the test for a library that pkg-config knows.
AC_DEFUN([VXG_FORMAT_MODULE], [
PKG_CHECK_MODULES([$1], [$2], [
  vxg_found=yes
  FORMAT_CFLAGS="$FORMAT_CFLAGS $$1_CFLAGS"
  FORMAT_LIBS="$FORMAT_LIBS $$1_LIBS"
], [:])
])

# Finds the libraries behind the image formats, and sets FORMAT_CFLAGS and FORMAT_LIBS.
AC_DEFUN([VXG_FILE_FORMATS], [
AC_CHECK_HEADER([zlib.h], [], [AC_MSG_ERROR([zlib is required: install zlib1g-dev])])
FORMAT_LIBS=-lz
VXG_FORMAT([png], [PNG], [PNG files], [libpng-dev], [VXG_FORMAT_MODULE([PNG], [libpng >= 1.6])])
AC_SUBST([FORMAT_CFLAGS])
AC_SUBST([FORMAT_LIBS])
])
