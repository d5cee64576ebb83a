/* Convolution with a second image, whose geometry is ignored. For a kernel k of length K,
 * out(i) is the sum of k(j) u(i + floor(K / 2) - j).
 *
 * A large kernel is cut into parts whose sums fit a GPU's registers, and each part takes one pass.
 * Both processors take the same parts and the same order of taps, and so give the same bits. */
#include "convolving.h"
#include "picture.h"
#include "weighted_sum.h"

#include "kernels/smoothing/convolution.cu.h"
#include "kernels/smoothing/convolution.h"
#include "kernels/smoothing/convolution_general.cu.h"

enum { MOST_TAPS = 256, MOST_ALONG_Z = 5, MOST_ALONG_Y = 16, WIDEST_MARGIN = 16 };

/* ---- Passes ---- */

typedef struct pass {
    vxg_job *job;
    vxg_type real;
    const vxg_view *in, *kernel, *to;
    const vxg_view *earlier; /* the sums of the parts before this one, if `continues` */
    const vxg_view *kernel_sum;
    bool continues;
    int finish;
    window box;
    kernel_part part;
    double taps[MOST_TAPS]; /* on the host */
} pass;

typedef void pass_function(pass *self);
static pass_function pass_on_device;

/* Parts of nearly one size, so that few kernels are compiled. */
static void size_parts(const pass *self, int64_t size[VXG_AXES], int64_t count[VXG_AXES])
{
    int64_t most[VXG_AXES] = {1 + (WIDEST_MARGIN - 1) / self->in->info->components, MOST_ALONG_Y,
                              MOST_ALONG_Z, 1};
    for (int64_t axis = 0, taps = 1; axis < VXG_AXES; taps *= size[axis++]) {
        int64_t whole = self->part.kernel_size[axis];
        size[axis] = parts(whole, parts(whole, smaller(most[axis], MOST_TAPS / taps)));
        count[axis] = parts(whole, size[axis]);
    }
}

/* On the device, a large picture takes all parts of a row of taps in one pass. */
static vxg_status convolve_picture(const pass *self, const picture *flat, const vxg_view *out)
{
    vxg_kernel *kernel = picture_kernel(flat, self->job, "convolve_picture");
    vxg_pass_input(kernel, self->in);
    vxg_pass_input(kernel, self->kernel);
    vxg_pass_output(kernel, out);
    vxg_pass_view(kernel, self->kernel_sum);
    return picture_launch(flat, kernel, out->type);
}

static vxg_status convolve(vxg_job *job, kernel_summing *sum_kernel, pass_function *run_pass)
{
    pass self = {job, .in = vxg_job_input(job, 0, VXG_ANY_TYPE),
                 .kernel = vxg_job_input(job, 1, VXG_ANY_TYPE)};
    const vxg_view *out = vxg_job_output(job, 0, VXG_ANY_TYPE);
    if (!self.in || !self.kernel || !out)
        return vxg_job_status(job);
    bool normalizes = vxg_job_integer(job, "normalize");
    int64_t size[VXG_AXES], count[VXG_AXES], before[VXG_AXES];
    for (int axis = 0; axis < VXG_AXES; axis++)
        self.part.kernel_size[axis] = self.kernel->info->size[axis];
    size_parts(&self, size, count);
    taps_before(job, before);
    window whole = window_between(self.in, out, self.part.kernel_size, before,
                                  (int)vxg_job_integer(job, "boundary_condition"));
    int64_t passes = count[0] * count[1] * count[2] * count[3];
    int finish = (normalizes ? DIVIDE : KEEP) | (vxg_type_is_integer(out->type) ? ROUND : KEEP);
    self.real = vxg_stencil_type(self.in->type, out->type);
    self.kernel_sum = vxg_job_scratch(job, self.real, 1);
    if (normalizes)
        sum_kernel(job, self.kernel, self.kernel_sum);
    picture flat = {whole, size[0], self.real, finish};
    if (run_pass == pass_on_device && passes == count[0] && picture_suits(&flat))
        return convolve_picture(&self, &flat, out);

    self.earlier = passes > 1 ? vxg_job_scratch(job, self.real, out->samples) : self.kernel_sum;
    for (int64_t number = 0; number < passes && vxg_job_status(job) == VXG_OK; number++) {
        self.box = whole;
        for (int64_t axis = 0, rest = number; axis < VXG_AXES; rest /= count[axis++]) {
            int64_t first = self.part.first[axis] = rest % count[axis] * size[axis];
            self.box.start[axis] += first;
            self.box.size[axis] = smaller(size[axis], whole.size[axis] - first);
        }
        self.continues = number > 0;
        self.finish = number == passes - 1 ? finish : KEEP;
        self.to = number == passes - 1 ? out : self.earlier;
        run_pass(&self);
    }
    return vxg_job_status(job);
}

/* ---- On the host ---- */

static double load_tap(const pass *self, int64_t offset)
{
    double tap = 0;
    vxg_load(self->kernel, offset, 1, VXG_F64, &tap);
    return self->real == VXG_F32 ? (float)tap : tap;
}

static void convolve_row(const void *data, const window_row *row)
{
    const pass *self = data;
    const int64_t *size = self->box.size;
    size_t sample = vxg_type_size(self->real), voxel = sample * (size_t)self->box.components;
    const void *inputs[MOST_TAPS];
    int64_t count = 0;
    for (int64_t line = 0; line < size[1] * size[2]; line++)
        for (int64_t x = 0; x < size[0]; x++)
            inputs[count++] = (const char *)row->inputs[line] + (size_t)x * voxel;
    void *sums = row->lines[0];
    weighted_sum(self->real, sums, inputs, self->taps, count, row->length);
    if (self->continues) {
        const void *both[] = {(const char *)self->earlier->read + (size_t)row->offset * sample,
                              sums};
        sums = row->lines[1];
        weighted_sum(self->real, sums, both, (double[]){1, 1}, 2, row->length);
    }
    double divisor = 1;
    if (self->finish & DIVIDE)
        vxg_load(self->kernel_sum, 0, 1, VXG_F64, &divisor);
    finish_sums(self->real, sums, row->length, self->finish, divisor);
    vxg_store(self->to, row->offset, row->length, self->real, sums);
}

static void pass_on_host(pass *self)
{
    const int64_t *size = self->box.size;
    for (int64_t i = 0; i < size[0] * size[1] * size[2]; i++)
        self->taps[i] = load_tap(self, tap_offset(&self->part, i % size[0], i / size[0] % size[1],
                                                  i / size[0] / size[1]));
    window_on_host(self->job, &self->box, self->in, self->real, convolve_row, self);
}

static vxg_status generate_data(vxg_job *job)
{
    return convolve(job, sum_kernel_on_host, pass_on_host);
}

/* ---- On the device ---- */

enum { TILE_X = 64, TILE_Y = 16, ROWS = 2, ENOUGH_BLOCKS = 1024 };

static void pass_on_device(pass *self)
{
    const int64_t *taps = self->box.size, *size = self->box.output_size;
    int64_t width = size[0] * self->box.components;
    int64_t tiles = parts(width, TILE_X) * parts(size[1], TILE_Y) * size[3];
    /* Each block starts with taps[2] - 1 slices that give no output. */
    int64_t slices = larger(parts(size[2], parts(ENOUGH_BLOCKS, tiles)), 2 * taps[2]);
    bool is_large = larger(self->in->samples, self->to->samples) > INT32_MAX / 2;

    vxg_kernel *kernel = vxg_job_kernel(self->job, convolution_cu, "convolve");
    vxg_define_type(kernel, "real", self->real);
    vxg_define_type(kernel, "coordinate", is_large ? VXG_I64 : VXG_I32);
    vxg_define(kernel, "COMPONENTS", self->box.components);
    vxg_define(kernel, "TAPS_X", taps[0]);
    vxg_define(kernel, "TAPS_Y", taps[1]);
    vxg_define(kernel, "TAPS_Z", taps[2]);
    vxg_define(kernel, "TILE_X", TILE_X);
    vxg_define(kernel, "TILE_Y", TILE_Y);
    vxg_define(kernel, "ROWS", ROWS);
    vxg_define(kernel, "STORED_AT_ONCE", width % 4 == 0 ? 4 : 1);
    vxg_define(kernel, "PADS_WITH_ZERO", self->box.boundary == ZERO_PAD);
    vxg_define(kernel, "CONTINUES", self->continues);
    vxg_define(kernel, "FINISH", self->finish);
    vxg_pass_input(kernel, self->in);
    vxg_pass_input(kernel, self->kernel);
    vxg_pass_output(kernel, self->to);
    vxg_pass_view(kernel, self->earlier);
    vxg_pass_view(kernel, self->kernel_sum);
    vxg_pass_struct(kernel, &self->box, sizeof self->box);
    vxg_pass_struct(kernel, &self->part, sizeof self->part);
    vxg_pass_integer(kernel, slices);
    vxg_launch(kernel, (int64_t[3]){tiles * parts(size[2], slices)},
               (int[3]){TILE_X / 4 * TILE_Y / ROWS}, 0);
}

static void general_pass(pass *self)
{
    const vxg_view *out = vxg_job_output(self->job, 0, VXG_ANY_TYPE);
    vxg_kernel *kernel = vxg_job_kernel(self->job, convolution_general_cu, "convolve_general");
    vxg_define_type(kernel, "real", self->real);
    vxg_define(kernel, "MOST_TAPS", MOST_TAPS);
    vxg_pass_input(kernel, self->in);
    vxg_pass_input(kernel, self->kernel);
    vxg_pass_output(kernel, out);
    vxg_pass_view(kernel, self->earlier);
    vxg_pass_view(kernel, self->kernel_sum);
    vxg_pass_struct(kernel, &self->box, sizeof self->box);
    vxg_pass_struct(kernel, &self->part, sizeof self->part);
    vxg_pass_integer(kernel, self->continues);
    vxg_pass_integer(kernel, self->to == out);
    vxg_pass_integer(kernel, self->finish);
    vxg_launch_over(kernel, self->to->samples);
}

static vxg_status gpu_generate_data(vxg_job *job)
{
    return convolve(job, sum_kernel_on_device,
                    vxg_job_wants_general(job) ? general_pass : pass_on_device);
}

#define CONVOLUTION                                                                                \
    .struct_size = sizeof(vxg_filter_type), .name = "convolution",                                 \
    .help = "Convolves with the kernel image in1; for a large one, fft_convolution is faster. "    \
            "Integers are rounded to nearest and saturate.",                                       \
    .inputs = 2, .outputs = 1, .parameters = PARAMETERS(CONVOLUTION_PARAMETERS),                   \
    .generate_output_information = convolved_information

static const vxg_filter_type convolution_step = {
    CONVOLUTION,
    .flags = VXG_VECTORS | VXG_MIXED_TYPES | VXG_MIXED_GRIDS | VXG_FUSES | VXG_REPEATABLE,
    .generate_input_requested_region = request_under_kernel,
    .generate_data = generate_data,
    .gpu_generate_data = gpu_generate_data,
};

static vxg_status generate_pipeline(vxg_job *job)
{
    return graft_convolving_step(job, &convolution_step);
}

const vxg_filter_type convolution_filter = {
    CONVOLUTION,
    .flags = VXG_VECTORS | VXG_MIXED_TYPES | VXG_MIXED_GRIDS,
    .generate_pipeline = generate_pipeline,
    .example = SMALL_KERNEL "\nin1=@kernel , @in1 ! shrink shrink_factors=3 name=kernel",
};
