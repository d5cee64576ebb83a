/* Reference-counted images. They may outlive their pipeline and context, and threads may share
 * them.
 *
 * The voxels have a copy on the host and one on each device that uses them. A copy is made when it
 * is first needed and is refreshed only when stale, so every accessor says what the caller intends.
 * Accessors take the pixel type that the caller expects, or VXG_ANY_TYPE, and fail on another. */
#ifndef VOXGRAFT_IMAGE_H
#define VOXGRAFT_IMAGE_H

#include <voxgraft/context.h>
#include <voxgraft/info.h>
#include <voxgraft/metadata.h>

typedef struct vxg_image vxg_image;

/* Called once, when the library no longer needs wrapped memory. Not called if wrapping fails. */
typedef void vxg_release(void *user);

/* An image of zeros, on the host. */
VXG_API vxg_image *vxg_image_new(const vxg_info *info);
/* The caller's memory, without a copy. The library writes to it only through vxg_bind_output.
 * `release` may be NULL. */
VXG_API vxg_image *vxg_image_wrap(const vxg_info *info, void *voxels, vxg_release *release,
                                  void *user);
VXG_API vxg_image *vxg_image_wrap_device(vxg_context *context, const vxg_info *info, void *voxels,
                                         vxg_release *release, void *user);

/* New images over the same voxels: with another grid of as many samples of the same type, and with
 * `count` consecutive slices along the last axis. Neither copies anything. The metadata stays only
 * if the grid and the components do. */
VXG_API vxg_image *vxg_image_with_info(vxg_image *image, const vxg_info *info);
VXG_API vxg_image *vxg_image_slices(vxg_image *image, int64_t first, int64_t count);
/* The same with other metadata, of which it takes a reference. */
VXG_API vxg_image *vxg_image_with_metadata(vxg_image *image, const vxg_metadata *metadata);

VXG_API vxg_image *vxg_image_ref(vxg_image *image);
VXG_API void vxg_image_unref(vxg_image *image);

VXG_API const vxg_info *vxg_image_info(const vxg_image *image);
VXG_API const vxg_metadata *vxg_image_metadata(const vxg_image *image);
/* Whether they share voxels: as views or grafts, or by wrapping the same memory. */
VXG_API bool vxg_image_overlaps(const vxg_image *a, const vxg_image *b);

/* Up-to-date voxels to read. Other copies stay valid. The pointer lasts as long as the image. */
VXG_API const void *vxg_image_read(vxg_image *image, vxg_type type);
VXG_API const void *vxg_image_read_device(vxg_image *image, vxg_context *context, vxg_type type);
/* Up-to-date voxels to change. Other copies become stale, and pipelines see a modified image. */
VXG_API void *vxg_image_edit(vxg_image *image, vxg_type type);
VXG_API void *vxg_image_edit_device(vxg_image *image, vxg_context *context, vxg_type type);
/* Waits for an unfinished result of vxg_submit. The functions above do so themselves. */
VXG_API vxg_status vxg_image_wait(vxg_image *image);
/* Says that the caller has changed the voxels: in wrapped memory, or through the pointer that the
 * last edit returned. */
VXG_API vxg_status vxg_image_modified(vxg_image *image);

/* Page-locks the host copy, so that transfers are direct and asynchronous. Locking costs more than
 * one transfer: it pays for a buffer that is used again and again. Does nothing on "cpu". */
VXG_API vxg_status vxg_image_lock(vxg_image *image, vxg_context *context);

#endif
