#include "support/images.h"

#include <math.h>

/* The middle voxel of a chain's result, for a formula of the point p around that voxel. */
static vxg_image *at_centre(const char *type, int dimension, const char *formula, const char *chain)
{
    vxg_image *in =
        RUN_ON("cpu", formatted("constant size=3 dimension=%d spacing=%s output_pixel_type=%s ! "
                                "expression 'p = (index - 1) * spacing; %s'",
                                dimension, dimension == 3 ? "1,2,0.5" : "1,2", type, formula));
    return region_of(RUN(chain, in), (int64_t[]){1, 1, 1}, (int64_t[]){1, 1, 1});
}

/* A quadric with these second derivatives along three oblique axes at right angles. */
static const char *quadric(double a, double b, double c)
{
    return formatted("(%.17g * square(sum(p * [1, 2, 2])) + %.17g * square(sum(p * [2, 1, -2])) + "
                     "%.17g * square(sum(p * [2, -2, 1]))) / 18",
                     a, b, c);
}

START_TEST(differentiates_a_quadric_exactly)
{
    vxg_image *got = at_centre(
        "f32", 3,
        "p[0] * (p[0] + 3 * p[1] - 4 * p[2]) + p[1] * (5 * p[2] - p[1]) + 3 * p[2] * p[2]",
        "hessian");
    assert_values(got, 2, 3, -4, -2, 5, 6);
    ck_assert_int_eq(vxg_image_info(got)->kind, VXG_KIND_SYMMETRIC_TENSOR);
}
END_TEST

START_TEST(keeps_all_digits_of_close_eigenvalues)
{
    static const double cases[][3] = {{1, -2, 3}, {0, -9, -9}, {0.5, 4, 4.00001},
                                      {2, 2, 2},  {0, 0, 0},   {0, -1, 1}};
    for (int i = 0; i < COUNT(cases); i++) {
        const double *e = cases[i];
        const char *formula = quadric(e[2], e[0], e[1]);
        assert_values_close(at_centre("f32", 3, formula, "hessian_eigenvalues"), 1e-5, e[0], e[1],
                            e[2]);
        assert_values_close(at_centre("f64", 3, formula, "hessian_eigenvalues"), 1e-13, e[0], e[1],
                            e[2]);
    }
    assert_values_close(at_centre("f32", 3, quadric(1, -2, 3), "hessian_eigenvalues order=value"),
                        1e-5, -2, 1, 3);
    assert_values_close(at_centre("f32", 3, quadric(1e30, 2e30, 3e30), "hessian_eigenvalues"), 1e25,
                        1e30, 2e30, 3e30);
    assert_values_close(at_centre("f32", 2, "2 * p[0] * p[1] - p[0] * p[0] / 2 - p[1] * p[1] / 2",
                                  "hessian_eigenvalues"),
                        1e-6, 1, -3);
}
END_TEST

START_TEST(gives_frangis_measure)
{
    const char *tube = quadric(1, -4, -8);
    const double wanted = (1 - exp(-0.5)) * exp(-2 / 32.0) * (1 - exp(-81 / 50.0));
    assert_values_close(at_centre("f32", 3, tube, "objectness_measure"), 1e-5, 8 * wanted);
    assert_values_close(at_centre("f32", 3, tube, "objectness_measure scale_objectness_measure=0"),
                        1e-6, wanted);
    assert_values(at_centre("f32", 3, tube, "objectness_measure bright_object=0"), 0);
    assert_values(at_centre("f32", 3, tube, "objectness_measure object_dimension=0"), 0);
    assert_values_close(at_centre("f32", 3, tube, "objectness_measure object_dimension=2 gamma=0"),
                        1e-5, 8 * exp(-0.5));
    assert_values(at_centre("f32", 3, "7", "objectness_measure"), 0);
    assert_values(at_centre("f32", 3, "p[0] > 0 ? nan : 1", "objectness_measure"), NAN);
    assert_fails(TRY_RUN("objectness_measure object_dimension=2", IMAGE(VXG_U8, "1x1", 1)),
                 VXG_ERROR_ARGUMENT, "must be below the image's 2");
}
END_TEST

/* A tube whose profile is a Gaussian answers most at that Gaussian's width, with two eigenvalues of
 * a quarter of its height. */
START_TEST(finds_the_width_of_each_vessel)
{
    vxg_image *in = RUN_ON(
        "cpu",
        "constant size=80,41,1 ! expression 'y = square(index[1] - 20); "
        "40 * (exp(-(square(index[0] - 15) + y) / 8) + exp(-(square(index[0] - 55) + y) / 32))'");
    vxg_filter *filter = BUILD("vesselness sigmas=1,2,4,8 gamma=10", in);
    vxg_image *measure = updated_output(filter);
    for (int i = 0; i < 2; i++) {
        const int centre = 20 * 80 + 15 + 40 * i;
        ck_assert_double_eq_tol(sample_at(measure, centre), (1 - exp(-2)) * (1 - exp(-1)), 0.02);
        ck_assert_double_eq(sample_at(vxg_output(filter, 1), centre), 2 + 2 * i);
    }
    ck_assert_double_lt(sample_at(measure, 20 * 80 + 32), 0.001);
}
END_TEST

TESTS(hessian)
{
    ADD(differentiates_a_quadric_exactly);
    ADD(keeps_all_digits_of_close_eigenvalues);
    ADD_FOR_DEVICES(gives_frangis_measure);
    ADD(finds_the_width_of_each_vessel);
}
