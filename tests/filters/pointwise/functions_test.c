#include "support/images.h"

#include <math.h>

START_TEST(truncates_and_saturates_integers)
{
    vxg_image *in = IMAGE(VXG_I16, "5", -32768, -3, 0, 8, 200);
    assert_values(RUN("abs", in), -32768, 3, 0, 8, 200);
    assert_values(RUN("sqrt", in), 0, 0, 0, 2, 14);
    assert_values(RUN("square", in), 32767, 9, 0, 64, 32767);
    assert_values(RUN("exp", in), 0, 0, 1, 2980, 32767);
    assert_values(RUN("log", in), 0, 0, -32768, 2, 5);
    assert_values(RUN("not", in), 0, 0, 1, 0, 0);
}
END_TEST

START_TEST(inverse_functions_undo_each_other)
{
    vxg_image *in = random_image_between(shape_info(VXG_F64, "31x3:2"), 1, -20, 20);
    assert_close(RUN("exp ! log", in), in, 1e-14);
    assert_same(RUN("square ! sqrt", in), RUN_ON("cpu", "abs", in));
}
END_TEST

START_TEST(a_chain_is_one_kernel)
{
    vxg_filter *last =
        BUILD("shift_scale shift=-1 scale=2 ! abs ! sqrt ! clamp lower_bound=0.5 upper_bound=3",
              IMAGE(VXG_F32, "5", -1, 1, 1.5, 100, NAN));
    assert_values(updated_output(last), 2, 0.5, 1, 3, NAN);
    ck_assert_int_eq(vxg_pipeline_count(pipeline_of(last), VXG_LAUNCHES), 1);
}
END_TEST

TESTS(functions)
{
    ADD_FOR_DEVICES(truncates_and_saturates_integers);
    ADD_FOR_DEVICES(inverse_functions_undo_each_other);
    ADD_ON("sim cuda", a_chain_is_one_kernel, 1);
}
