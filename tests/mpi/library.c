/* Updates one pipeline again and again on three ranks. mpi.sh runs it in an empty folder. */
#include <voxgraft/filter.h>
#include <voxgraft/mpi.h>
#include <voxgraft/voxgraft.h>

#include <stdio.h>
#include <string.h>
#include <unistd.h>

enum { SLICES = 7, WIDTH = 1 << 14, NOBODY = -1 };

static int rank, failing_rank = NOBODY, stuck_rank = NOBODY;
static int64_t slices_computed;

static void require(bool holds, int line)
{
    if (holds)
        return;
    fprintf(stderr, "rank %d fails at line %d; last error: %s\n", rank, line, vxg_last_error());
    MPI_Abort(MPI_COMM_WORLD, 1);
}

#define REQUIRE(condition) require(condition, __LINE__)

static vxg_status request_same(vxg_job *job)
{
    return vxg_job_request_around(job, 0, NULL);
}

/* A stuck rank works for ever, unless it hears of another's failure. */
static vxg_status number_slices(vxg_job *job)
{
    const vxg_view *output = vxg_job_output(job, 0, VXG_F32);
    if (rank == failing_rank)
        return vxg_fail(VXG_ERROR_DEVICE, "the card is on fire");
    while (rank == stuck_rank && vxg_job_progress(job, 0) == VXG_OK)
        usleep(1000);
    for (int64_t i = 0; output && i < output->samples; i++) {
        int64_t slice = output->region.index[1] + i / WIDTH;
        ((float *)output->write)[i] = (float)slice;
    }
    slices_computed += output ? output->region.size[1] : 0;
    return vxg_job_status(job);
}

static const vxg_filter_type slice_numbers = {
    .struct_size = sizeof(vxg_filter_type),
    .name = "slice_numbers",
    .help = "Gives each voxel the number of its slice.",
    .inputs = 1,
    .outputs = 1,
    .generate_input_requested_region = request_same,
    .generate_data = number_slices,
};

static double mean_of(vxg_pipeline *pipeline)
{
    double mean = -1;
    REQUIRE(vxg_measurement(vxg_find(pipeline, "measured"), "mean", &mean) == VXG_OK);
    return mean;
}

static void a_failure_reaches_all(MPI_Comm ranks, vxg_pipeline *pipeline)
{
    failing_rank = 2;
    stuck_rank = 0;
    REQUIRE(vxg_mpi_update(ranks, pipeline, 0, NULL) == VXG_ERROR_DEVICE);
    REQUIRE(strstr(vxg_last_error(), "rank 2: ") && strstr(vxg_last_error(), "on fire"));
    REQUIRE(access("out.mha", F_OK) != 0);
    failing_rank = stuck_rank = NOBODY;
}

static void a_retry_works(MPI_Comm ranks, vxg_pipeline *pipeline)
{
    REQUIRE(vxg_mpi_update(ranks, pipeline, 0, NULL) == VXG_OK);
    REQUIRE(mean_of(pipeline) == 3 && access("out.mha", F_OK) == 0);
}

static void only_what_has_changed_runs(MPI_Comm ranks, vxg_pipeline *pipeline)
{
    REQUIRE(vxg_mpi_update(ranks, pipeline, 0, NULL) == VXG_OK);
    REQUIRE(vxg_pipeline_count(pipeline, VXG_FILTERS_RUN) == 0);
    int64_t own_slices = rank == 0 ? 3 : 2;
    slices_computed = 0;
    vxg_modified(vxg_find(pipeline, "numbers"));
    REQUIRE(vxg_mpi_update(ranks, pipeline, 0, NULL) == VXG_OK);
    REQUIRE(slices_computed == own_slices);
    REQUIRE(vxg_pipeline_count(pipeline, VXG_VOXELS_WRITTEN) == own_slices * WIDTH);
}

static void a_change_on_one_rank_is_no_deadlock(MPI_Comm ranks, vxg_pipeline *pipeline)
{
    if (rank == 1)
        vxg_modified(vxg_find(pipeline, "numbers"));
    REQUIRE(vxg_mpi_update(ranks, pipeline, 0, NULL) == VXG_OK);
    REQUIRE(mean_of(pipeline) == 3);
    REQUIRE(vxg_pipeline_count(pipeline, VXG_VOXELS_WRITTEN) > 0);
}

static void wrong_calls_fail_everywhere(MPI_Comm ranks, vxg_pipeline *pipeline)
{
    REQUIRE(vxg_mpi_update(MPI_COMM_NULL, pipeline, 0, NULL) == VXG_ERROR_ARGUMENT);
    REQUIRE(vxg_mpi_update(ranks, rank == 1 ? NULL : pipeline, 0, NULL) == VXG_ERROR_ARGUMENT);
    REQUIRE(!vxg_mpi_context_new(ranks, rank == 1 ? "abacus" : "auto"));
    REQUIRE(strstr(vxg_last_error(), "rank 1: unknown device"));
    if (rank == 0)
        vxg_add(pipeline, "abs", vxg_find(pipeline, "numbers"));
    REQUIRE(vxg_mpi_update(ranks, pipeline, 0, NULL) == VXG_ERROR_MISMATCH);
}

int main(int argc, char **argv)
{
    if (vxg_mpi_context_new(MPI_COMM_WORLD, "cpu") || !strstr(vxg_last_error(), "MPI_Init"))
        return 1;
    MPI_Init_thread(&argc, &argv, MPI_THREAD_FUNNELED, &(int){0});
    MPI_Comm reversed = MPI_COMM_NULL;
    MPI_Comm_rank(MPI_COMM_WORLD, &rank);
    MPI_Comm_split(MPI_COMM_WORLD, 0, -rank, &reversed);
    MPI_Comm_rank(reversed, &rank);

    vxg_register(&slice_numbers);
    vxg_context *context = vxg_mpi_context_new(reversed, "cpu");
    vxg_pipeline *pipeline = vxg_pipeline_new(context);
    vxg_filter *zeros = vxg_add(pipeline, "constant", NULL);
    vxg_set_integers(zeros, "size", 2, (int64_t[]){WIDTH, SLICES});
    vxg_set_name(vxg_add(pipeline, "slice_numbers", zeros), "numbers");
    vxg_parse(pipeline, "@numbers ! statistics name=measured , "
                        "@numbers ! shift_scale shift=@measured.mean ! write out.mha");

    a_failure_reaches_all(reversed, pipeline);
    a_retry_works(reversed, pipeline);
    only_what_has_changed_runs(reversed, pipeline);
    a_change_on_one_rank_is_no_deadlock(reversed, pipeline);
    wrong_calls_fail_everywhere(reversed, pipeline);

    vxg_pipeline_free(pipeline);
    vxg_context_free(context);
    MPI_Comm_free(&reversed);
    MPI_Finalize();
    return 0;
}
