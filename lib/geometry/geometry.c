#include <voxgraft/geometry.h>

#include "core/compatibility.h"
#include "core/error.h"
#include "geometry/fields.h"

#include <float.h>
#include <inttypes.h>
#include <math.h>
#include <stdlib.h>
#include <string.h>

typedef struct geometry {
    int64_t count;
    double detector_radius;
    vxg_projection views[];
} geometry;

const vxg_object_type vxg_geometry_type = {.struct_size = sizeof(vxg_object_type),
                                           .name = "geometry",
                                           .from_text = geometry_from_text,
                                           .free_data = free};

static double within_a_turn(double degrees)
{
    double reduced = fmod(degrees, 360);
    reduced += reduced < 0 ? 360 : 0;
    return reduced < 360 ? reduced : 0;
}

static vxg_status accept_view(vxg_projection *view, const vxg_projection *given,
                              const vxg_projection *first)
{
    TRY(CHECK_STRUCT("its vxg_projection", given));
    *view = *given;
    const double values[] = {
        view->source_to_isocenter,  view->source_to_detector,   view->gantry_angle,
        view->projection_offset[0], view->projection_offset[1], view->out_of_plane_angle,
        view->in_plane_angle,       view->source_offset[0],     view->source_offset[1]};
    for (size_t i = 0; i < sizeof values / sizeof *values; i++)
        if (!isfinite(values[i]))
            return vxg_fail(VXG_ERROR_ARGUMENT, "one of its nine parameters is not finite");
    if (view->source_to_isocenter == 0)
        return vxg_fail(VXG_ERROR_ARGUMENT, "its source-to-isocenter distance is 0");
    if ((view->source_to_detector == 0) != (first->source_to_detector == 0))
        return vxg_fail(VXG_ERROR_ARGUMENT, "parallel and divergent rays cannot be mixed");

    double *jaws = view->collimation;
    bool is_open = jaws[0] == 0 && jaws[1] == 0 && jaws[2] == 0 && jaws[3] == 0;
    for (int jaw = 0; jaw < 4; jaw++) {
        if (isnan(jaws[jaw]))
            return vxg_fail(VXG_ERROR_ARGUMENT, "its collimation is not a number");
        jaws[jaw] = is_open ? DBL_MAX : fmax(fmin(jaws[jaw], DBL_MAX), -DBL_MAX);
    }
    view->gantry_angle = within_a_turn(view->gantry_angle);
    view->out_of_plane_angle = within_a_turn(view->out_of_plane_angle);
    view->in_plane_angle = within_a_turn(view->in_plane_angle);
    return VXG_OK;
}

static vxg_status fill(geometry *self, const vxg_projection *views)
{
    for (int64_t view = 0; view < self->count; view++) {
        if (accept_view(&self->views[view], &views[view], self->views) != VXG_OK)
            return error_prefix("view %" PRId64 " of the geometry", view);
    }
    if (!isfinite(self->detector_radius))
        return vxg_fail(VXG_ERROR_ARGUMENT, "the detector's radius is not finite");
    if (self->detector_radius != 0 && self->views->source_to_detector == 0)
        return vxg_fail(VXG_ERROR_ARGUMENT, "parallel rays need a flat detector");
    return VXG_OK;
}

vxg_object *vxg_geometry_new(int64_t count, const vxg_projection *views, double detector_radius)
{
    geometry *self = NULL;
    if (count < 1 || count > MOST_VIEWS)
        vxg_fail(VXG_ERROR_ARGUMENT, "a geometry has 1 to %d views, not %" PRId64, MOST_VIEWS,
                 count);
    else if (!views)
        error_null(__func__, "the array of views");
    else if (!(self = malloc(sizeof *self + (size_t)count * sizeof *views)))
        error_no_memory();
    if (!self)
        return error_no_handle();
    self->count = count;
    self->detector_radius = detector_radius;
    if (fill(self, views) == VXG_OK)
        return vxg_object_new(&vxg_geometry_type, self);
    free(self);
    return error_no_handle();
}

int64_t vxg_geometry_count(const vxg_object *object)
{
    const geometry *self = vxg_object_data(object, &vxg_geometry_type);
    return self ? self->count : 0;
}

double vxg_geometry_detector_radius(const vxg_object *object)
{
    const geometry *self = vxg_object_data(object, &vxg_geometry_type);
    return self ? self->detector_radius : 0;
}

const vxg_projection *vxg_geometry_projection(const vxg_object *object, int64_t view)
{
    const geometry *self = vxg_object_data(object, &vxg_geometry_type);
    if (self && view >= 0 && view < self->count)
        return &self->views[view];
    if (self)
        vxg_fail(VXG_ERROR_ARGUMENT, "the geometry has no view %" PRId64, view);
    return NULL;
}

/* Multiplies from the left by a turn of -degrees in the plane of two axes. */
static void turn_back(double rotation[3][3], int from, int to, double degrees)
{
    double cosine = cos(degrees * M_PI / 180), sine = sin(degrees * M_PI / 180);
    for (int column = 0; column < 3; column++) {
        double a = rotation[from][column], b = rotation[to][column];
        rotation[from][column] = cosine * a + sine * b;
        rotation[to][column] = cosine * b - sine * a;
    }
}

void vxg_projection_rotation(const vxg_projection *view, double rotation[3][3])
{
    for (int row = 0; row < 3; row++)
        for (int column = 0; column < 3; column++)
            rotation[row][column] = row == column;
    turn_back(rotation, 2, 0, view->gantry_angle);
    turn_back(rotation, 1, 2, view->out_of_plane_angle);
    turn_back(rotation, 0, 1, view->in_plane_angle);
}

void vxg_projection_matrix(const vxg_projection *view, double matrix[3][4])
{
    double rotation[3][3], length = view->source_to_detector, distance = view->source_to_isocenter;
    bool is_parallel = length == 0;
    vxg_projection_rotation(view, rotation);
    for (int row = 0; row < 2; row++) {
        double source = view->source_offset[row], foot = source - view->projection_offset[row];
        for (int column = 0; column < 3; column++)
            matrix[row][column] = is_parallel
                                      ? rotation[row][column]
                                      : foot * rotation[2][column] - length * rotation[row][column];
        matrix[row][3] =
            is_parallel ? -view->projection_offset[row] : length * source - foot * distance;
    }
    for (int column = 0; column < 3; column++)
        matrix[2][column] = is_parallel ? 0 : rotation[2][column];
    matrix[2][3] = is_parallel ? 1 : -distance;
}
