/* How ranks learn of each other's failures. */
#ifndef MPI_AGREEMENT_H
#define MPI_AGREEMENT_H

#include <voxgraft/mpi.h>

/* Turns what an MPI function returned into a status. */
vxg_status mpi_checked(int code);
/* Fails unless MPI is running and the communicator can be used. */
vxg_status mpi_find_place(MPI_Comm communicator, int *rank, int *size);

/* vxg_mpi_agree, which also fails unless all ranks are at the same `step`, a number of 0 or more.
 */
vxg_status mpi_agree_on(MPI_Comm communicator, vxg_status own, int64_t step);

#endif
