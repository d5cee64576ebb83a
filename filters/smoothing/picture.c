#include "picture.h"

#include "kernels/smoothing/picture.cu.h"

/* Measured on an H100. A smaller image is done sooner by tiles, whose threads take one step. */
enum { THREADS = 128, MOST_ROWS = 128, NARROWEST = 1024 };
enum { FEW_REGISTERS = 96, MOST_REGISTERS = 128 };

/* The registers that a thread's line and sums take. */
static int64_t registers(const picture *self, int64_t width)
{
    const int64_t *taps = self->box.size;
    int64_t sums = parts(taps[0], self->taps_in_a_part) * taps[1] * width;
    return ((taps[0] - 1) * self->box.components + sums) * (int64_t)vxg_type_size(self->real) / 4;
}

bool picture_suits(const picture *self)
{
    const window *box = &self->box;
    const int64_t *size = box->output_size, *input = box->input_size, *taps = box->size;
    int64_t width = size[0] * box->components;
    for (int axis = 2; axis < VXG_AXES; axis++)
        if (box->image_size[axis] > 1 || taps[axis] > 1)
            return false;
    return larger(taps[0], taps[1]) <= MOST_PICTURE_TAPS && registers(self, 4) <= MOST_REGISTERS &&
           width >= NARROWEST && width * size[1] >= FEWEST_PICTURE_SAMPLES &&
           larger(input[0] * box->components, size[1]) < INT32_MAX / 2;
}

vxg_kernel *picture_kernel(const picture *self, vxg_job *job, const char *name)
{
    vxg_kernel *kernel = vxg_job_kernel(job, picture_cu, name);
    vxg_define_type(kernel, "real", self->real);
    vxg_define(kernel, "FINISH", self->finish);
    return kernel;
}

vxg_status picture_launch(const picture *self, vxg_kernel *kernel, vxg_type output)
{
    const window *box = &self->box;
    int64_t samples = box->output_size[0] * box->components, height = box->output_size[1];
    bool takes_eight =
        vxg_type_size(output) <= 2 && registers(self, 8) <= FEW_REGISTERS && samples % 8 != 4;
    int64_t width = takes_eight ? 8 : 4, across = parts(samples, THREADS * width);
    int64_t packet = box->input_size[0] * box->components % 4 == 0 ? 4 : 1;
    int64_t first = (box->start[0] - box->input_index[0]) * box->components;
    /* Each block starts with rows that give no output. */
    int64_t blocks = box->size[1] > 12 ? 1024 : 2048;
    int64_t rows = clamped(height * across / blocks, larger(8, 2 * box->size[1]), MOST_ROWS);
    vxg_define(kernel, "COMPONENTS", box->components);
    vxg_define(kernel, "TAPS_X", box->size[0]);
    vxg_define(kernel, "TAPS_Y", box->size[1]);
    vxg_define(kernel, "TAPS_IN_A_PART", self->taps_in_a_part);
    vxg_define(kernel, "MOST_TAPS", MOST_PICTURE_TAPS);
    vxg_define(kernel, "THREADS", THREADS);
    vxg_define(kernel, "MOST_ROWS", MOST_ROWS);
    vxg_define(kernel, "WIDTH", width);
    vxg_define(kernel, "PACKET", packet);
    vxg_define(kernel, "SKEW", (first % packet + packet) % packet);
    vxg_define(kernel, "IS_ALIGNED", samples % width == 0);
    vxg_define(kernel, "PADS_WITH_ZERO", box->boundary == ZERO_PAD);
    vxg_pass_struct(kernel, box, sizeof *box);
    vxg_pass_integer(kernel, rows);
    return vxg_launch(kernel, (int64_t[3]){across * parts(height, rows)}, (int[3]){THREADS}, 0);
}
