/* A hook that misuses its job fails with a message, whatever it returns. */
#include "pipeline/toys.h"

#define IN vxg_job_input(job, 0, VXG_ANY_TYPE)
#define OUT vxg_job_output(job, 0, VXG_ANY_TYPE)
#define KERNEL vxg_job_kernel(job, "__global__ void fill(float *out) { *out = 1; }", "fill")

typedef enum stage { INFORMATION, REQUEST, HOST, FUSING_HOST, DEVICE, BUILDING } stage;

static float buffer[2048];

static void launch_with(vxg_kernel *kernel, const vxg_view *view)
{
    vxg_pass_view(kernel, view);
    vxg_launch_over(kernel, 1);
}

static void launch_twice(vxg_kernel *kernel, const vxg_view *view)
{
    launch_with(kernel, view);
    vxg_launch_over(kernel, 1);
}

/* X(name, the hook's stage, what it does, status, words of the message) */
#define MISUSES(X)                                                                                 \
    X(idles, HOST, (void)job, ARGUMENT, "left output 0 unwritten")                                 \
    X(idles_on_device, DEVICE, IN, ARGUMENT, "left output 0 unwritten")                            \
    X(expects_bytes, HOST, vxg_job_input(job, 0, VXG_U8), MISMATCH,                                \
      "f32, but the hook expects u8")                                                              \
    X(writes_bytes, HOST, vxg_job_output(job, 0, VXG_U8), MISMATCH, "the hook expects u8")         \
    X(wants_in1, HOST, vxg_job_input(job, 1, VXG_F32), ARGUMENT, "in1 is not connected")           \
    X(wants_out1, HOST, vxg_job_output(job, 1, VXG_F32), ARGUMENT, "no output 1")                  \
    X(reads_early, INFORMATION, IN, ARGUMENT, "vxg_job_input is not for this hook")                \
    X(writes_early, REQUEST, OUT, ARGUMENT, "vxg_job_output is not for this hook")                 \
    X(requests_late, HOST, vxg_job_request_around(job, 0, NULL), ARGUMENT, "not for this hook")    \
    X(requests_nothing, REQUEST, vxg_job_request(job, 0, NULL), ARGUMENT, "null")                  \
    X(empties_output, INFORMATION, vxg_job_output_info(job, 0)->size[0] = 0, ARGUMENT, "size")     \
    X(asks_unknown, HOST, vxg_job_real(job, "radius"), ARGUMENT, "unknown parameter \"radius\"")   \
    X(loads_beyond, HOST, (OUT, vxg_load(IN, 1, 2, VXG_F32, buffer)), ARGUMENT, "outside a view")  \
    X(loads_output, HOST, vxg_load(OUT, 0, 1, VXG_F32, buffer), ARGUMENT, "direction")             \
    X(stores_input, HOST, (OUT, vxg_store(IN, 0, 1, VXG_F32, buffer)), ARGUMENT, "direction")      \
    X(stores_untyped, HOST, vxg_store(OUT, 0, 2, VXG_ANY_TYPE, buffer), ARGUMENT, "pixel type")    \
    X(stores_on_device, DEVICE, vxg_store(OUT, 0, 1, VXG_F32, buffer), ARGUMENT, "on the device")  \
    X(reads_overwritten, HOST, (vxg_job_in_place(job, 0, 0, VXG_F32), IN), ARGUMENT,               \
      "use that view")                                                                             \
    X(writes_twice, HOST, (OUT, vxg_job_in_place(job, 0, 0, VXG_F32)), ARGUMENT, "already")        \
    X(fuses_in_place, FUSING_HOST, vxg_job_in_place(job, 0, 0, VXG_F32), ARGUMENT, "VXG_FUSES")    \
    X(takes_stencil_unfused, REQUEST, vxg_job_take_stencil(job, (int64_t[VXG_AXES]){1}), ARGUMENT, \
      "with VXG_FUSES")                                                                            \
    X(passes_no_stencil, DEVICE, vxg_pass_stencil(KERNEL, OUT), ARGUMENT, "no stencil reads")      \
    X(writes_undeclared, HOST, vxg_job_writer(job), ARGUMENT, "vxg_job_will_write first")          \
    X(wants_no_scratch, HOST, vxg_job_scratch(job, VXG_U8, 0), ARGUMENT, "the count is 0")         \
    X(wants_all_scratch, HOST, vxg_job_scratch(job, VXG_F64, INT64_MAX / 2), ARGUMENT,             \
      "too large")                                                                                 \
    X(lacks_values, HOST, vxg_job_table(job, VXG_F32, 2, VXG_F32, NULL), ARGUMENT, "missing")      \
    X(lacks_a_task, HOST, vxg_job_parallel(job, 1, 0, NULL, NULL), ARGUMENT, "the task is null")   \
    X(grafts_a_misfit, HOST, vxg_graft_image(job, 0, IMAGE(VXG_F32, "1", 0)), MISMATCH, "grafted") \
    X(launches_on_host, HOST, launch_with(KERNEL, OUT), ARGUMENT, "only gpu_generate_data")        \
    X(launches_on_input, DEVICE, launch_with(KERNEL, IN), MISMATCH, "read-only")                   \
    X(launches_again, DEVICE, launch_twice(KERNEL, OUT), ARGUMENT, "its own vxg_job_kernel")       \
    X(launches_too_wide, DEVICE, vxg_launch(KERNEL, (int64_t[3]){1}, (int[3]){64, 64}, 0),         \
      ARGUMENT, "1024 threads")                                                                    \
    X(passes_too_much, DEVICE, vxg_pass_struct(KERNEL, buffer, sizeof buffer), ARGUMENT,           \
      "4000 bytes")                                                                                \
    X(defines_nonsense, DEVICE, vxg_define(KERNEL, "a b", 1), ARGUMENT, "cannot be defined")       \
    X(grafts_nothing, BUILDING, vxg_job_source(job, 0), ARGUMENT, "grafted nothing")               \
    X(grafts_a_stranger, BUILDING, vxg_graft(job, 0, BUILD("draw_shepp_logan"), 0), ARGUMENT,      \
      "not in")                                                                                    \
    X(adds_unknown, BUILDING, vxg_add(vxg_job_pipeline(job), "kast", NULL), ARGUMENT, "\"kast\"")  \
    X(loops_on_unknown, HOST, vxg_graft(job, 0, vxg_add(vxg_job_pipeline(job), "kast", NULL), 0),  \
      ARGUMENT, "\"kast\"")

#define DEFINE_HOOK(name, when, deed, status, words)                                               \
    static vxg_status name(vxg_job *job)                                                           \
    {                                                                                              \
        deed;                                                                                      \
        return VXG_OK;                                                                             \
    }
MISUSES(DEFINE_HOOK)

static const struct {
    vxg_hook *hook;
    stage stage;
    vxg_status status;
    const char *words;
} misuses[] = {
#define ENTRY(name, when, deed, status, words) {name, when, VXG_ERROR_##status, words},
    MISUSES(ENTRY)};

static vxg_filter_type type_with(vxg_hook *hook, stage when)
{
    switch (when) {
    case INFORMATION:
        return TOY(.generate_output_information = hook, .generate_data = idles);
    case REQUEST:
        return TOY(.generate_input_requested_region = hook, .generate_data = idles);
    case DEVICE:
        return TOY(.gpu_generate_data = hook);
    case BUILDING:
        return TOY(.generate_pipeline = hook);
    default:
        return TOY(.generate_data = hook, .flags = when == FUSING_HOST ? VXG_FUSES : 0);
    }
}

static vxg_filter *after_increment(vxg_filter_type type)
{
    return append(BUILD("increment", IMAGE(VXG_F32, "2", 1, 2)), type);
}

START_TEST(is_an_error_and_spoils_nothing)
{
    for (int i = 0; i < COUNT(misuses); i++) {
        if (misuses[i].stage == DEVICE && !on_device())
            continue;
        vxg_filter *first = BUILD("increment", IMAGE(VXG_F32, "2", 1, 2));
        vxg_filter *last = append(first, type_with(misuses[i].hook, misuses[i].stage));
        assert_fails(vxg_update(last), misuses[i].status, misuses[i].words);
        assert_fails(vxg_last_status(), misuses[i].status, "toy: ");
        ck_assert_ptr_null(vxg_output(last, 0));
        assert_values(updated_output(first), 2, 3);
    }
}
END_TEST

static vxg_status fails_silently(vxg_job *job)
{
    (void)job;
    return VXG_ERROR_IO;
}

static vxg_status forgets_to_measure(vxg_job *job)
{
    return vxg_graft_image(job, 0, vxg_job_input_image(job, 0));
}

START_TEST(what_a_filter_leaves_out_is_named)
{
    static const char *const names[] = {"count", NULL};
    assert_fails(vxg_update(after_increment(TOY(.generate_data = fails_silently))), VXG_ERROR_IO,
                 "toy: its hook failed without a message");
    assert_fails(vxg_update(after_increment(
                     TOY(.generate_data = forgets_to_measure, .measurements = names))),
                 VXG_ERROR_ARGUMENT, "vxg_job_measurements");
    assert_fails(TRY_RUN("device_increment", IMAGE(VXG_F32, "1", 1)), VXG_ERROR_UNSUPPORTED,
                 "cannot run on the CPU");
}
END_TEST

START_TEST(an_unsound_descriptor_is_refused)
{
    static const vxg_parameter twins[] = {
        {"n", VXG_REAL, .initial = "1"}, {"n", VXG_REAL, .initial = "1"}, {0}};
    static const vxg_parameter outside[] = {{"n", VXG_REAL, .initial = "2", .range = "[0, 1]"},
                                            {0}};
    const struct {
        vxg_filter_type type;
        const char *words;
    } cases[] = {
        {TOY(.flags = 0), "exactly one of"},
        {TOY(.expression = "a", .generate_data = idles), "exactly one of"},
        {TOY(.expression = "a", .optional_inputs = VXG_MAX_INPUTS), "0 to 256"},
        {TOY(.expression = "a", .parameters = twins), "two parameters"},
        {TOY(.expression = "a", .parameters = outside), "n=2"},
        {{.struct_size = sizeof(vxg_filter_type), .name = "cast", .outputs = 1, .expression = "1"},
         "exists already"},
    };
    for (int i = 0; i < COUNT(cases); i++)
        assert_fails(vxg_register(&cases[i].type), VXG_ERROR_ARGUMENT, cases[i].words);
}
END_TEST

static vxg_status traps(vxg_job *job)
{
    launch_with(vxg_job_kernel(job, "__global__ void die(float *) { __trap(); }", "die"), OUT);
    return VXG_OK;
}

START_TEST(a_faulting_kernel_loses_the_device)
{
    vxg_filter *last = after_increment(TOY(.gpu_generate_data = traps));
    ck_assert_int_eq(vxg_update(last), VXG_ERROR_DEVICE_LOST);
    ck_assert_int_eq(TRY_RUN("increment", IMAGE(VXG_F32, "1", 1)), VXG_ERROR_DEVICE_LOST);
}
END_TEST

TESTS(misuse)
{
    ADD_FOR_DEVICES(is_an_error_and_spoils_nothing);
    ADD(what_a_filter_leaves_out_is_named);
    ADD(an_unsound_descriptor_is_refused);
    ADD_ON("sim", a_faulting_kernel_loses_the_device, 1);
}
