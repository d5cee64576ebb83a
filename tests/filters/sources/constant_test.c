#include "support/images.h"

START_TEST(fills_any_grid)
{
    vxg_image *made = RUN("constant -9007199254740993 size=1,2 spacing=2,3 origin=-4 components=2 "
                          "direction=0,-1,1,0 output_pixel_type=i64");
    const int64_t value = -9007199254740993;
    assert_samples(made, int64_t, value, value, value, value);
    const vxg_info *info = vxg_image_info(made);
    ck_assert(info->dimension == 2 && info->size[1] == 2 && info->components == 2);
    ck_assert(info->spacing[1] == 3 && info->origin[1] == -4);
    ck_assert(info->direction[0][1] == -1 && info->direction[1][0] == 1);
    assert_values(RUN("constant inf size=3 dimension=1 output_pixel_type=u8"), 255, 255, 255);
}
END_TEST

START_TEST(refuses_bad_grids)
{
    assert_fails(TRY_RUN("constant size=2,2 direction=1,0,0"), VXG_ERROR_ARGUMENT,
                 "direction has 3 values, and must have 4");
    assert_fails(TRY_RUN("constant size=2,2 direction=0,0,0,0"), VXG_ERROR_ARGUMENT, "direction");
    assert_fails(TRY_RUN("constant size=2,2 direction=1,2,2,4"), VXG_ERROR_ARGUMENT, "direction");
    assert_fails(TRY_RUN("constant size=2,2 spacing=1,1,1"), VXG_ERROR_ARGUMENT, "spacing has 3");
}
END_TEST

TESTS(constant)
{
    ADD_FOR_DEVICES(fills_any_grid);
    ADD(refuses_bad_grids);
}
