if HAVE_MPI
lib_LTLIBRARIES += libvoxgraft-mpi.la
libvoxgraft_mpi_la_CPPFLAGS = $(ENGINE_CPPFLAGS) $(MPI_SYSTEM_FLAGS)
libvoxgraft_mpi_la_CFLAGS = $(LIBRARY_CFLAGS)
libvoxgraft_mpi_la_LIBADD = libvoxgraft.la $(MPI_LIBS)
libvoxgraft_mpi_la_LDFLAGS = $(LIBRARY_LDFLAGS)
libvoxgraft_mpi_la_SOURCES = \
	lib/core/machine.c \
	lib/mpi/agreement.c lib/mpi/agreement.h \
	lib/mpi/context.c \
	lib/mpi/temporary_files.c lib/mpi/temporary_files.h \
	lib/mpi/update.c

pkgconfig_DATA += lib/mpi/voxgraft-mpi.pc
pkginclude_HEADERS += lib/include/voxgraft/mpi.h
endif
