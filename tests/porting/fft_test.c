#include "porting/fixture.h"

#include <complex.h>
#include <dlfcn.h>
#include <math.h>
#include <stdlib.h>

typedef struct transform {
    int axes;
    int64_t size[3], batch;
    vxg_fft_kind kind;
} transform;

static transform now;

static const transform shapes[] = {
    {1, {1, 1, 1}, 2, 0}, {1, {16, 1, 1}, 1, 0}, {1, {37, 1, 1}, 5, 0}, {2, {34, 5, 1}, 2, 0},
    {2, {1, 7, 1}, 1, 0}, {3, {5, 6, 7}, 2, 0},  {3, {6, 1, 4}, 1, 0}};

static int64_t rows(void)
{
    return now.size[1] * now.size[2] * now.batch;
}

static vxg_info row_info(vxg_type type, int64_t samples)
{
    return shape_info(type, formatted("%ld", (long)(samples * rows())));
}

static vxg_status apart(vxg_job *job)
{
    return vxg_job_fft(job, now.kind, now.axes, now.size, now.batch,
                       vxg_job_input(job, 0, VXG_ANY_TYPE), vxg_job_output(job, 0, VXG_ANY_TYPE));
}

static vxg_status in_place(vxg_job *job)
{
    const vxg_view *both = vxg_job_in_place(job, 0, 0, VXG_ANY_TYPE);
    return vxg_job_fft(job, now.kind, now.axes, now.size, now.batch, both, both);
}

static vxg_status there_and_back(vxg_job *job)
{
    const vxg_view *in = vxg_job_input(job, 0, VXG_ANY_TYPE);
    if (!in)
        return vxg_job_status(job);
    const vxg_view *spectrum = vxg_job_scratch(job, in->type, 2 * (now.size[0] / 2 + 1) * rows());
    vxg_job_fft(job, VXG_FFT_REAL_FORWARD, now.axes, now.size, now.batch, in, spectrum);
    return vxg_job_fft(job, VXG_FFT_REAL_BACKWARD, now.axes, now.size, now.batch, spectrum,
                       vxg_job_output(job, 0, in->type));
}

/* By the definition. Rows of the input are `pitch` samples apart, and keep `width` frequencies. */
static vxg_image *summed(vxg_image *in, int64_t pitch, int64_t width)
{
    const int64_t *n = now.size, sheet = n[1] * n[2];
    bool real = now.kind == VXG_FFT_REAL_FORWARD;
    double *sums = malloc(2 * width * rows() * sizeof *sums);
    for (int64_t k = 0; k < width * rows(); k++) {
        int64_t u = k % width, v = k / width % n[1], w = k / width / n[1] % n[2];
        double complex sum = 0;
        for (int64_t j = 0; j < n[0] * sheet; j++) {
            int64_t x = j % n[0], row = j / n[0], y = row % n[1], z = row / n[1];
            int64_t start = (k / width / sheet * sheet + row) * pitch;
            double turns = (double)(u * x) / n[0] + (double)(v * y) / n[1] + (double)(w * z) / n[2];
            double complex value =
                real ? sample_at(in, start + x)
                     : sample_at(in, start + 2 * x) + I * sample_at(in, start + 2 * x + 1);
            sum += value * cexp((now.kind == VXG_FFT_BACKWARD ? 2 : -2) * M_PI * I * turns);
        }
        sums[2 * k] = creal(sum);
        sums[2 * k + 1] = cimag(sum);
    }
    vxg_image *result = image_of_samples(row_info(VXG_F64, 2 * width), sums);
    free(sums);
    return result;
}

static double tolerance(vxg_type type)
{
    return type == VXG_F32 ? 2e-4 : 1e-11;
}

START_TEST(follows_the_definition)
{
    vxg_type type = _i ? VXG_F64 : VXG_F32;
    for (int which = 0; which < COUNT(shapes) * 6; which++) {
        now = shapes[which / 6];
        now.kind = VXG_FFT_FORWARD + which % 3;
        bool real = now.kind == VXG_FFT_REAL_FORWARD, same = which % 2;
        int64_t width = real ? now.size[0] / 2 + 1 : now.size[0];
        int64_t pitch = real && !same ? now.size[0] : 2 * width;
        vxg_image *in = random_image_between(row_info(type, pitch), which, -1, 1);
        vxg_filter *filter = filter_of(same ? in_place : apart, in, row_info(type, 2 * width));
        require_images(updated_output(filter), summed(in, pitch, width), tolerance(type),
                       formatted("case %d", which));
    }
}
END_TEST

START_TEST(returns_real_data_times_its_count)
{
    for (int which = 0; which < COUNT(shapes) * 4; which++) {
        vxg_type type = which % 2 ? VXG_F64 : VXG_F32;
        now = shapes[which / 4];
        now.kind = VXG_FFT_REAL_FORWARD;
        bool same = which / 2 % 2;
        int64_t pitch = same ? 2 * (now.size[0] / 2 + 1) : now.size[0];
        vxg_info info = row_info(type, pitch);
        vxg_image *in = random_image_between(info, which, -1, 1);
        vxg_image *out = updated_output(filter_of(same ? in_place : there_and_back, in, info));
        now.kind = VXG_FFT_REAL_BACKWARD;
        if (same)
            out = updated_output(filter_of(in_place, out, info));
        double points = (double)(now.size[0] * now.size[1] * now.size[2]);
        for (int64_t i = 0; i < pitch * rows(); i++)
            if (i % pitch < now.size[0])
                ck_assert_double_eq_tol(sample_at(out, i), points * sample_at(in, i),
                                        tolerance(type));
    }
}
END_TEST

START_TEST(takes_slices_at_any_address)
{
    now = (transform){1, {5, 1, 1}, 1, VXG_FFT_REAL_FORWARD};
    vxg_image *whole = random_image_between(shape_info(VXG_F32, "5x2"), 1, -1, 1);
    vxg_image *second = owned_image(vxg_image_slices(whole, 1, 1));
    assert_close(updated_output(filter_of(apart, second, row_info(VXG_F32, 6))),
                 summed(second, 5, 3), 1e-5);
}
END_TEST

START_TEST(plans_and_allocates_once)
{
    /* A large prime needs a work area on a card. */
    now = (transform){2, {1031, 6, 1}, 3, 0};
    vxg_info info = row_info(VXG_F32, 1031);
    vxg_filter *filter = filter_of(there_and_back, random_image(info, 1), info);
    assert_ok(vxg_update(filter));
    ck_assert_int_eq(count_of(filter, VXG_FFT_PLANS), 2);
    assert_second_run_is_free(filter);
    ck_assert_int_eq(count_of(filter, VXG_HOST_ALLOCATIONS), 0);
}
END_TEST

START_TEST(gives_the_same_bits_with_any_threads)
{
    now = (transform){3, {70, 33, 20}, 1, 0};
    vxg_info info = row_info(VXG_F32, 70);
    vxg_image *in = random_image(info, 1);
    assert_ok(vxg_context_set(test_context(NULL), VXG_OPTION_THREADS, 1));
    vxg_image *alone = updated_output(filter_of(there_and_back, in, info));
    assert_ok(vxg_context_set(test_context(NULL), VXG_OPTION_THREADS, 5));
    assert_same(updated_output(filter_of(there_and_back, in, info)), alone);
}
END_TEST

START_TEST(survives_failures)
{
    now = shapes[3];
    vxg_info info = row_info(VXG_F32, now.size[0]);
    vxg_image *in = random_image(info, 1);
    vxg_image *wanted = updated_output(filter_of(there_and_back, in, info));
    assert_survives_failures(filter_of(there_and_back, in, info), wanted);
}
END_TEST

static vxg_status attempt(transform asked, vxg_type type, const char *out)
{
    now = asked;
    return vxg_update(
        filter_of(apart, random_image(shape_info(type, "8"), 1), shape_info(VXG_F32, out)));
}

START_TEST(refuses_what_does_not_fit)
{
    transform real = {1, {8}, 1, VXG_FFT_REAL_FORWARD};
    assert_fails(attempt(real, VXG_F32, "8"), VXG_ERROR_MISMATCH, "8 samples, and needs 10");
    assert_fails(attempt(real, VXG_U8, "10"), VXG_ERROR_MISMATCH, "u8 and f32");
    assert_fails(attempt((transform){1, {6}, 1, VXG_FFT_REAL_BACKWARD}, VXG_F32, "6"),
                 VXG_ERROR_ARGUMENT, "spoils its input");
    assert_fails(attempt((transform){4, {1}, 1, VXG_FFT_FORWARD}, VXG_F32, "8"), VXG_ERROR_ARGUMENT,
                 "1 to 3 axes");
    assert_fails(attempt((transform){3, {1 << 30, 1 << 30, 1}, 1, VXG_FFT_FORWARD}, VXG_F32, "8"),
                 VXG_ERROR_ARGUMENT, "axis 1 cannot");
}
END_TEST

START_TEST(the_programs_own_fftw_is_left_alone)
{
    void *theirs = dlopen("libfftw3f.so.3", RTLD_LAZY | RTLD_GLOBAL);
    char *(*wisdom)(void) = (char *(*)(void))dlsym(theirs, "fftwf_export_wisdom_to_string");
    char *before = wisdom();
    assert_ok(attempt((transform){1, {4}, 1, VXG_FFT_FORWARD}, VXG_F32, "8"));
    char *after = wisdom();
    ck_assert_str_eq(after, before);
    free(before);
    free(after);
}
END_TEST

START_TEST(finds_fast_sizes)
{
    const int64_t pairs[][2] = {{-3, 1},  {1, 1},   {2, 2},       {3, 4},
                                {11, 12}, {21, 24}, {1025, 1050}, {2048, 2048}};
    for (int i = 0; i < COUNT(pairs); i++)
        ck_assert_int_eq(vxg_fft_size(pairs[i][0]), pairs[i][1]);
}
END_TEST

TESTS(fft)
{
    ADD(finds_fast_sizes);
    ADD(refuses_what_does_not_fit);
    bool has_fftw = dlopen("libfftw3f.so.3", RTLD_LAZY) && dlopen("libfftw3.so.3", RTLD_LAZY);
    const char *devices = has_fftw ? "cpu sim cuda" : "cuda";
    ADD_ON(devices, follows_the_definition, 2);
    ADD_ON(devices, returns_real_data_times_its_count, 1);
    ADD_ON(devices, takes_slices_at_any_address, 1);
    ADD_ON(devices, plans_and_allocates_once, 1);
    if (has_fftw) {
        ADD(gives_the_same_bits_with_any_threads);
        ADD(the_programs_own_fftw_is_left_alone);
        ADD_ON("sim", survives_failures, 1);
    } else {
        ADD_SKIPPED(follows_the_definition, "FFTW is not installed");
    }
}
