/* Objects, such as a transform, a scanner's geometry or text: parameters take them, and filters can
 * give them. An object never changes, so filters and threads can share it. */
#ifndef VOXGRAFT_OBJECT_H
#define VOXGRAFT_OBJECT_H

#include <voxgraft/status.h>

typedef struct vxg_object vxg_object;

typedef struct vxg_object_type {
    size_t struct_size;
    const char *name;
    /* Makes an object from a parameter's text, usually a path. Returns NULL after vxg_fail. */
    vxg_object *(*from_text)(const char *text);
    void (*free_data)(void *data);
    VXG_RESERVED(4);
} vxg_object_type;

/* Takes over `data`, even when it fails. */
VXG_API vxg_object *vxg_object_new(const vxg_object_type *type, void *data);
VXG_API vxg_object *vxg_object_ref(vxg_object *object);
VXG_API void vxg_object_unref(vxg_object *object);
/* Fails if the object has another type. */
VXG_API const void *vxg_object_data(const vxg_object *object, const vxg_object_type *type);

/* Text as an object. Its data is a copy of the string, which should be UTF-8. */
VXG_API const vxg_object_type vxg_text_type;
VXG_API vxg_object *vxg_text_new(const char *text);

#endif
