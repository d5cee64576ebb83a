/* Runs the algorithm of kernels/reconstruction/drainage.h on the job's processor. */
#ifndef FILTERS_RECONSTRUCTION_DRAINAGE_H
#define FILTERS_RECONSTRUCTION_DRAINAGE_H

#include "reconstruction/relief.h"

#include "kernels/reconstruction/drainage.h"

typedef struct drainage_work {
    vxg_job *job;
    drainage state;
    const vxg_view *counters;
    uint32_t counts[COUNTERS]; /* as last read */
    int64_t basins, room;

    /* The host lists the passes that it has found in each chunk of voxels. */
    struct mountain_pass *lists;
    int32_t *list_lengths; /* -1 while they do not fit */
} drainage_work;

/* For keys on the grid of input 0. The caller then describes the outlets in `state`. */
vxg_status drainage_open(drainage_work *self, vxg_job *job, const vxg_view *keys, key_code code,
                         bool is_fully_connected);
/* It may run again, on other keys of that type or with other outlets. */
vxg_status drain(drainage_work *self);
/* Runs a pass that gives a result for each voxel. */
vxg_status drainage_give(drainage_work *self, drainage_pass what, const vxg_view *results);
vxg_status drainage_run(drainage_work *self, drainage_pass pass, int64_t count);
/* Gives what the pass adds to a counter, or 0 once the job has failed. */
uint32_t run_and_count(drainage_work *self, drainage_pass pass, int64_t count, int counter);

vxg_status drainage_run_on_host(drainage_work *self, drainage_pass pass, int64_t count);

#endif
