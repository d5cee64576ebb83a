/* Measuring in two steps, so that the engine can stream it. The first cuts its input into runs of
 * slices, and writes a row of partial results for each; any rows can be computed alone. The second
 * merges the rows in a fixed order. The cuts depend on the image's size alone, so pieces, ranks and
 * threads change no bit. */
#ifndef FILTERS_MEASUREMENT_RUNS_H
#define FILTERS_MEASUREMENT_RUNS_H

#include "family.h"

#include "kernels/measurement/chunks.h"

typedef struct runs {
    int axis;
    int64_t slices, count; /* in a run, and of the runs */
    chunks cut;
} runs;

/* A run is one slice, or as many as fit in a chunk, which is made no shorter than `shortest`. */
runs runs_of(const vxg_info *image, int64_t shortest);

/* In generate_output_information: gives output 0 a row of `width` samples for each run. */
vxg_status describe_rows(vxg_job *job, const runs *self, vxg_type type, int64_t width);
/* In generate_input_requested_region: asks input 0 for the rows' runs. */
vxg_status request_runs(vxg_job *job, const runs *self);
/* In data hooks: the chunks of the rows to be computed. */
chunks chunks_of_piece(vxg_job *job, const runs *self);

enum { CHUNK_THREADS = 256 };

/* Gives kernels/measurement/chunks.cuh its definitions, for blocks of so many threads. */
void define_packets(vxg_kernel *kernel, const chunks *piece, const vxg_view *in);

#endif
