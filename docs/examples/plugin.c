/* A plugin with three kinds of filter that need no kernel of their own. */
#include <voxgraft/loop.h>

/* ---- An expression ---- */

static const vxg_filter_type add_scaled = {
    .struct_size = sizeof(vxg_filter_type),
    .name = "add_scaled",
    .help = "Adds a multiple of in1 to in0.",
    .inputs = 2,
    .outputs = 1,
    .parameters =
        (const vxg_parameter[]){{"weight", VXG_REAL, .initial = "1", .help = "Of in1."}, {0}},
    .expression = "a + weight * b",
    .example = "weight=0.25",
};

/* ---- A composite ---- */

static vxg_status build_high_pass(vxg_job *job)
{
    vxg_pipeline *inner = vxg_job_pipeline(job);
    vxg_filter *input = vxg_job_source(job, 0);
    vxg_filter *blur = vxg_add(inner, "discrete_gaussian", input);
    vxg_job_forward(job, "variance", blur, "variance");
    vxg_filter *detail = vxg_add(inner, "subtract", input);
    vxg_connect(detail, 1, blur, 0);
    return vxg_graft(job, 0, detail, 0);
}

static const vxg_filter_type high_pass = {
    .struct_size = sizeof(vxg_filter_type),
    .name = "high_pass",
    .help = "Subtracts a blurred copy.",
    .inputs = 1,
    .outputs = 1,
    .types = VXG_FLOAT_TYPES,
    .parameters = (const vxg_parameter[]){{"variance", VXG_REAL, .initial = "1",
                                           .range = "[0, inf)", .help = "Of the blur."},
                                          {0}},
    .generate_pipeline = build_high_pass,
};

/* ---- A loop ---- */

static vxg_status blur_repeatedly(vxg_job *job)
{
    vxg_loop *loop = vxg_job_loop(job, vxg_job_integer(job, "times"));
    vxg_filter *image = vxg_loop_variable(loop, vxg_job_source(job, 0));
    vxg_loop_next(loop, image, vxg_add(vxg_job_pipeline(job), "discrete_gaussian", image), 0);
    return vxg_graft(job, 0, vxg_loop_end(loop), 0);
}

static const vxg_filter_type repeated_blur = {
    .struct_size = sizeof(vxg_filter_type),
    .name = "repeated_blur",
    .help = "Blurs again and again.",
    .inputs = 1,
    .outputs = 1,
    .parameters =
        (const vxg_parameter[]){
            {"times", VXG_INTEGER, .initial = "3", .range = "[1, inf)", .help = "How often."}, {0}},
    .generate_pipeline = blur_repeatedly,
};

VXG_PLUGIN(&add_scaled, &high_pass, &repeated_blur);
