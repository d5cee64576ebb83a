/* Filters the rows of projections with the ramp, and their columns with an optional window. It
 * works in place, on batches of padded lines, so its scratch does not grow with the stack. */
#include "ramp.h"

#include <voxgraft/fft.h>

#include "kernels/cone_beam/ramp_lines.cu.h"

#include "kernels/cone_beam/ramp_lines.h"

enum { BATCH_SAMPLES_ON_HOST = 1 << 20, BATCH_SAMPLES_ON_DEVICE = 1 << 24, LINES_IN_A_TASK = 16 };

typedef struct ramp {
    line_filter along[2];
} ramp;

typedef enum stage { PADDING, SCALING, CROPPING } stage;

typedef struct batch {
    vxg_job *job;
    ramp_lines lines;
    int64_t capacity;
    stage stage;
    const vxg_view *image, *copies, *response, *fading;
} batch;

typedef void stage_runner(batch *self);

VXG_VECTORIZED static void run_stage_on_lines(void *data, int64_t task, void *scratch)
{
    (void)scratch;
    const batch *self = data;
    const ramp_lines lines = self->lines;
    const float *response = self->response->read;
    for (int64_t i = task * LINES_IN_A_TASK;
         i < smaller((task + 1) * LINES_IN_A_TASK, self->capacity); i++) {
        float *copy = (float *)self->copies->write + i * lines.pitch;
        float *line =
            i < lines.count ? (float *)self->image->write + start_of_line(&lines, i) : NULL;
        if (self->stage == PADDING)
            for (int64_t place = 0; place < lines.padded; place++)
                copy[place] = line ? padded_sample(&lines, line, self->fading->read, place) : 0;
        else if (self->stage == SCALING)
            for (int64_t sample = 0; sample < lines.pitch; sample++)
                copy[sample] *= response[sample / 2];
        else
            for (int64_t at = 0; line && at < lines.length; at++)
                line[at * lines.stride] = copy[lines.before + at];
    }
}

static void run_stage_on_host(batch *self)
{
    vxg_job_parallel(self->job, parts(self->capacity, LINES_IN_A_TASK), 0, run_stage_on_lines,
                     self);
}

static void run_stage_on_device(batch *self)
{
    static const char *const names[] = {"pad_line", "scale_spectrum", "crop_line"};
    vxg_kernel *kernel = vxg_job_kernel(self->job, ramp_lines_cu, names[self->stage]);
    if (self->stage != SCALING)
        vxg_pass_view(kernel, self->image);
    vxg_pass_view(kernel, self->copies);
    if (self->stage != CROPPING)
        vxg_pass_view(kernel, self->stage == PADDING ? self->fading : self->response);
    vxg_pass_struct(kernel, &self->lines, sizeof self->lines);
    int64_t blocks = self->stage == PADDING ? self->capacity : self->lines.count;
    vxg_launch(kernel, (int64_t[3]){blocks}, (int[3]){256}, 0);
}

static void filter_lines(vxg_job *job, const vxg_view *image, int axis, int64_t most_samples,
                         stage_runner *run)
{
    const line_filter *filter = &((const ramp *)vxg_job_state(job))->along[axis];
    batch self = {.job = job, .image = image};
    self.lines = (ramp_lines){.length = image->region.size[axis],
                              .stride = axis ? image->region.size[0] : 1,
                              .padded = filter->padded,
                              .pitch = filter->padded + 2,
                              .before = filter->before,
                              .extended = filter->extended};
    /* Batches of one size need one plan. */
    int64_t count = image->samples / self.lines.length;
    self.capacity = parts(count, parts(count, most_samples / filter->padded));
    self.copies = vxg_job_scratch(job, VXG_F32, self.capacity * self.lines.pitch);
    self.response = vxg_job_table(job, VXG_F32, filter->padded / 2 + 1, VXG_F64, filter->response);
    self.fading = vxg_job_table(job, VXG_F32, filter->extended + 1, VXG_F64, filter->fading);

    for (; self.lines.first < count && vxg_job_status(job) == VXG_OK;
         self.lines.first += self.capacity) {
        self.lines.count = smaller(self.capacity, count - self.lines.first);
        for (self.stage = PADDING; self.stage <= CROPPING; self.stage++) {
            run(&self);
            if (self.stage != CROPPING)
                vxg_job_fft(job,
                            self.stage == PADDING ? VXG_FFT_REAL_FORWARD : VXG_FFT_REAL_BACKWARD, 1,
                            &filter->padded, self.capacity, self.copies, self.copies);
        }
    }
}

static vxg_status filter_stack(vxg_job *job)
{
    int64_t most_samples = vxg_job_on_device(job) ? BATCH_SAMPLES_ON_DEVICE : BATCH_SAMPLES_ON_HOST;
    stage_runner *run = vxg_job_on_device(job) ? run_stage_on_device : run_stage_on_host;
    const ramp *self = vxg_job_state(job);
    const vxg_view *image = vxg_job_in_place(job, 0, 0, VXG_F32);
    for (int axis = 0; image && axis < 2; axis++)
        if (self->along[axis].padded)
            filter_lines(job, image, axis, most_samples, run);
    return vxg_job_status(job);
}

static vxg_status generate_output_information(vxg_job *job)
{
    ramp *self = vxg_job_state(job);
    const vxg_info *stack = vxg_job_input_info(job, 0);
    vxg_status status = design_row_filter(job, stack, &self->along[0]);
    return status == VXG_OK ? design_column_filter(job, stack, &self->along[1]) : status;
}

static vxg_status generate_input_requested_region(vxg_job *job)
{
    for (int axis = 0; axis < 2; axis++)
        if (((const ramp *)vxg_job_state(job))->along[axis].padded)
            vxg_job_take_whole_axis(job, axis);
    return vxg_job_request_around(job, 0, NULL);
}

static void free_state(void *state)
{
    line_filter_free(&((ramp *)state)->along[0]);
    line_filter_free(&((ramp *)state)->along[1]);
}

const vxg_filter_type fft_ramp_filter = {
    .struct_size = sizeof(vxg_filter_type),
    .name = "fft_ramp",
    .help = "Filters the rows of projections with the ramp of filtered back-projection.",
    .inputs = 1,
    .outputs = 1,
    .types = VXG_BIT(VXG_F32),
    .parameters = PARAMETERS(RAMP_PARAMETERS),
    .generate_output_information = generate_output_information,
    .generate_input_requested_region = generate_input_requested_region,
    .generate_data = filter_stack,
    .gpu_generate_data = filter_stack,
    .state_size = sizeof(ramp),
    .free_state = free_state,
    .example = "hann_cut_frequency=0.8 hann_cut_frequency_y=0.9 truncation_correction=0.3",
    .tolerance = 1e-5,
};
