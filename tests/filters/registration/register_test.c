#include "support/images.h"

#include <math.h>
#include <voxgraft/filter.h>
#include <voxgraft/transform.h>

#define REGISTER "register in1=@in1 "
#define BEND REGISTER "stages=deformable "

static const char *const METRICS[] = {"", "metric=mean_squares", "metric=correlation",
                                      "metric=mattes_mutual_information",
                                      "metric=local_correlation"};

/* The true displacement along x and y, which is up to 3 voxels long. */
#define SHIFTS "u = 2.5 * sin(y / 11 + z / 13); v = 1.5 * cos(x / 9); "
#define TEXTURE                                                                                    \
    "b = sin(x / 3 + cos(y / 5)) + sin(y / 2.7 + z / 4) * cos(x / 4.3) + sin(z / 2.5 + x / 7); "

static vxg_image *drawn(int axes, const char *statements)
{
    return RUN_ON(
        "cpu",
        formatted("constant size=%s ! expression 'x = index[0]; y = index[1]; z = %s; " SHIFTS
                  "%s'",
                  axes == 2 ? "72,65" : "36,33,20", axes == 2 ? "0" : "index[2]", statements));
}

static vxg_image *plain(int axes, const char *formula)
{
    return drawn(axes, formatted(TEXTURE "%s", formula));
}

static vxg_image *bent(int axes, const char *formula)
{
    return drawn(axes, formatted("x = x + u; y = y + v; " TEXTURE "%s", formula));
}

/* An image that has `image`'s voxels, with its x along y in space, and its y along x. */
static vxg_image *mirrored(vxg_image *image)
{
    return RUN_ON("cpu", "change_information output_direction=0,1,1,0 output_spacing=0.5,0.7",
                  image);
}

/* The mean error in voxels, away from the edges. The transform leads onto the grid `to`. */
static double mean_error(vxg_filter *registration, const vxg_image *to)
{
    const vxg_info *grid = vxg_image_info(updated_output(registration));
    const vxg_affine to_point = vxg_affine_index_to_point(grid),
                     to_index = vxg_affine_point_to_index(vxg_image_info(to));
    double sum = 0, count = 0;
    for (int y = 6; y < grid->size[1] - 6; y += 2)
        for (int x = 6; x < grid->size[0] - 6; x += 2, count++) {
            const double z = grid->dimension == 3 ? 10 : 0;
            double point[VXG_AXES], index[VXG_AXES];
            vxg_affine_apply(&to_point, (double[VXG_AXES]){x, y, z}, point);
            assert_ok(vxg_transform_points(vxg_output_object(registration, "transform"), 1, point,
                                           point));
            vxg_affine_apply(&to_index, point, index);
            sum += hypot(hypot(index[0] - x - 2.5 * sin(y / 11.0 + z / 13),
                               index[1] - y - 1.5 * cos(x / 9.0)),
                         index[2] - z);
        }
    return sum / count;
}

START_TEST(each_metric_finds_a_bend)
{
    const int axes = 2 + _i / 5;
    vxg_image *moving = plain(axes, "b");
    ck_assert_double_lt(
        mean_error(BUILD(formatted(BEND "%s", METRICS[_i % 5]), bent(axes, "b"), moving), moving),
        0.3);
}
END_TEST

/* By local correlation, and by the mutual information. */
START_TEST(a_device_finds_what_the_host_finds)
{
    const char *text = formatted(BEND "number_of_iterations=1 %s", METRICS[_i ? 3 : 0]);
    vxg_image *fixed = bent(2, "b"), *moving = plain(2, "b");
    assert_close(RUN(text, fixed, moving), RUN_ON("cpu", text, fixed, moving), 0.01);
}
END_TEST

START_TEST(chooses_a_metric_for_unlike_contrasts)
{
    vxg_image *fixed = bent(2, "b"), *moving = plain(2, "abs(b)");
    vxg_filter *chosen = BUILD(BEND, fixed, moving);
    ck_assert_double_lt(mean_error(chosen, moving), 0.4);
    assert_same(updated_output(chosen),
                RUN(BEND "metric=mattes_mutual_information", fixed, moving));
}
END_TEST

START_TEST(all_stages_give_results_that_agree)
{
    vxg_image *fixed = mirrored(bent(2, "b"));
    vxg_image *moving = RUN_ON("cpu", "change_information output_origin=3,-2 ! cast i16",
                               mirrored(plain(2, "1000 * b")));
    vxg_filter *fit = BUILD(REGISTER "number_of_starts=1", fixed, moving);
    ck_assert_double_lt(mean_error(fit, moving), 0.3);

    vxg_filter *again = BUILD("resample in1=@in1", moving, fixed);
    vxg_filter *field = BUILD("transform_to_displacement_field output_pixel_type=f32", fixed);
    assert_ok(vxg_set_object(again, "transform", vxg_output_object(fit, "transform")));
    assert_ok(vxg_set_object(field, "transform", vxg_output_object(fit, "transform")));
    assert_same(vxg_output(fit, 0), updated_output(again));
    assert_same(vxg_output(fit, 1), updated_output(field));

    vxg_image *stages = updated_column(fit, "stage"), *values = updated_column(fit, "value");
    const int64_t last = vxg_image_info(values)->size[0] - 1;
    ck_assert(sample_at(stages, 0) == 0 && sample_at(stages, last) == 2);
    ck_assert_double_eq(sample_at(values, last), updated_measurement(fit, "metric"));
    ck_assert_double_lt(sample_at(values, last), -0.95);
}
END_TEST

/* The start is a turn, a B-spline, or a field between two turns. The moving image is unmoved. */
START_TEST(the_result_includes_any_start_and_has_an_inverse)
{
    vxg_image *bumps = RUN_ON("cpu", "constant size=9,9 spacing=15 origin=-25 components=2 ! "
                                     "expression 'a + sin(index[0] + 2 * index[1])'");
    vxg_object *turn = vxg_transform_euler(2, (double[]){0.02}, (double[]){0.5, -0.5}, NULL);
    vxg_object *bend =
        _i == 1 ? vxg_transform_bspline(bumps) : vxg_transform_displacement_field(bumps);
    vxg_object *chain = vxg_transform_chain(2, (vxg_object *[]){turn, bend});
    vxg_image *moving = plain(2, "b");
    vxg_filter *fit = BUILD(BEND, bent(2, "b"), moving);
    assert_ok(vxg_set_object(fit, "initial_transform", _i == 0 ? turn : _i == 1 ? bend : chain));
    ck_assert_double_lt(mean_error(fit, moving), 0.35);
    for (int i = 0; i < 60; i++) {
        const double start[2] = {1.1 * i + 0.3, 63.6 - i};
        double point[2];
        assert_ok(vxg_transform_points(vxg_output_object(fit, "transform"), 1, start, point));
        assert_ok(vxg_transform_points(vxg_output_object(fit, "inverse"), 1, point, point));
        ck_assert_double_lt(hypot(point[0] - start[0], point[1] - start[1]), 0.1);
    }
    vxg_object_unref(turn);
    vxg_object_unref(bend);
    vxg_object_unref(chain);
}
END_TEST

/* In a band, one image shows the texture 4 voxels off. */
START_TEST(a_mask_leaves_out_what_does_not_match)
{
    const char *band = "abs(x - 42) < 6";
    const char *spoilt =
        formatted("%s y = %s ? y + 4 : y; " TEXTURE "b", _i ? "" : "x = x + u; y = y + v;", band);
    vxg_image *fixed = _i ? bent(2, "b") : drawn(2, spoilt),
              *moving = _i ? drawn(2, spoilt) : plain(2, "b");
    vxg_image *mask = RUN_ON("cpu", "shrink 2 ! cast u8", drawn(2, "abs(x - 42) < 9 ? 0 : 7"));
    vxg_filter *masked = BUILD(formatted(BEND "in%d=@in2", 2 + _i), fixed, moving, mask);
    ck_assert_double_lt(mean_error(masked, moving),
                        0.6 * mean_error(BUILD(BEND, fixed, moving), moving));
}
END_TEST

START_TEST(small_and_thin_masks_and_single_slices_work)
{
    vxg_image *fixed = bent(2, "b"), *moving = plain(2, "b");
    vxg_filter *corner = BUILD(BEND "in2=@in2", fixed, moving, drawn(2, "x > 40 && y > 31"));
    const int64_t inside = 2 * (int64_t)(50 * 72 + 56);
    assert_ok(vxg_update(corner));
    ck_assert_double_eq_tol(sample_at(vxg_output(corner, 1), inside), 2.5 * sin(50 / 11.0), 0.4);
    ck_assert_double_lt(
        mean_error(BUILD(BEND "in2=@in2", fixed, moving, drawn(2, "x % 4 == 1")), moving), 1);
    vxg_image *slice = RUN_ON("cpu", "join_series", moving);
    vxg_filter *flat = BUILD(BEND, RUN_ON("cpu", "join_series", fixed), slice);
    assert_ok(vxg_update(flat));
    ck_assert_double_eq_tol(sample_at(vxg_output(flat, 1), inside / 2 * 3), 2.5 * sin(50 / 11.0),
                            0.4);
}
END_TEST

/* Unrelated noise pulls every way, and the lowest stiffness hardly resists. */
START_TEST(never_folds)
{
    const vxg_info grid = shape_info(VXG_F32, _i ? "24x21x18" : "90x81");
    vxg_image *fixed = RUN_ON("cpu", "mean", random_image(grid, 1));
    vxg_image *moving = RUN_ON("cpu", "mean ! add in1=@in1", random_image(grid, 2),
                               RUN_ON("cpu", "mean radius=3", fixed));
    vxg_filter *fit =
        BUILD(BEND "metric=mean_squares stiffness=0.01 number_of_iterations=30", fixed, moving);
    assert_ok(vxg_update(fit));
    vxg_filter *range =
        BUILD("displacement_field_jacobian_determinant ! minimum_maximum", vxg_output(fit, 1));
    ck_assert_double_gt(updated_measurement(range, "minimum"), 0);
    ck_assert_double_lt(updated_measurement(range, "minimum"), 0.2);
}
END_TEST

vxg_filter *add_unfolding(vxg_job *job, vxg_filter *field); /* deformable_unfolding.c */

static vxg_status build_unfolding(vxg_job *job)
{
    return vxg_graft(job, 0, add_unfolding(job, vxg_job_source(job, 0)), 0);
}

/* A mirror is as smooth as can be. It takes 35 steps of 2% to bring its slope of -2 above -0.99. */
START_TEST(a_fold_that_smoothing_leaves_is_shrunk_away)
{
    static const vxg_filter_type unfold = {.struct_size = sizeof(vxg_filter_type),
                                           .name = "unfold",
                                           .inputs = 1,
                                           .outputs = 1,
                                           .flags = VXG_VECTORS,
                                           .generate_pipeline = build_unfolding};
    vxg_filter *mirror = BUILD("constant size=96,3 ! expression '95 - 2 * index[0]' name=x ! "
                               "expression 0 name=y , @x ! compose in1=@y");
    vxg_image *field = updated_output(vxg_add_type(pipeline_of(mirror), &unfold, mirror));
    ck_assert_double_eq_tol(sample_at(field, 96) - sample_at(field, 94), -2 * pow(0.98, 35), 1e-4);
    vxg_filter *range = BUILD("displacement_field_jacobian_determinant ! minimum_maximum", field);
    ck_assert_double_gt(updated_measurement(range, "minimum"), 0);
}
END_TEST

/* Idle blocks count. The host's pool stands in for a device's, since they follow the same rules. */
START_TEST(takes_at_most_120_bytes_for_a_voxel)
{
    const char *grid =
        "constant size=%s ! expression 'x = index[0]; y = index[1]; z = index[2]; " TEXTURE
        "%s' ! cast %s";
    vxg_filter *fit =
        BUILD(formatted(REGISTER "in2=@in2 number_of_starts=1 number_of_iterations=1 %s",
                        METRICS[_i ? 3 : 0]),
              RUN(formatted(grid, "64", "1000 * b", "i16")),
              RUN(formatted(grid, "64,67,65", "1000 * b", "i16")),
              RUN(formatted(grid, "64", "x > 9", "u8")));
    const int64_t voxels = vxg_info_samples(vxg_image_info(updated_output(fit)));
    ck_assert_int_le(vxg_pipeline_count(pipeline_of(fit), VXG_PEAK_HOST_BYTES) / voxels, 120);
}
END_TEST

START_TEST(a_second_run_allocates_nothing)
{
    vxg_filter *fit = BUILD(BEND "number_of_iterations=6", bent(2, "b"), plain(2, "b"));
    ck_assert(vxg_update(fit) == VXG_OK && vxg_modified(fit) == VXG_OK);
    assert_ok(vxg_update(fit));
    ck_assert_int_eq(vxg_pipeline_count(pipeline_of(fit), VXG_DEVICE_ALLOCATIONS), 0);
    ck_assert_int_eq(vxg_pipeline_count(pipeline_of(fit), VXG_HOST_ALLOCATIONS), 0);
}
END_TEST

START_TEST(threads_and_runs_do_not_change_a_bit)
{
    vxg_image *fixed = bent(3, "b"), *moving = plain(3, "b"), *results[2];
    for (int i = 0; i < 2; i++) {
        assert_ok(vxg_context_set(test_context(NULL), VXG_OPTION_THREADS, 1 + 2 * i));
        vxg_filter *fit =
            BUILD(formatted(BEND "number_of_iterations=2 %s", METRICS[_i ? 3 : 0]), fixed, moving);
        if (i)
            ck_assert(vxg_update(fit) == VXG_OK && vxg_modified(fit) == VXG_OK);
        assert_ok(vxg_update(fit));
        results[i] = vxg_output(fit, 1);
    }
    assert_same(results[0], results[1]);
}
END_TEST

START_TEST(more_iterations_allocate_and_transfer_nothing)
{
    static const vxg_counter counters[] = {VXG_DEVICE_ALLOCATIONS, VXG_UPLOADS, VXG_DOWNLOADS};
    int64_t counts[2][3];
    for (int i = 0; i < 2; i++) {
        vxg_filter *fit = BUILD(formatted(BEND "number_of_iterations=%d", i ? 12 : 6), bent(2, "b"),
                                plain(2, "b"));
        assert_ok(vxg_update(fit));
        for (int which = 0; which < 3; which++)
            counts[i][which] = vxg_pipeline_count(pipeline_of(fit), counters[which]);
    }
    for (int which = 0; which < 3; which++)
        ck_assert_int_le(counts[1][which], counts[0][which]);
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
    if (fraction > 0.5)
        vxg_cancel(self->pipeline);
}

START_TEST(reports_progress_and_can_be_cancelled)
{
    vxg_image *moving = plain(2, "b");
    vxg_filter *fit = BUILD(REGISTER "number_of_starts=1", bent(2, "b"), moving);
    onlooker watching = {pipeline_of(fit), 0};
    vxg_set_progress(watching.pipeline, cancel_halfway, &watching);
    assert_fails(vxg_update(fit), VXG_ERROR_CANCELLED, "cancelled");
    ck_assert_double_lt(watching.fraction, 0.8);
    vxg_set_progress(watching.pipeline, NULL, NULL);
    ck_assert_double_lt(mean_error(fit, moving), 0.3);
}
END_TEST

START_TEST(refuses_what_it_cannot_register)
{
    vxg_image *image = plain(2, "b"), *flat = plain(2, "0");
    vxg_image *away =
        RUN_ON("cpu", "change_information output_origin=60,0", plain(2, "x > 40 ? b : 0"));
    const vxg_status wrong = VXG_ERROR_ARGUMENT;
    assert_fails(TRY_RUN(BEND, flat, image), wrong, "the fixed image is constant");
    assert_fails(TRY_RUN(BEND, image, plain(2, "x == 4 ? nan : b")), wrong,
                 "the moving image holds a NaN");
    assert_fails(TRY_RUN(BEND "in3=@in2", image, image, flat), wrong, "the moving mask is empty");
    assert_fails(TRY_RUN(BEND, image, RUN_ON("cpu", "change_information output_origin=99", image)),
                 wrong, "the images do not overlap");
    assert_fails(TRY_RUN(BEND, image, away), wrong, "constant where they overlap");
    assert_fails(TRY_RUN(BEND, image, plain(3, "b")), VXG_ERROR_MISMATCH,
                 "the fixed image has the dimension 2 and the moving image has 3");
    assert_fails(TRY_RUN(REGISTER "stages=deformable,rigid", image, image), wrong, "in that order");
}
END_TEST

TESTS(registration)
{
    ADD_ON("cpu cuda", each_metric_finds_a_bend, 10);
    ADD_ON("sim cuda", a_device_finds_what_the_host_finds, 2);
    ADD_ON("cpu cuda", chooses_a_metric_for_unlike_contrasts, 1);
    ADD_ON("cpu cuda", all_stages_give_results_that_agree, 1);
    ADD_ON("cpu cuda", the_result_includes_any_start_and_has_an_inverse, 3);
    ADD_ON("cpu cuda", a_mask_leaves_out_what_does_not_match, 2);
    ADD_ON("cpu cuda", small_and_thin_masks_and_single_slices_work, 1);
    ADD_ON("cpu cuda", never_folds, 2);
    ADD_ON("cpu cuda", a_fold_that_smoothing_leaves_is_shrunk_away, 1);
    ADD_ON("cpu", takes_at_most_120_bytes_for_a_voxel, 2);
    ADD_ON("cpu sim cuda", a_second_run_allocates_nothing, 1);
    ADD_ON("cpu cuda", threads_and_runs_do_not_change_a_bit, 2);
    ADD_ON("sim cuda", more_iterations_allocate_and_transfer_nothing, 1);
    ADD_ON("cpu cuda", reports_progress_and_can_be_cancelled, 1);
    ADD_ON("cpu cuda", refuses_what_it_cannot_register, 1);
}
