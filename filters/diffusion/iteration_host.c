#include "rows.h"

enum { STRETCH = 1024, VOXELS_IN_A_TASK = 1 << 16 };

static const row_functions *functions_for(const iteration *self)
{
    return self->to->type == VXG_F32 ? &diffusion_rows_f32 : &diffusion_rows_f64;
}

/* `count` voxels of a row from x on, and one more at each end, in the type of the arithmetic. */
static const void *load_stretch(const iteration *self, int64_t x, int64_t y, int64_t z,
                                int64_t count, double room[STRETCH + 2])
{
    const int64_t *size = self->box.image_size;
    int64_t row = (clamped(z, 0, size[2] - 1) * size[1] + clamped(y, 0, size[1] - 1)) * size[0];
    vxg_type real = self->to->type;
    size_t sample = vxg_type_size(real);
    if (self->from->type == real && x > 0 && x + count < size[0])
        return (const char *)self->from->read + (size_t)(row + x - 1) * sample;
    vxg_load(self->from, row + larger(x - 1, 0), 1, real, room);
    vxg_load(self->from, row + x, count, real, (char *)room + sample);
    vxg_load(self->from, row + smaller(x + count, size[0] - 1), 1, real,
             (char *)room + (size_t)(count + 1) * sample);
    return room;
}

static void sum_squared_gradients(void *data, int64_t task, void *scratch)
{
    const iteration *self = data;
    const int64_t *size = self->box.image_size;
    double(*room)[STRETCH + 2] = scratch, sum = 0;
    const void *inputs[9] = {0};
    window_row row = {.inputs = inputs};
    int64_t end = smaller((task + 1) * VOXELS_IN_A_TASK, self->from->samples);
    for (int64_t at = task * VOXELS_IN_A_TASK; at < end; at += row.length) {
        int64_t x = at % size[0], y = at / size[0] % size[1], z = at / size[0] / size[1];
        row.length = smaller(smaller(STRETCH, size[0] - x), end - at);
        for (int i = 3; i < 6; i++)
            inputs[i - 3] = inputs[i] = inputs[i + 3] =
                load_stretch(self, x, y + i - 4, z, row.length, room[i - 3]);
        if (self->is_volume) {
            inputs[1] = load_stretch(self, x, y, z - 1, row.length, room[3]);
            inputs[7] = load_stretch(self, x, y, z + 1, row.length, room[4]);
        }
        sum += functions_for(self)->sum_squared_gradients(self, &row);
    }
    ((double *)self->partial_sums->write)[task] = sum;
}

static void find_decay(iteration *self)
{
    if (measuring_scale(self->conductance->read, self->rule.turn) == 0)
        return;
    int64_t tasks = parts(self->from->samples, VOXELS_IN_A_TASK);
    if (!self->partial_sums)
        self->partial_sums = vxg_job_scratch(self->job, VXG_F64, tasks);
    if (vxg_job_parallel(self->job, tasks, sizeof(double[5][STRETCH + 2]), sum_squared_gradients,
                         self) != VXG_OK)
        return;
    double squares = 0;
    for (int64_t task = 0; task < tasks; task++)
        squares += ((const double *)self->partial_sums->read)[task];
    settle_conductance(self->conductance->write, &self->rule, squares);
}

static void take_step(const iteration *self)
{
    window_on_host(self->job, &self->box, self->from, self->to->type, functions_for(self)->step,
                   self);
}

const diffusion_processor diffusion_on_host = {find_decay, take_step};
