/* Shares a machine's cards, cores and memory among its ranks. */
#include "core/error.h"
#include "core/machine.h"
#include "mpi/agreement.h"

#include <limits.h>
#include <sched.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

static vxg_context *open_card(int ordinal)
{
    char name[32];
    snprintf(name, sizeof name, "cuda:%d", ordinal);
    return vxg_context_new(name);
}

/* Each rank tries the card of its own number, and the lowest that finds none tells how many there
 * are. So no rank touches another's card, which would cost memory there. */
static vxg_status open_own_card(MPI_Comm machine, vxg_context **context)
{
    int rank = 0, size = 0;
    TRY(mpi_find_place(machine, &rank, &size));
    *context = open_card(rank);
    int cards = *context ? INT_MAX : rank;
    TRY(mpi_checked(MPI_Allreduce(MPI_IN_PLACE, &cards, 1, MPI_INT, MPI_MIN, machine)));
    if (!*context && cards > 0)
        *context = open_card(rank % cards);
    return VXG_OK;
}

/* A core that n ranks may use counts as 1/n for each. */
static vxg_status count_own_cores(MPI_Comm machine, int *cores)
{
    cpu_set_t allowed;
    if (sched_getaffinity(0, sizeof allowed, &allowed) != 0)
        CPU_ZERO(&allowed);
    int users[CPU_SETSIZE];
    for (int core = 0; core < CPU_SETSIZE; core++)
        users[core] = CPU_ISSET(core, &allowed) != 0;
    TRY(mpi_checked(MPI_Allreduce(MPI_IN_PLACE, users, CPU_SETSIZE, MPI_INT, MPI_SUM, machine)));
    double share = 0.5;
    for (int core = 0; core < CPU_SETSIZE; core++)
        share += CPU_ISSET(core, &allowed) ? 1.0 / users[core] : 0;
    *cores = share < 1 ? 1 : (int)share;
    return VXG_OK;
}

static vxg_status open_context(MPI_Comm machine, const char *device, vxg_context **context)
{
    int cores = 0, rank = 0, neighbours = 0;
    TRY(mpi_find_place(machine, &rank, &neighbours));
    TRY(count_own_cores(machine, &cores));
    /* Ranks may be given different devices, so the dealing has a communicator of its own. */
    bool takes_any_card = !*device || strcmp(device, "auto") == 0 || strcmp(device, "cuda") == 0;
    MPI_Comm takers = MPI_COMM_NULL;
    TRY(mpi_checked(MPI_Comm_split(machine, takes_any_card, 0, &takers)));
    vxg_status status = takes_any_card ? open_own_card(takers, context) : VXG_OK;
    MPI_Comm_free(&takers);
    TRY(status);
    if (!*context && !(*context = vxg_context_new(device)))
        return vxg_last_status();
    if (neighbours > 1)
        TRY(vxg_context_set(*context, VXG_OPTION_MEMORY, machine_memory() / neighbours));
    return vxg_context_set(*context, VXG_OPTION_THREADS, cores);
}

vxg_context *vxg_mpi_context_new(MPI_Comm communicator, const char *device)
{
    int rank = 0, size = 0;
    MPI_Comm machine = MPI_COMM_NULL;
    if (mpi_find_place(communicator, &rank, &size) != VXG_OK ||
        mpi_checked(MPI_Comm_split_type(communicator, MPI_COMM_TYPE_SHARED, rank, MPI_INFO_NULL,
                                        &machine)) != VXG_OK)
        return NULL;
    if (!device)
        device = getenv("VOXGRAFT_DEVICE");
    vxg_context *context = NULL;
    vxg_status status = open_context(machine, device ? device : "", &context);
    MPI_Comm_free(&machine);
    if (vxg_mpi_agree(communicator, status) == VXG_OK)
        return context;
    vxg_context_free(context);
    return NULL;
}
