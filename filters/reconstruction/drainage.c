#include "reconstruction/drainage.h"

#include "kernels/reconstruction/drainage.cu.h"

static bool has_wide_keys(const drainage_work *self)
{
    return self->state.code.all > UINT32_MAX;
}

vxg_status drainage_run(drainage_work *self, drainage_pass pass, int64_t count)
{
    if (vxg_job_status(self->job) != VXG_OK || count == 0)
        return vxg_job_status(self->job);
    if (!vxg_job_on_device(self->job))
        return drainage_run_on_host(self, pass, count);
    vxg_kernel *kernel = vxg_job_kernel(self->job, drainage_cu, "drain");
    vxg_define(kernel, "IS_WIDE", has_wide_keys(self));
    vxg_define(kernel, "VXG_MIN_BLOCKS", 8); /* it mostly waits for memory */
    vxg_pass_struct(kernel, &self->state, sizeof self->state);
    vxg_pass_integer(kernel, pass);
    vxg_pass_integer(kernel, count);
    return vxg_launch_over(kernel, count);
}

uint32_t run_and_count(drainage_work *self, drainage_pass pass, int64_t count, int counter)
{
    uint32_t before = self->counts[counter];
    drainage_run(self, pass, count);
    if (vxg_job_read_back(self->job, self->counters, 0, COUNTERS, self->counts) != VXG_OK)
        return 0;
    return self->counts[counter] - before;
}

vxg_status drainage_open(drainage_work *self, vxg_job *job, const vxg_view *keys, key_code code,
                         bool is_fully_connected)
{
    *self = (drainage_work){job, .counters = vxg_job_scratch(job, VXG_U32, COUNTERS)};
    if (!keys || !self->counters)
        return vxg_job_status(job);
    /* No two bottoms touch. */
    self->state = (drainage){grid_of(job, is_fully_connected),
                             code,
                             keys->read,
                             .counters = self->counters->write,
                             .places = scratch_memory(job, VXG_U32, keys->samples),
                             .bottoms = scratch_memory(job, VXG_U32, parts(keys->samples, 2))};
    return vxg_job_status(job);
}

static vxg_status find_basins(drainage_work *self)
{
    vxg_job *job = self->job;
    drainage *state = &self->state;
    memset(self->counts, 0, sizeof self->counts);
    drainage_run(self, CLEAR, COUNTERS);
    drainage_run(self, SLIDE, state->grid.voxels);
    while (run_and_count(self, JUMP_VOXELS, state->grid.voxels, UNFINISHED))
        continue;
    self->basins = self->counts[BASINS];
    if (self->basins > self->room) {
        self->room = self->basins;
        uint32_t **narrow[] = {&state->lakes, &state->next_lakes, &state->areas};
        uint64_t **wide[] = {&state->levels, &state->outlet_levels, &state->passes, &state->behind};
        for (size_t i = 0; i < sizeof narrow / sizeof *narrow; i++)
            *narrow[i] = scratch_memory(job, VXG_U32, self->room);
        for (size_t i = 0; i < sizeof wide / sizeof *wide; i++)
            *wide[i] = scratch_memory(job, VXG_U64, self->room);
    }
    drainage_run(self, START_LAKES, self->basins);
    return drainage_run(self, FIND_OUTLETS, state->outlets == AT_LEVELS ? state->grid.voxels : 0);
}

/* Gives the number of lakes that are left. */
static uint32_t run_round(drainage_work *self)
{
    const drainage *state = &self->state;
    int64_t outlets = state->outlets >= AT_LEVELS ? self->basins : 0;
    drainage_run(self, OFFER_OUTLETS, outlets);
    drainage_run(self, OFFER_PASSES, state->grid.voxels);
    if (has_wide_keys(self)) {
        drainage_run(self, OFFER_OUTLETS_AGAIN, outlets);
        drainage_run(self, OFFER_PASSES_AGAIN, state->grid.voxels);
    }
    drainage_run(self, COUNT_AREAS, state->area ? state->grid.voxels : 0);
    drainage_run(self, SPILL, self->basins);
    while (run_and_count(self, JUMP_LAKES, self->basins, UNFINISHED))
        continue;
    return run_and_count(self, FOLLOW_LAKES, self->basins, LAKES);
}

/* Each sink has stopped below its pass. It rises to the voxel that completes its area. */
static vxg_status fill_to_area(drainage_work *self)
{
    vxg_job *job = self->job;
    int64_t voxels = self->state.grid.voxels;
    const vxg_view *levels = vxg_job_scratch(job, has_wide_keys(self) ? VXG_U64 : VXG_U32, voxels);
    const vxg_view *lakes = vxg_job_scratch(job, VXG_U32, voxels);
    if (!levels || !lakes)
        return vxg_job_status(job);
    self->state.results = levels->write;
    self->state.gathered = lakes->write;
    int64_t count = run_and_count(self, GATHER_WATER, voxels, GATHERED);
    const vxg_view *counted = vxg_job_table(job, VXG_I64, 1, VXG_I64, &count);
    vxg_job_sort(job, VXG_RISING, levels, lakes, levels, lakes, counted);
    vxg_job_sort(job, VXG_RISING, lakes, levels, lakes, levels, counted);
    drainage_run(self, RISE_TO_AREAS, count);
    return drainage_run(self, FOLLOW_SINKS, self->basins);
}

vxg_status drain(drainage_work *self)
{
    ENSURE(find_basins(self));
    while (self->basins > 0 && run_round(self) > 0)
        continue;
    ENSURE(vxg_job_status(self->job));
    return self->state.area ? fill_to_area(self) : VXG_OK;
}

vxg_status drainage_give(drainage_work *self, drainage_pass what, const vxg_view *results)
{
    self->state.results = results ? results->write : NULL;
    return drainage_run(self, what, self->state.grid.voxels);
}
