#include "support/images.h"

START_TEST(masks_vectors_with_a_mask_of_any_type)
{
    vxg_image *in = IMAGE(VXG_F32, "3:2", 1, 2, 3, 4, 5, 6), *mask = IMAGE(VXG_U16, "3", 0, 256, 2);
    assert_values(RUN("mask in1=@in1 outside_value=-0.5", in, mask), -0.5, -0.5, 3, 4, 5, 6);
    assert_values(RUN("mask in1=@in1 masking_value=2", in, mask), 1, 2, 3, 4, 0, 0);
    assert_fails(TRY_RUN("mask in1=@in1", mask, in), VXG_ERROR_MISMATCH, "in1 has 2 components");
}
END_TEST

START_TEST(draws_a_checker_board)
{
    vxg_image *zeros = RUN_ON("cpu", "constant 0 size=5,2"), *ones = RUN_ON("cpu", "add 1", zeros);
    assert_values(RUN("checker_board 2 in1=@in1", zeros, ones), 0, 0, 1, 1, 0, 1, 1, 0, 0, 1);
    assert_values(RUN("checker_board 9,1 in1=@in1", zeros, ones), 0, 1, 0, 1, 0, 0, 1, 0, 1, 0);
    assert_region_agrees(BUILD("checker_board 2 in1=@in1", zeros, ones), ((int64_t[]){1, 1}),
                         ((int64_t[]){3, 1}));
    assert_fails(TRY_RUN("checker_board 0 in1=@in1", zeros, ones), VXG_ERROR_ARGUMENT,
                 "checker_pattern=0");
}
END_TEST

START_TEST(squares_of_any_width_end_at_the_right_voxel)
{
    vxg_image *zeros = RUN("constant 0 size=1000 dimension=1"), *ones = RUN("add 1", zeros);
    for (int squares = 1; squares < 40; squares++) {
        vxg_image *board = RUN(formatted("checker_board %d in1=@in1", squares), zeros, ones);
        int wrong = 0;
        for (int x = 0; x < 1000; x++)
            wrong += sample_at(board, x) != x / (1000 / squares) % 2;
        ck_assert_int_eq(wrong, 0);
    }
}
END_TEST

START_TEST(measures_vectors)
{
    assert_values(RUN("vector_magnitude", IMAGE(VXG_I8, "3:2", 3, -4, 1, 1, -128, 127)), 5, 1, 127);
    assert_values(RUN("vector_magnitude", IMAGE(VXG_F32, "1:3", 0.5, -1, 1)), 1.5);
}
END_TEST

TESTS(selection)
{
    ADD_FOR_DEVICES(masks_vectors_with_a_mask_of_any_type);
    ADD_FOR_DEVICES(draws_a_checker_board);
    ADD(squares_of_any_width_end_at_the_right_voxel);
    ADD_FOR_DEVICES(measures_vectors);
}
