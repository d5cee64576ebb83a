/* A texture on a card: an array in the texture unit's own layout, and an object that reads it. */
#include "core/error.h"
#include "device/cuda_device.h"

#include <stdlib.h>

typedef struct cuda_texture {
    device_texture base;
    CUDA_MEMCPY3D filling; /* lacks only its source */
} cuda_texture;

static CUresult make_array(cuda_texture *texture, const texture_shape *shape)
{
    static const CUarray_format formats[] = {
        [VXG_U8] = CU_AD_FORMAT_UNSIGNED_INT8,   [VXG_I8] = CU_AD_FORMAT_SIGNED_INT8,
        [VXG_U16] = CU_AD_FORMAT_UNSIGNED_INT16, [VXG_I16] = CU_AD_FORMAT_SIGNED_INT16,
        [VXG_U32] = CU_AD_FORMAT_UNSIGNED_INT32, [VXG_I32] = CU_AD_FORMAT_SIGNED_INT32,
        [VXG_F32] = CU_AD_FORMAT_FLOAT};
    bool layered = shape->flags & VXG_TEXTURE_LAYERED;
    int axes = shape->dimension - layered;
    size_t height = axes > 1 ? (size_t)shape->size[1] : 0;
    size_t depth = axes > 2 || layered ? (size_t)shape->size[shape->dimension - 1] : 0;
    CUDA_ARRAY3D_DESCRIPTOR array = {.Width = (size_t)shape->size[0],
                                     .Height = height,
                                     .Depth = depth,
                                     .Format = formats[shape->type],
                                     .NumChannels = (unsigned)shape->components,
                                     .Flags = layered ? CUDA_ARRAY3D_LAYERED : 0};
    CUarray made;
    CUDA_TRY(cuda_driver.cuArray3DCreate(&made, &array));
    size_t row_bytes = array.Width * array.NumChannels * vxg_type_size(shape->type);
    texture->filling = (CUDA_MEMCPY3D){.srcMemoryType = CU_MEMORYTYPE_DEVICE,
                                       .srcPitch = row_bytes,
                                       .srcHeight = height ? height : 1,
                                       .dstMemoryType = CU_MEMORYTYPE_ARRAY,
                                       .dstArray = made,
                                       .WidthInBytes = row_bytes,
                                       .Height = height ? height : 1,
                                       .Depth = depth ? depth : 1};
    return CUDA_SUCCESS;
}

static CUresult make(cuda_texture *texture, const texture_shape *shape)
{
    static const CUaddress_mode modes[] = {[VXG_BORDER_CLAMP] = CU_TR_ADDRESS_MODE_CLAMP,
                                           [VXG_BORDER_ZERO] = CU_TR_ADDRESS_MODE_BORDER,
                                           [VXG_BORDER_MIRROR] = CU_TR_ADDRESS_MODE_MIRROR,
                                           [VXG_BORDER_PERIODIC] = CU_TR_ADDRESS_MODE_WRAP};
    CUDA_TRY(make_array(texture, shape));
    CUDA_RESOURCE_DESC resource = {.resType = CU_RESOURCE_TYPE_ARRAY,
                                   .res.array.hArray = texture->filling.dstArray};
    /* A card reads a line as the edge of a sheet, which a border of zeros across it would halve. */
    int axes = shape->dimension - ((shape->flags & VXG_TEXTURE_LAYERED) != 0);
    CUDA_TEXTURE_DESC reading = {0};
    for (int axis = 0; axis < 3; axis++)
        reading.addressMode[axis] = modes[axis < axes ? shape->border : VXG_BORDER_CLAMP];
    if (shape->flags & VXG_TEXTURE_LINEAR)
        reading.filterMode = CU_TR_FILTER_MODE_LINEAR;
    if (shape->flags & VXG_TEXTURE_NORMALIZED)
        reading.flags |= CU_TRSF_NORMALIZED_COORDINATES;
    if (vxg_type_is_integer(shape->type))
        reading.flags |= CU_TRSF_READ_AS_INTEGER;
    CUtexObject object;
    CUDA_TRY(cuda_driver.cuTexObjectCreate(&object, &resource, &reading, NULL));
    texture->base.handle = object;
    return CUDA_SUCCESS;
}

void cuda_free_texture(device *self, device_texture *texture)
{
    CUarray array = ((cuda_texture *)texture)->filling.dstArray;
    if (texture->handle)
        GIVE_BACK(self, cuda_driver.cuTexObjectDestroy(texture->handle));
    if (array)
        GIVE_BACK(self, cuda_driver.cuArrayDestroy(array));
    free(texture);
}

vxg_status cuda_make_texture(device *self, const texture_shape *shape, device_texture **texture)
{
    cuda_texture *made = calloc(1, sizeof *made);
    if (!made)
        return error_no_memory();
    vxg_status status = cuda_status(ON_CARD(self, make(made, shape)), "make a texture");
    if (status == VXG_OK)
        *texture = &made->base;
    else
        cuda_free_texture(self, &made->base);
    return status;
}

vxg_status cuda_fill_texture(device *self, device_stream *stream, device_texture *texture,
                             const void *voxels)
{
    CUDA_MEMCPY3D filling = ((cuda_texture *)texture)->filling;
    filling.srcDevice = (CUdeviceptr)voxels;
    return cuda_status(ON_CARD(self, cuda_driver.cuMemcpy3DAsync(&filling, handle_of(stream))),
                       "fill a texture");
}
