/* Whitaker's sparse field (1998), which moves the front of a level set with ITK's results. In a
 * loop, the level set goes round as a band: its values near the front, in units of the finest
 * spacing. It is negative inside, and f32 for any input. */
#ifndef FILTERS_LEVEL_SETS_SPARSE_FIELD_H
#define FILTERS_LEVEL_SETS_SPARSE_FIELD_H

#include "iteration.h"

#include <voxgraft/body.h>

/* The band around the zeros of in0. */
vxg_filter *add_first_band(vxg_job *job);

/* The band after one step. `motion` gives the rate of change where the band lies within 0.5 of 0,
 * and measures the `time_step`. The loop gets `rms_change`, and ends by maximum_rms_error. */
vxg_filter *add_next_band(vxg_job *job, vxg_loop *loop, vxg_filter *band, vxg_filter *motion);

/* The level set in millimetres: the distance from the front, which is constant beyond the band. */
vxg_filter *add_level_set(vxg_job *job, vxg_filter *band);

#endif
