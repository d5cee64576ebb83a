#include "running_mean.h"

#include "steps.h"

#include "kernels/smoothing/running_mean.cu.h"
#include "kernels/smoothing/running_mean.h"

static vxg_status run(vxg_job *job)
{
    const vxg_view *in = vxg_job_input(job, 0, VXG_F64), *out = vxg_job_output(job, 0, VXG_F64);
    if (!in || !out)
        return vxg_job_status(job);
    int64_t axis = vxg_job_integer(job, "axis");
    running_mean work = {in->read,
                         out->write,
                         .inner = 1,
                         .length = in->region.size[axis],
                         .radius = vxg_job_integer(job, "radius"),
                         .lanes = vxg_job_on_device(job) ? 1 : MOST_LANES};
    for (int lower = 0; lower < axis; lower++)
        work.inner *= in->region.size[lower];
    return RUN_STEP(job, running_mean, average_block, &work,
                    in->samples / work.length / work.inner * parts(work.inner, work.lanes) *
                        parts(work.length, 2 * work.radius + 1));
}

static const vxg_filter_type running_mean_step = {
    .struct_size = sizeof(vxg_filter_type),
    .name = "running_mean",
    .inputs = 1,
    .outputs = 1,
    .flags = VXG_REPEATABLE,
    .parameters = PARAMETERS({"axis", VXG_INTEGER, .help = "Along which it averages."},
                             {"radius", VXG_INTEGER, .help = "In voxels."}),
    .generate_data = run,
    .gpu_generate_data = run,
};

vxg_filter *add_running_mean(vxg_job *job, vxg_filter *input, const int64_t radius[VXG_AXES])
{
    for (int axis = 0; axis < VXG_AXES; axis++) {
        if (radius[axis] == 0)
            continue;
        input = vxg_add_type(vxg_job_pipeline(job), &running_mean_step, input);
        vxg_set_integer(input, "axis", axis);
        vxg_set_integer(input, "radius", radius[axis]);
    }
    return input;
}
