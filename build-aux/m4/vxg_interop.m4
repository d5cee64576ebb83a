# Finds EGL and ITK, which only examples and their tests use. Sets HAVE_EGL and HAVE_ITK.
AC_DEFUN([VXG_INTEROP], [
PKG_CHECK_MODULES([EGL], [egl >= 1.5 opengl], [have_egl=yes], [have_egl=no])
AM_CONDITIONAL([HAVE_EGL], [test "$have_egl" = yes])
VXG_FEATURE([OpenGL example], [$have_egl], [libegl-dev and libopengl-dev])

AC_ARG_WITH([itk], [AS_HELP_STRING([--without-itk], [skip the tests that compile against ITK])])
vxg_found=no
AS_IF([test "$with_itk" != no], [VXG_FIND_ITK])
AS_IF([test "$with_itk" = yes && test "$vxg_found" = no], [AC_MSG_ERROR([--with-itk needs ITK 5])])
AM_CONDITIONAL([HAVE_ITK], [test "$vxg_found" = yes])
VXG_FEATURE([ITK example], [$vxg_found], [libinsighttoolkit5-dev])
])

# ITK has no pkg-config file, and its templates are too slow to try here.
AC_DEFUN([VXG_FIND_ITK], [
VXG_FIND_INCLUDES([ITK], [itkImage.h], [ITK-5.*])
AS_IF([test -z "$ITK_LIBS"], [
  for vxg_library in ITKCommon itkvnl_algo itkvnl itkv3p_netlib itksys; do
    ITK_LIBS="$ITK_LIBS -l$vxg_library-${ITK_CFLAGS##*/ITK-}"
  done])
AC_MSG_CHECKING([for ITK])
AC_LANG_PUSH([C++])
VXG_TRY_LINK([$ITK_CFLAGS], [$ITK_LIBS], [#include <itkConfigure.h>], [])
AC_LANG_POP([C++])
AC_MSG_RESULT([$vxg_found])
])
