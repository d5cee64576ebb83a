/* The host picks its tiles, tables and stores by the size of an image and the number of threads.
 * None of that may show in a result. */
#include "support/images.h"

#include <math.h>

static const char *const pipelines[] = {
    "abs ! laplacian",
    "forward_difference_gradient",
    "expression 'a(2, -1) - a(-1, 3) + index[1]'",
    "discrete_gaussian variance=2",
    "mean radius=3",
    "convolution in1=@in1",
    "bilateral domain_sigma=0.4 range_sigma=300",
    "smoothing_recursive_gaussian",
    "median",
    "grayscale_dilate",
    "resample output_spacing=0.93",
    "bin_shrink shrink_factors=3",
    "mean_projection",
};

static vxg_image *run_with(int threads, const char *text, vxg_image *in)
{
    assert_ok(vxg_context_set(test_context("cpu"), VXG_OPTION_THREADS, threads));
    return RUN(text, in, random_image(shape_info(VXG_F32, "4x3"), 2));
}

START_TEST(threads_change_no_bit)
{
    const char *shapes[] = {"150x45x37", "1100x140"};
    for (int i = 0; i < COUNT(shapes); i++) {
        vxg_image *in = random_image(shape_info(VXG_F32, shapes[i]), 1);
        assert_same(run_with(16, pipelines[_i], in), run_with(1, pipelines[_i], in));
    }
}
END_TEST

START_TEST(threads_give_way_to_a_limit)
{
    vxg_image *in = random_image(shape_info(VXG_F32, "256x64x16"), 1);
    vxg_image *wanted = run_with(1, "discrete_gaussian", in);
    int64_t held = vxg_context_count(test_context("cpu"), VXG_HOST_BYTES);
    assert_ok(vxg_context_set(test_context("cpu"), VXG_OPTION_MEMORY, held + (3 << 19)));
    assert_same(run_with(64, "discrete_gaussian", in), wanted);
}
END_TEST

static const struct {
    vxg_type type;
    const char *shape;
} narrow[] = {{VXG_U8, "100x91"}, {VXG_I8, "50x51:4"}, {VXG_I16, "2049x1025"}};

START_TEST(a_table_gives_what_the_formula_does)
{
    vxg_image *in = random_image(shape_info(narrow[_i].type, narrow[_i].shape), 1);
    vxg_image *got = RUN("shift_scale shift=0.25 scale=-3 output_pixel_type=f64 ! abs ! sqrt", in);
    int64_t wrong = 0, count = vxg_info_samples(vxg_image_info(in));
    for (int64_t i = count - 1; i >= 0; i -= 1 + count / 10000)
        wrong += sample_at(got, i) != sqrt(fabs((sample_at(in, i) + 0.25) * -3));
    ck_assert_int_eq(wrong, 0);
}
END_TEST

static const char *const writers[] = {"cast f64", "cast f64 ! laplacian",
                                      "cast f64 ! mean radius=1,0"};

/* Rows of an odd length start anywhere in a cache line. */
START_TEST(a_result_beyond_the_cache_equals_its_parts)
{
    vxg_filter *last = BUILD(writers[_i], random_image(shape_info(VXG_U8, "2051x2049"), 1));
    assert_region_agrees(last, ((int64_t[]){0, 2030}), ((int64_t[]){2051, 19}));
}
END_TEST

TESTS(host)
{
    ADD_LOOP(threads_change_no_bit, COUNT(pipelines));
    ADD(threads_give_way_to_a_limit);
    ADD_LOOP(a_table_gives_what_the_formula_does, COUNT(narrow));
    ADD_LOOP(a_result_beyond_the_cache_equals_its_parts, COUNT(writers));
}
