#include "core/compatibility.h"
#include "core/error.h"
#include "core/info.h"
#include "interop/dlpack_abi.h"
#include "interop/gather.h"
#include "memory/image.h"

#include <stdlib.h>
#include <string.h>
#include <voxgraft/dlpack.h>

static const uint8_t CODES[] = {
    [VXG_U8] = DL_UINT,   [VXG_I8] = DL_INT,    [VXG_U16] = DL_UINT, [VXG_I16] = DL_INT,
    [VXG_U32] = DL_UINT,  [VXG_I32] = DL_INT,   [VXG_U64] = DL_UINT, [VXG_I64] = DL_INT,
    [VXG_F32] = DL_FLOAT, [VXG_F64] = DL_FLOAT,
};

static int32_t device_type_of(const device *owner)
{
    return !owner ? DL_CPU : strcmp(owner->kind, "cuda") == 0 ? DL_CUDA : DL_EXTENSION;
}

/* ---- In ---- */

static vxg_status read_type(const dl_tensor *tensor, vxg_type *type)
{
    size_t parts = tensor->code == DL_COMPLEX ? 2 : 1;
    uint8_t code = tensor->code == DL_BOOL ? DL_UINT : parts == 2 ? DL_FLOAT : tensor->code;
    for (*type = VXG_U8; *type <= VXG_F64; (*type)++)
        if (CODES[*type] == code && 8 * parts * vxg_type_size(*type) == tensor->bits &&
            tensor->lanes == 1)
            return VXG_OK;
    return vxg_fail(VXG_ERROR_MISMATCH,
                    "the tensor's type (code %d, %d bits, %d lanes) is not a pixel type: "
                    "use integers, floats of 32 or 64 bits, or complex numbers of those",
                    tensor->code, tensor->bits, tensor->lanes);
}

/* Makes the two parts the fastest axis. */
static vxg_status split_complex(bool is_vector, strided_layout *layout)
{
    if (is_vector && layout->size[0] > 1)
        return vxg_fail(VXG_ERROR_MISMATCH, "vectors of complex numbers are no pixel type");
    for (int axis = STRIDED_AXES - 1; axis > 0; axis--) {
        layout->size[axis] = layout->size[axis - !is_vector];
        if (__builtin_mul_overflow(layout->stride[axis - !is_vector], 2, &layout->stride[axis]))
            return vxg_fail(VXG_ERROR_ARGUMENT, "the strides reach beyond any memory");
    }
    layout->size[0] = 2;
    layout->stride[0] = 1;
    return VXG_OK;
}

static vxg_status read_shape(const dl_tensor *tensor, bool is_vector, vxg_info *info,
                             strided_layout *layout)
{
    if (tensor->ndim < 1 + is_vector || tensor->ndim > VXG_AXES + is_vector || !tensor->shape)
        return vxg_fail(VXG_ERROR_MISMATCH, "the array has %d axes, but an image has 1 to %d%s",
                        tensor->ndim, VXG_AXES, is_vector ? " and one of components" : "");
    for (int axis = 0; axis < STRIDED_AXES; axis++) {
        int theirs = tensor->ndim - 1 - axis;
        layout->size[axis] = theirs < 0 ? 1 : tensor->shape[theirs];
        layout->stride[axis] = theirs < 0 || !tensor->strides ? 0 : tensor->strides[theirs];
        if (layout->size[axis] < 1)
            return vxg_fail(VXG_ERROR_MISMATCH, "the array is empty");
    }
    info->dimension = tensor->ndim - is_vector;
    if (tensor->code == DL_COMPLEX) {
        TRY(split_complex(is_vector, layout));
        info->kind = VXG_KIND_COMPLEX;
        is_vector = true;
    }
    info->components = is_vector ? layout->size[0] : 1;
    memcpy(info->size, layout->size + is_vector, sizeof info->size);
    return info_accept(info, info);
}

/* Makes `context` NULL for a tensor on the host. */
static vxg_status find_side(const dl_tensor *tensor, vxg_context **context)
{
    if (tensor->device_type == DL_CPU || tensor->device_type == DL_CUDA_HOST) {
        *context = NULL;
        return VXG_OK;
    }
    if (*context)
        TRY(opening_outcome(*context));
    const device *owner = *context ? (*context)->device : NULL;
    int32_t type = tensor->device_type == DL_CUDA_MANAGED ? DL_CUDA : tensor->device_type;
    if (owner && type == device_type_of(owner) && tensor->device_id == owner->ordinal)
        return VXG_OK;
    return vxg_fail(VXG_ERROR_MISMATCH,
                    "the tensor is on device %d of DLPack's type %d, which is not the context's",
                    tensor->device_id, tensor->device_type);
}

static vxg_status wait_for_producer(vxg_context *context, void *stream)
{
    if (stream == VXG_ALL_STREAMS)
        return context_wait_for_others(context);
    TRY(opening_outcome(context));
    device *owner = context->device;
    device_stream *adopted = NULL;
    TRY(owner->functions->open_stream(owner, true, stream, &adopted));
    vxg_status status = owner->functions->wait(owner, adopted);
    owner->functions->close_stream(owner, adopted);
    return status;
}

static void delete_tensor(void *user)
{
    dl_managed *managed = user;
    if (managed->deleter)
        managed->deleter(managed);
}

static vxg_status import(vxg_context *context, dl_managed *managed, unsigned flags, void *stream,
                         vxg_image **image)
{
    if (!managed)
        return error_null("vxg_image_from_dlpack", "the tensor");
    TRY(check_flags("vxg_image_from_dlpack", flags,
                    VXG_DLPACK_VECTOR | VXG_DLPACK_WRITABLE | VXG_DLPACK_IN_ORDER));
    if (managed->major != DL_MAJOR_VERSION)
        return vxg_fail(VXG_ERROR_UNSUPPORTED, "the tensor is of DLPack %u, not %d", managed->major,
                        DL_MAJOR_VERSION);
    const dl_tensor *tensor = &managed->tensor;
    vxg_info info = VXG_INFO(.type = VXG_ANY_TYPE);
    strided_layout layout;
    TRY(read_type(tensor, &info.type));
    TRY(read_shape(tensor, flags & VXG_DLPACK_VECTOR, &info, &layout));
    TRY(find_side(tensor, &context));
    if (!tensor->data)
        return error_null("vxg_image_from_dlpack", "the tensor's data");

    bool is_packed = !tensor->strides || layout_is_packed(&layout);
    bool is_read_only = managed->flags & DL_READ_ONLY;
    if ((flags & VXG_DLPACK_WRITABLE) && (is_read_only || !is_packed))
        return vxg_fail(VXG_ERROR_ARGUMENT, "the array cannot be written: it is %s",
                        is_read_only ? "read-only" : "not contiguous in C's order");
    bool is_in_order = (flags & VXG_DLPACK_IN_ORDER) && is_packed;
    if (context)
        context_release_postponed(context);
    if (context && !is_in_order)
        TRY(wait_for_producer(context, stream));

    char *first = (char *)tensor->data + tensor->byte_offset;
    *image = !is_packed ? gather(context, &info, first, &layout)
             : context  ? vxg_image_wrap_device(context, &info, first, delete_tensor, managed)
                        : vxg_image_wrap(&info, first, delete_tensor, managed);
    if (!*image)
        return vxg_last_status();
    if (!is_packed) {
        delete_tensor(managed);
        return VXG_OK;
    }
    buffer_allow_late_release((*image)->buffer);
    if (is_in_order)
        buffer_release_in_order((*image)->buffer);
    if (is_read_only)
        buffer_make_read_only((*image)->buffer);
    return VXG_OK;
}

vxg_image *vxg_image_from_dlpack(vxg_context *context, dl_managed *tensor, unsigned flags,
                                 void *stream)
{
    vxg_image *image = NULL;
    return import(context, tensor, flags, stream, &image) == VXG_OK ? image : error_no_handle();
}

/* ---- Out ---- */

typedef struct exported {
    dl_managed managed;
    int64_t shape[STRIDED_AXES], strides[STRIDED_AXES];
    vxg_image *image;
    vxg_context *context; /* NULL on the host; the image's copy keeps it alive */
    bool is_writable;
} exported;

static void delete_export(dl_managed *managed)
{
    exported *self = managed->manager;
    buffer_end_export(self->image->buffer, self->context, self->is_writable);
    vxg_image_unref(self->image);
    free(self);
}

static dl_tensor describe(exported *self, void *voxels)
{
    const vxg_info *info = &self->image->info;
    const device *owner = self->context ? self->context->device : NULL;
    bool is_complex = info_has_complex_floats(info);
    int count = 0;
    for (int axis = info->dimension - 1; axis >= 0; axis--)
        self->shape[count++] = info->size[axis];
    if (info->components > 1 && !is_complex)
        self->shape[count++] = info->components;
    int64_t stride = 1;
    for (int axis = count - 1; axis >= 0; stride *= self->shape[axis--])
        self->strides[axis] = stride;
    return (dl_tensor){
        .data = voxels,
        .device_type = device_type_of(owner),
        .device_id = owner ? owner->ordinal : 0,
        .ndim = count,
        .code = is_complex ? DL_COMPLEX : CODES[info->type],
        .bits = (uint8_t)((is_complex ? 16 : 8) * vxg_type_size(info->type)),
        .lanes = 1,
        .shape = self->shape,
        .strides = self->strides,
    };
}

static dl_managed *export(const char *function, vxg_image *image, vxg_context *context,
                          unsigned flags, void *stream)
{
    if (!image) {
        error_null(function, "the image");
        return NULL;
    }
    if (check_flags(function, flags, VXG_DLPACK_VECTOR | VXG_DLPACK_WRITABLE) != VXG_OK)
        return NULL;
    exported *self = calloc(1, sizeof *self);
    if (!self) {
        error_no_memory();
        return NULL;
    }
    self->context = context && context_uses_device(context) ? context : NULL;
    self->is_writable = flags & VXG_DLPACK_WRITABLE;
    void *memory = NULL;
    if ((self->is_writable ? buffer_begin_export(image->buffer, self->context, &memory)
         : stream == VXG_ALL_STREAMS
             ? buffer_lend(image->buffer, self->context, TO_READ, &memory)
             : buffer_lend_in_stream(image->buffer, self->context, stream, &memory)) != VXG_OK) {
        free(self);
        return NULL;
    }
    self->image = vxg_image_ref(image);
    self->managed = (dl_managed){
        .major = DL_MAJOR_VERSION,
        .manager = self,
        .deleter = delete_export,
        .flags = self->is_writable ? 0 : DL_READ_ONLY,
        .tensor = describe(self, (char *)memory + image->offset),
    };
    return &self->managed;
}

dl_managed *vxg_image_to_dlpack(vxg_image *image, vxg_context *context, unsigned flags)
{
    return export(__func__, image, context, flags, VXG_ALL_STREAMS);
}

dl_managed *vxg_image_to_dlpack_in_stream(vxg_image *image, vxg_context *context, unsigned flags,
                                          void *stream)
{
    return export(__func__, image, context, flags, stream);
}
