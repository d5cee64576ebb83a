/* Convolution around a periodic grid, as a product of spectra. */
#include "padded.h"

static void transform(vxg_job *job, vxg_fft_kind kind, const int64_t size[3], const vxg_view *from,
                      const vxg_view *to)
{
    vxg_job_fft(job, kind, size[2] > 1 ? 3 : size[1] > 1 ? 2 : 1, size, 1, from, to);
}

void find_transfer(vxg_job *job, const vxg_view *kernel, const int64_t size[3],
                   const vxg_view *padded, const vxg_view *transfer)
{
    if (vxg_job_status(job) != VXG_OK)
        return;
    padded_grid grid = {{size[0], size[1], size[2]},
                        padded == transfer ? spectrum_pitch(size[0]) : size[0],
                        .repeats = true};
    grid.box = window_between(kernel, kernel, (int64_t[]){size[0], size[1], size[2], 1},
                              (int64_t[VXG_AXES]){0}, ZERO_PAD);
    for (int axis = 0; axis < 3; axis++)
        grid.corner[axis] = -(kernel->info->size[axis] / 2);
    vxg_job_stage(job, 0, 0);
    processor_of(job)->pad(job, kernel, padded, &grid);
    transform(job, VXG_FFT_REAL_FORWARD, size, padded, transfer);
}

void convolve_around(vxg_job *job, const int64_t size[3], const vxg_view *from,
                     const vxg_view *spectrum, const vxg_view *transfer, const vxg_view *to,
                     bool correlates)
{
    vxg_job_stage(job, 0, 0.5);
    transform(job, VXG_FFT_REAL_FORWARD, size, from, spectrum);
    vxg_job_stage(job, 0.5, 0.5);
    processor_of(job)->multiply(job, spectrum, transfer, (double)(size[0] * size[1] * size[2]),
                                correlates);
    vxg_job_stage(job, 0.5, 1);
    transform(job, VXG_FFT_REAL_BACKWARD, size, spectrum, to);
    vxg_job_stage(job, 1, 1);
}
