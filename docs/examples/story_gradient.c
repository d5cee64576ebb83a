/* A gradient filter as an RTK user would write it: one step fills an image for each axis, `compose`
 * interleaves them, and the result is grafted as the output. The library lends all memory, so there
 * is no cudaMalloc to get wrong. The program checks the filter against forward_difference_gradient.
 *
 * Usage: story_gradient [DEVICE] */
#include <voxgraft/body.h>

#include <stdio.h>
#include <stdlib.h>

VXG_BODY(axis_differences, (), {
    OUT(0, (IN(0, STEP(0)) - IN(0)) * (1 / SPACING(0)));
    OUT(1, (IN(0, STEP(1)) - IN(0)) * (1 / SPACING(1)));
    OUT(2, (IN(0, STEP(2)) - IN(0)) * (1 / SPACING(2)));
});

static vxg_status generate_pipeline(vxg_job *job)
{
    vxg_filter *differences = vxg_job_add_body(
        job, VXG_TRAVERSAL(&axis_differences, .radius = {1, 1, 1}), vxg_job_source(job, 0));
    vxg_filter *vectors = vxg_add(vxg_job_pipeline(job), "compose", NULL);
    for (int axis = 0; axis < 3; axis++)
        vxg_connect(vectors, axis, differences, axis);
    return vxg_graft(job, 0, vectors, 0);
}

static const vxg_filter_type story_gradient = {
    .struct_size = sizeof(vxg_filter_type),
    .name = "story_gradient",
    .help = "The gradient of a volume, by forward differences.",
    .inputs = 1,
    .outputs = 1,
    .dimensions = VXG_BIT(3),
    .generate_pipeline = generate_pipeline,
};

int main(int argc, char **argv)
{
    vxg_register(&story_gradient);
    vxg_context *context = vxg_context_new(argc > 1 ? argv[1] : NULL);
    vxg_pipeline *pipeline = vxg_pipeline_new(context);
    vxg_parse(pipeline, "draw_shepp_logan size=31,24,17 spacing=4.5,7,11 name=head , "
                        "@head ! forward_difference_gradient name=built_in , "
                        "@head ! story_gradient ! compare in1=@built_in name=check");

    double difference = -1;
    if (vxg_update_all(pipeline, 0, NULL) == VXG_OK &&
        vxg_measurement(vxg_find(pipeline, "check"), "maximum_absolute", &difference) == VXG_OK)
        printf("%sThe largest difference is %g.\n", vxg_explain(pipeline), difference);
    else
        fprintf(stderr, "story_gradient: %s\n", vxg_last_error());
    vxg_pipeline_free(pipeline);
    vxg_context_free(context);
    return difference == 0 ? EXIT_SUCCESS : EXIT_FAILURE;
}
