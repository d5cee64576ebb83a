/* The layout of DLPack's tensors. Distributions still ship a header from before version 1. */
#ifndef INTEROP_DLPACK_ABI_H
#define INTEROP_DLPACK_ABI_H

#include <stdint.h>

enum { DL_MAJOR_VERSION = 1 };
enum { DL_CPU = 1, DL_CUDA = 2, DL_CUDA_HOST = 3, DL_EXTENSION = 12, DL_CUDA_MANAGED = 13 };
enum { DL_INT = 0, DL_UINT = 1, DL_FLOAT = 2, DL_COMPLEX = 5, DL_BOOL = 6 };
enum { DL_READ_ONLY = 1 << 0 };

typedef struct dl_tensor {
    void *data;
    int32_t device_type, device_id;
    int32_t ndim;
    uint8_t code, bits;
    uint16_t lanes;
    int64_t *shape;
    int64_t *strides; /* in elements; NULL means packed */
    uint64_t byte_offset;
} dl_tensor;

typedef struct DLManagedTensorVersioned {
    uint32_t major, minor;
    void *manager;
    void (*deleter)(struct DLManagedTensorVersioned *self);
    uint64_t flags;
    dl_tensor tensor;
} dl_managed;

/* What DLPack had before version 1. */
typedef struct dl_unversioned {
    dl_tensor tensor;
    void *manager;
    void (*deleter)(struct dl_unversioned *self);
} dl_unversioned;

/* DLPackExchangeAPI, which a Python type offers since DLPack 1.2. Its functions return 0 or raise.
 */
typedef struct dl_exchange {
    uint32_t major, minor;
    const struct dl_exchange *previous;
    void (*allocate)(void);
    int (*managed_from_object)(void *object, dl_managed **tensor);
    void (*managed_to_object)(void), (*tensor_from_object)(void);
    int (*current_stream)(int32_t device_type, int32_t device_id, void **stream);
} dl_exchange;

#endif
