/* The destructors of the tensors that the package makes. They cannot be written in Python: they run
 * in any thread, while an exception is being raised, or after the interpreter has ended. */
#include "native.h"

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
    if (PyCapsule_IsValid(capsule, "dltensor_versioned")) {
        dl_managed *tensor = PyCapsule_GetPointer(capsule, "dltensor_versioned");
        tensor->deleter(tensor);
    } else if (PyCapsule_IsValid(capsule, "dltensor")) {
        release_unversioned(PyCapsule_GetPointer(capsule, "dltensor"));
    }
}

/* Takes over one of the library's own tensors, even if it fails. */
void *capsule_of(dl_managed *tensor)
{
    void *capsule = PyCapsule_New(tensor, "dltensor_versioned", destroy_capsule);
    if (!capsule)
        tensor->deleter(tensor);
    return capsule;
}
