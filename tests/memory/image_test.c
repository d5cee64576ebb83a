/* Images by themselves: wrapped memory, views, and how long they live. */
#include "pipeline/toys.h"

#include <string.h>

static void count_release(void *count)
{
    ++*(int *)count;
}

START_TEST(wraps_host_memory_and_releases_it_once)
{
    float voxels[] = {1, 2, 3};
    int releases = 0;
    vxg_info info = shape_info(VXG_F32, "3");
    vxg_image *image = vxg_image_wrap(&info, voxels, count_release, &releases);
    ck_assert_ptr_eq(vxg_image_read(image, VXG_F32), voxels);

    vxg_pipeline *pipeline = vxg_pipeline_new(test_context(NULL));
    vxg_filter *last = vxg_add(pipeline, "increment", vxg_add_image(pipeline, image));
    vxg_image_unref(image);
    assert_values(updated_output(last), 2, 3, 4);
    ck_assert(voxels[0] == 1 && releases == 0);
    vxg_pipeline_free(pipeline);
    ck_assert_int_eq(releases, 1);
}
END_TEST

START_TEST(wraps_device_memory_without_a_transfer)
{
    vxg_context *context = test_context(NULL);
    vxg_image *owner = IMAGE(VXG_F32, "3", 1, 2, 3);
    void *memory = vxg_image_edit_device(owner, context, VXG_F32);
    int releases = 0;
    vxg_image *image =
        vxg_image_wrap_device(context, vxg_image_info(owner), memory, count_release, &releases);
    ck_assert_ptr_eq(vxg_image_read_device(image, context, VXG_F32), memory);

    vxg_filter *last = BUILD("increment", image);
    assert_values(updated_output(last), 2, 3, 4);
    ck_assert_int_eq(counted(last, VXG_UPLOADS), 0);
    assert_values(image, 1, 2, 3);

    /* The caller changes the memory behind the library's back, and says so. */
    ((float *)vxg_image_edit(owner, VXG_F32))[0] = 9;
    ck_assert_ptr_eq(vxg_image_read_device(owner, context, VXG_F32), memory);
    assert_ok(vxg_image_modified(image));
    assert_values(image, 9, 2, 3);
    assert_values(updated_output(last), 10, 3, 4);

    vxg_image_unref(image);
    assert_ok(vxg_set_image(named(last, "in0"), IMAGE(VXG_F32, "1", 0)));
    ck_assert_int_eq(releases, 1);
}
END_TEST

START_TEST(is_not_released_while_a_started_update_reads_it)
{
    float voxels[] = {1, 2, 3};
    int releases = 0;
    vxg_info info = shape_info(VXG_F32, "3");
    vxg_image *image = vxg_image_wrap(&info, voxels, count_release, &releases);
    assert_ok(vxg_image_lock(image, test_context(NULL)));
    vxg_filter *last = BUILD("increment", image);
    vxg_image_unref(image);
    assert_ok(vxg_start(pipeline_of(last), 0, NULL));
    assert_ok(vxg_set_image(named(last, "in0"), IMAGE(VXG_F32, "1", 0)));
    ck_assert_int_eq(releases, 1);
    memset(voxels, 0, sizeof voxels);
    assert_ok(vxg_wait(pipeline_of(last)));
    assert_values(vxg_output(last, 0), 2, 3, 4);
}
END_TEST

START_TEST(outlives_its_pipeline_and_context)
{
    vxg_context *context = vxg_context_new(test_device());
    vxg_pipeline *pipeline = vxg_pipeline_new(context);
    vxg_image *source = IMAGE(VXG_F32, "2", 1, 2);
    vxg_filter *last = vxg_add(pipeline, "increment", vxg_add_image(pipeline, source));
    vxg_context_free(context);
    vxg_image *result = updated_output(last);
    vxg_pipeline_free(pipeline);

    assert_values(RUN("increment", result), 3, 4);
    assert_values(result, 2, 3);
    assert_values(RUN("increment", source), 2, 3);
}
END_TEST

START_TEST(views_share_voxels_and_their_validity)
{
    vxg_context *context = test_context(NULL);
    vxg_info info = shape_info(VXG_F32, "2x3"), flat = shape_info(VXG_F32, "6");
    info.spacing[1] = 2.5;
    vxg_image *whole = image_of_values(info, VALUES(0, 1, 2, 3, 4, 5));
    vxg_image *rows = owned_image(vxg_image_slices(whole, 1, 2));
    vxg_image *line = owned_image(vxg_image_with_info(whole, &flat));
    ck_assert(vxg_image_info(rows)->origin[1] == 2.5);
    ck_assert_ptr_eq(vxg_image_read(rows, VXG_F32),
                     (const float *)vxg_image_read(line, VXG_F32) + 2);
    ck_assert_ptr_eq(vxg_image_read_device(rows, context, VXG_F32),
                     (const float *)vxg_image_read_device(whole, context, VXG_F32) + 2);
    ck_assert_int_eq(vxg_context_count(context, VXG_UPLOADS), on_device());

    vxg_filter *last = BUILD("increment", rows);
    assert_values(updated_output(last), 3, 4, 5, 6);
    ((float *)vxg_image_edit(line, VXG_F32))[2] = 20;
    assert_values(updated_output(last), 21, 4, 5, 6);
}
END_TEST

START_TEST(refuses_what_makes_no_image)
{
    int releases = 0;
    int32_t memory[4] = {0};
    vxg_info info = shape_info(VXG_I32, "2"), huge = shape_info(VXG_F64, "2x2x2");
    huge.size[0] = huge.size[1] = huge.size[2] = INT64_C(1) << 30;
    vxg_image *image = IMAGE(VXG_U8, "2x2", 1, 2, 3, 4);
#define assert_null(call, status, words)                                                           \
    assert_fails((call) ? VXG_OK : vxg_last_status(), status, words)
    assert_null(vxg_image_wrap(&info, NULL, count_release, &releases), VXG_ERROR_ARGUMENT, "null");
    assert_null(vxg_image_wrap(&info, (char *)memory + 1, count_release, &releases),
                VXG_ERROR_ARGUMENT, "not aligned");
    ck_assert(!vxg_image_wrap(&huge, memory, count_release, &releases) && !vxg_image_new(&huge));
    assert_null(vxg_image_new(&(vxg_info){0}), VXG_ERROR_ARGUMENT, "struct_size");
    assert_null(vxg_image_read(image, VXG_I8), VXG_ERROR_MISMATCH, "is u8, not i8");
    assert_null(vxg_image_with_info(image, &info), VXG_ERROR_MISMATCH, "cannot be seen as");
    assert_null(vxg_image_slices(image, 1, 2), VXG_ERROR_ARGUMENT, "do not lie within");
    assert_null(vxg_image_slices(image, INT64_MAX, INT64_MAX), VXG_ERROR_ARGUMENT, "do not lie");
    assert_fails(vxg_image_modified(RUN("increment", image)), VXG_ERROR_ARGUMENT, "vxg_image_edit");
    ck_assert_int_eq(releases, 0);
}
END_TEST

START_TEST(a_retained_result_never_changes)
{
    vxg_image *source = IMAGE(VXG_F32, "2", 1, 2);
    vxg_filter *last = BUILD("increment name=middle ! increment", source);
    vxg_image *middle = updated_output(named(last, "middle")), *first = updated_output(last);
    ((float *)vxg_image_edit(source, VXG_F32))[0] = 10;
    assert_values(updated_output(last), 12, 4);
    assert_values(middle, 2, 3);
    assert_values(first, 3, 4);
}
END_TEST

START_TEST(a_retained_cast_does_not_follow_edits_of_its_source)
{
    vxg_image *sources[] = {IMAGE(VXG_F32, "1", 1), RUN("increment", IMAGE(VXG_F32, "1", 0))};
    vxg_image *retained = RUN("cast f32", sources[_i]);
    *(float *)vxg_image_edit(sources[_i], VXG_F32) = 7;
    assert_values(retained, 1);
}
END_TEST

START_TEST(readers_see_an_edited_result)
{
    vxg_filter *last = BUILD("increment name=middle ! increment", IMAGE(VXG_F32, "2", 1, 2));
    assert_ok(vxg_keep(named(last, "middle"), true));
    assert_ok(vxg_update(last));
    *(float *)vxg_image_edit(vxg_output(named(last, "middle"), 0), VXG_F32) = 50;
    assert_values(updated_output(last), 51, 4);
    ck_assert_int_eq(counted(last, VXG_FILTERS_RUN), 1);
}
END_TEST

TESTS(image)
{
    ADD_FOR_DEVICES(wraps_host_memory_and_releases_it_once);
    ADD_FOR_DEVICES(wraps_device_memory_without_a_transfer);
    ADD_FOR_DEVICES(is_not_released_while_a_started_update_reads_it);
    ADD_FOR_DEVICES(outlives_its_pipeline_and_context);
    ADD_FOR_DEVICES(views_share_voxels_and_their_validity);
    ADD(refuses_what_makes_no_image);
    ADD_FOR_DEVICES(a_retained_result_never_changes);
    ADD_ON("cpu sim cuda", a_retained_cast_does_not_follow_edits_of_its_source, 2);
    ADD_FOR_DEVICES(readers_see_an_edited_result);
}
