check_PROGRAMS += tests/io/suite
TESTS += tests/io/suite
tests_io_suite_CPPFLAGS = $(TEST_CPPFLAGS) $(FORMAT_CFLAGS) \
	-DMODULE_FOLDER='"$(abs_builddir)/.libs"'
tests_io_suite_LDADD = $(TEST_LDADD)
tests_io_suite_SOURCES = \
	tests/io/bzip2_test.c \
	tests/io/deflate_test.c \
	tests/io/dicom_test.c \
	tests/io/filters_test.c \
	tests/io/fixture.c tests/io/fixture.h \
	tests/io/hdf5_test.c \
	tests/io/headers_test.c \
	tests/io/metadata_test.c \
	tests/io/nifti_test.c \
	tests/io/permissions_test.c \
	tests/io/pictures_test.c \
	tests/io/pieces_test.c \
	tests/io/replacing_test.c \
	tests/io/round_trip_test.c \
	tests/io/series_test.c \
	tests/io/transform_test.c \
	tests/io/two_files_test.c \
	tests/io/zarr_test.c

TESTS += tests/io/nibabel_test.py
EXTRA_DIST += tests/io/nibabel_test.py

TESTS += tests/io/tifffile_test.py tests/io/zarr_test.py
EXTRA_DIST += tests/io/microscopy.py tests/io/tifffile_test.py tests/io/zarr_test.py

TESTS += tests/io/dicom_test.py
EXTRA_DIST += tests/io/dicom_files.py tests/io/dicom_test.py

TESTS += tests/io/simpleitk_test.py
EXTRA_DIST += tests/io/simpleitk_test.py

TESTS += tests/io/volumes_test.py tests/io/transforms_test.py
EXTRA_DIST += tests/io/peers.py tests/io/volumes_test.py tests/io/transforms_test.py
