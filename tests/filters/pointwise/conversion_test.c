/* cast and shift_scale. */
#include "support/images.h"

#include <float.h>
#include <math.h>

START_TEST(floats_are_truncated_and_saturate)
{
    vxg_image *in =
        IMAGE(VXG_F32, "3x3", NAN, INFINITY, -INFINITY, -0.9, -1.9, 254.9, 256, 0x1p31, 0x1p63);
    assert_values(RUN("cast u8", in), 0, 255, 0, 0, 0, 254, 255, 255, 255);
    assert_values(RUN("cast i32", in), 0, INT32_MAX, INT32_MIN, 0, -1, 254, 256, INT32_MAX,
                  INT32_MAX);
    assert_samples(RUN("cast i64", in), int64_t, 0, INT64_MAX, INT64_MIN, 0, -1, 254, 256,
                   INT64_C(1) << 31, INT64_MAX);
    assert_samples(RUN("cast u64", IMAGE(VXG_F64, "4", -1, 0x1p63, 0x1p64 - 2048, 0x1p64)),
                   uint64_t, 0, UINT64_C(1) << 63, UINT64_MAX - 2047, UINT64_MAX);
}
END_TEST

START_TEST(integers_wrap_or_round_to_the_nearest_float)
{
    const int64_t just_past_half = (INT64_C(1) << 60) + (INT64_C(1) << 36) + 1;
    vxg_image *in = image_of_samples(shape_info(VXG_I64, "2:2"),
                                     (int64_t[]){-1, 384, INT64_MIN, just_past_half});
    assert_values(RUN("cast i8", in), -1, -128, 0, 1);
    assert_samples(RUN("cast u64", in), uint64_t, UINT64_MAX, 384, UINT64_C(1) << 63,
                   (uint64_t)just_past_half);
    assert_values(RUN("cast", in), -1, 384, -0x1p63, 0x1p60 + 0x1p37);
}
END_TEST

START_TEST(every_pair_of_types_keeps_small_values)
{
    static const char *const shapes[] = {"37", "5x3:2", "3x2x2", "2x1x3x2"};
    for (int pair = 0; pair < 100; pair++) {
        vxg_info info = shape_info(VXG_U8 + pair / 10, shapes[pair % 4]);
        vxg_image *in = RUN("cast u8", random_image_between(info, 1, 0, 127));
        vxg_image *out = RUN(formatted("cast %s ! cast %s", vxg_type_name(info.type),
                                       vxg_type_name(VXG_U8 + pair % 10)),
                             in);
        ck_assert_int_eq(vxg_image_info(out)->type, VXG_U8 + pair % 10);
        assert_close(out, in, 0);
    }
}
END_TEST

START_TEST(shifts_then_scales_and_saturates)
{
    assert_values(RUN("shift_scale shift=-10 scale=1.5", IMAGE(VXG_U8, "4", 0, 11, 13, 255)), 0, 1,
                  4, 255);
    assert_values(
        RUN("shift_scale scale=-0.5 output_pixel_type=i8", IMAGE(VXG_U16, "3", 3, 256, 65535)), -1,
        -128, -128);
    assert_values(RUN("shift_scale scale=1e30", IMAGE(VXG_F32, "4", NAN, INFINITY, -1e30, 0)), NAN,
                  FLT_MAX, -FLT_MAX, 0);
    vxg_image *extremes =
        image_of_samples(shape_info(VXG_I64, "3"), (int64_t[]){INT64_MIN, INT64_MAX, 5});
    assert_samples(RUN("shift_scale scale=-2", extremes), int64_t, INT64_MAX, INT64_MIN, -10);
}
END_TEST

START_TEST(scales_integers_in_double_precision)
{
    assert_values(RUN("shift_scale shift=1", IMAGE(VXG_I32, "1", 2000000001)), 2000000002);
    assert_values(RUN("shift_scale scale=0.99999999999", IMAGE(VXG_U8, "1", 100)), 99);
}
END_TEST

TESTS(conversion)
{
    ADD_FOR_DEVICES(floats_are_truncated_and_saturate);
    ADD_FOR_DEVICES(integers_wrap_or_round_to_the_nearest_float);
    ADD(every_pair_of_types_keeps_small_values);
    ADD_FOR_DEVICES(shifts_then_scales_and_saturates);
    ADD(scales_integers_in_double_precision);
}
