/* Each object is dilated by itself, and its contour is what an erosion then takes from it. So
 * contours may cross, and the priority chooses where they do. The image's edge makes no contour.
 *
 * Grey morphology gives the highest and the lowest label whose dilated object covers a voxel. Only
 * where others may lie between those does the body search the labels themselves. */
#include "label_maps/label_maps.h"
#include "overlay/palette.h"

#include <stdlib.h>
#include <voxgraft/body.h>

enum { PLAIN, CONTOUR, SLICE_CONTOUR };
enum { LARGEST_WINDOW = 1 << 22 };

/* in0 has the labels, in1 and in2 the highest and the lowest that cover each voxel, and in3 and in4
 * the extremes of in1 within the thickness. `sign` is -1 if low ones go first. The two balls are
 * lists of offsets. */
VXG_BODY(find_contours,
         (const int64_t *dilation, int dilation_count, const int64_t *erosion, int erosion_count,
          real sign),
         {
             const real last = sign > 0 ? IN(2) : IN(1);
             for (real label = sign > 0 ? IN(1) : IN(2); IN(1) != 0;) {
                 int64_t there[4] = {0, 0, 0, 0}, near[4] = {0, 0, 0, 0};
                 if (IN(3) < label) {
                     OUT(0, label);
                     return;
                 }
                 for (int i = 0; IN(4) > label && i < erosion_count; i += 4) {
                     FOR_AXES (axis) {
                         const int64_t index = INDEX(axis) + erosion[i + axis];
                         there[axis] = index < 0 ? 0 : index < SIZE(axis) ? index : SIZE(axis) - 1;
                     }
                     const real highest = AT(1, there);
                     if (highest == label)
                         continue;
                     const real lowest = AT(2, there);
                     bool is_covered = lowest == label && label < highest;
                     for (int k = 0;
                          lowest < label && label < highest && !is_covered && k < dilation_count;
                          k += 4) {
                         FOR_AXES (axis)
                             near[axis] = there[axis] + dilation[k + axis];
                         is_covered = AT(0, near) == label;
                     }
                     if (!is_covered) {
                         OUT(0, label);
                         return;
                     }
                 }
                 if (label == last)
                     return;
                 real next = last;
                 for (int k = 0; k < dilation_count; k += 4) {
                     FOR_AXES (axis)
                         near[axis] = INDEX(axis) + dilation[k + axis];
                     const real other = AT(0, near);
                     next = sign * (label - other) > 0 && sign * (other - next) > 0 ? other : next;
                 }
                 label = next;
             }
         });

static vxg_status set_ball(vxg_filter *step, const char *name, const int64_t *radius)
{
    int64_t voxels = 1, count = 0;
    for (int axis = 0; axis < VXG_AXES; axis++)
        voxels *= 2 * radius[axis] + 1;
    if (voxels > LARGEST_WINDOW)
        return vxg_fail(VXG_ERROR_UNSUPPORTED,
                        "dilation_radius or contour_thickness spans over %d voxels",
                        LARGEST_WINDOW);
    int64_t *offsets = calloc((size_t)voxels * VXG_AXES, sizeof *offsets);
    if (!offsets)
        return vxg_fail(VXG_ERROR_MEMORY, "out of host memory");
    for (int64_t voxel = 0; voxel < voxels; voxel++) {
        double squares = 0;
        for (int64_t axis = 0, rest = voxel; axis < VXG_AXES; rest /= 2 * radius[axis++] + 1) {
            offsets[count + axis] = rest % (2 * radius[axis] + 1) - radius[axis];
            double fraction = (double)offsets[count + axis] / ((double)radius[axis] + 0.5);
            squares += fraction * fraction;
        }
        count += squares <= 1 ? VXG_AXES : 0;
    }
    vxg_status status = vxg_set_integers(step, name, (int)count, offsets);
    free(offsets);
    return status;
}

static vxg_status generate_pipeline(vxg_job *job)
{
    const vxg_info *in = vxg_job_input_info(job, 0);
    int64_t dilation[VXG_AXES] = {0}, erosion[VXG_AXES] = {0};
    int64_t type = vxg_job_integer(job, "contour_type"),
            across = vxg_job_integer(job, "slice_dimension");
    bool low_is_first = vxg_job_integer(job, "priority");
    vxg_job_integers(job, "dilation_radius", in->dimension, dilation);
    vxg_job_integers(job, "contour_thickness", in->dimension, erosion);
    if (type == SLICE_CONTOUR && across >= in->dimension)
        return vxg_fail(VXG_ERROR_ARGUMENT, "slice_dimension=%d, but the last axis is %d",
                        (int)across, in->dimension - 1);
    erosion[across] = type == SLICE_CONTOUR ? 0 : erosion[across];

    vxg_pipeline *inner = vxg_job_pipeline(job);
    vxg_filter *labels = vxg_job_source(job, 0);
    vxg_filter *highest = vxg_add(inner, "grayscale_dilate", labels);
    vxg_filter *lowest =
        vxg_add(inner, "grayscale_erode", vxg_add_type(inner, &raised_background, labels));
    vxg_job_forward(job, "dilation_radius", highest, "kernel_radius");
    vxg_job_forward(job, "dilation_radius", lowest, "kernel_radius");
    if (type == PLAIN) {
        vxg_filter *covering = vxg_add(inner, "mask", lowest);
        vxg_connect(covering, 1, highest, 0);
        return graft_overlay(job, low_is_first ? covering : highest);
    }
    vxg_filter *least = vxg_add(inner, "grayscale_erode", highest);
    vxg_filter *most = vxg_add(inner, "grayscale_dilate", highest);
    vxg_set_integers(least, "kernel_radius", in->dimension, erosion);
    vxg_set_integers(most, "kernel_radius", in->dimension, erosion);
    vxg_filter *contours =
        vxg_job_add_body(job, VXG_TRAVERSAL(&find_contours, .output_type = in->type), labels,
                         highest, lowest, least, most);
    vxg_set_real(contours, "sign", low_is_first ? -1 : 1);
    vxg_status status = set_ball(contours, "dilation", dilation);
    if (status == VXG_OK)
        status = set_ball(contours, "erosion", erosion);
    return status == VXG_OK ? graft_overlay(job, contours) : status;
}

const vxg_filter_type label_map_contour_overlay_filter = {
    .struct_size = sizeof(vxg_filter_type),
    .name = "label_map_contour_overlay",
    .help = "Draws the contours of the labels of in0 in colour over the grey image in1.",
    .inputs = 2,
    .outputs = 1,
    .flags = VXG_MIXED_TYPES,
    .types = VXG_BIT(VXG_U8) | VXG_BIT(VXG_U16) | VXG_BIT(VXG_U32) | VXG_BIT(VXG_U64),
    .parameters = PARAMETERS(
        OPACITY,
        {"dilation_radius", VXG_INTEGER, VXG_PER_AXIS, "1", "[0, 1000]",
         .help = "By which each object grows first, in voxels. ITK's C++ default is 0."},
        {"contour_thickness", VXG_INTEGER, VXG_PER_AXIS, "1", "[0, 1000]", .help = "In voxels."},
        {"slice_dimension", VXG_INTEGER, 0, "0", "[0, 3]",
         .help = "The axis across the slices of slice_contour. ITK's C++ default is the last."},
        {"contour_type", VXG_CHOICE, 0, "contour", "plain|contour|slice_contour",
         .help = "Whole objects, their surfaces, or their outlines in each slice."},
        {"priority", VXG_CHOICE, 0, "high_label_on_top", "high_label_on_top|low_label_on_top",
         .help = "Which label shows where several meet."},
        LABEL_COLORMAP),
    .generate_pipeline = generate_pipeline,
};
