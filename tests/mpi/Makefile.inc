TESTS += tests/mpi/mpi.sh
EXTRA_DIST += tests/mpi/mpi.sh tests/mpi/mpirun.sh

if HAVE_MPI
check_PROGRAMS += tests/mpi/library
tests_mpi_library_CPPFLAGS = $(AM_CPPFLAGS) $(MPI_SYSTEM_FLAGS)
tests_mpi_library_LDADD = libvoxgraft-mpi.la libvoxgraft.la $(MPI_LIBS)
tests_mpi_library_LDFLAGS = -no-install
endif
