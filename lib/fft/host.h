/* Transforms on the host, axis by axis and line by line, so that threads can share the work and
 * their number changes no bit of the result. */
#ifndef FFT_HOST_H
#define FFT_HOST_H

#include "fft/shape.h"

#include <voxgraft/filter.h>

typedef struct host_fft host_fft;

vxg_status host_fft_new(const fft_shape *shape, host_fft **plan);
void host_fft_free(host_fft *plan);

/* On the job's threads. */
vxg_status host_fft_run(const host_fft *plan, vxg_job *job, void *from, void *to);
/* On this thread, with aligned scratch memory. */
size_t host_fft_scratch_bytes(const host_fft *plan);
vxg_status host_fft_run_alone(const host_fft *plan, void *from, void *to, void *scratch);

#endif
