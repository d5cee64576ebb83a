/* The same voxels in another order. The geometry follows, so none of them moves in space. */
#include "mapped.h"

#include <inttypes.h>
#include <math.h>
#include <string.h>

static void take_axis(vxg_job *job, int axis, int source, bool is_reversed)
{
    index_map *map = vxg_job_state(job);
    int64_t size = vxg_job_input_info(job, 0)->size[source];
    map->source[axis] = source;
    map->start[axis] = is_reversed ? size - 1 : 0;
    map->step[axis] = is_reversed ? -1 : 1;
    vxg_job_output_info(job, 0)->size[axis] = size;
}

static vxg_status describe_flip(vxg_job *job)
{
    const vxg_info *in = vxg_job_input_info(job, 0);
    vxg_info *out = vxg_job_output_info(job, 0);
    int64_t flips[VXG_AXES];
    mapped_begin(job);
    vxg_job_integers(job, "flip_axes", in->dimension, flips);
    for (int axis = 0; axis < in->dimension; axis++)
        take_axis(job, axis, axis, flips[axis]);
    mapped_keep_in_place(job);
    if (vxg_job_integer(job, "flip_about_origin")) {
        memcpy(out->direction, in->direction, sizeof out->direction);
        for (int axis = 0; axis < in->dimension; axis++)
            out->origin[axis] = flips[axis] ? 0 - out->origin[axis] : out->origin[axis];
    }
    return VXG_OK;
}

const vxg_filter_type flip_filter = {
    MAPPED_FILTER,
    .name = "flip",
    .help = "Reverses the order of the voxels along some axes.",
    .parameters = PARAMETERS(
        {"flip_axes", VXG_BOOLEAN, VXG_PER_AXIS, "0", .help = "Whether to reverse each axis."},
        {"flip_about_origin", VXG_BOOLEAN, 0, "0",
         .help = "Reflects the image in space, about 0, rather than leaving it where it is. "
                 "ITK's C++ default is 1."}),
    .generate_output_information = describe_flip,
    .example = "flip_axes=1,0,1",
};

static vxg_status describe_permute_axes(vxg_job *job)
{
    int dimension = vxg_job_input_info(job, 0)->dimension;
    int64_t order[VXG_AXES] = {0, 1, 2, 3};
    bool is_taken[VXG_AXES] = {false};
    mapped_begin(job);
    if (vxg_job_count(job, "order"))
        vxg_job_integers(job, "order", dimension, order);
    for (int axis = 0; axis < dimension; axis++) {
        if (order[axis] >= dimension || is_taken[order[axis]])
            return vxg_fail(VXG_ERROR_ARGUMENT,
                            "order must name each axis from 0 to %d once, and has %" PRId64 "%s",
                            dimension - 1, order[axis], order[axis] < dimension ? " twice" : "");
        is_taken[order[axis]] = true;
        take_axis(job, axis, (int)order[axis], false);
    }
    return mapped_keep_in_place(job);
}

const vxg_filter_type permute_axes_filter = {
    MAPPED_FILTER,
    .name = "permute_axes",
    .help = "Puts the axes in another order.",
    .parameters = PARAMETERS({"order", VXG_INTEGER, VXG_PER_AXIS | VXG_OPTIONAL, .range = "[0, 3]",
                              .help = "The input axis for each output axis; by default 0,1,2."}),
    .generate_output_information = describe_permute_axes,
    .example = "order=2,0,1\norder=1,0",
};

/* Pairs each axis of space with the image's axis that is nearest to it, the closest pair first. */
static void match_axes(const vxg_info *in, int nearest[3])
{
    bool is_matched[3] = {false}, is_taken[3] = {false};
    for (int turn = 0; turn < 3; turn++) {
        int best = 0;
        double closest = -1;
        for (int entry = 0; entry < 9; entry++) {
            double cosine = fabs(in->direction[entry / 3][entry % 3]);
            if (!is_matched[entry / 3] && !is_taken[entry % 3] && cosine >= closest) {
                closest = cosine;
                best = entry;
            }
        }
        nearest[best / 3] = best % 3;
        is_matched[best / 3] = is_taken[best % 3] = true;
    }
}

static vxg_status describe_dicom_orient(vxg_job *job)
{
    static const char sides[] = "LPSRAIlpsrai";
    const vxg_info *in = vxg_job_input_info(job, 0);
    const char *code = vxg_job_text(job, "desired_coordinate_orientation");
    bool is_named[3] = {false};
    int nearest[3] = {0};
    match_axes(in, nearest);
    mapped_begin(job);
    for (int axis = 0; axis < 3; axis++) {
        const char *side = strlen(code) == 3 ? strchr(sides, code[axis]) : NULL;
        int row = side ? (int)(side - sides) % 3 : 0;
        if (!side || is_named[row])
            return vxg_fail(VXG_ERROR_ARGUMENT,
                            "desired_coordinate_orientation=%s must have one letter each of L or "
                            "R, P or A, and S or I",
                            code);
        is_named[row] = true;
        take_axis(job, axis, nearest[row],
                  (in->direction[row][nearest[row]] > 0) != ((side - sides) % 6 < 3));
    }
    return mapped_keep_in_place(job);
}

const vxg_filter_type dicom_orient_filter = {
    MAPPED_FILTER,
    .name = "dicom_orient",
    .help = "Permutes and flips the axes to come nearest to an anatomical orientation. Time stays "
            "last.",
    .dimensions = VXG_BIT(3) | VXG_BIT(4),
    .parameters = PARAMETERS({"desired_coordinate_orientation", VXG_TEXT, 0, "LPS",
                              .help = "The side toward which each index rises, such as RAS."}),
    .generate_output_information = describe_dicom_orient,
    .example = "desired_coordinate_orientation=SRA",
};
