/* Watersheds whose markers are the regional minima, numbered by their first voxels. */
#include "labels/connectivity.h"
#include "reconstruction/extrema.h"
#include "watersheds/flood.h"

static vxg_status morphological_watershed(vxg_job *job)
{
    vxg_pipeline *inner = vxg_job_pipeline(job);
    vxg_filter *input = vxg_job_source(job, 0), *filled = input;
    if (vxg_job_real(job, "level") > 0) {
        filled = vxg_add(inner, "h_minima", input);
        vxg_job_forward(job, "level", filled, "height");
        vxg_job_forward(job, "fully_connected", filled, "fully_connected");
    }
    vxg_filter *markers =
        vxg_add_type(inner, &numbered_components, add_extrema(job, filled, false, true));
    vxg_job_forward(job, "fully_connected", markers, "fully_connected");
    vxg_filter *basins = vxg_add(inner, "morphological_watershed_from_markers", input);
    vxg_connect(basins, 1, markers, 0);
    vxg_job_forward(job, "mark_watershed_line", basins, "mark_watershed_line");
    vxg_job_forward(job, "fully_connected", basins, "fully_connected");
    return vxg_graft(job, 0, basins, 0);
}

const vxg_filter_type morphological_watershed_filter = {
    .struct_size = sizeof(vxg_filter_type),
    .name = "morphological_watershed",
    .help =
        "Floods the image from each hollow that is deeper than a level, and numbers the basins.",
    .inputs = 1,
    .outputs = 1,
    .dimensions = FLOODED_DIMENSIONS,
    .output_type = VXG_U32,
    .parameters = PARAMETERS({"level", VXG_REAL, 0, "0", "[0, inf)",
                              .help = "Hollows that are no deeper than this get no basin."},
                             MARK_WATERSHED_LINE, FULLY_CONNECTED),
    .generate_pipeline = morphological_watershed,
    .example = "level=15",
};

static const vxg_filter_type next_label = {
    .struct_size = sizeof(vxg_filter_type),
    .name = "next_label",
    .help = "Adds 1.",
    .inputs = 1,
    .outputs = 1,
    .expression = "a + 1",
};

/* Without lines, a flood from all minima reaches each voxel from its lowest neighbour. */
static vxg_status toboggan(vxg_job *job)
{
    vxg_pipeline *inner = vxg_job_pipeline(job);
    vxg_filter *basins = vxg_add(inner, "morphological_watershed", vxg_job_source(job, 0));
    vxg_set_integer(basins, "mark_watershed_line", 0);
    return vxg_graft(job, 0, vxg_add_type(inner, &next_label, basins), 0);
}

const vxg_filter_type toboggan_filter = {
    .struct_size = sizeof(vxg_filter_type),
    .name = "toboggan",
    .help = "Gives the voxels that slide down to the same minimum one label, counting from 2.",
    .inputs = 1,
    .outputs = 1,
    .dimensions = FLOODED_DIMENSIONS,
    .output_type = VXG_U32,
    .generate_pipeline = toboggan,
};
