#include "interop/opengl_calls.h"

#include "core/error.h"

#include <inttypes.h>
#include <string.h>

enum {
    GL_MAP_READ_BIT = 0x1,
    GL_MAP_WRITE_BIT = 0x2,
    GL_VENDOR = 0x1F00,
    GL_BUFFER_SIZE = 0x8764,
    GL_BUFFER_MAPPED = 0x88BC,
    GL_BUFFER_MAP_POINTER = 0x88BD,
    GL_COPY_READ_BUFFER = 0x8F36 /* a target that drawing ignores, and the name of its binding */
};

vxg_status opengl_load(opengl_calls *gl, vxg_opengl_loader *loader)
{
#define LOAD(name)                                                                                 \
    gl->name = (__typeof__(gl->name))loader(#name);                                                \
    if (!gl->name)                                                                                 \
    return vxg_fail(VXG_ERROR_UNSUPPORTED, "the OpenGL loader does not find " #name)

    LOAD(glGetString);
    LOAD(glGetIntegerv);
    LOAD(glIsBuffer);
    LOAD(glBindBuffer);
    LOAD(glGetBufferParameteri64v);
    LOAD(glGetBufferPointerv);
    LOAD(glMapBufferRange);
    LOAD(glUnmapBuffer);
    return VXG_OK;
}

static vxg_status check_name(const opengl_calls *gl, unsigned name)
{
    if (!gl->glGetString(GL_VENDOR))
        return vxg_fail(VXG_ERROR_ARGUMENT, "no OpenGL context is current in this thread");
    if (!gl->glIsBuffer(name))
        return vxg_fail(VXG_ERROR_ARGUMENT, "the current OpenGL context has no buffer %u", name);
    return VXG_OK;
}

/* Returns the buffer that was bound before. */
static unsigned bind_buffer(const opengl_calls *gl, unsigned name)
{
    int previous = 0;
    gl->glGetIntegerv(GL_COPY_READ_BUFFER, &previous);
    gl->glBindBuffer(GL_COPY_READ_BUFFER, name);
    return (unsigned)previous;
}

vxg_status opengl_check_buffer(const opengl_calls *gl, unsigned name, size_t bytes)
{
    TRY(check_name(gl, name));
    int64_t size = 0, mapped = 0;
    unsigned previous = bind_buffer(gl, name);
    gl->glGetBufferParameteri64v(GL_COPY_READ_BUFFER, GL_BUFFER_SIZE, &size);
    gl->glGetBufferParameteri64v(GL_COPY_READ_BUFFER, GL_BUFFER_MAPPED, &mapped);
    bind_buffer(gl, previous);
    if ((uint64_t)size < bytes)
        return vxg_fail(VXG_ERROR_MISMATCH,
                        "OpenGL buffer %u has %" PRId64 " bytes, and the image needs %zu", name,
                        size, bytes);
    if (mapped)
        return vxg_fail(VXG_ERROR_ARGUMENT, "OpenGL buffer %u is mapped already", name);
    return VXG_OK;
}

bool opengl_is_nvidia(const opengl_calls *gl)
{
    const char *vendor = gl->glGetString(GL_VENDOR);
    return vendor && strstr(vendor, "NVIDIA");
}

vxg_status opengl_map_on_host(const opengl_calls *gl, unsigned name, size_t bytes, void **memory)
{
    unsigned previous = bind_buffer(gl, name);
    *memory = gl->glMapBufferRange(GL_COPY_READ_BUFFER, 0, (ptrdiff_t)bytes,
                                   GL_MAP_READ_BIT | GL_MAP_WRITE_BIT);
    bind_buffer(gl, previous);
    if (!*memory)
        return vxg_fail(VXG_ERROR_DEVICE,
                        "OpenGL cannot map buffer %u: its storage must allow GL_MAP_READ_BIT and "
                        "GL_MAP_WRITE_BIT",
                        name);
    return VXG_OK;
}

/* The address tells our buffer from one that has its name in another context. */
vxg_status opengl_unmap_on_host(const opengl_calls *gl, unsigned name, const void *memory)
{
    TRY(check_name(gl, name));
    void *mapped = NULL;
    unsigned previous = bind_buffer(gl, name);
    gl->glGetBufferPointerv(GL_COPY_READ_BUFFER, GL_BUFFER_MAP_POINTER, &mapped);
    bool intact = mapped == memory && gl->glUnmapBuffer(GL_COPY_READ_BUFFER);
    bind_buffer(gl, previous);
    if (!intact)
        return vxg_fail(VXG_ERROR_DEVICE, "OpenGL buffer %u lost its mapping or its contents",
                        name);
    return VXG_OK;
}
