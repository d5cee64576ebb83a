/* The promise to fuse, and never to change a bit by that. */
#include "pipeline/toys.h"

#include <string.h>

static int steps_of(vxg_filter *last)
{
    int steps = 0;
    for (const char *at = vxg_explain(pipeline_of(last)); (at = strchr(at, '\n')); at++)
        steps++;
    return steps;
}

static const struct {
    const char *text;
    int steps;
} chains[] = {
    {"cast f32 ! shift_scale scale=0.37 ! cast i8 ! shift_scale shift=0.5 scale=3 ! cast f64", 1},
    {"cast f32 name=a ! shift_scale scale=0.1 name=b , @a ! subtract in1=@b ! compose in1=@b", 1},
    {"cast f32 ! discrete_gaussian ! shift_scale scale=0.01 ! cast u8 ! binary_threshold 9", 1},
    {"shift_scale scale=0.3 ! forward_difference_gradient ! vector_index_selection_cast 1", 1},
    {"cast f32 ! laplacian ! gradient_magnitude ! binary_threshold 9000 upper_threshold=inf", 2},
    {"cast f32 name=a ! discrete_gaussian name=blur , @a ! subtract in1=@blur", 2},
    {"cast f32 ! triple ! pass_through ! triple", 1},
};

START_TEST(fused_filters_take_one_step_and_give_the_same_bits)
{
    vxg_image *source = random_image(shape_info(VXG_I16, "13x6x5"), 1);
    vxg_filter *last = BUILD(chains[_i].text, source);
    vxg_image *fused = updated_output(last);
    ck_assert_msg(steps_of(last) == chains[_i].steps, "%s", vxg_explain(pipeline_of(last)));
    ck_assert_int_eq(counted(last, VXG_LAUNCHES), on_device() ? chains[_i].steps : 0);

    assert_ok(vxg_context_set(test_context("cpu"), VXG_OPTION_FUSION, 0));
    vxg_filter *alone = build_pipeline("cpu", chains[_i].text, source, NULL);
    assert_same(fused, updated_output(alone));
    ck_assert_int_eq(steps_of(alone), counted(alone, VXG_FILTERS_RUN));
}
END_TEST

START_TEST(a_measurement_needs_no_image_of_its_inputs)
{
    vxg_image *source = random_image(shape_info(VXG_U8, "100000"), 1);
    vxg_filter *last = BUILD("cast f32 ! shift_scale shift=2 ! compare in1=@in0", source);
    ck_assert(updated_measurement(last, "rmse") == 2);
    ck_assert_int_eq(steps_of(last), 1);
    ck_assert_int_lt(bytes_held(), 400000);
}
END_TEST

START_TEST(a_kept_filter_ends_a_group)
{
    vxg_filter *last =
        BUILD("shift_scale shift=1 name=first ! shift_scale scale=2", IMAGE(VXG_F32, "1", 1));
    assert_ok(vxg_keep(named(last, "first"), true));
    assert_values(updated_output(last), 4);
    assert_values(vxg_output(named(last, "first"), 0), 2);
    ck_assert_int_eq(steps_of(last), 2);
}
END_TEST

START_TEST(long_rows_cross_strips_and_threads)
{
    vxg_image *source = random_image(shape_info(VXG_I16, "2500x7x5"), 1);
    assert_ok(vxg_context_set(test_context(NULL), VXG_OPTION_THREADS, 3));
    vxg_image *fused = RUN(chains[_i].text, source);
    assert_ok(vxg_context_set(test_context(NULL), VXG_OPTION_THREADS, 1));
    assert_ok(vxg_context_set(test_context(NULL), VXG_OPTION_FUSION, 0));
    assert_same(fused, RUN(chains[_i].text, source));
}
END_TEST

START_TEST(a_new_threshold_leaves_the_groups_as_they_are)
{
    vxg_filter *last = BUILD("cast f32 ! rescale_intensity ! binary_threshold 100",
                             IMAGE(VXG_U8, "4", 1, 2, 3, 4));
    assert_values(updated_output(last), 0, 0, 1, 1);
    assert_ok(vxg_set_real(last, "lower_threshold", 50));
    assert_values(updated_output(last), 0, 1, 1, 1);
    ck_assert_int_eq(counted(last, VXG_PLANS), 0);
    ck_assert_int_eq(counted(last, VXG_COMPILATIONS), 0);
}
END_TEST

TESTS(fusion)
{
    ADD_ON("cpu sim cuda", fused_filters_take_one_step_and_give_the_same_bits, COUNT(chains));
    ADD_FOR_DEVICES(a_measurement_needs_no_image_of_its_inputs);
    ADD_FOR_DEVICES(a_kept_filter_ends_a_group);
    ADD_FOR_DEVICES(a_new_threshold_leaves_the_groups_as_they_are);
    ADD_LOOP(long_rows_cross_strips_and_threads, COUNT(chains));
}
