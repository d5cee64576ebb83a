/* FFTW has two habits that do not suit a library.
 *
 * It keeps one planner, with its wisdom and its number of threads, for the whole process. So we
 * load a copy of our own with dlmopen, into a namespace that also has its own C library.
 *
 * It aborts when an allocation fails. So we first make sure that the most it could ask for is
 * there.
 */
#include "fft/fftw.h"

#include "core/error.h"
#include "core/lock.h"
#include "core/machine.h"

#include <dlfcn.h>
#include <malloc.h>
#include <stdalign.h>
#include <stdio.h>
#include <sys/mman.h>

/* Planning by measurement would let the result change from run to run. */
enum { ESTIMATE = 1 << 6 };
/* For FFTW and the libraries that it loads; and for a planner's tables or a call's small needs. */
enum { LOADING_BYTES = 8 << 20, SPARE_BYTES = 2 << 20 };

typedef void *complex_planner(int points, void *from, void *to, int sign, unsigned flags);
typedef void *real_planner(int points, void *from, void *to, unsigned flags);

static pthread_mutex_t planner_lock = PTHREAD_MUTEX_INITIALIZER; /* also for the next two */
static Lmid_t our_namespace = LM_ID_NEWLM;
static void *libraries[2]; /* for f64 and f32 */

vxg_status check_room_for_fftw(size_t bytes)
{
    bytes += SPARE_BYTES;
    void *trial = mmap(NULL, bytes, PROT_READ | PROT_WRITE, MAP_PRIVATE | MAP_ANONYMOUS, -1, 0);
    if (trial == MAP_FAILED)
        return vxg_fail(VXG_ERROR_MEMORY, "out of host memory: FFTW may need %zu more bytes",
                        bytes);
    munmap(trial, bytes);
    return VXG_OK;
}

/* Measured, FFTW 3.3.10 needs at most 1.5 complex lines to plan and 0.8 to run. A prime factor
 * above 13 takes Rader's or Bluestein's algorithm, and up to 8.2 lines. */
static size_t most_bytes(vxg_type type, int points)
{
    int rest = points;
    for (int factor = 2; factor <= 13; factor++)
        while (rest % factor == 0)
            rest /= factor;
    return (size_t)(rest == 1 ? 2 : 12) * (size_t)points * 2 * vxg_type_size(type);
}

/* malloc reserves 64 MB of addresses for each thread, which would undo check_room_for_fftw. The
 * setting stays within our namespace. */
static void keep_to_one_arena(void *library)
{
    __typeof__(mallopt) *set_option = (__typeof__(mallopt) *)dlsym(library, "mallopt");
    if (set_option)
        set_option(M_ARENA_MAX, 1);
}

static vxg_status load(bool single)
{
    if (libraries[single])
        return VXG_OK;
    TRY(check_room_for_fftw(LOADING_BYTES));
    libraries[single] =
        dlmopen(our_namespace, single ? "libfftw3f.so.3" : "libfftw3.so.3", RTLD_NOW);
    if (!libraries[single])
        return vxg_fail(
            VXG_ERROR_UNSUPPORTED,
            "Fourier transforms on the host need FFTW, from the package libfftw3-%s3: %s",
            single ? "single" : "double", dlerror());
    dlinfo(libraries[single], RTLD_DI_LMID, &our_namespace);
    if (machine_mappable_bytes() < INT64_MAX)
        keep_to_one_arena(libraries[single]);
    return VXG_OK;
}

static void *find(bool single, const char *stem, const char *variant, const char *suffix)
{
    char name[48];
    snprintf(name, sizeof name, "%s_%s%s%s", single ? "fftwf" : "fftw", stem, variant, suffix);
    return dlsym(libraries[single], name);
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

static vxg_status make_plan(line_plan *plan, vxg_fft_kind kind, bool single, int points)
{
    static const char *const variants[] = {[VXG_FFT_FORWARD] = "",
                                           [VXG_FFT_BACKWARD] = "",
                                           [VXG_FFT_REAL_FORWARD] = "_r2c",
                                           [VXG_FFT_REAL_BACKWARD] = "_c2r"};
    TRY(load(single));
    TRY(check_room_for_fftw(plan->most_bytes));
    void *planner = find(single, "plan_dft", variants[kind], "_1d");
    plan->execute = (__typeof__(plan->execute))find(single, "execute_dft", variants[kind], "");
    plan->destroy = (__typeof__(plan->destroy))find(single, "destroy_plan", "", "");
    if (planner && plan->execute && plan->destroy)
        plan->handle = call_planner(planner, kind, points);
    return plan->handle ? VXG_OK
                        : vxg_fail(VXG_ERROR_UNSUPPORTED, "FFTW has no plan for %d points", points);
}

vxg_status line_plan_make(line_plan *plan, vxg_fft_kind kind, vxg_type type, int points)
{
    *plan = (line_plan){.most_bytes = most_bytes(type, points)};
    lock_take(&planner_lock);
    vxg_status status = make_plan(plan, kind, type == VXG_F32, points);
    lock_release(&planner_lock);
    return status;
}

void line_plan_free(line_plan *plan)
{
    lock_take(&planner_lock);
    if (plan->handle)
        plan->destroy(plan->handle);
    lock_release(&planner_lock);
}
