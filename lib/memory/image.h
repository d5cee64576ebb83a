/* An image is a type and a grid over a range of a buffer. */
#ifndef MEMORY_IMAGE_H
#define MEMORY_IMAGE_H

#include "memory/buffer.h"

struct vxg_image {
    atomic_int references;
    vxg_info info;
    buffer *buffer;
    size_t offset; /* in bytes */
    vxg_metadata *metadata;
};

/* These take an info that has been accepted. A result gets its memory when it is first written. */
vxg_image *image_new_result(const vxg_info *info, bool is_counted);
/* Around memory that buffer_map gives later: on the device of `context`, or on the host. */
vxg_image *image_new_unmapped(vxg_context *context, const vxg_info *info, vxg_release *release,
                              void *user);
/* Another image over the voxels of `image`, from `offset` bytes after its start. */
vxg_image *image_new_view(const vxg_image *image, const vxg_info *info, size_t offset);
/* Replaces the reference in `slot`. Either may be NULL. */
void image_set(vxg_image **slot, vxg_image *image);

vxg_status image_acquire(vxg_image *image, queue *user, side where, intent purpose, void **voxels);
/* Whether the one reference to it is all that keeps its voxels, so that they may be overwritten. */
bool image_is_spare(const vxg_image *image);
bool image_overlaps(const vxg_image *a, const vxg_image *b);

#endif
