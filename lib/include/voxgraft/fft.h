/* Fourier transforms, by the same call in both data hooks: cuFFT on a card, and FFTW elsewhere.
 * Both are opened at run time. The data manager keeps the plans and lends the work areas. */
#ifndef VOXGRAFT_FFT_H
#define VOXGRAFT_FFT_H

#include <voxgraft/registry.h>
#include <voxgraft/view.h>

/* Forward has the negative exponent. Nothing is scaled: there and back multiplies by the number
 * of points. A complex number is two samples, and the spectrum of real data has size[0] / 2 + 1 of
 * them along x. */
typedef enum vxg_fft_kind {
    VXG_FFT_FORWARD = 1,
    VXG_FFT_BACKWARD,
    VXG_FFT_REAL_FORWARD,
    VXG_FFT_REAL_BACKWARD /* spoils its input, which must be writable and a real signal's spectrum
                           */
} vxg_fft_kind;

/* `batch` transforms that lie one after another, each packed with x fastest and with `size` points
 * along each of 1 to 3 axes. The views are both f32 or both f64, and may be longer than needed.
 * They may be the same view; rows of real data are then padded to 2 * (size[0] / 2 + 1) samples. */
VXG_API vxg_status vxg_job_fft(vxg_job *job, vxg_fft_kind kind, int axes, const int64_t *size,
                               int64_t batch, const vxg_view *from, const vxg_view *to);

/* Any size works. This is the first one from `least` on that is fast: 1, or even with no prime
 * factor above 7. */
VXG_API int64_t vxg_fft_size(int64_t least);

#endif
