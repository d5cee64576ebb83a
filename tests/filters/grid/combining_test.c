/* The filters of the grid family that take several images. */
#include "support/oblique.h"

START_TEST(pastes_a_box)
{
    vxg_image *in = IMAGE(VXG_I16, "3x2", 1, 2, 3, 4, 5, 6);
    vxg_image *other = IMAGE(VXG_I16, "2x2", 10, 20, 30, 40);
    assert_values(RUN("paste 2,1 in1=@in1 source_index=0,1 destination_index=1,0", in, other), 1,
                  30, 40, 4, 5, 6);
    assert_values(RUN("paste 2 in1=@in1 destination_index=-1,1", in, other), 1, 2, 3, 20, 5, 6);
    assert_values(RUN("paste 2 in1=@in1 destination_index=3,0", in, other), 1, 2, 3, 4, 5, 6);
    assert_values(RUN("paste 1,2 constant=9 destination_index=1,0", in), 1, 9, 3, 4, 9, 6);
    assert_values(RUN("paste 2,1 in1=@in0 destination_index=1,0", in), 1, 1, 2, 4, 5, 6);
    assert_values(RUN("flip 1 name=a ! paste 2,1 in1=@a destination_index=1,0", in), 6, 6, 5, 3, 2,
                  1);
    assert_values(in, 1, 2, 3, 4, 5, 6);
}

START_TEST(pastes_a_source_of_fewer_axes)
{
    vxg_image *in = IMAGE(VXG_I16, "3x2", 1, 2, 3, 4, 5, 6), *line = IMAGE(VXG_I16, "2", 10, 20);
    assert_values(RUN("paste 2 in1=@in1", in, line), 10, 20, 3, 4, 5, 6);
    assert_values(RUN("paste 2 in1=@in1 destination_skip_axes=1,0", in, line), 10, 2, 3, 20, 5, 6);
}

START_TEST(joins_along_a_new_axis)
{
    vxg_image *a = IMAGE(VXG_I16, "2", 1, 2), *b = IMAGE(VXG_I16, "2", 3, 4);
    const char *text = "join_series in1=@in1 in2=@in0 spacing=2.5 origin=-1";
    vxg_image *out = RUN(text, a, b);
    assert_values(out, 1, 2, 3, 4, 1, 2);
    assert_info(out, size, 2, 3);
    assert_info(out, spacing, 1, 2.5);
    assert_info(out, origin, 0, -1);
    assert_region_agrees(BUILD(text, a, b), ((int64_t[]){1, 1}), ((int64_t[]){1, 2}));
    assert_region_agrees(BUILD(text, a, b), ((int64_t[]){0, 1}), ((int64_t[]){2, 1}));
}

START_TEST(changes_only_the_information)
{
    vxg_image *in = IMAGE(VXG_I16, "3x2", 1, 2, 3, 4, 5, 6);
    vxg_image *reference = random_image(oblique_info(VXG_F32, "5x5"), 1);
    vxg_image *out = RUN("change_information in1=@in1 output_origin=7,8", in, reference);
    assert_values(out, 1, 2, 3, 4, 5, 6);
    assert_info(out, spacing, 1, 2);
    assert_info(out, origin, 7, 8);
    assert_info(out, direction[0], 0.8, -0.6);
    out = RUN("change_information 2,4 output_direction=0,-1,1,0 center_image=1", in);
    assert_info(out, origin, 2, -2);
}

START_TEST(refuses_inputs_that_do_not_fit)
{
    vxg_image *in = random_image(shape_info(VXG_U8, "3x2"), 1);
    vxg_image *colour = random_image(shape_info(VXG_U8, "3x2:3"), 1);
    vxg_image *volume = random_image(shape_info(VXG_U8, "3x2x2"), 1);
    assert_fails(TRY_RUN("paste", in), VXG_ERROR_ARGUMENT, "connect in1 or set constant");
    assert_fails(TRY_RUN("paste 3 in1=@in0", in), VXG_ERROR_ARGUMENT, "source_size=3");
    assert_fails(TRY_RUN("paste in1=@in1", in, colour), VXG_ERROR_MISMATCH, "components");
    assert_fails(TRY_RUN("paste in1=@in1", in, volume), VXG_ERROR_MISMATCH, "has 3 axes");
    assert_fails(TRY_RUN("join_series in1=@in1", in, colour), VXG_ERROR_MISMATCH, "components");
    assert_fails(TRY_RUN("join_series in2=@in0", in), VXG_ERROR_ARGUMENT, "in1 is not connected");
    assert_fails(TRY_RUN("change_information in1=@in1", in, volume), VXG_ERROR_MISMATCH,
                 "dimension");
    assert_fails(TRY_RUN("change_information output_direction=1,0,0", in), VXG_ERROR_ARGUMENT,
                 "output_direction has 3 values");
    assert_fails(TRY_RUN("change_information output_direction=1,2,2,4", in), VXG_ERROR_ARGUMENT,
                 "output_direction is a singular");
}

TESTS(grid_combining)
{
    ADD_FOR_DEVICES(pastes_a_box);
    ADD_FOR_DEVICES(pastes_a_source_of_fewer_axes);
    ADD_FOR_DEVICES(joins_along_a_new_axis);
    ADD_FOR_DEVICES(changes_only_the_information);
    ADD(refuses_inputs_that_do_not_fit);
}
