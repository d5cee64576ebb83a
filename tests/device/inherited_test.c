/* The child of a fork, whose parent has used the card. It runs on the fake driver too, whose
 * kernels do nothing, so that right values can only have come from the host. */
#include "support/images.h"

#include <string.h>
#include <sys/wait.h>
#include <unistd.h>

/* True in the child, which ends with end_child. The parent waits for it. */
static bool is_child(void)
{
    int status = 0;
    pid_t child = fork();
    ck_assert(child == 0 || (waitpid(child, &status, 0) == child && status == 0));
    return child == 0;
}

static void end_child(void)
{
    free_test_images();
    _exit(0);
}

START_TEST(auto_turns_to_the_host_after_a_fork)
{
    vxg_context *context = test_context("auto"); /* from now on the one for "cuda" */
    vxg_image *in = IMAGE(VXG_F32, "2", 3, 4);
    vxg_filter *last = BUILD("square name=kept ! shift_scale shift=1", in);
    assert_ok(vxg_keep(vxg_find(pipeline_of(last), "kept"), true));
    vxg_image *on_card = owned_image(vxg_image_ref(updated_output(last)));
    ck_assert_str_eq(vxg_filter_device(last), "cuda");
    if (is_child()) {
        ck_assert_str_eq(vxg_context_device(context), "cpu");
        ck_assert_ptr_nonnull(strstr(vxg_context_description(context), "fork"));
        assert_values(updated_output(last), 10, 17);
        assert_ok(vxg_update(last));
        ck_assert_int_eq(vxg_pipeline_count(pipeline_of(last), VXG_FILTERS_RUN), 0);
        assert_ok(vxg_image_lock(in, context));
        ck_assert_ptr_eq(test_context("cpu"), context);
        assert_values(RUN_ON("cpu", "square", in), 9, 16);
        ck_assert(!vxg_image_read(on_card, VXG_F32) && strstr(vxg_last_error(), "fork"));

        vxg_context *fresh = vxg_context_new("auto");
        ck_assert_str_eq(vxg_context_device(fresh), "cpu");
        vxg_context_free(fresh);
        end_child();
    }
    assert_ok(vxg_modified(last));
    assert_ok(vxg_update(last));
    ck_assert_str_eq(vxg_filter_device(last), "cuda");
}
END_TEST

START_TEST(cuda_names_the_fork)
{
    vxg_image *in = IMAGE(VXG_F32, "2", 3, 4);
    vxg_filter *last = BUILD("square", in);
    assert_ok(vxg_update(last));
    if (is_child()) {
        assert_fails(vxg_update(last), VXG_ERROR_UNSUPPORTED, "fork");
        assert_fails(TRY_RUN("sqrt", in), VXG_ERROR_UNSUPPORTED, "fork");
        ck_assert(!vxg_context_new("cuda") && strstr(vxg_last_error(), "fork"));
        end_child();
    }
}
END_TEST

TESTS(inherited)
{
    ADD_ON("cuda", auto_turns_to_the_host_after_a_fork, 1);
    ADD_ON("cuda", cuda_names_the_fork, 1);
}
