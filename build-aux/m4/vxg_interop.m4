# Finds EGL, which only an example uses. Sets HAVE_EGL.
AC_DEFUN([VXG_INTEROP], [
PKG_CHECK_MODULES([EGL], [egl >= 1.5 opengl], [have_egl=yes], [have_egl=no])
AM_CONDITIONAL([HAVE_EGL], [test "$have_egl" = yes])
VXG_FEATURE([OpenGL example], [$have_egl], [libegl-dev and libopengl-dev])
])
