/* A texture on the simulated card: a packed copy, and a description whose address is the handle. */
#include "core/error.h"
#include "device/sim.h"
#include "kernels/runtime/dialect_sim_texture.cuh"

#include <stdlib.h>

typedef struct sim_texture {
    device_texture base;
    vxg_sim_texture description;
    void *voxels;
    size_t bytes;
} sim_texture;

static vxg_sim_texture describe(const texture_shape *shape)
{
    static const int modes[] = {[VXG_BORDER_CLAMP] = vxg_sim_clamp,
                                [VXG_BORDER_ZERO] = vxg_sim_border,
                                [VXG_BORDER_MIRROR] = vxg_sim_mirror,
                                [VXG_BORDER_PERIODIC] = vxg_sim_wrap};
    int mode = modes[shape->border];
    vxg_sim_texture made = {.size = {shape->size[0], shape->size[1], shape->size[2]},
                            .modes = {mode, mode, mode},
                            .layered = shape->flags & VXG_TEXTURE_LAYERED,
                            .linear = shape->flags & VXG_TEXTURE_LINEAR,
                            .normalized = shape->flags & VXG_TEXTURE_NORMALIZED,
                            .is_float = shape->type == VXG_F32,
                            .is_signed = vxg_type_lowest(shape->type) < 0,
                            .components = (int)shape->components,
                            .sample_bytes = (int)vxg_type_size(shape->type)};
    made.axes = shape->dimension - made.layered;
    made.pitch = shape->size[0] * made.components * made.sample_bytes;
    return made;
}

vxg_status sim_make_texture(device *self, const texture_shape *shape, device_texture **texture)
{
    sim_texture *made = malloc(sizeof *made);
    if (!made)
        return error_no_memory();
    made->description = describe(shape);
    made->bytes = (size_t)(made->description.pitch * shape->size[1] * shape->size[2]);
    vxg_status status = self->functions->allocate(self, made->bytes, &made->voxels);
    if (status != VXG_OK) {
        free(made);
        return status;
    }
    made->description.voxels = made->voxels;
    made->base.handle = (uintptr_t)&made->description;
    *texture = &made->base;
    return VXG_OK;
}

void sim_free_texture(device *self, device_texture *texture)
{
    self->functions->release(self, ((sim_texture *)texture)->voxels);
    free(texture);
}

vxg_status sim_fill_texture(device *self, device_stream *stream, device_texture *texture,
                            const void *voxels)
{
    const sim_texture *own = (sim_texture *)texture;
    return self->functions->copy(self, stream, own->voxels, voxels, own->bytes);
}
