/* Each axis is padded or cropped to a size. No voxel moves in space. */
#include "mapped.h"
#include "pixel_values.h"

enum { CENTER, START, END };

static vxg_status generate_output_information(vxg_job *job)
{
    static const int borders[] = {BORDER_CONSTANT, VXG_BORDER_CLAMP, VXG_BORDER_MIRROR,
                                  VXG_BORDER_PERIODIC};
    vxg_info *out = vxg_job_output_info(job, 0);
    index_map *map = mapped_begin(job);
    int64_t size[VXG_AXES] = {0}, anchor[VXG_AXES] = {0};
    vxg_job_integers(job, "size", out->dimension, size);
    vxg_job_integers(job, "anchor", out->dimension, anchor);
    for (int axis = 0; axis < out->dimension; axis++) {
        int64_t excess = size[axis] ? out->size[axis] - size[axis] : 0;
        map->start[axis] = anchor[axis] == CENTER ? excess / 2 : anchor[axis] == END ? excess : 0;
        out->size[axis] -= excess;
    }
    map->border = borders[vxg_job_integer(job, "pad_with")];
    vxg_job_samples(job, "constant", out->type, 1, &map->constant);
    vxg_status status = check_fill_value(job, "constant", out->type);
    return status == VXG_OK ? mapped_keep_in_place(job) : status;
}

const vxg_filter_type pad_or_crop_filter = {
    MAPPED_FILTER,
    .name = "pad_or_crop",
    .help = "Pads or crops each axis to a size. The voxels keep their places in space.",
    .parameters = PARAMETERS(
        {"size", VXG_INTEGER, VXG_PER_AXIS, "0", ANY_COUNT,
         .help = "The output's size; 0 leaves an axis as it is."},
        {"anchor", VXG_CHOICE, VXG_PER_AXIS, "center", "center|start|end",
         .help = "What stays. About the centre, an odd voxel is added or removed at the end."},
        {"pad_with", VXG_CHOICE, 0, "constant", "constant|zero_flux_neumann|mirror|wrap",
         .help = "What new voxels hold, as in the filter of that name and _pad."},
        {"constant", VXG_REAL, 0, "0", .help = "The value for pad_with=constant."}),
    .generate_output_information = generate_output_information,
    .example = "size=16,8,12 constant=7",
};
