/* Fourier transforms for hooks. Plans wait in the pool between their uses. */
#include "fft/host.h"
#include "job/job.h"

#include <inttypes.h>
#include <limits.h>

int64_t vxg_fft_size(int64_t least)
{
    if (least <= 1 || least > INT64_MAX / 16)
        return least <= 1 ? 1 : least;
    int64_t best = 2 * least;
    for (int64_t sevens = 2; sevens < best; sevens *= 7)
        for (int64_t fives = sevens; fives < best; fives *= 5)
            for (int64_t threes = fives; threes < best; threes *= 3) {
                int64_t size = threes;
                while (size < least)
                    size *= 2;
                best = size < best ? size : best;
            }
    return best;
}

static vxg_status check_sizes(fft_shape *shape, const int64_t *size)
{
    if (shape->kind < VXG_FFT_FORWARD || shape->kind > VXG_FFT_REAL_BACKWARD)
        return vxg_fail(VXG_ERROR_ARGUMENT, "%d is not a kind of transform", (int)shape->kind);
    if (shape->axes < 1 || shape->axes > 3 || !size)
        return vxg_fail(VXG_ERROR_ARGUMENT, "a transform has 1 to 3 axes, and a size for each");
    if (shape->batch < 1)
        return vxg_fail(VXG_ERROR_ARGUMENT, "the batch is %" PRId64, shape->batch);
    int64_t room = INT64_MAX / 64 / shape->batch;
    for (int axis = 0; axis < shape->axes; room /= size[axis++]) {
        if (size[axis] < 1 || size[axis] > INT_MAX || size[axis] > room)
            return vxg_fail(VXG_ERROR_ARGUMENT, "axis %d cannot have %" PRId64 " points", axis,
                            size[axis]);
        shape->size[axis] = size[axis];
    }
    return VXG_OK;
}

static vxg_status check_views(const fft_shape *shape, const vxg_view *from, const vxg_view *to)
{
    if (from->type != to->type || vxg_type_is_integer(from->type))
        return vxg_fail(VXG_ERROR_MISMATCH, "the views are %s and %s, not both f32 or both f64",
                        vxg_type_name(from->type), vxg_type_name(to->type));
    if (!from->read || !to->write)
        return vxg_fail(VXG_ERROR_ARGUMENT,
                        "the first view must allow reading, and the second writing");
    if (shape->kind == VXG_FFT_REAL_BACKWARD && !from->write)
        return vxg_fail(VXG_ERROR_ARGUMENT,
                        "VXG_FFT_REAL_BACKWARD spoils its input, which must be writable");
    for (fft_end end = FFT_FROM; end <= FFT_TO; end++) {
        int64_t needed = fft_rows(shape) * fft_pitch(shape, end);
        int64_t samples = (end == FFT_FROM ? from : to)->samples;
        if (samples < needed)
            return vxg_fail(VXG_ERROR_MISMATCH,
                            "the %s view has %" PRId64 " samples, and needs %" PRId64,
                            end == FFT_FROM ? "first" : "second", samples, needed);
    }
    return VXG_OK;
}

static vxg_status plan_on_host(device *unused, const void *shape, void **prepared)
{
    (void)unused;
    return host_fft_new(shape, (host_fft **)prepared);
}

static void free_on_host(device *unused, void *prepared)
{
    (void)unused;
    host_fft_free(prepared);
}

static vxg_status plan_on_device(device *owner, const void *shape, void **prepared)
{
    return owner->functions->plan_fft(owner, shape, (device_fft **)prepared);
}

static void free_on_device(device *owner, void *prepared)
{
    owner->functions->free_fft(owner, prepared);
}

static vxg_status take_plan(vxg_job *job, const fft_shape *shape, block **prepared)
{
    bool on_host = job->side == ON_HOST;
    recipe wanted = {.side = job->side,
                     .details = shape,
                     .make = on_host ? plan_on_host : plan_on_device,
                     .release = on_host ? free_on_host : free_on_device};
    int64_t traits[] = {shape->kind,  shape->type,    shape->axes,    shape->in_place,
                        shape->batch, shape->size[0], shape->size[1], shape->size[2]};
    hash_add_string(&wanted.key, "fft");
    hash_add(&wanted.key, traits, sizeof traits);
    return pool_take_object(job->queue, &wanted, prepared);
}

static vxg_status copy_on_device(queue *used, void *to, const void *from, size_t bytes)
{
    device *owner = used->context->device;
    return fence_check(used->fence,
                       owner->functions->copy(owner, queue_stream(used), to, from, bytes));
}

/* A card needs even real data aligned as complex numbers, which a view of slices may not be. */
static vxg_status align(queue *used, const fft_shape *shape, fft_end end, void **memory,
                        block **detour)
{
    if ((uintptr_t)*memory % (2 * vxg_type_size(shape->type)) == 0)
        return VXG_OK;
    TRY(pool_take(used, ON_DEVICE, fft_bytes(shape, end), detour));
    const void *given = *memory;
    *memory = (*detour)->memory;
    return end == FFT_FROM ? copy_on_device(used, *memory, given, fft_bytes(shape, end)) : VXG_OK;
}

enum { FROM_DETOUR, TO_DETOUR, WORK_AREA, PLAN, BORROWED_COUNT };

static vxg_status run_on_device(queue *used, const fft_shape *shape, void *from, void *to,
                                block *borrowed[BORROWED_COUNT])
{
    device *owner = used->context->device;
    device_fft *prepared = borrowed[PLAN]->memory;
    void *result = to;
    TRY(align(used, shape, FFT_FROM, &from, &borrowed[FROM_DETOUR]));
    if (shape->in_place)
        result = from;
    else
        TRY(align(used, shape, FFT_TO, &result, &borrowed[TO_DETOUR]));
    if (prepared->work_bytes)
        TRY(pool_take(used, ON_DEVICE, prepared->work_bytes, &borrowed[WORK_AREA]));
    void *work = borrowed[WORK_AREA] ? borrowed[WORK_AREA]->memory : NULL;
    TRY(fence_check(used->fence, owner->functions->run_fft(owner, queue_stream(used), prepared,
                                                           from, result, work)));
    queue_count(used, VXG_LAUNCHES, 1);
    return result == to ? VXG_OK : copy_on_device(used, to, result, fft_bytes(shape, FFT_TO));
}

static vxg_status transform(vxg_job *job, fft_shape *shape, const int64_t *size,
                            const vxg_view *from, const vxg_view *to)
{
    if (!from || !to)
        return vxg_fail(VXG_ERROR_ARGUMENT, "a view is NULL");
    shape->type = from->type;
    shape->in_place = from->read == to->write;
    TRY(check_sizes(shape, size));
    TRY(check_views(shape, from, to));

    block *borrowed[BORROWED_COUNT] = {0};
    TRY(take_plan(job, shape, &borrowed[PLAN]));
    void *source = ((const lease *)from)->memory;
    vxg_status status = job->side == ON_HOST
                            ? host_fft_run(borrowed[PLAN]->memory, job, source, to->write)
                            : run_on_device(job->queue, shape, source, to->write, borrowed);
    for (int which = 0; which < BORROWED_COUNT; which++)
        if (borrowed[which])
            pool_give(job->queue->context, borrowed[which]);
    return status;
}

vxg_status vxg_job_fft(vxg_job *job, vxg_fft_kind kind, int axes, const int64_t *size,
                       int64_t batch, const vxg_view *from, const vxg_view *to)
{
    fft_shape shape = {.kind = kind, .axes = axes, .size = {1, 1, 1}, .batch = batch};
    if (job_allows(job, __func__, COMPUTING) && transform(job, &shape, size, from, to) != VXG_OK)
        job_check(job, error_prefix("%s", __func__));
    return vxg_job_status(job);
}
