# Finds the libraries behind the image formats, and sets FORMAT_CFLAGS and FORMAT_LIBS.
AC_DEFUN([VXG_FILE_FORMATS], [
AC_SUBST([FORMAT_CFLAGS])
AC_SUBST([FORMAT_LIBS])
])
