#include "fft/fftw.h"

#include "core/error.h"
#include "core/lock.h"

#include <dlfcn.h>
#include <pthread.h>
#include <stdalign.h>
#include <stdio.h>

/* Planning by measurement would let the result change from run to run. */
enum { ESTIMATE = 1 << 6 };

typedef void *complex_planner(int points, void *from, void *to, int sign, unsigned flags);
typedef void *real_planner(int points, void *from, void *to, unsigned flags);

static pthread_mutex_t planner_lock = PTHREAD_MUTEX_INITIALIZER;

static void *find(void *library, const char *prefix, const char *stem, const char *variant,
                  const char *suffix)
{
    char name[48];
    snprintf(name, sizeof name, "%s_%s%s%s", prefix, stem, variant, suffix);
    return dlsym(library, name);
}

static void *call_planner(void *planner, vxg_fft_kind kind, int points)
{
    /* An estimate looks only at the alignment of its arrays, and at whether they are the same. */
    static alignas(LINE_ALIGNMENT) char from[1], to[1];
    if (kind >= VXG_FFT_REAL_FORWARD)
        return ((real_planner *)planner)(points, from, to, ESTIMATE);
    return ((complex_planner *)planner)(points, from, to, kind == VXG_FFT_FORWARD ? -1 : 1,
                                        ESTIMATE);
}

vxg_status line_plan_make(line_plan *plan, vxg_fft_kind kind, vxg_type type, int points)
{
    static const char *const variants[] = {[VXG_FFT_FORWARD] = "",
                                           [VXG_FFT_BACKWARD] = "",
                                           [VXG_FFT_REAL_FORWARD] = "_r2c",
                                           [VXG_FFT_REAL_BACKWARD] = "_c2r"};
    bool single = type == VXG_F32;
    const char *file = single ? "libfftw3f.so.3" : "libfftw3.so.3";
    const char *prefix = single ? "fftwf" : "fftw";
    void *library = library_open(file, RTLD_LAZY), *planner = NULL;
    *plan = (line_plan){0};
    if (library) {
        planner = find(library, prefix, "plan_dft", variants[kind], "_1d");
        plan->execute =
            (__typeof__(plan->execute))find(library, prefix, "execute_dft", variants[kind], "");
        plan->destroy = (__typeof__(plan->destroy))find(library, prefix, "destroy_plan", "", "");
    }
    if (!planner || !plan->execute || !plan->destroy)
        return vxg_fail(VXG_ERROR_UNSUPPORTED,
                        "Fourier transforms on the host need FFTW's %s: install libfftw3-%s3", file,
                        single ? "single" : "double");
    lock_take(&planner_lock);
    plan->handle = call_planner(planner, kind, points);
    lock_release(&planner_lock);
    return plan->handle ? VXG_OK
                        : vxg_fail(VXG_ERROR_UNSUPPORTED, "FFTW has no plan for %d points", points);
}

void line_plan_free(line_plan *plan)
{
    lock_take(&planner_lock);
    if (plan->handle)
        plan->destroy(plan->handle);
    lock_release(&planner_lock);
}
