/* A filter's call on tensors, from their import to the result, in one call from Python. The other
 * half is _direct.py. */
#include "native.h"

#include <stdlib.h>
#include <string.h>

struct library_functions voxgraft;

/* What is queued cannot be cancelled, and so many launches are queued without a wait. */
enum { FEW_LAUNCHES = 16 };

static void free_tensor(dl_managed *tensor)
{
    free(tensor);
}

/* The capsule stays unconsumed, and keeps the memory for the length of the call. */
static dl_managed *tensor_in_capsule(void *capsule)
{
    bool is_versioned = PyCapsule_IsValid(capsule, "dltensor_versioned");
    const void *given =
        PyCapsule_GetPointer(capsule, is_versioned ? "dltensor_versioned" : "dltensor");
    dl_managed *copy = given ? malloc(sizeof *copy) : NULL;
    if (!copy)
        return NULL;
    *copy = is_versioned ? *(const dl_managed *)given
                         : (dl_managed){DL_MAJOR_VERSION, .tensor = *(const dl_tensor *)given};
    copy->deleter = free_tensor;
    return copy;
}

static void delete_tensor(dl_managed *tensor)
{
    if (tensor && tensor->deleter)
        tensor->deleter(tensor);
}

/* A complex tensor may be conjugated in name only, which only __dlpack__ checks. */
static dl_managed *tensor_of(direct_call *call, void *array)
{
    dl_managed *found = NULL;
    if (!call->exchange) {
        found = tensor_in_capsule(array);
    } else if (call->exchange->managed_from_object(array, &found) != 0) {
        found = NULL;
    } else if (found->major != DL_MAJOR_VERSION || found->tensor.code == DL_COMPLEX ||
               call->exchange->current_stream(found->tensor.device_type, found->tensor.device_id,
                                              &call->stream) != 0) {
        PyErr_Clear();
        delete_tensor(found);
        found = NULL;
    }
    if (!found)
        PyErr_Clear();
    return found;
}

/* Takes over `image`. NULL unless it has the grid's type and shape. */
static vxg_image *on_grid(vxg_image *image, const vxg_info *grid)
{
    if (!grid)
        return image;
    const vxg_info *own = voxgraft.image_info(image);
    bool fits = own->type == grid->type && own->dimension == grid->dimension &&
                own->components == grid->components &&
                memcmp(own->size, grid->size, sizeof own->size) == 0;
    vxg_image *placed = fits ? voxgraft.image_with_info(image, grid) : NULL;
    voxgraft.image_unref(image);
    return placed;
}

static vxg_image *compute(direct_call *call, vxg_image *const *inputs)
{
    for (int i = 0; i < call->input_count; i++)
        if (!inputs[i] || voxgraft.set_image(call->sources[i], inputs[i]) != VXG_OK)
            return NULL;
    vxg_status status = call->is_guarded ? guarded_submit(&(guarded_call){call->pipeline, false},
                                                          call->filter, call->stream)
                                         : voxgraft.submit(call->filter, call->stream);
    vxg_image *result = status == VXG_OK ? voxgraft.output(call->filter, 0) : NULL;
    if (!result)
        return NULL;
    for (int i = 0; i < call->input_count; i++)
        if (voxgraft.image_overlaps(result, inputs[i]))
            return NULL; /* a graft, which needs a copy */
    call->was_long = voxgraft.pipeline_count(call->pipeline, VXG_WAITS) > 0 ||
                     voxgraft.pipeline_count(call->pipeline, VXG_LAUNCHES) > FEW_LAUNCHES;
    call->info = *voxgraft.image_info(result);
    call->bytes = voxgraft.info_bytes(&call->info);
    return voxgraft.image_ref(result);
}

/* Takes a list, with the GIL held. Gives NULL for anything unusual, and for a failure: the usual
 * way of calling deals with those. */
vxg_image *call_directly(direct_call *call, void *arrays)
{
    dl_managed *tensors[MOST_DIRECT_INPUTS] = {0};
    vxg_image *inputs[MOST_DIRECT_INPUTS] = {0};
    for (int i = 0; i < call->input_count; i++)
        tensors[i] = tensor_of(call, PyList_GetItem(arrays, i));
    void *thread = PyEval_SaveThread();
    for (int i = 0; i < call->input_count && tensors[i]; i++) {
        vxg_image *imported = voxgraft.image_from_dlpack(call->context, tensors[i],
                                                         VXG_DLPACK_IN_ORDER, call->stream);
        if (imported) {
            tensors[i] = NULL;
            inputs[i] = on_grid(imported, call->grids[i]);
        }
    }
    vxg_image *result = compute(call, inputs);
    voxgraft.pipeline_release(call->pipeline);
    PyEval_RestoreThread(thread);
    for (int i = 0; i < call->input_count; i++) {
        voxgraft.image_unref(inputs[i]);
        delete_tensor(tensors[i]);
    }
    return result;
}
