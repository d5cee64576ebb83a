#include "strided_copy.h"
#include "vectors.h"

#include "kernels/common/row_copy.h"
#include "kernels/grid/strided_copy.cu.h"

#include <string.h>

enum { BYTES_IN_A_TASK = 1 << 17, HOST_TILE = 64, THREADS = 256 };

index_map index_map_identity(void)
{
    return (index_map){.source = {0, 1, 2, 3}, .step = {1, 1, 1, 1}, .border = BORDER_NONE};
}

/* Whether the indices from `low` to `high` hold one that leaves `remainder` modulo `period`. */
static bool passes(int64_t low, int64_t high, int64_t remainder, int64_t period)
{
    return ((remainder - low) % period + period) % period <= high - low;
}

vxg_region index_map_source(const index_map *map, const vxg_region *part, const vxg_info *input)
{
    vxg_region box;
    int border = map->border == BORDER_CONSTANT ? VXG_BORDER_CLAMP : map->border;
    for (int axis = 0; axis < VXG_AXES; axis++) {
        int64_t length = input->size[map->source[axis]];
        int64_t first = map->start[axis] + map->step[axis] * part->index[axis];
        int64_t last = first + map->step[axis] * (part->size[axis] - 1);
        int64_t a = border_index(border, first, length), b = border_index(border, last, length);
        int64_t low = smaller(a, b), high = larger(a, b);
        if (border == VXG_BORDER_MIRROR || border == VXG_BORDER_PERIODIC) {
            int64_t period = border == VXG_BORDER_MIRROR ? 2 * length : length;
            low = passes(first, last, 0, period) ? 0 : low;
            high = passes(first, last, length - 1, period) ? length - 1 : high;
        }
        box.index[map->source[axis]] = low;
        box.size[map->source[axis]] = high - low + 1;
    }
    return box;
}

static int64_t stride_of(const vxg_view *view, int axis)
{
    int64_t stride = view->info->components;
    while (axis-- > 0)
        stride *= view->region.size[axis];
    return stride;
}

static copy_plan plan_copy(const index_map *map, const vxg_view *in, const vxg_view *out,
                           const vxg_region *part)
{
    copy_plan plan = {.to_offset = vxg_offset(out, part->index)};
    for (int axis = 0; axis < VXG_AXES; axis++) {
        int source = map->source[axis];
        plan.axes[axis] = (copy_axis){
            .count = part->size[axis],
            .start = map->start[axis] + map->step[axis] * part->index[axis],
            .step = part->size[axis] > 1 ? map->step[axis] : 1,
            .length = in ? in->info->size[source] : 0,
            .from_stride = in ? stride_of(in, source) : 0,
            .to_stride = stride_of(out, axis),
        };
        plan.from_offset -= in ? in->region.index[source] * plan.axes[axis].from_stride : 0;
    }
    return plan;
}

/* Where x moves and tiles pay, makes the axis along the input's rows the plan's second. */
static bool prepare_tiles(copy_plan *plan, const index_map *map, int64_t components)
{
    if (map->border != BORDER_NONE || components > 4 || plan->axes[0].count < 4)
        return false;
    for (int axis = 1; axis < VXG_AXES; axis++) {
        copy_axis along_rows = plan->axes[axis];
        if (map->source[axis] == 0 && along_rows.count >= 4) {
            plan->axes[axis] = plan->axes[1];
            plan->axes[1] = along_rows;
            return true;
        }
    }
    return false;
}

/* ---- On the host, a task copies a tile of the plan's first two axes ---- */

typedef struct copying {
    copy_plan plan;
    const index_map *map;
    const char *from;
    char *to;
    int64_t sample_bytes, voxel_bytes, side[VXG_AXES];
    bool turns_tiles;
} copying;

static inline void gather_sized(char *to, const char *from, int64_t stride, int64_t count,
                                int64_t bytes)
{
#pragma omp simd
    for (int64_t i = 0; i < count; i++)
        memcpy(to + i * bytes, from + i * stride, (size_t)bytes);
}

/* With constants for the size and the commonest strides, the compiler makes vector code. */
static inline void gather_known(char *to, const char *from, int64_t stride, int64_t count,
                                int64_t bytes)
{
    if (stride == -bytes)
        gather_sized(to, from, -bytes, count, bytes);
    else if (stride == 0)
        gather_sized(to, from, 0, count, bytes);
    else
        gather_sized(to, from, stride, count, bytes);
}

/* Packs `count` items of `bytes` that lie `stride` bytes apart. */
VXG_VECTORIZED static void gather(char *restrict to, const char *restrict from, int64_t stride,
                                  int64_t count, int64_t bytes)
{
    if (stride == bytes)
        memcpy(to, from, (size_t)(count * bytes));
    else if (bytes == 1)
        gather_known(to, from, stride, count, 1);
    else if (bytes == 2)
        gather_known(to, from, stride, count, 2);
    else if (bytes == 3)
        gather_sized(to, from, stride, count, 3);
    else if (bytes == 4)
        gather_known(to, from, stride, count, 4);
    else if (bytes == 8)
        gather_known(to, from, stride, count, 8);
    else
        gather_sized(to, from, stride, count, bytes);
}

static void fill(const copying *self, char *to, int64_t voxels)
{
    gather(to, (const char *)&self->map->constant, 0,
           voxels * self->voxel_bytes / self->sample_bytes, self->sample_bytes);
}

/* Copies a row as a few runs, each inside the input or inside one of its images beyond. */
static void copy_row(const copying *self, char *to, int64_t from, int64_t first, int64_t count)
{
    const copy_axis *x = &self->plan.axes[0];
    int border = self->map->border;
    for (int64_t done = 0, run; done < count; done += run) {
        int64_t wanted = x->start + x->step * (first + done), step = x->step;
        int64_t index = border_index(border, wanted, x->length);
        run = count - done;
        if ((wanted < 0 || wanted >= x->length) &&
            (border == BORDER_CONSTANT || border == VXG_BORDER_CLAMP)) {
            run = wanted < 0 ? smaller(run, -wanted) : run;
            step = 0;
        } else if (border == VXG_BORDER_MIRROR && (wanted - index) % (2 * x->length) != 0) {
            run = smaller(run, index + 1);
            step = -1;
        } else if (border != BORDER_NONE) {
            run = smaller(run, x->length - index);
        }
        if (index < 0)
            fill(self, to + done * self->voxel_bytes, run);
        else
            gather(to + done * self->voxel_bytes,
                   self->from + (from + index * x->from_stride) * self->sample_bytes,
                   step * x->from_stride * self->sample_bytes, run, self->voxel_bytes);
    }
}

/* Going through packed scratch spares the cache, whose sets a large stride would overfill. */
static void turn_tile(const copying *self, char *to, int64_t from, const int64_t first[2],
                      const int64_t count[2], char *scratch)
{
    const copy_axis *x = &self->plan.axes[0], *y = &self->plan.axes[1];
    int64_t pitch = count[1] * self->voxel_bytes;
    from += (y->start + y->step * first[1]) * y->from_stride;
    for (int64_t i = 0; i < count[0]; i++) {
        int64_t row = from + (x->start + x->step * (first[0] + i)) * x->from_stride;
        gather(scratch + i * pitch, self->from + row * self->sample_bytes,
               y->step * self->voxel_bytes, count[1], self->voxel_bytes);
    }
    transpose(to, y->to_stride * self->sample_bytes, scratch, pitch, count[0], count[1],
              self->voxel_bytes);
}

static void copy_tile(void *data, int64_t task, void *scratch)
{
    const copying *self = data;
    int64_t first[VXG_AXES], count[VXG_AXES], from = self->plan.from_offset;
    char *to = self->to + self->plan.to_offset * self->sample_bytes;
    bool has_source = true;
    for (int axis = 0; axis < VXG_AXES; axis++) {
        const copy_axis *along = &self->plan.axes[axis];
        int64_t tiles = parts(along->count, self->side[axis]);
        first[axis] = task % tiles * self->side[axis];
        count[axis] = smaller(self->side[axis], along->count - first[axis]);
        task /= tiles;
        to += first[axis] * along->to_stride * self->sample_bytes;
        if (axis < 2)
            continue;
        int64_t index = border_index(self->map->border, along->start + along->step * first[axis],
                                     along->length);
        has_source &= index >= 0;
        from += index * along->from_stride;
    }
    if (self->turns_tiles) {
        turn_tile(self, to, from, first, count, scratch);
        return;
    }
    const copy_axis *y = &self->plan.axes[1];
    for (int64_t j = 0; j < count[1]; j++) {
        int64_t index =
            border_index(self->map->border, y->start + y->step * (first[1] + j), y->length);
        char *row = to + j * y->to_stride * self->sample_bytes;
        if (has_source && index >= 0)
            copy_row(self, row, from + index * y->from_stride, first[0], count[0]);
        else
            fill(self, row, count[0]);
    }
}

vxg_status strided_copy_on_host(vxg_job *job, const index_map *map, const vxg_view *in,
                                const vxg_view *out, const vxg_region *part)
{
    if (vxg_job_status(job) != VXG_OK)
        return vxg_job_status(job);
    copying self = {plan_copy(map, in, out, part),
                    map,
                    in ? in->read : NULL,
                    out->write,
                    .sample_bytes = (int64_t)vxg_type_size(out->type),
                    .side = {HOST_TILE, HOST_TILE, 1, 1}};
    self.voxel_bytes = self.sample_bytes * out->info->components;
    self.turns_tiles = prepare_tiles(&self.plan, map, out->info->components);
    if (!self.turns_tiles) {
        self.side[0] = smaller(part->size[0], parts(BYTES_IN_A_TASK, self.voxel_bytes));
        self.side[1] = parts(BYTES_IN_A_TASK, self.side[0] * self.voxel_bytes);
    }
    int64_t tasks = 1, scratch = self.turns_tiles ? self.voxel_bytes * HOST_TILE * HOST_TILE : 0;
    for (int axis = 0; axis < VXG_AXES; axis++)
        tasks *= parts(self.plan.axes[axis].count, self.side[axis]);
    return vxg_job_parallel(job, tasks, (size_t)scratch, copy_tile, &self);
}

/* ---- On the device ---- */

/* Samples move in the largest units that divide a voxel. */
typedef struct unit_copy {
    copy_plan plan;
    int64_t bytes, components; /* of a unit, and the units of a voxel */
    uintptr_t addresses;       /* the bits of both */
} unit_copy;

static unit_copy copy_in_units(copy_plan plan, const vxg_view *in, const vxg_view *out)
{
    unit_copy self = {plan, (int64_t)vxg_type_size(out->type), out->info->components,
                      (uintptr_t)(in ? in->read : NULL) | (uintptr_t)out->write};
    for (; self.bytes < 8 && self.components % 2 == 0; self.bytes *= 2, self.components /= 2) {
        if (self.addresses % (uintptr_t)(2 * self.bytes) != 0)
            break;
        self.plan.from_offset /= 2;
        self.plan.to_offset /= 2;
        for (int axis = 0; axis < VXG_AXES; axis++) {
            self.plan.axes[axis].from_stride /= 2;
            self.plan.axes[axis].to_stride /= 2;
        }
    }
    return self;
}

/* How many units of a tile move as one word. */
static int64_t units_at_once(const unit_copy *self)
{
    const copy_axis *axes = self->plan.axes;
    int64_t offsets = self->plan.from_offset | self->plan.to_offset | axes[0].count |
                      axes[1].count | axes[1].start;
    for (int axis = 0; axis < VXG_AXES; axis++)
        offsets |= (axis == 1 ? 0 : axes[axis].from_stride) | (axis ? axes[axis].to_stride : 0);
    int64_t most = parts(4, self->bytes);
    return self->components == 1 && axes[1].step == 1 && self->addresses % 4 == 0 &&
                   offsets % most == 0
               ? most
               : 1;
}

static int64_t direction_of_units(const unit_copy *self)
{
    int64_t step = self->plan.axes[0].step * self->plan.axes[0].from_stride;
    return step == self->components ? 1 : step == -1 ? -1 : 0;
}

vxg_status strided_copy_on_device(vxg_job *job, const index_map *map, const vxg_view *in,
                                  const vxg_view *out, const vxg_region *part)
{
    static const vxg_type of_size[] = {[1] = VXG_U8, [2] = VXG_U16, [4] = VXG_U32, [8] = VXG_U64};
    if (vxg_job_status(job) != VXG_OK)
        return vxg_job_status(job);
    unit_copy self = copy_in_units(plan_copy(map, in, out, part), in, out);
    const copy_axis *axes = self.plan.axes;
    bool is_general = vxg_job_wants_general(job);
    bool turns_tiles = !is_general && prepare_tiles(&self.plan, map, self.components);
    int64_t at_once = turns_tiles ? units_at_once(&self) : 1;
    int64_t tile = self.components > 1 ? 32 : at_once == 4 ? 128 : 64;
    bool is_large = larger(vxg_info_samples(in ? in->info : out->info),
                           vxg_info_samples(out->info)) > INT32_MAX / 2;
    int64_t slices = axes[2].count * axes[3].count;

    vxg_kernel *kernel =
        vxg_job_kernel(job, strided_copy_cu, turns_tiles ? "copy_tiles" : "copy_rows");
    vxg_define_type(kernel, "coordinate", is_large ? VXG_I64 : VXG_I32);
    vxg_define_type(kernel, "unit", of_size[self.bytes]);
    vxg_define(kernel, "COMPONENTS", self.components);
    vxg_define(kernel, "BORDER", map->border);
    vxg_define(kernel, "DIRECTION", is_general ? 0 : direction_of_units(&self));
    vxg_define(kernel, "RUN", ROW_COPY_RUN);
    vxg_define(kernel, "TILE", tile);
    vxg_define(kernel, "AT_ONCE", at_once);
    vxg_pass_view(kernel, in ? in : out);
    vxg_pass_view(kernel, out);
    vxg_pass_struct(kernel, &self.plan, sizeof self.plan);
    if (turns_tiles) {
        int64_t tiles = parts(axes[0].count, tile) * parts(axes[1].count, tile) * slices;
        return vxg_launch(kernel, (int64_t[3]){tiles}, (int[3]){THREADS}, 0);
    }
    char constant[8];
    for (size_t size = vxg_type_size(out->type), done = 0; done < sizeof constant; done += size)
        memcpy(constant + done, &map->constant, size);
    row_copy_launch shape =
        row_copy_launch_for(axes[1].count * slices, axes[0].count * self.components * self.bytes);
    vxg_pass_integer(kernel, shape.chunks);
    vxg_pass_struct(kernel, constant, (size_t)self.bytes);
    return vxg_launch(kernel, shape.blocks, shape.threads, 0);
}
