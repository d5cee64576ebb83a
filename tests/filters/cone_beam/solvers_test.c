#include "inner_product.h"

#include <voxgraft/filter.h>
#include <voxgraft/geometry.h>

#include <math.h>

#define ORBIT "geometry=orbit:views=23,sid=60,sdd=90"
#define GRID "size=11,7,9 spacing=1,1.5,1.25"

static const char *const solvers[] = {"sart number_of_projections_per_subset=4",
                                      "conjugate_gradient"};

static vxg_image *blob(void)
{
    return RUN_ON("cpu", "draw_shepp_logan scale=5 " GRID " ! discrete_gaussian variance=1");
}

static vxg_image *scan_of(vxg_image *volume)
{
    return RUN_ON("cpu", "forward_projection " ORBIT " size=23,13 spacing=1.2", volume);
}

static vxg_filter *solver(const char *words, int iterations, vxg_image *stack)
{
    return BUILD(formatted("%s " ORBIT " " GRID " number_of_iterations=%d", words, iterations),
                 stack);
}

static double relative_error(vxg_image *got, vxg_image *wanted)
{
    double squares = inner_product(wanted, wanted);
    return sqrt(fabs(inner_product(got, got) - 2 * inner_product(got, wanted) + squares) / squares);
}

START_TEST(converges_to_the_volume)
{
    vxg_image *volume = blob(), *stack = scan_of(volume);
    const char *words = _i ? solvers[1] : "sart lambda=1 number_of_projections_per_subset=4";
    double before = 1;
    for (int iterations = 1; iterations <= 16; iterations *= 4) {
        double error = relative_error(updated_output(solver(words, iterations, stack)), volume);
        ck_assert_double_lt(error, 0.7 * before);
        before = error;
    }
    ck_assert_double_lt(before, 0.03);
}
END_TEST

START_TEST(stays_at_the_solution)
{
    vxg_image *volume = blob();
    assert_close(RUN(formatted("%s " ORBIT " in1=@in1", solvers[_i]), scan_of(volume), volume),
                 volume, 1e-4);
    vxg_image *zeros = random_image_between(*vxg_image_info(volume), 0, 0, 0);
    assert_close(updated_output(solver(solvers[_i], 3, scan_of(zeros))), zeros, 0);
}
END_TEST

START_TEST(later_iterations_neither_allocate_nor_transfer_nor_wait)
{
    const char *words = _i < 2 ? solvers[_i] : "sart number_of_projections_per_subset=23";
    int64_t allocations[2], waits[2];
    for (int i = 0; i < 2; i++) {
        vxg_filter *filter = solver(words, i ? 4 : 1, scan_of(blob()));
        assert_ok(vxg_update(filter));
        allocations[i] = vxg_pipeline_count(pipeline_of(filter), VXG_DEVICE_ALLOCATIONS);
        ck_assert_int_eq(vxg_pipeline_count(pipeline_of(filter), VXG_UPLOADS), 1);
        ck_assert_int_eq(vxg_pipeline_count(pipeline_of(filter), VXG_DOWNLOADS), 0);
        waits[i] = vxg_pipeline_count(pipeline_of(filter), VXG_WAITS);
        free_test_images();
    }
    ck_assert_int_eq(waits[1], waits[0]);
    ck_assert_int_gt(allocations[0], 0);
    /* A number that goes round needs a second cell. */
    ck_assert_int_le(allocations[1], allocations[0] + (_i == 1));
}
END_TEST

static double gradient_length(vxg_image *volume, vxg_image *stack)
{
    vxg_image *gradient =
        RUN_ON("cpu", "subtract in1=@in1 ! back_projection method=joseph " ORBIT " " GRID,
               scan_of(volume), stack);
    return sqrt(inner_product(gradient, gradient));
}

/* A tolerance just above what the third iteration leaves stops there, and one just below goes on.
 */
START_TEST(a_tolerance_stops_at_the_first_iteration_that_meets_it)
{
    vxg_image *stack = scan_of(blob()), *after[5];
    after[0] = random_image_between(*vxg_image_info(blob()), 0, 0, 0);
    for (int count = 2; count < 5; count++)
        after[count] = updated_output(solver(solvers[_i], count, stack));
    double left = _i ? gradient_length(after[3], stack) / gradient_length(after[0], stack)
                     : relative_error(after[2], after[3]);
    for (int count = 3; count < 5; count++) {
        const char *words =
            formatted("%s tolerance=%g", solvers[_i], left * (count == 3 ? 1.02 : 0.98));
        assert_close(updated_output(solver(words, 1000000, stack)), after[count], 1e-5);
    }
}
END_TEST

START_TEST(conjugate_gradient_refuses_a_nan)
{
    vxg_image *stack = RUN_ON("cpu", "expression 'index[2] == 7 ? nan : a'", scan_of(blob()));
    assert_fails(vxg_update(solver(solvers[1], 2, stack)), VXG_ERROR_ARGUMENT,
                 "conjugate_gradient: the residual is not finite");
}
END_TEST

START_TEST(one_view_gives_finite_results)
{
    vxg_image *view = random_image_between(shape_info(VXG_U16, "7x5"), 1, 1, 9);
    vxg_image *volume = RUN(formatted("%s geometry=orbit:views=1 size=5", solvers[_i]), view);
    double squares = inner_product(volume, volume);
    ck_assert(isfinite(squares) && squares > 0);
}
END_TEST

START_TEST(sart_takes_a_stack_of_any_type)
{
    vxg_image *whole = RUN_ON("cpu", "shift_scale scale=99 ! cast u16", scan_of(blob()));
    assert_close(updated_output(solver(solvers[0], 1, whole)),
                 updated_output(solver(solvers[0], 1, RUN_ON("cpu", "cast f32", whole))), 0);
}
END_TEST

START_TEST(sart_can_keep_voxels_positive)
{
    vxg_image *stack = RUN_ON("cpu", "shift_scale shift=-3", scan_of(blob()));
    for (int is_positive = 0; is_positive < 2; is_positive++) {
        const char *text =
            formatted("sart " ORBIT " " GRID " enforce_positivity=%d ! statistics", is_positive);
        ck_assert_int_eq(updated_measurement(BUILD(text, stack), "minimum") >= 0, is_positive);
    }
}
END_TEST

/* At the least cost, the cost's gradient is 0 within the mask. */
START_TEST(conjugate_gradient_heeds_weights_penalties_and_a_mask)
{
    vxg_image *volume = blob(), *stack = scan_of(volume);
    vxg_image *weights = random_image_between(*vxg_image_info(stack), 1, 0.5, 2);
    vxg_image *mask = RUN_ON("cpu", "binary_threshold lower_threshold=0.2", volume);
    vxg_image *x =
        RUN("conjugate_gradient " ORBIT " " GRID " in2=@in1 in3=@in2 gamma=30 tikhonov=50 "
            "number_of_iterations=25",
            stack, weights, mask);
    vxg_image *gradient = RUN_ON(
        "cpu",
        "@in0 ! forward_difference_gradient ! backward_difference_divergence name=laplacian , "
        "@in1 ! expression '(a - b) * c' in1=@in2 in2=@in3 ! back_projection method=joseph " ORBIT
        " " GRID " ! expression 'd ? a + 50 * b - 30 * c : b' in1=@in0 in2=@laplacian in3=@in4",
        x, scan_of(x), stack, weights, mask);
    ck_assert_double_gt(inner_product(x, x), 10);
    assert_close(gradient, random_image_between(*vxg_image_info(x), 0, 0, 0), 0.01);
}
END_TEST

static vxg_status project_amplified(vxg_job *job)
{
    vxg_pipeline *inner = vxg_job_pipeline(job);
    vxg_filter *scaled = vxg_add(inner, "shift_scale", vxg_job_source(job, 0));
    vxg_job_forward(job, "gain", scaled, "scale");
    vxg_filter *projector = vxg_add(inner, vxg_job_text(job, "projector"), scaled);
    vxg_connect(projector, 1, vxg_job_source(job, 1), 0);
    vxg_job_forward(job, "geometry", projector, "geometry");
    return vxg_graft(job, 0, projector, 0);
}

START_TEST(an_outside_filter_can_stand_in_for_a_projector)
{
    static const vxg_parameter parameters[] = {
        {.name = "geometry", VXG_OBJECT, .object_type = &vxg_geometry_type},
        {.name = "projector", VXG_TEXT},
        {.name = "gain", VXG_REAL},
        {0}};
    static const vxg_filter_type amplified = {.struct_size = sizeof(vxg_filter_type),
                                              .name = "amplified",
                                              .help = "A projector with a gain.",
                                              .inputs = 2,
                                              .outputs = 1,
                                              .flags = VXG_MIXED_GRIDS,
                                              .parameters = parameters,
                                              .generate_pipeline = project_amplified};
    if (!vxg_filter_type_find("amplified"))
        assert_ok(vxg_register(&amplified));
    vxg_filter *filter = solver(solvers[_i], 2, scan_of(blob()));
    vxg_set_text(filter, "back_projector", "back_projection");
    vxg_image *halved = RUN_ON("cpu", "shift_scale scale=0.5", updated_output(filter));
    vxg_set_text(filter, "forward_projector", "amplified projector=forward_projection gain=2");
    vxg_set_text(filter, "back_projector", "amplified projector=back_projection gain=2");
    ck_assert_double_lt(relative_error(updated_output(filter), halved), 0.02);
}
END_TEST

typedef struct watcher {
    vxg_pipeline *pipeline;
    int reports;
} watcher;

static void cancel_half_way(void *user, double fraction)
{
    watcher *self = user;
    self->reports++;
    if (fraction > 0.5)
        vxg_cancel(self->pipeline);
}

START_TEST(reports_progress_and_can_be_cancelled)
{
    vxg_image *stack = scan_of(blob());
    vxg_filter *filter = solver(solvers[_i], 8, stack);
    watcher watch = {pipeline_of(filter), 0};
    vxg_set_progress(watch.pipeline, cancel_half_way, &watch);
    assert_fails(vxg_update(filter), VXG_ERROR_CANCELLED, "cancelled");
    ck_assert_int_ge(watch.reports, 4);
    vxg_set_progress(watch.pipeline, NULL, NULL);
    assert_close(updated_output(filter), updated_output(solver(solvers[_i], 8, stack)), 1e-3);
}
END_TEST

START_TEST(errors_are_named)
{
    vxg_image *stack = scan_of(blob());
    const char *const cases[][2] = {{"forward_projector=forward_projektion", "forward_projector: "},
                                    {"back_projector=abs", "takes a geometry and adds to in1"},
                                    {"back_projector='abs ! abs'", "must be one filter"},
                                    {"back_projector='back_projection method=best'", "best"}};
    for (int i = 0; i < COUNT(cases); i++)
        assert_fails(vxg_update(solver(formatted("%s %s", solvers[_i], cases[i][0]), 1, stack)),
                     VXG_ERROR_ARGUMENT, cases[i][1]);
    assert_fails(TRY_RUN(formatted("%s geometry=orbit:views=22 size=3", solvers[_i]), stack),
                 VXG_ERROR_MISMATCH, "23 views, but the geometry has 22");
}
END_TEST

TESTS(solvers)
{
    ADD_ON("cpu sim cuda", converges_to_the_volume, 2);
    ADD_ON("cpu sim cuda", stays_at_the_solution, 2);
    ADD_ON("sim cuda", later_iterations_neither_allocate_nor_transfer_nor_wait, 3);
    ADD_ON("cpu sim cuda", a_tolerance_stops_at_the_first_iteration_that_meets_it, 2);
    ADD_ON("cpu sim cuda", conjugate_gradient_refuses_a_nan, 1);
    ADD_ON("cpu cuda", one_view_gives_finite_results, 2);
    ADD_ON("cpu sim cuda", sart_takes_a_stack_of_any_type, 1);
    ADD_ON("cpu cuda", sart_can_keep_voxels_positive, 1);
    ADD_FOR_DEVICES(conjugate_gradient_heeds_weights_penalties_and_a_mask);
    ADD_ON("cpu sim cuda", an_outside_filter_can_stand_in_for_a_projector, 2);
    ADD_ON("cpu sim cuda", reports_progress_and_can_be_cancelled, 2);
    ADD_LOOP(errors_are_named, 2);
}
