#include "support/images.h"

#include <math.h>

START_TEST(draws_a_gaussian_and_a_wave)
{
    assert_values_close(RUN("gaussian_source size=3,1 spacing=2 mean=2,0 sigma=2 scale=10"), 1e-6,
                        10 * exp(-0.5), 10, 10 * exp(-0.5));
    assert_values_close(RUN("gaussian_source size=1,1 mean=0 sigma=2,3 scale=1 normalized=1"), 1e-8,
                        1 / (12 * M_PI));
    assert_values_close(RUN("gabor_source size=3,1 mean=0,1 sigma=2,1 frequency=0.25"), 1e-7,
                        exp(-0.5), 0, -exp(-1));
    assert_fails(TRY_RUN("gabor_source size=3,3 mean=1,2,3"), VXG_ERROR_ARGUMENT,
                 "mean has 3 values");
}
END_TEST

START_TEST(draws_grid_lines)
{
    assert_values_close(
        RUN("grid_source size=4,2 sigma=0.1 grid_spacing=2 grid_offset=1,0 scale=7"), 1e-6, 0, 0, 0,
        0, 7, 0, 7, 0);
    assert_values_close(
        RUN("grid_source size=2,2 sigma=1 grid_spacing=99 which_dimensions=1,0 scale=1"), 1e-7, 0,
        1 - exp(-0.5), 0, 1 - exp(-0.5));
}
END_TEST

START_TEST(gives_points_in_space)
{
    assert_values(RUN("physical_point_source size=2,2 origin=10,20 spacing=2,3 direction=0,-1,1,0"),
                  10, 20, 10, 22, 7, 20, 7, 22);
}
END_TEST

TESTS(patterns)
{
    ADD(draws_a_gaussian_and_a_wave);
    ADD(draws_grid_lines);
    ADD(gives_points_in_space);
}
