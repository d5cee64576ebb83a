/* Building a pipeline: parameters, connections, and the errors that it remembers. */
#include "pipeline/toys.h"

#include <math.h>
#include <pthread.h>
#include <string.h>

static vxg_filter *small_pipeline(void)
{
    return BUILD("discrete_gaussian variance=0 name=blur ! shift_scale shift=1 name=last",
                 IMAGE(VXG_F32, "2", 1, 2));
}

static vxg_status status_of(const void *handle)
{
    return handle ? VXG_OK : vxg_last_status();
}

/* Gives the words that the message must hold, or NULL past the last error. */
static const char *make_error(int which, vxg_filter *last, vxg_status *status)
{
    vxg_pipeline *pipeline = pipeline_of(last);
    vxg_filter *blur = named(last, "blur"), *source = named(last, "in0");
#define REFUSED(call, words)                                                                       \
    if (which-- == 0)                                                                              \
    return *status = (call), words
    REFUSED(status_of(vxg_add(pipeline, "discrete_gausian", last)), "nearest is discrete_gaussian");
    REFUSED(status_of(vxg_add(pipeline, NULL, last)), "null");
    REFUSED(status_of(vxg_add(pipeline, "draw_shepp_logan", last)), "takes no input");
    REFUSED(status_of(vxg_add(pipeline, "cast", small_pipeline())), "another pipeline");
    REFUSED(status_of(vxg_add_type(pipeline, &(vxg_filter_type){0}, last)), "struct_size");
    REFUSED(vxg_set_real(blur, "varience", 1), "nearest is variance");
    REFUSED(vxg_set_real(blur, "variance", -3), "discrete_gaussian \"blur\": variance=-3");
    REFUSED(vxg_set_real(blur, "variance", NAN), "variance");
    REFUSED(vxg_set_real(blur, "maximum_kernel_width", 2.5), "maximum_kernel_width=2.5");
    REFUSED(vxg_set_integer(blur, "use_image_spacing", 2), "use_image_spacing");
    REFUSED(vxg_set_reals(last, "shift", 2, (double[]){1, 2}), "shift");
    REFUSED(vxg_set_reals(blur, "variance", 5, (double[]){1, 2, 3, 4, 5}), "variance");
    REFUSED(vxg_set_reals(blur, "variance", 1, NULL), "null");
    REFUSED(vxg_set_integers(blur, "variance", -1, NULL), "-1 values");
    REFUSED(vxg_set_text(last, "shift", "1x"), "1x");
    REFUSED(vxg_set_text(last, "output_pixel_type", "f16"), "f16");
    REFUSED(vxg_set_text(last, NULL, "1"), "null");
    REFUSED(vxg_set_text(last, "shift", NULL), "null");
    REFUSED(vxg_set_object(last, "shift", NULL), "does not take an object");
    REFUSED(vxg_set_measured(last, "shift", blur, "mean"), "measures nothing");
    REFUSED(vxg_set_name(last, "blur"), "is taken");
    REFUSED(vxg_set_name(last, "2nd"), "no digit first");
    REFUSED(vxg_set_image(source, NULL), "null");
    REFUSED(vxg_set_image(blur, IMAGE(VXG_F32, "1", 1)), "only a source");
    REFUSED(vxg_connect(blur, 0, last, 0), "cycle");
    REFUSED(vxg_connect(last, 0, last, 0), "cycle");
    REFUSED(vxg_connect(last, 1, blur, 0), "no in1");
    REFUSED(vxg_connect(last, 0, blur, 1), "no output 1");
    REFUSED(vxg_connect(last, 0, NULL, 0), "null");
    REFUSED(vxg_connect(NULL, 0, last, 0), "null");
    REFUSED(vxg_remove(blur), "another filter reads it");
    REFUSED(vxg_bind_output(last, -1, NULL), "no output -1");
    REFUSED(vxg_bind_output(last, 0, updated_output(small_pipeline())), "cannot be bound");
    return NULL;
}

START_TEST(an_error_is_returned_and_remembered_and_has_no_effect)
{
    for (int which = 0;; which++) {
        vxg_filter *last = small_pipeline();
        vxg_status status = VXG_OK;
        const char *words = make_error(which, last, &status);
        if (!words)
            break;
        assert_fails(status, VXG_ERROR_ARGUMENT, words);
        vxg_set_real(last, "a_later_error", 1);
        assert_fails(vxg_update(last), VXG_ERROR_ARGUMENT, words);
        assert_fails(vxg_start(pipeline_of(last), 0, NULL), VXG_ERROR_ARGUMENT, words);
        assert_fails(vxg_wait(pipeline_of(last)), VXG_ERROR_ARGUMENT, words);
        vxg_pipeline_clear_error(pipeline_of(last));
        ck_assert(vxg_is_sink(last) && !vxg_filter_at(pipeline_of(last), 3));
        assert_values(updated_output(last), 2, 3);
    }
}
END_TEST

START_TEST(a_null_handle_carries_the_first_message_to_the_update)
{
    vxg_pipeline *pipeline = vxg_pipeline_new(vxg_context_new("nowhere"));
    vxg_filter *last = vxg_add(pipeline, "cast", vxg_add(pipeline, "read", NULL));
    vxg_set_text(last, "output_pixel_type", "u8");
    assert_fails(vxg_update(last), VXG_ERROR_ARGUMENT, "unknown device \"nowhere\"");

    last = vxg_add(pipeline_of(small_pipeline()), "kast", NULL);
    assert_fails(vxg_update(last), VXG_ERROR_ARGUMENT, "unknown filter \"kast\"");
}
END_TEST

START_TEST(a_removed_filter_runs_no_more)
{
    vxg_filter *last = small_pipeline();
    vxg_pipeline *pipeline = pipeline_of(last);
    vxg_filter *first = vxg_add(pipeline, "square", last), *second = vxg_add(pipeline, "abs", last);
    assert_ok(vxg_start(pipeline, 0, NULL));
    assert_ok(vxg_remove(first));
    ck_assert(vxg_filter_at(pipeline, 3) == second && !vxg_filter_at(pipeline, 4));
    assert_ok(vxg_remove(second));
    assert_ok(vxg_update_all(pipeline, 0, NULL));
    assert_values(vxg_output(last, 0), 2, 3);
}
END_TEST

START_TEST(a_failure_at_run_time_is_not_remembered)
{
    const char *path = test_path("late.mha");
    vxg_filter *last = BUILD(formatted("read %s ! increment", path));
    assert_fails(vxg_update(last), VXG_ERROR_IO, "late.mha");
    assert_ok(TRY_RUN(formatted("write %s", path), IMAGE(VXG_F32, "2", 1, 2)));
    assert_values(updated_output(last), 2, 3);

    last = BUILD("subtract in1=@in1", IMAGE(VXG_F32, "1", 5), IMAGE(VXG_U8, "1", 2));
    assert_fails(vxg_update(last), VXG_ERROR_MISMATCH, "subtract: in0 has the pixel type f32");
    assert_ok(vxg_set_image(named(last, "in1"), IMAGE(VXG_F32, "1", 2)));
    assert_values(updated_output(last), 3);
}
END_TEST

START_TEST(a_cycle_through_a_measurement_is_refused)
{
    vxg_filter *last = BUILD("shift_scale name=first ! gauge", IMAGE(VXG_F32, "1", 1));
    assert_fails(vxg_set_measured(named(last, "first"), "shift", last, "first"), VXG_ERROR_ARGUMENT,
                 "cycle");

    last =
        BUILD("gauge name=level , @in0 ! shift_scale shift=@level.first", IMAGE(VXG_F32, "1", 1));
    assert_fails(vxg_connect(named(last, "level"), 0, last, 0), VXG_ERROR_ARGUMENT, "cycle");
}
END_TEST

START_TEST(grids_may_differ_by_float32_round_off_only)
{
    vxg_info info = shape_info(VXG_F32, "2"), near = info, far = info;
    info.origin[0] = -123.456, info.spacing[0] = 0.7;
    near.origin[0] = (float)-123.456, near.spacing[0] = (float)0.7;
    far.origin[0] = -123.4, far.spacing[0] = 0.7;
    assert_ok(TRY_RUN("subtract in1=@in1", random_image(info, 1), random_image(near, 2)));
    assert_fails(TRY_RUN("subtract in1=@in1", random_image(info, 1), random_image(far, 2)),
                 VXG_ERROR_MISMATCH, "origin");
}
END_TEST

START_TEST(a_chain_has_up_to_two_thousand_filters)
{
    vxg_filter *first = BUILD("increment", IMAGE(VXG_F32, "1", 0)), *last = first;
    for (int count = 2; count < 2000; count++) {
        last = vxg_add(pipeline_of(first), "shift_scale", last);
        vxg_set_real(last, "shift", 1);
    }
    assert_values(updated_output(last), 1999);
    for (int count = 0; count < 30000; count++)
        last = vxg_add(pipeline_of(first), "increment", last);
    assert_fails(vxg_update(last), VXG_ERROR_ARGUMENT, "over 2000 filters");
}
END_TEST

static void *fail_otherwise(void *unused)
{
    vxg_context_new("elsewhere");
    return unused;
}

START_TEST(each_thread_has_its_own_message)
{
    pthread_t thread;
    ck_assert_ptr_null(vxg_context_new("nowhere"));
    ck_assert_int_eq(pthread_create(&thread, NULL, fail_otherwise, NULL), 0);
    pthread_join(thread, NULL);
    ck_assert(strstr(vxg_last_error(), "nowhere"));
}
END_TEST

START_TEST(every_call_takes_null)
{
    double value = 0;
    const vxg_status statuses[] = {
        vxg_update(NULL),
        vxg_update_region(NULL, NULL, NULL),
        vxg_update_all(NULL, 0, NULL),
        vxg_start(NULL, 0, NULL),
        vxg_wait(NULL),
        vxg_keep(NULL, true),
        vxg_modified(NULL),
        vxg_set_image(NULL, NULL),
        vxg_set_name(NULL, NULL),
        vxg_set_real(NULL, NULL, 0),
        vxg_set_measured(NULL, NULL, NULL, NULL),
        vxg_bind_output(NULL, 0, NULL),
        vxg_measurement(NULL, NULL, &value),
        vxg_set_progress(NULL, NULL, NULL),
        vxg_set_stream(NULL, NULL),
        vxg_remove(NULL),
        vxg_image_modified(NULL),
        vxg_image_lock(NULL, NULL),
        vxg_context_set(NULL, VXG_OPTION_FUSION, 0),
        vxg_register(NULL),
        vxg_update_all(pipeline_of(small_pipeline()), 1, NULL),
        vxg_update_all(pipeline_of(small_pipeline()), 1, (vxg_filter *[]){NULL})};
    for (int i = 0; i < COUNT(statuses); i++)
        ck_assert_int_eq(statuses[i], VXG_ERROR_ARGUMENT);
    ck_assert(!vxg_output(NULL, 0) && !vxg_output_info(NULL, 0) && !vxg_find(NULL, NULL) &&
              !vxg_filter_at(NULL, 0) && !vxg_image_new(NULL) && !vxg_image_info(NULL) &&
              !vxg_image_read(NULL, VXG_U8) && !vxg_image_slices(NULL, 0, 1) && !vxg_explain(NULL));
    vxg_cancel(NULL), vxg_pipeline_free(NULL), vxg_context_free(NULL), vxg_image_unref(NULL);
}
END_TEST

TESTS(building)
{
    ADD(an_error_is_returned_and_remembered_and_has_no_effect);
    ADD(a_null_handle_carries_the_first_message_to_the_update);
    ADD(a_removed_filter_runs_no_more);
    ADD(a_failure_at_run_time_is_not_remembered);
    ADD(a_cycle_through_a_measurement_is_refused);
    ADD(grids_may_differ_by_float32_round_off_only);
    ADD(a_chain_has_up_to_two_thousand_filters);
    ADD(each_thread_has_its_own_message);
    ADD(every_call_takes_null);
}
