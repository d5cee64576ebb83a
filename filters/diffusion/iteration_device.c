#include "iteration.h"

#include "kernels/diffusion/diffusion.cu.h"
#include "kernels/diffusion/diffusion_decay.cu.h"

enum { THREADS = 128, LONGEST_MARCH = 32, ENOUGH_BLOCKS = 2048 };

typedef struct tiling {
    int threads[3], rows, depth, march;
    int64_t blocks[3];
} tiling;

static tiling tiling_for(const iteration *self)
{
    const int64_t *size = self->box.output_size;
    bool is_line = self->box.image_size[1] == 1;
    tiling made = {.threads = {is_line ? THREADS : THREADS / 2, is_line ? 1 : 2},
                   .rows = is_line                                        ? 1
                           : self->is_volume || self->to->type == VXG_F64 ? 4
                                                                          : 8,
                   .depth = self->is_volume ? 4 : 1};
    int64_t tiles =
        parts(size[0], made.threads[0]) * parts(size[1], (int64_t)made.threads[1] * made.rows);
    int64_t march = smaller(parts(size[2], parts(ENOUGH_BLOCKS, tiles)), LONGEST_MARCH);
    made.march = (int)parts(march, made.depth) * made.depth;
    made.blocks[0] = tiles * parts(size[2], made.march);
    return made;
}

static void launch(vxg_kernel *kernel, const iteration *self, diffusion_scheme scheme)
{
    tiling tiles = tiling_for(self);
    bool is_large = self->from->samples > INT32_MAX / 2;
    vxg_define_type(kernel, "real", self->to->type);
    vxg_define_type(kernel, "coordinate", is_large ? VXG_I64 : VXG_I32);
    vxg_define_type(kernel, "offset", is_large ? VXG_U64 : VXG_U32);
    vxg_define(kernel, "SCHEME", scheme);
    vxg_define(kernel, "IS_VOLUME", self->is_volume);
    vxg_define(kernel, "ROWS", tiles.rows);
    vxg_define(kernel, "DEPTH", tiles.depth);
    vxg_define(kernel, "PREFETCHED", 2);
    vxg_pass_struct(kernel, &self->box, sizeof self->box);
    vxg_pass_struct(kernel, &self->step, sizeof self->step);
    vxg_pass_integer(kernel, tiles.march);
    vxg_launch(kernel, tiles.blocks, tiles.threads, 0);
}

static void find_decay(iteration *self)
{
    int64_t blocks = tiling_for(self).blocks[0];
    if (!self->partial_sums)
        self->partial_sums = vxg_job_scratch(self->job, VXG_F64, blocks);
    vxg_kernel *kernel = vxg_job_kernel(self->job, diffusion_cu, "sum_squared_gradients");
    vxg_pass_view(kernel, self->from);
    vxg_pass_view(kernel, self->partial_sums);
    vxg_pass_view(kernel, self->conductance);
    vxg_pass_integer(kernel, self->rule.turn);
    launch(kernel, self, UNCHANGED);

    kernel = vxg_job_kernel(self->job, diffusion_decay_cu, "find_decay");
    vxg_pass_view(kernel, self->partial_sums);
    vxg_pass_integer(kernel, blocks);
    vxg_pass_struct(kernel, &self->rule, sizeof self->rule);
    vxg_pass_view(kernel, self->conductance);
    vxg_launch(kernel, (int64_t[3]){1}, (int[3]){512}, 0);
}

static void take_step(const iteration *self)
{
    vxg_kernel *kernel = vxg_job_kernel(self->job, diffusion_cu, "take_step");
    vxg_pass_view(kernel, self->from);
    vxg_pass_view(kernel, self->to);
    vxg_pass_view(kernel, self->conductance);
    launch(kernel, self, self->scheme);
}

const diffusion_processor diffusion_on_device = {find_decay, take_step};
