/* Which calls the cuda device makes, and in what order. order.sh runs this on the fake driver. */
#include "device/device.h"
#include "interop/dlpack_abi.h"
#include "support/images.h"

#include <dlfcn.h>
#include <pthread.h>
#include <string.h>
#include <sys/mman.h>
#include <voxgraft/dlpack.h>

#define PER_THREAD ((void *)2)

static const char *calls(void)
{
    void *driver = dlopen("libcuda.so.1", RTLD_LAZY | RTLD_NOLOAD);
    return ((const char *(*)(void))dlsym(driver, "fake_trace"))();
}

static vxg_image *pair(void)
{
    return IMAGE(VXG_F32, "2", 3, 4);
}

/* ---- The per-thread stream ---- */

static void *wait_for(void *filter)
{
    assert_ok(vxg_wait(pipeline_of(filter)));
    return NULL;
}

static void *update_anew(void *filter)
{
    assert_ok(vxg_modified(filter));
    assert_ok(vxg_update(filter));
    return NULL;
}

static void in_another_thread(void *(*function)(void *), vxg_filter *filter)
{
    pthread_t thread;
    ck_assert(!pthread_create(&thread, NULL, function, filter) && !pthread_join(thread, NULL));
}

#define CATCH_UP "record legacy;hold per-thread;"

START_TEST(another_thread_catches_up_with_the_per_thread_stream)
{
    vxg_filter *last = BUILD("square", pair());
    assert_ok(vxg_set_stream(pipeline_of(last), PER_THREAD));
    update_anew(last);
    ck_assert_ptr_null(strstr(calls(), "legacy"));

    assert_ok(vxg_modified(last));
    assert_ok(vxg_start(pipeline_of(last), 1, &last));
    in_another_thread(wait_for, last);
    ck_assert_str_eq(calls(), "launch per-thread;" CATCH_UP "wait per-thread;");
    for (int thread = 0; thread < 2; thread++) { /* the second may get the first one's pthread_t */
        in_another_thread(update_anew, last);
        ck_assert_str_eq(calls(), CATCH_UP "launch per-thread;wait per-thread;");
    }
}
END_TEST

/* The input may still be in the making on the caller's stream. */
START_TEST(pieces_wait_for_the_callers_stream)
{
    static float voxels[64][128][128];
    vxg_info info = shape_info(VXG_F32, "128x128x64");
    vxg_image *in =
        owned_image(vxg_image_wrap_device(test_context(NULL), &info, voxels, NULL, NULL));
    assert_ok(vxg_context_set(test_context(NULL), VXG_OPTION_DEVICE_MEMORY, sizeof voxels * 3 / 4));
    vxg_filter *last = BUILD("discrete_gaussian ! gradient_magnitude ! statistics", in);
    assert_ok(vxg_set_stream(pipeline_of(last), PER_THREAD));
    for (int frame = 0; frame < 2; frame++) {
        vxg_image_modified(in);
        calls();
        assert_ok(vxg_update(last));
        const char *trace = calls(), *wait = strstr(trace, "wait per-thread;"),
                   *own_launch = strstr(trace, "launch;");
        ck_assert_msg(wait && own_launch && wait < own_launch, "the calls were %s", trace);
    }
}
END_TEST

START_TEST(the_host_stays_close_to_the_card)
{
    vxg_image *in = IMAGE(VXG_F32, "2x2", 1, 2, 3, 4);
    RUN("curvature_flow number_of_iterations=150", in);
    int launches = 0, recorded = 0, done = 0;
    for (const char *call = calls(); *call; call = strchr(call, ';') + 1) {
        launches += strncmp(call, "launch", 6) == 0;
        ck_assert_int_le(launches - done, MOST_QUEUED_LAUNCHES);
        if (strncmp(call, "record", 6) == 0)
            recorded = launches;
        if (strncmp(call, "wait for event", 14) == 0)
            done = recorded;
    }
    ck_assert_int_ge(launches, 150);
}
END_TEST

/* ---- Things that are dropped while the program captures a graph ---- */

static void assert_waits_for_all_first(void)
{
    const char *trace = calls(), *wait = strstr(trace, "wait for all");
    ck_assert_msg(wait && wait < strstr(trace, "launch"), "the calls were %s", trace);
}

START_TEST(an_export_is_waited_for_when_its_memory_is_next_used)
{
    vxg_filter *last = BUILD("square", pair());
    for (int round = 0; round < 4; round++) { /* later ones are replayed */
        update_anew(last);
        if (round > 0)
            assert_waits_for_all_first();
        dl_managed *tensor = vxg_image_to_dlpack(vxg_output(last, 0), test_context(NULL),
                                                 _i ? VXG_DLPACK_WRITABLE : 0);
        calls();
        tensor->deleter(tensor);
        ck_assert_str_eq(calls(), "");
    }
    ck_assert_ptr_nonnull(vxg_image_read(vxg_output(last, 0), VXG_F32));
    ck_assert_ptr_nonnull(strstr(calls(), "wait for all"));
}
END_TEST

static void count_deletion(dl_managed *self)
{
    ++*(int *)self->manager;
    ck_assert_ptr_nonnull(strstr(calls(), "wait for all"));
}

START_TEST(an_import_that_was_handed_on_goes_back_at_the_next_update)
{
    float values[2];
    int deletions = 0;
    dl_tensor described = {values, DL_CUDA, 0, 1, DL_FLOAT, 32, 1, (int64_t[]){2}, NULL, 0};
    dl_managed given = {1, 0, &deletions, count_deletion, 0, described};
    vxg_image *image = vxg_image_from_dlpack(test_context(NULL), &given, 0, NULL);
    dl_managed *tensor =
        vxg_image_to_dlpack(image, test_context(NULL), _i ? VXG_DLPACK_WRITABLE : 0);
    calls();
    vxg_image_unref(image);
    tensor->deleter(tensor);
    ck_assert(strcmp(calls(), "") == 0 && deletions == 0);
    RUN("square", pair());
    ck_assert_int_eq(deletions, 1);
}
END_TEST

START_TEST(freeing_spoils_no_capture)
{
    vxg_pipeline *pipeline = vxg_pipeline_new(test_context(NULL));
    assert_ok(vxg_update(vxg_add(pipeline, "constant", NULL)));
    calls();
    vxg_pipeline_free(pipeline);
    vxg_context_trim(test_context(NULL));
    ck_assert_str_eq(calls(), "destroy relaxed;free relaxed;");
    RUN("square", pair());
    ck_assert_ptr_nonnull(strstr(calls(), "launch;"));
}
END_TEST

START_TEST(read_only_pages_are_locked_as_such)
{
    vxg_info info = shape_info(VXG_U8, "4096");
    void *pages = mmap(NULL, 4096, PROT_READ, MAP_PRIVATE | MAP_ANONYMOUS, -1, 0);
    assert_ok(
        vxg_image_lock(owned_image(vxg_image_wrap(&info, pages, NULL, NULL)), test_context(NULL)));
    assert_ok(vxg_image_lock(pair(), test_context(NULL)));
    ck_assert_str_eq(calls(), "lock read-only;lock;");
}
END_TEST

TESTS(order)
{
    ADD_ON("cuda", another_thread_catches_up_with_the_per_thread_stream, 1);
    ADD_ON("cuda", pieces_wait_for_the_callers_stream, 1);
    ADD_ON("cuda", the_host_stays_close_to_the_card, 1);
    ADD_ON("cuda", an_export_is_waited_for_when_its_memory_is_next_used, 2);
    ADD_ON("cuda", an_import_that_was_handed_on_goes_back_at_the_next_update, 2);
    ADD_ON("cuda", freeing_spoils_no_capture, 1);
    ADD_ON("cuda", read_only_pages_are_locked_as_such, 1);
}
