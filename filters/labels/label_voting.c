#include "labels/raters.h"

const vxg_filter_type label_voting_filter = {
    .struct_size = sizeof(vxg_filter_type),
    .name = "label_voting",
    .help = "Gives each voxel the label that most of the inputs have there.",
    RATER_INPUTS,
    .parameters = PARAMETERS(LABEL_FOR_UNDECIDED_PIXELS),
    .generate_output_information = check_undecided,
    .generate_data = vote_by_voxel,
    .gpu_generate_data = vote_by_voxel,
    .example = THREE_RATERS,
};
