#include "porting/fixture.h"

#include <math.h>

static const char source[] =
    VXG_KERNEL_SOURCE(__global__ void probe(vxg_sampler image, const double *positions, double *out,
                                            int components, int count, bool linear) {
        const int64_t i = vxg_thread();
        if (i < count) {
            const double *position = positions + i / components * image.dimension;
            out[i] = linear ? vxg_sample_linear(&image, position, i % components)
                            : vxg_sample_nearest(&image, position, i % components);
        }
    });

static struct {
    vxg_border border;
    bool linear;
    int count;
    const double *positions;
} now;

static vxg_status probe(vxg_job *job)
{
    const vxg_view *in = vxg_job_input(job, 0, VXG_ANY_TYPE),
                   *out = vxg_job_output(job, 0, VXG_F64);
    if (!in || !out)
        return vxg_job_status(job);
    int64_t components = in->info->components;
    if (is_on_device()) {
        const vxg_view *table = vxg_job_table(job, VXG_F64, now.count, VXG_F64, now.positions);
        vxg_kernel *kernel = vxg_job_kernel(job, source, "probe");
        vxg_pass_sampler(kernel, in, now.border);
        vxg_pass_view(kernel, table);
        vxg_pass_view(kernel, out);
        vxg_pass_integer(kernel, components);
        vxg_pass_integer(kernel, out->samples);
        vxg_pass_integer(kernel, now.linear);
        return vxg_launch_over(kernel, out->samples);
    }
    vxg_sampler image = vxg_sampler_of(in, now.border);
    for (int64_t i = 0; i < out->samples; i++)
        ((double *)out->write)[i] = (now.linear ? vxg_sample_linear : vxg_sample_nearest)(
            &image, now.positions + i / components * image.dimension, i % components);
    return VXG_OK;
}

static vxg_filter *sampling(vxg_image *in, vxg_border border, bool linear, int count,
                            const double *positions)
{
    now = (__typeof__(now)){border, linear, count, positions};
    const vxg_info *info = vxg_image_info(in);
    int64_t samples = count / info->dimension * info->components;
    return filter_of(probe, in, VXG_INFO(.type = VXG_F64, .dimension = 1, .size = {samples}));
}

#define NEAREST(in, border, ...) updated_output(sampling(in, border, false, VALUES(__VA_ARGS__)))
#define LINEAR(in, border, ...) updated_output(sampling(in, border, true, VALUES(__VA_ARGS__)))

START_TEST(continues_beyond_each_border)
{
    vxg_image *row = IMAGE(VXG_I16, "3", -1, 2, 4);
    const double nearest[][7] = {{-1, -1, -1, 2, 4, 4, 4},
                                 {0, 0, -1, 2, 0, 0, 0},
                                 {4, -1, -1, 2, 4, 2, 2},
                                 {4, 4, -1, 2, -1, 2, 2}};
    const double linear[][3] = {{-1, 0.5, 4}, {-0.75, 0.5, 2}, {-1, 0.5, 4}, {0.25, 0.5, 1.5}};
    for (vxg_border border = VXG_BORDER_CLAMP; border <= VXG_BORDER_PERIODIC; border++) {
        require_values(NEAREST(row, border, -4, -0.51, -0.5, 0.5, 2.5, 4, 7), 7, nearest[border], 0,
                       HERE);
        require_values(LINEAR(row, border, -0.25, 0.5, 2.5), 3, linear[border], 0, HERE);
    }
}
END_TEST

START_TEST(interpolates_each_component_in_full_precision)
{
    double values[48];
    for (int i = 0; i < 24; i++) {
        int x = i % 3, y = i / 3 % 2, z = i / 6 % 2, t = i / 12;
        values[2 * i] = x + 10 * y + 100 * z + 1000 * t;
        values[2 * i + 1] = 0.1;
    }
    vxg_image *in = image_of_samples(shape_info(VXG_F64, "3x2x2x2:2"), values);
    vxg_image *out = LINEAR(in, VXG_BORDER_CLAMP, 1.000000001, 0.3, 0.7, 0.9);
    ck_assert_double_eq_tol(sample_at(out, 0), 974.000000001, 1e-12);
    ck_assert(sample_at(out, 1) == 0.1);
    assert_values(NEAREST(in, VXG_BORDER_CLAMP, 1.6, 0.3, 0.7, 9), 1102, 0.1);
}
END_TEST

START_TEST(copes_with_what_is_not_finite)
{
    vxg_image *in = IMAGE(VXG_F32, "2x2", 1, INFINITY, NAN, 4);
    assert_values(LINEAR(in, VXG_BORDER_ZERO, 0, 0, NAN, 0, 1e300, -INFINITY, 1, 1), 1, NAN, 0, 4);
    assert_values(NEAREST(in, VXG_BORDER_ZERO, 0, NAN, -1, -1), NAN, 0);
}
END_TEST

START_TEST(reads_every_type)
{
    for (vxg_type type = VXG_U8; type <= VXG_F64;
         type += is_on_device() && !test_is_full() ? 6 : 1) {
        vxg_image *in = random_image(shape_info(type, "2"), type);
        assert_values(NEAREST(in, VXG_BORDER_CLAMP, 1), sample_at(in, 1));
    }
}
END_TEST

START_TEST(stays_inside_a_piece)
{
    const uint8_t piece[] = {7, 8};
    vxg_sampler image = {piece, {10}, {4}, {5}, {1}, 1, VXG_U8, VXG_BORDER_ZERO};
    const int64_t cases[][2] = {{-1, 0}, {0, 7}, {4, 7}, {5, 8}, {9, 8}, {10, 0}};
    for (int i = 0; i < COUNT(cases); i++)
        ck_assert(vxg_sample(&image, (int64_t[VXG_AXES]){cases[i][0]}, 0) == (double)cases[i][1]);
}
END_TEST

START_TEST(refuses_an_unknown_border)
{
    assert_fails(vxg_update(sampling(IMAGE(VXG_U8, "1", 1), 9, true, VALUES(0.5))),
                 VXG_ERROR_ARGUMENT, "9 is not a border");
}
END_TEST

TESTS(sampler)
{
    ADD_FOR_DEVICES(continues_beyond_each_border);
    ADD_FOR_DEVICES(interpolates_each_component_in_full_precision);
    ADD_FOR_DEVICES(copes_with_what_is_not_finite);
    ADD_FOR_DEVICES(reads_every_type);
    ADD(stays_inside_a_piece);
    ADD_FOR_DEVICES(refuses_an_unknown_border);
}
