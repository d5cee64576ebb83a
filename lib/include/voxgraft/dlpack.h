/* Images to and from DLPack 1.x, without a copy. Include DLPack's own header to look into a tensor.
 *
 * A tensor lists the axes with x last, as NumPy does, and then the components of a vector image.
 * A complex image of floats is a complex tensor, without that axis.
 * It has no geometry: give the image one with vxg_image_with_info. The device "sim" is kDLExtDev.
 */
#ifndef VOXGRAFT_DLPACK_H
#define VOXGRAFT_DLPACK_H

#include <voxgraft/image.h>

struct DLManagedTensorVersioned;

enum {
    VXG_DLPACK_VECTOR = 1 << 0, /* in: the tensor's last axis holds the components */
    /* in: fail unless writes would reach the tensor; out: allow them */
    VXG_DLPACK_WRITABLE = 1 << 1,
    /* in: the image is for vxg_submit in `stream`, so nothing waits for that. The deleter may then
     * be called while the work is still queued, as suits an allocator that follows the stream. */
    VXG_DLPACK_IN_ORDER = 1 << 2
};

/* For `stream`, when it is not known. */
#define VXG_ALL_STREAMS ((void *)-1)

/* Takes over the tensor unless it fails, and calls the deleter when the voxels are no longer
 * needed. A read-only tensor is never written. One that is not packed is copied, where it lies.
 *
 * A tensor on a device needs a context of that device, and the call waits for the work in `stream`,
 * a cudaStream_t. For one on the host, both may be NULL. */
VXG_API vxg_image *vxg_image_from_dlpack(vxg_context *context,
                                         struct DLManagedTensorVersioned *tensor, unsigned flags,
                                         void *stream);

/* A tensor that retains the voxels: on the context's device, or on the host if that is NULL. They
 * are complete on return, so any stream may use them. After the deleter, the memory is not used
 * or given back before all of the card's work is done.
 *
 * While a writable tensor lives, its side has the only valid copy. Each update and each access
 * takes the voxels from there anew, after the card's work, and editing another side is an error. */
VXG_API struct DLManagedTensorVersioned *vxg_image_to_dlpack(vxg_image *image, vxg_context *context,
                                                             unsigned flags);
/* The same, but a read-only result of vxg_submit is complete only for later work in `stream`. */
VXG_API struct DLManagedTensorVersioned *
vxg_image_to_dlpack_in_stream(vxg_image *image, vxg_context *context, unsigned flags, void *stream);

#endif
