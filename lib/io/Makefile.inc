noinst_LTLIBRARIES += lib/io/libio.la
LIBRARY_PARTS += lib/io/libio.la
lib_io_libio_la_CPPFLAGS = $(ENGINE_CPPFLAGS) $(FORMAT_CFLAGS)
lib_io_libio_la_CFLAGS = $(LIBRARY_CFLAGS)
lib_io_libio_la_LIBADD = $(FORMAT_LIBS)
lib_io_libio_la_SOURCES = \
	lib/io/fields.c lib/io/fields.h \
	lib/io/file.c \
	lib/io/format.h lib/io/formats.c \
	lib/io/input.c lib/io/input.h \
	lib/io/metaimage.c \
	lib/io/output.c lib/io/output.h \
	lib/io/path.c lib/io/path.h \
	lib/io/stored.c lib/io/stored.h \
	lib/io/words.c lib/io/words.h

if HAVE_PNG
lib_io_libio_la_SOURCES += lib/io/png.c
endif
