/* Loops in composites. */
#include "body/bodies.h"

static vxg_filter *add_words(vxg_job *job, const char *words, vxg_filter *input)
{
    vxg_pipeline *inner = vxg_job_pipeline(job);
    int count = 0;
    while (vxg_filter_at(inner, count))
        count++;
    vxg_parse(inner, words);
    vxg_connect(vxg_filter_at(inner, count), 0, input, 0);
    while (vxg_filter_at(inner, count + 1))
        count++;
    return vxg_filter_at(inner, count);
}

#define COUNT_PARAMETER                                                                            \
    {                                                                                              \
        "count", VXG_INTEGER, .initial = "3", .range = "[0, inf)"                                  \
    }

/* ---- Any chain, again and again ---- */

static vxg_status build_repetition(vxg_job *job)
{
    vxg_loop *loop = vxg_job_loop(job, vxg_job_integer(job, "count"));
    vxg_filter *image = vxg_loop_variable(loop, vxg_job_source(job, 0));
    vxg_loop_next(loop, image, add_words(job, vxg_job_text(job, "chain"), image), 0);
    vxg_filter *result = vxg_loop_end(loop),
               *scaled = vxg_add(vxg_job_pipeline(job), "shift_scale", result);
    vxg_keep(result, true);
    vxg_job_forward(job, "scale", scaled, "scale");
    return vxg_graft(job, 0, scaled, 0);
}
REGISTER(toy_repeat, .inputs = 1, .outputs = 1,
         PARAMETERS({"chain", VXG_TEXT, .initial = "median"}, COUNT_PARAMETER,
                    {"scale", VXG_REAL, .initial = "1"}),
         .generate_pipeline = build_repetition)

static const char *const chains[] = {
    "shift_scale shift=1", "cast f32 ! toy_laplacian scale=0.125 ! abs ! increment",
    "cast f32 ! increment ! rescale_intensity ! mean", "host_increment ! median",
    "toy_repeat count=2 chain=increment"};

START_TEST(a_loop_equals_its_iterations_written_out)
{
    vxg_image *image = small_numbers(_i == 1 ? VXG_U8 : VXG_F32, "9x7", 1), *wanted = image;
    for (int count = 0; count < 20; count++) {
        if (count < 3 || count > 16)
            assert_same(RUN(formatted("toy_repeat count=%d chain='%s'", count, chains[_i]), image),
                        wanted);
        wanted = RUN(chains[_i], wanted);
    }
}
END_TEST

START_TEST(iterations_are_replayed_without_a_wait)
{
    vxg_filter *last =
        BUILD(formatted("toy_repeat count=200 chain='%s'",
                        _i ? "toy_change name=c ! shift_scale shift=@c.rms ! discrete_gaussian"
                           : "mean ! median"),
              small_numbers(VXG_F32, "9x7", 1));
    for (int run = 0; run < 2; run++) {
        assert_ok(vxg_modified(last));
        assert_ok(vxg_update(last));
    }
    ck_assert_int_ge(counted(last, VXG_LAUNCHES), 400);
    ck_assert_int_le(counted(last, VXG_FILTERS_RUN), 40);
    ck_assert_int_eq(counted(last, VXG_WAITS), 1);
    ck_assert_int_eq(allocations(last), 0);
}
END_TEST

START_TEST(a_measurement_that_goes_through_the_host_counts_as_a_wait)
{
    vxg_filter *last = BUILD("toy_repeat count=20 chain='toy_change name=c ! discrete_gaussian "
                             "variance=@c.rms'",
                             small_numbers(VXG_F32, "9x7", 1));
    assert_ok(vxg_update(last));
    ck_assert_int_ge(counted(last, VXG_WAITS), 20);
}
END_TEST

START_TEST(a_loop_runs_again_only_for_its_own_parameters)
{
    vxg_filter *last = BUILD("toy_repeat chain='shift_scale shift=1'", IMAGE(VXG_F32, "1", 5));
    assert_values(updated_output(last), 8);
    assert_ok(vxg_set_real(last, "scale", 2));
    assert_values(updated_output(last), 16);
    ck_assert_int_eq(counted(last, VXG_FILTERS_RUN), 1);
    assert_ok(vxg_set_text(last, "chain", "shift_scale shift=2"));
    assert_values(updated_output(last), 22);
    assert_ok(vxg_set_integer(last, "count", 4));
    assert_values(updated_output(last), 26);
}
END_TEST

START_TEST(a_loop_streams_with_a_margin_for_each_iteration)
{
    const char *text = "toy_repeat count=3 chain='cast f32 ! toy_laplacian scale=0.125 ! "
                       "toy_weighing radius=0,0,1'";
    vxg_image *source = small_numbers(VXG_I16, "64x64x160", 1);
    const char *in = test_path("in.mha"), *out = test_path("out.mha");
    assert_ok(vxg_file_write(in, vxg_image_info(source), vxg_image_read(source, VXG_I16), 0));
    set_limit(3 << 20);
    vxg_filter *write = BUILD(formatted("read %s ! %s ! write %s", in, text, out));
    assert_ok(vxg_update(write));
    ck_assert(explains(write, " pieces of "));
    assert_close(image_in(out), whole_result(text, source), 0);
}
END_TEST

static void cancel_early(void *pipeline, double fraction)
{
    if (fraction > 1e-9)
        vxg_cancel(pipeline);
}

START_TEST(progress_can_cancel_an_endless_loop)
{
    vxg_filter *last = BUILD("toy_repeat count=100000000000 chain=abs", IMAGE(VXG_F32, "1", -5));
    vxg_set_progress(pipeline_of(last), cancel_early, pipeline_of(last));
    assert_fails(vxg_update(last), VXG_ERROR_CANCELLED, "cancelled");
    vxg_set_progress(pipeline_of(last), NULL, NULL);
    assert_ok(vxg_set_integer(last, "count", 9));
    assert_values(updated_output(last), 5);
}
END_TEST

static void count_early(void *count, double fraction)
{
    *(int *)count += fraction < 0.5;
}

START_TEST(a_loop_weighs_in_the_progress_by_its_iterations)
{
    vxg_filter *last = BUILD("median ! mean ! median ! toy_repeat count=100 chain=host_increment",
                             small_numbers(VXG_F32, "9x7", 1));
    int early = 0;
    vxg_set_progress(pipeline_of(last), count_early, &early);
    assert_ok(vxg_update(last));
    ck_assert_int_ge(early, 40);
}
END_TEST

/* ---- A tolerance, scalars and reports ---- */

/* Halves the distance to in1, and fails once that is below `closest`. */
VXG_BODY(approach, (real closest, vxg_maximum distance), {
    const real gap = (IN(1) - IN(0)) / 2;
    REQUIRE(fabs(gap) >= closest, "it has come too close");
    OUT(0, IN(0) + gap);
    MAXIMUM(distance, fabs(gap));
});
VXG_FINISH(add_up, (double distance, double before, double *remaining, double *covered), {
    *remaining = distance;
    *covered = before + distance;
});

static vxg_status build_approach(vxg_job *job)
{
    vxg_filter *extremes = vxg_add(vxg_job_pipeline(job), "statistics", vxg_job_source(job, 1));
    vxg_loop *loop = vxg_job_loop(job, vxg_job_integer(job, "count"));
    vxg_filter *image = vxg_loop_variable(loop, vxg_job_source(job, 0)),
               *covered = vxg_loop_scalar(loop, 0);
    vxg_filter *previous = vxg_loop_variable(loop, vxg_job_source(job, 0));
    vxg_set_measured(covered, "first", extremes, "minimum");
    vxg_filter *step =
        vxg_job_add_body(job, VXG_TRAVERSAL(&approach, &add_up), image, vxg_job_source(job, 1));
    vxg_set_measured(step, "before", covered, "value");
    vxg_loop_next(loop, image, step, 0);
    vxg_loop_next(loop, previous, image, 0);
    vxg_loop_next_scalar(loop, covered, step, "covered");
    vxg_loop_report(loop, step, "covered");
    vxg_loop_until(loop, step, "remaining", vxg_job_real(job, "tolerance"));
    vxg_filter *result = vxg_loop_end(loop);
    vxg_graft(job, 0, result, 0);
    return vxg_graft(job, 1, result, 1);
}
REGISTER(toy_approach, .inputs = 2, .outputs = 2, .types = VXG_FLOAT_TYPES,
         PARAMETERS(COUNT_PARAMETER, {"tolerance", VXG_REAL, .initial = "0"},
                    {"closest", VXG_REAL, .initial = "0"}),
         MEASUREMENTS("covered", "elapsed_iterations"), .generate_pipeline = build_approach,
         .example = "count=9\ncount=20 tolerance=0.01")

static vxg_filter *approaching(const char *words)
{
    return BUILD(formatted("toy_approach in1=@in1 %s", words),
                 IMAGE(VXG_F64, "3", 1, 0x1p40 + 1, 1), IMAGE(VXG_F64, "3", 1, 1, 1));
}

static void assert_iterations(vxg_filter *last, int count)
{
    assert_values(updated_output(last), 1, ldexp(1, 40 - count) + 1, 1);
    assert_values(vxg_output(last, 1), 1, ldexp(1, 41 - count) + 1, 1);
    ck_assert_double_eq(updated_measurement(last, "elapsed_iterations"), count);
    ck_assert_double_eq(updated_measurement(last, "covered"), 1 + 0x1p40 - ldexp(1, 40 - count));
}

START_TEST(a_loop_stops_at_the_same_iteration_whenever_the_host_looks)
{
    for (int count = 1; count < 40; count += 1 + count / 8) {
        vxg_filter *last =
            approaching(formatted("count=1000 tolerance=%.17g", ldexp(1.5, 40 - count)));
        assert_iterations(last, count);
        ck_assert_int_le(counted(last, VXG_WAITS), 20);
        assert_iterations(approaching(formatted("count=%d tolerance=%d", count, count % 2)), count);
    }
}
END_TEST

START_TEST(only_an_iteration_that_counts_can_fail)
{
    vxg_image *far = IMAGE(VXG_F64, "1", 0x1p20), *zero = IMAGE(VXG_F64, "1", 0);
    for (int count = 1; count < 14; count += 4) {
        const char *words =
            formatted("toy_approach in1=@in1 count=99 closest=%.17g", ldexp(1, 20 - count));
        assert_values(
            RUN(formatted("%s tolerance=%.17g", words, ldexp(1.5, 20 - count)), far, zero),
            ldexp(1, 20 - count));
        assert_fails(
            TRY_RUN(formatted("%s tolerance=%.17g", words, count == 5 ? 0 : ldexp(1, 20 - count)),
                    far, zero),
            VXG_ERROR_ARGUMENT, "toy_approach: it has come too close");
    }
}
END_TEST

static void watch(void *seen, int64_t iteration, int count, const char *const *names,
                  const double *values)
{
    ck_assert_int_eq(iteration, (*(int64_t *)seen)++);
    ck_assert_int_eq(count, 2);
    ck_assert_str_eq(names[0], "remaining");
    ck_assert_double_eq(values[0], ldexp(1, 19 - (int)iteration));
}

START_TEST(a_watcher_sees_each_iteration_once)
{
    int64_t seen = 0;
    vxg_filter *last = BUILD("toy_approach in1=@in1 count=300", IMAGE(VXG_F64, "1", 0x1p20),
                             IMAGE(VXG_F64, "1", 0));
    assert_ok(vxg_set_watcher(last, watch, &seen));
    assert_ok(vxg_update(last));
    ck_assert_int_eq(seen, 300);
}
END_TEST

/* ---- Parameters that change from one iteration to the next ---- */

static vxg_status set_shift(void *state, int64_t iteration)
{
    return iteration < 9 ? vxg_set_integer(*(vxg_filter **)state, "shift", iteration)
                         : vxg_set_real(*(vxg_filter **)state, "tilt", 0);
}

static vxg_status build_series(vxg_job *job)
{
    vxg_filter **step = vxg_job_state(job);
    vxg_loop *loop = vxg_job_loop(job, vxg_job_integer(job, "count"));
    vxg_filter *sum = vxg_loop_variable(loop, vxg_job_source(job, 0));
    *step = vxg_add(vxg_job_pipeline(job), "shift_scale", sum);
    vxg_loop_next(loop, sum, *step, 0);
    vxg_loop_before_each(loop, set_shift);
    return vxg_graft(job, 0, vxg_loop_end(loop), 0);
}
REGISTER(toy_series, .inputs = 1, .outputs = 1, PARAMETERS(COUNT_PARAMETER),
         .state_size = sizeof(vxg_filter *), .generate_pipeline = build_series)

START_TEST(a_hook_prepares_each_iteration)
{
    assert_values(RUN("toy_series count=9", IMAGE(VXG_I32, "1", 100)), 136);
    vxg_filter *last = BUILD("toy_series count=10", IMAGE(VXG_I32, "1", 100));
    for (int run = 0; run < 2; run++)
        assert_fails(vxg_update(last), VXG_ERROR_ARGUMENT, "tilt");
}
END_TEST

/* ---- Memory ---- */

/* Two variables start from one image, and each is changed in place. */
static vxg_status build_twins(vxg_job *job)
{
    vxg_filter *start = add_words(job, "abs", vxg_job_source(job, 0));
    vxg_loop *loop = vxg_job_loop(job, 3);
    for (int i = 0; i < 2; i++) {
        vxg_filter *twin = vxg_loop_variable(loop, start);
        vxg_loop_next(loop, twin, add_words(job, "abs", twin), 0);
    }
    return vxg_graft(job, 0, vxg_loop_end(loop), 0);
}
REGISTER(toy_twins, .inputs = 1, .outputs = 1, .generate_pipeline = build_twins)

START_TEST(a_start_that_variables_share_is_let_go)
{
    vxg_image *image = small_numbers(VXG_F32, "64x64", 1);
    vxg_filter *last = BUILD("toy_twins", image);
    assert_same(updated_output(last), image);
    ck_assert_int_le(allocations(last), on_device() ? 3 : 2);
}
END_TEST

/* ---- Faults ---- */

static int fault;

static vxg_status build_faulty(vxg_job *job)
{
    vxg_filter *source = vxg_job_source(job, 0),
               *before = vxg_add(vxg_job_pipeline(job), "add", source);
    vxg_loop *loop = vxg_job_loop(job, fault == 0 ? -1 : 2);
    vxg_filter *image = vxg_loop_variable(loop, source);
    vxg_filter *next = add_words(job,
                                 fault == 1   ? "shrink shrink_factors=2"
                                 : fault == 2 ? "add"
                                              : "abs",
                                 image);
    if (fault != 3)
        vxg_loop_next(loop, image, fault == 4 ? before : next, 0);
    if (fault == 5)
        vxg_connect(before, 1, next, 0);
    if (fault == 6)
        add_words(job, "write never.mha", next);
    vxg_filter *result = fault == 7 ? source : vxg_loop_end(loop);
    return vxg_graft(job, 0, fault == 8 ? next : result, 0);
}

static const char *const complaints[] = {"cannot be negative",
                                         "must keep its grid",
                                         "toy: add: ",
                                         "and a vxg_loop_next",
                                         "add runs before the loop, so",
                                         "add runs before the loop, but",
                                         "write cannot be part of a loop",
                                         "lacks its vxg_loop_end",
                                         "is not in vxg_job_pipeline"};

START_TEST(a_fault_is_named_before_any_work)
{
    fault = _i;
    vxg_filter *last = append(BUILD("abs", IMAGE(VXG_U8, "4", 1, 2, 3, 4)),
                              TOY(.generate_pipeline = build_faulty));
    ck_assert_ptr_null(vxg_output_info(last, 0));
    ck_assert_msg(strstr(vxg_last_error(), complaints[_i]), "%s", vxg_last_error());
}
END_TEST

START_TEST(passes_the_battery)
{
    assert_conforms(((const char *[]){"toy_repeat", "toy_approach", "toy_series"})[_i]);
}
END_TEST

TESTS(loops)
{
    ADD_ON("cpu sim cuda", a_loop_equals_its_iterations_written_out, COUNT(chains));
    ADD_ON("sim cuda", iterations_are_replayed_without_a_wait, 2);
    ADD_ON("sim cuda", a_measurement_that_goes_through_the_host_counts_as_a_wait, 1);
    ADD_FOR_DEVICES(a_loop_runs_again_only_for_its_own_parameters);
    ADD_FOR_DEVICES(a_loop_streams_with_a_margin_for_each_iteration);
    ADD_FOR_DEVICES(progress_can_cancel_an_endless_loop);
    ADD_ON("cpu", a_loop_weighs_in_the_progress_by_its_iterations, 1);
    ADD_FOR_DEVICES(a_loop_stops_at_the_same_iteration_whenever_the_host_looks);
    ADD_FOR_DEVICES(only_an_iteration_that_counts_can_fail);
    ADD_FOR_DEVICES(a_watcher_sees_each_iteration_once);
    ADD_FOR_DEVICES(a_hook_prepares_each_iteration);
    ADD_FOR_DEVICES(a_start_that_variables_share_is_let_go);
    ADD_LOOP(a_fault_is_named_before_any_work, COUNT(complaints));
    ADD_ON("cpu sim cuda", passes_the_battery, 3);
}
