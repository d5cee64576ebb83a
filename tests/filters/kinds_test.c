/* What filters do with the kind of components. tests/python/kind_cases.py tries extreme values. */
#include "support/images.h"

#include <math.h>

static vxg_image *of_kind(vxg_component_kind kind, vxg_image *image)
{
    vxg_info info = *vxg_image_info(image);
    info.kind = kind;
    return owned_image(vxg_image_with_info(image, &info));
}

#define COMPLEX(type, shape, ...) of_kind(VXG_KIND_COMPLEX, IMAGE(type, shape, __VA_ARGS__))

static const char *kind_after(const char *text, vxg_image *in)
{
    const vxg_info *info = vxg_output_info(BUILD(text, in), 0);
    ck_assert_msg(info, "%s", vxg_last_error());
    return vxg_kind_name(info->kind);
}

START_TEST(arithmetic_is_complex)
{
    vxg_type type = _i ? VXG_F64 : VXG_F32;
    vxg_image *z = COMPLEX(type, "2:2", 3, 4, -4, 0), *w = COMPLEX(type, "2:2", 1, -2, 0, 2);
    assert_values(RUN("multiply in1=@in1", z, w), 11, -2, 0, -8);
    assert_values(RUN("divide in1=@in1", z, w), -1, 2, 0, 2);
    assert_values(RUN("divide in1=@in1", z, COMPLEX(type, "2:2", 0, 0, 1, 0)),
                  vxg_type_highest(type), 0, -4, 0);
    assert_values(RUN("add 1 ! multiply 2 ! invert_intensity 1 ! shift_scale shift=1 scale=-1", z),
                  6, 8, -8, 0);
    assert_values(RUN("subtract in1=@in1 ! square", IMAGE(type, "2", 1, 2), w), -4, 0, 0, -8);
    assert_values(RUN("sqrt", z), 2, 1, 0, 2);
    assert_values(RUN("abs", z), 5, 4);
    assert_values_close(RUN("log", z), 1e-6, log(5), atan2(4, 3), log(4), M_PI);
    assert_values_close(RUN("log ! exp", z), 1e-5, 3, 4, -4, 0);
    assert_values(RUN("expression '[a * conj(a), a[1], a == -4]'", z), 25, 0, 4, 0, 16, 0, 0, 1);
}
END_TEST

START_TEST(complex_integers_are_multiplied_exactly)
{
    vxg_image *z = COMPLEX(VXG_I64, "1:2", 0x1p31 + 1, 1);
    assert_samples(RUN("multiply in1=@in0", z), int64_t, (INT64_C(1) << 62) + (INT64_C(1) << 32),
                   (INT64_C(1) << 32) + 2);
    assert_fails(TRY_RUN("divide in1=@in0", z), VXG_ERROR_ARGUMENT, "does not take complex");
}
END_TEST

START_TEST(what_needs_an_order_refuses_complex_numbers)
{
    static const char *const refusing[] = {"minimum 1",
                                           "maximum in1=@in0",
                                           "clamp",
                                           "sigmoid",
                                           "intensity_windowing",
                                           "rescale_intensity",
                                           "normalize",
                                           "median",
                                           "bilateral",
                                           "maximum_projection",
                                           "statistics",
                                           "minimum_maximum",
                                           "histogram",
                                           "shot_noise",
                                           "backward_difference_divergence",
                                           "expression 'a > 1'",
                                           "constant_pad constant=1",
                                           "resample default_pixel_value=1",
                                           "additive_gaussian_noise mean=1",
                                           "change_information kind=vector ! multiply in1=@in0"};
    vxg_image *z = of_kind(VXG_KIND_COMPLEX, random_image(shape_info(VXG_F32, "3x3:2"), 1));
    for (int i = 0; i < COUNT(refusing); i++) {
        vxg_status status = TRY_RUN(refusing[i], z);
        ck_assert_msg(status != VXG_OK, "%s takes complex numbers", refusing[i]);
        assert_fails(status, status, "complex");
    }
}
END_TEST

START_TEST(the_kind_stays_while_the_components_do)
{
    static const char *const keeping[] = {"cast f64",
                                          "flip",
                                          "discrete_gaussian",
                                          "resample interpolator=bspline",
                                          "mean_projection",
                                          "wrap_pad",
                                          "join_series",
                                          "multiply 2",
                                          "smoothing_recursive_gaussian"};
    static const char *const shapes[] = {"5x5:5", "5x5:2", "5x5:4", "5x5:6"};
    for (int kind = 0; kind < COUNT(shapes); kind++) {
        vxg_image *in = of_kind(kind, random_image(shape_info(VXG_F32, shapes[kind]), 1));
        for (int i = 0; i < COUNT(keeping); i++)
            ck_assert_str_eq(kind_after(keeping[i], in), vxg_kind_name(kind));
        ck_assert_str_eq(kind_after("vector_magnitude", in), "vector");
        ck_assert_str_eq(kind_after("expression [a[1],a[0]]", in), "vector");
        ck_assert_str_eq(kind_after("gradient_recursive_gaussian", in), "vector");
        ck_assert_str_eq(kind_after("expression [a[0],a[1],1]", in),
                         kind == VXG_KIND_COLOUR ? "colour" : "vector");
        if (kind != VXG_KIND_COMPLEX)
            ck_assert_str_eq(kind_after("rescale_intensity", in), vxg_kind_name(kind));
    }
}
END_TEST

START_TEST(a_pipeline_sets_the_kind)
{
    vxg_image *in = IMAGE(VXG_U8, "1", 3);
    ck_assert_str_eq(kind_after("label_overlay in1=@in0", IMAGE(VXG_U8, "1x1", 3)), "colour");
    ck_assert_str_eq(kind_after("expression complex(a,0)", in), "complex");
    assert_fails(TRY_RUN("compose in1=@in0 kind=colour", in), VXG_ERROR_MISMATCH,
                 "kind=colour does not fit 2 components");

    vxg_filter *last = BUILD("compose in1=@in0 ! change_information name=tag ! square", in);
    assert_values(updated_output(last), 9, 9);
    assert_ok(vxg_set_text(vxg_find(pipeline_of(last), "tag"), "kind", "complex"));
    assert_values(updated_output(last), 0, 18);
    ck_assert_int_eq(vxg_image_info(vxg_output(last, 0))->kind, VXG_KIND_COMPLEX);

    vxg_info changed = *vxg_image_info(vxg_output(last, 0));
    changed.components = 1;
    ck_assert_int_eq(vxg_image_info(owned_image(vxg_image_new(&changed)))->kind, VXG_KIND_VECTOR);
}
END_TEST

TESTS(kinds)
{
    ADD_ON("cpu sim cuda", arithmetic_is_complex, 2);
    ADD(complex_integers_are_multiplied_exactly);
    ADD(what_needs_an_order_refuses_complex_numbers);
    ADD(the_kind_stays_while_the_components_do);
    ADD(a_pipeline_sets_the_kind);
}
