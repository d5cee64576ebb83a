/* The optimisers, as a step of a loop. kernels/registration/optimiser.h has their arithmetic. */
#ifndef FILTERS_REGISTRATION_OPTIMISER_H
#define FILTERS_REGISTRATION_OPTIMISER_H

#include "registration/method_steps.h"

#include "kernels/registration/optimiser_state.h"

/* The state before the first step, for so many parameters. */
vxg_filter *add_first_state(vxg_job *job, const optimiser_settings *settings, int64_t count);

/* A metric's value as an image, which a hook can read on the device. */
vxg_filter *add_value_of(vxg_job *job, vxg_filter *metric);

/* Its outputs are the next parameters and the next state, which are f64. It measures `metric`, and
 * the length of its last steps as `step`, which is 0 at the end. */
vxg_filter *add_optimiser(vxg_job *job, const optimiser_settings *settings, vxg_filter *parameters,
                          vxg_filter *state, vxg_filter *metric, vxg_filter *derivative);

#endif
