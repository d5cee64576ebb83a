/* Multilevel B-spline approximation (Lee, Wolberg and Shin, 1997). Each level doubles the mesh,
 * and fits what the levels before have left of the displacements. */
#include "initializers/initializer.h"

#include <math.h>
#include <string.h>

enum { LEVELS = 3 };

/* Control points, with a vector each, along `axes` axes. */
typedef struct lattice {
    int64_t axes, side, count;
    double *vectors;
} lattice;

static lattice new_lattice(vxg_job *job, int axes, int64_t mesh)
{
    lattice made = {axes, mesh + 3, .count = (mesh + 3) * (mesh + 3) * (axes == 3 ? mesh + 3 : 1)};
    const vxg_view *view = vxg_job_scratch(job, VXG_F64, made.count * axes);
    made.vectors = view ? memset(view->write, 0, (size_t)view->samples * sizeof(double)) : NULL;
    return made;
}

static double cubic(double distance)
{
    return (pow(fmax(2 - fabs(distance), 0), 3) - 4 * pow(fmax(1 - fabs(distance), 0), 3)) / 6;
}

/* One of the 4^axes control points around a place, whose coordinates run from 0 to 1. */
static double find_tap(const lattice *self, const double *place, int tap, int64_t *sample)
{
    const double mesh = (double)self->side - 3;
    double weight = 1;
    *sample = 0;
    for (int64_t axis = self->axes - 1; axis >= 0; axis--) {
        const double node = fmin(floor(place[axis] * mesh), mesh - 1) + (tap >> 2 * axis & 3);
        weight *= cubic(place[axis] * mesh + 1 - node);
        *sample = *sample * self->side + (int64_t)node * self->axes;
    }
    return weight;
}

/* A control point takes the weighted mean of the values that would each fit one point. */
static void fit_level(lattice *own, double *sums, int64_t count, const double *places,
                      double *displacements, const double *weights)
{
    const int64_t axes = own->axes;
    int64_t at = 0;
    for (int64_t i = 0; i < count; i++) {
        double squares = 0;
        for (int tap = 0; tap < 1 << 2 * axes; tap++)
            squares += pow(find_tap(own, places + i * axes, tap, &at), 2);
        for (int tap = 0; tap < 1 << 2 * axes; tap++) {
            const double w = find_tap(own, places + i * axes, tap, &at);
            for (int64_t axis = 0; axis < axes; axis++) {
                own->vectors[at + axis] +=
                    weights[i] * w * w * w * displacements[i * axes + axis] / squares;
                sums[at + axis] += weights[i] * w * w;
            }
        }
    }
    for (int64_t sample = 0; sample < own->count * axes; sample++)
        own->vectors[sample] = sums[sample] > 0 ? own->vectors[sample] / sums[sample] : 0;
    for (int64_t i = 0; i < count; i++) {
        for (int tap = 0; tap < 1 << 2 * axes; tap++) {
            const double w = find_tap(own, places + i * axes, tap, &at);
            for (int64_t axis = 0; axis < axes; axis++)
                displacements[i * axes + axis] -= w * own->vectors[at + axis];
        }
    }
}

/* Adds the same spline on a mesh twice as fine. Control point c lies on the fine one's 2 c - 1. */
static void add_refined(const lattice *coarse, lattice *fine)
{
    static const double mask[5] = {0.125, 0.5, 0.75, 0.5, 0.125};
    const int64_t axes = coarse->axes, taps = axes == 3 ? 125 : 25;
    for (int64_t turn = 0; turn < coarse->count * taps; turn++) {
        int64_t node = turn / taps, tap = turn % taps, to = 0;
        double weight = 1;
        for (int64_t axis = 0, stride = axes; axis < axes; axis++, stride *= fine->side) {
            const int64_t index = 2 * (node % coarse->side) - 3 + tap % 5;
            weight *= index >= 0 && index < fine->side ? mask[tap % 5] : 0;
            to += index * stride;
            node /= coarse->side;
            tap /= 5;
        }
        for (int64_t axis = 0; weight > 0 && axis < axes; axis++)
            fine->vectors[to + axis] += weight * coarse->vectors[turn / taps * axes + axis];
    }
}

static vxg_status find_places(const vxg_info *grid, int64_t count, double *points)
{
    const vxg_affine to_index = vxg_affine_point_to_index(grid);
    for (int i = 0; i < count; i++, points += grid->dimension) {
        double point[VXG_AXES] = {0}, index[VXG_AXES];
        memcpy(point, points, (size_t)grid->dimension * sizeof *point);
        vxg_affine_apply(&to_index, point, index);
        for (int axis = 0; axis < grid->dimension; axis++) {
            const double place = index[axis] / (double)(grid->size[axis] - 1);
            if (!(place >= -1e-9 && place <= 1 + 1e-9))
                return vxg_fail(VXG_ERROR_ARGUMENT,
                                "fixed landmark %d does not lie between the voxels of in0", i);
            points[axis] = fmin(fmax(place, 0), 1);
        }
    }
    return VXG_OK;
}

vxg_status give_scattered_spline(vxg_job *job, int64_t count, double *points, double *displacements,
                                 const double *weights)
{
    vxg_info grid = *vxg_job_input_info(job, 0);
    if (find_places(&grid, count, points) != VXG_OK)
        return vxg_last_status();
    lattice whole = {0};
    for (int level = 0; level < LEVELS; level++) {
        const int64_t mesh = (vxg_job_integer(job, "bspline_number_of_control_points") - 3)
                             << level;
        lattice own = new_lattice(job, grid.dimension, mesh);
        const lattice sums = new_lattice(job, grid.dimension, mesh);
        if (!own.vectors || !sums.vectors)
            return vxg_job_status(job);
        fit_level(&own, sums.vectors, count, points, displacements, weights);
        add_refined(&whole, &own);
        whole = own;
    }
    for (int axis = 0; axis < grid.dimension; axis++) {
        grid.spacing[axis] *= (double)(grid.size[axis] - 1) / (double)(whole.side - 3);
        grid.size[axis] = whole.side;
    }
    move_origin(&grid, (double[VXG_AXES]){-1, -1, grid.dimension == 3 ? -1 : 0});
    grid.type = VXG_F64;
    grid.kind = VXG_KIND_VECTOR;
    grid.components = grid.dimension;
    vxg_image *image = vxg_image_new(&grid);
    void *samples = image ? vxg_image_edit(image, VXG_F64) : NULL;
    if (samples)
        memcpy(samples, whole.vectors, vxg_info_bytes(&grid));
    vxg_object *made = samples ? vxg_transform_bspline(image) : NULL;
    vxg_image_unref(image);
    return vxg_job_give(job, "transform", made);
}
