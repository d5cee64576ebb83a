/* The promise to fail cleanly. */
#include "memory/context.h"
#include "pipeline/toys.h"

#include <pthread.h>
#include <stdatomic.h>

typedef enum binding { UNBOUND, TO_HOST, TO_LOCKED, TO_DEVICE, BINDINGS } binding;

static const char *const texts[] = {
    "increment ! increment ! host_increment ! reverse",
    "discrete_gaussian variance=50 ! reverse",
    "increment name=a ! compare in1=@in0 name=b , @a ! shift_scale shift=@b.maximum_absolute",
    "lift ! repeat count=3",
    "increment ! relabel",
};

static vxg_image *frame(uint64_t seed)
{
    return random_image(shape_info(VXG_F32, "16x8"), seed);
}

static void fail_call(vxg_context *context, int64_t number)
{
    assert_ok(vxg_context_set(context, VXG_OPTION_SIM_FAIL_CALL, number));
}

static vxg_image *image_to_bind(vxg_context *context, binding how)
{
    vxg_image *image = how == UNBOUND ? NULL : frame(9);
    if (how == TO_LOCKED)
        assert_ok(vxg_image_lock(image, context));
    if (how != TO_DEVICE)
        return image;
    void *memory = vxg_image_edit_device(image, context, VXG_F32);
    return owned_image(vxg_image_wrap_device(context, vxg_image_info(image), memory, NULL, NULL));
}

/* Returns whether the update failed. */
static bool survives_failure(vxg_context *context, const char *text, binding how, bool is_warm,
                             int call)
{
    vxg_pipeline *pipeline = vxg_pipeline_new(context);
    vxg_filter *source = vxg_add_image(pipeline, frame(1));
    vxg_set_name(source, "in0");
    assert_ok(vxg_parse(pipeline, formatted("@in0 ! %s name=last", text)));
    vxg_filter *last = vxg_find(pipeline, "last");
    assert_ok(vxg_bind_output(last, 0, image_to_bind(context, how)));
    if (is_warm)
        assert_ok(vxg_update(last));
    vxg_image *next = frame(2);
    if (how == TO_LOCKED)
        assert_ok(vxg_image_lock(next, context));
    assert_ok(vxg_set_image(source, next));

    fail_call(context, call);
    vxg_status status = vxg_update(last);
    fail_call(context, 0);
    if (status != VXG_OK) {
        assert_fails(status, status == VXG_ERROR_MEMORY ? status : VXG_ERROR_DEVICE, "simulated");
        ck_assert_ptr_null(vxg_output(last, 0));
        assert_ok(vxg_update(last));
    }
    require_images(vxg_output(last, 0), RUN_ON("cpu", text, next), -1, formatted("call %d", call));
    assert_same(next, frame(2));
    vxg_pipeline_free(pipeline);
    return status != VXG_OK;
}

START_TEST(any_call_to_the_device_may_fail)
{
    /* A refused allocation may be tried again, so one update that works does not mark the end. */
    enum { QUIET_CALLS = 8 };
    vxg_context *context = vxg_context_new("sim");
    int failures = 0;
    for (int variant = 0; variant < 2 * BINDINGS; variant++) {
        for (int call = 1, quiet = 0; quiet < QUIET_CALLS; call++) {
            bool failed = survives_failure(context, texts[_i], variant / 2, variant % 2, call);
            failures += failed;
            quiet = failed ? 0 : quiet + 1;
            free_test_images();
            vxg_context_trim(context);
            ck_assert_int_eq(vxg_context_count(context, VXG_DEVICE_BYTES), 0);
            ck_assert_int_eq(vxg_context_count(context, VXG_HOST_BYTES), 0);
        }
    }
    ck_assert_int_ge(failures, 3 * 2 * BINDINGS);
    vxg_context_free(context);
}
END_TEST

START_TEST(reading_an_image_may_fail_and_be_tried_again)
{
    vxg_context *context = test_context(NULL);
    vxg_image *source = IMAGE(VXG_F32, "2", 1, 2),
              *result = RUN("increment", IMAGE(VXG_F32, "2", 1, 2));
    fail_call(context, 1 + _i % 3);
    ck_assert_ptr_null(_i < 3 ? vxg_image_read(result, VXG_F32)
                              : vxg_image_edit_device(source, context, VXG_F32));
    assert_values(result, 2, 3);
    assert_values(source, 1, 2);
    assert_values(RUN("increment", source), 2, 3);
}
END_TEST

START_TEST(a_failed_measurement_is_not_reported)
{
    vxg_filter *last = BUILD("compare in1=@in1", IMAGE(VXG_F32, "1", 1), IMAGE(VXG_F32, "1", 4));
    double value = updated_measurement(last, "rmse");
    assert_ok(vxg_set_image(named(last, "in0"), IMAGE(VXG_F32, "1", 2)));
    fail_call(test_context(NULL), 1 + _i);
    assert_fails(vxg_update(last), VXG_ERROR_DEVICE, "simulated");
    assert_fails(vxg_measurement(last, "rmse", &value), VXG_ERROR_ARGUMENT, "failed");
    ck_assert(updated_measurement(last, "rmse") == 2);
}
END_TEST

START_TEST(idle_memory_goes_before_memory_runs_out)
{
    vxg_context *context = test_context(NULL);
    vxg_image *small = random_image(shape_info(VXG_F32, "100"), 1);
    vxg_image *large = random_image(shape_info(VXG_F32, "101"), 1);
    vxg_filter *last = BUILD("reverse ! reverse", small);
    assert_ok(context_simulate(context, SIM_CAPACITY, 3 * 404 - 1));
    assert_ok(vxg_update(last));
    assert_ok(vxg_set_image(named(last, "in0"), large));
    assert_ok(context_simulate(context, SIM_CAPACITY, 2 * 404 - 1));
    assert_fails(vxg_update(last), VXG_ERROR_MEMORY, "reverse: out of device memory");
    assert_ok(context_simulate(context, SIM_CAPACITY, 3 * 404));
    assert_same(updated_output(last), large);
}
END_TEST

/* AddressSanitizer would otherwise end the program where an allocation fails. */
const char *__asan_default_options(void);
const char *__asan_default_options(void)
{
    return "allocator_may_return_null=1";
}

START_TEST(an_image_too_large_for_any_memory_is_an_error)
{
    assert_fails(TRY_RUN("draw_shepp_logan size=200000"), VXG_ERROR_MEMORY, "memory");
    assert_values(RUN("increment", IMAGE(VXG_F32, "1", 1)), 2);
}
END_TEST

typedef struct canceller {
    vxg_pipeline *pipeline;
    int reports_left;
} canceller;

static void cancel_in_time(void *user, double fraction)
{
    canceller *self = user;
    if (fraction < 1 && --self->reports_left == 0)
        vxg_cancel(self->pipeline);
}

START_TEST(cancelling_work_in_place_spoils_nothing)
{
    assert_ok(vxg_context_set(test_context(NULL), VXG_OPTION_FUSION, 0));
    vxg_filter *last =
        BUILD("increment ! increment ! shift_scale shift=1 ! host_increment ! repeat",
              IMAGE(VXG_F32, "3", 1, 2, 3));
    canceller user = {.pipeline = pipeline_of(last)};
    assert_ok(vxg_set_progress(user.pipeline, cancel_in_time, &user));
    int report = 1;
    for (;; report++) {
        user.reports_left = report;
        assert_ok(vxg_modified(named(last, "in0")));
        vxg_status status = vxg_update(last);
        if (status == VXG_OK)
            break;
        assert_fails(status, VXG_ERROR_CANCELLED, "cancelled");
        ck_assert_ptr_null(vxg_output(last, 0));
        assert_values(updated_output(last), 26, 30, 34);
    }
    ck_assert_int_gt(report, 6);
}
END_TEST

static atomic_bool has_begun;

static vxg_status work_until_cancelled(vxg_job *job)
{
    has_begun = true;
    while (vxg_job_progress(job, 0) == VXG_OK)
        sched_yield();
    return VXG_OK;
}

static void *cancel_once_begun(void *pipeline)
{
    while (!has_begun)
        sched_yield();
    vxg_cancel(pipeline);
    return NULL;
}

START_TEST(another_thread_may_cancel)
{
    vxg_filter *first = BUILD("increment", IMAGE(VXG_F32, "1", 1));
    vxg_filter *last = append(first, TOY(.generate_data = work_until_cancelled));
    pthread_t thread;
    ck_assert_int_eq(pthread_create(&thread, NULL, cancel_once_begun, pipeline_of(first)), 0);
    assert_fails(vxg_update(last), VXG_ERROR_CANCELLED, "cancelled");
    pthread_join(thread, NULL);

    vxg_cancel(pipeline_of(first));
    assert_values(updated_output(first), 2);
}
END_TEST

TESTS(failure)
{
    ADD_ON("sim", any_call_to_the_device_may_fail, COUNT(texts));
    ADD_ON("sim", reading_an_image_may_fail_and_be_tried_again, 6);
    ADD_ON("sim", a_failed_measurement_is_not_reported, 5);
    ADD_ON("sim", idle_memory_goes_before_memory_runs_out, 1);
    ADD_FOR_DEVICES(an_image_too_large_for_any_memory_is_an_error);
    ADD_FOR_DEVICES(cancelling_work_in_place_spoils_nothing);
    ADD_FOR_DEVICES(another_thread_may_cancel);
}
