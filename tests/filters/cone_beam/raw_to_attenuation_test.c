#include "support/images.h"

#include <math.h>

START_TEST(follows_the_law_of_attenuation)
{
    vxg_image *counts = IMAGE(VXG_U16, "3x1x2", 110, 60, 7, 20, 0, 9);
    vxg_image *flat = IMAGE(VXG_F32, "3x1", 110, 220, 5),
              *dark = IMAGE(VXG_U16, "3x1x1", 10, 20, 5);
    /* The third pixel is dead, and a count below the dark field counts as 1 above it. */
    assert_values_close(RUN("raw_to_attenuation in1=@in1 in2=@in2", counts, flat, dark), 1e-6, 0,
                        log(5), 0, log(10), log(200), 0);
    assert_values_close(RUN("raw_to_attenuation i0=105 i_dark=5 least_count=4", counts), 1e-6,
                        log(100.0 / 105), log(100.0 / 55), log(25), log(100.0 / 15), log(25),
                        log(25));
}
END_TEST

START_TEST(fractions_of_the_flat_field_are_not_raised_to_one_count)
{
    vxg_image *fractions = IMAGE(VXG_F32, "4x1", 1, 0.5, 0.001, 0);
    assert_values_close(RUN("raw_to_attenuation i0=1", fractions), 1e-5, 0, log(2), log(1000),
                        log(65535));
}
END_TEST

START_TEST(refuses_fields_that_do_not_fit)
{
    vxg_image *counts = IMAGE(VXG_U16, "2x1x2", 1, 2, 3, 4);
    assert_fails(TRY_RUN("raw_to_attenuation in2=@in1", counts, counts), VXG_ERROR_MISMATCH,
                 "the dark field in2 must be one view of 2 x 1");
    assert_fails(TRY_RUN("raw_to_attenuation i0=0", counts), VXG_ERROR_ARGUMENT, "greater");
}
END_TEST

TESTS(raw_to_attenuation)
{
    ADD_FOR_DEVICES(follows_the_law_of_attenuation);
    ADD_FOR_DEVICES(fractions_of_the_flat_field_are_not_raised_to_one_count);
    ADD(refuses_fields_that_do_not_fit);
}
