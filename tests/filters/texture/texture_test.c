#include "support/images.h"

#include <math.h>

#define EQUALIZE "adaptive_histogram_equalization "

START_TEST(equalization_spaces_values_by_their_rank)
{
    vxg_image *in = IMAGE(VXG_U8, "4x1", 0, 1, 80, 2);
    assert_values(RUN(EQUALIZE "alpha=0 beta=0", in), 10, 30, 70, 50);
    assert_values(RUN(EQUALIZE "alpha=1 beta=1 radius=1", in), 0, 1, 80, 2);
    assert_values(RUN(EQUALIZE, IMAGE(VXG_F32, "2", 7, 7)), 7, 7);
}
END_TEST

START_TEST(correlation_finds_the_template_at_any_contrast)
{
    assert_values_close(RUN("normalized_correlation in1=@in1 in2=@in2",
                            IMAGE(VXG_F32, "8", 4, 4, 4, 10, 4, 6, 8, 6),
                            IMAGE(VXG_U8, "8", 1, 1, 1, 1, 0, 1, 1, 0),
                            IMAGE(VXG_U8, "3", 0, 1, 0)),
                        1e-12, 0, 0, -0.5, 1, 0, 0, 1, 0);
}
END_TEST

START_TEST(a_ramp_has_the_dimension_two)
{
    assert_values_close(RUN("stochastic_fractal_dimension", IMAGE(VXG_F32, "5x1", 0, 3, 6, 9, 12)),
                        1e-5, 2, 2, 2, 2, 2);
    assert_values_close(RUN("stochastic_fractal_dimension in1=@in1",
                            IMAGE(VXG_F32, "5x1", 0, 3, 6, 9, 99),
                            IMAGE(VXG_U8, "5x1", 1, 1, 1, 1, 0)),
                        1e-5, 2, 2, 2, 2, 0);
    ck_assert(
        isnan(sample_at(RUN("stochastic_fractal_dimension", IMAGE(VXG_U8, "3x1", 1, 1, 1)), 0)));
    ck_assert_int_eq(
        TRY_RUN("stochastic_fractal_dimension neighborhood_radius=18", IMAGE(VXG_U8, "1x1", 1)),
        VXG_ERROR_ARGUMENT);
}
END_TEST

TESTS(texture)
{
    ADD(equalization_spaces_values_by_their_rank);
    ADD(correlation_finds_the_template_at_any_contrast);
    ADD(a_ramp_has_the_dimension_two);
}
