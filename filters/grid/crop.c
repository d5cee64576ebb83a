/* Boxes cut out of an image. The origin moves with the box, so no voxel moves in space. */
#include "mapped.h"

#include <inttypes.h>

enum { COLLAPSE_TO_GUESS, COLLAPSE_TO_IDENTITY, COLLAPSE_TO_SUBMATRIX };

static vxg_status read_box(vxg_job *job, int64_t *index, int64_t *size)
{
    const vxg_info *in = vxg_job_input_info(job, 0);
    vxg_job_integers(job, "index", in->dimension, index);
    vxg_job_integers(job, "size", in->dimension, size);
    for (int axis = 0; axis < in->dimension; axis++)
        if (index[axis] + larger(size[axis], 1) > in->size[axis])
            return vxg_fail(VXG_ERROR_ARGUMENT,
                            "index=%" PRId64 " and size=%" PRId64 " reach beyond the %" PRId64
                            " voxels of axis %d",
                            index[axis], size[axis], in->size[axis], axis);
    return VXG_OK;
}

static vxg_status describe_region_of_interest(vxg_job *job)
{
    vxg_status status = read_box(job, mapped_begin(job)->start, vxg_job_output_info(job, 0)->size);
    return status == VXG_OK ? mapped_keep_in_place(job) : status;
}

const vxg_filter_type region_of_interest_filter = {
    MAPPED_FILTER,
    .name = "region_of_interest",
    .help = "Cuts out a box of voxels.",
    .parameters = PARAMETERS(
        {"size", VXG_INTEGER, VXG_PER_AXIS, "1", ANY_SIZE, .help = "The box's size, in voxels."},
        {"index", VXG_INTEGER, VXG_PER_AXIS, "0", ANY_COUNT, .help = "The box's first voxel."}),
    .generate_output_information = describe_region_of_interest,
    .example = "size=4,3,2 index=1,2,0",
};

static vxg_status describe_crop(vxg_job *job)
{
    vxg_info *out = vxg_job_output_info(job, 0);
    int64_t *lower = mapped_begin(job)->start, upper[VXG_AXES];
    vxg_job_integers(job, "lower_boundary_crop_size", out->dimension, lower);
    vxg_job_integers(job, "upper_boundary_crop_size", out->dimension, upper);
    for (int axis = 0; axis < out->dimension; axis++) {
        if (lower[axis] + upper[axis] >= out->size[axis])
            return vxg_fail(VXG_ERROR_ARGUMENT,
                            "lower_boundary_crop_size=%" PRId64
                            " and upper_boundary_crop_size=%" PRId64 " leave none of the %" PRId64
                            " voxels of axis %d",
                            lower[axis], upper[axis], out->size[axis], axis);
        out->size[axis] -= lower[axis] + upper[axis];
    }
    return mapped_keep_in_place(job);
}

const vxg_filter_type crop_filter = {
    MAPPED_FILTER,
    .name = "crop",
    .help = "Removes voxels from both ends of each axis.",
    .parameters = PARAMETERS({"lower_boundary_crop_size", VXG_INTEGER, VXG_PER_AXIS, "0", ANY_COUNT,
                              .help = "Voxels to remove from the start of each axis."},
                             {"upper_boundary_crop_size", VXG_INTEGER, VXG_PER_AXIS, "0", ANY_COUNT,
                              .help = "Voxels to remove from the end of each axis."}),
    .generate_output_information = describe_crop,
    .example = "lower_boundary_crop_size=1,2,3 upper_boundary_crop_size=4,0,2",
};

static vxg_status collapse_direction(vxg_job *job, vxg_info *out)
{
    int64_t strategy = vxg_job_integer(job, "direction_collapse_to_strategy");
    if (strategy != COLLAPSE_TO_IDENTITY && !direction_is_singular(out))
        return VXG_OK;
    if (strategy == COLLAPSE_TO_SUBMATRIX)
        return vxg_fail(VXG_ERROR_MISMATCH,
                        "direction_collapse_to_strategy=direction_collapse_to_submatrix leaves a "
                        "singular direction");
    for (int row = 0; row < VXG_AXES; row++)
        for (int column = 0; column < VXG_AXES; column++)
            out->direction[row][column] = row == column;
    return VXG_OK;
}

static vxg_status describe_extract(vxg_job *job)
{
    const vxg_info *in = vxg_job_input_info(job, 0);
    vxg_info *out = vxg_job_output_info(job, 0);
    index_map *map = mapped_begin(job);
    int64_t index[VXG_AXES] = {0}, size[VXG_AXES] = {0};
    vxg_status status = read_box(job, index, size);
    if (status != VXG_OK)
        return status;

    /* The axes that are dropped go last, where the output has a size of 1. */
    out->dimension = 0;
    for (int source = 0, last = VXG_AXES; source < VXG_AXES; source++) {
        int axis = size[source] > 0 ? out->dimension++ : --last;
        map->source[axis] = source;
        map->start[axis] = index[source];
    }
    if (out->dimension == 0)
        return vxg_fail(VXG_ERROR_ARGUMENT, "size=0 on every axis leaves no axis");
    double start[VXG_AXES] = {0};
    for (int axis = 0; axis < out->dimension; axis++) {
        int source = map->source[axis];
        start[axis] = (double)index[source];
        out->size[axis] = size[source];
        out->spacing[axis] = in->spacing[source];
        out->origin[axis] = in->origin[source];
        for (int row = 0; row < out->dimension; row++)
            out->direction[row][axis] = in->direction[map->source[row]][source];
    }
    if (out->dimension < in->dimension)
        status = collapse_direction(job, out);
    move_origin(out, start);
    return status;
}

const vxg_filter_type extract_filter = {
    MAPPED_FILTER,
    .name = "extract",
    .help = "Cuts out a box or a slice, dropping each axis of size 0.",
    .parameters = PARAMETERS(
        {"size", VXG_INTEGER, VXG_PER_AXIS, "1", ANY_COUNT,
         .help = "The box's size; 0 takes one slice and drops the axis."},
        {"index", VXG_INTEGER, VXG_PER_AXIS, "0", ANY_COUNT, .help = "The box's first voxel."},
        {"direction_collapse_to_strategy", VXG_CHOICE, 0, "direction_collapse_to_guess",
         "direction_collapse_to_guess|direction_collapse_to_identity|direction_collapse_to_"
         "submatrix",
         .help = "The direction once axes are dropped. The guess is the submatrix, or the identity "
                 "where that is singular."}),
    .generate_output_information = describe_extract,
    .example = "size=5,0,4 index=1,2,3",
};
