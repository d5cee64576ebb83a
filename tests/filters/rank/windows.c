#include "filters/rank/windows.h"

#include <math.h>
#include <stdlib.h>
#include <string.h>

typedef struct window {
    const window_case *one;
    vxg_info info;
    int64_t voxels;
    double *samples, *results;
} window;

vxg_image *case_input(const window_case *one)
{
    return random_image_between(shape_info(one->type, one->shape), (uint64_t)one->radius[0],
                                fmax(vxg_type_lowest(one->type), -1e15),
                                fmin(vxg_type_highest(one->type), 1e15));
}

const char *case_radius(const window_case *one)
{
    const char *text = formatted("%d", (int)one->radius[0]);
    for (int axis = 1; axis < shape_info(one->type, one->shape).dimension; axis++)
        text = formatted("%s,%d", text, (int)one->radius[axis]);
    return text;
}

static window open_window(const window_case *one, vxg_image *in)
{
    window self = {one, *vxg_image_info(in), .voxels = 1};
    for (int axis = 0; axis < VXG_AXES; axis++)
        self.voxels *= 2 * one->radius[axis] + 1;
    int64_t count = vxg_info_samples(&self.info);
    self.samples = calloc(2 * (size_t)count, sizeof(double));
    ck_assert_ptr_nonnull(self.samples);
    self.results = self.samples + count;
    for (int64_t sample = 0; sample < count; sample++)
        self.samples[sample] = sample_at(in, sample);
    return self;
}

static vxg_image *close_window(window *self)
{
    vxg_image *image = image_of_values(self->info, vxg_info_samples(&self->info), self->results);
    free(self->samples);
    return image;
}

static void get_offset(const window *self, int64_t number, int64_t *offset)
{
    const int64_t *radius = self->one->radius;
    for (int axis = 0; axis < VXG_AXES; number /= 2 * radius[axis++] + 1)
        offset[axis] = number % (2 * radius[axis] + 1) - radius[axis];
}

/* Gives the nearest sample, and whether the one at that offset exists. */
static bool neighbour(const window *self, int64_t sample, const int64_t *offset, double *value)
{
    const int64_t *size = self->info.size;
    int64_t stride = self->info.components, nearest = sample % stride;
    bool exists = true;
    for (int axis = 0; axis < VXG_AXES; stride *= size[axis++]) {
        int64_t place = sample / stride % size[axis] + offset[axis];
        exists &= place >= 0 && place < size[axis];
        nearest += stride * (place < 0 ? 0 : place < size[axis] ? place : size[axis] - 1);
    }
    *value = self->samples[nearest];
    return exists;
}

static int compare_values(const void *a, const void *b)
{
    return (*(const double *)a > *(const double *)b) - (*(const double *)a < *(const double *)b);
}

vxg_image *plain_median(const window_case *one, vxg_image *in)
{
    window self = open_window(one, in);
    double *values = calloc((size_t)self.voxels, sizeof *values);
    ck_assert_ptr_nonnull(values);
    for (int64_t sample = 0; sample < vxg_info_samples(&self.info); sample++) {
        for (int64_t number = 0, offset[VXG_AXES]; number < self.voxels; number++) {
            get_offset(&self, number, offset);
            neighbour(&self, sample, offset, &values[number]);
        }
        qsort(values, (size_t)self.voxels, sizeof *values, compare_values);
        self.results[sample] = values[self.voxels / 2];
    }
    free(values);
    return close_window(&self);
}

static bool is_member(const window_case *one, const int64_t *offset)
{
    double outer = 0, inner = 0;
    int axes_moved = 0;
    for (int axis = 0; axis < VXG_AXES; axis++) {
        outer += pow((double)offset[axis] / ((double)one->radius[axis] + 0.5), 2);
        inner += pow((double)offset[axis] / fmax((double)one->radius[axis] - 0.5, 0.5), 2);
        axes_moved += offset[axis] != 0;
    }
    if (strcmp(one->kernel_type, "box") == 0)
        return true;
    if (strcmp(one->kernel_type, "cross") == 0)
        return axes_moved <= 1;
    return outer <= 1 && (strcmp(one->kernel_type, "ball") == 0 || inner > 1);
}

vxg_image *plain_morphology(const window_case *one, vxg_image *in, bool erodes)
{
    window self = open_window(one, in);
    int64_t count = vxg_info_samples(&self.info);
    for (int64_t sample = 0; sample < count; sample++)
        self.results[sample] = erodes ? vxg_type_highest(one->type) : vxg_type_lowest(one->type);
    for (int64_t number = 0, offset[VXG_AXES]; number < self.voxels; number++) {
        get_offset(&self, number, offset);
        if (!is_member(one, offset))
            continue;
        double value;
        for (int64_t sample = 0; sample < count; sample++)
            if (neighbour(&self, sample, offset, &value))
                self.results[sample] = (erodes ? fmin : fmax)(self.results[sample], value);
    }
    return close_window(&self);
}
