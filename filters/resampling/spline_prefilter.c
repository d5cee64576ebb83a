/* Turns samples into the coefficients of their B-spline, for one axis and one pole. Unser's
 * recursive filter would tie each coefficient to a whole line. Its response falls below the last
 * bit within a few voxels, though, so a convolution gives the same numbers and can be done in
 * pieces. */
#include "lookup.h"

#include "kernels/resampling/spline_prefilter.cu.h"

#include <math.h>

enum { F32_RADIUS = 15, F64_RADIUS = 28, RUN = 16, THREADS = 128, COLUMNS = 128, ROWS = 256 };
/* A card's threads take whole lines if there are this many, and else shorter segments. */
enum { ENOUGH_THREADS = 1 << 18 };

static int radius_of(vxg_job *job)
{
    return vxg_job_output_info(job, 0)->type == VXG_F32 ? F32_RADIUS : F64_RADIUS;
}

static vxg_status generate_input_requested_region(vxg_job *job)
{
    int64_t radius[VXG_AXES] = {0};
    radius[0] = vxg_job_integer(job, "rows_first") ? radius_of(job) : 0;
    radius[vxg_job_integer(job, "axis")] = radius_of(job);
    return vxg_job_request_around(job, 0, radius);
}

typedef struct filtering {
    const vxg_view *in, *out;
    prefilter_pass pass;
    int radius;
    int64_t columns;
} filtering;

/* Up to the axis, a pass gives the output's sizes, and beyond it the input's. */
static filtering filtering_along(vxg_job *job, int64_t axis, const vxg_view *in,
                                 const vxg_view *out)
{
    int64_t inner = in->info->components, outer = 1;
    for (int other = 0; other < VXG_AXES; other++) {
        inner *= other < axis ? out->region.size[other] : 1;
        outer *= other > axis ? in->region.size[other] : 1;
    }
    const double pole = vxg_job_real(job, "pole");
    return (filtering){in,
                       out,
                       {inner, outer, (int)in->region.size[axis], (int)out->region.size[axis],
                        (int)(out->region.index[axis] - in->region.index[axis]), pole,
                        (1 - pole) / (1 + pole)},
                       radius_of(job),
                       smaller(inner, COLUMNS)};
}

/* Without rows_first, `rows` is the same as `work`. */
static bool begin(vxg_job *job, filtering *rows, filtering *work)
{
    const vxg_view *in = vxg_job_input(job, 0, VXG_ANY_TYPE);
    const vxg_view *out = vxg_job_output(job, 0, VXG_ANY_TYPE);
    if (!in || !out)
        return false;
    *work = filtering_along(job, vxg_job_integer(job, "axis"), in, out);
    *rows = vxg_job_integer(job, "rows_first") ? filtering_along(job, 0, in, out) : *work;
    return true;
}

/* The results replace the first `count` values, which no later result needs. */
VXG_VECTORIZED static void convolve(double *values, int64_t count, int64_t stride, int radius,
                                    double pole, double gain)
{
    enum { LANES = 32 };
    for (int64_t first = 0; first < count; first += LANES) {
        const double *centre = values + first + radius * stride;
        double sums[LANES] = {0};
        for (int64_t j = radius * stride; j > 0; j -= stride) {
            const double *before = centre - j, *after = centre + j;
#pragma GCC unroll 32
            for (int i = 0; i < LANES; i++)
                sums[i] = (sums[i] + (before[i] + after[i])) * pole;
        }
#pragma GCC unroll 32
        for (int i = 0; i < LANES; i++)
            sums[i] = (sums[i] + centre[i]) * gain;
#pragma GCC unroll 32
        for (int i = 0; i < LANES; i++)
            values[first + i] = sums[i];
    }
}

static void filter_block(void *data, int64_t task, void *scratch)
{
    const filtering *work = data;
    const prefilter_pass *pass = &work->pass;
    int64_t across = parts(pass->inner, work->columns), along = parts(pass->output_length, ROWS);
    int64_t column = task % across * work->columns, line = task / across / along;
    int64_t width = smaller(work->columns, pass->inner - column);
    int first = (int)(task / across % along * ROWS);
    int rows = (int)smaller(ROWS, pass->output_length - first), needed = rows + 2 * work->radius;
    bool is_packed = width == pass->inner;
    double *values = scratch;

    for (int row = 0, run; row < needed; row += run) {
        int wanted = pass->shift + first + row - work->radius;
        int index = reflected(wanted, pass->input_length - 1);
        run = is_packed && index == wanted ? (int)smaller(needed - row, pass->input_length - index)
                                           : 1;
        vxg_load(work->in, (line * pass->input_length + index) * pass->inner + column, run * width,
                 VXG_F64, values + row * width);
    }
    convolve(values, rows * width, width, work->radius, pass->pole, pass->gain);
    for (int row = 0, run = is_packed ? rows : 1; row < rows; row += run)
        vxg_store(work->out, (line * pass->output_length + first + row) * pass->inner + column,
                  run * width, VXG_F64, values + row * width);
}

static vxg_status filter_on_host(vxg_job *job, filtering *work)
{
    const prefilter_pass *pass = &work->pass;
    int64_t tasks = parts(pass->inner, work->columns) * parts(pass->output_length, ROWS);
    /* A spare row takes the last lanes of `convolve`. */
    return vxg_job_parallel(job, tasks * pass->outer,
                            sizeof(double) * COLUMNS * (ROWS + 2 * F64_RADIUS + 1), filter_block,
                            work);
}

static vxg_status generate_data(vxg_job *job)
{
    filtering rows, work;
    if (!begin(job, &rows, &work))
        return vxg_job_status(job);
    if (vxg_job_integer(job, "rows_first")) {
        work.in = rows.out =
            vxg_job_scratch(job, VXG_F32, rows.pass.outer * rows.pass.output_length);
        if (!rows.out || filter_on_host(job, &rows) != VXG_OK)
            return vxg_job_status(job);
    }
    return filter_on_host(job, &work);
}

static vxg_status gpu_generate_data(vxg_job *job)
{
    filtering rows, work;
    if (!begin(job, &rows, &work))
        return vxg_job_status(job);
    const prefilter_pass *pass = &work.pass;
    bool rows_first = vxg_job_integer(job, "rows_first"),
         is_contiguous = !rows_first && pass->inner == 1;
    int64_t lines =
        (rows_first ? parts(pass->inner, THREADS) * THREADS : pass->inner) * pass->outer;
    int64_t segment =
        is_contiguous ? RUN
                      : parts(parts(pass->output_length, parts(ENOUGH_THREADS, lines)), RUN) * RUN;
    int64_t threads = lines * parts(pass->output_length, segment);

    vxg_kernel *kernel = vxg_job_kernel(job, spline_prefilter_cu, "prefilter");
    vxg_define(kernel, "RADIUS", work.radius);
    vxg_define(kernel, "RUN", RUN);
    vxg_define(kernel, "THREADS", THREADS);
    vxg_define(kernel, "ROWS_FIRST", rows_first);
    vxg_define(kernel, "IS_CONTIGUOUS", is_contiguous);
    vxg_define(kernel, "IS_SHORT",
               vxg_job_wants_general(job) ||
                   smaller(pass->input_length, rows.pass.input_length) <= work.radius + RUN);
    vxg_define_type(kernel, "coordinate",
                    larger(work.in->samples, threads) > INT32_MAX / 2 ? VXG_I64 : VXG_U32);
    vxg_pass_input(kernel, work.in);
    vxg_pass_output(kernel, work.out);
    vxg_pass_struct(kernel, pass, sizeof *pass);
    vxg_pass_struct(kernel, &rows.pass, sizeof rows.pass);
    vxg_pass_integer(kernel, segment);
    vxg_pass_integer(kernel, threads);
    return vxg_launch(kernel, (int64_t[3]){parts(threads, THREADS)}, (int[3]){THREADS}, 0);
}

static const vxg_filter_type spline_prefilter = {
    .struct_size = sizeof(vxg_filter_type),
    .name = "spline_prefilter",
    .help = "The coefficients of a B-spline along one axis.",
    .inputs = 1,
    .outputs = 1,
    .flags = VXG_VECTORS,
    .parameters = PARAMETERS({"axis", VXG_INTEGER, .range = "[0, 3]", .help = "The axis."},
                             {"pole", VXG_REAL, .help = "Of the recursive filter."},
                             {"rows_first", VXG_BOOLEAN, 0, "0",
                              .help = "With axis 1 of f32 scalars: filters along axis 0 before."},
                             OUTPUT_PIXEL_TYPE),
    .generate_input_requested_region = generate_input_requested_region,
    .generate_data = generate_data,
    .gpu_generate_data = gpu_generate_data,
};

int spline_poles(int order, double poles[2])
{
    /* pole + 1 / pole, from the sampled spline's values */
    const double sums[HIGHEST_ORDER + 1][2] = {[2] = {-6},
                                               [4] = {sqrt(1216) - 38, -sqrt(1216) - 38},
                                               [5] = {sqrt(105) - 13, -sqrt(105) - 13}};
    for (int i = 0; i < order / 2; i++)
        poles[i] = order == 3 ? SPLINE_POLE
                              : 2 / (sums[order][i] - sqrt(sums[order][i] * sums[order][i] - 4));
    return order / 2;
}

vxg_filter *add_spline_prefilters(vxg_job *job, vxg_filter *image, int axes, int order,
                                  vxg_type real)
{
    double poles[2];
    const int count = spline_poles(order, poles);
    real = order == 3 ? real : VXG_F64;
    /* A card filters along x and y in one pass, where its registers allow. */
    const vxg_info *in = vxg_job_input_info(job, 0);
    const bool joins_rows = axes > 1 && in->components == 1 && real == VXG_F32;
    for (int pass = joins_rows; pass < axes * count; pass++) {
        image = vxg_add_type(vxg_job_pipeline(job), &spline_prefilter, image);
        vxg_set_integer(image, "axis", pass / count);
        vxg_set_real(image, "pole", poles[pass % count]);
        vxg_set_integer(image, "rows_first", joins_rows && pass == 1);
        vxg_set_integer(image, "output_pixel_type", real);
    }
    return image;
}
