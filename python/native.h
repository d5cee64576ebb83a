/* What the package's C files share. They are not linked to the library, so they get its functions
 * from the package. */
#ifndef PYTHON_NATIVE_H
#define PYTHON_NATIVE_H

#include "interop/dlpack_abi.h"

#include <stdatomic.h>
#include <stddef.h>
#include <voxgraft/dlpack.h>
#include <voxgraft/pipeline.h>

/* From Python's stable ABI, so that one wheel serves every version. */
int Py_IsInitialized(void);
int PyGILState_Ensure(void);
void PyGILState_Release(int state);
void *PyEval_SaveThread(void);
void PyEval_RestoreThread(void *thread);
void Py_DecRef(void *object);
void PyErr_Clear(void);
void *PyList_GetItem(void *list, ptrdiff_t index);
void *PyCapsule_New(void *pointer, const char *name, void (*destroy)(void *capsule));
int PyCapsule_IsValid(void *capsule, const char *name);
void *PyCapsule_GetPointer(void *capsule, const char *name);

/* The package fills this in, in the order of its _NATIVE_NEEDS. */
extern struct library_functions {
    __typeof__(vxg_cancel) *cancel;
    __typeof__(vxg_update_all) *update_all;
    __typeof__(vxg_submit) *submit;
    __typeof__(vxg_output_info) *output_info;
    __typeof__(vxg_output) *output;
    __typeof__(vxg_set_image) *set_image;
    __typeof__(vxg_pipeline_count) *pipeline_count;
    __typeof__(vxg_pipeline_release) *pipeline_release;
    __typeof__(vxg_image_from_dlpack) *image_from_dlpack;
    __typeof__(vxg_image_with_info) *image_with_info;
    __typeof__(vxg_image_overlaps) *image_overlaps;
    __typeof__(vxg_image_info) *image_info;
    __typeof__(vxg_info_bytes) *info_bytes;
    __typeof__(vxg_image_ref) *image_ref;
    __typeof__(vxg_image_unref) *image_unref;
} voxgraft;

/* capsules.c */
void release_versioned(dl_managed *tensor);
void release_unversioned(dl_unversioned *tensor);
void destroy_capsule(void *capsule);
void *capsule_of(dl_managed *tensor);

/* interrupts.c */
typedef struct guarded_call {
    vxg_pipeline *pipeline;
    atomic_int is_interrupted;
} guarded_call;

vxg_status guarded_update(guarded_call *call, vxg_filter *filter);
vxg_status guarded_submit(guarded_call *call, vxg_filter *filter, void *stream);
const vxg_info *guarded_output_info(guarded_call *call, vxg_filter *filter, int output);

/* direct.c */
enum { MOST_DIRECT_INPUTS = 4 };

typedef struct direct_call {
    vxg_context *context;
    vxg_pipeline *pipeline;
    vxg_filter *filter, *sources[MOST_DIRECT_INPUTS];
    const vxg_info *grids[MOST_DIRECT_INPUTS]; /* NULL for the default */
    int input_count;
    const dl_exchange *exchange; /* or NULL, and then the arrays come as capsules */
    void *stream;                /* the caller's, unless `exchange` tells */
    bool is_guarded;
    /* What the last call has left. */
    bool was_long;
    size_t bytes;
    vxg_info info;
} direct_call;

vxg_image *call_directly(direct_call *call, void *arrays);

#endif
