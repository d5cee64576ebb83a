/* The algorithms as parts of a job: memory, replay, progress, cancellation, failures and misuse. */
#include "algorithms/fixture.h"

#include <pthread.h>
#include <unistd.h>

static vxg_filter *append(vxg_filter *built, vxg_hook *hook, unsigned flags)
{
    vxg_filter_type *type = test_memory(sizeof *type);
    *type = (vxg_filter_type){.struct_size = sizeof *type,
                              .name = "toy",
                              .inputs = 1,
                              .outputs = 1,
                              .flags = flags,
                              .generate_data = hook,
                              .gpu_generate_data = hook};
    return vxg_add_type(pipeline_of(built), type, built);
}

static int64_t allocations(const vxg_pipeline *pipeline)
{
    return vxg_pipeline_count(pipeline, on_cpu() ? VXG_HOST_ALLOCATIONS : VXG_DEVICE_ALLOCATIONS);
}

static int hook_calls;

/* The sums of the samples that are not 0, from the largest down. The count never leaves the device.
 */
static vxg_status chain(vxg_job *job)
{
    hook_calls++;
    const vxg_view *in = vxg_job_input(job, 0, VXG_I32), *count = vxg_job_scratch(job, VXG_I64, 1);
    const vxg_view *kept = vxg_job_scratch(job, VXG_I32, 5);
    vxg_job_scan(job, VXG_EXCLUSIVE, in, kept, NULL); /* so that all of it is defined */
    vxg_job_compact(job, in, in, kept, count);
    vxg_job_sort(job, VXG_FALLING, kept, NULL, kept, NULL, count);
    vxg_job_scan(job, VXG_INCLUSIVE, kept, kept, NULL);
    return vxg_job_sort(job, VXG_RISING, kept, NULL, vxg_job_output(job, 0, VXG_I32), NULL, NULL);
}

START_TEST(a_chain_allocates_once_and_replays)
{
    vxg_image *frame = IMAGE(VXG_I32, "5", 0, 0, 0, 0, 0);
    vxg_filter *source = BUILD("abs", frame), *last = append(source, chain, VXG_REPEATABLE);
    for (int32_t round = 0; round < 6; round++) {
        int32_t odd = round % 2, values[] = {10, 0, 30 + round, 20 * odd, 0};
        memcpy(vxg_image_edit(frame, VXG_I32), values, sizeof values);
        hook_calls = 0;
        assert_ok(vxg_update(last));
        ck_assert(round == 0 || allocations(pipeline_of(source)) == 0);
        ck_assert(round < 4 || hook_calls == on_cpu());
        const int32_t *sums = vxg_image_read(vxg_output(last, 0), VXG_I32);
        ck_assert(sums[0] == 30 + round && sums[1] == 40 + round + 10 * odd);
        ck_assert(sums[2] == (odd ? 60 : 50) + round);
    }
}
END_TEST

/* Each frame needs more rounds than the one before. */
START_TEST(a_front_allocates_once_and_is_not_replayed)
{
    vxg_info info = shape_info(VXG_U8, "900x2");
    vxg_image *marker = owned_image(vxg_image_new(&info)),
              *mask = owned_image(vxg_image_new(&info));
    *(uint8_t *)vxg_image_edit(marker, VXG_U8) = 1;
    vxg_filter *last = BUILD("toy_reconstruct in1=@in1", marker, mask);
    for (int round = 0; round < 6; round++) {
        memset(vxg_image_edit(mask, VXG_U8), 1, round < 5 ? round + 1 : 900);
        assert_ok(vxg_update(last));
        ck_assert(round == 0 || allocations(pipeline_of(last)) == 0);
        assert_bits(vxg_output(last, 0), samples_of(mask), 1800);
    }
    /* 29 tiles lie in a row, and the host looks after 8, 20 and 38 rounds. */
    ck_assert_int_le(vxg_pipeline_count(pipeline_of(last), VXG_LAUNCHES), 40);
}
END_TEST

typedef struct watch {
    vxg_pipeline *cancelled;
    int reports;
} watch;

static void note_progress(void *user, double fraction)
{
    watch *self = user;
    if (++self->reports > 10 && fraction < 1)
        vxg_cancel(self->cancelled);
}

START_TEST(a_front_reports_and_can_be_cancelled)
{
    vxg_image *mask = random_image_between(shape_info(VXG_U8, "900x2"), 1, 1, 1);
    vxg_filter *last = BUILD("toy_reconstruct in1=@in1",
                             RUN_ON("cpu", "expression index[0]==0 ! cast u8", mask), mask);
    watch seen = {.cancelled = pipeline_of(last)};
    vxg_set_progress(pipeline_of(last), note_progress, &seen);
    assert_fails(vxg_update(last), VXG_ERROR_CANCELLED, "cancelled");
    seen = (watch){0};
    assert_same(updated_output(last), mask);
    ck_assert_int_gt(seen.reports, 20);
}
END_TEST

/* clang-format off */
VXG_FRONT_RULE(counting, int32_t, int32_t, {
    return self < parameters[0] ? self + 1 + in[3] : parameters[1] ? 0 : self + 0 * around[0];
});
/* clang-format on */

static bool is_restless;

/* The scratch has no grid of its own, and in[3] is absent. */
static vxg_status count_up(vxg_job *job)
{
    const vxg_view *in = vxg_job_input(job, 0, VXG_I32), *values = vxg_job_scratch(job, VXG_I32, 6);
    vxg_job_scan(job, VXG_INCLUSIVE, in, values, NULL);
    vxg_job_propagate(
        job, VXG_FRONT(&counting, .values = values, .grid = in, .parameters = {2500, is_restless}));
    return vxg_job_scan(job, VXG_INCLUSIVE, values, vxg_job_output(job, 0, VXG_I32), NULL);
}

START_TEST(a_tile_may_take_thousands_of_steps)
{
    vxg_filter *last =
        append(BUILD("abs", IMAGE(VXG_I32, "3x2", 0, 1, 2, 3, 2500, 4)), count_up, 0);
    assert_values(updated_output(last), 2500, 5000, 7500, 10000, 12506, 15016);
}
END_TEST

static void *cancel_soon(void *pipeline)
{
    usleep(100000);
    vxg_cancel(pipeline);
    return NULL;
}

START_TEST(a_rule_that_never_rests_can_be_cancelled)
{
    vxg_filter *source = BUILD("abs", IMAGE(VXG_I32, "3x2", 0, 1, 2, 3, 4, 5));
    vxg_filter *last = append(source, count_up, 0);
    assert_ok(vxg_update(last));
    is_restless = true;
    vxg_modified(last);
    pthread_t thread;
    ck_assert(pthread_create(&thread, NULL, cancel_soon, pipeline_of(source)) == 0);
    assert_fails(vxg_update(last), VXG_ERROR_CANCELLED, "cancelled");
    pthread_join(thread, NULL);
}
END_TEST

START_TEST(any_call_to_the_device_may_fail)
{
    vxg_image *mask = IMAGE(VXG_U8, "4", 5, 7, 2, 9), *marker = IMAGE(VXG_U8, "4", 0, 6, 0, 0);
    vxg_filter *last = BUILD("toy_reconstruct in1=@in1 ! toy_sort", marker, mask);
    int call = 0;
    for (vxg_status status = VXG_ERROR_DEVICE; status != VXG_OK;) {
        assert_ok(vxg_context_set(test_context(NULL), VXG_OPTION_SIM_FAIL_CALL, ++call));
        status = vxg_update(last);
    }
    assert_ok(vxg_context_set(test_context(NULL), VXG_OPTION_SIM_FAIL_CALL, 0));
    ck_assert_int_gt(call, 5);
    assert_values(vxg_output(last, 0), 2, 2, 5, 6);
}
END_TEST

/* ---- Misuse ---- */

static const struct {
    vxg_status status;
    const char *words;
} refusals[] = {
    {VXG_ERROR_ARGUMENT, "vxg_job_scan: `terms` is NULL"},
    {VXG_ERROR_ARGUMENT, "`terms` is an output, which cannot be read"},
    {VXG_ERROR_ARGUMENT, "`sums` is read-only"},
    {VXG_ERROR_MISMATCH, "`sums` has 1 samples, and needs 300"},
    {VXG_ERROR_ARGUMENT, "there is no kind 7"},
    {VXG_ERROR_ARGUMENT, "`kept` cannot be the mask"},
    {VXG_ERROR_MISMATCH, "`kept` is u8, and needs an integer type that holds 299"},
    {VXG_ERROR_MISMATCH, "`keys` is i32, but `sorted_keys` is u8"},
    {VXG_ERROR_ARGUMENT, "`sorted_values` is NULL"},
    {VXG_ERROR_ARGUMENT, "are one view"},
    {VXG_ERROR_MISMATCH, "`count` is u8, not i64"},
    {VXG_ERROR_ARGUMENT, "there is no order 2"},
    {VXG_ERROR_ARGUMENT, "vxg_job_propagate: the rule is NULL"},
    {VXG_ERROR_MISMATCH, "`values` is u8, but the rule is for i32"},
    {VXG_ERROR_MISMATCH, "`inputs[1]` has 1 samples, but the grid has 300 voxels"},
    {VXG_ERROR_ARGUMENT, "`inputs[0]` cannot be the values"},
    {VXG_ERROR_UNSUPPORTED, "needs a later Voxgraft"},
    {VXG_ERROR_ARGUMENT, "cannot have VXG_FUSES"},
};

static int misuse;

/* It returns VXG_OK, since the job must remember the failure. */
static vxg_status misuse_one(vxg_job *job)
{
    const vxg_view *in = vxg_job_input(job, 0, VXG_I32), *out = vxg_job_output(job, 0, VXG_I32);
    const vxg_view *one = vxg_job_scratch(job, VXG_I64, 1),
                   *bytes = vxg_job_scratch(job, VXG_U8, 300);
    int number = 0;
#define MISUSE(call) (void)(misuse == number++ && call)
    MISUSE(vxg_job_scan(job, VXG_INCLUSIVE, NULL, out, NULL));
    MISUSE(vxg_job_scan(job, VXG_INCLUSIVE, out, out, NULL));
    MISUSE(vxg_job_scan(job, VXG_INCLUSIVE, in, in, NULL));
    MISUSE(vxg_job_scan(job, VXG_INCLUSIVE, in, one, NULL));
    MISUSE(vxg_job_scan(job, (vxg_scan_kind)7, in, out, NULL));
    MISUSE(vxg_job_compact(job, bytes, in, bytes, one));
    MISUSE(vxg_job_compact(job, in, NULL, bytes, one));
    MISUSE(vxg_job_sort(job, VXG_RISING, in, NULL, bytes, NULL, NULL));
    MISUSE(vxg_job_sort(job, VXG_RISING, in, bytes, out, NULL, NULL));
    MISUSE(vxg_job_sort(job, VXG_RISING, in, NULL, out, out, NULL));
    MISUSE(vxg_job_sort(job, VXG_RISING, in, NULL, out, NULL, bytes));
    MISUSE(vxg_job_sort(job, (vxg_order)2, in, NULL, out, NULL, NULL));
    MISUSE(vxg_job_propagate(job, VXG_FRONT(NULL, .values = out)));
    MISUSE(vxg_job_propagate(job, VXG_FRONT(&counting, .values = bytes)));
    MISUSE(vxg_job_propagate(job, VXG_FRONT(&counting, .values = out, .inputs = {in, one})));
    MISUSE(vxg_job_propagate(job, VXG_FRONT(&counting, .values = out, .inputs = {out})));
    MISUSE(vxg_job_propagate(job, VXG_FRONT(&counting, .values = out, .reserved = {1})));
    MISUSE(vxg_job_sort(job, VXG_RISING, in, NULL, out, NULL, NULL));
    return VXG_OK;
}

START_TEST(misuse_is_refused)
{
    vxg_filter *source = BUILD("abs", random_image(row_info(VXG_I32, 300), 1));
    for (misuse = 0; misuse < COUNT(refusals); misuse++)
        assert_fails(
            vxg_update(append(source, misuse_one, misuse == COUNT(refusals) - 1 ? VXG_FUSES : 0)),
            refusals[misuse].status, refusals[misuse].words);
    assert_fails(vxg_job_propagate(NULL, NULL), VXG_ERROR_ARGUMENT, "the job");
}
END_TEST

/* Each sample becomes the one that the first points to. */
static vxg_status fill_from_pointer(vxg_job *job)
{
    const vxg_view *in = vxg_job_input(job, 0, VXG_I32);
    int32_t terms[3] = {0};
    vxg_job_read_back(job, in, 0, 1, terms);
    vxg_job_read_back(job, in, terms[0], 1, terms);
    return vxg_job_scan(job, VXG_INCLUSIVE, vxg_job_table(job, VXG_I32, 3, VXG_I32, terms),
                        vxg_job_output(job, 0, VXG_I32), NULL);
}

START_TEST(what_is_read_back_is_never_replayed)
{
    vxg_image *frame = IMAGE(VXG_I32, "3", 0, 0, 0);
    vxg_filter *last = append(BUILD("abs", frame), fill_from_pointer, VXG_REPEATABLE);
    for (int32_t round = 0; round < 6; round++) {
        memcpy(vxg_image_edit(frame, VXG_I32), (int32_t[]){2, 7, round}, 3 * sizeof round);
        assert_values(updated_output(last), round, round, round);
    }
    *(int32_t *)vxg_image_edit(frame, VXG_I32) = 3;
    assert_fails(vxg_update(last), VXG_ERROR_ARGUMENT, "no part of the view");
}
END_TEST

TESTS(job)
{
    ADD_FOR_DEVICES(a_chain_allocates_once_and_replays);
    ADD_FOR_DEVICES(what_is_read_back_is_never_replayed);
    ADD_FOR_DEVICES(a_front_allocates_once_and_is_not_replayed);
    ADD_FOR_DEVICES(a_front_reports_and_can_be_cancelled);
    ADD_FOR_DEVICES(a_tile_may_take_thousands_of_steps);
    ADD_FOR_DEVICES(a_rule_that_never_rests_can_be_cancelled);
    ADD_ON("sim", any_call_to_the_device_may_fail, 1);
    ADD_ON("cpu sim", misuse_is_refused, 1);
}
