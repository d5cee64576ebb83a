/* Small radii take one pass over memory for x, y and z. Others take one for each axis. */
#include "picture.h"
#include "separable_tiling.h"

#include "kernels/smoothing/separable_axis.cu.h"
#include "kernels/smoothing/separable_tile.cu.h"

enum {
    WIDEST_RADIUS = 12,
    WIDEST_F64_RADIUS = 6,
    WIDEST_BEFORE_A_STENCIL = 6,
    WIDEST_MARGIN = 16,
    NARROWEST_ROW = 16,
    MOST_SHARED_BYTES = 64 << 10, /* that every card has */
    WARPS = 8
};

typedef struct launcher {
    vxg_job *job;
    const separable *filter;
    separable_arithmetic sums;
    const vxg_view *from, *to;
    bool is_last;
    const vxg_stencil *stencil; /* that the kernel runs too */
} launcher;

static vxg_kernel *begin_call(const launcher *self, const char *source, const char *name)
{
    vxg_kernel *kernel = vxg_job_kernel(self->job, source, name);
    bool is_large = self->from && self->from->samples > INT32_MAX / 2;
    vxg_define_type(kernel, "real", self->sums.real);
    vxg_define_type(kernel, "coordinate", is_large ? VXG_I64 : VXG_I32);
    vxg_define(kernel, "FINISH", self->is_last ? self->sums.finish : KEEP);
    vxg_pass_input(kernel, self->from);
    (self->stencil ? vxg_pass_stencil : vxg_pass_output)(kernel, self->to);
    vxg_pass_real(kernel, self->sums.operand);
    return kernel;
}

static bool fits_a_tile(const separable_pass *pass, vxg_type real)
{
    int64_t widest = larger(pass->radius[0], larger(pass->radius[1], pass->radius[2]));
    return widest <= (real == VXG_F32 ? WIDEST_RADIUS : WIDEST_F64_RADIUS) &&
           larger(pass->radius[0], 1) * pass->components <= WIDEST_MARGIN;
}

/* Passes the lists for so many axes. */
static void pass_taps(vxg_kernel *kernel, const launcher *self, size_t axes)
{
    _Static_assert(2 * WIDEST_RADIUS + 1 == MOST_PICTURE_TAPS, "both kernels take these lists");
    double precise[3][2 * WIDEST_RADIUS + 1] = {{1}, {1}, {1}};
    float single[3][2 * WIDEST_RADIUS + 1] = {{1}, {1}, {1}};
    for (int axis = 0; axis < 3; axis++) {
        int64_t radius = self->filter->radius[axis];
        for (int64_t tap = 0; radius > 0 && tap <= 2 * radius; tap++) {
            precise[axis][tap] = self->filter->taps[axis][tap];
            single[axis][tap] = (float)precise[axis][tap];
        }
    }
    if (self->sums.real == VXG_F32)
        vxg_pass_struct(kernel, single, axes * sizeof *single);
    else
        vxg_pass_struct(kernel, precise, axes * sizeof *precise);
}

static void launch_tiles(const launcher *self, const separable_pass *pass)
{
    tiling tiles =
        tiling_for(pass, self->sums.real, self->stencil, self->stencil ? &self->to->region : NULL);
    vxg_kernel *kernel =
        begin_call(self, separable_tile_cu, self->stencil ? "separable_stencil" : "separable_tile");
    vxg_define(kernel, "COMPONENTS", pass->components);
    vxg_define(kernel, "RADIUS_X", pass->radius[0]);
    vxg_define(kernel, "RADIUS_Y", pass->radius[1]);
    vxg_define(kernel, "RADIUS_Z", pass->radius[2]);
    vxg_define(kernel, "WIDEST_RADIUS", WIDEST_RADIUS);
    tiling_define(&tiles, pass, kernel);
    vxg_pass_struct(kernel, pass, sizeof *pass);
    pass_taps(kernel, self, 3);
    vxg_pass_struct(kernel, &tiles.results, sizeof tiles.results);
    vxg_launch(kernel, (int64_t[3]){tiles.blocks}, (int[3]){(int)tiles.threads},
               tiles.shared_bytes);
}

static void launch_axis(const launcher *self, const separable_pass *pass, int axis)
{
    separable_lines along = separable_lines_along(pass, axis);
    int run = self->sums.real == VXG_F32 ? 16 : 8;
    int64_t blocks = parts(along.inner * along.outer, 32) * parts(along.output_length, WARPS * run);
    vxg_kernel *kernel = begin_call(self, separable_axis_cu, "separable_axis");
    vxg_define(kernel, "RUN", run);
    vxg_define(kernel, "WARPS", WARPS);
    vxg_define(kernel, "TRANSPOSES", along.inner < NARROWEST_ROW);
    vxg_pass_view(kernel, separable_taps(self->job, self->filter, self->sums.real, axis));
    vxg_pass_struct(kernel, &along, sizeof along);
    vxg_launch(kernel, (int64_t[3]){blocks}, (int[3]){32, WARPS}, 0);
}

static bool launch_picture(const launcher *self, const vxg_view *out)
{
    int64_t taps[VXG_AXES];
    for (int axis = 0; axis < VXG_AXES; axis++)
        taps[axis] = 2 * self->filter->radius[axis] + 1;
    picture flat = {
        window_between(self->from, out, taps, self->filter->radius, ZERO_FLUX_NEUMANN_PAD), taps[0],
        self->sums.real, self->sums.finish};
    if (!picture_suits(&flat))
        return false;
    vxg_kernel *kernel = picture_kernel(&flat, self->job, "separable_picture");
    vxg_pass_input(kernel, self->from);
    vxg_pass_output(kernel, out);
    vxg_pass_real(kernel, self->sums.operand);
    pass_taps(kernel, self, 2);
    picture_launch(&flat, kernel, out->type);
    return true;
}

void separable_take_stencil(vxg_job *job)
{
    const int64_t *radius = ((const separable *)vxg_job_state(job))->radius;
    const vxg_info *in = vxg_job_input_info(job, 0);
    bool is_large_picture = in->size[2] == 1 && in->size[0] * in->size[1] >= FEWEST_PICTURE_SAMPLES;
    if (in->components == 1 && !is_large_picture && radius[3] == 0 &&
        larger(radius[0], larger(radius[1], radius[2])) <= WIDEST_BEFORE_A_STENCIL)
        vxg_job_take_stencil(job, (int64_t[VXG_AXES]){2, 2, 2, 0});
}

/* The job's stencil, unless its slices would not fit. The engine then runs it. */
static const vxg_stencil *stencil_to_run(const launcher *self, const vxg_view *out)
{
    const vxg_stencil *stencil = vxg_job_stencil(self->job);
    separable_pass pass = separable_whole_pass(self->filter, self->from, out);
    size_t bytes =
        stencil ? tiling_for(&pass, self->sums.real, stencil, &out->region).shared_bytes : 0;
    return bytes <= MOST_SHARED_BYTES ? stencil : NULL;
}

vxg_status separable_on_device(vxg_job *job)
{
    const separable *filter = vxg_job_state(job);
    const vxg_view *in = vxg_job_input(job, 0, VXG_ANY_TYPE),
                   *out = vxg_job_output(job, 0, VXG_ANY_TYPE);
    if (!in || !out)
        return vxg_job_status(job);
    if (vxg_job_wants_general(job))
        return separable_in_general(job, in, out);
    launcher self = {job, filter, separable_arithmetic_for(filter, in->type, out->type),
                     .from = in};
    self.stencil = stencil_to_run(&self, out);
    if (!self.stencil && launch_picture(&self, out))
        return vxg_job_status(job);
    separable_pass whole = separable_whole_pass(filter, in, out);
    bool is_tiled = fits_a_tile(&whole, self.sums.real);
    int final = VXG_AXES - 1;
    while (final > 0 && filter->radius[final] == 0)
        final--;

    /* Later passes are no larger than the first, so two buffers serve them in turn. */
    const vxg_view *buffers[2] = {NULL, NULL};
    for (int first = 0, last, turn = 0; first <= final; first = last + 1) {
        last = is_tiled && first == 0 ? 2 : first;
        if (last == first && first < final && filter->radius[first] == 0)
            continue;
        separable_pass pass = separable_part(&whole, first, last);
        if (last < final && !buffers[turn])
            buffers[turn] = vxg_job_scratch(job, self.sums.real, separable_output_samples(&pass));
        self.to = last < final ? buffers[turn] : out;
        self.is_last = last >= final;
        if (last > first)
            launch_tiles(&self, &pass);
        else
            launch_axis(&self, &pass, first);
        self.from = self.to;
        turn = !turn;
    }
    return vxg_job_status(job);
}
