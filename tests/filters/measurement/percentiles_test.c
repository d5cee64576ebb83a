#include "support/images.h"

#include <math.h>
#include <stdlib.h>

#define PERCENTILES(text, ...) updated_column(BUILD("percentiles " text, __VA_ARGS__), "value")

START_TEST(interpolates_inside_a_mask)
{
    vxg_image *in = IMAGE(VXG_F32, "3x2", 40, NAN, -10, 20, 0, 1000);
    vxg_image *mask = IMAGE(VXG_U8, "3x2", 1, 1, 2, 1, 255, 0);
    assert_values(PERCENTILES("50,0,100,62.5,12.5", in), 20, -10, 1000, 30, -5);
    assert_values(PERCENTILES("50,100 in1=@in1", in, mask), 10, 40);
    assert_values(PERCENTILES("in1=@in1", in, IMAGE(VXG_U8, "3x2", 0, 1, 0, 0, 0, 0)), NAN);
    assert_values(RUN("clip_to_percentiles lower_percent=50 upper_percent=100 in1=@in1", in, mask),
                  40, NAN, 10, 20, 10, 40);
}
END_TEST

START_TEST(feeds_parameters_and_refuses_nonsense)
{
    vxg_image *in = IMAGE(VXG_I16, "4", 7, -32768, 0, 32767);
    assert_values(RUN("percentiles 50,0,100 name=p , @in0 ! expression 'high - low' low=@p.first "
                      "high=@p.last output_pixel_type=f64",
                      in),
                  32763.5, 32763.5, 32763.5, 32763.5);
    assert_values(RUN("clip_to_percentiles 50 upper_percent=100", in), 7, 4, 4, 32767);
    assert_values(RUN("clip_to_percentiles 0 upper_percent=50 output_pixel_type=f32", in), 3.5,
                  -32768, 0, 3.5);
    assert_values(PERCENTILES("0,25,50,75", IMAGE(VXG_F64, "3", INFINITY, -INFINITY, 1)), -INFINITY,
                  -INFINITY, 1, INFINITY);
    assert_fails(TRY_RUN("percentiles 101", in), VXG_ERROR_ARGUMENT, "percents");
    assert_fails(TRY_RUN("clip_to_percentiles 60 upper_percent=40", in), VXG_ERROR_ARGUMENT,
                 "lower_percent");
    assert_fails(TRY_RUN("percentiles in1=@in1", in, random_image(shape_info(VXG_U8, "4:2"), 1)),
                 VXG_ERROR_MISMATCH, "must have one");
}
END_TEST

static int by_value(const void *a, const void *b)
{
    return (*(const double *)a > *(const double *)b) - (*(const double *)a < *(const double *)b);
}

START_TEST(agrees_with_sorting)
{
    static const vxg_type types[] = {VXG_F32, VXG_F64, VXG_U8,  VXG_I8,  VXG_U16,
                                     VXG_I16, VXG_U32, VXG_I32, VXG_U64, VXG_I64};
    enum { SAMPLES = 8 * 9000 + 1 };
    vxg_image *in = random_image(shape_info(types[_i], formatted("%d", SAMPLES)), 5);
    double *all = test_memory(SAMPLES * sizeof *all);
    for (int i = 0; i < SAMPLES; i++)
        all[i] = sample_at(in, i);
    qsort(all, SAMPLES, sizeof *all, by_value);
    assert_values(PERCENTILES("0,12.5,50,50,100", in), all[0], all[9000], all[36000], all[36000],
                  all[72000]);
}
END_TEST

TESTS(percentiles)
{
    ADD_FOR_DEVICES(interpolates_inside_a_mask);
    ADD(feeds_parameters_and_refuses_nonsense);
    ADD_ON("cpu cuda", agrees_with_sorting, 10);
    ADD_ON("sim", agrees_with_sorting, 2);
}
