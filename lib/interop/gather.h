/* Packing an array whose elements lie at any strides. */
#ifndef INTEROP_GATHER_H
#define INTEROP_GATHER_H

#include <voxgraft/image.h>

enum { STRIDED_AXES = VXG_AXES + 1 };

/* The fastest axis comes first. Strides count samples, and may be 0 or negative. */
typedef struct strided_layout {
    int64_t size[STRIDED_AXES], stride[STRIDED_AXES];
} strided_layout;

bool layout_is_packed(const strided_layout *layout);

/* A new image of the samples from `first` on, which lie on the device of `context`, or on the host
 * if that is NULL. It is made where they are. */
vxg_image *gather(vxg_context *context, const vxg_info *info, void *first,
                  const strided_layout *layout);

#endif
