#include "support/images.h"

static vxg_image *blob(double width)
{
    return RUN_ON(
        "cpu",
        formatted("constant size=15,15 ! expression '100 * exp(-sum(square(index - 7)) / %g)'",
                  width));
}

/* ITK slows the flow by the square of the radius. */
START_TEST(flows_only_towards_the_class_of_the_mean)
{
    vxg_image *in = blob(20);
    const char *text = "binary_min_max_curvature_flow time_step=0.4 number_of_iterations=1";
    vxg_image *flowed = RUN("curvature_flow time_step=0.1 number_of_iterations=1 ! cast f32", in);
    assert_close(RUN(formatted("%s threshold=-1", text), in), RUN("maximum in1=@in1", in, flowed),
                 1e-5);
    assert_close(RUN(formatted("%s threshold=101", text), in), RUN("minimum in1=@in1", in, flowed),
                 1e-5);
}
END_TEST

/* On a paraboloid the ball's mean lies above that of the tangents' ends, so the voxel may fall. On
 * the flank of a ridge that bends more steeply across, it lies below. */
START_TEST(compares_the_mean_with_the_tangents)
{
    const char *surface = "constant size=9,9 ! expression 'x = index[0] - 4; y = index[1] - 4; 50 "
                          "* x - %d * x * x - y * y'";
    const char *flow = "min_max_curvature_flow time_step=0.4 number_of_iterations=1";
    const int centre = 40;
    ck_assert_double_eq_tol(sample_at(RUN(flow, RUN(formatted(surface, 1))), centre), -0.2, 1e-6);
    ck_assert_double_eq(sample_at(RUN(flow, RUN(formatted(surface, 5))), centre), 0);
}
END_TEST

START_TEST(refuses_an_unstable_step)
{
    assert_fails(TRY_RUN("min_max_curvature_flow time_step=2.1", blob(9)), VXG_ERROR_ARGUMENT,
                 "at most 2,");
}
END_TEST

TESTS(min_max)
{
    ADD(flows_only_towards_the_class_of_the_mean);
    ADD(compares_the_mean_with_the_tangents);
    ADD(refuses_an_unstable_step);
}
