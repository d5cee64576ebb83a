#include "labels/flood.h"

#include "pixel_values.h"

/* A flood that gives up has then taken a small part of the time that labelling takes. */
enum { VOXELS_FOR_A_VISIT = 48, BOX_VOXELS_IN_A_VISIT = 32 };
enum { BLOCK = 64, BLOCKS_IN_A_TASK = 256 };
enum { IN_INTERVAL = 1, TRIED = 2, JOINED = 4 };

void flood_prepare(vxg_job *job, flood *self)
{
    if (!self->image || vxg_job_on_device(job) || is_wide_integer(self->image->type))
        return;
    const int64_t voxels = self->image->samples;
    int64_t box = 1;
    for (int axis = 0; axis < VXG_AXES; axis++) {
        const int64_t size = self->image->region.size[axis];
        self->radius[axis] = smaller(self->radius[axis], size);
        box *= smaller(2 * self->radius[axis] + 1, size);
    }
    const int64_t room = voxels / VOXELS_FOR_A_VISIT / vxg_job_threads(job) /
                         (self->is_fully_connected ? 2 : parts(box, BOX_VOXELS_IN_A_VISIT));
    self->marks = borrow(job, voxels, 1);
    self->is_read = borrow(job, parts(voxels, BLOCK), 1);
    self->queue = borrow(job, room, sizeof *self->queue);
    self->room = self->marks && self->is_read && self->queue ? room : 0;
}

static void read_block(flood *self, int64_t block)
{
    const int64_t first = block * BLOCK, count = smaller(BLOCK, self->image->samples - first);
    const double low = self->ends[0], high = self->ends[1];
    uint8_t *marks = self->marks + first;
    double values[BLOCK];
    vxg_load(self->image, first, count, VXG_F64, values);
    for (int64_t i = 0; i < count; i++)
        marks[i] = ((values[i] >= low) & (values[i] <= high)) ? IN_INTERVAL : 0;
    self->is_read[block] = true;
}

static inline uint8_t *mark_of(flood *self, int64_t voxel)
{
    if (!self->is_read[(uint64_t)voxel / BLOCK])
        read_block(self, voxel / BLOCK);
    return self->marks + voxel;
}

bool flood_holds(const flood *self, int64_t voxel)
{
    return self->is_read[voxel / BLOCK] && self->marks[voxel] & JOINED;
}

/* The steps from a voxel to the ends of its box, which the image cuts off. */
typedef struct box {
    int64_t first[VXG_AXES], last[VXG_AXES], strides[VXG_AXES];
} box;

static inline box box_around(const flood *self, int64_t voxel, const int64_t *radius)
{
    box found;
    for (int64_t axis = 0, stride = 1; axis < VXG_AXES; axis++) {
        const int64_t size = self->image->region.size[axis];
        const int64_t beyond = voxel < size ? 0 : voxel / size, index = voxel - beyond * size;
        found.first[axis] = -smaller(radius[axis], index) * stride;
        found.last[axis] = smaller(radius[axis], size - 1 - index) * stride;
        found.strides[axis] = stride;
        stride *= size;
        voxel = beyond;
    }
    return found;
}

typedef bool row_visitor(flood *self, int64_t first, int64_t last);

/* Moves a span to each row of a box. Says whether `visit` was true of all, and stops when not. */
static inline bool go_over_rows(flood *self, const box *near, int64_t first, int64_t last,
                                row_visitor *visit)
{
    for (int64_t t = near->first[3]; t <= near->last[3]; t += near->strides[3])
        for (int64_t z = near->first[2]; z <= near->last[2]; z += near->strides[2])
            for (int64_t y = near->first[1]; y <= near->last[1]; y += near->strides[1])
                if (!visit(self, first + y + z + t, last + y + z + t))
                    return false;
    return true;
}

static inline const uint8_t *marks_for(flood *self, int64_t first, int64_t last)
{
    for (int64_t block = first / BLOCK; block <= last / BLOCK; block++)
        mark_of(self, block * BLOCK);
    return self->marks;
}

static inline bool is_in_interval(flood *self, int64_t first, int64_t last)
{
    const uint8_t *marks = marks_for(self, first, last);
    while (first <= last && marks[first] & IN_INTERVAL)
        first++;
    return first > last;
}

static bool has_whole_box(flood *self, int64_t voxel)
{
    const box near = box_around(self, voxel, self->radius);
    self->marks[voxel] |= TRIED;
    return go_over_rows(self, &near, voxel + near.first[0], voxel + near.last[0], is_in_interval);
}

static inline bool may_join(flood *self, int64_t voxel)
{
    const bool has_box = self->radius[0] | self->radius[1] | self->radius[2] | self->radius[3];
    return *mark_of(self, voxel) == IN_INTERVAL && (!has_box || has_whole_box(self, voxel));
}

static int64_t distance_to_goal(const flood *self, int64_t first, int64_t last)
{
    if (self->goal < 0)
        return 0;
    int64_t distance = 0, goal = self->goal, length = last - first;
    for (int axis = 0; axis < self->image->info->dimension; axis++, length = 0) {
        const int64_t size = self->image->region.size[axis], ahead = goal % size - first % size;
        distance += ahead < 0 ? -ahead : ahead - smaller(ahead, length);
        first /= size;
        goal /= size;
    }
    return distance;
}

static void queue_span(flood *self, int64_t first, int64_t last)
{
    const struct flood_span span = {first, last, distance_to_goal(self, first, last)};
    struct flood_span *heap = self->queue;
    int64_t place = self->queued++;
    for (; place > 0 && span.distance < heap[(place - 1) / 2].distance; place = (place - 1) / 2)
        heap[place] = heap[(place - 1) / 2];
    heap[place] = span;
}

static struct flood_span take_nearest(flood *self)
{
    struct flood_span *heap = self->queue;
    const struct flood_span nearest = heap[0], last = heap[--self->queued];
    int64_t place = 0;
    for (int64_t child = 1; child < self->queued; place = child, child = 2 * child + 1) {
        child += child + 1 < self->queued && heap[child + 1].distance < heap[child].distance;
        if (last.distance <= heap[child].distance)
            break;
        heap[place] = heap[child];
    }
    heap[place] = last;
    return nearest;
}

/* Joins a voxel, and its row as far as that may. This and the next two say whether there was room.
 */
static bool join_span(flood *self, int64_t voxel)
{
    const int64_t width = self->image->region.size[0], row = voxel - voxel % width;
    const int64_t room = self->room - self->joined;
    int64_t first = voxel, last = voxel;
    while (first > row && last - first < room && may_join(self, first - 1))
        first--;
    while (last + 1 < row + width && last - first < room && may_join(self, last + 1))
        last++;
    if (last - first >= room)
        return false;
    for (uint8_t *mark = self->marks + first, *end = self->marks + last; mark <= end; mark++)
        *mark |= JOINED;
    self->joined += last - first + 1;
    queue_span(self, first, last);
    return true;
}

static bool try_row(flood *self, int64_t first, int64_t last)
{
    const uint8_t *marks = marks_for(self, first, last), *end = marks + last + 1;
    for (const uint8_t *next = marks + first;
         (next = memchr(next, IN_INTERVAL, (size_t)(end - next))); next++)
        if (may_join(self, next - marks) && !join_span(self, next - marks))
            return false;
    return true;
}

static bool try_neighbours(flood *self, int64_t first, int64_t last)
{
    const box near = box_around(self, first, (const int64_t[VXG_AXES]){1, 1, 1, 1});
    if (self->is_fully_connected)
        return go_over_rows(self, &near, first + near.first[0],
                            last + ((last + 1) % self->image->region.size[0] != 0), try_row);
    for (int axis = 1; axis < self->image->info->dimension; axis++)
        if (!try_row(self, first + near.first[axis], last + near.first[axis]) ||
            !try_row(self, first + near.last[axis], last + near.last[axis]))
            return false;
    return true;
}

bool flood_run(flood *self, int64_t count, const int64_t *seeds, int64_t goal)
{
    if (count > self->room || self->room == 0)
        return false;
    memset(self->is_read, 0, (size_t)parts(self->image->samples, BLOCK));
    self->queued = self->joined = 0;
    self->goal = goal;
    for (const int64_t *seed = seeds; seed < seeds + count; seed++) {
        const bool joins =
            self->takes_any_seed ? !(*mark_of(self, *seed) & JOINED) : may_join(self, *seed);
        if (joins && !join_span(self, *seed))
            return false;
    }
    while (self->queued > 0 && !(goal >= 0 && flood_holds(self, goal))) {
        const struct flood_span next = take_nearest(self);
        if (!try_neighbours(self, next.first, next.last))
            return false;
    }
    return true;
}

typedef struct painting {
    const flood *region;
    const vxg_view *out;
    uint8_t value;
} painting;

static void paint_blocks(void *data, int64_t task, void *scratch)
{
    const painting *self = data;
    const int64_t first = task * BLOCKS_IN_A_TASK * BLOCK;
    const int64_t count = smaller((int64_t)BLOCKS_IN_A_TASK * BLOCK, self->out->samples - first);
    const uint8_t *marks = self->region->marks + first, value = self->value;
    const uint8_t *is_read = self->region->is_read + task * BLOCKS_IN_A_TASK;
    uint8_t *values = memset(scratch, 0, (size_t)count);
    for (int64_t start = 0; start < count; start += BLOCK) {
        const int64_t end = *is_read++ ? smaller(start + BLOCK, count) : start;
        for (int64_t i = start; i < end; i++)
            values[i] = marks[i] & JOINED ? value : 0;
    }
    vxg_store(self->out, first, count, VXG_U8, values);
}

vxg_status flood_paint(vxg_job *job, const flood *self, const vxg_view *out, uint8_t value)
{
    const int64_t in_a_task = (int64_t)BLOCKS_IN_A_TASK * BLOCK;
    return out ? vxg_job_parallel(job, parts(out->samples, in_a_task), (size_t)in_a_task,
                                  paint_blocks, &(painting){self, out, value})
               : vxg_job_status(job);
}
