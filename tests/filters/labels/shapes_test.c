#include "support/images.h"

#include <math.h>

#define PI 3.14159265358979323846

START_TEST(measures_a_rectangle_and_a_lone_pixel)
{
    vxg_info grid = VXG_INFO(.type = VXG_U8, .dimension = 2, .size = {5, 4}, .spacing = {2, 3},
                             .origin = {10, 20}, .direction = {{0, -1}, {1, 0}});
    vxg_image *in =
        image_of_values(grid, VALUES(9, 0, 0, 0, 0, 0, 4, 4, 4, 4, 0, 4, 4, 4, 4, 0, 0, 0, 0, 0));
    vxg_filter *last = BUILD(
        "label_shape_statistics compute_feret_diameter=1 compute_oriented_bounding_box=1", in);
    ck_assert_double_eq(updated_measurement(last, "number_of_labels"), 2);
    assert_values(updated_column(last, "label"), 4, 9);
    assert_values(updated_column(last, "physical_size"), 48, 6);
    assert_values(updated_column(last, "centroid_x"), 5.5, 10);
    assert_values(updated_column(last, "centroid_y"), 25, 20);
    assert_values(updated_column(last, "bounding_box_2"), 4, 1);
    assert_values(updated_column(last, "number_of_pixels_on_border"), 2, 1);
    assert_values(updated_column(last, "perimeter_on_border"), 6, 5);
    assert_values(updated_column(last, "principal_moments_0"), 2.25, 0);
    assert_values(updated_column(last, "principal_moments_1"), 5, 0);
    assert_values(updated_column(last, "principal_axes_0"), 1, 1);
    assert_values_close(updated_column(last, "elongation"), 1e-14, sqrt(5 / 2.25), 0);
    assert_values_close(updated_column(last, "feret_diameter"), 1e-14, sqrt(45), 0);
    /* 2 rows, 4 columns and twice 5 diagonals cross the rectangle. */
    assert_values_close(updated_column(last, "perimeter"), 1e-13, PI / 4 * (14 + 60 / sqrt(13)),
                        PI / 4 * (5 + 12 / sqrt(13)));
    assert_values(updated_column(last, "oriented_bounding_box_size_0"), 6, 3);
    assert_values(updated_column(last, "oriented_bounding_box_size_1"), 8, 2);
    assert_values(updated_column(last, "oriented_bounding_box_origin_x"), 2.5, 8.5);
    assert_values(updated_column(last, "oriented_bounding_box_vertices_3"), 29, 21);
}
END_TEST

/* Its rows span several words, and its runs several levels of pieces. */
START_TEST(finds_a_ball_round)
{
    vxg_image *ball = RUN_ON("cpu", "constant size=71,70,69 ! expression 'sum(square(index - 34)) "
                                    "<= 33 * 33' output_pixel_type=u8");
    vxg_filter *last = BUILD("label_shape_statistics compute_feret_diameter=1", ball);
    assert_values(updated_column(last, "centroid_z"), 34);
    assert_values(updated_column(last, "feret_diameter"), 66);
    assert_values_close(updated_column(last, "perimeter"), 70, 4 * PI * 33 * 33);
    assert_values_close(updated_column(last, "roundness"), 0.005, 1);
    assert_values_close(updated_column(last, "equivalent_ellipsoid_diameter_2"), 0.05, 66);
    assert_values_close(updated_column(last, "flatness"), 1e-12, 1);
}
END_TEST

START_TEST(takes_any_label_and_none)
{
    int64_t labels[] = {INT64_MAX, 0, INT64_MIN, -1, -1, 0};
    vxg_image *in = image_of_samples(shape_info(VXG_I64, "1x6"), labels);
    vxg_filter *last = BUILD("label_shape_statistics background_value=-1", in);
    assert_samples(updated_column(last, "label"), int64_t, INT64_MIN, 0, INT64_MAX);
    assert_values(updated_column(last, "centroid_y"), 2, 3, 0);

    vxg_image *empty = IMAGE(VXG_U8, "2x1", 0, 0);
    last = BUILD("label_intensity_statistics in1=@in0 compute_feret_diameter=1", empty);
    ck_assert_double_eq(updated_measurement(last, "number_of_labels"), 0);
    ck_assert_int_eq(vxg_column_find(last, "median", VXG_F64)->rows, 0);
    assert_fails(TRY_RUN("label_shape_statistics background_value=-1", empty), VXG_ERROR_ARGUMENT,
                 "background_value");
}
END_TEST

START_TEST(measures_intensities)
{
    vxg_image *labels = IMAGE(VXG_U8, "4x2", 1, 1, 1, 1, 2, 2, 3, 3);
    vxg_image *values = IMAGE(VXG_U8, "4x2", 1, 2, 1, 8, 0, 0, 5, 5);
    vxg_filter *last =
        BUILD("label_intensity_statistics in1=@in1 number_of_bins=256", labels, values);
    assert_values(updated_column(last, "mean"), 3, 0, 5);
    assert_values(updated_column(last, "median"), 1.5, 0, 5);
    assert_values(updated_column(last, "minimum_index_x"), 2, 1, 3);
    assert_values(updated_column(last, "center_of_gravity_x"), 28.0 / 12, NAN, 2.5);
    assert_values_close(updated_column(last, "variance"), 1e-13, 34.0 / 3, 0, 0);
    assert_values_close(updated_column(last, "skewness"), 1e-13, 27 / pow(34.0 / 3, 1.5), 0, 0);
    assert_values_close(updated_column(last, "kurtosis"), 1e-13, 164.5 / pow(34.0 / 3, 2) - 3, 0,
                        0);
    assert_values(updated_column(BUILD("label_statistics in1=@in1", labels, values), "median"), 2,
                  0, 5);
}
END_TEST

START_TEST(keeps_a_nan_to_its_label_and_loses_no_digits)
{
    vxg_image *labels = IMAGE(VXG_U8, "4x2", 1, 1, 1, 2, 2, 2, 3, 3);
    vxg_image *values = IMAGE(VXG_F64, "4x2", 1e12, 1e12 + 1, 1e12 + 2, 1e12, NAN, 1e12, NAN, NAN);
    vxg_filter *last =
        BUILD("label_intensity_statistics in1=@in1 number_of_bins=4", labels, values);
    assert_values_close(updated_column(last, "variance"), 1e-14, 1, NAN, NAN);
    assert_values(updated_column(last, "maximum"), 1e12 + 2, 1e12, NAN);
    assert_values(updated_column(last, "maximum_index_x"), 2, 1, -1);
    assert_values(updated_column(last, "median"), 1e12 + 1.25, 1e12 + 0.25, 1e12 + 1.75);
}
END_TEST

START_TEST(measures_overlaps)
{
    vxg_image *found = IMAGE(VXG_U8, "4x2", 1, 1, 1, 0, 2, 2, 0, 0);
    vxg_image *truth = IMAGE(VXG_U8, "4x2", 0, 1, 1, 0, 1, 1, 0, 7);
    vxg_filter *last = BUILD("label_overlap_measures in1=@in1", found, truth);
    assert_values(updated_column(last, "label"), 1, 2, 7);
    assert_values(updated_column(last, "label_dice_coefficient"), 4.0 / 7, 0, 0);
    assert_values(updated_column(last, "label_false_negative_error"), 0.5, NAN, 1);
    assert_values(updated_column(last, "label_false_positive_error"), 0.25, 0.25, 0);
    ck_assert_double_eq(updated_measurement(last, "jaccard_coefficient"), 0.25);
    ck_assert_double_eq(
        updated_measurement(BUILD("similarity_index in1=@in1", found, truth), "similarity_index"),
        0.8);

    vxg_image *empty = IMAGE(VXG_U8, "2x1", 0, 0);
    ck_assert_double_nan(
        updated_measurement(BUILD("label_overlap_measures in1=@in0", empty), "dice_coefficient"));
    ck_assert_double_eq(
        updated_measurement(BUILD("similarity_index in1=@in0", empty), "similarity_index"), 0);
}
END_TEST

/* Labels from -3 to 36 but 7 change at every voxel. Far apart, they must be sorted to be counted.
 */
START_TEST(counts_frayed_labels_alike_whatever_their_range)
{
    const char *text = "constant size=400,330 ! expression 'k = (sum(index) * %d) %% 40 - 3; "
                       "k == 7 ? 0 : k * %d' output_pixel_type=i32";
    vxg_filter *lasts[2];
    for (int far = 0; far < 2; far++)
        lasts[far] =
            BUILD("label_overlap_measures in1=@in1", RUN(formatted(text, 1, far ? 99999 : 1)),
                  RUN(formatted(text, 6, far ? 99999 : 1)));
    vxg_image *labels = updated_column(lasts[0], "label");
    ck_assert(sample_at(labels, 0) == -3 && sample_at(labels, 3) == 1 &&
              sample_at(labels, 37) == 36);
    const char *columns[] = {"source_count", "target_count", "intersection_count"};
    for (int i = 0; i < COUNT(columns); i++)
        assert_same(updated_column(lasts[0], columns[i]), updated_column(lasts[1], columns[i]));
    ck_assert_double_eq(updated_measurement(lasts[0], "false_positive_error"),
                        updated_measurement(lasts[1], "false_positive_error"));
}
END_TEST

TESTS(label_shapes)
{
    ADD_FOR_DEVICES(measures_a_rectangle_and_a_lone_pixel);
    ADD_FOR_DEVICES(finds_a_ball_round);
    ADD_ON("cpu cuda", takes_any_label_and_none, 1);
    ADD_FOR_DEVICES(measures_intensities);
    ADD_ON("cpu cuda", keeps_a_nan_to_its_label_and_loses_no_digits, 1);
    ADD_FOR_DEVICES(measures_overlaps);
    ADD_ON("cpu", counts_frayed_labels_alike_whatever_their_range, 1);
}
