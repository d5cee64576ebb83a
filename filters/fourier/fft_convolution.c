/* Convolution as a product of spectra, and Richardson and Lucy's deconvolution, which is two of
 * them an iteration. Images of f32 are computed in f32, and all others in f64. */
#include "padded.h"

typedef struct convolver {
    vxg_job *job;
    const padded_processor *on;
    const vxg_view *in, *kernel, *out;
    padded_grid grid; /* of the input */
    kernel_scale scale;
    const vxg_view *work, *transfer; /* the latter is the kernel's spectrum */
    int64_t done, transforms;        /* for the progress */
} convolver;

/* Gives the grid a box that holds the taps of the piece of output. */
static bool open_views(convolver *self)
{
    self->in = vxg_job_input(self->job, 0, VXG_ANY_TYPE);
    self->kernel = vxg_job_input(self->job, 1, VXG_ANY_TYPE);
    self->out = vxg_job_output(self->job, 0, VXG_ANY_TYPE);
    if (!self->in || !self->kernel || !self->out)
        return false;
    int64_t before[VXG_AXES], size[VXG_AXES];
    taps_before(self->job, before);
    for (int axis = 0; axis < VXG_AXES; axis++)
        size[axis] = self->out->region.size[axis] + self->kernel->info->size[axis] - 1;
    int boundary = (int)vxg_job_integer(self->job, "boundary_condition");
    self->grid.box = window_between(self->in, self->out, size, before, boundary);
    self->grid.repeats = boundary == PERIODIC_PAD;
    return true;
}

static const vxg_view *new_array(const convolver *self)
{
    const padded_grid *grid = &self->grid;
    return vxg_job_scratch(self->job, self->in->type == VXG_F32 ? VXG_F32 : VXG_F64,
                           grid->pitch * grid->size[1] * grid->size[2]);
}

static void transform(convolver *self, vxg_fft_kind kind, const vxg_view *array)
{
    const int64_t *size = self->grid.size;
    double share = 1 / (double)self->transforms, begun = (double)self->done++ * share;
    vxg_job_stage(self->job, begun, begun + share);
    vxg_job_fft(self->job, kind, size[2] > 1 ? 3 : size[1] > 1 ? 2 : 1, size, 1, array, array);
    vxg_job_stage(self->job, begun + share, begun + share);
}

/* The kernel wraps around the array, with its middle tap on the first point. */
static padded_grid kernel_grid(const convolver *self)
{
    padded_grid grid = self->grid;
    grid.box = window_between(self->kernel, self->kernel,
                              (int64_t[]){grid.size[0], grid.size[1], grid.size[2], 1},
                              (int64_t[VXG_AXES]){0}, ZERO_PAD);
    grid.repeats = true;
    for (int axis = 0; axis < 3; axis++)
        grid.corner[axis] = -(self->kernel->info->size[axis] / 2);
    return grid;
}

/* Once the grid has its size: transforms the kernel, and puts the input into `work`. */
static bool prepare(convolver *self)
{
    padded_grid *grid = &self->grid;
    grid->pitch = 2 * (grid->size[0] / 2 + 1);
    self->work = new_array(self);
    self->transfer = new_array(self);
    if (!self->work || !self->transfer)
        return false;
    self->scale = (kernel_scale){(double)(grid->size[0] * grid->size[1] * grid->size[2]),
                                 vxg_job_scratch(self->job, self->work->type, 1),
                                 vxg_job_integer(self->job, "normalize"),
                                 vxg_job_scratch(self->job, self->work->type, 1)};
    if (self->scale.normalizes)
        self->on->sum_kernel(self->job, self->kernel, self->scale.sum);
    padded_grid of_kernel = kernel_grid(self);
    vxg_job_stage(self->job, 0, 0);
    self->on->pad(self->job, self->kernel, self->transfer, &of_kernel);
    transform(self, VXG_FFT_REAL_FORWARD, self->transfer);
    self->on->pad(self->job, self->in, self->work, grid);
    return vxg_job_status(self->job) == VXG_OK;
}

static void apply_kernel(convolver *self, combination how)
{
    transform(self, VXG_FFT_REAL_FORWARD, self->work);
    self->on->combine(self->job, how, self->work, self->transfer, &self->scale);
    transform(self, VXG_FFT_REAL_BACKWARD, self->work);
}

static vxg_status store_work(const convolver *self)
{
    const padded_grid *grid = &self->grid;
    padded_result result = {.pitch = grid->pitch, .slice = grid->pitch * grid->size[1]};
    const int64_t strides[3] = {1, result.pitch, result.slice};
    int64_t before[VXG_AXES];
    taps_before(self->job, before);
    for (int axis = 0; axis < 3; axis++) {
        int64_t first_tap = self->out->region.index[axis] - before[axis] - grid->box.start[axis];
        int64_t middle = first_tap + (self->kernel->info->size[axis] - 1) / 2;
        result.size[axis] = self->out->region.size[axis];
        result.offset += (grid->corner[axis] + middle) * strides[axis];
    }
    self->on->crop(self->job, self->work, self->out, &result);
    return vxg_job_status(self->job);
}

/* ---- Convolution ---- */

static vxg_status convolve(vxg_job *job)
{
    const padded_processor *on = vxg_job_on_device(job) ? &padded_on_device : &padded_on_host;
    convolver self = {job, on, .transforms = 3};
    if (!open_views(&self))
        return vxg_job_status(job);
    for (int axis = 0; axis < 3; axis++)
        self.grid.size[axis] = vxg_fft_size(self.grid.box.size[axis]);
    if (!prepare(&self))
        return vxg_job_status(job);
    apply_kernel(&self, CONVOLVE);
    return store_work(&self);
}

#define FOURIER_FILTER                                                                             \
    .struct_size = sizeof(vxg_filter_type), .inputs = 2, .outputs = 1,                             \
    .dimensions = VXG_BIT(1) | VXG_BIT(2) | VXG_BIT(3),                                            \
    .generate_output_information = convolved_information

static const vxg_filter_type convolution_step = {
    FOURIER_FILTER,
    .name = "fft_convolution",
    .help = "Convolves with a kernel that has been checked.",
    .flags = VXG_MIXED_TYPES | VXG_MIXED_GRIDS | VXG_FUSES,
    .parameters = PARAMETERS(CONVOLUTION_PARAMETERS),
    .generate_input_requested_region = request_under_kernel,
    .generate_data = convolve,
    .gpu_generate_data = convolve,
};

static vxg_status build_convolution(vxg_job *job)
{
    return graft_convolving_step(job, &convolution_step);
}

const vxg_filter_type fft_convolution_filter = {
    FOURIER_FILTER,
    .name = "fft_convolution",
    .help = "Convolves with the kernel image in1, in a time that hardly depends on its size. "
            "Integers are rounded to nearest and saturate.",
    .flags = VXG_MIXED_TYPES | VXG_MIXED_GRIDS,
    .parameters = PARAMETERS(CONVOLUTION_PARAMETERS),
    .generate_pipeline = build_convolution,
    .tolerance = 1e-5,
};

/* ---- Deconvolution ---- */

static int64_t next_with_factors_up_to_5(int64_t least)
{
    int64_t best = 2 * least;
    for (int64_t fives = 1; fives < best; fives *= 5)
        for (int64_t threes = fives; threes < best; threes *= 3) {
            int64_t size = threes;
            while (size < least)
                size *= 2;
            best = smaller(size, best);
        }
    return best;
}

/* The estimate covers the whole array and wraps around it, so the padding shows in the result. ITK
 * adds the kernel's radius at both ends, and then pads that evenly to the size of its transform. */
static void pad_as_itk_does(convolver *self)
{
    padded_grid *grid = &self->grid;
    for (int axis = 0; axis < 3; axis++) {
        int64_t radius = self->kernel->info->size[axis] / 2;
        grid->box.start[axis] = -radius;
        grid->box.size[axis] = self->in->info->size[axis] + 2 * radius;
        grid->size[axis] = next_with_factors_up_to_5(grid->box.size[axis]);
        grid->corner[axis] = (grid->size[axis] - grid->box.size[axis]) / 2;
    }
}

static vxg_status deconvolve(vxg_job *job)
{
    const padded_processor *on = vxg_job_on_device(job) ? &padded_on_device : &padded_on_host;
    int64_t count = vxg_job_integer(job, "number_of_iterations");
    convolver self = {job, on, .transforms = 1 + 4 * count};
    if (!open_views(&self))
        return vxg_job_status(job);
    pad_as_itk_does(&self);
    if (!prepare(&self))
        return vxg_job_status(job);
    const vxg_view *observed = new_array(&self), *estimate = new_array(&self);
    if (!observed || !estimate)
        return vxg_job_status(job);
    on->pad(job, self.in, observed, &self.grid);
    on->pad(job, self.in, estimate, &self.grid);
    for (int64_t done = 0; done < count && vxg_job_status(job) == VXG_OK; done++) {
        apply_kernel(&self, CONVOLVE);
        on->combine(job, TAKE_RATIO, self.work, observed, &self.scale);
        apply_kernel(&self, CORRELATE);
        on->combine(job, CORRECT, self.work, estimate, &self.scale);
    }
    return store_work(&self);
}

#define DECONVOLUTION_PARAMETERS                                                                   \
    PARAMETERS({"number_of_iterations", VXG_INTEGER, 0, "1", "[0, 4294967295]",                    \
                .help = "More of them give more detail, and more noise."},                         \
               CONVOLUTION_PARAMETERS)

static const vxg_filter_type deconvolution_step = {
    FOURIER_FILTER,
    .name = "richardson_lucy_deconvolution",
    .help = "Undoes a blur by a kernel that has been checked.",
    .flags = VXG_MIXED_TYPES | VXG_MIXED_GRIDS | VXG_FUSES,
    .parameters = DECONVOLUTION_PARAMETERS,
    .generate_data = deconvolve,
    .gpu_generate_data = deconvolve,
};

static vxg_status build_deconvolution(vxg_job *job)
{
    return graft_convolving_step(job, &deconvolution_step);
}

const vxg_filter_type richardson_lucy_deconvolution_filter = {
    FOURIER_FILTER,
    .name = "richardson_lucy_deconvolution",
    .help = "Undoes a blur by the kernel image in1, for images without negative values. Integers "
            "are rounded to nearest and saturate.",
    .flags = VXG_MIXED_TYPES | VXG_MIXED_GRIDS,
    .parameters = DECONVOLUTION_PARAMETERS,
    .generate_pipeline = build_deconvolution,
    .example = "number_of_iterations=2",
    .tolerance = 1e-4,
};
