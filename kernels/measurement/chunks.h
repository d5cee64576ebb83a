/* How the samples of some runs of slices are shared out: a chunk for each block or task. */
#ifndef KERNELS_CHUNKS_H
#define KERNELS_CHUNKS_H

typedef struct chunks {
    int64_t run, length; /* samples in a run and in a chunk, of which the last may be short */
    int64_t in_a_run, count;
    int64_t start, samples; /* where the runs lie in the whole image */
} chunks;

/* Counted from the first of the runs. */
typedef struct span {
    int64_t first, end;
} span;

VXG_INLINE span chunk_at(const chunks *all, int64_t which)
{
    const int64_t run = (uint32_t)which / (uint32_t)all->in_a_run, run_end = (run + 1) * all->run;
    span own = {run * all->run + (which - run * all->in_a_run) * all->length, 0};
    own.end = own.first + all->length < run_end ? own.first + all->length : run_end;
    own.end = own.end < all->samples ? own.end : all->samples;
    return own;
}

#endif
