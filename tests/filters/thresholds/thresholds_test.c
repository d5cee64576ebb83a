#include "support/images.h"

#include <math.h>

/* For two_hills, by SimpleITK. */
static const struct {
    const char *name;
    double threshold;
} CRITERIA[] = {
    {"huang", 90},     {"intermodes", 90},      {"iso_data", 93}, {"kittler_illingworth", 66},
    {"li", 80},        {"maximum_entropy", 62}, {"moments", 109}, {"renyi_entropy", 77},
    {"shanbhag", 137}, {"triangle", 67},        {"yen", 58}};

/* Sums of dice: a narrow hill, and a wide one that is brighter. */
static vxg_image *two_hills(void)
{
    uint8_t values[3000];
    for (int i = 0; i < COUNT(values); i++)
        values[i] =
            (uint8_t)(i % 3 ? 10 + i % 17 + i % 19 + i % 23 : 50 + i % 59 + i % 61 + i % 67);
    return image_of_samples(shape_info(VXG_U8, "3000"), values);
}

START_TEST(each_criterion_finds_simpleitks_threshold)
{
    vxg_image *in = two_hills();
    for (int i = 0; i < COUNT(CRITERIA); i++) {
        vxg_filter *found = BUILD(formatted("%s_threshold", CRITERIA[i].name), in);
        ck_assert_msg(updated_measurement(found, "threshold") == CRITERIA[i].threshold,
                      "%s gives %g", CRITERIA[i].name, updated_measurement(found, "threshold"));
    }
}
END_TEST

START_TEST(each_criterion_parts_two_levels)
{
    vxg_image *bytes = IMAGE(VXG_U8, "4", 50, 200, 200, 200),
              *floats = IMAGE(VXG_F32, "4", 0.25, NAN, 0.5, 0.25);
    for (int i = 0; i < COUNT(CRITERIA); i++) {
        const char *name = formatted("%s_threshold", CRITERIA[i].name);
        assert_values(RUN(name, bytes), 1, 0, 0, 0);
        assert_values(RUN(name, floats), 1, 0, 0, 1);
        assert_values(RUN(name, IMAGE(VXG_F32, "2", 7, 7)), 1, 1);
        ck_assert_double_nan(
            updated_measurement(BUILD(name, IMAGE(VXG_F32, "1", NAN)), "threshold"));
    }
    assert_values(RUN("huang_threshold", IMAGE(VXG_U8, "3", 0, 1, 1)), 1, 0, 0);
    assert_fails(TRY_RUN("intermodes_threshold", IMAGE(VXG_U8, "4", 4, 5, 5, 6)),
                 VXG_ERROR_ARGUMENT, "two modes");
}
END_TEST

START_TEST(finds_several_thresholds)
{
    vxg_image *in = IMAGE(VXG_F32, "7", 0, 1, 40, 41, 42, 99, 100);
    const char *text = "otsu_multiple_thresholds 2 label_offset=4 number_of_histogram_bins=10";
    assert_values(RUN(text, in), 4, 4, 5, 5, 5, 6, 6);
    assert_values_close(updated_column(BUILD(text, in), "thresholds"), 1e-4, 10.01, 50.05);
    assert_values_close(
        updated_column(BUILD(formatted("%s valley_emphasis=1", text), in), "thresholds"), 1e-4,
        20.02, 60.06);
    assert_fails(TRY_RUN("otsu_multiple_thresholds 2 number_of_histogram_bins=2", in),
                 VXG_ERROR_ARGUMENT, "more than 2 bins");
}
END_TEST

START_TEST(refines_means_in_any_order)
{
    vxg_image *in = IMAGE(VXG_F32, "7", 0, 2, 10, 14, 100, -INFINITY, NAN);
    vxg_filter *found = BUILD("scalar_image_kmeans 20,0,3,-500", in);
    assert_values(updated_column(found, "final_means"), 100, 1, 12, -500);
    assert_values(updated_output(found), 1, 1, 2, 2, 0, 3, 3);
    assert_values(
        RUN("scalar_image_kmeans use_non_contiguous_labels=1", IMAGE(VXG_F32, "3", 0, 2, 90)), 0, 0,
        126);
}
END_TEST

START_TEST(seeks_the_most_objects)
{
    vxg_image *in = IMAGE(VXG_I16, "8", 1000, 1090, 1060, 1100, 1060, 1095, 1095, 1000);
    assert_values(RUN("threshold_maximum_connected_components", in), 0, 1, 0, 1, 0, 1, 1, 0);
    assert_values(RUN("threshold_maximum_connected_components inside_value=7", in), 0, 7, 0, 7, 0,
                  7, 7, 0);
}
END_TEST

/* The lone peaks on the right are more, but too small to count. */
START_TEST(counts_only_objects_of_some_size)
{
    vxg_image *in = IMAGE(VXG_I16, "19", 0, 30, 30, 30, 0, 30, 30, 30, 30, 30, 0, 60, 99, 60, 99,
                          60, 99, 60, 99);
    assert_values(RUN("threshold_maximum_connected_components minimum_object_size_in_pixels=3", in),
                  0, 1, 1, 1, 0, 1, 1, 1, 1, 1, 0, 1, 1, 1, 1, 1, 1, 1, 1);
}
END_TEST

TESTS(thresholds)
{
    ADD_FOR_DEVICES(each_criterion_finds_simpleitks_threshold);
    ADD(each_criterion_parts_two_levels);
    ADD_FOR_DEVICES(finds_several_thresholds);
    ADD_FOR_DEVICES(refines_means_in_any_order);
    ADD(seeks_the_most_objects);
    ADD(counts_only_objects_of_some_size);
}
