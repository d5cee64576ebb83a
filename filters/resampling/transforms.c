/* Filters that give a transform. None reads a voxel, so an image stays where it lies. */
#include "family.h"

#include <voxgraft/transform.h>

#include <stdlib.h>

#define GIVES_TRANSFORM(filter, hook, ...)                                                         \
    const vxg_filter_type filter##_filter = {                                                      \
        .struct_size = sizeof(vxg_filter_type),                                                    \
        .name = #filter,                                                                           \
        .objects = (const vxg_object_output[]){{"transform", &vxg_transform_type}, {0}},           \
        .generate_data = hook,                                                                     \
        __VA_ARGS__}
#define OF_AN_IMAGE .inputs = 1, .flags = VXG_VECTORS, .dimensions = VXG_BIT(2) | VXG_BIT(3)
#define GRADIENT                                                                                   \
    "in0=@field , draw_shepp_logan size=9 scale=5 ! forward_difference_gradient name=field"
#define TURN " , make_transform euler dimension=2 parameters=0.5,1,2 name=turn"

static vxg_status make(vxg_job *job)
{
    int count = vxg_job_count(job, "parameters"), fixed = vxg_job_count(job, "fixed_parameters");
    double *values = malloc(((size_t)count + (size_t)fixed + 1) * sizeof *values);
    if (!values)
        return vxg_fail(VXG_ERROR_MEMORY, "out of host memory");
    vxg_job_reals(job, "parameters", count, values);
    vxg_job_reals(job, "fixed_parameters", fixed, values + count);
    vxg_object *made =
        vxg_transform_new(vxg_job_text(job, "kind"), (int)vxg_job_integer(job, "dimension"), count,
                          values, fixed, values + count);
    free(values);
    return vxg_job_give(job, "transform", made);
}

GIVES_TRANSFORM(
    make_transform, make, .help = "A transform, from ITK's lists of parameters.",
    .parameters = PARAMETERS(
        {"kind", VXG_TEXT,
         .help = "Such as translation, euler, versor_rigid, similarity or affine."},
        {"dimension", VXG_INTEGER, 0, "3", "[2, 3]", .help = "The number of axes."},
        {"parameters", VXG_REAL, VXG_LIST, "", .help = "By default those of the identity."},
        {"fixed_parameters", VXG_REAL, VXG_LIST, "", .help = "The centre, or a B-spline's grid."}),
    .example = "euler parameters=0,0,0.5,1,2,3");

static vxg_status make_field(vxg_job *job)
{
    return vxg_job_give(job, "transform",
                        vxg_transform_displacement_field(vxg_job_input_image(job, 0)));
}

GIVES_TRANSFORM(displacement_field_transform, make_field, OF_AN_IMAGE, .example = GRADIENT,
                .help = "The transform that displaces points by a field.");

static vxg_status make_bspline(vxg_job *job)
{
    return vxg_job_give(job, "transform", vxg_transform_bspline(vxg_job_input_image(job, 0)));
}

GIVES_TRANSFORM(bspline_transform, make_bspline, OF_AN_IMAGE, .example = GRADIENT,
                .help = "The cubic B-spline transform whose control points are the voxels.");

static vxg_status invert(vxg_job *job)
{
    return vxg_job_give(job, "transform", vxg_transform_inverse(vxg_job_object(job, "transform")));
}

GIVES_TRANSFORM(invert_transform, invert, .help = "The inverse of a linear transform.",
                .parameters = PARAMETERS({"transform", VXG_OBJECT,
                                          .help = "A transform file, or @filter.",
                                          .object_type = &vxg_transform_type}),
                .example = "transform=@turn" TURN);

static vxg_status compose(vxg_job *job)
{
    return vxg_job_give(
        job, "transform",
        vxg_transform_compose(vxg_job_object(job, "outer"), vxg_job_object(job, "inner")));
}

GIVES_TRANSFORM(compose_transforms, compose,
                .help = "The transform that takes p to outer(inner(p)).",
                .parameters = PARAMETERS({"outer", VXG_OBJECT, .help = "What applies second.",
                                          .object_type = &vxg_transform_type},
                                         {"inner", VXG_OBJECT, .help = "What applies first.",
                                          .object_type = &vxg_transform_type}),
                .example = "outer=@turn inner=@turn" TURN);
