/* A hook's view is exactly the region that it asked for, though more may have been computed. */
#include "core/info.h"
#include "core/region.h"
#include "job/job.h"
#include "kernels/common/row_copy.h"
#include "kernels/runtime/crop.cu.h"

#include <string.h>

/* As in the kernel. Along x, lengths count samples. */
typedef struct box {
    int64_t size[VXG_AXES], strides[VXG_AXES];
} box;

typedef struct cropping {
    box piece;
    size_t sample_size;
    const char *from;
    char *to;
    int64_t rows, rows_per_task;
} cropping;

static void crop_rows(void *data, int64_t task, void *scratch)
{
    (void)scratch;
    const cropping *self = data;
    size_t row_bytes = (size_t)self->piece.size[0] * self->sample_size;
    int64_t first = task * self->rows_per_task;
    for (int64_t row = first; row < min_i64(first + self->rows_per_task, self->rows); row++) {
        int64_t rest = row, offset = 0;
        for (int axis = 1; axis < VXG_AXES; axis++) {
            offset += rest % self->piece.size[axis] * self->piece.strides[axis];
            rest /= self->piece.size[axis];
        }
        memcpy(self->to + (size_t)row * row_bytes, self->from + (size_t)offset * self->sample_size,
               row_bytes);
    }
}

static vxg_status crop_on_device(vxg_job *job, const cropping *self)
{
    static const vxg_type of_size[] = {[1] = VXG_U8, [2] = VXG_U16, [4] = VXG_U32, [8] = VXG_U64};
    row_copy_launch shape =
        row_copy_launch_for(self->rows, self->piece.size[0] * (int64_t)self->sample_size);
    bool is_large = self->rows * self->piece.size[0] > INT32_MAX / 2;
    /* The hook may be in the middle of preparing the job's own call. */
    vxg_kernel call;
    kernel_init(&call, job);
    kernel_begin(&call, crop_cu, "crop");
    vxg_define_type(&call, "unit", of_size[self->sample_size]);
    vxg_define_type(&call, "coordinate", is_large ? VXG_I64 : VXG_I32);
    vxg_define(&call, "RUN", ROW_COPY_RUN);
    kernel_pass_pointer(&call, self->from, of_size[self->sample_size], false);
    kernel_pass_pointer(&call, self->to, of_size[self->sample_size], true);
    vxg_pass_struct(&call, &self->piece, sizeof self->piece);
    vxg_pass_integer(&call, shape.chunks);
    vxg_status status = vxg_launch(&call, shape.blocks, shape.threads, 0);
    kernel_free(&call);
    return status;
}

static vxg_status copy_box(vxg_job *job, const held_image *from, const vxg_region *region,
                           vxg_image *piece)
{
    void *source = NULL, *target = NULL;
    TRY(image_acquire(from->image, job->queue, job->side, TO_READ, &source));
    TRY(image_acquire(piece, job->queue, job->side, TO_WRITE, &target));
    int64_t components = from->image->info.components;
    cropping self = {.sample_size = vxg_type_size(from->image->info.type), .to = target};
    self.from = (const char *)source +
                (size_t)region_offset(&from->region, region) * info_voxel_bytes(&from->image->info);
    for (int64_t axis = 0, stride = 1; axis < VXG_AXES; axis++) {
        self.piece.size[axis] = region->size[axis] * (axis ? 1 : components);
        self.piece.strides[axis] = stride;
        stride *= from->region.size[axis] * (axis ? 1 : components);
    }
    self.rows = region_voxels(region) / region->size[0];
    self.rows_per_task = divide_up(1 << 16, self.piece.size[0]);
    if (job->side == ON_DEVICE)
        return crop_on_device(job, &self);
    return vxg_job_parallel(job, divide_up(self.rows, self.rows_per_task), 0, crop_rows, &self);
}

static vxg_status crop(vxg_job *job, const vxg_info *whole, const held_image *from,
                       const vxg_region *region, vxg_image **piece)
{
    if (region_equal(&from->region, region)) {
        *piece = vxg_image_ref(from->image);
        return VXG_OK;
    }
    vxg_info info = info_of_region(whole, region);
    bool is_run = region_is_run(&from->region, region);
    size_t offset = (size_t)region_offset(&from->region, region) * info_voxel_bytes(&info);
    *piece = is_run ? image_new_view(from->image, &info, offset) : image_new_result(&info, true);
    if (!*piece)
        return VXG_ERROR_MEMORY;
    vxg_status status = is_run ? VXG_OK : copy_box(job, from, region, *piece);
    if (status != VXG_OK)
        image_set(piece, NULL);
    return status;
}

/* Whether the voxels lie on the other side, in a buffer that must not come over as a whole. */
static bool is_out_of_reach(const vxg_job *job, const node_output *from)
{
    const vxg_context *context = job->queue->context;
    const vxg_image *held = from->result->image;
    if (!job->queue->is_streaming || !context->device ||
        (!from->window && buffer_bytes(held->buffer) == vxg_info_bytes(&held->info)))
        return false;
    bool is_on_device = buffer_is_valid_on(held->buffer, context);
    return job->side == ON_DEVICE ? !is_on_device
                                  : is_on_device && !buffer_is_valid_on(held->buffer, NULL);
}

/* A window on all that is stored serves the later pieces too. One on a part is kept only for the
 * margin that it shares with the next. */
static vxg_status bring_over(vxg_job *job, node_output *from, const vxg_region *region,
                             vxg_image **piece)
{
    const vxg_info *whole = &from->outlet->info;
    const held_image *held = from->result;
    vxg_image *last = from->window ? from->window->image : NULL;
    if (last && vxg_info_bytes(&last->info) == vxg_info_bytes(&held->image->info))
        return crop(job, whole, &(held_image){.image = last, .region = held->region}, region,
                    piece);
    bool keeps = job->queue->overlaps || region_equal(&held->region, region);
    vxg_image *there = NULL;
    side here = job->side;
    job->side = other_side(here);
    vxg_status status = crop(job, whole, held, region, &there);
    job->side = here;
    if (status == VXG_OK)
        status = window_bring(keeps ? from->window : NULL, there, job->queue, here, piece);
    vxg_image_unref(there);
    return status;
}

vxg_status job_crop(vxg_job *job, node_output *from, const vxg_region *region, vxg_image **piece)
{
    return is_out_of_reach(job, from) ? bring_over(job, from, region, piece)
                                      : crop(job, &from->outlet->info, from->result, region, piece);
}

vxg_status job_crop_result(update *current, node_output *from, const vxg_region *region,
                           vxg_image **piece)
{
    vxg_job job;
    job_begin(&job, from->node->filter, from->node, COMPUTING);
    job.update = current;
    vxg_context *context = job.queue->context;
    if (context_uses_device(context) && buffer_is_valid_on(from->result->image->buffer, context))
        job.side = ON_DEVICE;
    return job_end(&job, job_crop(&job, from, region, piece));
}
