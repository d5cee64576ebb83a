#include "support/images.h"

#include <math.h>

START_TEST(a_box_does_not_pass_a_narrow_gap)
{
    vxg_image *in = IMAGE(VXG_U8, "7x2", 1, 1, 1, 9, 1, 1, 1, 1, 1, 1, 1, 1, 1, 1);
    assert_values(RUN("neighborhood_connected 0,0 replace_value=3", in), 3, 3, 0, 0, 0, 0, 0, 3, 3,
                  0, 0, 0, 0, 0);
    assert_values(RUN("neighborhood_connected 3,0 radius=1,0 upper=0", in), 0, 0, 0, 1, 0, 0, 0, 0,
                  0, 0, 0, 0, 0, 0);
}
END_TEST

/* More threads leave a flood less room, so these go from flooding to labelling the whole image. */
START_TEST(small_regions_are_flooded_to_the_same_result)
{
    static const char *const texts[] = {
        "connected_threshold 0,0,0,30,20,9,69,49,19 upper=25 replace_value=3 ! add constant=1",
        "connected_threshold 0,0,0,30,20,9,69,49,19 upper=8 connectivity=full_connectivity",
        "neighborhood_connected 0,0,0,30,20,9,69,49,19 upper=55 radius=1,0,1",
        "isolated_connected seed1=0 seed2=2 upper=100"};
    vxg_image *in = random_image_between(shape_info(VXG_U8, "70x50x20"), 5, 0, 100);
    in = RUN("expression 'index[0] % 30 < 4 && index[1] % 20 < 3 ? a / 9 : a' "
             "output_pixel_type=u8",
             in);
    vxg_image *results[2];
    for (int i = 0; i < 2; i++) {
        assert_ok(vxg_context_set(test_context(NULL), VXG_OPTION_THREADS, i ? 64 : 1));
        results[i] = RUN(texts[_i], in);
    }
    assert_same(results[0], results[1]);
    ck_assert_double_gt(sample_at(results[0], 0), _i == 0);
}
END_TEST

/* One thread floods towards seed2 from any side, and 64 have no room to, and label the image. */
START_TEST(a_flood_towards_the_other_seed_finds_the_same_threshold)
{
    static const char *const seeds[] = {"seed1=30,20,9 seed2=36,26,14",
                                        "seed1=69,49,19 seed2=60,44,15",
                                        "seed1=3,40,2 seed2=66,5,17"};
    vxg_image *in = random_image_between(shape_info(VXG_F32, "70x50x20"), 5, 0, 100);
    double found[2];
    for (int i = 0; i < 2; i++) {
        assert_ok(vxg_context_set(test_context(NULL), VXG_OPTION_THREADS, i ? 64 : 1));
        found[i] = updated_measurement(
            BUILD(formatted("isolated_connected %s upper=100", seeds[_i]), in), "isolated_value");
    }
    ck_assert_double_eq(found[0], found[1]);
    ck_assert(found[0] > 0 && found[0] < 100);
}
END_TEST

START_TEST(confidence_grows_with_the_region)
{
    vxg_image *in = IMAGE(VXG_F32, "7", 9, 10, 11, 12, 13, 50, 10);
    assert_values(RUN("confidence_connected 1 multiplier=2 number_of_iterations=0", in), 1, 1, 1, 1,
                  0, 0, 0);
    vxg_filter *last = BUILD("confidence_connected 1 multiplier=2", in);
    assert_values(updated_output(last), 1, 1, 1, 1, 1, 0, 0);
    ck_assert_double_eq(updated_measurement(last, "mean"), 11);
    ck_assert_double_eq(updated_measurement(last, "variance"), 2.5);
    assert_values(RUN("confidence_connected 5 initial_neighborhood_radius=0", in), 0, 0, 0, 0, 0, 1,
                  0);
    assert_values(RUN("confidence_connected 0", IMAGE(VXG_F32, "4", 1, 2, NAN, 1)), 1, 1, 0, 0);
}
END_TEST

/* The components rise together, so a small step across that line is far, and a long one along it
 * near. The scale does not matter. */
START_TEST(vector_confidence_follows_the_covariance)
{
    vxg_image *in = IMAGE(VXG_F32, "6:2", 1, 2, 2, 4, 3, 6, 4, 8, 3, 6.5, 2, 4);
    vxg_filter *last = BUILD("vector_confidence_connected 1", in);
    assert_values(updated_output(last), 1, 1, 1, 1, 0, 0);
    assert_values(updated_column(last, "mean"), 2.5, 5);
    assert_values(updated_column(last, "covariance_1"), 2.5, 5);
    vxg_image *tiny = RUN_ON("cpu", "expression 'a / 1048576'", in);
    assert_values(RUN("vector_confidence_connected 1", tiny), 1, 1, 1, 1, 0, 0);
}
END_TEST

START_TEST(isolation_finds_the_pass)
{
    vxg_image *in = IMAGE(VXG_U8, "6", 10, 20, 39, 40, 5, 200);
    vxg_filter *last =
        BUILD("isolated_connected seed1=0 seed2=4 upper=255 isolated_value_tolerance=0", in);
    assert_values(updated_output(last), 1, 1, 1, 0, 0, 0);
    ck_assert_double_eq(updated_measurement(last, "isolated_value"), 39);
    ck_assert_double_eq(updated_measurement(last, "thresholding_failed"), 0);
    last = BUILD("isolated_connected seed1=5 seed2=3 upper=255 find_upper_threshold=0 "
                 "isolated_value_tolerance=0",
                 in);
    ck_assert_double_eq(updated_measurement(last, "isolated_value"), 6);
    last = BUILD("isolated_connected seed1=1 seed2=0 upper=255", in);
    ck_assert_double_eq(updated_measurement(last, "thresholding_failed"), 1);
}
END_TEST

START_TEST(bad_seeds_are_refused)
{
    vxg_image *in = IMAGE(VXG_F32, "3", 1, NAN, 1);
    const char *names[] = {"neighborhood_connected", "confidence_connected",
                           "vector_confidence_connected"};
    for (int i = 0; i < COUNT(names); i++) {
        assert_fails(TRY_RUN(names[i], in), VXG_ERROR_ARGUMENT, "no seed");
        assert_fails(TRY_RUN(formatted("%s 3", names[i]), in), VXG_ERROR_ARGUMENT,
                     "outside the image");
    }
    assert_fails(TRY_RUN("confidence_connected 0", in), VXG_ERROR_ARGUMENT, "seed 1 is not finite");
    assert_fails(TRY_RUN("isolated_connected seed2=3", in), VXG_ERROR_ARGUMENT,
                 "seed2 lies outside");
}
END_TEST

START_TEST(similar_neighbours_join)
{
    vxg_image *in = IMAGE(VXG_F32, "4x2", 1, 2, 3, 9, NAN, NAN, 9, 1);
    assert_values(RUN("scalar_connected_component 1", in), 1, 1, 1, 2, 3, 4, 5, 6);
    assert_values(RUN("scalar_connected_component 1 fully_connected=1", in), 1, 1, 1, 2, 3, 4, 2,
                  5);
    assert_values(RUN("scalar_connected_component 1 in1=@in1", in,
                      IMAGE(VXG_U8, "4x2", 1, 0, 1, 1, 0, 0, 0, 1)),
                  1, 0, 2, 3, 0, 0, 0, 4);
    int64_t wide[] = {INT64_MIN, INT64_MAX, INT64_MAX - 1};
    assert_values(
        RUN("scalar_connected_component", image_of_samples(shape_info(VXG_I64, "3"), wide)), 1, 2,
        3);
    assert_values(RUN("vector_connected_component 0.1",
                      IMAGE(VXG_F32, "4:2", 1, 0, -1, 0, 0.6, 0.8, 0.8, 0.6)),
                  1, 1, 2, 2);
}
END_TEST

START_TEST(equal_neighbours_are_the_components_of_a_mask)
{
    const char *shapes[] = {"300x9x5", "2x2x90", "1x33x31"};
    vxg_image *mask = random_image_between(shape_info(VXG_U8, shapes[_i / 2]), 5, 0, 1);
    assert_same(
        RUN(formatted("scalar_connected_component in1=@in0 fully_connected=%d", _i % 2), mask),
        RUN_ON("cpu", formatted("connected_component fully_connected=%d", _i % 2), mask));
}
END_TEST

START_TEST(superpixels_follow_an_edge_and_swallow_a_speck)
{
    vxg_image *in = IMAGE(VXG_U8, "8x3", 0, 0, 0, 0, 0, 90, 90, 90, 0, 0, 0, 0, 0, 90, 90, 90, 0, 0,
                          90, 0, 0, 90, 90, 90);
    assert_values(RUN("slic 4,3 enforce_connectivity=0", in), 0, 0, 0, 0, 0, 1, 1, 1, 0, 0, 0, 0, 0,
                  1, 1, 1, 0, 0, 1, 0, 0, 1, 1, 1);
    assert_values(RUN("slic 4,3", in), 0, 0, 0, 0, 0, 1, 1, 1, 0, 0, 0, 0, 0, 1, 1, 1, 0, 0, 0, 0,
                  0, 1, 1, 1);
    assert_values(RUN("slic", IMAGE(VXG_U8, "1x2", 7, 7)), 1, 1);
    assert_fails(TRY_RUN("slic", IMAGE(VXG_F32, "1x2", 7, NAN)), VXG_ERROR_ARGUMENT, "NaN");
}
END_TEST

START_TEST(each_superpixel_is_connected)
{
    vxg_image *labels =
        RUN("slic 6 spatial_proximity_weight=150", random_image(shape_info(VXG_U8, "70x23x9"), 3));
    double count = updated_measurement(
        build_pipeline("cpu", "add constant=1 ! relabel_component", labels, NULL),
        "number_of_objects");
    ck_assert_double_gt(count, 10);
    ck_assert_double_eq(
        updated_measurement(
            build_pipeline("cpu", "scalar_connected_component ! minimum_maximum", labels, NULL),
            "maximum"),
        count);
}
END_TEST

TESTS(label_regions)
{
    ADD_ON("cpu cuda", a_box_does_not_pass_a_narrow_gap, 1);
    ADD_ON("cpu", small_regions_are_flooded_to_the_same_result, 4);
    ADD_ON("cpu", a_flood_towards_the_other_seed_finds_the_same_threshold, 3);
    ADD_ON("cpu cuda", confidence_grows_with_the_region, 1);
    ADD_ON("cpu cuda", vector_confidence_follows_the_covariance, 1);
    ADD_ON("cpu cuda", isolation_finds_the_pass, 1);
    ADD(bad_seeds_are_refused);
    ADD_FOR_DEVICES(similar_neighbours_join);
    ADD_ON("cpu sim cuda", equal_neighbours_are_the_components_of_a_mask, 6);
    ADD_FOR_DEVICES(superpixels_follow_an_edge_and_swallow_a_speck);
    ADD_FOR_DEVICES(each_superpixel_is_connected);
}
