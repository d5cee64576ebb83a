/* The pieces of a registration, and linear_registration. tests/parity has the metrics' values. */
#include "support/images.h"

#include <math.h>
#include <voxgraft/transform.h>

#define METHOD "image_registration_method in1=@in1 "
#define LINEAR "linear_registration in1=@in1 "

static const char *const METRICS[] = {"mean_squares", "correlation", "mattes_mutual_information",
                                      "local_correlation"};

/* Three blobs without any symmetry, around the origin. The formula turns their sum b into a value.
 */
static vxg_image *blobs(int axes, const char *formula)
{
    const char *grid = axes == 2 ? "41,37 origin=-20,-18" : "21,19,17 spacing=2 origin=-20,-18,-16";
    return RUN_ON(
        "cpu", formatted("constant size=%s ! expression 'x = %s; y = %s; z = %s; "
                         "b = exp(-(square(x - 6) + 2 * y * y + z * z) / 60) "
                         "+ 0.7 * exp(-(square(x + 7) + square(y - 6) + square(z - 4)) / 30) "
                         "+ 0.5 * exp(-(square(x + 4) + square(y + 8) + square(z + 5)) / 20); %s'",
                         grid, axes == 2 ? "index[0] - 20" : "2 * index[0] - 20",
                         axes == 2 ? "index[1] - 18" : "2 * index[1] - 18",
                         axes == 2 ? "0" : "2 * index[2] - 16", formula));
}

/* The moving image in which `truth` finds the points of the given one. `grid` is for resample. */
static vxg_image *moved(vxg_image *image, const vxg_object *truth, const char *grid)
{
    vxg_object *inverse = vxg_transform_inverse(truth);
    vxg_filter *resample = build_pipeline(
        "cpu",
        formatted("resample interpolator=bspline use_nearest_neighbor_extrapolator=1 %s", grid),
        image, NULL);
    assert_ok(vxg_set_object(resample, "transform", inverse));
    vxg_object_unref(inverse);
    return updated_output(resample);
}

/* At the blobs. It takes over the reference to `truth`. */
static void assert_finds(vxg_filter *registration, vxg_object *truth, double tolerance)
{
    assert_ok(vxg_update(registration));
    const double points[3][3] = {{6, 0, 0}, {-7, 6, 4}, {-4, -8, -5}};
    for (int i = 0; i < 3; i++) {
        double got[3] = {0}, wanted[3] = {0};
        assert_ok(vxg_transform_points(vxg_output_object(registration, NULL), 1, points[i], got));
        assert_ok(vxg_transform_points(truth, 1, points[i], wanted));
        ck_assert_double_lt(
            hypot(hypot(got[0] - wanted[0], got[1] - wanted[1]), got[2] - wanted[2]), tolerance);
    }
    vxg_object_unref(truth);
}

static vxg_object *small_turn(int axes)
{
    return vxg_transform_euler(axes, (double[]){0.1, -0.05, 0.08}, (double[]){1.5, -1, 0.5}, NULL);
}

/* ---- Derivatives ---- */

static double metric_at(vxg_filter *evaluation, const vxg_object *like, int64_t count,
                        const double *parameters)
{
    vxg_object *transform = vxg_transform_with_parameters(like, count, parameters);
    assert_ok(vxg_set_object(evaluation, "initial_transform", transform));
    vxg_object_unref(transform);
    return updated_measurement(evaluation, "metric");
}

/* The mask keeps the samples away from the moving image's edge, where the metric jumps. */
static void check_derivative(int axes, const char *metric, const char *kind)
{
    vxg_image *fixed = blobs(axes, "b + 0.1 * sin(x / 2 + y / 3)");
    vxg_image *moving = blobs(axes, "b + 0.1 * sin(x / 2 + y / 4)");
    vxg_image *mask = blobs(axes, "x * x + y * y + z * z < 130");
    const char *words = formatted("in2=@in2 metric=%s kind=%s mesh_size=2", metric, kind);
    vxg_filter *start =
        BUILD(formatted(METHOD "number_of_iterations=0 %s", words), fixed, moving, mask);
    vxg_filter *evaluation =
        BUILD(formatted("evaluate_metric in1=@in1 metric_sampling_strategy=random %s", words),
              fixed, moving, mask);
    assert_ok(vxg_update(start));
    const vxg_object *like = vxg_output_object(start, NULL);
    const int64_t count = vxg_transform_parameters(like, NULL);
    const double size = count > 12 ? 1 : 0.1, step = size / 200;
    double *at = test_memory(3 * (size_t)count * sizeof *at), *below = at + count,
           *above = below + count;
    vxg_transform_parameters(like, at);
    for (int64_t i = 0; i < count; i++)
        at[i] += size * sin(1 + 2 * (double)i);
    metric_at(evaluation, like, count, at);
    vxg_image *derivative = updated_column(evaluation, "derivative");
    /* Along each parameter of a linear transform, and three mixtures of the others'. */
    for (int64_t way = 0; way < (count > 12 ? 3 : count); way++) {
        double slope = 0, scale = 0;
        for (int64_t i = 0; i < count; i++) {
            const double share = count > 12 ? cos((double)(way * i)) : i == way;
            below[i] = at[i] - step * share;
            above[i] = at[i] + step * share;
            slope += sample_at(derivative, i) * share;
            scale += fabs(sample_at(derivative, i)) * (fabs(share) + 0.01);
        }
        const double rise =
            metric_at(evaluation, like, count, above) - metric_at(evaluation, like, count, below);
        ck_assert_msg(fabs(rise / (2 * step) - slope) < 0.02 * scale, "%s, way %d: %g, not %g",
                      words, (int)way, slope, rise / (2 * step));
    }
}

START_TEST(each_metric_has_the_derivative_of_its_value)
{
    check_derivative(2 + _i / 4, METRICS[_i % 4], "affine");
}
END_TEST

START_TEST(each_transform_passes_the_derivative_on)
{
    static const char *const kinds[] = {"bspline",     "displacement_field", "translation",
                                        "euler",       "similarity",         "versor",
                                        "versor_rigid"};
    check_derivative(_i < 5 ? 2 : 3, "mean_squares", kinds[_i < 5 ? _i : _i - 5]);
}
END_TEST

/* ---- Optimisers ---- */

START_TEST(each_optimiser_finds_a_turn)
{
    static const char *const optimisers[] = {"lbfgs", "regular_step_gradient_descent", "adam"};
    vxg_object *truth = small_turn(2);
    vxg_image *fixed = blobs(2, "b");
    vxg_filter *method = BUILD(formatted(METHOD "metric=mean_squares optimizer=%s "
                                                "shrink_factors_per_level=2,1 "
                                                "smoothing_sigmas_per_level=%s",
                                         optimisers[_i], _i ? "1,0" : "0"),
                               fixed, moved(fixed, truth, ""));
    assert_finds(method, truth, 0.05);
    vxg_image *course = updated_column(method, "value");
    const int64_t rows = vxg_image_info(course)->size[0];
    ck_assert_double_eq(sample_at(course, rows - 1), updated_measurement(method, "metric"));
    ck_assert_double_lt(sample_at(course, rows - 1), sample_at(course, 0) / 100);
    ck_assert_double_eq(sample_at(updated_column(method, "level"), rows - 1), 1);
}
END_TEST

/* The initial transform has most of the way, and stays a part of the result. */
START_TEST(a_spline_or_a_field_finds_the_rest)
{
    vxg_object *truth = vxg_transform_translation(2, (double[]){31, 0.5});
    vxg_image *fixed = blobs(2, "b");
    const char *words = _i ? "displacement_field variance_for_update_field=16 "
                             "optimizer=regular_step_gradient_descent"
                           : "bspline mesh_size=1";
    assert_finds(BUILD(formatted("@in0 ! cast f32 name=f , make_transform translation dimension=2 "
                                 "parameters=30,0 name=t , "
                                 "@f ! " METHOD "metric=mean_squares initial_transform=@t kind=%s",
                                 words),
                       fixed, moved(fixed, truth, "output_origin=10,-18")),
                 truth, 0.15);
}
END_TEST

START_TEST(a_seed_chooses_the_samples)
{
    double values[3];
    for (int i = 0; i < 3; i++)
        values[i] = updated_measurement(
            BUILD(formatted("evaluate_metric in1=@in1 metric=mean_squares seed=%d "
                            "metric_sampling_strategy=random metric_sampling_percentage=0.2",
                            1 + i / 2),
                  blobs(2, "x"), blobs(2, "0.5 * x")),
            "metric");
    ck_assert_double_eq(values[0], values[1]);
    ck_assert_double_ne(values[0], values[2]);
    ck_assert_double_eq_tol(values[2], 41 * 41 / 48.0, 0.7);
}
END_TEST

START_TEST(more_iterations_allocate_and_upload_nothing)
{
    int64_t counts[2][3];
    for (int i = 0; i < 2; i++) {
        vxg_filter *method =
            BUILD(formatted(METHOD "metric=mean_squares optimizer=regular_step_gradient_descent "
                                   "learning_rate=0.01 number_of_iterations=%d",
                            i ? 60 : 10),
                  blobs(2, "b"),
                  RUN_ON("cpu", "change_information output_origin=-18,-18", blobs(2, "b")));
        ck_assert_int_eq(vxg_image_info(updated_column(method, "value"))->size[0], i ? 61 : 11);
        counts[i][0] = vxg_pipeline_count(pipeline_of(method), VXG_DEVICE_ALLOCATIONS);
        counts[i][1] = vxg_pipeline_count(pipeline_of(method), VXG_UPLOADS);
        counts[i][2] = vxg_pipeline_count(pipeline_of(method), VXG_WAITS);
    }
    ck_assert_int_le(counts[1][0], counts[0][0]);
    ck_assert_int_le(counts[1][1], counts[0][1]);
    ck_assert_int_le(counts[1][2], counts[0][2] + 4);
}
END_TEST

/* ---- linear_registration ---- */

/* The moving image lies elsewhere, is turned far, and has another contrast and handedness. The
 * battery leaves the search out, so it runs in the checking mode here. */
START_TEST(searches_all_poses)
{
    const int axes = 2 + _i;
    assert_ok(vxg_context_set(test_context(NULL), VXG_OPTION_CHECK, axes == 2));
    vxg_object *truth =
        vxg_transform_euler(axes, (double[]){2.5, -0.4, 1}, (double[]){300, -200, 0}, NULL);
    vxg_image *moving =
        moved(blobs(axes, "1 / (1 + b)"), truth,
              _i ? "size=25 output_origin=324,-224,-24 output_direction=-1,0,0,0,1,0,0,0,1"
                 : "size=49 output_origin=324,-224 output_direction=-1,0,0,1");
    vxg_filter *linear = BUILD(LINEAR "stages=rigid", blobs(axes, "b"), moving);
    assert_finds(linear, truth, 0.3);
    ck_assert_str_eq(vxg_transform_kind(vxg_output_object(linear, NULL)), "euler");
}
END_TEST

START_TEST(finds_a_small_part)
{
    vxg_image *whole = RUN_ON("cpu", "discrete_gaussian variance=4",
                              random_image(shape_info(VXG_F32, "90x80"), 1));
    vxg_image *part = RUN_ON(
        "cpu", "region_of_interest index=60,45 size=24 ! change_information output_origin=-12",
        whole);
    assert_finds(BUILD(LINEAR "stages=rigid", part, whole),
                 vxg_transform_translation(2, (double[]){72, 57}), 0.1);
}
END_TEST

START_TEST(each_metric_finds_an_affine_map)
{
    vxg_object *truth =
        vxg_transform_affine(2, (double[]){1.1, 0.2, -0.15, 0.95}, (double[]){2, -1}, NULL);
    vxg_image *fixed = blobs(2, "b");
    assert_finds(BUILD(formatted(LINEAR "%s%s", _i < 4 ? "metric=" : "", _i < 4 ? METRICS[_i] : ""),
                       fixed, moved(fixed, truth, "")),
                 truth, _i == 2 ? 0.5 : 0.15);
}
END_TEST

/* A bright bar lies elsewhere in each image. The second time, the moving one is the smaller. */
START_TEST(masks_leave_out_what_does_not_match)
{
    vxg_object *truth = small_turn(2);
    const char *grid = _i ? "size=26 output_origin=-12" : "";
    vxg_image *moving = moved(blobs(2, "b + 5 * (y > 12)"), truth, grid);
    assert_finds(BUILD(LINEAR "in2=@in2 in3=@in3 stages=rigid metric=correlation",
                       blobs(2, "b + 5 * (x > 16)"), moving, blobs(2, "x < 13"), blobs(2, "y < 6")),
                 truth, 0.1);
}
END_TEST

START_TEST(the_result_includes_a_bent_start)
{
    vxg_object *truth = small_turn(2);
    vxg_image *fixed = blobs(2, "b");
    assert_finds(BUILD("@in0 ! compose in1=@in0 ! expression 'a * 0 + 1' ! "
                       "displacement_field_transform name=t , @in0 ! " LINEAR
                       "initial_transform=@t stages=rigid",
                       fixed, moved(fixed, truth, "")),
                 truth, 0.1);
}
END_TEST

START_TEST(threads_do_not_change_a_bit)
{
    vxg_object *truth = small_turn(3);
    vxg_image *fixed = blobs(3, "b"), *moving = moved(fixed, truth, ""), *courses[2];
    for (int i = 0; i < 2; i++) {
        assert_ok(vxg_context_set(test_context(NULL), VXG_OPTION_THREADS, 1 + 2 * i));
        courses[i] = updated_column(BUILD(LINEAR "number_of_starts=1", fixed, moving), "value");
    }
    assert_same(courses[0], courses[1]);
    vxg_object_unref(truth);
}
END_TEST

typedef struct onlooker {
    vxg_pipeline *pipeline;
    double fraction;
} onlooker;

static void cancel_halfway(void *user, double fraction)
{
    onlooker *self = user;
    ck_assert_double_ge(fraction, self->fraction);
    self->fraction = fraction;
    if (fraction > 0.4)
        vxg_cancel(self->pipeline);
}

START_TEST(reports_progress_and_can_be_cancelled)
{
    vxg_object *truth = small_turn(2);
    vxg_image *fixed = blobs(2, "b");
    vxg_filter *linear = BUILD(LINEAR, fixed, moved(fixed, truth, ""));
    onlooker watching = {pipeline_of(linear), 0};
    vxg_set_progress(watching.pipeline, cancel_halfway, &watching);
    assert_fails(vxg_update(linear), VXG_ERROR_CANCELLED, "cancelled");
    ck_assert_double_lt(watching.fraction, 0.9);
    vxg_set_progress(watching.pipeline, NULL, NULL);
    assert_finds(linear, truth, 0.15);
}
END_TEST

/* The image, moved along x until only so many columns overlap with where it was. */
static vxg_image *sliding_off(vxg_image *image, int columns)
{
    const vxg_info *grid = vxg_image_info(image);
    const double way = (double)(grid->size[0] - columns) * grid->spacing[0];
    return RUN_ON("cpu",
                  formatted("change_information output_origin=%.17g,%.17g", grid->origin[0] + way,
                            grid->origin[1]),
                  image);
}

START_TEST(refuses_what_it_cannot_register)
{
    const char *call = _i ? LINEAR "number_of_starts=1" : METHOD,
               *masked = formatted("%s in2=@in2", call);
    vxg_image *image = blobs(2, "b"), *flat = blobs(2, "0");
    const vxg_status wrong = VXG_ERROR_ARGUMENT;
    assert_fails(TRY_RUN(call, image, flat), wrong, "the moving image is constant");
    assert_fails(TRY_RUN(call, blobs(2, "x == 4 ? nan : b"), image), wrong,
                 "the fixed image holds a NaN");
    assert_fails(TRY_RUN(masked, image, image, flat), wrong, "the fixed mask is empty");
    assert_fails(TRY_RUN(masked, blobs(2, "x > 0"), image, blobs(2, "x > 3")), wrong,
                 "constant inside its mask");
    assert_fails(TRY_RUN(call, image, RUN_ON("cpu", "change_information output_origin=99", image)),
                 wrong, "the images do not overlap");
    vxg_image *aside = RUN_ON("cpu", "change_information output_origin=10,-18", blobs(2, "x > 10"));
    assert_fails(TRY_RUN(call, image, aside), wrong, "overlap only where one is constant");
    vxg_image *rimmed = RUN_ON("cpu", "constant_pad pad_lower_bound=4 pad_upper_bound=4", image);
    assert_fails(TRY_RUN(call, rimmed, sliding_off(rimmed, 3)), wrong,
                 "overlap only where one is constant");
    assert_fails(TRY_RUN(call, image, blobs(3, "b")), VXG_ERROR_MISMATCH,
                 "the fixed image has the dimension 2 and the moving image has 3");
    assert_fails(TRY_RUN(_i ? LINEAR "stages=affine,rigid" : METHOD "metric=median", image, image),
                 wrong, _i ? "in that order" : "must be one filter with three inputs");
}
END_TEST

TESTS(registration_method)
{
    ADD_ON("cpu cuda", each_metric_has_the_derivative_of_its_value, 8);
    ADD_ON("cpu cuda", each_transform_passes_the_derivative_on, 12);
    ADD_ON("sim", each_transform_passes_the_derivative_on, 1);
    ADD_ON("cpu cuda", each_optimiser_finds_a_turn, 3);
    ADD_ON("sim", each_optimiser_finds_a_turn, 1);
    ADD_ON("cpu cuda", a_spline_or_a_field_finds_the_rest, 2);
    ADD(a_seed_chooses_the_samples);
    ADD_ON("sim cuda", more_iterations_allocate_and_upload_nothing, 1);
    ADD_ON("cpu cuda", searches_all_poses, 2);
    ADD_ON("cpu cuda", each_metric_finds_an_affine_map, 5);
    ADD_ON("cpu cuda", masks_leave_out_what_does_not_match, 2);
    ADD(the_result_includes_a_bent_start);
    ADD_ON("cpu cuda", finds_a_small_part, 1);
    ADD(threads_do_not_change_a_bit);
    ADD_ON("cpu cuda", reports_progress_and_can_be_cancelled, 1);
    ADD_ON("cpu cuda", refuses_what_it_cannot_register, 2);
}
