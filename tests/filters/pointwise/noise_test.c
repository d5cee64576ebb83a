#include "support/images.h"

#include <math.h>

enum { DRAWS = 200000, BINS = 60 };

static vxg_image *noisy(double value, const char *filter)
{
    return RUN(
        formatted("constant %.17g size=%d,1 output_pixel_type=f64 ! %s", value, DRAWS, filter));
}

/* Pearson's test at five standard deviations. The last bin takes all that the others do not. */
static void require_distribution(const int *bins, const double *probabilities)
{
    double statistic = 0, rest_seen = DRAWS, rest_expected = DRAWS;
    int used = 0;
    for (int bin = 0; bin < BINS; bin++) {
        double expected = probabilities[bin] * DRAWS;
        if (expected < 20)
            continue;
        statistic += pow(bins[bin] - expected, 2) / expected;
        rest_seen -= bins[bin];
        rest_expected -= expected;
        used++;
    }
    statistic += pow(rest_seen - rest_expected, 2) / (rest_expected + 1);
    ck_assert_double_lt(statistic, used + 5 * sqrt(2 * used));
}

START_TEST(gaussian_noise_is_normal_and_white)
{
    vxg_image *image = noisy(10, "additive_gaussian_noise mean=-3 standard_deviation=2 seed=5");
    int bins[BINS] = {0};
    double probabilities[BINS], products = 0, previous = 0;
    for (int i = 0; i < DRAWS; i++) {
        double z = (sample_at(image, i) - 7) / 2, bin = floor(z * 7 + 30);
        if (bin >= 0 && bin < BINS)
            bins[(int)bin]++;
        products += z * previous;
        previous = z;
    }
    for (int bin = 0; bin < BINS; bin++)
        probabilities[bin] =
            (erf((bin - 29) / 7.0 / sqrt(2)) - erf((bin - 30) / 7.0 / sqrt(2))) / 2;
    require_distribution(bins, probabilities);
    ck_assert_double_lt(fabs(products), 5 * sqrt(DRAWS));
}
END_TEST

START_TEST(shot_noise_is_poisson)
{
    static const double means[] = {0.3, 4, 9.9, 10, 27.5, 90};
    double mean = means[_i], probabilities[BINS];
    int first = mean > 30 ? (int)mean - 30 : 0, bins[BINS] = {0};
    vxg_image *image = noisy(mean / 4, "shot_noise scale=4 seed=2");
    for (int i = 0; i < DRAWS; i++) {
        double bin = sample_at(image, i) * 4 - first;
        if (bin >= 0 && bin < BINS && bin == floor(bin))
            bins[(int)bin]++;
    }
    for (int bin = 0; bin < BINS; bin++)
        probabilities[bin] = exp((bin + first) * log(mean) - mean - lgamma(bin + first + 1));
    require_distribution(bins, probabilities);
}
END_TEST

START_TEST(shot_noise_keeps_its_variance_at_a_huge_mean)
{
    vxg_filter *last = BUILD("statistics", noisy(1e16, "shot_noise"));
    ck_assert_double_eq_tol(updated_measurement(last, "mean"), 1e16, 5e8 / sqrt(DRAWS));
    ck_assert_double_eq_tol(updated_measurement(last, "sigma"), 1e8, 1e6);
}
END_TEST

START_TEST(rounds_saturates_and_passes_non_numbers)
{
    assert_values(RUN("additive_gaussian_noise 0 mean=-1.4", IMAGE(VXG_I8, "3", -128, 0, 9)), -128,
                  -1, 8);
    assert_values(RUN("shot_noise", IMAGE(VXG_F32, "5", -5, 0, NAN, INFINITY, -INFINITY)), 0, 0,
                  NAN, INFINITY, 0);
}
END_TEST

START_TEST(depends_on_the_seed_and_the_place_alone)
{
    const char *name = _i ? "shot_noise" : "additive_gaussian_noise 9";
    const char *call = formatted("%s seed=1", name);
    vxg_image *in = random_image(shape_info(VXG_I8, "41x23x5x2:2"), 1), *whole = RUN(call, in);
    for (int threads = 1; threads < 4; threads += 2) {
        assert_ok(vxg_context_set(test_context("cpu"), VXG_OPTION_THREADS, threads));
        assert_same(RUN_ON("cpu", call, in), whole);
    }
    assert_region_agrees(BUILD(call, in), ((int64_t[]){3, 2, 1, 0}), ((int64_t[]){9, 4, 3, 2}));
    assert_region_agrees(BUILD(call, in), ((int64_t[]){0, 0, 2, 0}), ((int64_t[]){41, 23, 2, 2}));
    assert_region_agrees(BUILD(call, in), ((int64_t[]){0, 5, 0, 1}), ((int64_t[]){41, 1, 5, 1}));
    vxg_image *other = RUN(formatted("%s seed=2", name), in);
    vxg_filter *distance = build_pipeline("cpu", "compare in1=@in1", whole, other, NULL);
    ck_assert_double_gt(updated_measurement(distance, "rmse"), 5);
}
END_TEST

TESTS(noise)
{
    ADD_ON("cpu cuda", gaussian_noise_is_normal_and_white, 1);
    ADD_LOOP(shot_noise_is_poisson, 6);
    ADD_ON("cpu cuda", shot_noise_keeps_its_variance_at_a_huge_mean, 1);
    ADD_FOR_DEVICES(rounds_saturates_and_passes_non_numbers);
    ADD_ON("cpu sim cuda", depends_on_the_seed_and_the_place_alone, 2);
}
