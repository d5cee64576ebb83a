#include "registration/optimiser.h"

#include <math.h>

#define FOR_ELEMENTS(i, count) for (int64_t i = 0; (i) < (count); (i)++)
#define IS_FIRST_THREAD true
#define sum_of(value) (value)
#define largest_of(value) (value)

#include "kernels/registration/optimiser.cu.h"
#include "kernels/registration/optimiser.h"

enum { WARP = 32, MOST_THREADS = 256 };

static vxg_status describe_step(vxg_job *job)
{
    *vxg_job_output_info(job, 1) = *vxg_job_input_info(job, 1);
    return VXG_OK;
}

static vxg_status take_step(vxg_job *job)
{
    const optimiser_settings *settings = settings_of(job);
    const vxg_view *parameters = vxg_job_in_place(job, 0, 0, VXG_F64);
    const vxg_view *state = vxg_job_in_place(job, 1, 1, VXG_F64);
    const vxg_view *value = vxg_job_input(job, 2, VXG_F64);
    const vxg_view *derivative = vxg_job_input(job, 3, VXG_F64);
    const vxg_view *measurements = vxg_job_measurements(job);
    if (!parameters || !state || !value || !derivative || !measurements)
        return vxg_job_status(job);
    if (!vxg_job_on_device(job)) {
        optimise(settings, parameters->samples, *(const double *)value->read, derivative->read,
                 parameters->write, state->write, measurements->write);
        return VXG_OK;
    }
    vxg_kernel *kernel = vxg_job_kernel(job, optimiser_cu, "take_step");
    vxg_pass_struct(kernel, settings, sizeof *settings);
    vxg_pass_integer(kernel, parameters->samples);
    vxg_pass_view(kernel, value);
    vxg_pass_view(kernel, derivative);
    vxg_pass_view(kernel, parameters);
    vxg_pass_view(kernel, state);
    vxg_pass_view(kernel, measurements);
    return vxg_launch(kernel, (int64_t[3]){1},
                      (int[3]){parameters->samples <= WARP ? WARP : MOST_THREADS}, 0);
}

static const vxg_filter_type optimiser_step = {
    PRIVATE_STEP("optimiser", 4, 2),
    .parameters = SETTINGS,
    .measurements = (const char *const[]){"step", "metric", NULL},
    .generate_output_information = describe_step,
    .generate_data = take_step,
    .gpu_generate_data = take_step,
};

static vxg_status describe_row(vxg_job *job)
{
    *vxg_job_output_info(job, 0) = row_of(VXG_F64, vxg_job_integer(job, "length"));
    return VXG_OK;
}

/* `constant` would fetch a measured value from the device, to check it. */
static const vxg_filter_type row_step = {
    PRIVATE_STEP("fill_row", 0, 1),
    .parameters =
        PARAMETERS({"length", VXG_INTEGER, .initial = "1"}, {"level", VXG_REAL, .initial = "0"}),
    .generate_output_information = describe_row,
    .expression = "level",
};

static vxg_filter *add_row(vxg_job *job, int64_t length)
{
    vxg_filter *row = vxg_add_type(vxg_job_pipeline(job), &row_step, NULL);
    vxg_set_integer(row, "length", length);
    return row;
}

vxg_filter *add_first_state(vxg_job *job, const optimiser_settings *settings, int64_t count)
{
    const int pairs = settings->method == LBFGS ? settings->memory + 1 : settings->method == ADAM;
    return add_row(job,
                   OPTIMISER_SCALARS + settings->iterations + 1 + (HISTORY + 2 * pairs) * count);
}

vxg_filter *add_value_of(vxg_job *job, vxg_filter *metric)
{
    vxg_filter *value = add_row(job, 1);
    vxg_set_measured(value, "level", metric, "value");
    return value;
}

vxg_filter *add_optimiser(vxg_job *job, const optimiser_settings *settings, vxg_filter *parameters,
                          vxg_filter *state, vxg_filter *metric, vxg_filter *derivative)
{
    vxg_filter *value = add_value_of(job, metric);
    vxg_filter *step = add_step_with(job, &optimiser_step, settings, sizeof *settings, parameters);
    vxg_connect(step, 1, state, 0);
    vxg_connect(step, 2, value, 0);
    vxg_connect(step, 3, derivative, 0);
    return step;
}
