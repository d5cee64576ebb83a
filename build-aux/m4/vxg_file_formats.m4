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

# VXG_TRY_LINK(flags, libraries, includes, statement): sets vxg_found if the program links.
AC_DEFUN([VXG_TRY_LINK], [
vxg_saved_flags=$CPPFLAGS vxg_saved_libs=$LIBS
CPPFLAGS="$CPPFLAGS $1" LIBS="$2 $LIBS"
AC_LINK_IFELSE([AC_LANG_PROGRAM([$3], [$4])], [vxg_found=yes])
CPPFLAGS=$vxg_saved_flags LIBS=$vxg_saved_libs
])

# VXG_FIND_INCLUDES(NAME, header, folder pattern): sets NAME_CFLAGS, unless the user has.
AC_DEFUN([VXG_FIND_INCLUDES], [
AC_ARG_VAR([$1_CFLAGS], [compiler flags for $1])
AC_ARG_VAR([$1_LIBS], [linker flags for $1])
for vxg_folder in "$prefix"/include/$3 /usr/local/include/$3 /usr/include/$3; do
  AS_IF([test -z "$$1_CFLAGS" && test -f "$vxg_folder/$2"], [$1_CFLAGS="-isystem $vxg_folder"])
done
])

# Neither the NIfTI library nor GDCM has a pkg-config file.
AC_DEFUN([VXG_FIND_NIFTI], [
VXG_FIND_INCLUDES([NIFTI], [nifti2_io.h], [nifti])
: "${NIFTI_LIBS:=-lnifti2}"
AC_MSG_CHECKING([for the NIfTI library])
VXG_TRY_LINK([$NIFTI_CFLAGS], [$NIFTI_LIBS], [#include <nifti2_io.h>], [nifti_swap_as_nifti2(0)])
AC_MSG_RESULT([$vxg_found])
AS_IF([test "$vxg_found" = yes], [
  FORMAT_CFLAGS="$FORMAT_CFLAGS $NIFTI_CFLAGS"
  FORMAT_LIBS="$FORMAT_LIBS $NIFTI_LIBS"
])
])

AC_DEFUN([VXG_FIND_BZIP2], [
AC_CHECK_HEADER([bzlib.h],
  [AC_CHECK_LIB([bz2], [BZ2_bzDecompress], [vxg_found=yes FORMAT_LIBS="$FORMAT_LIBS -lbz2"])])
])

AC_DEFUN([VXG_FIND_GDCM], [
VXG_FIND_INCLUDES([GDCM], [gdcmReader.h], [gdcm*])
: "${GDCM_LIBS:=-lgdcmMSFF -lgdcmDICT -lgdcmDSED -lgdcmCommon}"
AC_MSG_CHECKING([for GDCM])
AC_LANG_PUSH([C++])
VXG_TRY_LINK([$GDCM_CFLAGS], [$GDCM_LIBS], [#include <gdcmPixmapReader.h>],
  [gdcm::PixmapReader().Read()])
AC_LANG_POP([C++])
AC_MSG_RESULT([$vxg_found])
GDCM_CXXFLAGS="-Wall -Wextra -Wshadow $vxg_sanitizers"
AS_IF([test "$enable_werror" = yes], [GDCM_CXXFLAGS="$GDCM_CXXFLAGS -Werror"])
AC_SUBST([GDCM_CXXFLAGS])
])

# Finds the libraries behind the image formats, and sets FORMAT_CFLAGS and FORMAT_LIBS.
AC_DEFUN([VXG_FILE_FORMATS], [
AC_CHECK_HEADER([zlib.h], [], [AC_MSG_ERROR([zlib is required: install zlib1g-dev])])
PKG_CHECK_MODULES([DEFLATE], [libisal >= 2.30 libdeflate >= 1.8], [],
  [AC_MSG_ERROR([ISA-L and libdeflate are required: install libisal-dev and libdeflate-dev])])
FORMAT_CFLAGS=$DEFLATE_CFLAGS
FORMAT_LIBS="$DEFLATE_LIBS -lz"
VXG_FORMAT([bzip2], [BZIP2], [NRRD files with bzip2], [libbz2-dev], [VXG_FIND_BZIP2])
VXG_FORMAT([png], [PNG], [PNG files], [libpng-dev], [VXG_FORMAT_MODULE([PNG], [libpng >= 1.6])])
VXG_FORMAT([jpeg], [JPEG], [JPEG files], [libjpeg-dev], [VXG_FORMAT_MODULE([JPEG], [libjpeg])])
VXG_FORMAT([tiff], [TIFF], [TIFF files], [libtiff-dev 4.5],
  [VXG_FORMAT_MODULE([TIFF], [libtiff-4 >= 4.5])])
VXG_FORMAT([nifti], [NIFTI], [NIfTI files], [libnifti2-dev], [VXG_FIND_NIFTI])
VXG_FORMAT([dicom], [DICOM], [DICOM files], [libgdcm-dev and g++], [VXG_FIND_GDCM])
VXG_FORMAT([hdf5], [HDF5], [HDF5 files], [libhdf5-dev 1.10.7],
  [PKG_CHECK_MODULES([HDF5], [hdf5 >= 1.10.7], [vxg_found=yes], [:])])
VXG_FORMAT([zstd], [ZSTD], [Zstandard in Zarr], [libzstd-dev],
  [VXG_FORMAT_MODULE([ZSTD], [libzstd >= 1.4])])
VXG_FORMAT([blosc], [BLOSC], [Blosc in Zarr], [libblosc-dev],
  [VXG_FORMAT_MODULE([BLOSC], [blosc >= 1.16])])
VXG_FORMAT([expat], [EXPAT], [XML of RTK and OME], [libexpat1-dev],
  [VXG_FORMAT_MODULE([EXPAT], [expat])])
AC_SUBST([FORMAT_CFLAGS])
AC_SUBST([FORMAT_LIBS])
])
