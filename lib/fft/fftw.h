/* FFTW's transforms of one line. FFTW is under the GPL, so it is opened at run time. */
#ifndef FFT_FFTW_H
#define FFT_FFTW_H

#include <voxgraft/fft.h>

enum { LINE_ALIGNMENT = 64 };

typedef struct line_plan {
    void *handle;
    size_t most_bytes; /* that FFTW allocates to make it, and again in each call of `execute` */
    /* Between two separate, aligned lines. It may spoil the first. Any thread may call it, after
     * check_room_for_fftw. Forks must be blocked, since they do not know the locks of FFTW's
     * malloc. */
    void (*execute)(void *handle, void *from, void *to);
    void (*destroy)(void *handle);
} line_plan;

/* Fails unless the process could get that many bytes now, and a few more. */
vxg_status check_room_for_fftw(size_t bytes);

vxg_status line_plan_make(line_plan *plan, vxg_fft_kind kind, vxg_type type, int points);
/* Accepts a zeroed plan. */
void line_plan_free(line_plan *plan);

#endif
