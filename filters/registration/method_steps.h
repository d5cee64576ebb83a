/* A registration is steered by a data hook, which has one small pipeline after another computed:
 * what comes next depends on what the last one found. */
#ifndef FILTERS_REGISTRATION_METHOD_STEPS_H
#define FILTERS_REGISTRATION_METHOD_STEPS_H

#include "family.h"

enum { MOST_RESULTS = 3 };

/* Adds filters, as generate_pipeline does, and names those whose output 0 is wanted. */
typedef vxg_status steps_builder(vxg_job *job, const void *data, vxg_filter **results);

/* In a data hook: computes them. `images` gets a reference to each of the first `count`, and lets
 * go of what it held. Progress runs over the job's current stage. */
vxg_status compute_steps(vxg_job *job, steps_builder *build, const void *data, int count,
                         vxg_image **images);
void release_images(int count, vxg_image **images);
/* The inner filter of that type from an earlier call or run, or else a new one. */
vxg_filter *lasting_filter(vxg_pipeline *inner, const vxg_filter_type *type);

/* ---- For builders. A failure is remembered, and becomes the job's. ---- */

/* NULL for no image. */
vxg_filter *add_image(vxg_job *job, vxg_image *image);
/* A source with a copy of the samples, or with zeros if they are NULL. As a body's in0, it gives
 * the outputs their grid, and costs nothing unless the body reads it. */
vxg_filter *add_samples(vxg_job *job, vxg_info info, const void *samples);
/* An output on the host, where the data hook can read it. */
vxg_filter *add_download(vxg_job *job, vxg_filter *from, int output);

/* A step whose only parameters are SETTINGS gets a copy of a struct. */
extern const vxg_parameter SETTINGS[];
vxg_filter *add_step_with(vxg_job *job, const vxg_filter_type *type, const void *settings,
                          size_t size, vxg_filter *input);
const void *settings_of(vxg_job *job);

#define PRIVATE_STEP(NAME, INPUTS, OUTPUTS)                                                        \
    .struct_size = sizeof(vxg_filter_type), .name = (NAME), .inputs = (INPUTS),                    \
    .outputs = (OUTPUTS),                                                                          \
    .flags = VXG_VECTORS | VXG_MIXED_TYPES | VXG_MIXED_GRIDS | VXG_REPEATABLE

static inline vxg_info row_of(vxg_type type, int64_t count)
{
    return VXG_INFO(.type = type, .dimension = 1, .size = {count});
}

#endif
