#include "support/images.h"

#include <math.h>

#define N4 "n4_bias_field_correction "
#define BRIEF N4 "maximum_number_of_iterations=3,2 convergence_threshold=0 "
/* Two tissues in cubes of 3 voxels, and the logarithm of a bias. */
#define TISSUES "expression 'floor(index[0] / 3) % 2 == floor(index[1] / 3) % 2 ? 90 : 150'"
#define BIAS "(0.3 * index[0] / size[0] - 0.2 * square(index[1] / size[1]))"

static vxg_image *made(const char *size, const char *chain)
{
    return RUN_ON("cpu", formatted("constant size=%s ! %s", size, chain));
}

static vxg_image *biased(const char *size)
{
    return made(size, TISSUES " ! expression 'a * exp(" BIAS ")'");
}

static vxg_image *field_of(vxg_filter *filter)
{
    assert_ok(vxg_update(filter));
    return vxg_output(filter, 1);
}

/* A field is found but for a constant. */
static double error_of(vxg_image *field)
{
    return updated_measurement(
        build_pipeline("cpu", "expression 'a - " BIAS "' ! statistics", field, NULL), "sigma");
}

START_TEST(finds_a_known_bias)
{
    vxg_image *in = biased("30,24,5");
    vxg_filter *filter = BUILD(N4 "maximum_number_of_iterations=30,10", in);
    vxg_image *field = field_of(filter);
    ck_assert_double_gt(error_of(made("30,24,5", "cast f32")), 0.1);
    ck_assert_double_lt(error_of(field), 0.01);
    assert_close(vxg_output(filter, 0),
                 RUN_ON("cpu", "expression 'a / exp(b)' in1=@in1", in, field), 1e-4);
    ck_assert_double_eq(updated_measurement(filter, "current_level"), 1);
    ck_assert_double_lt(updated_measurement(filter, "elapsed_iterations"), 10);
    ck_assert_double_lt(updated_measurement(filter, "current_convergence_measurement"), 0.001);
}
END_TEST

/* The columns are long enough for several segments in a span. */
START_TEST(fits_to_a_shrunken_image_and_corrects_the_full_one)
{
    vxg_filter *filter = BUILD(N4 "shrink_factors=4,2,9", biased("75,301,1"));
    ck_assert_double_lt(error_of(field_of(filter)), 0.01);
    ck_assert_int_eq(vxg_image_info(vxg_output(filter, 0))->size[1], 301);
}
END_TEST

START_TEST(keeps_the_spline_when_it_refines_it)
{
    vxg_image *in = biased("19,14,6");
    const char *text = formatted(N4 "spline_order=%d number_of_control_points=7,8,6 "
                                    "maximum_number_of_iterations=2",
                                 _i + 1);
    assert_close(field_of(BUILD(formatted("%s,0,0", text), in)), field_of(BUILD(text, in)), 1e-6);
}
END_TEST

START_TEST(leaves_out_what_is_masked_or_has_no_logarithm)
{
    vxg_image *in = biased("20,16");
    vxg_image *mask = made("20,16", "expression 'index[0] < 4 ? 0 : 1 + index[1] % 2'");
    vxg_image *spoiled =
        RUN("expression 'x = index[0]; x == 0 ? 0 : x == 1 ? -5 : x == 2 ? nan : x == 3 ? inf : a'",
            in);
    vxg_image *wanted = field_of(BUILD(BRIEF "in1=@in1", in, mask));
    vxg_filter *filter = BUILD(BRIEF, spoiled);
    assert_same(field_of(filter), wanted);
    ck_assert(sample_at(vxg_output(filter, 0), 0) == 0 && sample_at(vxg_output(filter, 0), 1) < 0);
    ck_assert(isnan(sample_at(vxg_output(filter, 0), 2)));
    assert_same(RUN(BRIEF "in1=@in1 mask_label=2 use_mask_label=0", in, mask),
                RUN(BRIEF "in1=@in1", in, mask));
    assert_same(RUN(BRIEF "in1=@in1 mask_label=2", in, mask),
                RUN(BRIEF "in1=@in1", in, RUN("expression 'a > 1'", mask)));
}
END_TEST

START_TEST(leaves_a_constant_image_as_it_is)
{
    assert_values(RUN(N4, IMAGE(VXG_U8, "3x2", 7, 7, 7, 7, 0, 7)), 7, 7, 7, 7, 0, 7);
    assert_values(RUN(N4, IMAGE(VXG_F64, "1x1", 0.1)), 0.1);
}
END_TEST

START_TEST(refuses_to_fit_to_nothing)
{
    vxg_image *in = IMAGE(VXG_F32, "2x2x1", 0, -1, NAN, 3);
    assert_fails(TRY_RUN(BRIEF "in1=@in1", in, IMAGE(VXG_F32, "2x2x1", 0, 0, 0, 0)),
                 VXG_ERROR_ARGUMENT, "the mask in1 selects no voxel");
    assert_fails(TRY_RUN(BRIEF "in1=@in1", in, IMAGE(VXG_F32, "2x2x1", 1, 1, 1, 0)),
                 VXG_ERROR_ARGUMENT, "no voxel to fit is positive");
    assert_fails(TRY_RUN(N4 "number_of_control_points=3", in), VXG_ERROR_ARGUMENT,
                 "must be above spline_order=3");
    assert_fails(TRY_RUN(N4 "number_of_control_points=9000", in), VXG_ERROR_ARGUMENT,
                 "control points, and may have");
}
END_TEST

TESTS(n4)
{
    ADD_FOR_DEVICES(finds_a_known_bias);
    ADD_FOR_DEVICES(fits_to_a_shrunken_image_and_corrects_the_full_one);
    ADD_LOOP(keeps_the_spline_when_it_refines_it, 5);
    ADD(leaves_out_what_is_masked_or_has_no_logarithm);
    ADD(leaves_a_constant_image_as_it_is);
    ADD_FOR_DEVICES(refuses_to_fit_to_nothing);
}
