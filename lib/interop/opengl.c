/* An image whose memory comes and goes with the mapping of an OpenGL buffer. The image itself
 * stays, so pipelines keep their plans and their memory from frame to frame. */
#include "core/error.h"
#include "core/info.h"
#include "interop/opengl_calls.h"
#include "memory/context.h"
#include "memory/image.h"

#include <stdlib.h>

typedef struct opengl_buffer {
    opengl_calls gl;
    unsigned name;
    size_t bytes;
    vxg_context *context;
    device_graphics *shared; /* NULL if it is mapped on the host */
    void *memory;            /* NULL while OpenGL has it */
} opengl_buffer;

static vxg_status map_memory(opengl_buffer *self)
{
    TRY(opengl_check_buffer(&self->gl, self->name, self->bytes));
    if (!self->shared)
        return opengl_map_on_host(&self->gl, self->name, self->bytes, &self->memory);
    device *owner = self->context->device;
    return owner->functions->map_graphics(owner, self->shared, self->bytes, &self->memory);
}

static vxg_status unmap_memory(opengl_buffer *self)
{
    void *memory = self->memory;
    self->memory = NULL;
    if (!self->shared)
        return opengl_unmap_on_host(&self->gl, self->name, memory);
    device *owner = self->context->device;
    return owner->functions->unmap_graphics(owner, self->shared);
}

static void release(void *user)
{
    opengl_buffer *self = user;
    if (self->memory)
        unmap_memory(self);
    device *owner = self->context->device;
    if (self->shared)
        owner->functions->unregister_graphics(owner, self->shared);
    context_unref(self->context);
    free(self);
}

/* CUDA can share a buffer only with NVIDIA's own OpenGL. */
static vxg_status share(opengl_buffer *self)
{
    device *owner = self->context->device;
    if (!owner || !owner->functions->register_opengl || !opengl_is_nvidia(&self->gl))
        return VXG_OK;
    return owner->functions->register_opengl(owner, self->name, &self->shared);
}

static vxg_status wrap(vxg_context *context, const vxg_info *given, unsigned name,
                       vxg_opengl_loader *loader, vxg_image **image)
{
    vxg_info info;
    opengl_calls gl;
    if (!context || !loader)
        return error_null("vxg_image_wrap_opengl", context ? "the loader" : "the context");
    TRY(opening_outcome(context));
    TRY(info_accept(&info, given));
    TRY(opengl_load(&gl, loader));
    size_t bytes = vxg_info_bytes(&info);
    TRY(opengl_check_buffer(&gl, name, bytes));

    opengl_buffer *self = malloc(sizeof *self);
    if (!self)
        return error_no_memory();
    *self =
        (opengl_buffer){.gl = gl, .name = name, .bytes = bytes, .context = context_ref(context)};
    if (share(self) == VXG_OK)
        *image = image_new_unmapped(self->shared ? context : NULL, &info, release, self);
    if (*image)
        return VXG_OK;
    release(self);
    return vxg_last_status();
}

vxg_image *vxg_image_wrap_opengl(vxg_context *context, const vxg_info *info, unsigned name,
                                 vxg_opengl_loader *loader)
{
    vxg_image *image = NULL;
    return wrap(context, info, name, loader, &image) == VXG_OK ? image : error_no_handle();
}

static opengl_buffer *buffer_of(const vxg_image *image)
{
    return image ? buffer_owner(image->buffer, release) : NULL;
}

static vxg_status check_state(const char *function, const vxg_image *image, bool mapped)
{
    if (!image)
        return error_null(function, "the image");
    const opengl_buffer *self = buffer_of(image);
    if (!self)
        return vxg_fail(VXG_ERROR_ARGUMENT, "%s: the image is not from vxg_image_wrap_opengl",
                        function);
    if ((self->memory != NULL) != mapped)
        return vxg_fail(VXG_ERROR_ARGUMENT, "%s: the image is %s", function,
                        mapped ? "not mapped" : "mapped already");
    return VXG_OK;
}

bool vxg_opengl_is_shared(const vxg_image *image)
{
    const opengl_buffer *self = buffer_of(image);
    return self && self->shared;
}

vxg_status vxg_opengl_map(vxg_image *image)
{
    TRY(check_state(__func__, image, false));
    opengl_buffer *self = buffer_of(image);
    TRY(map_memory(self));
    buffer_map(image->buffer, self->memory);
    return VXG_OK;
}

vxg_status vxg_opengl_unmap(vxg_image *image)
{
    TRY(check_state(__func__, image, true));
    saved_error failure = {0};
    error_save(&failure, buffer_unmap(image->buffer));
    error_save(&failure, unmap_memory(buffer_of(image)));
    return error_restore(&failure);
}
