/* The promises to move only what is stale, to graft without a copy, and to hide nothing. */
#include "pipeline/toys.h"

#include <string.h>

static int64_t total(vxg_counter counter)
{
    return vxg_context_count(test_context(NULL), counter);
}

START_TEST(a_chain_costs_one_upload_and_one_download)
{
    vxg_image *source = IMAGE(VXG_F32, "3", 1, 2, 3);
    vxg_filter *last = BUILD("increment ! reverse ! increment", source);
    assert_ok(vxg_update(last));
    ck_assert(total(VXG_UPLOADS) == 1 && total(VXG_DOWNLOADS) == 0 && total(VXG_HOST_BYTES) == 0);
    assert_values(vxg_output(last, 0), 5, 4, 3);
    assert_values(vxg_output(last, 0), 5, 4, 3);
    ck_assert(total(VXG_DOWNLOADS) == 1 && total(VXG_DOWNLOADED_BYTES) == 12);
    ck_assert(total(VXG_UPLOADED_BYTES) == 12 && total(VXG_LAUNCHES) == 3);
}
END_TEST

START_TEST(reading_invalidates_nothing_and_editing_does)
{
    vxg_image *source = IMAGE(VXG_F32, "3", 1, 2, 3);
    vxg_filter *last = BUILD("increment", source);
    vxg_image *result = updated_output(last);
    ck_assert(vxg_image_read(source, VXG_F32) && vxg_image_read(result, VXG_F32));
    assert_ok(vxg_modified(last));
    assert_ok(vxg_update(last));
    assert_ok(TRY_RUN("increment", result));
    ck_assert_int_eq(total(VXG_UPLOADS), 1);

    ck_assert(vxg_image_edit(source, VXG_F32));
    assert_ok(vxg_update(last));
    ck_assert_int_eq(total(VXG_UPLOADS), 2);
    ck_assert(vxg_image_edit_device(result, test_context(NULL), VXG_F32));
    assert_values(result, 2, 3, 4);
    ck_assert_int_eq(total(VXG_DOWNLOADS), 2);
}
END_TEST

START_TEST(a_filter_without_a_device_hook_runs_on_the_host)
{
    vxg_filter *last = BUILD("increment name=before ! host_increment name=host ! increment",
                             IMAGE(VXG_F32, "2", 1, 2));
    ck_assert_ptr_null(vxg_filter_device(last));
    assert_ok(vxg_update(last));
    ck_assert_str_eq(vxg_filter_device(named(last, "host")), "cpu");
    ck_assert_str_eq(vxg_filter_device(named(last, "before")), test_device());
    ck_assert(counted(last, VXG_UPLOADS) == 2 && counted(last, VXG_DOWNLOADS) == 1);
    ck_assert(strstr(vxg_explain(pipeline_of(last)),
                     "cpu: host_increment -> f32 2, in place, 1 download"));
    assert_values(vxg_output(last, 0), 4, 5);
}
END_TEST

START_TEST(host_filters_leave_the_device_alone)
{
    assert_values(RUN("host_increment ! host_increment", IMAGE(VXG_F32, "1", 1)), 3);
    ck_assert_int_eq(total(VXG_PEAK_DEVICE_BYTES) + total(VXG_UPLOADS), 0);
}
END_TEST

START_TEST(a_graft_copies_nothing)
{
    static const char *const grafts[] = {"relabel origin=3", "pass_through", "cast f32"};
    vxg_context *context = test_context(NULL);
    vxg_filter *last =
        BUILD(formatted("increment name=first ! %s", grafts[_i]), IMAGE(VXG_F32, "2", 1, 2));
    assert_ok(vxg_update(named(last, "first")));
    assert_ok(vxg_update(last));
    ck_assert_int_eq(allocations(last) + counted(last, VXG_LAUNCHES) + counted(last, VXG_DOWNLOADS),
                     0);
    ck_assert_ptr_eq(vxg_image_read_device(vxg_output(last, 0), context, VXG_F32),
                     vxg_image_read_device(vxg_output(named(last, "first"), 0), context, VXG_F32));
    assert_values(vxg_output(last, 0), 2, 3);
    assert_values(vxg_output(named(last, "first"), 0), 2, 3);
    ck_assert_int_eq(total(VXG_DOWNLOADS), on_device());
}
END_TEST

START_TEST(consecutive_slices_of_a_result_are_a_view)
{
    vxg_filter *last = BUILD("increment", IMAGE(VXG_F32, "2x3", 0, 1, 2, 3, 4, 5));
    assert_ok(vxg_update(last));
    assert_ok(vxg_update_region(last, (int64_t[]){0, 1}, (int64_t[]){2, 2}));
    ck_assert_int_eq(
        allocations(last) + counted(last, VXG_LAUNCHES) + counted(last, VXG_FILTERS_RUN), 0);
    assert_values(vxg_output(last, 0), 3, 4, 5, 6);
}
END_TEST

START_TEST(cuda_is_never_replaced_silently)
{
    vxg_context *automatic = vxg_context_new("auto"), *cuda = vxg_context_new("cuda");
    if (cuda) {
        ck_assert_str_eq(vxg_context_device(automatic), "cuda");
    } else {
        ck_assert_int_eq(vxg_last_status(), VXG_ERROR_UNSUPPORTED);
        ck_assert_str_eq(vxg_context_device(automatic), "cpu");
        ck_assert(strstr(vxg_context_description(automatic), "because"));
    }
    vxg_context_free(automatic);
    vxg_context_free(cuda);
    ck_assert_ptr_null(vxg_context_new("cuda:99"));
    ck_assert_ptr_null(vxg_context_new("gpu"));
    assert_fails(vxg_last_status(), VXG_ERROR_ARGUMENT, "unknown device \"gpu\"");
}
END_TEST

TESTS(transfer)
{
    ADD_ON("sim cuda", a_chain_costs_one_upload_and_one_download, 1);
    ADD_ON("sim cuda", reading_invalidates_nothing_and_editing_does, 1);
    ADD_ON("sim cuda", a_filter_without_a_device_hook_runs_on_the_host, 1);
    ADD_ON("sim cuda", host_filters_leave_the_device_alone, 1);
    ADD_ON("cpu sim cuda", a_graft_copies_nothing, 3);
    ADD_FOR_DEVICES(consecutive_slices_of_a_result_are_a_view);
    ADD(cuda_is_never_replaced_silently);
}
