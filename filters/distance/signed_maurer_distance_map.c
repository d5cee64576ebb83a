/* The exact distance to the centre of the nearest contour voxel. A contour voxel belongs to the
 * object and touches the background, if only at a corner. The image's border makes no contour. */
#include "distance_map.h"
#include "grid/geometry.h"
#include "pixel_values.h"
#include "transform.h"

#include <inttypes.h>

#define BACKGROUND_VALUE                                                                           \
    {                                                                                              \
        "background_value", VXG_REAL, 0, "0", ANY_NUMBER,                                          \
            .help = "Every other value is object, NaN included."                                   \
    }
#define MEASURES                                                                                   \
    INSIDE_IS_POSITIVE,                                                                            \
        {"squared_distance", VXG_BOOLEAN, 0, "1",                                                  \
         .help = "Gives squares, which keep the sign. ITK's C++ default is 0."},                   \
    {                                                                                              \
        "use_image_spacing", VXG_BOOLEAN, 0, "0",                                                  \
            .help = "Measures in millimetres rather than in voxels. ITK's C++ default is 1."       \
    }

/* ---- The transform ---- */

/* A bundle of lines may run on into the next row only where rows are shorter than this. */
enum { NARROWEST_ROW = 16 };

vxg_status check_distance_grid(vxg_job *job, bool has_spacing)
{
    const double finest = 1e-15, widest = 1e18; /* whose squares f32 holds */
    const vxg_info *info = vxg_job_input_info(job, 0);
    for (int axis = 0; axis < info->dimension; axis++) {
        double spacing = fabs(info->spacing[axis]);
        if (info->size[axis] > LONGEST_AXIS)
            return vxg_fail(VXG_ERROR_UNSUPPORTED,
                            "axis %d has %" PRId64 " voxels, above the limit of %d", axis,
                            info->size[axis], LONGEST_AXIS);
        if (has_spacing && (spacing < finest || spacing * (double)info->size[axis] > widest))
            return vxg_fail(VXG_ERROR_UNSUPPORTED,
                            "with a spacing of %g, squared distances do not fit f32", spacing);
    }
    /* The passes along the axes add up only at right angles. This much errs by about 0.5%. */
    const double most_shear = 0.01;
    if (has_spacing && direction_shear(info) > most_shear)
        return vxg_fail(
            VXG_ERROR_UNSUPPORTED,
            "the grid is sheared, so its distances are not millimetres: first resample it with "
            "interpolator=nearest_neighbor and an output_direction of right angles");
    return VXG_OK;
}

/* Axes of one voxel need no pass, unless there is no other. */
static bool plan(vxg_job *job, distance_work *work)
{
    *work =
        (distance_work){vxg_job_input(job, 0, VXG_U8), vxg_job_output(job, 0, VXG_F32), .count = 0};
    if (!work->places || !work->out)
        return false;
    const vxg_info *info = work->out->info;
    bool has_spacing = vxg_job_integer(job, "use_image_spacing");
    int64_t inner = 1, width = 1;
    for (int axis = 0; axis < info->dimension; axis++) {
        if (info->size[axis] == 1 && (work->out->samples > 1 || axis > 0))
            continue;
        work->passes[work->count++] =
            (distance_pass){.inner = inner,
                            .width = width,
                            .outer = work->out->samples / inner / info->size[axis],
                            .length = (int)info->size[axis],
                            .inside_is_positive = (int)vxg_job_integer(job, "inside_is_positive"),
                            .spacing = has_spacing ? (float)info->spacing[axis] : 1};
        inner *= info->size[axis];
        width = width < NARROWEST_ROW ? inner : width;
    }
    work->passes[work->count - 1].ending =
        vxg_job_integer(job, "squared_distance") ? LAST_SQUARED : LAST_ROOT;
    return true;
}

static vxg_status measure(vxg_job *job)
{
    distance_work work;
    if (!plan(job, &work))
        return vxg_job_status(job);
    return vxg_job_on_device(job) ? distance_on_device(job, &work) : distance_on_host(job, &work);
}

static const vxg_filter_type distance_transform = {
    .struct_size = sizeof(vxg_filter_type),
    .name = "distance_transform",
    .help = "Measures the distances from the voxels that are marked as contour.",
    .inputs = 1,
    .outputs = 1,
    .flags = VXG_REPEATABLE,
    .output_type = VXG_F32,
    .parameters = PARAMETERS(MEASURES),
    .generate_data = measure,
    .gpu_generate_data = measure,
};

/* ---- The contour: what an erosion takes from the object. Both steps fuse into it. ---- */

static const vxg_filter_type object_mask = {
    .struct_size = sizeof(vxg_filter_type),
    .name = "object_mask",
    .help = "Marks the voxels that are not background.",
    .inputs = 1,
    .outputs = 1,
    .output_type = VXG_U8,
    .parameters = PARAMETERS(BACKGROUND_VALUE),
    .expression = "a != pixel(background_value)",
};

static const vxg_filter_type mark_places = {
    .struct_size = sizeof(vxg_filter_type),
    .name = "mark_places",
    .help = "Gives 0 outside the object, 1 on its contour, and 2 in its core, which is in1.",
    .inputs = 2,
    .outputs = 1,
    .flags = VXG_MIXED_TYPES,
    .parameters = PARAMETERS(BACKGROUND_VALUE),
    .expression = "b + (a != pixel(background_value))",
    .output_type = VXG_U8,
};

vxg_filter *add_signed_distances(vxg_job *job, vxg_filter *image, const char *kernel_type,
                                 bool has_background_value)
{
    vxg_pipeline *inner = vxg_job_pipeline(job);
    vxg_filter *object = vxg_add_type(inner, &object_mask, image);
    vxg_filter *core = vxg_add(inner, "grayscale_erode", object);
    vxg_set_text(core, "kernel_type", kernel_type);
    vxg_filter *places = vxg_add_type(inner, &mark_places, image);
    vxg_connect(places, 1, core, 0);
    if (has_background_value) {
        vxg_job_forward(job, "background_value", object, "background_value");
        vxg_job_forward(job, "background_value", places, "background_value");
    }
    return vxg_add_type(inner, &distance_transform, places);
}

static const vxg_filter_type mark_targets = {
    .struct_size = sizeof(vxg_filter_type),
    .name = "mark_targets",
    .help = "Takes all of the object for a contour, and the rest for the inside.",
    .inputs = 1,
    .outputs = 1,
    .output_type = VXG_U8,
    .expression = "a != 0 ? 1 : 2",
};

vxg_filter *add_distances(vxg_job *job, vxg_filter *image)
{
    vxg_pipeline *inner = vxg_job_pipeline(job);
    vxg_filter *map =
        vxg_add_type(inner, &distance_transform, vxg_add_type(inner, &mark_targets, image));
    vxg_set_integer(map, "inside_is_positive", 1);
    return map;
}

static vxg_status check_grid(vxg_job *job)
{
    vxg_status status = check_distance_grid(job, vxg_job_integer(job, "use_image_spacing"));
    return status == VXG_OK ? check_label(job, "background_value") : status;
}

static vxg_status generate_pipeline(vxg_job *job)
{
    vxg_filter *map = add_signed_distances(job, vxg_job_source(job, 0), "box", true);
    for (const vxg_parameter *given = distance_transform.parameters; given->name; given++)
        vxg_job_forward(job, given->name, map, given->name);
    return vxg_graft(job, 0, map, 0);
}

const vxg_filter_type signed_maurer_distance_map_filter = {
    .struct_size = sizeof(vxg_filter_type),
    .name = "signed_maurer_distance_map",
    .help = "Gives the exact distance to the object's outermost voxels, negative inside.",
    .inputs = 1,
    .outputs = 1,
    .output_type = VXG_F32,
    .parameters = PARAMETERS(MEASURES, BACKGROUND_VALUE),
    .generate_output_information = check_grid,
    .generate_pipeline = generate_pipeline,
    .example = "background_value=50",
    .tolerance = 1e-6,
};
