/* histogram, and the two filters that are built on it. Most use f32, so that they share kernels. */
#include "support/images.h"

#include <math.h>

static vxg_image *counts_of(vxg_filter *histogram)
{
    return updated_column(histogram, "count");
}

START_TEST(counts_finite_values_between_the_edges)
{
    vxg_image *in = IMAGE(VXG_F32, "3x3", 2, 10, 4, 3.5, NAN, 6, INFINITY, -INFINITY, 2);
    vxg_filter *last = BUILD("histogram bins=4", in);
    assert_values(updated_column(last, "lower"), 2, 4, 6, 8);
    assert_values(updated_column(last, "upper"), 4, 6, 8, 10);
    assert_samples(counts_of(last), int64_t, 3, 1, 1, 1);
    assert_values(counts_of(BUILD("histogram bins=3 minimum=3 maximum=6", in)), 1, 1, 1);
    assert_values(counts_of(BUILD("histogram bins=2 maximum=4", in)), 2, 2);
    assert_values(counts_of(BUILD("histogram bins=2 minimum=11", in)), 0, 0);
    assert_values(counts_of(BUILD("histogram bins=2 minimum=-1e308 maximum=1e308", in)), 0, 6);
}
END_TEST

/* The nearest f32 to 0.7 is below it, and the nearest to 0.1 is above. */
START_TEST(compares_with_the_exact_edges)
{
    vxg_image *in = IMAGE(VXG_F32, "2", 0.1, 0.7);
    assert_values(counts_of(BUILD("histogram bins=2 minimum=0 maximum=1.4", in)), 2, 0);
    assert_values(counts_of(BUILD("histogram bins=1 minimum=0 maximum=0.1", in)), 0);
}
END_TEST

START_TEST(a_histogram_without_a_range_gets_one)
{
    vxg_filter *last = BUILD("histogram bins=2", IMAGE(VXG_F32, "3", 7, 7, 7));
    assert_values(updated_column(last, "lower"), 6.5, 7);
    assert_values(counts_of(last), 0, 3);
    last = BUILD("histogram bins=2", IMAGE(VXG_F32, "1", NAN));
    assert_values(updated_column(last, "upper"), 0.5, 1);
    assert_values(counts_of(last), 0, 0);
}
END_TEST

START_TEST(a_mask_selects_voxels)
{
    vxg_image *in = IMAGE(VXG_F32, "4", 1, 2, 3, 99);
    const char *text = "histogram bins=2 in1=@in1";
    assert_values(counts_of(BUILD(text, in, IMAGE(VXG_U8, "4", 1, 9, 1, 0))), 1, 2);
    assert_values(counts_of(BUILD(text, in, IMAGE(VXG_U8, "4", 1, 1, 1, 1))), 3, 1);
    assert_values(counts_of(BUILD(text, in, IMAGE(VXG_U8, "4", 0, 0, 0, 0))), 0, 0);
}
END_TEST

START_TEST(counts_every_sample_in_any_number_of_bins)
{
    const int bins = _i ? 5000 : 200;
    vxg_image *in = random_image_between(shape_info(VXG_I16, "251x231x3"), 1, 0, bins - 1);
    const int16_t *values = vxg_image_read(in, VXG_I16);
    int64_t *wanted = test_memory((size_t)bins * sizeof *wanted);
    for (int i = 0; i < 251 * 231 * 3; i++)
        wanted[values[i]]++;
    vxg_filter *last = BUILD(formatted("histogram %d minimum=0 maximum=%d", bins, bins), in);
    require_samples(counts_of(last), wanted, (size_t)bins * sizeof *wanted, HERE);
}
END_TEST

START_TEST(counts_beyond_32_bits)
{
    assert_values(counts_of(BUILD("constant 3 size=2048,2048,1025 output_pixel_type=u8 "
                                  "! histogram bins=2 minimum=0 maximum=4")),
                  0, 2048.0 * 2048 * 1025);
}
END_TEST

START_TEST(refuses_an_empty_range_and_a_vector_mask)
{
    vxg_image *in = IMAGE(VXG_F32, "1:2", 1, 2);
    assert_values(counts_of(BUILD("histogram 2 in1=@in1", in, IMAGE(VXG_U8, "1", 1))), 1, 1);
    assert_fails(TRY_RUN("histogram minimum=2 maximum=2", in), VXG_ERROR_ARGUMENT, "not below");
    assert_fails(TRY_RUN("histogram in1=@in0", in), VXG_ERROR_MISMATCH, "components");
}
END_TEST

/* Four bins from 0 to 400 + 1. */
START_TEST(otsu_splits_between_the_clusters)
{
    vxg_image *in = IMAGE(VXG_F32, "8", 0, 120, 130, 390, 400, NAN, INFINITY, -INFINITY);
    vxg_filter *last = BUILD("otsu_threshold number_of_histogram_bins=4 outside_value=9", in);
    assert_values(updated_output(last), 1, 1, 1, 9, 9, 9, 9, 1);
    ck_assert_double_eq(updated_measurement(last, "threshold"), 200.5);
    assert_ok(vxg_set_integer(last, "return_bin_midpoint", 1));
    ck_assert_double_eq(updated_measurement(last, "threshold"), 150.375);
}
END_TEST

START_TEST(otsu_parts_two_levels_that_share_a_bin)
{
    assert_values(RUN("otsu_threshold", IMAGE(VXG_U8, "4", 0, 1, 1, 0)), 1, 0, 0, 1);
    assert_values(RUN("otsu_threshold", IMAGE(VXG_U8, "3", 255, 254, 255)), 0, 1, 0);
    assert_values(RUN("otsu_threshold", IMAGE(VXG_I8, "3", -4, -3, -3)), 1, 0, 0);
}
END_TEST

START_TEST(otsu_takes_a_constant_image_and_any_mask)
{
    vxg_filter *last = BUILD("otsu_threshold", IMAGE(VXG_F32, "2", 7, 7));
    assert_values(updated_output(last), 1, 1);
    ck_assert_double_eq(updated_measurement(last, "threshold"), 7);

    vxg_image *in = IMAGE(VXG_F32, "4", 0, 10, 1000, 1000);
    const char *text = "otsu_threshold in1=@in1 outside_value=2";
    assert_values(RUN(text, in, IMAGE(VXG_U8, "4", 1, 1, 0, 0)), 1, 2, 0, 0);
    assert_values(RUN(text, in, IMAGE(VXG_U8, "4", 255, 255, 1, 0)), 1, 1, 2, 0);
    const char *chosen = formatted("%s mask_value=255", text);
    assert_values(RUN(chosen, in, IMAGE(VXG_U8, "4", 255, 255, 1, 0)), 1, 2, 2, 0);
    const int64_t label = (INT64_C(1) << 60) + 1;
    assert_values(
        RUN_ON("cpu", formatted("%s mask_value=1152921504606846977", text), in,
               image_of_samples(shape_info(VXG_I64, "4"), (int64_t[]){label, label, label - 1, 0})),
        1, 2, 2, 0);
    assert_values(RUN(text, in, IMAGE(VXG_U8, "4", 255, 255, 255, 255)), 1, 1, 2, 2);
    last = BUILD(chosen, in, IMAGE(VXG_U8, "4", 1, 0, 1, 1));
    assert_values(updated_output(last), 2, 0, 2, 2);
    ck_assert(isnan(updated_measurement(last, "threshold")));
}
END_TEST

START_TEST(matching_undoes_a_linear_change)
{
    vxg_image *reference = random_image(shape_info(VXG_F32, "131x67"), 1);
    vxg_image *changed = RUN_ON("cpu", "shift_scale shift=512 scale=0.25", reference);
    assert_close(RUN("histogram_matching in1=@in1 number_of_match_points=9", changed, reference),
                 reference, 0.05);
}
END_TEST

/* With bins 2 wide, the medians are 2 and 16: the lower edges of the bins that hold the upper half.
 */
START_TEST(matching_joins_the_landmarks_and_skips_odd_values)
{
    const char *text = "histogram_matching in1=@in1 number_of_histogram_levels=4 "
                       "threshold_at_mean_intensity=0";
    vxg_image *reference = IMAGE(VXG_F32, "2x2", 10, 15, 17, 18);
    assert_values(RUN(text, IMAGE(VXG_F32, "7", 0, 1, 3.5, 8, NAN, INFINITY, -INFINITY), reference),
                  10, 13, 16.5, 18, NAN, 18, 10);
    assert_values(RUN(text, IMAGE(VXG_F32, "2", 5, 5), reference), 18, 18);
    assert_values(RUN(text, reference, IMAGE(VXG_F32, "2", 5, 5)), 5, 5, 5, 5);
    assert_values(RUN(text, reference, IMAGE(VXG_F32, "1", NAN)), NAN, NAN, NAN, NAN);
}
END_TEST

START_TEST(matching_rounds_integers)
{
    vxg_image *in = random_image_between(shape_info(VXG_U8, "99"), 1, 0, 200);
    vxg_image *reference = random_image_between(shape_info(VXG_F32, "99"), 2, 10.6, 10.9);
    assert_same(RUN("histogram_matching in1=@in1", in, reference),
                random_image_between(*vxg_image_info(in), 1, 11, 11));
}
END_TEST

TESTS(histogram)
{
    ADD_FOR_DEVICES(counts_finite_values_between_the_edges);
    ADD_FOR_DEVICES(compares_with_the_exact_edges);
    ADD_FOR_DEVICES(a_histogram_without_a_range_gets_one);
    ADD_FOR_DEVICES(a_mask_selects_voxels);
    ADD_ON("cpu sim cuda", counts_every_sample_in_any_number_of_bins, 2);
    ADD_ON("cuda", counts_beyond_32_bits, 1);
    ADD(refuses_an_empty_range_and_a_vector_mask);
    ADD_FOR_DEVICES(otsu_splits_between_the_clusters);
    ADD_FOR_DEVICES(otsu_parts_two_levels_that_share_a_bin);
    ADD_FOR_DEVICES(otsu_takes_a_constant_image_and_any_mask);
    ADD_FOR_DEVICES(matching_undoes_a_linear_change);
    ADD_FOR_DEVICES(matching_joins_the_landmarks_and_skips_odd_values);
    ADD_FOR_DEVICES(matching_rounds_integers);
}
