/* What a job lends to its hook: views, arrays, threads, parameters and state. */
#include "pipeline/toys.h"

#include <sched.h>
#include <stdatomic.h>
#include <string.h>

static vxg_status request_a_margin(vxg_job *job)
{
    return vxg_job_request_around(job, 0, (int64_t[]){1, 5});
}

static vxg_status check_views(vxg_job *job)
{
    const vxg_view *in = vxg_job_input(job, 0, VXG_F32), *out = vxg_job_output(job, 0, VXG_F32);
    const vxg_region piece = {{2, 1}, {1, 1, 1, 1}}, widened = {{1, 0}, {3, 2, 1, 1}};
    ck_assert_mem_eq(&out->region, &piece, sizeof piece);
    ck_assert_mem_eq(&in->region, &widened, sizeof widened);
    ck_assert(in->samples == 6 && in->info->size[0] == 5 && !in->write && !out->read);
    ck_assert_ptr_eq(vxg_job_input(job, 0, VXG_F32), in);

    int32_t row[6];
    vxg_load_row(in, (int64_t[]){0, 7, 0, 0}, 6, VXG_I32, row);
    ck_assert_mem_eq(row, ((int32_t[]){7, 7, 8, 9, 9, 9}), sizeof row);
    *(float *)out->write = ((const float *)in->read)[vxg_offset(in, piece.index)];
    return VXG_OK;
}

START_TEST(a_view_is_exactly_the_requested_region)
{
    vxg_filter *first = BUILD("increment", IMAGE(VXG_F32, "5x2", 0, 1, 2, 3, 4, 5, 6, 7, 8, 9));
    if (_i)
        assert_ok(vxg_update(first));
    vxg_filter *last = append(first, TOY(.generate_input_requested_region = request_a_margin,
                                         .generate_data = check_views));
    assert_ok(vxg_update_region(last, (int64_t[]){2, 1}, (int64_t[]){1, 1}));
    assert_values(vxg_output(last, 0), 8);
}
END_TEST

static vxg_status weigh_through_scratch(vxg_job *job)
{
    static const char source[] =
        "template <class In, class Out>"
        "__global__ void weigh(In in, const real *weights, Out out, int count, Pair extra) {"
        "    const int i = vxg_thread();"
        "    if (i < count) out.store(i, in.load(i) * weights[i] * FACTOR + extra.second);"
        "}";
    const vxg_view *weights = vxg_job_table(job, VXG_F32, 2, VXG_F64, (double[]){2, 3});
    const vxg_view *views[] = {vxg_job_input(job, 0, VXG_F32), vxg_job_scratch(job, VXG_F32, 2),
                               vxg_job_output(job, 0, VXG_F32)};
    for (int pass = 0; pass < 2; pass++) {
        vxg_kernel *kernel = vxg_job_kernel(
            job, formatted("struct Pair { int first, second; }; %s", source), "weigh");
        vxg_define(kernel, "FACTOR", 10);
        vxg_define_type(kernel, "real", VXG_F32);
        vxg_pass_input(kernel, views[pass]);
        vxg_pass_view(kernel, weights);
        vxg_pass_output(kernel, views[pass + 1]);
        vxg_pass_integer(kernel, 2);
        vxg_pass_struct(kernel, (int32_t[]){0, pass}, 2 * sizeof(int32_t));
        vxg_launch_over(kernel, 2);
    }
    return VXG_OK;
}

START_TEST(scratch_and_tables_are_pooled_and_not_counted_as_transfers)
{
    vxg_filter *first = BUILD("increment", IMAGE(VXG_F32, "2", 0, 1));
    vxg_filter *last = append(first, TOY(.gpu_generate_data = weigh_through_scratch));
    assert_ok(vxg_update(last));
    ck_assert(counted(first, VXG_UPLOADS) == 1 && counted(first, VXG_COMPILATIONS) == 2);
    assert_ok(vxg_modified(last));
    assert_values(updated_output(last), 401, 1801);
    ck_assert_int_eq(allocations(first) + counted(first, VXG_COMPILATIONS), 0);
}
END_TEST

enum { TASKS = 1000 };

static void add_task_number(void *sum, int64_t task, void *scratch)
{
    memset(scratch, (int)task, 5000);
    sched_yield();
    if (((const unsigned char *)scratch)[4999] == (unsigned char)task)
        *(_Atomic int64_t *)sum += task;
}

static vxg_status sum_in_parallel(vxg_job *job)
{
    _Atomic int64_t sum = 0;
    vxg_job_parallel(job, TASKS, 5000, add_task_number, (void *)&sum);
    vxg_store(vxg_job_output(job, 0, VXG_F32), 0, 1, VXG_I64, &(int64_t){sum});
    return VXG_OK;
}

START_TEST(each_task_runs_once_with_scratch_of_its_own)
{
    assert_ok(vxg_context_set(test_context(NULL), VXG_OPTION_THREADS, 4));
    vxg_filter *last =
        append(BUILD("increment", IMAGE(VXG_F32, "1", 0)), TOY(.generate_data = sum_in_parallel));
    assert_values(updated_output(last), 0.5 * TASKS * (TASKS - 1));
}
END_TEST

static int freed_objects;

static void free_object(void *data)
{
    (void)data;
    freed_objects++;
}

static const vxg_object_type token_type = {sizeof token_type, "token", .free_data = free_object};

static vxg_status check_parameters(vxg_job *job)
{
    uint64_t exact = 0;
    uint8_t saturated = 0;
    double radii[2];
    vxg_job_samples(job, "large", VXG_U64, 1, &exact);
    vxg_job_samples(job, "large", VXG_U8, 1, &saturated);
    vxg_job_reals(job, "radius", 2, radii);
    ck_assert(exact == UINT64_MAX - 1 && saturated == 255 && radii[0] == 1.5 && radii[1] == 1.5);
    ck_assert(vxg_job_integer(job, "shape") == 2 && vxg_job_count(job, "list") == 3);
    ck_assert(!vxg_job_text(job, "note") && vxg_job_count(job, "note") == 0);
    ck_assert_ptr_eq(vxg_object_data(vxg_job_object(job, "token"), &token_type), &freed_objects);
    return vxg_graft_image(job, 0, vxg_job_input_image(job, 0));
}

START_TEST(parameters_arrive_exactly)
{
    static const vxg_parameter table[] = {
        {"large", VXG_REAL, .initial = "18446744073709551614"},
        {"radius", VXG_REAL, VXG_PER_AXIS, .initial = "1.5"},
        {"shape", VXG_CHOICE, .initial = "cross", .range = "ball|box|cross"},
        {"list", VXG_INTEGER, VXG_LIST, .initial = "4,5,6"},
        {"note", VXG_TEXT, .flags = VXG_OPTIONAL},
        {"token", VXG_OBJECT, .object_type = &token_type},
        {0}};
    vxg_filter *last = append(BUILD("increment", IMAGE(VXG_F32, "1x1", 0)),
                              TOY(.generate_data = check_parameters, .parameters = table));
    assert_fails(vxg_update(last), VXG_ERROR_ARGUMENT, "token is not set");
    vxg_object *token = vxg_object_new(&token_type, &freed_objects);
    assert_ok(vxg_set_object(last, "token", token));
    vxg_object_unref(token);
    assert_ok(vxg_update(last));
    assert_ok(vxg_set_text(last, "radius", "1,2,3"));
    assert_fails(vxg_update(last), VXG_ERROR_ARGUMENT, "3 values, but the image has 2 axes");
    ck_assert_int_eq(freed_objects, 0);
    free_test_images();
    ck_assert_int_eq(freed_objects, 1);
}
END_TEST

static bool outside_has_changed;
static int runs_at_the_end;

static vxg_status count_runs(vxg_job *job)
{
    int32_t *runs = vxg_job_state(job);
    ++*runs;
    vxg_store(vxg_job_output(job, 0, VXG_F32), 0, 1, VXG_I32, runs);
    outside_has_changed = false;
    return VXG_OK;
}

static bool is_outdated(void *state)
{
    (void)state;
    return outside_has_changed;
}

static void note_runs(void *state)
{
    runs_at_the_end = *(int32_t *)state;
}

START_TEST(state_lasts_from_update_to_update)
{
    vxg_filter *last = append(BUILD("increment", IMAGE(VXG_F32, "1", 0)),
                              TOY(.generate_data = count_runs, .state_size = sizeof(int32_t),
                                  .is_outdated = is_outdated, .free_state = note_runs));
    assert_values(updated_output(last), 1);
    assert_values(updated_output(last), 1);
    outside_has_changed = true;
    assert_values(updated_output(last), 2);
    free_test_images();
    ck_assert_int_eq(runs_at_the_end, 2);
}
END_TEST

static vxg_status hand_out_many_tables(vxg_job *job)
{
    enum { TABLES = 20000 };
    const vxg_view *first = NULL, *last = NULL;
    for (int i = 0; i < TABLES; i++) {
        last = vxg_job_table(job, VXG_F32, 3, VXG_F64, (double[]){i, 1, 2});
        first = i ? first : last;
    }
    ck_assert(*(const float *)first->read == 0 && *(const float *)last->read == TABLES - 1);
    return vxg_job_in_place(job, 0, 0, VXG_F32) ? VXG_OK : vxg_job_status(job);
}

START_TEST(small_tables_share_their_memory)
{
    vxg_filter *first = BUILD("shift_scale", IMAGE(VXG_F32, "1", 1));
    vxg_filter *toy = append(first, TOY(.generate_data = hand_out_many_tables));
    assert_ok(vxg_update(toy));
    ck_assert_int_le(allocations(first), 16);
    ck_assert_int_le(bytes_held(), 4 << 20);
}
END_TEST

TESTS(lending)
{
    ADD_ON("cpu sim cuda", a_view_is_exactly_the_requested_region, 2);
    ADD_ON("sim cuda", scratch_and_tables_are_pooled_and_not_counted_as_transfers, 1);
    ADD(each_task_runs_once_with_scratch_of_its_own);
    ADD(parameters_arrive_exactly);
    ADD(state_lasts_from_update_to_update);
    ADD(small_tables_share_their_memory);
}
