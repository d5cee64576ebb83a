/* Textures for hooks. One waits in the pool between runs, and remembers what it holds. */
#include "job/job.h"

#include <inttypes.h>

enum { ALL_FLAGS = VXG_TEXTURE_LINEAR | VXG_TEXTURE_LAYERED | VXG_TEXTURE_NORMALIZED };

static vxg_status check_size(const texture_shape *shape)
{
    /* The limits of every card that is supported: plain and layered, by dimension and axis. */
    static const int64_t limits[2][3][3] = {{{131072}, {131072, 65536}, {16384, 16384, 16384}},
                                            {{0}, {32768, 2048}, {32768, 32768, 2048}}};
    bool has_layers = shape->flags & VXG_TEXTURE_LAYERED;
    if (shape->dimension > 3 || shape->dimension < 1 + has_layers)
        return vxg_fail(VXG_ERROR_MISMATCH, "a texture has %s to 3 axes, and the view has %d",
                        has_layers ? "with its layers 2" : "1", shape->dimension);
    const int64_t *most = limits[has_layers][shape->dimension - 1];
    for (int axis = 0; axis < shape->dimension; axis++)
        if (shape->size[axis] > most[axis])
            return vxg_fail(VXG_ERROR_UNSUPPORTED,
                            "axis %d has %" PRId64 " voxels, and a texture at most %" PRId64
                            ": use a sampler",
                            axis, shape->size[axis], most[axis]);
    return VXG_OK;
}

static vxg_status check_shape(const texture_shape *shape)
{
    bool linear = shape->flags & VXG_TEXTURE_LINEAR;
    if ((unsigned)shape->border > VXG_BORDER_PERIODIC || (shape->flags & ~(unsigned)ALL_FLAGS))
        return vxg_fail(VXG_ERROR_ARGUMENT, "the border or a flag is unknown");
    if (shape->border >= VXG_BORDER_MIRROR && !(shape->flags & VXG_TEXTURE_NORMALIZED))
        return vxg_fail(VXG_ERROR_ARGUMENT,
                        "a card mirrors and repeats only with VXG_TEXTURE_NORMALIZED");
    if (linear ? shape->type != VXG_F32 : vxg_type_size(shape->type) > 4)
        return vxg_fail(VXG_ERROR_MISMATCH, "%s, and the view is %s: cast it, or use a sampler",
                        linear ? "a linear texture is f32" : "a texture's samples have 32 bits",
                        vxg_type_name(shape->type));
    if (shape->components == 3 || shape->components > 4)
        return vxg_fail(VXG_ERROR_MISMATCH,
                        "a texture has 1, 2 or 4 components, and the view has %" PRId64
                        ": split it, or use a sampler",
                        shape->components);
    return check_size(shape);
}

static vxg_status make_texture(device *owner, const void *shape, void **texture)
{
    return owner->functions->make_texture(owner, shape, (device_texture **)texture);
}

static void free_texture(device *owner, void *texture)
{
    owner->functions->free_texture(owner, texture);
}

/* Tells a pipeline's textures apart, in a way that outlasts the rebuilding of a composite. */
static uint64_t purpose_of(const vxg_job *job)
{
    hash purpose = {0};
    for (const lease *lent = job->leases; lent; lent = lent->next)
        if (lent->texture)
            hash_add_string(&purpose, "next");
    for (const vxg_filter *filter = job->filter; filter; filter = filter->pipeline->owner)
        for (int at = 0; at < filter->pipeline->filters.count; at++)
            if (filter->pipeline->filters.items[at] == filter)
                hash_add_integer(&purpose, (uint64_t)at);
    return purpose.low;
}

/* A view that is asked for again in the same style keeps its texture. */
static vxg_status take_texture(vxg_job *job, const vxg_view *view, const texture_shape *shape,
                               block **texture)
{
    recipe wanted = {.side = ON_DEVICE,
                     .bytes = (size_t)view->samples * vxg_type_size(view->type),
                     .purpose = purpose_of(job),
                     .details = shape,
                     .make = make_texture,
                     .release = free_texture};
    int64_t traits[] = {shape->type,  shape->components, shape->dimension, shape->border,
                        shape->flags, shape->size[0],    shape->size[1],   shape->size[2]};
    hash_add_string(&wanted.key, "texture");
    hash_add(&wanted.key, traits, sizeof traits);

    lease *held = job->leases;
    while (held && !(held->textured == view && hash_equal(held->texture->key, wanted.key)))
        held = held->next;
    if (!held) {
        if (!(held = lease_new(job, OTHER_VIEW, 0)))
            return VXG_ERROR_MEMORY;
        TRY(pool_take_object(job->queue, &wanted, &held->texture));
        held->textured = view;
    }
    *texture = held->texture;
    return VXG_OK;
}

static vxg_status refresh(vxg_job *job, const vxg_view *view, block *texture)
{
    /* Only an input is known not to change while the hook runs. */
    const lease *lent = (const lease *)view;
    hash contents = {0};
    if (lent->role == INPUT_VIEW) {
        hash_add_integer(&contents, buffer_contents(lent->image->buffer));
        hash_add_integer(&contents, lent->image->offset);
        if (hash_equal(texture->contents, contents) && !fence_has_failed(texture->filler))
            return VXG_OK;
    }
    queue *used = job->queue;
    device *owner = used->context->device;
    texture->contents = (hash){0};
    TRY(fence_check(used->fence, owner->functions->fill_texture(owner, queue_stream(used),
                                                                texture->memory, view->read)));
    texture->contents = contents;
    fence_set(&texture->filler, used->fence);
    queue_count(used, VXG_TEXTURE_COPIES, 1);
    return VXG_OK;
}

static vxg_status lend(vxg_job *job, const vxg_view *view, texture_shape *shape, uint64_t *handle)
{
    if (job->side != ON_DEVICE)
        return vxg_fail(VXG_ERROR_ARGUMENT, "only gpu_generate_data has textures: use a sampler");
    if (!view || !view->read)
        return vxg_fail(VXG_ERROR_ARGUMENT, "the view must allow reading");
    shape->type = view->type;
    shape->components = view->info->components;
    shape->dimension = view->info->dimension;
    for (int axis = 0; axis < 3; axis++)
        shape->size[axis] = view->region.size[axis];
    TRY(check_shape(shape));
    block *texture = NULL;
    TRY(take_texture(job, view, shape, &texture));
    TRY(refresh(job, view, texture));
    *handle = ((const device_texture *)texture->memory)->handle;
    return VXG_OK;
}

uint64_t vxg_job_texture(vxg_job *job, const vxg_view *view, vxg_border border, unsigned flags)
{
    texture_shape shape = {.border = border, .flags = flags};
    uint64_t handle = 0;
    if (job_allows(job, __func__, COMPUTING) && lend(job, view, &shape, &handle) != VXG_OK)
        job_check(job, error_prefix("%s", __func__));
    return handle;
}
