#include "support/images.h"

#include <math.h>

/* The four measurements, in order. */
static vxg_image *compared(const char *options, vxg_image *a, vxg_image *b)
{
    vxg_filter *last = BUILD(formatted("compare in1=@in1 %s", options), a, b);
    return IMAGE(VXG_F64, "4", updated_measurement(last, "rmse"),
                 updated_measurement(last, "mean_absolute"),
                 updated_measurement(last, "maximum_absolute"), updated_measurement(last, "psnr"));
}

START_TEST(gives_known_answers_without_wrapping)
{
    vxg_image *a = IMAGE(VXG_U8, "2:2", 0, 255, 7, 7), *b = IMAGE(VXG_U8, "2:2", 3, 251, 7, 7);
    assert_values_close(compared("", a, b), 1e-12, 2.5, 1.75, 4, 20 * log10(255 / 2.5));
    assert_values_close(compared("peak=25", a, b), 1e-12, 2.5, 1.75, 4, 20);
    assert_values(compared("", a, a), 0, 0, 0, INFINITY);
}
END_TEST

START_TEST(the_peak_of_floats_is_their_range)
{
    assert_values_close(compared("", IMAGE(VXG_F32, "2", -3, 5), IMAGE(VXG_F32, "2", -4, 6)), 1e-12,
                        1, 1, 1, 20);
}
END_TEST

START_TEST(a_nan_spoils_every_measurement_and_large_floats_none)
{
    vxg_image *zeros = IMAGE(VXG_F32, "3", 0, 0, 0);
    assert_values(compared("", IMAGE(VXG_F32, "3", 1, NAN, 2), zeros), NAN, NAN, NAN, NAN);
    assert_values(compared("peak=1", IMAGE(VXG_F32, "3", 1, INFINITY, 2), zeros), INFINITY,
                  INFINITY, INFINITY, -INFINITY);
    ck_assert(sample_at(compared("", IMAGE(VXG_F32, "1", 0x1p127), IMAGE(VXG_F32, "1", -0x1p127)),
                        0) == 0x1p128);
}
END_TEST

START_TEST(differences_of_64_bit_integers_are_exact)
{
    vxg_info info = shape_info(VXG_I64, "1");
    vxg_image *highest = image_of_samples(info, &(int64_t){INT64_MAX});
    ck_assert(sample_at(compared("", image_of_samples(info, &(int64_t){INT64_MAX - 1}), highest),
                        2) == 1);
    ck_assert(sample_at(compared("", image_of_samples(info, &(int64_t){INT64_MIN}), highest), 2) ==
              0x1p64);
    info.type = VXG_U64;
    ck_assert(sample_at(compared("", image_of_samples(info, &(uint64_t){UINT64_MAX - 3}),
                                 image_of_samples(info, &(uint64_t){UINT64_MAX})),
                        2) == 3);
}
END_TEST

START_TEST(every_sample_of_a_large_image_counts)
{
    static const struct {
        vxg_type a, b;
        const char *shape;
    } cases[] = {{VXG_F32, VXG_F32, "101x67x11"}, {VXG_I16, VXG_U8, "16385"}};
    vxg_image *a = random_image(shape_info(cases[_i].a, cases[_i].shape), 1);
    vxg_image *b = random_image(shape_info(cases[_i].b, cases[_i].shape), 2);
    const double *x = vxg_image_read(RUN_ON("cpu", "cast f64", a), VXG_F64);
    const double *y = vxg_image_read(RUN_ON("cpu", "cast f64", b), VXG_F64);
    double squares = 0, absolutes = 0, largest = 0,
           count = (double)vxg_info_samples(vxg_image_info(a));
    for (int64_t i = 0; i < (int64_t)count; i++) {
        squares += (x[i] - y[i]) * (x[i] - y[i]);
        absolutes += fabs(x[i] - y[i]);
        largest = fmax(largest, fabs(x[i] - y[i]));
    }
    assert_values_close(compared("peak=1", a, b), 1e-8, sqrt(squares / count), absolutes / count,
                        largest, -10 * log10(squares / count));
}
END_TEST

START_TEST(takes_any_two_types)
{
    for (vxg_type other = VXG_U8; other <= VXG_F64; other++)
        assert_values_close(compared("peak=50", IMAGE(VXG_U8 + _i, "1x1x1x2", 0, 100),
                                     IMAGE(other, "1x1x1x2", 7, 99)),
                            1e-12, 5, 4, 7, 20);
}
END_TEST

START_TEST(refuses_other_shapes)
{
    vxg_image *a = IMAGE(VXG_U8, "1", 0);
    assert_fails(TRY_RUN("compare in1=@in1", a, IMAGE(VXG_U8, "1:2", 0, 0)), VXG_ERROR_MISMATCH,
                 "components");
    assert_fails(TRY_RUN("compare in1=@in1", a, IMAGE(VXG_U8, "2", 0, 0)), VXG_ERROR_MISMATCH,
                 "grids");
}
END_TEST

TESTS(compare)
{
    ADD_FOR_DEVICES(gives_known_answers_without_wrapping);
    ADD_FOR_DEVICES(the_peak_of_floats_is_their_range);
    ADD_FOR_DEVICES(a_nan_spoils_every_measurement_and_large_floats_none);
    ADD_FOR_DEVICES(differences_of_64_bit_integers_are_exact);
    ADD_ON("cpu sim cuda", every_sample_of_a_large_image_counts, 2);
    ADD_LOOP(takes_any_two_types, 10);
    ADD(refuses_other_shapes);
}
