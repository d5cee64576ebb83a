/* Jobs from file to file that fit, and whose phases overlap all the same. */
#include "support/images.h"

#include <signal.h>
#include <string.h>
#include <sys/resource.h>
#include <sys/wait.h>
#include <unistd.h>

/* Just enough for pieces on two threads, in u8. */
#define LARGE "1024x1024x66"

static vxg_image *saved_input(const char *shape)
{
    ck_assert(chdir(test_path("")) == 0);
    vxg_image *input = random_image(shape_info(VXG_U8, shape), 1);
    assert_ok(vxg_file_write("in.mha", vxg_image_info(input), vxg_image_read(input, VXG_U8), 0));
    return input;
}

static vxg_pipeline *pipeline_on(vxg_context *context, const char *text)
{
    assert_ok(vxg_context_set(context, VXG_OPTION_THREADS, 2));
    vxg_pipeline *pipeline = vxg_pipeline_new(context);
    assert_ok(vxg_parse(pipeline, text));
    return pipeline;
}

static void assert_file_holds(const char *name, vxg_image *wanted)
{
    vxg_image *got = RUN_ON("cpu", formatted("read %s", name));
    ck_assert(memcmp(vxg_image_read(got, VXG_ANY_TYPE), vxg_image_read(wanted, VXG_ANY_TYPE),
                     vxg_info_bytes(vxg_image_info(wanted))) == 0);
}

START_TEST(the_host_computes_a_large_file_in_pieces_and_holds_its_source)
{
    vxg_image *input = saved_input(LARGE);
    vxg_pipeline *pipeline =
        pipeline_on(test_context("cpu"),
                    "read in.mha ! mean radius=1 name=m ! invert_intensity ! write out.mha");
    for (int run = 0; run < 2; run++) {
        assert_ok(vxg_modified(vxg_find(pipeline, "m")));
        assert_ok(vxg_update_all(pipeline, 0, NULL));
        ck_assert(strstr(vxg_explain(pipeline), "pieces"));
        ck_assert_int_eq(strstr(vxg_explain(pipeline), "read") != NULL, run == 0);
    }
    ck_assert_int_eq(vxg_pipeline_count(pipeline, VXG_HOST_ALLOCATIONS), 0);
    assert_file_holds("out.mha", RUN_ON("cpu", "mean radius=1 ! invert_intensity", input));
    vxg_pipeline_free(pipeline);
}

START_TEST(work_that_pieces_would_repeat_or_change_stays_whole)
{
    static const char *const filters[] = {"flip flip_axes=0,0,1", "mean radius=0,0,9",
                                          "invert_intensity name=kept"};
    saved_input(LARGE);
    vxg_pipeline *pipeline = pipeline_on(
        test_context("cpu"), formatted("read in.mha ! %s ! write out.mha", filters[_i]));
    if (strstr(filters[_i], "kept"))
        assert_ok(vxg_keep(vxg_find(pipeline, "kept"), true));
    assert_ok(vxg_update_all(pipeline, 0, NULL));
    ck_assert_msg(!strstr(vxg_explain(pipeline), "pieces"), "%s", vxg_explain(pipeline));
    vxg_pipeline_free(pipeline);
}

START_TEST(a_failure_in_the_background_replaces_nothing)
{
    vxg_image *input = saved_input(LARGE);
    vxg_pipeline *pipeline =
        pipeline_on(test_context("cpu"), "read in.mha ! invert_intensity ! write in.mha");
    struct rlimit usual;
    getrlimit(RLIMIT_FSIZE, &usual);
    signal(SIGXFSZ, SIG_IGN);
    setrlimit(RLIMIT_FSIZE, &(struct rlimit){(_i ? 45 : 5) << 20, usual.rlim_max});
    assert_fails(vxg_update_all(pipeline, 0, NULL), VXG_ERROR_IO, "too large");
    setrlimit(RLIMIT_FSIZE, &usual);
    assert_file_holds("in.mha", input);
    assert_ok(vxg_update_all(pipeline, 0, NULL));
    assert_file_holds("in.mha", RUN_ON("cpu", "invert_intensity", input));
    vxg_pipeline_free(pipeline);
}

START_TEST(a_result_comes_down_once_through_two_parts)
{
    vxg_image *input = saved_input("256x256x67");
    int64_t result_bytes = 8 * vxg_info_samples(vxg_image_info(input));
    vxg_context *context = vxg_context_new(test_device());
    vxg_pipeline *pipeline = pipeline_on(context, "read in.mha ! cast f64 name=c ! write out.mha");
    assert_ok(vxg_update_all(pipeline, 0, NULL));
    ck_assert_int_eq(vxg_pipeline_count(pipeline, VXG_UPLOADS), 1);
    ck_assert_int_eq(vxg_pipeline_count(pipeline, VXG_DOWNLOADS), 1);
    ck_assert_int_eq(vxg_pipeline_count(pipeline, VXG_DOWNLOADED_BYTES), result_bytes);
    ck_assert_int_lt(vxg_pipeline_count(pipeline, VXG_PEAK_HOST_BYTES), result_bytes * 2 / 3);
    assert_ok(vxg_modified(vxg_find(pipeline, "c")));
    assert_ok(vxg_update_all(pipeline, 0, NULL));
    ck_assert_int_eq(vxg_pipeline_count(pipeline, VXG_HOST_ALLOCATIONS), 0);
    ck_assert_int_eq(vxg_pipeline_count(pipeline, VXG_DEVICE_ALLOCATIONS), 0);
    assert_file_holds("out.mha", RUN_ON("cpu", "cast f64", input));

    assert_ok(vxg_parse(pipeline, "@c ! write second.mha"));
    assert_ok(vxg_modified(vxg_find(pipeline, "c")));
    assert_ok(vxg_update_all(pipeline, 0, NULL));
    ck_assert_int_eq(vxg_pipeline_count(pipeline, VXG_DOWNLOADED_BYTES), result_bytes);
    vxg_pipeline_free(pipeline);
    vxg_context_free(context);
}

static void note_phase(void *user, const char *phase, double start, double end)
{
    ck_assert(start <= end);
    strcat(strcat(user, phase), ";");
}

START_TEST(files_are_read_before_the_device_is_waited_for)
{
    vxg_image *input = saved_input("9x8x7");
    char phases[1000] = "";
    vxg_context *context = vxg_context_start(test_device());
    assert_ok(vxg_context_set_timeline(context, note_phase, phases));
    vxg_pipeline *pipeline = pipeline_on(context, "read in.mha ! cast f64 ! write out.mha");
    assert_ok(vxg_update_all(pipeline, 0, NULL));
    ck_assert_str_eq(phases, "read;start the device;cast;compress and write;write;");
    ck_assert_str_eq(vxg_filter_device(vxg_filter_at(pipeline, 1)), test_device());
    assert_file_holds("out.mha", RUN_ON("cpu", "cast f64", input));
    vxg_pipeline_free(pipeline);
    vxg_context_free(context);
}

START_TEST(a_device_that_cannot_start_fails_each_update)
{
    saved_input("9x8x7");
    ck_assert(!vxg_context_start("cuba"));
    vxg_context *context = vxg_context_start("cuda:999");
    vxg_pipeline *pipeline = pipeline_on(context, "read in.mha ! cast f64 ! write out.mha");
    for (int attempt = 0; attempt < 2; attempt++)
        ck_assert_int_eq(vxg_update_all(pipeline, 0, NULL), VXG_ERROR_UNSUPPORTED);
    ck_assert_int_eq(vxg_context_wait(context), VXG_ERROR_UNSUPPORTED);
    ck_assert(access("out.mha", F_OK) != 0);
    vxg_pipeline_free(pipeline);
    vxg_context_free(context);
}

START_TEST(a_starting_context_survives_a_fork_and_can_be_freed)
{
    vxg_context_free(vxg_context_start("sim"));
    vxg_context *context = vxg_context_start("sim");
    pid_t child = fork();
    if (child == 0)
        _exit(strcmp(vxg_context_device(context), "sim") != 0);
    int status = -1;
    waitpid(child, &status, 0);
    ck_assert_int_eq(status, 0);
    vxg_context_free(context);
}

TESTS(overlap)
{
    ADD(the_host_computes_a_large_file_in_pieces_and_holds_its_source);
    ADD_LOOP(work_that_pieces_would_repeat_or_change_stays_whole, 3);
    ADD_LOOP(a_failure_in_the_background_replaces_nothing, 2);
    ADD_ON("sim cuda", a_result_comes_down_once_through_two_parts, 1);
    ADD_ON("sim cuda", files_are_read_before_the_device_is_waited_for, 1);
    ADD(a_device_that_cannot_start_fails_each_update);
    ADD_ON("sim", a_starting_context_survives_a_fork_and_can_be_freed, 1);
}
