#include "support/images.h"

#include <math.h>

static const char *const NAMES[] = {"minimum", "maximum", "mean", "sigma", "variance", "sum"};

/* The wanted values are in the order of NAMES. */
static void require_statistics(vxg_filter *statistics, double tolerance, const double wanted[6])
{
    for (int i = 0; i < COUNT(NAMES); i++) {
        double got = updated_measurement(statistics, NAMES[i]);
        ck_assert_msg(got == wanted[i] || (isnan(got) && isnan(wanted[i])) ||
                          fabs(got - wanted[i]) <= tolerance * fabs(wanted[i]),
                      "%s is %.17g, not %.17g", NAMES[i], got, wanted[i]);
    }
}

static void require_agreement_with_two_passes(vxg_image *image, double tolerance)
{
    int64_t count = vxg_info_samples(vxg_image_info(image));
    long double first = sample_at(image, count - 1), sum = 0, squares = 0;
    double lowest = INFINITY, highest = -INFINITY;
    for (int64_t i = 0; i < count; i++) {
        double value = sample_at(image, i);
        sum += value - first;
        lowest = fmin(lowest, value);
        highest = fmax(highest, value);
    }
    for (int64_t i = 0; i < count; i++) {
        long double deviation = sample_at(image, i) - first - sum / count;
        squares += deviation * deviation;
    }
    double variance = (double)(squares / (count - 1));
    require_statistics(BUILD("statistics", image), tolerance,
                       (double[]){lowest, highest, (double)(first + sum / count), sqrt(variance),
                                  variance, (double)(first * count + sum)});
}

START_TEST(gives_known_answers)
{
    require_statistics(BUILD("statistics", IMAGE(VXG_F64, "3", 2, -1, 5)), 0,
                       (double[]){-1, 5, 2, 3, 9, 6});
    require_statistics(BUILD("statistics", IMAGE(VXG_F64, "1", 7)), 0,
                       (double[]){7, 7, 7, NAN, NAN, 7});
    vxg_filter *extremes = BUILD("minimum_maximum", IMAGE(VXG_F64, "2:2", 4, -3, 8, 0));
    ck_assert_double_eq(updated_measurement(extremes, "minimum"), -3);
    ck_assert_double_eq(updated_measurement(extremes, "maximum"), 8);
}
END_TEST

START_TEST(only_the_extremes_skip_nans)
{
    require_statistics(BUILD("statistics", IMAGE(VXG_F64, "4", NAN, 1, 2, NAN)), 0,
                       (double[]){1, 2, NAN, NAN, NAN, NAN});
    require_statistics(BUILD("statistics", IMAGE(VXG_F64, "2", NAN, NAN)), 0,
                       (double[]){NAN, NAN, NAN, NAN, NAN, NAN});
    require_statistics(BUILD("statistics", IMAGE(VXG_F64, "2", 1, INFINITY)), 0,
                       (double[]){1, INFINITY, INFINITY, NAN, NAN, INFINITY});
}
END_TEST

START_TEST(covers_every_sample_of_any_size)
{
    static const char *const shapes[] = {"2",     "17",      "513",      "16384",
                                         "16385", "251x199", "199x167x3"};
    for (vxg_type type = VXG_U8; type <= VXG_F64; type++) {
        if (!test_is_full() && type != VXG_U8 && type != VXG_I16 && type != VXG_F32)
            continue;
        for (int i = 0; i < COUNT(shapes); i++)
            require_agreement_with_two_passes(random_image(shape_info(type, shapes[i]), type),
                                              1e-11);
    }
}
END_TEST

START_TEST(a_large_mean_spoils_nothing)
{
    vxg_info info = shape_info(VXG_F64, "301x211");
    require_agreement_with_two_passes(random_image_between(info, 1, 1e12, 1e12 + 1), 1e-12);
    vxg_filter *constant =
        BUILD("statistics", RUN_ON("cpu", "constant 0.1 size=40 output_pixel_type=f64"));
    ck_assert_double_eq(updated_measurement(constant, "mean"), 0.1);
    ck_assert_double_eq(updated_measurement(constant, "variance"), 0);
}
END_TEST

START_TEST(what_fits_does_not_overflow)
{
    require_statistics(BUILD("statistics", IMAGE(VXG_F64, "3", 2e200, -1e200, 5e200)), 1e-15,
                       (double[]){-1e200, 5e200, 2e200, 3e200, INFINITY, 6e200});
    require_statistics(BUILD("statistics", IMAGE(VXG_F64, "4", 1, 0, 2e154, 0)), 1e-15,
                       (double[]){0, 2e154, 5e153, 1e154, 1e308, 2e154});
    require_statistics(BUILD("statistics", IMAGE(VXG_F64, "3", 1.2e308, 1.4e308, 1.6e308)), 1e-15,
                       (double[]){1.2e308, 1.6e308, 1.4e308, 2e307, INFINITY, INFINITY});
    require_statistics(BUILD("statistics", IMAGE(VXG_F64, "4", 1e308, -1e308, 1e308, -1e308)),
                       1e-15, (double[]){-1e308, 1e308, 0, 1e308 * sqrt(4.0 / 3), INFINITY, 0});
    require_statistics(BUILD("statistics", IMAGE(VXG_F64, "3", 1e200, NAN, -1e200)), 0,
                       (double[]){-1e200, 1e200, NAN, NAN, NAN, NAN});
    require_agreement_with_two_passes(
        random_image_between(shape_info(VXG_F64, "301x211"), 1, 1e165, 1e165 + 1e154), 1e-12);
}
END_TEST

START_TEST(threads_and_fusion_change_no_bit)
{
    vxg_image *in = random_image(shape_info(VXG_F32, "401x307"), 1);
    double first[COUNT(NAMES)];
    vxg_filter *fused = BUILD("square ! statistics", in);
    for (int i = 0; i < COUNT(NAMES); i++)
        first[i] = updated_measurement(fused, NAMES[i]);
    for (int threads = 1; threads <= 5; threads += 2) {
        assert_ok(vxg_context_set(test_context(NULL), VXG_OPTION_THREADS, threads));
        require_statistics(BUILD("statistics", RUN_ON("cpu", "square", in)), 0, first);
    }
}
END_TEST

/* The source is fused into the loads, so this takes no memory. */
START_TEST(counts_beyond_32_bits)
{
    const double count = 2048.0 * 2048 * 1025;
    require_statistics(BUILD("constant 0.1 size=2048,2048,1025 output_pixel_type=f64 ! statistics"),
                       1e-11, (double[]){0.1, 0.1, 0.1, 0, 0, 0.1 * count});
}
END_TEST

START_TEST(counts_only_inside_a_mask)
{
    vxg_image *in = IMAGE(VXG_F32, "5", 2, NAN, -1, 5, 8),
              *mask = IMAGE(VXG_U8, "5", 1, 0, 7, 1, 0);
    vxg_image *empty = IMAGE(VXG_U8, "5", 0, 0, 0, 0, 0), *one = IMAGE(VXG_U8, "5", 1, 0, 0, 0, 0);
    require_statistics(BUILD("statistics in1=@in1", in, mask), 0, (double[]){-1, 5, 2, 3, 9, 6});
    require_statistics(BUILD("statistics in1=@in1", in, empty), 0,
                       (double[]){NAN, NAN, NAN, NAN, NAN, 0});
    require_statistics(BUILD("statistics in1=@in1", IMAGE(VXG_F32, "2:3", 9, 9, 9, 2, -1, 5),
                             IMAGE(VXG_U8, "2", 0, 1)),
                       0, (double[]){-1, 5, 2, 3, 9, 6});
    assert_values(RUN("normalize in1=@in1", in, mask), 0, NAN, -1, 1, 2);
    assert_fails(TRY_RUN("normalize in1=@in1", in, empty), VXG_ERROR_ARGUMENT, "in1 is empty");
    assert_fails(TRY_RUN("normalize in1=@in1", in, one), VXG_ERROR_ARGUMENT, "all the same");
}
END_TEST

TESTS(statistics)
{
    ADD_FOR_DEVICES(counts_only_inside_a_mask);
    ADD_FOR_DEVICES(gives_known_answers);
    ADD_FOR_DEVICES(only_the_extremes_skip_nans);
    ADD_FOR_DEVICES(covers_every_sample_of_any_size);
    ADD_FOR_DEVICES(a_large_mean_spoils_nothing);
    ADD_FOR_DEVICES(what_fits_does_not_overflow);
    ADD_FOR_DEVICES(threads_and_fusion_change_no_bit);
    ADD_ON(test_is_full() ? "cpu cuda" : "cuda", counts_beyond_32_bits, 1);
}
