#include "support/oblique.h"

START_TEST(measures_each_slice_alone)
{
    vxg_image *in = IMAGE(VXG_F32, "3x1x2", 1, 2, 3, 10, 50, 20);
    assert_values(RUN("slice_by_slice 'rescale_intensity output_maximum=4'", in), 0, 2, 4, 0, 4, 1);
    assert_values(RUN("slice_by_slice 'rescale_intensity output_maximum=4' axis=0", in), 0, 0, 0, 4,
                  4, 4);
}
END_TEST

START_TEST(takes_inputs_and_measurements)
{
    vxg_image *in = IMAGE(VXG_U8, "3x2", 1, 2, 3, 10, 50, 30),
              *mask = IMAGE(VXG_I16, "3x2", 0, 1, 1, 1, 1, 0);
    assert_values(RUN("slice_by_slice normalize", in), -1, 0, 1, -1, 1, 0);
    assert_values(RUN("slice_by_slice in1=@in1 chain='statistics in1=@in1 name=s , @in0 ! "
                      "binary_threshold @s.mean'",
                      in, mask),
                  0, 0, 1, 0, 1, 1);
    assert_values(RUN("slice_by_slice 'statistics name=s , @in0 ! discrete_gaussian "
                      "@s.variance ! multiply 0'",
                      in),
                  0, 0, 0, 0, 0, 0);
}
END_TEST

START_TEST(keeps_the_place_in_space)
{
    vxg_image *in = RUN("change_information output_origin=5,-3,2 output_spacing=1,2,4 "
                        "output_direction=0,1,0,0,0,-1,1,0,0",
                        random_image(shape_info(VXG_U8, "6x5x4:2"), 1));
    vxg_filter *sliced = BUILD("slice_by_slice 'slice start=4,1 stop=0,4 step=-2,1' axis=1", in);
    assert_same(updated_output(sliced), RUN("slice start=4,0,1 stop=0,5,4 step=-2,1,1", in));
    assert_region_agrees(sliced, ((int64_t[]){1, 2, 1}), ((int64_t[]){1, 2, 2}));
}
END_TEST

START_TEST(refuses_what_cannot_be_stacked)
{
    vxg_image *in = IMAGE(VXG_U8, "2x1x2", 1, 0, 1, 1);
    assert_fails(TRY_RUN("slice_by_slice statistics", in), VXG_ERROR_ARGUMENT, "end in statistics");
    assert_fails(TRY_RUN("slice_by_slice medain", in), VXG_ERROR_ARGUMENT, "median");
    assert_fails(TRY_RUN("slice_by_slice median axis=3", in), VXG_ERROR_ARGUMENT, "axis=3");
    assert_fails(TRY_RUN("slice_by_slice join_series", in), VXG_ERROR_MISMATCH, "keep the 2 axes");
    assert_fails(TRY_RUN("slice_by_slice crop_to_mask", in), VXG_ERROR_ARGUMENT, "slice of zeros");
    assert_fails(TRY_RUN("slice_by_slice 'not ! crop_to_mask'", IMAGE(VXG_U8, "2x1x2", 0, 0, 1, 0)),
                 VXG_ERROR_MISMATCH, "depends on the voxels");
}
END_TEST

TESTS(slice_by_slice)
{
    ADD_FOR_DEVICES(measures_each_slice_alone);
    ADD(takes_inputs_and_measurements);
    ADD(keeps_the_place_in_space);
    ADD(refuses_what_cannot_be_stacked);
}
