#include "support/images.h"

START_TEST(the_majority_wins)
{
    vxg_image *a = IMAGE(VXG_U8, "5", 1, 1, 2, 0, 7), *b = IMAGE(VXG_U8, "5", 1, 2, 3, 0, 7);
    vxg_image *c = IMAGE(VXG_U8, "5", 2, 2, 4, 5, 7);
    assert_values(RUN("label_voting in1=@in1 in2=@in2", a, b, c), 1, 2, 8, 0, 7);
    assert_values(RUN("label_voting in1=@in1 label_for_undecided_pixels=9", a, b), 1, 9, 9, 0, 7);
    /* Two of five votes suffice against three different ones. */
    assert_values(RUN("label_voting in1=@in1 in2=@in2 in3=@in3 in4=@in3", a, b, c,
                      IMAGE(VXG_U8, "5", 3, 3, 0, 5, 0)),
                  8, 8, 0, 5, 7);
}
END_TEST

START_TEST(only_a_tie_needs_a_spare_label)
{
    vxg_image *a = IMAGE(VXG_U8, "2", 255, 0), *b = IMAGE(VXG_U8, "2", 255, 255);
    assert_values(RUN("label_voting in1=@in1 in2=@in0", a, b), 255, 0);
    assert_fails(TRY_RUN("label_voting in1=@in1", a, b), VXG_ERROR_ARGUMENT,
                 "set label_for_undecided");
    assert_fails(TRY_RUN("multi_label_staple in1=@in1", a, b), VXG_ERROR_ARGUMENT,
                 "set label_for_undecided");
    assert_values(
        RUN("label_voting in1=@in1", IMAGE(VXG_I8, "2", -5, -3), IMAGE(VXG_I8, "2", -5, -4)), -5,
        -2);
}
END_TEST

START_TEST(staple_rates_the_rater_who_errs)
{
    vxg_image *right = IMAGE(VXG_U8, "9", 1, 1, 1, 1, 0, 0, 0, 0, 0);
    vxg_image *wrong = IMAGE(VXG_U8, "9", 0, 1, 1, 1, 1, 1, 0, 0, 0);
    vxg_filter *last = BUILD("staple in1=@in0 in2=@in0 in3=@in1", right, wrong);
    assert_values_close(updated_output(last), 1e-6, 1, 1, 1, 1, 0, 0, 0, 0, 0);
    assert_values_close(updated_column(last, "sensitivity"), 1e-6, 1, 1, 1, 0.75);
    assert_values_close(updated_column(last, "specificity"), 1e-6, 1, 1, 1, 0.6);
    assert_values(RUN("staple in1=@in1 foreground_value=2", right, wrong), 0, 0, 0, 0, 0, 0, 0, 0,
                  0);
    assert_fails(TRY_RUN("staple confidence_weight=3", right), VXG_ERROR_ARGUMENT, "above 1");
}
END_TEST

START_TEST(multi_label_staple_gives_confusion_matrices)
{
    vxg_image *right = IMAGE(VXG_U8, "8", 0, 0, 0, 0, 40, 40, 90, 90);
    vxg_image *wrong = IMAGE(VXG_U8, "8", 0, 0, 0, 40, 40, 40, 40, 90);
    vxg_filter *last = BUILD("multi_label_staple in1=@in0 in2=@in1", right, wrong);
    assert_same(updated_output(last), right);
    assert_values(updated_column(last, "given_label"), 0, 0, 0, 40, 40, 40, 90, 90, 90);
    assert_values(updated_column(last, "confusion_matrix_2"), 0.75, 0, 0, 0.25, 1, 0.5, 0, 0, 0.5);
    assert_fails(TRY_RUN("multi_label_staple prior_probabilities=1,1", right), VXG_ERROR_ARGUMENT,
                 "there are others");
}
END_TEST

/* The noise has more patterns than the first table holds, but the same masks as its threshold. */
START_TEST(staple_takes_many_patterns)
{
    vxg_image *noise[3], *masks[3];
    for (int i = 0; i < 3; i++) {
        noise[i] = random_image_between(shape_info(VXG_U8, "201x150"), (uint64_t)i, 0, 60);
        masks[i] = RUN_ON("cpu", "binary_threshold 1 upper_threshold=1", noise[i]);
    }
    const char *text = "staple in1=@in1 in2=@in2 maximum_iterations=3";
    assert_close(RUN(text, noise[0], noise[1], noise[2]),
                 RUN_ON("cpu", text, masks[0], masks[1], masks[2]), 1e-10);
}
END_TEST

TESTS(label_fusion)
{
    ADD_FOR_DEVICES(the_majority_wins);
    ADD_FOR_DEVICES(only_a_tie_needs_a_spare_label);
    ADD_FOR_DEVICES(staple_rates_the_rater_who_errs);
    ADD_FOR_DEVICES(multi_label_staple_gives_confusion_matrices);
    ADD_FOR_DEVICES(staple_takes_many_patterns);
}
