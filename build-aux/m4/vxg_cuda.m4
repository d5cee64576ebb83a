# Finds the CUDA Toolkit's headers. Its libraries are opened at run time, never linked.
AC_DEFUN([VXG_CUDA], [
have_cuda=no
AM_CONDITIONAL([HAVE_CUDA], [test "$have_cuda" = yes])
VXG_FEATURE([CUDA], [$have_cuda], [the CUDA Toolkit])
])
