/* compose and vector_index_selection_cast. */
#include "support/images.h"

START_TEST(interleaves_its_inputs)
{
    vxg_image *out = RUN("compose in1=@in1 in2=@in0", IMAGE(VXG_I16, "2x2", 1, 2, 3, 4),
                         IMAGE(VXG_I16, "2x2", -1, -2, -3, -4));
    assert_same(out, IMAGE(VXG_I16, "2x2:3", 1, -1, 1, 2, -2, 2, 3, -3, 3, 4, -4, 4));
}
END_TEST

START_TEST(selects_and_converts)
{
    vxg_image *in = IMAGE(VXG_F32, "2:3", 1, 2.5, 3, 4, 500, 6);
    assert_same(RUN("vector_index_selection_cast index=1 output_pixel_type=u8", in),
                IMAGE(VXG_U8, "2", 2, 255));
}
END_TEST

START_TEST(selecting_undoes_composing)
{
    static const char *const shapes[] = {"37", "5x3", "3x2x2", "2x1x3x2"};
    vxg_info info = shape_info(VXG_U8 + _i, shapes[_i % 4]);
    vxg_image *a = random_image(info, 1), *b = random_image(info, 2),
              *both = RUN("compose in1=@in1", a, b);
    assert_same(RUN("vector_index_selection_cast", both), a);
    assert_same(RUN("vector_index_selection_cast 1", both), b);
}
END_TEST

START_TEST(takes_up_to_256_inputs)
{
    vxg_image *in = IMAGE(VXG_U8, "2", 0, 1);
    vxg_filter *last = BUILD("compose", in);
    for (int input = 1; input < VXG_MAX_INPUTS; input++)
        assert_ok(vxg_connect(last, input,
                              vxg_add_image(pipeline_of(last), IMAGE(VXG_U8, "2", input, 1)), 0));
    vxg_image *out = updated_output(last);
    for (int sample = 0; sample < 2 * VXG_MAX_INPUTS; sample++)
        ck_assert(sample_at(out, sample) == (sample < VXG_MAX_INPUTS ? sample : 1));
}
END_TEST

START_TEST(refuses_gaps_and_missing_components)
{
    vxg_image *in = IMAGE(VXG_U8, "1", 0);
    assert_fails(TRY_RUN("compose in2=@in0", in), VXG_ERROR_ARGUMENT, "in1 is not connected");
    assert_fails(TRY_RUN("compose in1=@in1", in, IMAGE(VXG_I8, "1", 0)), VXG_ERROR_MISMATCH,
                 "cast one");
    assert_fails(TRY_RUN("vector_index_selection_cast 1", in), VXG_ERROR_ARGUMENT,
                 "beyond the last");
}
END_TEST

TESTS(components)
{
    ADD_FOR_DEVICES(interleaves_its_inputs);
    ADD_FOR_DEVICES(selects_and_converts);
    ADD_LOOP(selecting_undoes_composing, 10);
    ADD_FOR_DEVICES(takes_up_to_256_inputs);
    ADD(refuses_gaps_and_missing_components);
}
