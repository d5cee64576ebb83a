#include "support/images.h"

#include <math.h>

START_TEST(votes_count_the_box)
{
    vxg_image *line = IMAGE(VXG_U8, "8", 1, 0, 1, 1, 0, 0, 1, 5);
    assert_values(RUN("binary_median", line), 1, 1, 1, 1, 0, 0, 0, 0);
    assert_values(RUN("voting_binary birth_threshold=1 survival_threshold=2", line), 1, 1, 1, 1, 1,
                  1, 0, 5);
    assert_values(RUN("voting_binary_hole_filling", line), 1, 1, 1, 1, 0, 0, 1, 1);
}
END_TEST

START_TEST(a_hole_fills_from_its_end)
{
    vxg_image *slit = IMAGE(VXG_U8, "4x3", 1, 1, 1, 1, 1, 0, 0, 0, 1, 1, 1, 1);
    assert_values(RUN("voting_binary_iterative_hole_filling majority_threshold=3 "
                      "maximum_number_of_iterations=2",
                      slit),
                  1, 1, 1, 1, 1, 1, 1, 0, 1, 1, 1, 1);
}
END_TEST

START_TEST(the_highest_labels_fill_holes_too)
{
    assert_values(
        RUN("cast u64 ! bitwise_not ! voting_binary_iterative_hole_filling majority_threshold=3 "
            "foreground_value=18446744073709551614 background_value=18446744073709551615 "
            "! bitwise_not",
            IMAGE(VXG_U8, "4x3", 1, 1, 1, 1, 1, 0, 0, 0, 1, 1, 1, 1)),
        1, 1, 1, 1, 1, 1, 1, 1, 1, 1, 1, 1);
}
END_TEST

/* Two equal time steps give what one does, but without a census. */
START_TEST(a_census_gives_what_other_steps_do)
{
    static const struct {
        const char *filter, *shape, *size;
        int threshold;
    } cases[] = {{"label_contour fully_connected=1", "48x5x11", "48,5,11", 12},
                 {"binary_median", "13x70x9", "13,70,9", 128},
                 {"binary_erode kernel_type=cross", "1030x3x2", "1030,3,2", 12}};
    for (size_t i = 0; i < sizeof cases / sizeof *cases; i++) {
        vxg_image *in = RUN_ON("cpu", formatted("greater %d", cases[i].threshold),
                               random_image(shape_info(VXG_U8, cases[i].shape), 1));
        const char *twice =
            formatted("cast u8 name=x ! join_series in1=@x ! %s ! extract size=%s,0",
                      cases[i].filter, cases[i].size);
        assert_same(RUN_ON("cpu", twice, in), RUN(cases[i].filter, in));
    }
}
END_TEST

START_TEST(ranks_count_only_what_lies_in_the_image)
{
    vxg_image *line = IMAGE(VXG_F32, "5x1", 5, -1, NAN, 3, 4);
    assert_values(RUN("rank radius=1,0", line), -1, 5, 3, 4, 3);
    assert_values(RUN("rank rank=0.75 radius=1000", line), 5, 5, 5, 5, 5);
    assert_values(RUN("fast_approximate_rank rank=1", IMAGE(VXG_U8, "3x2", 9, 1, 2, 0, 0, 3)), 0, 3,
                  2, 0, 3, 2);
}
END_TEST

START_TEST(the_extreme_ranks_are_erosion_and_dilation)
{
    vxg_image *in = random_image(shape_info(VXG_F32, "300x21"), 1);
    assert_same(RUN("rank rank=0", in), RUN_ON("cpu", "grayscale_erode kernel_type=box", in));
    assert_same(RUN("rank rank=1 radius=7 kernel_type=ball", in),
                RUN_ON("cpu", "grayscale_dilate kernel_radius=7", in));
}
END_TEST

START_TEST(a_histogram_gives_what_bisection_does)
{
    vxg_image *in = random_image(shape_info(VXG_U8, "300x9"), 1);
    assert_same(RUN("rank rank=0.3 radius=70,6 kernel_type=ball", in),
                RUN("cast i16 ! rank rank=0.3 radius=70,6 kernel_type=ball ! cast u8", in));
}
END_TEST

TESTS(voting)
{
    ADD(a_histogram_gives_what_bisection_does);
    ADD(votes_count_the_box);
    ADD(a_hole_fills_from_its_end);
    ADD(the_highest_labels_fill_holes_too);
    ADD_FOR_DEVICES(a_census_gives_what_other_steps_do);
    ADD(ranks_count_only_what_lies_in_the_image);
    ADD_FOR_DEVICES(the_extreme_ranks_are_erosion_and_dilation);
}
