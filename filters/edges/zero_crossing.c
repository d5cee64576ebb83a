/* Of two face neighbours with a zero between them, the nearer to it is marked, and on a tie the
 * first. NaN crosses nothing. */
#include "composing.h"
#include "hooks.h"

#include <voxgraft/body.h>

#define MARKS                                                                                      \
    {"foreground_value", VXG_INTEGER, 0, "1", "[0, 255]", .help = "What a crossing gets."},        \
    {                                                                                              \
        "background_value", VXG_INTEGER, 0, "0", "[0, 255]", .help = "What other voxels get."      \
    }

VXG_BODY(mark, (real foreground_value, real background_value), {
    const real own = IN(0);
    int falls = 0, rises = 0;
    FOR_AXES (axis) {
        const real ahead = IN(0, STEP(axis)), back = IN(0, -STEP(axis));
        falls |= ((ahead < 0) & (ahead <= -own)) | (back < -own);
        rises |= ((ahead > 0) & (ahead >= -own)) | (back > -own);
    }
    OUT(0, (falls & (own >= 0)) | (rises & (own <= 0)) ? foreground_value : background_value);
});

const vxg_filter_type zero_crossing_filter = {
    .struct_size = sizeof(vxg_filter_type),
    .name = "zero_crossing",
    .help = "Marks the voxels that lie nearest to a change of sign.",
    .inputs = 1,
    .outputs = 1,
    .output_type = VXG_U8,
    .parameters = PARAMETERS(MARKS),
    .traversal = VXG_TRAVERSAL(&mark, .radius = {1, 1, 1, 1}),
};

static vxg_status build_edges(vxg_job *job)
{
    vxg_pipeline *inner = vxg_job_pipeline(job);
    vxg_type real = vxg_job_output_info(job, 0)->type;
    vxg_filter *smooth = vxg_add(
        inner, "discrete_gaussian",
        add_conversion(job, vxg_job_source(job, 0), vxg_job_input_info(job, 0)->type, real));
    vxg_job_forward(job, "variance", smooth, "variance");
    vxg_job_forward(job, "maximum_error", smooth, "maximum_error");
    return vxg_graft(
        job, 0,
        vxg_job_add_body(job, zero_crossing_filter.traversal, vxg_add(inner, "laplacian", smooth)),
        0);
}

const vxg_filter_type zero_crossing_based_edge_detection_filter = {
    .struct_size = sizeof(vxg_filter_type),
    .name = "zero_crossing_based_edge_detection",
    .help =
        "Marr and Hildreth's edges, where the smoothed Laplacian changes sign. Integers give f32.",
    .inputs = 1,
    .outputs = 1,
    .parameters =
        PARAMETERS({"variance", VXG_REAL, VXG_PER_AXIS, "1", "[0, inf)",
                    .help = "That of the Gaussian that smooths first, in square millimetres."},
                   MARKS,
                   {"maximum_error", VXG_REAL, VXG_PER_AXIS, "0.1", "(0, 1)",
                    .help = "The share of the Gaussian's weight that its taps may leave out."}),
    .generate_output_information = give_real_output,
    .generate_pipeline = build_edges,
};
