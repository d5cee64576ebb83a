lib_libengine_la_CPPFLAGS += $(FORMAT_CFLAGS)
lib_libengine_la_LIBADD = $(FORMAT_LIBS) $(JANSSON_LIBS)
lib_libengine_la_SOURCES += \
	lib/io/base64.c lib/io/base64.h \
	lib/io/bookmarks.c lib/io/bookmarks.h \
	lib/io/bzip2.c lib/io/bzip2.h \
	lib/io/commit.c lib/io/commit.h \
	lib/io/data_files.c lib/io/data_files.h \
	lib/io/deflate/block_search.c lib/io/deflate/block_search.h \
	lib/io/deflate/compressor.c lib/io/deflate/compressor.h \
	lib/io/deflate/decoder.c lib/io/deflate/decoder.h \
	lib/io/deflate/deflater.c lib/io/deflate/deflater.h \
	lib/io/deflate/framing.c lib/io/deflate/framing.h \
	lib/io/deflate/inflater.c lib/io/deflate/inflater.h \
	lib/io/deflate/speculation.c lib/io/deflate/speculation.h \
	lib/io/descriptor.c lib/io/descriptor.h \
	lib/io/fields.c lib/io/fields.h \
	lib/io/file.c \
	lib/io/folders.c lib/io/folders.h \
	lib/io/format.h lib/io/formats.c \
	lib/io/grid.c lib/io/grid.h \
	lib/io/hdf5/file.c lib/io/hdf5/file.h lib/io/hdf5/module.h \
	lib/io/hdf5/image.c lib/io/hdf5/image.h lib/io/hdf5/image_write.c \
	lib/io/hdf5/slices.c lib/io/hdf5/slices.h \
	lib/io/input.c lib/io/input.h \
	lib/io/json.c lib/io/json.h \
	lib/io/keys.c lib/io/keys.h \
	lib/io/locks.c lib/io/locks.h \
	lib/io/metaimage.c \
	lib/io/mgh.c \
	lib/io/modules.c lib/io/modules.h \
	lib/io/mrc.c \
	lib/io/npy.c \
	lib/io/nrrd.c lib/io/nrrd_metadata.c lib/io/nrrd_metadata.h \
	lib/io/output.c lib/io/output.h \
	lib/io/path.c lib/io/path.h \
	lib/io/pattern.c lib/io/pattern.h \
	lib/io/permissions.c lib/io/permissions.h \
	lib/io/placing.c lib/io/placing.h \
	lib/io/raw.c \
	lib/io/rows.c lib/io/rows.h \
	lib/io/samples.c lib/io/samples.h \
	lib/io/series.c \
	lib/io/series_writer.c \
	lib/io/single_file.c \
	lib/io/stored.c lib/io/stored.h \
	lib/io/transaction.c lib/io/transaction.h \
	lib/io/vtk.c \
	lib/io/words.c lib/io/words.h \
	lib/io/writer.c lib/io/writer.h

lib_libengine_la_SOURCES += \
	lib/io/zarr/array.c lib/io/zarr/array.h \
	lib/io/zarr/boxes.c lib/io/zarr/boxes.h \
	lib/io/zarr/chunks.c lib/io/zarr/chunks.h \
	lib/io/zarr/codecs.c lib/io/zarr/codecs.h \
	lib/io/zarr/description.c lib/io/zarr/description.h \
	lib/io/zarr/image.c lib/io/zarr/image.h \
	lib/io/zarr/reader.c \
	lib/io/zarr/store.c lib/io/zarr/store.h \
	lib/io/zarr/writer.c

if HAVE_JPEG
lib_libengine_la_SOURCES += lib/io/jpeg.c
endif
if HAVE_NIFTI
lib_libengine_la_SOURCES += lib/io/nifti.c lib/io/nifti_metadata.c lib/io/nifti_metadata.h
endif
if HAVE_PNG
lib_libengine_la_SOURCES += lib/io/png.c lib/io/png_write.c lib/io/png_write.h
endif
if HAVE_TIFF
lib_libengine_la_SOURCES += \
	lib/io/tiff.c \
	lib/io/tiff_description.c \
	lib/io/tiff_files.c lib/io/tiff_files.h \
	lib/io/tiff_imagej.c \
	lib/io/tiff_ome.c \
	lib/io/tiff_page.c lib/io/tiff_page.h \
	lib/io/tiff_shaped.c \
	lib/io/tiff_stack.h \
	lib/io/tiff_values.c lib/io/tiff_values.h \
	lib/io/tiff_write.c lib/io/tiff_write.h
endif

# Modules are built beside the library, which looks for them there.
pkglib_LTLIBRARIES =

if HAVE_HDF5
pkglib_LTLIBRARIES += voxgraft-hdf5.la
voxgraft_hdf5_la_SOURCES = lib/io/hdf5/driver.c lib/io/hdf5/driver.h lib/io/hdf5/module.c
voxgraft_hdf5_la_CPPFLAGS = $(ENGINE_CPPFLAGS) $(HDF5_CFLAGS)
voxgraft_hdf5_la_CFLAGS = $(LIBRARY_CFLAGS)
voxgraft_hdf5_la_LIBADD = $(HDF5_LIBS)
voxgraft_hdf5_la_LDFLAGS = -module -avoid-version
endif

lib_libengine_la_SOURCES += lib/io/dicom/listing.c

if HAVE_DICOM
lib_libengine_la_SOURCES += \
	lib/io/dicom/dicom.c lib/io/dicom/dicom.h \
	lib/io/dicom/encoding.c lib/io/dicom/encoding.h \
	lib/io/dicom/elements.c lib/io/dicom/elements.h \
	lib/io/dicom/isolation.c lib/io/dicom/isolation.h \
	lib/io/dicom/loader.c lib/io/dicom/loader.h \
	lib/io/dicom/order.c \
	lib/io/dicom/segments.c \
	lib/io/dicom/spacing.c \
	lib/io/dicom/stack.c lib/io/dicom/stack.h \
	lib/io/dicom/survey.c lib/io/dicom/survey.h \
	lib/io/dicom/voxels.c lib/io/dicom/voxels.h \
	lib/io/dicom/write.c

pkglib_LTLIBRARIES += voxgraft-dicom.la
voxgraft_dicom_la_SOURCES = \
	lib/io/dicom/gdcm/attributes.cpp lib/io/dicom/gdcm/attributes.h \
	lib/io/dicom/gdcm/derivation.cpp \
	lib/io/dicom/gdcm/derived_series.cpp \
	lib/io/dicom/gdcm/geometry.cpp \
	lib/io/dicom/gdcm/header.cpp \
	lib/io/dicom/gdcm/module.cpp \
	lib/io/dicom/gdcm/pixels.cpp \
	lib/io/dicom/gdcm/reading.h \
	lib/io/dicom/gdcm/segmentation.cpp \
	lib/io/dicom/gdcm/tags.h \
	lib/io/dicom/gdcm/writing.h \
	lib/io/dicom/module.h \
	lib/io/dicom/rle.c lib/io/dicom/rle.h \
	lib/io/dicom/siemens.c lib/io/dicom/siemens.h
voxgraft_dicom_la_CFLAGS = $(LIBRARY_CFLAGS)
voxgraft_dicom_la_CPPFLAGS = $(ENGINE_CPPFLAGS) $(GDCM_CFLAGS)
voxgraft_dicom_la_CXXFLAGS = $(GDCM_CXXFLAGS) -fvisibility=hidden
voxgraft_dicom_la_LIBADD = $(GDCM_LIBS)
voxgraft_dicom_la_LDFLAGS = -module -avoid-version -no-undefined
endif
