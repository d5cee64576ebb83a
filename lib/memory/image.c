#include "memory/image.h"

#include "core/error.h"
#include "core/info.h"
#include "core/region.h"

#include <inttypes.h>
#include <stdlib.h>

/* The caller gives it a buffer. */
static vxg_image *new_shell(const vxg_info *info)
{
    vxg_image *image = malloc(sizeof *image);
    if (!image) {
        error_no_memory();
        return NULL;
    }
    atomic_init(&image->references, 1);
    image->info = *info;
    image->buffer = NULL;
    image->offset = 0;
    image->metadata = NULL;
    return image;
}

static vxg_image *finish(vxg_image *shell)
{
    if (shell && shell->buffer)
        return shell;
    free(shell);
    return NULL;
}

vxg_image *image_new_result(const vxg_info *info, bool is_counted)
{
    vxg_image *image = new_shell(info);
    if (image)
        image->buffer = buffer_new(vxg_info_bytes(info), is_counted);
    return finish(image);
}

vxg_image *image_new_unmapped(vxg_context *context, const vxg_info *info, vxg_release *release,
                              void *user)
{
    vxg_image *image = new_shell(info);
    if (image)
        image->buffer = buffer_wrap(context, NULL, vxg_info_bytes(info), release, user);
    return finish(image);
}

vxg_image *image_new_view(const vxg_image *image, const vxg_info *info, size_t offset)
{
    vxg_image *view = new_shell(info);
    if (view) {
        view->buffer = buffer_ref(image->buffer);
        view->offset = image->offset + offset;
    }
    return view;
}

void image_set(vxg_image **slot, vxg_image *image)
{
    vxg_image *old = *slot;
    *slot = vxg_image_ref(image);
    vxg_image_unref(old);
}

vxg_status image_acquire(vxg_image *image, queue *user, side where, intent purpose, void **voxels)
{
    void *memory = NULL;
    size_t end = image->offset + vxg_info_bytes(&image->info);
    TRY(purpose == TO_READ ? buffer_read_start(image->buffer, user, where, end, &memory)
                           : buffer_acquire(image->buffer, user, where, purpose, &memory));
    *voxels = (char *)memory + image->offset;
    return VXG_OK;
}

bool image_is_spare(const vxg_image *image)
{
    return image->references == 1 && buffer_is_spare(image->buffer) &&
           buffer_bytes(image->buffer) == vxg_info_bytes(&image->info);
}

/* The caller may have wrapped the same memory twice. */
bool image_overlaps(const vxg_image *a, const vxg_image *b)
{
    uintptr_t start_a = buffer_wrapped_address(a->buffer),
              start_b = buffer_wrapped_address(b->buffer);
    if (a->buffer != b->buffer && !(start_a && start_b))
        return false;
    start_a += a->offset;
    start_b += b->offset;
    return start_a < start_b + vxg_info_bytes(&b->info) &&
           start_b < start_a + vxg_info_bytes(&a->info);
}

static vxg_image *handle(vxg_image *image)
{
    return image ? image : error_no_handle();
}

static void *null_argument(const char *function, const char *argument)
{
    error_null(function, argument);
    return NULL;
}

/* A context without a device stands for the host. */
static vxg_context *with_device(vxg_context *context)
{
    return context_uses_device(context) ? context : NULL;
}

static vxg_image *wrap(vxg_context *context, const vxg_info *given, void *voxels,
                       vxg_release *release, void *user)
{
    vxg_info info;
    if (info_accept(&info, given) != VXG_OK)
        return NULL;
    if (!voxels)
        return null_argument("wrapping an image", "the pointer to the voxels");
    if ((uintptr_t)voxels % vxg_type_size(info.type) != 0) {
        vxg_fail(VXG_ERROR_ARGUMENT, "the voxels at %p are not aligned for %s", voxels,
                 vxg_type_name(info.type));
        return NULL;
    }
    vxg_image *image = new_shell(&info);
    if (image)
        image->buffer = buffer_wrap(context, voxels, vxg_info_bytes(&info), release, user);
    return finish(image);
}

vxg_image *vxg_image_new(const vxg_info *given)
{
    vxg_info info;
    if (info_accept(&info, given) != VXG_OK)
        return error_no_handle();
    void *voxels = calloc(1, vxg_info_bytes(&info));
    if (!voxels) {
        vxg_fail(VXG_ERROR_MEMORY, "out of host memory for an image of %s",
                 info_format(&info).text);
        return error_no_handle();
    }
    vxg_image *image = wrap(NULL, &info, voxels, free, voxels);
    if (!image)
        free(voxels);
    return handle(image);
}

vxg_image *vxg_image_wrap(const vxg_info *info, void *voxels, vxg_release *release, void *user)
{
    return handle(wrap(NULL, info, voxels, release, user));
}

vxg_image *vxg_image_wrap_device(vxg_context *context, const vxg_info *info, void *voxels,
                                 vxg_release *release, void *user)
{
    if (!context)
        return null_argument(__func__, "the context");
    return handle(wrap(with_device(context), info, voxels, release, user));
}

static vxg_image *public_view(const vxg_image *image, const vxg_info *info, size_t offset)
{
    vxg_image *view = image_new_view(image, info, offset);
    if (view && image->metadata && info_keeps_metadata(&image->info, info))
        view->metadata = vxg_metadata_ref(image->metadata);
    return handle(view);
}

vxg_image *vxg_image_with_info(vxg_image *image, const vxg_info *given)
{
    vxg_info info;
    if (!image)
        return null_argument(__func__, "the image");
    if (info_accept(&info, given) != VXG_OK)
        return error_no_handle();
    if (info.type != image->info.type || vxg_info_bytes(&info) != vxg_info_bytes(&image->info)) {
        vxg_fail(VXG_ERROR_MISMATCH, "an image of %s cannot be seen as %s",
                 info_format(&image->info).text, info_format(&info).text);
        return error_no_handle();
    }
    return public_view(image, &info, 0);
}

vxg_image *vxg_image_slices(vxg_image *image, int64_t first, int64_t count)
{
    if (!image)
        return null_argument(__func__, "the image");
    int axis = image->info.dimension - 1;
    vxg_region whole = region_whole(&image->info), slab = whole;
    if (first < 0 || count < 1 || count > whole.size[axis] - first) {
        vxg_fail(VXG_ERROR_ARGUMENT,
                 "%" PRId64 " slices from %" PRId64 " on do not lie within the image's %" PRId64,
                 count, first, whole.size[axis]);
        return error_no_handle();
    }
    slab.index[axis] = first;
    slab.size[axis] = count;
    vxg_info info = info_of_region(&image->info, &slab);
    size_t offset = (size_t)region_offset(&whole, &slab) * info_voxel_bytes(&info);
    return public_view(image, &info, offset);
}

vxg_image *vxg_image_with_metadata(vxg_image *image, const vxg_metadata *metadata)
{
    if (!image)
        return null_argument(__func__, "the image");
    vxg_image *view = image_new_view(image, &image->info, 0);
    if (view)
        view->metadata = vxg_metadata_ref(metadata);
    return handle(view);
}

vxg_image *vxg_image_ref(vxg_image *image)
{
    if (image)
        atomic_fetch_add(&image->references, 1);
    return image;
}

void vxg_image_unref(vxg_image *image)
{
    if (!image || atomic_fetch_sub(&image->references, 1) != 1)
        return;
    buffer_unref(image->buffer);
    vxg_metadata_unref(image->metadata);
    free(image);
}

const vxg_info *vxg_image_info(const vxg_image *image)
{
    return image ? &image->info : null_argument(__func__, "the image");
}

const vxg_metadata *vxg_image_metadata(const vxg_image *image)
{
    return image ? image->metadata : NULL;
}

bool vxg_image_overlaps(const vxg_image *a, const vxg_image *b)
{
    return a && b && image_overlaps(a, b);
}

static void *lend(const char *function, vxg_image *image, vxg_context *context, vxg_type type,
                  intent purpose)
{
    if (!image)
        return null_argument(function, "the image");
    if (type != VXG_ANY_TYPE && type != image->info.type) {
        vxg_fail(VXG_ERROR_MISMATCH, "%s: the image's pixel type is %s, not %s", function,
                 vxg_type_name(image->info.type), vxg_type_name(type));
        return NULL;
    }
    void *memory = NULL;
    if (buffer_lend(image->buffer, context, purpose, &memory) != VXG_OK)
        return NULL;
    return (char *)memory + image->offset;
}

const void *vxg_image_read(vxg_image *image, vxg_type type)
{
    return lend(__func__, image, NULL, type, TO_READ);
}

const void *vxg_image_read_device(vxg_image *image, vxg_context *context, vxg_type type)
{
    return context ? lend(__func__, image, with_device(context), type, TO_READ)
                   : null_argument(__func__, "the context");
}

void *vxg_image_edit(vxg_image *image, vxg_type type)
{
    return lend(__func__, image, NULL, type, TO_EDIT);
}

void *vxg_image_edit_device(vxg_image *image, vxg_context *context, vxg_type type)
{
    return context ? lend(__func__, image, with_device(context), type, TO_EDIT)
                   : null_argument(__func__, "the context");
}

vxg_status vxg_image_wait(vxg_image *image)
{
    return image ? buffer_wait(image->buffer) : error_null(__func__, "the image");
}

vxg_status vxg_image_modified(vxg_image *image)
{
    return image ? buffer_modified(image->buffer) : error_null(__func__, "the image");
}

vxg_status vxg_image_lock(vxg_image *image, vxg_context *context)
{
    if (!image || !context)
        return error_null(__func__, image ? "the context" : "the image");
    return with_device(context) ? buffer_lock(image->buffer, context) : VXG_OK;
}
