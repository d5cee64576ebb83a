/* The deformable stage's short Gaussians, which are round in space. */
#include "registration/deformable.h"
#include "smoothing/separable.h"

enum { LARGEST_RADIUS = 8 };

typedef struct smoothing {
    separable filter;
    double taps[VXG_AXES][2 * LARGEST_RADIUS + 1];
} smoothing;

static vxg_status make_taps(vxg_job *job)
{
    const vxg_info *grid = vxg_job_input_info(job, 0);
    const double lag = vxg_job_real(job, "lag");
    smoothing *self = vxg_job_state(job);
    self->filter = (separable){0};
    for (int axis = 0; axis < grid->dimension; axis++) {
        const double sigma = vxg_job_real(job, "sigma") * mean_spacing(grid) / grid->spacing[axis];
        const int64_t radius =
            smaller((int64_t)fmin(fmax(2 * sigma + 0.3, 1), LARGEST_RADIUS), grid->size[axis] - 1);
        double *taps = self->taps[axis] + radius, sum = 0;
        for (int64_t i = -radius; i <= radius; i++)
            sum += taps[i] = (1 - lag) * exp(-0.5 * pow((double)i / sigma, 2)) +
                             lag * exp(-0.5 * pow((double)(i + 1) / sigma, 2));
        for (int64_t i = -radius; i <= radius; i++)
            taps[i] /= sum;
        self->filter.radius[axis] = radius;
        self->filter.taps[axis] = self->taps[axis];
    }
    return VXG_OK;
}

static const vxg_filter_type smoothing_step = {
    .struct_size = sizeof(vxg_filter_type),
    .name = "smooth_nodes",
    .inputs = 1,
    .outputs = 1,
    .flags = VXG_VECTORS | VXG_FUSES | VXG_REPEATABLE,
    .parameters = PARAMETERS({"sigma", VXG_REAL, .help = NULL}, {"lag", VXG_REAL, .help = NULL}),
    .generate_output_information = make_taps,
    SEPARABLE_HOOKS,
    .state_size = sizeof(smoothing),
};

vxg_filter *add_node_smoothing(vxg_job *job, vxg_filter *from, int output, double sigma, double lag)
{
    vxg_filter *step = vxg_add_type(vxg_job_pipeline(job), &smoothing_step, NULL);
    vxg_connect(step, 0, from, output);
    vxg_set_real(step, "sigma", sigma);
    vxg_set_real(step, "lag", lag);
    return step;
}
