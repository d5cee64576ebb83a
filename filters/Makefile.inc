noinst_LTLIBRARIES += filters/libfilters.la
LIBRARY_PARTS += filters/libfilters.la
filters_libfilters_la_CPPFLAGS = $(AM_CPPFLAGS) -I$(srcdir)/filters -I$(srcdir) $(NETTLE_CFLAGS)
filters_libfilters_la_LIBADD = $(NETTLE_LIBS)
filters_libfilters_la_CFLAGS = $(LIBRARY_CFLAGS)
filters_libfilters_la_SOURCES = $(FILTER_FILES)
