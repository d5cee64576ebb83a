/* The engine's team, as the ranks of a communicator.
 *
 * Every exchange starts with an agreement, and a rank that fails goes straight to one. So all ranks
 * always meet, and after the first failure none exchanges anything more. */
#include "core/error.h"
#include "mpi/agreement.h"
#include "mpi/temporary_files.h"

#include <stdio.h>

/* MPI counts in ints, and a reduction may borrow as much memory as it is given. */
enum { MERGED_BYTES = 4 << 20, ALARM_TAG = 1 };

typedef struct ranks {
    team base;
    MPI_Comm communicator; /* our own, so that no message meets one of the caller's */
    bool is_alarmed;       /* it stopped for another's failure, and has none of its own */
    saved_error failure;
} ranks;

/* Tells the others to stop, so that they do not finish their shares first. */
static void raise_alarm(const ranks *self)
{
    for (int other = 0; other < self->base.size; other++) {
        MPI_Request sending = MPI_REQUEST_NULL;
        if (other != self->base.rank && MPI_Isend(NULL, 0, MPI_BYTE, other, ALARM_TAG,
                                                  self->communicator, &sending) == MPI_SUCCESS)
            MPI_Request_free(&sending);
    }
}

/* Every message must be received before its communicator goes. */
static void receive_alarms(const ranks *self, int raised)
{
    int alarms = raised;
    if (MPI_Allreduce(MPI_IN_PLACE, &alarms, 1, MPI_INT, MPI_SUM, self->communicator) !=
        MPI_SUCCESS)
        return;
    for (int i = raised; i < alarms; i++)
        MPI_Recv(NULL, 0, MPI_BYTE, MPI_ANY_SOURCE, ALARM_TAG, self->communicator,
                 MPI_STATUS_IGNORE);
}

static vxg_status poll_alarm(team *base)
{
    ranks *self = (ranks *)base;
    int is_waiting = 0;
    TRY(mpi_checked(
        MPI_Iprobe(MPI_ANY_SOURCE, ALARM_TAG, self->communicator, &is_waiting, MPI_STATUS_IGNORE)));
    self->is_alarmed |= is_waiting != 0;
    return self->is_alarmed ? vxg_fail(VXG_ERROR_CANCELLED, "another rank has failed") : VXG_OK;
}

static vxg_status meet(ranks *self, vxg_status own, int64_t step)
{
    if (self->failure.status != VXG_OK)
        return vxg_fail(self->failure.status, "%s", self->failure.message);
    if (self->is_alarmed)
        own = VXG_OK;
    if (own != VXG_OK)
        raise_alarm(self);
    self->failure.status = mpi_agree_on(self->communicator, own, step);
    if (self->failure.status != VXG_OK) {
        snprintf(self->failure.message, sizeof self->failure.message, "%s", vxg_last_error());
        receive_alarms(self, own != VXG_OK);
    }
    return self->failure.status;
}

enum { AT_THE_END, AT_AN_AGREEMENT, AT_A_MERGE };

static vxg_status agree(team *base, vxg_status own)
{
    return meet((ranks *)base, own, AT_AN_AGREEMENT);
}

static vxg_status merge(team *base, void *bytes, size_t count)
{
    ranks *self = (ranks *)base;
    TRY(meet(self, VXG_OK, AT_A_MERGE + (int64_t)count));
    for (size_t done = 0; done < count; done += MERGED_BYTES) {
        int step = count - done < MERGED_BYTES ? (int)(count - done) : MERGED_BYTES;
        TRY(mpi_checked(MPI_Allreduce(MPI_IN_PLACE, (char *)bytes + done, step, MPI_BYTE, MPI_BOR,
                                      self->communicator)));
    }
    return VXG_OK;
}

vxg_status vxg_mpi_update(MPI_Comm communicator, vxg_pipeline *pipeline, int count,
                          vxg_filter *const *filters)
{
    ranks self = {.base = {.agree = agree,
                           .merge = merge,
                           .poll = poll_alarm,
                           .note_temporary = temporary_files_note}};
    TRY(mpi_find_place(communicator, &self.base.rank, &self.base.size));
    TRY(mpi_checked(MPI_Comm_dup(communicator, &self.communicator)));
    vxg_status status = vxg_private_update_in_team(pipeline, &self.base, count, filters);
    status = meet(&self, status, AT_THE_END);
    temporary_files_prune();
    MPI_Comm_free(&self.communicator);
    return status;
}
