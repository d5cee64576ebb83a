#include "core/compatibility.h"
#include "core/error.h"

#include <voxgraft/object.h>

#include <stdatomic.h>
#include <stdlib.h>
#include <string.h>

struct vxg_object {
    atomic_int references;
    const vxg_object_type *type;
    void *data;
};

vxg_object *vxg_object_new(const vxg_object_type *type, void *data)
{
    if (type && CHECK_STRUCT("the vxg_object_type", type) != VXG_OK)
        return error_no_handle();
    if (!type || !type->name || !data) {
        vxg_fail(VXG_ERROR_ARGUMENT, "an object needs data, and a type with a name");
        return error_no_handle();
    }
    vxg_object *object = malloc(sizeof *object);
    if (!object) {
        if (type->free_data)
            type->free_data(data);
        error_no_memory();
        return error_no_handle();
    }
    *object = (vxg_object){.references = 1, .type = type, .data = data};
    return object;
}

vxg_object *vxg_object_ref(vxg_object *object)
{
    if (object)
        object->references++;
    return object;
}

void vxg_object_unref(vxg_object *object)
{
    if (!object || --object->references > 0)
        return;
    if (object->type->free_data)
        object->type->free_data(object->data);
    free(object);
}

const void *vxg_object_data(const vxg_object *object, const vxg_object_type *type)
{
    if (!object || !type) {
        error_null(__func__, object ? "type" : "object");
        return NULL;
    }
    if (object->type != type) {
        vxg_fail(VXG_ERROR_MISMATCH, "the object is a %s, not a %s", object->type->name,
                 type->name);
        return NULL;
    }
    return object->data;
}

const vxg_object_type vxg_text_type = {sizeof vxg_text_type, "text", vxg_text_new,
                                       .free_data = free};

vxg_object *vxg_text_new(const char *text)
{
    char *copy = text ? strdup(text) : NULL;
    if (copy)
        return vxg_object_new(&vxg_text_type, copy); /* NOLINT(clang-analyzer-unix.Malloc) */
    if (text)
        error_no_memory();
    else
        error_null(__func__, "the text");
    return error_no_handle();
}
