/* The little of OpenGL that buffers need, found through the caller's loader. Nothing here reads
 * OpenGL's error flag, which is the caller's. */
#ifndef INTEROP_OPENGL_CALLS_H
#define INTEROP_OPENGL_CALLS_H

#include <voxgraft/opengl.h>

typedef struct opengl_calls {
    const char *(*glGetString)(unsigned name);
    void (*glGetIntegerv)(unsigned name, int *value);
    unsigned char (*glIsBuffer)(unsigned buffer);
    void (*glBindBuffer)(unsigned target, unsigned buffer);
    void (*glGetBufferParameteri64v)(unsigned target, unsigned name, int64_t *value);
    void (*glGetBufferPointerv)(unsigned target, unsigned name, void **value);
    void *(*glMapBufferRange)(unsigned target, ptrdiff_t offset, ptrdiff_t bytes, unsigned access);
    unsigned char (*glUnmapBuffer)(unsigned target);
} opengl_calls;

vxg_status opengl_load(opengl_calls *gl, vxg_opengl_loader *loader);
/* Fails unless a context is current, in which `name` is an unmapped buffer of at least `bytes`. */
vxg_status opengl_check_buffer(const opengl_calls *gl, unsigned name, size_t bytes);
bool opengl_is_nvidia(const opengl_calls *gl);

vxg_status opengl_map_on_host(const opengl_calls *gl, unsigned name, size_t bytes, void **memory);
vxg_status opengl_unmap_on_host(const opengl_calls *gl, unsigned name, const void *memory);

#endif
