/* Updates that repeat the launches of the one before. */
#include "pipeline/toys.h"

static int hook_calls;

static vxg_status add_on_device(vxg_job *job, bool by_table)
{
    static const char source[] = VXG_KERNEL_SOURCE(
        __global__ void add(const float *in, float *out, const float *table, float amount) {
            out[threadIdx.x] = in[threadIdx.x] + amount + (table == in ? 0 : *table);
        });
    hook_calls++;
    double amount = vxg_job_real(job, "amount");
    const vxg_view *in = vxg_job_input(job, 0, VXG_F32), *out = vxg_job_output(job, 0, VXG_F32);
    const vxg_view *table = by_table ? vxg_job_table(job, VXG_F32, 1, VXG_F64, &amount) : in;
    vxg_kernel *kernel = vxg_job_kernel(job, source, "add");
    vxg_pass_view(kernel, in);
    vxg_pass_view(kernel, out);
    vxg_pass_view(kernel, table);
    vxg_pass_real(kernel, by_table ? 0 : amount);
    return vxg_launch(kernel, (int64_t[3]){1}, (int[3]){out ? (int)out->samples : 1}, 0);
}

static vxg_status add_argument(vxg_job *job)
{
    return add_on_device(job, false);
}

static vxg_status add_table(vxg_job *job)
{
    return add_on_device(job, true);
}

static const vxg_parameter parameters[] = {{"amount", VXG_REAL, .initial = "1"}, {0}};

/* Computes 2 a + amount + 10, of frames that are all one value. */
typedef struct loop {
    vxg_filter *first, *toy, *last;
    vxg_image *frame;
} loop;

static loop open_loop(unsigned flags, vxg_hook *hook)
{
    loop self = {.frame = IMAGE(VXG_F32, "2", 0, 0)};
    self.first = BUILD("shift_scale scale=2", self.frame);
    self.toy = append(self.first,
                      TOY(.flags = flags, .parameters = parameters, .gpu_generate_data = hook));
    self.last = vxg_add(pipeline_of(self.first), "shift_scale", self.toy);
    vxg_set_real(self.last, "shift", 10);
    return self;
}

static void next_frame(const loop *self, float value)
{
    float *voxels = vxg_image_edit(self->frame, VXG_F32);
    voxels[0] = voxels[1] = value;
}

/* Returns whether the hook was called. */
static bool step_calls_hook(const loop *self, float value, double wanted)
{
    next_frame(self, value);
    hook_calls = 0;
    assert_ok(vxg_update(self->last));
    assert_values(vxg_output(self->last, 0), wanted, wanted);
    return hook_calls > 0;
}

static void settle(const loop *self, double amount)
{
    for (int frame = 0; frame < 12; frame++)
        step_calls_hook(self, (float)frame, 2 * frame + 10 + amount);
    ck_assert(!step_calls_hook(self, 5, 20 + amount));
}

START_TEST(new_voxels_need_no_hook)
{
    loop self = open_loop(VXG_REPEATABLE, add_argument);
    ck_assert(step_calls_hook(&self, 1, 13));
    ck_assert(!step_calls_hook(&self, 2, 15));
    const char *explained = formatted("%s", vxg_explain(pipeline_of(self.first)));
    ck_assert(!step_calls_hook(&self, 3, 17));
    ck_assert_str_eq(vxg_explain(pipeline_of(self.first)), explained);
    ck_assert_int_eq(counted(self.first, VXG_LAUNCHES), 3);
    ck_assert_int_eq(counted(self.first, VXG_FILTERS_RUN), 3);
    ck_assert_int_eq(counted(self.first, VXG_UPLOADS), 1);
    ck_assert_int_eq(allocations(self.first), 0);
    assert_ok(vxg_update(self.last));
    ck_assert_int_eq(counted(self.first, VXG_LAUNCHES), 0);

    for (int frame = 0; frame < 3; frame++) {
        assert_ok(vxg_set_image(named(self.first, "in0"), IMAGE(VXG_F32, "2", frame, 0)));
        assert_ok(vxg_update(self.last));
        assert_values(vxg_output(self.last, 0), 2 * frame + 11, 11);
    }
    ck_assert_int_eq(hook_calls, 0);
}
END_TEST

START_TEST(a_hook_that_promises_nothing_is_always_called)
{
    loop self = open_loop(0, add_argument);
    for (int frame = 0; frame < 5; frame++)
        ck_assert(step_calls_hook(&self, (float)frame, 2 * frame + 11));
}
END_TEST

START_TEST(a_table_stays_for_its_replay)
{
    loop self = open_loop(VXG_REPEATABLE, add_table);
    for (int amount = 1; amount < 4; amount++) {
        vxg_set_real(self.toy, "amount", amount);
        ck_assert(step_calls_hook(&self, 0, 10 + amount));
        ck_assert_int_eq(allocations(self.first) > 0, amount == 1);
        ck_assert(!step_calls_hook(&self, 1, 12 + amount));
    }
}
END_TEST

START_TEST(a_changed_parameter_calls_no_other_hook)
{
    loop self = open_loop(VXG_REPEATABLE, add_argument);
    settle(&self, 1);
    for (int shift = 0; shift < 4; shift++) {
        vxg_set_real(self.last, "shift", shift);
        ck_assert(!step_calls_hook(&self, 3, 7 + shift));
    }
}
END_TEST

START_TEST(a_measured_parameter_calls_no_hook)
{
    loop self = open_loop(VXG_REPEATABLE, add_argument);
    vxg_set_measured(self.last, "shift", vxg_add(pipeline_of(self.first), "statistics", self.toy),
                     "sum");
    for (int frame = 0; frame < 12; frame++)
        ck_assert_int_eq(step_calls_hook(&self, (float)frame, 3 * (2 * frame + 1)), frame == 0);
}
END_TEST

START_TEST(any_other_change_is_heeded)
{
    loop self = open_loop(VXG_REPEATABLE, add_argument);
    settle(&self, 1);
    assert_ok(vxg_set_real(self.toy, "amount", 3));
    settle(&self, 3);

    vxg_context_trim(test_context(NULL));
    settle(&self, 3);

    assert_ok(vxg_keep(self.toy, true));
    settle(&self, 3);
    assert_values(vxg_output(self.toy, 0), 13, 13);

    vxg_image *retained = owned_image(vxg_image_ref(vxg_output(self.last, 0)));
    settle(&self, 3);
    step_calls_hook(&self, 1, 15);
    assert_values(retained, 23, 23);

    assert_ok(vxg_set_image(named(self.first, "in0"), IMAGE(VXG_F32, "3", 1, 2, 3)));
    assert_values(updated_output(self.last), 15, 17, 19);
}
END_TEST

START_TEST(a_bound_output_is_filled)
{
    loop self = open_loop(VXG_REPEATABLE, add_argument);
    vxg_image *bound = IMAGE(VXG_F32, "2", 0, 0);
    if (_i) {
        void *memory = vxg_image_edit_device(bound, test_context(NULL), VXG_F32);
        bound = owned_image(
            vxg_image_wrap_device(test_context(NULL), vxg_image_info(bound), memory, NULL, NULL));
    }
    assert_ok(vxg_bind_output(self.last, 0, bound));
    settle(&self, 1);
    assert_values(bound, 21, 21);
}
END_TEST

/* The last step uploads its second input into the block that the first step's result had. */
START_TEST(a_late_upload_is_not_overwritten)
{
    loop self = open_loop(VXG_REPEATABLE, add_argument);
    vxg_filter *late = vxg_add(pipeline_of(self.first), "host_increment", named(self.first, "in0"));
    vxg_filter *last = vxg_add(pipeline_of(self.first), "subtract", self.last);
    assert_ok(vxg_connect(last, 1, late, 0));
    for (int frame = 0; frame < 5; frame++) {
        next_frame(&self, (float)frame);
        assert_ok(vxg_update(late));
        assert_ok(vxg_update(last));
        assert_values(vxg_output(last, 0), frame + 10, frame + 10);
    }
}
END_TEST

/* The rest of a partly uploaded input comes by another stream. The filter works on a copy of it. */
START_TEST(a_copy_is_not_taken_for_an_upload)
{
    vxg_image *frame = IMAGE(VXG_F32, "2", 0, 0);
    vxg_filter *last = BUILD("increment", frame);
    assert_ok(vxg_update(last));
    assert_ok(vxg_image_modified(frame));
    assert_ok(vxg_update_region(last, (int64_t[]){0}, (int64_t[]){1}));
    for (int value = 0; value < 3; value++) {
        assert_ok(vxg_update(last));
        assert_values(vxg_output(last, 0), value + 1, 1);
        *(float *)vxg_image_edit(frame, VXG_F32) = (float)value + 1;
    }
}
END_TEST

START_TEST(measurements_are_new_each_time)
{
    vxg_image *frame = IMAGE(VXG_F32, "2", 0, 0);
    vxg_filter *last = BUILD("statistics", frame);
    for (int value = 0; value < 5; value++) {
        *(float *)vxg_image_edit(frame, VXG_F32) = (float)value;
        ck_assert(updated_measurement(last, "sum") == value);
    }
}
END_TEST

START_TEST(a_failure_leaves_nothing_stale)
{
    loop self = open_loop(VXG_REPEATABLE, add_argument);
    settle(&self, 1);
    next_frame(&self, 7);
    assert_ok(vxg_context_set(test_context(NULL), VXG_OPTION_SIM_FAIL_CALL, 1 + _i));
    assert_fails(vxg_update(self.last), VXG_ERROR_DEVICE, "simulated");
    ck_assert_ptr_null(vxg_output(self.last, 0));
    assert_values(updated_output(self.last), 25, 25);
}
END_TEST

TESTS(replay)
{
    ADD_ON("sim cuda", new_voxels_need_no_hook, 1);
    ADD_ON("sim cuda", a_hook_that_promises_nothing_is_always_called, 1);
    ADD_ON("sim cuda", a_table_stays_for_its_replay, 1);
    ADD_ON("sim cuda", a_changed_parameter_calls_no_other_hook, 1);
    ADD_ON("sim cuda", a_measured_parameter_calls_no_hook, 1);
    ADD_ON("sim cuda", any_other_change_is_heeded, 1);
    ADD_ON("sim cuda", a_bound_output_is_filled, 2);
    ADD_ON("sim cuda", a_late_upload_is_not_overwritten, 1);
    ADD_ON("sim cuda", a_copy_is_not_taken_for_an_upload, 1);
    ADD_ON("sim cuda", measurements_are_new_each_time, 1);
    ADD_ON("sim", a_failure_leaves_nothing_stale, 5);
}
