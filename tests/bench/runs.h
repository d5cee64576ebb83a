/* Inputs and timed runs. A time is the median of warm runs, in milliseconds by the wall clock,
 * until the device is idle. */
#ifndef BENCH_RUNS_H
#define BENCH_RUNS_H

#include <voxgraft/voxgraft.h>

/* The measure of the other filters. */
extern const vxg_filter_type plain_copy;

/* Negative if a run fails. The first run is not timed, and slow runs are fewer. */
double time_runs(bool run(void *data), void *data);
/* Runs every filter that has an input. Negative after a failure, which it prints. */
double time_updates(vxg_pipeline *pipeline);

/* Gaussian noise around `mean`, made by the context's device. `size` is as on the command line. */
vxg_image *noise_image(vxg_context *context, const char *size, vxg_type type, int components,
                       double mean, int seed);
/* A mask of u8 that is 1 in random blobs. */
vxg_image *blob_image(vxg_context *context, const char *size, int components);

/* Whether the name holds one of the words, which end with NULL. */
bool is_named(const char *name, char **words);

#endif
