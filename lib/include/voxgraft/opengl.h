/* OpenGL buffer objects as images. The library links no OpenGL, and this needs none of its headers.
 *
 * A buffer belongs to OpenGL or, between vxg_opengl_map and vxg_opengl_unmap, to its image. Make
 * these calls, and drop the last reference to the image, where the buffer's OpenGL context is
 * current. They need OpenGL 3.2 or OpenGL ES 3.0, and leave its bindings as they were. */
#ifndef VOXGRAFT_OPENGL_H
#define VOXGRAFT_OPENGL_H

#include <voxgraft/image.h>

typedef void (*vxg_opengl_function)(void);
/* Such as eglGetProcAddress or glfwGetProcAddress. */
typedef vxg_opengl_function vxg_opengl_loader(const char *name);

/* An image over the start of the buffer object `name`, which stays OpenGL's until it is mapped.
 * Keep the buffer and its size as long as the image lives. */
VXG_API vxg_image *vxg_image_wrap_opengl(vxg_context *context, const vxg_info *info, unsigned name,
                                         vxg_opengl_loader *loader);

/* Whether the context's device works in the buffer itself. If not, it is mapped on the host. */
VXG_API bool vxg_opengl_is_shared(const vxg_image *image);

/* Waits for OpenGL's work on the buffer. Pipelines then see a modified image. */
VXG_API vxg_status vxg_opengl_map(vxg_image *image);
/* Brings the buffer up to date and gives it back, even on failure. Pointers to the voxels end here,
 * and any use of the voxels is an error until the next map. */
VXG_API vxg_status vxg_opengl_unmap(vxg_image *image);

#endif
