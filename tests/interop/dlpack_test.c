/* DLPack in and out, and the rule for writable exports. */
#include "interop/dlpack_abi.h"
#include "support/images.h"

#include <voxgraft/dlpack.h>

static void count_deletion(dl_managed *self)
{
    ++*(int *)self->manager;
}

static dl_managed floats(float *values, int ndim, int64_t *shape, int *deletions)
{
    dl_tensor tensor = {values, DL_CPU, 0, ndim, DL_FLOAT, 32, 1, shape, NULL, 0};
    return (dl_managed){1, 0, deletions, count_deletion, 0, tensor};
}

static int64_t transfers(void)
{
    vxg_context *context = test_context(NULL);
    return vxg_context_count(context, VXG_UPLOADS) + vxg_context_count(context, VXG_DOWNLOADS);
}

START_TEST(a_tensor_is_wrapped_and_deleted_once)
{
    float values[] = {0, 1, 2, 3, 4, 5, 6};
    int deletions = 0;
    dl_managed given = floats(values, 2, (int64_t[]){3, 2}, &deletions);
    given.tensor.byte_offset = sizeof(float);
    vxg_image *image = vxg_image_from_dlpack(NULL, &given, VXG_DLPACK_VECTOR, NULL);
    const vxg_info *info = vxg_image_info(image);
    ck_assert(info->dimension == 1 && info->size[0] == 3 && info->components == 2);

    dl_managed *back = vxg_image_to_dlpack(image, NULL, 0);
    vxg_image_unref(image);
    ck_assert(back->tensor.data == values + 1 && back->flags == DL_READ_ONLY && deletions == 0);
    ck_assert(back->tensor.shape[0] == 3 && back->tensor.strides[0] == 2);
    back->deleter(back);
    ck_assert_int_eq(deletions, 1);
}
END_TEST

static vxg_status import_status(dl_managed tensor, unsigned flags)
{
    return vxg_image_from_dlpack(NULL, &tensor, flags, NULL) ? VXG_OK : vxg_last_status();
}

START_TEST(a_refused_tensor_stays_with_its_owner)
{
    float values[4] = {0};
    int deletions = 0;
    const dl_managed good = floats(values, 1, (int64_t[]){2, 0}, &deletions);
    dl_managed bad[] = {good, good, good, good, good, good};
    bad[0].major = 2;
    bad[1].tensor.bits = 16;
    bad[2].tensor.ndim = 2;
    bad[3].tensor.device_type = DL_CUDA;
    bad[4].flags = DL_READ_ONLY;
    bad[5].tensor.strides = (int64_t[]){INT64_MIN};
    assert_fails(import_status(bad[0], 0), VXG_ERROR_UNSUPPORTED, "DLPack 2");
    assert_fails(import_status(bad[1], 0), VXG_ERROR_MISMATCH, "16 bits");
    assert_fails(import_status(bad[2], 0), VXG_ERROR_MISMATCH, "empty");
    assert_fails(import_status(bad[3], 0), VXG_ERROR_MISMATCH, "not the context's");
    assert_fails(import_status(bad[4], VXG_DLPACK_WRITABLE), VXG_ERROR_ARGUMENT, "read-only");
    assert_fails(import_status(bad[5], VXG_DLPACK_WRITABLE), VXG_ERROR_ARGUMENT, "contiguous");
    assert_fails(import_status(bad[5], 0), VXG_ERROR_ARGUMENT, "strides");
    ck_assert_int_eq(deletions, 0);
}
END_TEST

START_TEST(read_only_memory_is_never_written)
{
    dl_managed *tensor = vxg_image_to_dlpack(IMAGE(VXG_F32, "2", 1, 2), NULL, 0);
    vxg_image *image = owned_image(vxg_image_from_dlpack(NULL, tensor, 0, NULL));
    ck_assert_ptr_null(vxg_image_edit(image, VXG_F32));
    ck_assert_ptr_null(vxg_image_to_dlpack(image, test_context(NULL), VXG_DLPACK_WRITABLE));
    vxg_filter *last = BUILD("square", IMAGE(VXG_F32, "2", 3, 4));
    vxg_bind_output(last, 0, image);
    assert_fails(vxg_update(last), VXG_ERROR_ARGUMENT, "read-only");
    assert_values(image, 1, 2);
}
END_TEST

START_TEST(strides_are_followed_without_a_transfer)
{
    vxg_context *context = test_context(NULL);
    dl_managed *tensor = vxg_image_to_dlpack(IMAGE(VXG_F32, "3x2", 1, 2, 3, 4, 5, 6), context, 0);
    int64_t before = transfers();
    tensor->tensor.shape = (int64_t[]){3, 2}; /* transposed, and upside down */
    tensor->tensor.strides = (int64_t[]){-1, 3};
    tensor->tensor.byte_offset = 2 * sizeof(float);
    vxg_image *image = owned_image(vxg_image_from_dlpack(context, tensor, 0, VXG_ALL_STREAMS));
    ck_assert_int_eq(transfers(), before);
    assert_values(image, 3, 6, 2, 5, 1, 4);
}
END_TEST

START_TEST(no_write_through_a_host_export_is_lost)
{
    vxg_image *image = IMAGE(VXG_F32, "2", 1, 2);
    vxg_filter *last = BUILD("square", image);
    dl_managed *tensor = vxg_image_to_dlpack(image, NULL, VXG_DLPACK_WRITABLE);
    float *voxels = tensor->tensor.data;
    assert_values(updated_output(last), 1, 4);
    voxels[0] = 3;
    assert_values(updated_output(last), 9, 4);
    voxels[1] = 4;
    tensor->deleter(tensor);
    assert_values(updated_output(last), 9, 16);
    updated_output(last);
    ck_assert_int_eq(vxg_pipeline_count(pipeline_of(last), VXG_FILTERS_RUN), 0);
}
END_TEST

START_TEST(no_write_through_a_device_export_is_lost)
{
    vxg_context *context = test_context(NULL);
    float values[] = {1, 2};
    vxg_image *image = vxg_image_wrap(&VXG_INFO(VXG_F32, 1, 1, {2}), values, NULL, NULL);
    dl_managed *tensor = vxg_image_to_dlpack(image, context, VXG_DLPACK_WRITABLE);
    ck_assert_ptr_null(vxg_image_edit(image, VXG_F32));
    ck_assert_ptr_null(vxg_image_to_dlpack(image, NULL, VXG_DLPACK_WRITABLE));

    vxg_image *consumer = vxg_image_from_dlpack(context, tensor, VXG_DLPACK_WRITABLE, NULL);
    vxg_filter *writer = BUILD("square", IMAGE(VXG_F32, "2", 3, 4));
    assert_ok(vxg_bind_output(writer, 0, consumer));
    assert_values(image, 1, 2);
    assert_ok(vxg_update(writer));
    assert_values(image, 9, 16);

    assert_ok(vxg_set_image(vxg_find(pipeline_of(writer), "in0"), IMAGE(VXG_F32, "2", 5, 6)));
    assert_ok(vxg_update(writer));
    vxg_image_unref(consumer);
    vxg_image_unref(image);
    free_test_images();
    ck_assert(values[0] == 25 && values[1] == 36);
}
END_TEST

TESTS(dlpack)
{
    ADD(a_tensor_is_wrapped_and_deleted_once);
    ADD(a_refused_tensor_stays_with_its_owner);
    ADD_FOR_DEVICES(read_only_memory_is_never_written);
    ADD_FOR_DEVICES(strides_are_followed_without_a_transfer);
    ADD_FOR_DEVICES(no_write_through_a_host_export_is_lost);
    ADD_ON("sim cuda", no_write_through_a_device_export_is_lost, 1);
}
