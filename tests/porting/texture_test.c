#include "porting/fixture.h"

typedef enum reading { LINE, SQUARE, CUBE, LINES, SQUARES, SHORT_PAIRS } reading;

static const char source[] = VXG_KERNEL_SOURCE(
    __global__ void fetch(cudaTextureObject_t texture, const float *points, float *out, int how) {
        const float *at = points + 3 * threadIdx.x;
        out[threadIdx.x] = how == 0   ? tex1D<float>(texture, at[0])
                           : how == 1 ? tex2D<float>(texture, at[0], at[1])
                           : how == 2 ? tex3D<float>(texture, at[0], at[1], at[2])
                           : how == 3 ? tex1DLayered<float>(texture, at[0], (int)at[1])
                           : how == 4 ? tex2DLayered<float>(texture, at[0], at[1], (int)at[2])
                                      : tex2D<short2>(texture, at[0], at[1]).y;
    });

static struct {
    reading how;
    vxg_border border;
    unsigned flags;
    int count;
    const double *points;
} now;

static vxg_status fetch(vxg_job *job)
{
    uint64_t texture =
        vxg_job_texture(job, vxg_job_input(job, 0, VXG_ANY_TYPE), now.border, now.flags);
    const vxg_view *points = vxg_job_table(job, VXG_F32, now.count, VXG_F64, now.points);
    vxg_kernel *kernel = vxg_job_kernel(job, source, "fetch");
    vxg_pass_texture(kernel, texture);
    vxg_pass_view(kernel, points);
    vxg_pass_view(kernel, vxg_job_output(job, 0, VXG_F32));
    vxg_pass_integer(kernel, now.how);
    return vxg_launch(kernel, (int64_t[3]){1}, (int[3]){now.count / 3}, 0);
}

static vxg_filter *fetching(vxg_image *in, reading how, vxg_border border, unsigned flags,
                            int count, const double *points)
{
    now = (__typeof__(now)){how, border, flags, count, points};
    return filter_of(fetch, in, VXG_INFO(.type = VXG_F32, .dimension = 1, .size = {count / 3}));
}

#define FETCH(in, how, border, flags, ...)                                                         \
    updated_output(fetching(in, how, VXG_BORDER_##border, flags, VALUES(__VA_ARGS__)))

enum { LINEAR = VXG_TEXTURE_LINEAR, LAYERED = VXG_TEXTURE_LAYERED, UNIT = VXG_TEXTURE_NORMALIZED };

START_TEST(reads_as_a_card_does)
{
    vxg_image *row = IMAGE(VXG_F32, "4", 256, 512, 8, 16);
    assert_values(FETCH(row, LINE, CLAMP, 0, -3, 0, 0, 1.99, 0, 0, 9, 0, 0), 256, 512, 16);
    assert_values(FETCH(row, LINE, ZERO, LINEAR, 0, 0, 0, 0.803, 0, 0, 9, 0, 0), 128, 334, 0);
    assert_values(FETCH(row, LINE, MIRROR, UNIT, -0.3, 0, 0, 1.1, 0, 0), 512, 16);
    assert_values(FETCH(row, LINE, PERIODIC, UNIT | LINEAR, 0, 0, 0, 1.125, 0, 0), 136, 256);

    vxg_image *square = IMAGE(VXG_F32, "3x2", 1, 2, 3, 11, 12, 13);
    assert_values(FETCH(square, SQUARE, CLAMP, LINEAR, 2, 0.75, 0), 5);
    assert_values(FETCH(square, LINES, ZERO, LINEAR | LAYERED, 2, 1, 0), 12.5);
    vxg_image *cube = IMAGE(VXG_F32, "3x1x2", 1, 2, 3, 11, 12, 13);
    assert_values(FETCH(cube, CUBE, CLAMP, LINEAR, 2, 0.5, 1), 7.5);
    assert_values(FETCH(cube, SQUARES, ZERO, LINEAR | LAYERED, 2, 1, 1), 6.25);
    assert_values(FETCH(IMAGE(VXG_I16, "1x2:2", 1, 2, 3, -4), SHORT_PAIRS, CLAMP, 0, 0.5, 1.5, 0),
                  -4);
}
END_TEST

START_TEST(copies_only_what_has_changed)
{
    vxg_image *in = IMAGE(VXG_F32, "2", 1, 2);
    vxg_filter *filter = fetching(in, LINE, VXG_BORDER_CLAMP, 0, VALUES(1.5, 0, 0));
    assert_ok(vxg_update(filter));
    ck_assert_int_eq(count_of(filter, VXG_TEXTURE_COPIES), 1);
    assert_second_run_is_free(filter);
    ck_assert_int_eq(count_of(filter, VXG_TEXTURE_COPIES), 0);
    assert_values(vxg_output(filter, 0), 2);

    ((float *)vxg_image_edit(in, VXG_F32))[1] = 5;
    assert_ok(vxg_update(filter));
    ck_assert_int_eq(count_of(filter, VXG_DEVICE_ALLOCATIONS), 0);
    ck_assert_int_eq(count_of(filter, VXG_TEXTURE_COPIES), 1);
    assert_values(vxg_output(filter, 0), 5);

    assert_ok(vxg_set_image(vxg_find(pipeline_of(filter), "in0"), IMAGE(VXG_F32, "2", 3, 4)));
    assert_ok(vxg_update(filter));
    ck_assert_int_eq(count_of(filter, VXG_DEVICE_ALLOCATIONS), 0);
    assert_values(vxg_output(filter, 0), 4);

    int64_t held = vxg_context_count(test_context(NULL), VXG_DEVICE_BYTES);
    vxg_context_trim(test_context(NULL));
    ck_assert_int_eq(vxg_context_count(test_context(NULL), VXG_DEVICE_BYTES), held - 4096 - 8);
}
END_TEST

START_TEST(survives_failures)
{
    assert_survives_failures(
        fetching(IMAGE(VXG_F32, "2", 1, 2), LINE, VXG_BORDER_CLAMP, 0, VALUES(1.5, 0, 0)),
        IMAGE(VXG_F32, "1", 2));
}
END_TEST

static vxg_status attempt(vxg_type type, const char *shape, vxg_border border, unsigned flags)
{
    vxg_image *in = random_image(shape_info(type, shape), 1);
    return vxg_update(fetching(in, LINE, border, flags, VALUES(0, 0, 0)));
}

START_TEST(refuses_what_a_card_cannot_do)
{
    assert_fails(attempt(VXG_U8, "2", 0, LINEAR), VXG_ERROR_MISMATCH, "linear texture is f32");
    assert_fails(attempt(VXG_F64, "2", 0, 0), VXG_ERROR_MISMATCH, "the view is f64");
    assert_fails(attempt(VXG_F32, "2:3", 0, 0), VXG_ERROR_MISMATCH, "1, 2 or 4 components");
    assert_fails(attempt(VXG_F32, "2x2x2x2", 0, 0), VXG_ERROR_MISMATCH, "the view has 4");
    assert_fails(attempt(VXG_F32, "1x2049", 0, LAYERED), VXG_ERROR_UNSUPPORTED, "at most 2048");
    assert_fails(attempt(VXG_F32, "2", VXG_BORDER_MIRROR, 0), VXG_ERROR_ARGUMENT, "NORMALIZED");
}
END_TEST

START_TEST(is_for_devices)
{
    assert_fails(attempt(VXG_F32, "2", 0, 0), VXG_ERROR_ARGUMENT, "use a sampler");
}
END_TEST

TESTS(texture)
{
    ADD_ON("sim cuda", reads_as_a_card_does, 1);
    ADD_ON("sim cuda", copies_only_what_has_changed, 1);
    ADD_ON("sim", survives_failures, 1);
    ADD_ON("sim", refuses_what_a_card_cannot_do, 1);
    ADD(is_for_devices);
}
