/* Writes and reads the voxels that a parameter lists. */
#include "fast_marching/marching.h"
#include "worklist.h"

#include <stdlib.h>

/* clang-format off */
VXG_SHARED_SOURCE(points_source,
    typedef struct point {
        int64_t at, place; /* in the image, and in the parameter */
        double value;
    } point;

    typedef struct listed {
        const point *points, *seeds;
        void *voxels;
        const void *speeds;
        double *times, *measurements, offset, spacing[3];
        int64_t count, seed_count, size[3], is_double;
    } listed;

    VXG_INLINE double value_at(const listed *self, const void *image, int64_t at)
    {
        return self->is_double ? ((const double *)image)[at] : ((const float *)image)[at];
    }

    VXG_INLINE int64_t steps_between(const listed *self, int64_t from, int64_t to, int axis)
    {
        const int64_t stride = axis == 0 ? 1 : self->size[0] * (axis == 1 ? 1 : self->size[1]);
        return to / stride % self->size[axis] - from / stride % self->size[axis];
    }

    VXG_INLINE int64_t nearest_seed(const listed *self, int64_t target)
    {
        int64_t nearest = 0;
        double least = INFINITY;
        for (int64_t k = 0; k < self->seed_count; k++) {
            double way = 0;
            for (int axis = 0; axis < 3; axis++)
                way += fabs((double)steps_between(self, self->seeds[k].at, target, axis) * self->spacing[axis]);
            nearest = way < least ? self->seeds[k].at : nearest;
            least = way < least ? way : least;
        }
        return nearest;
    }

    /* No front is later than one that walks along one axis after the other, but for rounding. */
    VXG_INLINE double latest_arrival(const listed *self, int64_t target)
    {
        int64_t at = nearest_seed(self, target), stride = 1;
        double time = value_at(self, self->voxels, at);
        for (int axis = 0; axis < 3; stride *= self->size[axis++]) {
            const int64_t steps = steps_between(self, at, target, axis), way = steps < 0 ? -1 : 1;
            for (int64_t step = 0; step != steps; step += way) {
                at += way * stride;
                time += 1.001 * fabs(self->spacing[axis]) / value_at(self, self->speeds, at);
                time += 1e-6 * fabs(time) + 1e-30;
            }
        }
        return time;
    }
);
/* clang-format on */

WORKLIST_RULE(write_point, listed, {
    const point own = self->points[item];
    if (self->is_double)
        ((double *)self->voxels)[own.at] = own.value;
    else
        ((float *)self->voxels)[own.at] = (float)own.value;
});

WORKLIST_RULE(read_point, listed, {
    const int64_t at = self->points[item].at;
    self->times[item] = self->speeds ? latest_arrival(self, at) : value_at(self, self->voxels, at);
});

WORKLIST_RULE(report_time, listed, {
    self->measurements[0] = self->times[self->count - 1];
    self->measurements[1] = self->times[self->count - 1] + self->offset;
});

static int compare_points(const void *first, const void *second)
{
    const point *a = first, *b = second;
    return a->at != b->at ? (a->at > b->at) - (a->at < b->at) : (int)(b->place - a->place);
}

/* Keeps only the last mention of each voxel, and returns how many are left. */
static int64_t drop_repeats(point *points, int count)
{
    qsort(points, (size_t)count, sizeof *points, compare_points);
    int64_t kept = 0;
    for (int i = 0; i < count; i++)
        if (i == 0 || points[i].at != points[kept - 1].at)
            points[kept++] = points[i];
    return kept;
}

/* The first points get the parameter `values`, of which there are `valued`, and the others `rest`.
 */
static vxg_status list_points(vxg_job *job, const char *parameter, const vxg_view *image,
                              int valued, double rest, listed *list)
{
    if (!image)
        return vxg_job_status(job);
    const int dimension = image->info->dimension, count = vxg_job_count(job, parameter) / dimension;
    point *points = calloc((size_t)count, sizeof *points + (dimension + 1U) * sizeof(double));
    if (!points)
        return vxg_fail(VXG_ERROR_MEMORY, "there is no memory for the points");
    double *values = (double *)(points + count), *indices = values + count;
    vxg_job_reals(job, parameter, count * dimension, indices);
    if (valued)
        vxg_job_reals(job, "values", valued, values);
    for (int i = 0; i < count; i++) {
        int64_t index[VXG_AXES] = {0};
        for (int axis = 0; axis < dimension; axis++)
            index[axis] = (int64_t)*indices++;
        points[i] = (point){vxg_offset(image, index), i, i < valued ? values[i] : rest};
    }
    *list = (listed){.voxels = (void *)image->read,
                     .count = drop_repeats(points, count),
                     .is_double = image->type == VXG_F64};
    const vxg_view *table = vxg_job_table(job, VXG_U64, 3 * list->count, VXG_U64, points);
    list->points = table ? table->read : NULL;
    free(points);
    return vxg_job_status(job);
}

static vxg_status write_points(vxg_job *job)
{
    listed list = {0};
    const vxg_status status =
        list_points(job, "points", vxg_job_in_place(job, 0, 0, VXG_ANY_TYPE),
                    vxg_job_count(job, "values"), vxg_job_real(job, "rest"), &list);
    if (status != VXG_OK)
        return status;
    return visit_items(job, &write_point, points_source, &list, PASS_OVER(.items = list.count));
}

static vxg_status list_seeds(vxg_job *job, listed *targets)
{
    const vxg_view *speeds = vxg_job_input(job, 1, VXG_ANY_TYPE);
    listed seeds = {0};
    const vxg_status status = list_points(job, "seeds", speeds, 0, 0, &seeds);
    targets->seeds = seeds.points;
    targets->seed_count = seeds.count;
    targets->speeds = seeds.voxels;
    memcpy(targets->size, vxg_job_input_info(job, 0)->size, sizeof targets->size);
    memcpy(targets->spacing, vxg_job_input_info(job, 0)->spacing, sizeof targets->spacing);
    return status;
}

static vxg_status rank_points(vxg_job *job)
{
    listed list = {0};
    vxg_status status =
        list_points(job, "points", vxg_job_input(job, 0, VXG_ANY_TYPE), 0, 0, &list);
    if (status == VXG_OK && vxg_job_input_info(job, 1))
        status = list_seeds(job, &list);
    if (status != VXG_OK)
        return status;
    const vxg_view *times = vxg_job_scratch(job, VXG_F64, list.count);
    const vxg_view *measurements = vxg_job_measurements(job);
    if (!times || !measurements)
        return vxg_job_status(job);
    list.times = times->write;
    list.measurements = measurements->write;
    visit_items(job, &read_point, points_source, &list, PASS_OVER(.items = list.count));
    if (list.count > 1)
        vxg_job_sort(job, VXG_RISING, times, NULL, times, NULL, NULL);
    list.count = smaller(list.count, vxg_job_integer(job, "count"));
    list.offset = vxg_job_real(job, "offset");
    return visit_items(job, &report_time, points_source, &list, PASS_OVER(.items = 1));
}

const vxg_filter_type set_points = {
    .struct_size = sizeof(vxg_filter_type),
    .name = "set_points",
    .inputs = 1,
    .outputs = 1,
    .flags = VXG_REPEATABLE,
    .parameters = PARAMETERS(POINT_LIST("points", NULL),
                             {"values", VXG_REAL, .flags = VXG_LIST | VXG_OPTIONAL},
                             {"rest", VXG_REAL, .initial = "0"}),
    .generate_data = write_points,
    .gpu_generate_data = write_points,
};

const vxg_filter_type time_targets = {
    .struct_size = sizeof(vxg_filter_type),
    .name = "time_targets",
    .inputs = 1,
    .optional_inputs = 1,
    .flags = VXG_REPEATABLE,
    .parameters =
        PARAMETERS(POINT_LIST("points", NULL), POINT_LIST("seeds", NULL),
                   {"count", VXG_INTEGER, .initial = "1"}, {"offset", VXG_REAL, .initial = "0"}),
    .measurements = (const char *const[]){"target_value", "stopping_value", NULL},
    .generate_data = rank_points,
    .gpu_generate_data = rank_points,
};
