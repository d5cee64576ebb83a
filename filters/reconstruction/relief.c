#include "reconstruction/relief.h"

#include "kernels/reconstruction/keys.cu.h"

#include <inttypes.h>

enum { KEYS_IN_A_TASK = 1 << 14 };

int64_t most_relief_voxels = INT32_MAX;

vxg_status check_relief_size(vxg_job *job)
{
    int64_t voxels = vxg_info_samples(vxg_job_input_info(job, 0));
    if (voxels <= most_relief_voxels)
        return VXG_OK;
    return vxg_fail(VXG_ERROR_UNSUPPORTED,
                    "in0 has %" PRId64 " voxels, and this filter takes at most %" PRId64, voxels,
                    most_relief_voxels);
}

vxg_status check_seed(vxg_job *job, const char *parameter)
{
    const vxg_info *info = vxg_job_input_info(job, 0);
    int64_t seed[VXG_AXES];
    ENSURE(vxg_job_integers(job, parameter, info->dimension, seed));
    for (int axis = 0; axis < info->dimension; axis++)
        if (seed[axis] >= info->size[axis])
            return vxg_fail(VXG_ERROR_ARGUMENT,
                            "%s lies outside the image: its %c is %" PRId64
                            ", and the last is %" PRId64 ". A seed is a voxel's index, x first",
                            parameter, "xyzt"[axis], seed[axis], info -> size[axis] - 1);
    return VXG_OK;
}

int64_t seed_offset(vxg_job *job, const char *parameter)
{
    const vxg_info *info = vxg_job_input_info(job, 0);
    int64_t seed[VXG_AXES] = {0}, offset = 0;
    vxg_job_integers(job, parameter, info->dimension, seed);
    for (int axis = info->dimension - 1; axis >= 0; axis--)
        offset = offset * info->size[axis] + seed[axis];
    return offset;
}

relief_grid grid_of(vxg_job *job, bool is_fully_connected)
{
    const vxg_info *info = vxg_job_input_info(job, 0);
    relief_grid grid = {.voxels = (uint32_t)vxg_info_samples(info)};
    int cells = 1;
    for (int axis = 0; axis < info->dimension; axis++) {
        if (info->size[axis] > 1) {
            grid.size[grid.dimension++] = (uint32_t)info->size[axis];
            cells *= 3;
        }
    }
    for (int cell = 0; cell < cells; cell++) {
        int64_t offset = 0, stride = 1;
        unsigned barriers = 0;
        for (int axis = 0, rest = cell; axis < grid.dimension; axis++, rest /= 3) {
            offset += (rest % 3 - 1) * stride;
            barriers |= (unsigned)((rest % 3 == 0) | (rest % 3 == 2) << 1) << 2 * axis;
            stride *= grid.size[axis];
        }
        if (barriers && (is_fully_connected || __builtin_popcount(barriers) == 1)) {
            grid.offsets[grid.neighbours] = (int32_t)offset;
            grid.barriers[grid.neighbours++] = (uint8_t)barriers;
        }
    }
    return grid;
}

void *scratch_memory(vxg_job *job, vxg_type type, int64_t count)
{
    const vxg_view *view = vxg_job_scratch(job, type, count);
    return view ? view->write : NULL;
}

/* ---- Keys ---- */

static vxg_type carrier_of(vxg_type type)
{
    return vxg_type_size(type) >= 4 ? type : vxg_type_lowest(type) < 0 ? VXG_I32 : VXG_U32;
}

key_code code_of(vxg_type type, vxg_order order)
{
    uint64_t all = vxg_type_size(type) == 8 ? UINT64_MAX : UINT32_MAX;
    return (key_code){.all = all,
                      .flip = order == VXG_FALLING ? all : 0,
                      .sign = vxg_type_lowest(type) < 0 ? all / 2 + 1 : 0,
                      .infinity = type == VXG_F32   ? UINT64_C(0xFF) << 23
                                  : type == VXG_F64 ? UINT64_C(0x7FF) << 52
                                                    : 0};
}

uint64_t last_key(vxg_type type, const key_code *code)
{
    double last = code->flip ? vxg_type_lowest(type) : vxg_type_highest(type);
    if (code->infinity)
        return key_of_real(code, last);
    return vxg_type_size(type) >= 4 ? code->all
                                    : encoded(code, (uint64_t)(int64_t)last & code->all);
}

typedef struct conversion {
    const vxg_view *image, *keys;
    key_code code;
} conversion;

VXG_VECTORIZED static void encode_chunk(void *data, int64_t task, void *scratch)
{
    (void)scratch;
    const conversion self = *(const conversion *)data;
    int64_t first = task * KEYS_IN_A_TASK,
            end = smaller(first + KEYS_IN_A_TASK, self.keys->samples);
    uint32_t *narrow = self.keys->write;
    uint64_t *wide = self.keys->write;
    bool is_wide = self.keys->type == VXG_U64;
    vxg_load(self.image, first, end - first, carrier_of(self.image->type),
             is_wide ? (void *)(wide + first) : narrow + first);
    if (is_wide) {
#pragma omp simd
        for (int64_t i = first; i < end; i++)
            wide[i] = encoded(&self.code, wide[i]);
    } else {
#pragma omp simd
        for (int64_t i = first; i < end; i++)
            narrow[i] = (uint32_t)encoded(&self.code, narrow[i]);
    }
}

/* Wide keys stay wide on the way to a narrow image, which then holds their unsigned values. */
VXG_VECTORIZED static void decode_chunk(void *data, int64_t task, void *scratch)
{
    const conversion self = *(const conversion *)data;
    int64_t first = task * KEYS_IN_A_TASK,
            count = smaller(KEYS_IN_A_TASK, self.keys->samples - first);
    vxg_type carrier = carrier_of(self.image->type);
    if (self.keys->type == VXG_U64) {
        const uint64_t *keys = (const uint64_t *)self.keys->read + first;
        carrier = vxg_type_size(carrier) == 8 ? carrier : VXG_U64;
#pragma omp simd
        for (int64_t i = 0; i < count; i++)
            ((uint64_t *)scratch)[i] = decoded(&self.code, keys[i]);
    } else {
        const uint32_t *keys = (const uint32_t *)self.keys->read + first;
#pragma omp simd
        for (int64_t i = 0; i < count; i++)
            ((uint32_t *)scratch)[i] = (uint32_t)decoded(&self.code, keys[i]);
    }
    vxg_store(self.image, first, count, carrier, scratch);
}

static vxg_status launch(vxg_kernel *kernel, const conversion *self)
{
    vxg_define_type(kernel, "carrier", carrier_of(self->image->type));
    vxg_pass_struct(kernel, &self->code, sizeof self->code);
    vxg_pass_integer(kernel, self->keys->samples);
    return vxg_launch_over(kernel, self->keys->samples);
}

const vxg_view *load_keys(vxg_job *job, const vxg_view *in, key_code code)
{
    if (!in)
        return NULL;
    conversion self = {in, vxg_job_scratch(job, code.all >> 32 ? VXG_U64 : VXG_U32, in->samples),
                       code};
    if (!self.keys)
        return NULL;
    if (vxg_job_on_device(job)) {
        vxg_kernel *kernel = vxg_job_kernel(job, keys_cu, "encode_keys");
        vxg_pass_input(kernel, in);
        vxg_pass_view(kernel, self.keys);
        launch(kernel, &self);
    } else {
        vxg_job_parallel(job, parts(in->samples, KEYS_IN_A_TASK), 0, encode_chunk, &self);
    }
    return vxg_job_status(job) == VXG_OK ? self.keys : NULL;
}

vxg_status store_keys(vxg_job *job, const vxg_view *keys, key_code code, const vxg_view *out)
{
    conversion self = {out, keys, code};
    if (!keys || !out)
        return vxg_job_status(job);
    if (!vxg_job_on_device(job))
        return vxg_job_parallel(job, parts(keys->samples, KEYS_IN_A_TASK),
                                KEYS_IN_A_TASK * sizeof(uint64_t), decode_chunk, &self);
    vxg_kernel *kernel = vxg_job_kernel(job, keys_cu, "decode_keys");
    vxg_pass_view(kernel, keys);
    vxg_pass_output(kernel, out);
    return launch(kernel, &self);
}
