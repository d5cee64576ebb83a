/* The destructors of the tensors that the package makes. They cannot be written in Python: they run
 * in any thread, while an exception is being raised, or after the interpreter has ended. */
#include "interop/dlpack_abi.h"

/* From Python's stable ABI, so that one wheel serves every version. */
int Py_IsInitialized(void);
int PyGILState_Ensure(void);
void PyGILState_Release(int state);
void Py_DecRef(void *object);
int PyCapsule_IsValid(void *capsule, const char *name);
void *PyCapsule_GetPointer(void *capsule, const char *name);

void release_versioned(dl_managed *tensor);
void release_unversioned(dl_unversioned *tensor);
void destroy_capsule(void *capsule);

/* The manager is a Python object, which holds the tensor itself too. */
static void release(void *manager)
{
    if (!Py_IsInitialized())
        return;
    int state = PyGILState_Ensure();
    Py_DecRef(manager);
    PyGILState_Release(state);
}

void release_versioned(dl_managed *tensor)
{
    release(tensor->manager);
}

void release_unversioned(dl_unversioned *tensor)
{
    release(tensor->manager);
}

/* A consumer renames the capsule when it takes the tensor over. */
void destroy_capsule(void *capsule)
{
    if (PyCapsule_IsValid(capsule, "dltensor_versioned"))
        release_versioned(PyCapsule_GetPointer(capsule, "dltensor_versioned"));
    else if (PyCapsule_IsValid(capsule, "dltensor"))
        release_unversioned(PyCapsule_GetPointer(capsule, "dltensor"));
}
