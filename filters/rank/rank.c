#include "rank.h"

#include <float.h>

static uint64_t all_bits(size_t size)
{
    return UINT64_MAX >> (64 - 8 * size);
}

vxg_status rank_begin(rank_work *work, vxg_job *job, bool on_device, const int64_t *radius)
{
    const vxg_view *in = vxg_job_input(job, 0, VXG_ANY_TYPE),
                   *out = vxg_job_output(job, 0, VXG_ANY_TYPE);
    if (!in || !out)
        return vxg_job_status(job);
    size_t size = vxg_type_size(in->type);
    *work = (rank_work){job, on_device, .in = in, .out = out, .key_size = size};
    work->key_type = size == 1 ? VXG_U8 : size == 2 ? VXG_U16 : size == 4 ? VXG_U32 : VXG_U64;

    rank_window *window = &work->window;
    window->components = in->info->components;
    window->flip = vxg_type_lowest(in->type) < 0 ? all_bits(size) / 2 + 1 : 0;
    for (int axis = 0; axis < VXG_AXES; axis++) {
        window->input_size[axis] = in->region.size[axis];
        window->output_size[axis] = out->region.size[axis];
        window->corner[axis] = out->region.index[axis] - in->region.index[axis] - radius[axis];
        window->width[axis] = 2 * radius[axis] + 1;
    }
    return VXG_OK;
}

void rank_reverse_order(rank_work *work)
{
    work->window.flip ^= all_bits(work->key_size);
}

/* How many keys lie beyond the finite values at each end: an infinity, and NaNs. */
static uint64_t keys_beyond_finite(vxg_type type)
{
    return type == VXG_F32   ? (uint64_t)1 << (FLT_MANT_DIG - 1)
           : type == VXG_F64 ? (uint64_t)1 << (DBL_MANT_DIG - 1)
                             : 0;
}

uint64_t rank_extreme_key(const rank_work *work, bool is_highest)
{
    uint64_t lowest = keys_beyond_finite(work->in->type);
    return is_highest ? all_bits(work->key_size) - lowest : lowest;
}

#define EACH_KEY _Pragma("omp simd") for (int64_t i = 0; i < count; i++)

/* Below the sign, the bits of a negative float run backwards. Mirroring them undoes itself. */
#define DEFINE_CONVERSIONS(BITS)                                                                   \
    VXG_VECTORIZED static void flip_##BITS(void *row, int64_t count, uint64_t bits)                \
    {                                                                                              \
        uint##BITS##_t *keys = row;                                                                \
        EACH_KEY keys[i] ^= (uint##BITS##_t)bits;                                                  \
    }                                                                                              \
    VXG_VECTORIZED static void fill_##BITS(void *row, int64_t count, uint64_t key)                 \
    {                                                                                              \
        uint##BITS##_t *keys = row;                                                                \
        EACH_KEY keys[i] = (uint##BITS##_t)key;                                                    \
    }
#define DEFINE_MIRROR(BITS, INFINITY_BITS)                                                         \
    VXG_VECTORIZED static void mirror_##BITS(void *row, int64_t count, bool are_values)            \
    {                                                                                              \
        int##BITS##_t *bits = row, most = INT##BITS##_MAX;                                         \
        int##BITS##_t last_number = are_values ? (INFINITY_BITS) : most;                           \
        EACH_KEY bits[i] =                                                                         \
            (bits[i] & most) > last_number ? most : bits[i] ^ (bits[i] < 0 ? most : 0);            \
    }

FOR_EACH_KEY(DEFINE_CONVERSIONS)
DEFINE_MIRROR(32, 0x7f800000)
DEFINE_MIRROR(64, 0x7ff0000000000000)

static void mirror_floats(const rank_work *work, void *row, int64_t count, bool are_values)
{
    if (!vxg_type_is_integer(work->in->type))
        (work->key_size == 4 ? mirror_32 : mirror_64)(row, count, are_values);
}

static void flip(const rank_work *work, void *row, int64_t count)
{
    if (work->window.flip)
        FOR_KEY_SIZE(flip, work->key_size)(row, count, work->window.flip);
}

void rank_to_keys(const rank_work *work, void *samples, int64_t count)
{
    mirror_floats(work, samples, count, true);
    flip(work, samples, count);
}

void rank_to_values(const rank_work *work, void *keys, int64_t count)
{
    flip(work, keys, count);
    mirror_floats(work, keys, count, false);
}

static void fill_outside(const rank_work *work, char *row, int64_t first, int64_t end)
{
    void *keys = row + (size_t)first * work->key_size;
    FOR_KEY_SIZE(fill, work->key_size)(keys, end - first, work->window.outside);
}

static void load_with_edges(const rank_work *work, const int64_t *position, int64_t count,
                            void *keys)
{
    int64_t index[VXG_AXES];
    for (int axis = 0; axis < VXG_AXES; axis++)
        index[axis] = work->in->region.index[axis] + position[axis];
    vxg_load_row(work->in, index, count, work->in->type, keys);
    rank_to_keys(work, keys, count * work->window.components);
}

void rank_load_row(const rank_work *work, const int64_t *position, int64_t count, void *keys)
{
    if (work->repeats_edge) {
        load_with_edges(work, position, count, keys);
        return;
    }
    const int64_t *size = work->window.input_size;
    int64_t first = clamped(-position[0], 0, count), end = clamped(size[0] - position[0], 0, count);
    for (int axis = 1; axis < VXG_AXES; axis++)
        if (position[axis] < 0 || position[axis] >= size[axis])
            end = first;
    fill_outside(work, keys, 0, first);
    load_with_edges(work, (int64_t[]){position[0] + first, position[1], position[2], position[3]},
                    end - first, (char *)keys + (size_t)first * work->key_size);
    fill_outside(work, keys, end, count);
}

void rank_store_row(const rank_work *work, const int64_t *position, int64_t count, void *keys)
{
    int64_t components = work->window.components;
    rank_to_values(work, keys, count * components);
    vxg_store(work->out, number_of(position, work->window.output_size) * components,
              count * components, work->in->type, keys);
}

vxg_type rank_coordinate(const rank_work *work, int64_t largest_count)
{
    int64_t largest = larger(largest_count, larger(work->in->samples, work->out->samples));
    return largest > INT32_MAX / 2 ? VXG_I64 : VXG_I32;
}

vxg_kernel *rank_kernel(const rank_work *work, const char *source, const char *name,
                        int64_t largest_count)
{
    vxg_kernel *kernel = vxg_job_kernel(work->job, source, name);
    vxg_define_type(kernel, "key", work->key_type);
    vxg_define_type(kernel, "coordinate", rank_coordinate(work, largest_count));
    return kernel;
}
