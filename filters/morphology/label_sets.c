/* See kernels/morphology/label_sets.h. Heights are f32 and scaled as in ITK, since their rounding
 * decides for a voxel on the surface of the ellipsoid. */
#include "steps.h"

#include "kernels/morphology/label_sets.cu.h"
#include "kernels/morphology/label_sets.h"

static vxg_status check_radius(vxg_job *job)
{
    double radius[VXG_AXES];
    return vxg_job_reals(job, "radius", vxg_job_input_info(job, 0)->dimension, radius);
}

/* Gives `full`. An axis with a radius of 0 mm gets an infinite weight. */
static float find_weights(vxg_job *job, const vxg_info *grid, float *weights)
{
    const bool has_spacing = vxg_job_integer(job, "use_image_spacing");
    double radius[VXG_AXES] = {0};
    vxg_job_reals(job, "radius", grid->dimension, radius);
    float full = 0;
    for (int axis = 0; axis < grid->dimension; axis++) {
        const float height = (float)(radius[axis] * radius[axis] / 2 + !has_spacing);
        const float spacing = has_spacing ? (float)grid->spacing[axis] : 1;
        full = full > 0 ? full : height;
        weights[axis] = height > 0 ? spacing * spacing / (2 * (height / full)) : INFINITY;
    }
    return full > 0 ? full : 1;
}

/* The most steps that change a height by less than `full`. */
static int32_t find_reach(const label_sets *self)
{
    int32_t steps = 1;
    while (steps < smaller(self->size[1], FURTHEST_REACH) &&
           self->weight * (float)steps * (float)steps < self->full)
        steps++;
    return steps - 1;
}

static vxg_status run(vxg_job *job, bool erodes)
{
    const vxg_info *grid = vxg_job_input_info(job, 0);
    const int64_t voxels = vxg_info_samples(grid);
    float weights[VXG_AXES] = {0}, *heights[2] = {NULL};
    label_sets self = {samples_in(vxg_job_input(job, 0, VXG_ANY_TYPE)), .size[2] = voxels,
                       .full = find_weights(job, grid, weights)};
    const samples out = samples_in(vxg_job_output(job, 0, VXG_ANY_TYPE));
    const samples spare = erodes ? out : samples_in(vxg_job_scratch(job, grid->type, voxels));
    const int64_t strips = parts(voxels, vxg_job_on_device(job) ? 1 : HOST_STRIP);
    int64_t stride = 1;
    for (int axis = 0; axis < grid->dimension; stride *= grid->size[axis++]) {
        const int left = grid->dimension - 1 - axis;
        if (left > 0 && axis < 2)
            heights[axis] = borrow(job, voxels, sizeof(float));
        self.to = left % 2 ? spare : out;
        self.after = left > 0 ? heights[axis % 2] : NULL;
        self.size[0] = stride;
        self.size[1] = grid->size[axis];
        self.weight = weights[axis];
        self.reach = find_reach(&self);
        if (erodes)
            RUN_STEP(job, label_sets, erode_labels, &self, strips);
        else
            RUN_STEP(job, label_sets, dilate_labels, &self, strips);
        self.before = self.after;
        self.from = erodes ? self.from : self.to;
    }
    return vxg_job_status(job);
}

static vxg_status label_set_dilate(vxg_job *job)
{
    return run(job, false);
}

static vxg_status label_set_erode(vxg_job *job)
{
    return run(job, true);
}

#define LABEL_SET(hook)                                                                            \
    .struct_size = sizeof(vxg_filter_type), .name = #hook, .inputs = 1, .outputs = 1,              \
    .types = VXG_INTEGER_TYPES, .flags = VXG_REPEATABLE,                                           \
    .parameters = PARAMETERS({"radius", VXG_REAL, VXG_PER_AXIS, "1", "[0, 1000000000]",            \
                              .help = "In millimetres, what is nearer than this is reached. In "   \
                                      "voxels, what is nearer than sqrt(radius^2 + 2)."},          \
                             USE_IMAGE_SPACING),                                                   \
    .generate_output_information = check_radius, .generate_data = (hook),                          \
    .gpu_generate_data = (hook)

const vxg_filter_type label_set_dilate_filter = {
    LABEL_SET(label_set_dilate),
    .help = "Grows all labels at once into the background of 0, where the nearest label wins.",
    .example = "radius=3 in0=@labels , @in0 ! expression 'a > 97 ? a : 0' output_pixel_type=u8 "
               "name=labels",
};

const vxg_filter_type label_set_erode_filter = {
    LABEL_SET(label_set_erode),
    .help = "Shrinks all labels at once, from the background of 0 and from each other, but not "
            "from the border.",
    .example =
        "radius=2 in0=@labels , @in0 ! expression 'a > 1 ? 1 : 2' output_pixel_type=u8 name=labels",
};
