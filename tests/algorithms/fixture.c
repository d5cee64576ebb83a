#include "algorithms/fixture.h"

#include <math.h>
#include <stdlib.h>

__attribute__((constructor)) static void register_toys(void)
{
    if (register_algorithm_toys() != VXG_OK)
        abort();
}

bool on_cpu(void)
{
    return strcmp(test_device(), "cpu") == 0;
}

bool is_left_out(bool is_sampled)
{
    return !is_sampled && !test_is_full() && strcmp(test_device(), "sim") == 0;
}

vxg_info row_info(vxg_type type, int64_t count)
{
    return VXG_INFO(.type = type, .dimension = 1, .size = {count});
}

const char *samples_of(vxg_image *image)
{
    const char *samples = vxg_image_read(image, VXG_ANY_TYPE);
    ck_assert_msg(samples, "%s", vxg_last_error());
    return samples;
}

vxg_image *awkward_image(vxg_info info, uint64_t seed)
{
    static const double odd[] = {NAN, -NAN, INFINITY, -INFINITY, 0.0, -0.0, 1e-40, -1e-40};
    vxg_image *image = random_image(info, seed);
    char *samples = vxg_image_edit(image, info.type);
    size_t size = vxg_type_size(info.type);
    for (int64_t i = 1; i < vxg_info_samples(vxg_image_info(image)); i++) {
        uint64_t draw = random_next(&seed) >> 20;
        if (draw % 4 == 0)
            memcpy(samples + i * size, samples + draw / 4 % i * size, size);
        else if (draw % 16 == 1 && info.type == VXG_F32)
            ((float *)samples)[i] = (float)odd[draw / 16 % 8];
        else if (draw % 16 == 1 && info.type == VXG_F64)
            ((double *)samples)[i] = odd[draw / 16 % 8];
    }
    return image;
}

#define COMPARED(T)                                                                                \
    ((*(const T *)first > *(const T *)second) - (*(const T *)first < *(const T *)second))

static int compare_reals(double first, double second)
{
    if (isnan(first) || isnan(second))
        return !isnan(second) - !isnan(first);
    return first == second ? !signbit(first) - !signbit(second) : first < second ? -1 : 1;
}

int compare_samples(vxg_type type, const void *first, const void *second)
{
    switch (type) {
    case VXG_U8:
        return COMPARED(uint8_t);
    case VXG_I8:
        return COMPARED(int8_t);
    case VXG_U16:
        return COMPARED(uint16_t);
    case VXG_I16:
        return COMPARED(int16_t);
    case VXG_U32:
        return COMPARED(uint32_t);
    case VXG_I32:
        return COMPARED(int32_t);
    case VXG_U64:
        return COMPARED(uint64_t);
    case VXG_I64:
        return COMPARED(int64_t);
    case VXG_F32:
        return compare_reals(*(const float *)first, *(const float *)second);
    default:
        return compare_reals(*(const double *)first, *(const double *)second);
    }
}

void assert_bits(vxg_image *got, const void *wanted, int64_t count)
{
    const vxg_info *info = vxg_image_info(got);
    const char *samples = samples_of(got);
    size_t size = vxg_type_size(info->type);
    for (int64_t i = 0; i < count; i++)
        if (memcmp(samples + i * size, (const char *)wanted + i * size, size) != 0)
            ck_abort_msg("sample %lld of %lld, of %s, is wrong: %.17g", (long long)i,
                         (long long)count, vxg_type_name(info->type), sample_at(got, i));
}

vxg_image *run_everywhere(const char *text, vxg_image *in0, vxg_image *in1, vxg_image *in2)
{
    vxg_image *got = RUN(text, in0, in1, in2);
    for (int threads = 1; threads <= 5; threads += 4) {
        assert_ok(vxg_context_set(test_context("cpu"), VXG_OPTION_THREADS, threads));
        assert_same(RUN_ON("cpu", text, in0, in1, in2), got);
    }
    return got;
}
