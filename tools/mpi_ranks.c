/* The ranks of voxgraft-mpi. A failure of MPI itself ends the job, by MPI's default. */
#include "ranks.h"

#include <voxgraft/mpi.h>

#include <inttypes.h>
#include <limits.h>
#include <pthread.h>
#include <signal.h>
#include <stdlib.h>
#include <string.h>
#include <unistd.h>

enum { PAUSE_MICROSECONDS = 500 };

typedef struct rank_share {
    int64_t voxels_written, peak_device_bytes, peak_host_bytes;
} rank_share;

static struct {
    int rank, size;
    int first_to_fail; /* `size` while all is well */
    int exit_status;
    FILE *complaints;
    char *complaint;
    size_t complaint_length;
    rank_share *shares;
    sigset_t endings;
} job;

/* A signal waits for it, so that no commit is left half done. */
static pthread_mutex_t committing = PTHREAD_MUTEX_INITIALIZER;

/* mpirun kills a rank within a second of warning it, and another rank may be dead already. So this
 * does not wait for the update to be cancelled. */
static void *await_ending(void *unused)
{
    if (sigwait(&job.endings, &(int){0}) != 0)
        return unused;
    pthread_mutex_lock(&committing);
    vxg_mpi_remove_drafts();
    _exit(EXIT_FAILURE);
}

/* Threads inherit the mask, so this comes before MPI starts its own. */
static void watch_for_endings(void)
{
    static const int endings[] = {SIGINT, SIGTERM, SIGHUP};
    sigemptyset(&job.endings);
    for (size_t i = 0; i < sizeof endings / sizeof *endings; i++) {
        struct sigaction action;
        if (sigaction(endings[i], NULL, &action) == 0 && action.sa_handler != SIG_IGN)
            sigaddset(&job.endings, endings[i]);
    }
    pthread_t watcher;
    pthread_sigmask(SIG_BLOCK, &job.endings, NULL);
    if (pthread_create(&watcher, NULL, await_ending, NULL) == 0)
        pthread_detach(watcher);
    else
        pthread_sigmask(SIG_UNBLOCK, &job.endings, NULL);
}

void ranks_start(int *argc, char ***argv)
{
    watch_for_endings();
    MPI_Init_thread(argc, argv, MPI_THREAD_FUNNELED, &(int){0});
    MPI_Comm_rank(MPI_COMM_WORLD, &job.rank);
    MPI_Comm_size(MPI_COMM_WORLD, &job.size);
    job.first_to_fail = job.size;
    job.complaints = open_memstream(&job.complaint, &job.complaint_length);
    job.shares = calloc((size_t)job.size, sizeof *job.shares);
    if (!job.complaints || !job.shares || (job.rank > 0 && !freopen("/dev/null", "w", stdout))) {
        perror("voxgraft");
        MPI_Abort(MPI_COMM_WORLD, EXIT_FAILURE);
    }
}

/* Every exchange starts here, and so does the end. Once a rank has failed, none follows. */
static vxg_status meet(int exit_status)
{
    if (job.first_to_fail == job.size) {
        int first[2] = {exit_status ? job.rank : job.size, exit_status};
        MPI_Allreduce(MPI_IN_PLACE, first, 1, MPI_2INT, MPI_MINLOC, MPI_COMM_WORLD);
        job.first_to_fail = first[0];
        job.exit_status = first[1];
    }
    return job.exit_status ? vxg_fail(VXG_ERROR_CANCELLED, "another rank has failed") : VXG_OK;
}

int ranks_end(int exit_status)
{
    meet(exit_status);
    fclose(job.complaints);
    if (job.rank == job.first_to_fail)
        fputs(job.complaint, stderr);
    free(job.complaint);
    free(job.shares);
    MPI_Finalize();
    return job.exit_status;
}

bool is_first_rank(void)
{
    return job.rank == 0;
}

FILE *complaints(void)
{
    return job.complaints;
}

vxg_context *ranks_new_context(const char *device)
{
    return meet(EXIT_SUCCESS) == VXG_OK ? vxg_mpi_context_new(MPI_COMM_WORLD, device) : NULL;
}

vxg_status ranks_share_text(char **text)
{
    if (meet(EXIT_SUCCESS) != VXG_OK)
        return vxg_last_status();
    int64_t length = *text ? (int64_t)strlen(*text) : 0;
    MPI_Bcast(&length, 1, MPI_INT64_T, 0, MPI_COMM_WORLD);
    if (job.rank > 0) {
        free(*text);
        *text = calloc((size_t)length + 1, 1);
    }
    if (length > INT_MAX || (length > 0 && !*text))
        return vxg_fail(VXG_ERROR_MEMORY, "the pipeline's text is too long");
    if (meet(EXIT_SUCCESS) != VXG_OK)
        return vxg_last_status();
    MPI_Bcast(*text, (int)length, MPI_CHAR, 0, MPI_COMM_WORLD);
    return VXG_OK;
}

vxg_status ranks_update(vxg_pipeline *pipeline)
{
    if (meet(EXIT_SUCCESS) != VXG_OK || vxg_mpi_update(MPI_COMM_WORLD, pipeline, 0, NULL) != VXG_OK)
        return vxg_last_status();
    rank_share own = {vxg_pipeline_count(pipeline, VXG_VOXELS_WRITTEN),
                      vxg_pipeline_count(pipeline, VXG_PEAK_DEVICE_BYTES),
                      vxg_pipeline_count(pipeline, VXG_PEAK_HOST_BYTES)};
    MPI_Gather(&own, sizeof own, MPI_BYTE, job.shares, sizeof own, MPI_BYTE, 0, MPI_COMM_WORLD);
    return VXG_OK;
}

vxg_status ranks_commit(vxg_transaction *files)
{
    return meet(EXIT_SUCCESS) == VXG_OK ? ranks_commit_own(files) : vxg_last_status();
}

vxg_status ranks_commit_own(vxg_transaction *files)
{
    pthread_mutex_lock(&committing);
    vxg_status status = vxg_transaction_commit(files);
    pthread_mutex_unlock(&committing);
    return status;
}

void ranks_print(FILE *to)
{
    fputs(",\n \"ranks\": [", to);
    for (int rank = 0; rank < job.size; rank++) {
        const rank_share *share = &job.shares[rank];
        fprintf(to,
                "%s\n  {\"voxels_written\": %" PRId64 ", \"peak_device_bytes\": %" PRId64
                ", \"peak_host_bytes\": %" PRId64 "}",
                rank ? "," : "", share->voxels_written, share->peak_device_bytes,
                share->peak_host_bytes);
    }
    fputs("]", to);
}

int ranks_count(void)
{
    return job.size;
}

int ranks_number(void)
{
    return job.rank;
}

/* MPI's own waits spin, and would take a core from the cases. */
static void sleep_until_done(MPI_Request *request)
{
    for (int is_done = 0; MPI_Test(request, &is_done, MPI_STATUS_IGNORE), !is_done;)
        usleep(PAUSE_MICROSECONDS);
}

void ranks_send(const char *text)
{
    MPI_Request request;
    size_t length = text ? strlen(text) : 0;
    MPI_Issend(text, length <= INT_MAX ? (int)length : 0, MPI_CHAR, 0, 0, MPI_COMM_WORLD, &request);
    sleep_until_done(&request);
}

char *ranks_receive(int rank)
{
    MPI_Status message;
    for (int has_come = 0; MPI_Iprobe(rank, 0, MPI_COMM_WORLD, &has_come, &message), !has_come;)
        usleep(PAUSE_MICROSECONDS);
    int length = 0;
    MPI_Get_count(&message, MPI_CHAR, &length);
    char *text = calloc((size_t)length + 1, 1);
    if (!text) {
        fputs("voxgraft: out of host memory\n", job.complaints);
        ranks_abandon(EXIT_FAILURE);
    }
    MPI_Recv(text, length, MPI_CHAR, rank, 0, MPI_COMM_WORLD, MPI_STATUS_IGNORE);
    return text;
}

int ranks_sum(int value)
{
    MPI_Request request;
    int sum = 0;
    MPI_Iallreduce(&value, &sum, 1, MPI_INT, MPI_SUM, MPI_COMM_WORLD, &request);
    sleep_until_done(&request);
    return sum;
}

int ranks_abandon(int exit_status)
{
    fclose(job.complaints);
    fputs(job.complaint, stderr);
    MPI_Abort(MPI_COMM_WORLD, exit_status);
    return exit_status;
}
