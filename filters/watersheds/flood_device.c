#include "reconstruction/drainage.h"
#include "watersheds/flood.h"

#include "kernels/watersheds/flood.cu.h"

enum { GUESS = -1, MOST_BLOCKS = 1024, FEWEST_LAUNCHES = 8, MOST_LAUNCHES = 64 };
enum { PROGRESS_WORDS = sizeof(flood_progress) / sizeof(uint32_t) };

static vxg_kernel *begin(vxg_job *job, const char *name, const flood *self, const flood_lists *work)
{
    vxg_kernel *kernel = vxg_job_kernel(job, flood_cu, name);
    /* An image of one voxel has itself as a neighbour, to no effect. */
    vxg_define(kernel, "NEIGHBOURS", larger(self->grid.neighbours, 1));
    vxg_pass_struct(kernel, self, sizeof *self);
    vxg_pass_struct(kernel, work, sizeof *work);
    return kernel;
}

static vxg_status run_pass(vxg_job *job, const flood *self, const flood_lists *work, int pass)
{
    vxg_kernel *kernel = begin(job, "flood_voxels", self, work);
    vxg_pass_integer(kernel, pass);
    return vxg_launch_over(kernel, self->grid.voxels);
}

vxg_status flood_pass_on_device(vxg_job *job, const flood *self, flood_pass pass)
{
    return run_pass(job, self, &(flood_lists){0}, pass);
}

/* The levels come first, and then the marker to which each voxel drains over those. */
static vxg_status prepare_guess(vxg_job *job, flood *self, const vxg_view *heights,
                                flood_lists *work)
{
    const vxg_view *levels = vxg_job_scratch(job, VXG_U32, heights->samples);
    const vxg_view *sinks = vxg_job_scratch(job, VXG_U32, heights->samples);
    drainage_work lakes;
    ENSURE(drainage_open(&lakes, job, heights, code_of(VXG_U32, VXG_RISING),
                         vxg_job_integer(job, "fully_connected")));
    lakes.state.outlets = AT_MARKERS;
    lakes.state.markers = self->labels;
    ENSURE(drain(&lakes));
    drainage_give(&lakes, GIVE_LEVELS, levels);
    lakes.state.keys = levels->read;
    ENSURE(drain(&lakes));
    self->levels = work->lists[1] = levels->write;
    self->sinks = work->lists[2] = sinks->write;
    work->lists[0] = lakes.state.places;
    return drainage_give(&lakes, GIVE_SINKS, sinks);
}

vxg_status flood_on_device(vxg_job *job, flood *self, const vxg_view *heights)
{
    const vxg_view *books = vxg_job_scratch(job, VXG_U32, PROGRESS_RECORDS * PROGRESS_WORDS + 1);
    flood_lists work = {.rounds = scratch_memory(job, VXG_U32, heights->samples),
                        .is_put_off = scratch_memory(job, VXG_U8, heights->samples)};
    ENSURE(prepare_guess(job, self, heights, &work));
    work.progress = books->write;
    work.later_count = (uint32_t *)(work.progress + PROGRESS_RECORDS);
    run_pass(job, self, &work, GUESS);

    /* A look costs as much as a few launches without work, so batches grow. */
    int64_t blocks = smaller(parts(heights->samples, 4 * (int64_t)FLOOD_BLOCK), MOST_BLOCKS);
    flood_progress seen = {0};
    for (int64_t launch = 0; !seen.is_done;) {
        int64_t end = launch + smaller(FEWEST_LAUNCHES + launch / 4, MOST_LAUNCHES);
        for (; launch < end; launch++) {
            vxg_kernel *kernel = begin(job, "flood_rounds", self, &work);
            vxg_pass_integer(kernel, launch);
            vxg_launch(kernel, (int64_t[3]){blocks}, (int[3]){FLOOD_BLOCK}, 0);
        }
        ENSURE(vxg_job_read_back(job, books, launch % PROGRESS_RECORDS * PROGRESS_WORDS,
                                 PROGRESS_WORDS, &seen));
        ENSURE(vxg_job_progress(job, (double)launch / (double)(launch + 256)));
    }
    return VXG_OK;
}
