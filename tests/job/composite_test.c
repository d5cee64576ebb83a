/* Filters made of filters. */
#include "pipeline/toys.h"

#include <string.h>

static const char spelled_out[] =
    "discrete_gaussian variance=%g name=blur , @in0 ! subtract in1=@blur ! shift_scale scale=2";

static vxg_image *detail_of(vxg_image *image, double variance)
{
    return RUN_ON("cpu", formatted(spelled_out, variance), image);
}

START_TEST(a_nested_composite_equals_its_parts_and_forwards_parameters)
{
    vxg_image *source = random_image(shape_info(VXG_F32, "9x7"), 1);
    vxg_filter *last = BUILD("detail_twice", source);
    assert_same(updated_output(last), detail_of(detail_of(source, 1), 1));
    ck_assert_str_eq(vxg_filter_device(last), test_device());
    ck_assert(strstr(vxg_explain(pipeline_of(last)), "discrete_gaussian + subtract + shift_scale"));
    assert_ok(vxg_update(last));
    ck_assert_int_eq(counted(last, VXG_FILTERS_RUN), 0);

    assert_ok(vxg_set_real(last, "variance", 1.1));
    assert_same(updated_output(last), detail_of(detail_of(source, 1.1), 1));
    assert_ok(vxg_modified(last));
    assert_ok(vxg_update(last));
    ck_assert_int_eq(counted(last, VXG_FILTERS_RUN), 6);
    ck_assert_int_eq(counted(last, VXG_PLANS), 0);
}
END_TEST

START_TEST(a_region_reaches_inside_a_composite)
{
    vxg_filter *last = BUILD("detail_twice", random_image(shape_info(VXG_F32, "101x41"), 1));
    assert_ok(vxg_update_region(last, (int64_t[]){50, 20}, (int64_t[]){3, 1}));
    ck_assert_msg(strstr(vxg_explain(pipeline_of(last)), "-> f32 9 x 7"), "%s",
                  vxg_explain(pipeline_of(last)));
    assert_region_agrees(last, ((int64_t[]){50, 20}), ((int64_t[]){3, 1}));
}
END_TEST

START_TEST(a_composite_measures_for_itself_and_for_others)
{
    vxg_filter *last =
        BUILD("lift name=lifted ! shift_scale scale=@lifted.first", IMAGE(VXG_F32, "2", 3, 5));
    assert_values(updated_output(last), 21, 27);
    assert_ok(vxg_set_image(named(last, "in0"), IMAGE(VXG_F32, "2", 2, 5)));
    assert_values(updated_output(last), 10, 16);
    ck_assert(updated_measurement(named(last, "lifted"), "first") == 2);
}
END_TEST

static vxg_status gauge_on_the_side(vxg_job *job)
{
    vxg_add(vxg_job_pipeline(job), "gauge", vxg_job_source(job, 0));
    return vxg_graft(job, 0, vxg_add(vxg_job_pipeline(job), "abs", vxg_job_source(job, 0)), 0);
}

START_TEST(a_composite_in_mid_pipeline_measures_on_the_side)
{
    vxg_filter *input = BUILD("cast f32", IMAGE(VXG_F32, "2", -3, 5));
    vxg_filter *middle = append(input, TOY(.measurements = (const char *const[]){"first", NULL},
                                           .generate_pipeline = gauge_on_the_side));
    assert_values(updated_output(vxg_add(pipeline_of(input), "square", middle)), 9, 25);
    double first = 0;
    assert_ok(vxg_measurement(middle, "first", &first));
    ck_assert_double_eq(first, -3);
}
END_TEST

START_TEST(a_filter_whose_image_and_measurement_are_both_used_runs_once)
{
    vxg_filter *last = BUILD("abs ! gauge name=gauged ! shift_scale scale=@gauged.first",
                             IMAGE(VXG_F32, "2", -3, 5));
    assert_values(updated_output(last), 12, 18);
    ck_assert_int_eq(counted(last, VXG_FILTERS_RUN), 3);
}
END_TEST

START_TEST(a_failure_inside_names_the_way_there)
{
    vxg_filter *last = BUILD("detail_twice variance=-1 name=outer", IMAGE(VXG_F32, "1", 1));
    assert_fails(vxg_update(last), VXG_ERROR_ARGUMENT,
                 "detail_twice \"outer\": detail: discrete_gaussian: variance=-1");
    assert_ok(vxg_set_real(last, "variance", 0));
    assert_values(updated_output(last), 0);
}
END_TEST

static vxg_status adapt_to_inner_information(vxg_job *job)
{
    vxg_filter *inner =
        vxg_add(vxg_job_pipeline(job), "forward_difference_gradient", vxg_job_source(job, 0));
    const vxg_info *info = vxg_output_info(inner, 0);
    inner = vxg_add(vxg_job_pipeline(job), "vector_index_selection_cast", inner);
    vxg_set_integer(inner, "index", info ? info->components - 1 : -1);
    return vxg_graft(job, 0, inner, 0);
}

START_TEST(a_composite_is_built_anew_for_another_grid)
{
    vxg_filter *first = BUILD("increment", IMAGE(VXG_F32, "2x2", 0, 1, 10, 30));
    vxg_filter *last = append(first, TOY(.generate_pipeline = adapt_to_inner_information));
    assert_values(updated_output(last), 10, 29, 0, 0);
    assert_ok(vxg_set_image(named(first, "in0"), IMAGE(VXG_F32, "3", 0, 1, 5)));
    assert_values(updated_output(last), 1, 4, 0);
}
END_TEST

static vxg_status contain_itself(vxg_job *job)
{
    static const vxg_filter_type endless = {.struct_size = sizeof endless,
                                            .name = "endless",
                                            .inputs = 1,
                                            .outputs = 1,
                                            .generate_pipeline = contain_itself};
    return vxg_graft(job, 0, vxg_add_type(vxg_job_pipeline(job), &endless, vxg_job_source(job, 0)),
                     0);
}

START_TEST(a_composite_that_contains_itself_is_an_error)
{
    vxg_filter *first = BUILD("increment", IMAGE(VXG_F32, "1", 0));
    assert_fails(vxg_update(append(first, TOY(.generate_pipeline = contain_itself))),
                 VXG_ERROR_ARGUMENT, "over 2000");
}
END_TEST

static vxg_status refuse(vxg_job *job)
{
    return vxg_fail(VXG_ERROR_IO, "no, on the %s", vxg_job_on_device(job) ? "device" : "host");
}

static vxg_status add_refusing_step(vxg_job *job)
{
    static const vxg_filter_type step = {.struct_size = sizeof step,
                                         .name = "step",
                                         .inputs = 1,
                                         .outputs = 1,
                                         .generate_data = refuse,
                                         .gpu_generate_data = refuse};
    return vxg_graft(job, 0, vxg_add_type(vxg_job_pipeline(job), &step, vxg_job_source(job, 0)), 0);
}

START_TEST(a_private_step_knows_its_side_and_is_not_named)
{
    vxg_filter *first = BUILD("increment", IMAGE(VXG_F32, "1", 0));
    vxg_filter *last = append(first, TOY(.generate_pipeline = add_refusing_step));
    ck_assert_int_eq(vxg_update(last), VXG_ERROR_IO);
    ck_assert_str_eq(vxg_last_error(),
                     on_device() ? "toy: no, on the device" : "toy: no, on the host");
}
END_TEST

START_TEST(a_loop_stays_on_the_device_in_fixed_memory)
{
    vxg_filter *last = BUILD("repeat count=3", IMAGE(VXG_F32, "2", 0, 1));
    assert_values(updated_output(last), 14, 22);
    vxg_context_trim(test_context(NULL));
    assert_ok(vxg_set_integer(last, "count", 20));
    assert_ok(vxg_update(last));
    ck_assert_int_le(allocations(last), 2);
    ck_assert_int_eq(counted(last, VXG_UPLOADS) + counted(last, VXG_DOWNLOADS), 0);
    ck_assert_int_eq(counted(last, VXG_PLANS), 0);
    assert_values(vxg_output(last, 0), (2 << 20) - 2, (3 << 20) - 2);
}
END_TEST

static vxg_status halve_until_small(vxg_job *job)
{
    vxg_pipeline *loop = vxg_job_pipeline(job);
    vxg_filter *state = vxg_job_source(job, 0);
    if (!vxg_filter_at(loop, 1)) {
        vxg_set_name(state, "state");
        vxg_parse(loop, "@state ! shift_scale scale=0.5 name=half ! compare in1=@state name=step");
    }
    vxg_filter *wanted[] = {vxg_find(loop, "half"), vxg_find(loop, "step")};
    for (double step = 0;;) {
        if (vxg_update_all(loop, 2, wanted) ||
            vxg_measurement(wanted[1], "maximum_absolute", &step))
            return vxg_last_status();
        if (step < 1)
            return vxg_graft(job, 0, wanted[0], 0);
        vxg_set_image(state, vxg_output(wanted[0], 0));
    }
}

START_TEST(a_loop_may_end_on_a_measurement)
{
    vxg_filter *first = BUILD("increment", IMAGE(VXG_F32, "2", 15, 7));
    vxg_filter *last = append(first, TOY(.generate_data = halve_until_small));
    assert_values(updated_output(last), 0.5, 0.25);
    assert_ok(vxg_set_image(named(first, "in0"), IMAGE(VXG_F32, "2", 2, 0)));
    assert_values(updated_output(last), 0.75, 0.25);
}
END_TEST

static vxg_status build_kept_median(vxg_job *job)
{
    vxg_filter *median = vxg_add(vxg_job_pipeline(job), "median", vxg_job_source(job, 0));
    vxg_filter *last = vxg_add(vxg_job_pipeline(job),
                               vxg_job_real(job, "shift") < 0 ? "abs" : "shift_scale", median);
    vxg_keep(median, true);
    if (vxg_job_real(job, "shift") > 0)
        vxg_job_forward(job, "shift", last, "shift");
    return vxg_graft(job, 0, last, 0);
}

START_TEST(a_new_parameter_spares_the_inner_results_before_it)
{
    static const vxg_parameter shift[] = {{"shift", VXG_REAL, .initial = "1"}, {0}};
    vxg_filter *first =
        BUILD("shift_scale", IMAGE(VXG_F32, "3", 1, -9, 2), IMAGE(VXG_F32, "3", 5, 5, 5));
    vxg_filter *toy =
        append(first, TOY(.parameters = shift, .generate_pipeline = build_kept_median));
    assert_values(updated_output(toy), 2, 2, 3);
    const double shifts[] = {4, 0, 2};
    for (int i = 0; i < COUNT(shifts); i++) {
        vxg_set_real(toy, "shift", shifts[i]);
        assert_values(updated_output(toy), 1 + shifts[i], 1 + shifts[i], 2 + shifts[i]);
        ck_assert_int_eq(counted(first, VXG_FILTERS_RUN), 1);
    }
    vxg_connect(toy, 0, named(first, "in1"), 0);
    assert_values(updated_output(toy), 7, 7, 7);
    vxg_set_real(toy, "shift", -1);
    assert_values(updated_output(toy), 5, 5, 5);
}
END_TEST

static vxg_status run_itself(vxg_job *job);
static vxg_status describe_itself(vxg_job *job);

static vxg_filter *add_itself(vxg_job *job, vxg_filter_type type)
{
    return vxg_add_type(vxg_job_pipeline(job), memcpy(test_memory(sizeof type), &type, sizeof type),
                        vxg_job_source(job, 0));
}

static vxg_status run_itself(vxg_job *job)
{
    return vxg_graft(job, 0, add_itself(job, TOY(.generate_data = run_itself)), 0);
}

static vxg_status describe_itself(vxg_job *job)
{
    return vxg_output_info(add_itself(job, TOY(.generate_pipeline = describe_itself)), 0)
               ? VXG_OK
               : vxg_last_status();
}

START_TEST(a_filter_that_runs_itself_is_an_error)
{
    vxg_filter *toy =
        append(BUILD("shift_scale", IMAGE(VXG_F32, "1", 1)),
               _i ? TOY(.generate_data = run_itself) : TOY(.generate_pipeline = describe_itself));
    assert_fails(vxg_update(toy), VXG_ERROR_ARGUMENT, "does a filter run itself");
}
END_TEST

TESTS(composite)
{
    ADD_FOR_DEVICES(a_nested_composite_equals_its_parts_and_forwards_parameters);
    ADD_FOR_DEVICES(a_region_reaches_inside_a_composite);
    ADD_FOR_DEVICES(a_composite_measures_for_itself_and_for_others);
    ADD_FOR_DEVICES(a_composite_in_mid_pipeline_measures_on_the_side);
    ADD_FOR_DEVICES(a_filter_whose_image_and_measurement_are_both_used_runs_once);
    ADD(a_failure_inside_names_the_way_there);
    ADD(a_composite_is_built_anew_for_another_grid);
    ADD(a_composite_that_contains_itself_is_an_error);
    ADD_FOR_DEVICES(a_private_step_knows_its_side_and_is_not_named);
    ADD_FOR_DEVICES(a_loop_stays_on_the_device_in_fixed_memory);
    ADD_FOR_DEVICES(a_loop_may_end_on_a_measurement);
    ADD_FOR_DEVICES(a_new_parameter_spares_the_inner_results_before_it);
    ADD_LOOP(a_filter_that_runs_itself_is_an_error, 2);
}
