#include "mpi/agreement.h"

#include "core/error.h"

#include <stdio.h>

vxg_status mpi_checked(int code)
{
    if (code == MPI_SUCCESS)
        return VXG_OK;
    char cause[MPI_MAX_ERROR_STRING] = "";
    MPI_Error_string(code, cause, &(int){0});
    return vxg_fail(VXG_ERROR_IO, "MPI failed: %s", cause);
}

vxg_status mpi_find_place(MPI_Comm communicator, int *rank, int *size)
{
    int has_started = 0, has_ended = 0, joins_two_groups = 0;
    MPI_Initialized(&has_started);
    MPI_Finalized(&has_ended);
    if (!has_started || has_ended)
        return vxg_fail(VXG_ERROR_ARGUMENT, "MPI is not running: call MPI_Init first");
    if (communicator != MPI_COMM_NULL)
        TRY(mpi_checked(MPI_Comm_test_inter(communicator, &joins_two_groups)));
    if (communicator == MPI_COMM_NULL || joins_two_groups)
        return vxg_fail(VXG_ERROR_ARGUMENT, "the communicator is null, or joins two groups");
    TRY(mpi_checked(MPI_Comm_rank(communicator, rank)));
    return mpi_checked(MPI_Comm_size(communicator, size));
}

static vxg_status pass_on_failure(MPI_Comm communicator, vxg_status own, int culprit,
                                  bool is_common)
{
    saved_error failure = {.status = own};
    snprintf(failure.message, sizeof failure.message, "%s", vxg_last_error());
    TRY(mpi_checked(MPI_Bcast(&failure, sizeof failure, MPI_BYTE, culprit, communicator)));
    return is_common ? vxg_fail(failure.status, "%s", failure.message)
                     : vxg_fail(failure.status, "rank %d: %s", culprit, failure.message);
}

vxg_status mpi_agree_on(MPI_Comm communicator, vxg_status own, int64_t step)
{
    int rank = 0, size = 0;
    TRY(mpi_find_place(communicator, &rank, &size));
    enum { FIRST_FAILED, FIRST_WELL, LOWEST_STEP, MINUS_HIGHEST_STEP, VALUES };
    int64_t least[VALUES] = {own == VXG_OK ? size : rank, own == VXG_OK ? rank : size, step, -step};
    TRY(mpi_checked(
        MPI_Allreduce(MPI_IN_PLACE, least, VALUES, MPI_INT64_T, MPI_MIN, communicator)));
    if (least[FIRST_FAILED] < size)
        return pass_on_failure(communicator, own, (int)least[FIRST_FAILED],
                               least[FIRST_WELL] == size);
    if (least[LOWEST_STEP] != -least[MINUS_HIGHEST_STEP])
        return vxg_fail(VXG_ERROR_MISMATCH, "the ranks differ in their pipelines or input files");
    return VXG_OK;
}

vxg_status vxg_mpi_agree(MPI_Comm communicator, vxg_status status)
{
    return mpi_agree_on(communicator, status, 0);
}
