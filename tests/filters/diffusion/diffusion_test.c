#include "filters/smoothing/direct.h"

#include <math.h>

static const char *const filters[] = {"curvature_flow", "gradient_anisotropic_diffusion",
                                      "curvature_anisotropic_diffusion"};

/* ---- The definitions, in f64 ---- */

typedef struct place {
    samples image;
    int64_t sample;
} place;

static double value(place at, int axis, int steps, int other_axis, int other_steps)
{
    int64_t offset[VXG_AXES] = {0};
    offset[axis] += steps;
    offset[other_axis] += other_steps;
    return neighbour_of(at.image, at.sample, offset, EDGE);
}

/* Along `axis`, at the voxel that lies `steps` along another one. */
static double gradient(place at, int axis, int other_axis, int steps)
{
    return (value(at, axis, 1, other_axis, steps) - value(at, axis, -1, other_axis, steps)) /
           (2 * at.image.info->spacing[axis]);
}

static double outward_slope(place at, int axis, int side)
{
    return (value(at, axis, side, 0, 0) - value(at, 0, 0, 0, 0)) / at.image.info->spacing[axis];
}

static double flow_speed(place at)
{
    double trace = 0, along_gradient = 0, squares = 0;
    for (int k = 0; k < at.image.info->dimension; k++) {
        double h = at.image.info->spacing[k];
        double second = (outward_slope(at, k, 1) + outward_slope(at, k, -1)) / h;
        trace += second;
        squares += pow(gradient(at, k, 0, 0), 2);
        for (int j = 0; j < at.image.info->dimension; j++)
            along_gradient +=
                gradient(at, k, 0, 0) * gradient(at, j, 0, 0) *
                (j == k ? second : (gradient(at, j, k, 1) - gradient(at, j, k, -1)) / (2 * h));
    }
    return squares < 1e-9 ? 0 : trace - along_gradient / squares;
}

static double diffusion_speed(place at, double scale, bool by_curvature)
{
    double sum = 0, rises = 0, falls = 0;
    for (int face = 0; face < 2 * at.image.info->dimension; face++) {
        int k = face / 2, side = face % 2 ? 1 : -1;
        double slope = outward_slope(at, k, side), squares = slope * slope;
        for (int j = 0; j < at.image.info->dimension; j++)
            squares += j == k ? 0 : pow(gradient(at, j, 0, 0) + gradient(at, j, k, side), 2) / 4;
        sum += slope * exp(-squares / scale) / (by_curvature ? sqrt(squares + 1e-10) : 1);
        *(slope > 0 ? &rises : &falls) += slope * slope;
    }
    return by_curvature ? sum * sqrt(sum > 0 ? rises : falls) : sum;
}

typedef struct rule {
    int filter;
    double time_step, scale;
} rule;

static double one_step(samples image, int64_t sample, const void *data)
{
    const rule *by = data;
    place at = {image, sample};
    return image.values[sample] +
           by->time_step *
               (by->filter ? diffusion_speed(at, by->scale, by->filter == 2) : flow_speed(at));
}

static double mean_squared_gradient(vxg_image *image)
{
    place at = {samples_of(image), 0};
    const int64_t *size = at.image.info->size, count = size[0] * size[1] * size[2];
    double sum = 0;
    for (; at.sample < count; at.sample++)
        for (int axis = 0; axis < at.image.info->dimension; axis++)
            sum += pow(gradient(at, axis, 0, 0), 2);
    return sum / (double)count;
}

static vxg_image *by_definition(vxg_image *image, int filter, int iterations, int interval)
{
    rule by = {filter, 0.04, 0};
    for (int done = 0; done < iterations; done++) {
        if (done % interval == 0)
            by.scale = 2 * 1.5 * 1.5 * mean_squared_gradient(image);
        image = image_by_rule(image, one_step, &by);
    }
    return image;
}

static vxg_image *uneven_noise(vxg_type type, const char *shape)
{
    vxg_info info = shape_info(type, shape);
    for (int axis = 0; axis < info.dimension; axis++)
        info.spacing[axis] = (double[]){1.25, 0.8, 2}[axis];
    return random_image_between(info, 5, 0, 100);
}

/* ---- Tests ---- */

START_TEST(follows_the_definition)
{
    static const struct {
        vxg_type type;
        const char *shape;
    } cases[] = {{VXG_F32, "67x10x7"}, {VXG_F32, "1x5x2"},    {VXG_F64, "1100x19"},
                 {VXG_I16, "9x8x37"},  {VXG_F32, "130x33x1"}, {VXG_U8, "2100"},
                 {VXG_F64, "5x1x6"}};
    bool is_quick = test_is_full() || *test_device() == 'c';
    for (int i = 0; i < (is_quick ? COUNT(cases) : 2); i++) {
        vxg_image *image = uneven_noise(cases[i].type, cases[i].shape);
        vxg_image *got = RUN(
            formatted("%s time_step=0.04 number_of_iterations=3 %s", filters[_i],
                      _i ? "conductance_parameter=1.5 conductance_scaling_update_interval=2" : ""),
            image);
        bool is_f64 = _i == 0 || cases[i].type == VXG_F64;
        ck_assert_int_eq(vxg_image_info(got)->type, is_f64 ? VXG_F64 : VXG_F32);
        assert_close(got, by_definition(image, _i, 3, 2), is_f64 ? 1e-9 : 2e-4);
    }
}
END_TEST

/* The level lines of x^2 + y^2 are circles, and all of them rise at the rate 2. */
START_TEST(curvature_flow_lifts_a_paraboloid)
{
    vxg_image *bowl = IMAGE(VXG_F32, "3x3", 2, 5, 10, 5, 8, 13, 10, 13, 18);
    vxg_image *lifted = RUN("curvature_flow time_step=0.125 number_of_iterations=1", bowl);
    ck_assert_double_eq(sample_at(lifted, 4), 8.25);
}
END_TEST

START_TEST(curvature_flow_computes_pieces)
{
    vxg_image *image = uneven_noise(VXG_F32, "14x13x12");
    static const int64_t corners[][3] = {{0, 11, 1}, {5, 5, 5}, {10, 0, 10}};
    for (int i = 0; i < COUNT(corners); i++)
        assert_region_agrees(BUILD("curvature_flow number_of_iterations=4", image), corners[i],
                             ((int64_t[]){3, 2, 2}));
}
END_TEST

START_TEST(leaves_alone_what_cannot_flow)
{
    vxg_image *flat = random_image_between(shape_info(VXG_F32, "5x4x3"), 1, 7, 7);
    vxg_image *noise = uneven_noise(VXG_F32, "5x4x3");
    assert_close(RUN(filters[_i], flat), flat, 0);
    assert_close(RUN(formatted("%s number_of_iterations=0", filters[_i]), noise), noise, 0);
    assert_close(RUN(formatted("%s time_step=0", filters[_i]), noise), noise, 0);
    if (_i > 0)
        assert_close(RUN(formatted("%s conductance_parameter=0", filters[_i]), noise), noise, 0);
    assert_fails(TRY_RUN(formatted("%s time_step=-1", filters[_i]), noise), VXG_ERROR_ARGUMENT,
                 "time_step");
}
END_TEST

START_TEST(a_nan_or_an_infinity_spreads_by_a_voxel)
{
    for (int i = 0; i < 2; i++) {
        vxg_image *image = IMAGE(VXG_F32, "1x1x7", 1, 2, 4, 4, 5, 6, i ? INFINITY : NAN);
        vxg_image *got = RUN(formatted("%s number_of_iterations=2", filters[_i]), image);
        ck_assert(isfinite(sample_at(got, 3)) && isnan(sample_at(got, 5)));
        ck_assert(_i == 0 || sample_at(got, 0) > 1.01);
    }
}
END_TEST

static double measured(vxg_image *image, const char *name)
{
    return updated_measurement(build_pipeline("cpu", "statistics", image, NULL), name);
}

static void check_smoothed(const char *text, vxg_image *noise)
{
    vxg_image *got = RUN(text, noise);
    ck_assert_msg(measured(got, "minimum") > -10 && measured(got, "maximum") < 110 &&
                      measured(got, "sigma") < 0.9 * measured(noise, "sigma"),
                  "%s gives %g to %g", text, measured(got, "minimum"), measured(got, "maximum"));
}

START_TEST(the_default_step_is_stable_on_any_grid)
{
    static const char *const spacings[] = {"0.2", "0.0002", "0.0001,0.0001,0.0005", "1,1,0.05"};
    for (int i = 0; i < COUNT(spacings); i++)
        check_smoothed(formatted("change_information %s ! %s number_of_iterations=30", spacings[i],
                                 filters[_i]),
                       uneven_noise(VXG_F32, "9x8x7"));
}
END_TEST

/* The bounds for a spacing of 1, with every face conducting fully. A flat axis does not count. */
START_TEST(a_step_is_refused_only_beyond_the_bound)
{
    static const struct {
        const char *shape;
        double bounds[COUNT(filters)];
    } grids[] = {{"9x8x7", {0.25, 1.0 / 6, 0.068041}}, {"19x1x18", {0.5, 0.25, 0.125}}};
    for (int i = 0; i < COUNT(grids); i++) {
        vxg_image *noise = random_image_between(shape_info(VXG_F32, grids[i].shape), 5, 0, 100);
        const char *text = formatted("%s number_of_iterations=99 %s", filters[_i],
                                     _i ? "conductance_parameter=1e3" : "");
        check_smoothed(formatted("%s time_step=%.9f", text, grids[i].bounds[_i]), noise);
        assert_fails(TRY_RUN(formatted("%s time_step=%f", text, 1.01 * grids[i].bounds[_i]), noise),
                     VXG_ERROR_ARGUMENT, "is unstable");
    }
}
END_TEST

START_TEST(the_scale_of_the_values_does_not_matter)
{
    vxg_image *noise = uneven_noise(VXG_F32, "9x8x7"), *wanted = RUN(filters[_i], noise);
    static const double scales[] = {1e-30, 1e-8, 1e15, 1e30};
    for (int i = 0; i < COUNT(scales); i++) {
        vxg_image *far = RUN_ON("cpu", formatted("multiply constant=%g", scales[i]), noise);
        assert_close(
            RUN_ON("cpu", formatted("divide constant=%g", scales[i]), RUN(filters[_i], far)),
            wanted, 1e-2);
    }
}
END_TEST

START_TEST(a_tolerance_stops_after_the_first_small_change)
{
    vxg_image *noise = uneven_noise(VXG_F32, "9x8x7"), *before = noise;
    double change = 1;
    while (change >= 0.01) {
        vxg_image *after = RUN(formatted("%s number_of_iterations=1", filters[_i]), before);
        change = updated_measurement(BUILD("compare in1=@in1", after, before), "rmse") /
                 sqrt(measured(RUN_ON("cpu", "square", after), "mean"));
        before = after;
    }
    assert_same(RUN(formatted("%s number_of_iterations=999 tolerance=0.01", filters[_i]), noise),
                before);
}
END_TEST

TESTS(diffusion)
{
    ADD_ON("cpu sim cuda", follows_the_definition, COUNT(filters));
    ADD_ON("cpu cuda", curvature_flow_lifts_a_paraboloid, 1);
    ADD_FOR_DEVICES(curvature_flow_computes_pieces);
    ADD_ON("cpu sim cuda", leaves_alone_what_cannot_flow, COUNT(filters));
    ADD_ON("cpu sim cuda", a_nan_or_an_infinity_spreads_by_a_voxel, COUNT(filters));
    ADD_LOOP(the_default_step_is_stable_on_any_grid, COUNT(filters));
    ADD_LOOP(a_step_is_refused_only_beyond_the_bound, COUNT(filters));
    ADD_ON("cpu sim cuda", the_scale_of_the_values_does_not_matter, COUNT(filters));
    ADD_ON("cpu sim cuda", a_tolerance_stops_after_the_first_small_change, COUNT(filters));
}
