/* Smoothing that keeps edges, by explicit time steps with the edge voxel repeated: curvature flow
 * (Sethian), and anisotropic diffusion after Perona and Malik, and after Whitaker and Xue. */
#include "hooks.h"
#include "iteration.h"

#include <float.h>

static int64_t iterations_of(vxg_job *job)
{
    return vxg_job_integer(job, "number_of_iterations");
}

static vxg_status request_a_voxel_for_each_iteration(vxg_job *job)
{
    int64_t count = iterations_of(job);
    return vxg_job_request_around(job, 0, (int64_t[VXG_AXES]){count, count, count, count});
}

/* The longest step that does not amplify the finest pattern, a checkerboard. Nothing flows along an
 * axis of one voxel, and curvature flow spares the gradient's axis, at worst the coarsest. */
static double longest_stable_step(const vxg_info *info, diffusion_scheme scheme)
{
    double axes = 0, rates = 0, squares = 0, least_square = INFINITY;
    for (int axis = 0; axis < info->dimension; axis++) {
        double rate = 1 / info->spacing[axis];
        if (info->size[axis] == 1)
            continue;
        axes++;
        rates += rate;
        squares += rate * rate;
        least_square = fmin(least_square, rate * rate);
    }
    double inverse = scheme == GRADIENT_DIFFUSION    ? 2 * rates
                     : scheme == CURVATURE_DIFFUSION ? 2 * axes * sqrt(2 * squares)
                                                     : 2 * (squares - least_square);
    return inverse > 0 ? 1 / inverse : INFINITY;
}

/* At the bound itself a checkerboard would not fade, so a default that must be lowered goes below.
 */
static double time_step_of(vxg_job *job, diffusion_scheme scheme)
{
    static const double in_itk[] = {
        [CURVATURE_FLOW] = 0.05, [GRADIENT_DIFFUSION] = 0.125, [CURVATURE_DIFFUSION] = 0.0625};
    if (vxg_job_count(job, "time_step"))
        return vxg_job_real(job, "time_step");
    double longest = longest_stable_step(vxg_job_input_info(job, 0), scheme);
    return in_itk[scheme] <= longest ? in_itk[scheme] : 0.75 * longest;
}

static vxg_status check_time_step(vxg_job *job, diffusion_scheme scheme)
{
    /* The slack accepts the bound as the message rounds it. */
    double longest = longest_stable_step(vxg_job_input_info(job, 0), scheme);
    if (time_step_of(job, scheme) > longest * (1 + 1e-5))
        return vxg_fail(
            VXG_ERROR_ARGUMENT,
            "time_step=%g is unstable at this spacing: give at most %g, or leave it unset",
            time_step_of(job, scheme), longest);
    return scheme == CURVATURE_FLOW ? VXG_OK : give_real_output(job);
}

/* The last result becomes the input, and the next is the piece with a margin for the rest. */
static void move_box(window *box, const vxg_region *piece, int64_t margin, bool is_first)
{
    for (int axis = 0; axis < 3; axis++) {
        if (!is_first) {
            box->input_index[axis] = box->start[axis] + box->size[axis] / 2;
            box->input_size[axis] = box->output_size[axis];
        }
        int64_t first = piece->index[axis], end = first + piece->size[axis];
        first -= smaller(margin, first);
        end += smaller(margin, box->image_size[axis] - end);
        box->start[axis] = first - box->size[axis] / 2;
        box->output_size[axis] = end - first;
    }
}

static iteration first_iteration(vxg_job *job, diffusion_scheme scheme, const vxg_view *in,
                                 const vxg_view *out)
{
    iteration self = {job, scheme, .is_volume = in->info->size[2] > 1, .from = in};
    self.box = window_between(in, out, (int64_t[]){3, 3, self.is_volume ? 3 : 1, 1},
                              (int64_t[VXG_AXES]){0}, ZERO_FLUX_NEUMANN_PAD);
    self.step.time = scheme == UNCHANGED ? 0 : time_step_of(job, scheme);
    for (int axis = 0; axis < in->info->dimension; axis++)
        self.step.rate[axis] = 1 / in->info->spacing[axis];
    self.conductance = vxg_job_scratch(job, VXG_F64, sizeof(conductance) / sizeof(double));
    bool is_f32 = out->type == VXG_F32;
    if (scheme > CURVATURE_FLOW)
        self.rule =
            (conductance_rule){vxg_job_real(job, "conductance_parameter"), (double)in->samples,
                               is_f32 ? FLT_MAX : DBL_MAX, is_f32 ? 0x1p90 : 0x1p720, FIRST_TRY};
    return self;
}

/* The second try does nothing unless the first found its squares out of range. */
static void measure_conductance(iteration *self, const diffusion_processor *on)
{
    on->find_decay(self);
    if (self->rule.turn == FIRST_TRY) {
        self->rule.turn = SECOND_TRY;
        on->find_decay(self);
    }
    self->rule.turn = LATER_TURN;
}

static vxg_status diffuse(vxg_job *job, diffusion_scheme scheme)
{
    const diffusion_processor *on =
        vxg_job_on_device(job) ? &diffusion_on_device : &diffusion_on_host;
    const vxg_view *in = vxg_job_input(job, 0, VXG_ANY_TYPE);
    const vxg_view *out = vxg_job_output(job, 0, VXG_ANY_TYPE);
    if (!in || !out)
        return vxg_job_status(job);
    int64_t count = larger(iterations_of(job), 1);
    iteration self = first_iteration(job, iterations_of(job) ? scheme : UNCHANGED, in, out);
    int64_t interval = self.scheme > CURVATURE_FLOW
                           ? vxg_job_integer(job, "conductance_scaling_update_interval")
                           : 0;
    const vxg_view *turns[2] = {0};
    for (int64_t turn = 0; turn < smaller(count - 1, 2); turn++)
        turns[turn] = vxg_job_scratch(job, out->type, in->samples);

    for (int64_t done = 0; done < count; done++, self.from = self.to) {
        double begun = (double)done / (double)count, ended = (double)(done + 1) / (double)count;
        if (vxg_job_stage(job, begun, begun) != VXG_OK)
            break;
        move_box(&self.box, &out->region, count - 1 - done, done == 0);
        self.to = done == count - 1 ? out : turns[done % 2];
        if (interval && done % interval == 0)
            measure_conductance(&self, on);
        if (vxg_job_stage(job, begun, ended) == VXG_OK)
            on->take_step(&self);
    }
    return vxg_job_status(job);
}

static vxg_status flow_by_curvature(vxg_job *job)
{
    return diffuse(job, CURVATURE_FLOW);
}

static vxg_status diffuse_by_gradient(vxg_job *job)
{
    return diffuse(job, GRADIENT_DIFFUSION);
}

static vxg_status diffuse_by_curvature(vxg_job *job)
{
    return diffuse(job, CURVATURE_DIFFUSION);
}

static vxg_status check_flow(vxg_job *job)
{
    return check_time_step(job, CURVATURE_FLOW);
}

static vxg_status check_gradient_diffusion(vxg_job *job)
{
    return check_time_step(job, GRADIENT_DIFFUSION);
}

static vxg_status check_curvature_diffusion(vxg_job *job)
{
    return check_time_step(job, CURVATURE_DIFFUSION);
}

#define TIME_STEP(usual)                                                                           \
    {                                                                                              \
        "time_step", VXG_REAL, VXG_OPTIONAL,                                                       \
            .range = "[0, inf)",                                                                   \
            .help =                                                                                \
                "By default " usual                                                                \
                ", or less where the spacing makes that unstable. An unstable step is refused."    \
    }

const vxg_filter_type curvature_flow_filter = {
    .struct_size = sizeof(vxg_filter_type),
    .name = "curvature_flow",
    .help = "Smooths along edges but not across them, by moving each level surface as it curves.",
    .inputs = 1,
    .outputs = 1,
    .dimensions = VXG_BIT(1) | VXG_BIT(2) | VXG_BIT(3),
    .output_type = VXG_F64,
    .parameters =
        PARAMETERS(TIME_STEP("0.05"), {"number_of_iterations", VXG_INTEGER, 0, "5", "[0, inf)",
                                       .help = "How many steps to take. ITK's C++ default is 0."}),
    .generate_output_information = check_flow,
    .generate_input_requested_region = request_a_voxel_for_each_iteration,
    .generate_data = flow_by_curvature,
    .gpu_generate_data = flow_by_curvature,
    .example = "number_of_iterations=3",
    .tolerance = 1e-12,
};

#define ANISOTROPIC_PARAMETERS(time_step)                                                          \
    PARAMETERS(                                                                                    \
        TIME_STEP(time_step),                                                                      \
        {"conductance_parameter", VXG_REAL, 0, "3", "[0, inf)",                                    \
         .help = "Edges stay where the gradient is this many times its root mean square. ITK's "   \
                 "C++ default is 1."},                                                             \
        {"conductance_scaling_update_interval", VXG_INTEGER, 0, "1", "[1, inf)",                   \
         .help = "The iterations from one measurement of that mean to the next."},                 \
        {"number_of_iterations", VXG_INTEGER, 0, "5", "[0, inf)",                                  \
         .help = "How many steps to take. ITK's C++ default is 1."})

const vxg_filter_type gradient_anisotropic_diffusion_filter = {
    .struct_size = sizeof(vxg_filter_type),
    .name = "gradient_anisotropic_diffusion",
    .help = "Smooths by a diffusion that strong edges stop. Integers give f32.",
    .inputs = 1,
    .outputs = 1,
    .dimensions = VXG_BIT(1) | VXG_BIT(2) | VXG_BIT(3),
    .parameters = ANISOTROPIC_PARAMETERS("0.125"),
    .generate_output_information = check_gradient_diffusion,
    .generate_data = diffuse_by_gradient,
    .gpu_generate_data = diffuse_by_gradient,
    .example = "time_step=0.03 number_of_iterations=3",
    .tolerance = 1e-5,
};

const vxg_filter_type curvature_anisotropic_diffusion_filter = {
    .struct_size = sizeof(vxg_filter_type),
    .name = "curvature_anisotropic_diffusion",
    .help = "Smooths by a curvature flow that strong edges stop, and so keeps thin structures. "
            "Integers give f32.",
    .inputs = 1,
    .outputs = 1,
    .dimensions = VXG_BIT(1) | VXG_BIT(2) | VXG_BIT(3),
    .parameters = ANISOTROPIC_PARAMETERS("0.0625"),
    .generate_output_information = check_curvature_diffusion,
    .generate_data = diffuse_by_curvature,
    .gpu_generate_data = diffuse_by_curvature,
    .example = "time_step=0.03 number_of_iterations=3",
    .tolerance = 1e-4,
};
