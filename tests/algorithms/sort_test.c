#include "algorithms/fixture.h"

#include <math.h>
#include <stdlib.h>

static struct {
    const char *keys;
    vxg_type type;
    bool falls;
} given;

static int compare_indices(const void *first, const void *second)
{
    int32_t a = *(const int32_t *)first, b = *(const int32_t *)second;
    size_t size = vxg_type_size(given.type);
    int order = compare_samples(given.type, given.keys + a * size, given.keys + b * size);
    return order == 0 ? a - b : given.falls ? -order : order;
}

/* Only the first `sorted` move. */
static const int32_t *sorted_indices(vxg_image *keys, bool falls, int64_t sorted)
{
    int32_t count = (int32_t)vxg_info_samples(vxg_image_info(keys));
    int32_t *indices = test_memory(count * sizeof *indices);
    for (int32_t i = 0; i < count; i++)
        indices[i] = i;
    given.keys = samples_of(keys);
    given.type = vxg_image_info(keys)->type;
    given.falls = falls;
    qsort(indices, sorted, sizeof *indices, compare_indices);
    return indices;
}

static void assert_permuted(vxg_image *got, vxg_image *source, const int32_t *indices)
{
    const vxg_info *info = vxg_image_info(source);
    size_t size = vxg_type_size(info->type);
    const char *samples = samples_of(source);
    char *wanted = test_memory(vxg_info_bytes(info));
    for (int64_t i = 0; i < vxg_info_samples(info); i++)
        memcpy(wanted + i * size, samples + indices[i] * size, size);
    assert_bits(got, wanted, vxg_info_samples(info));
}

static void check_sort(vxg_image *keys, vxg_image *values, bool falls)
{
    int64_t count = vxg_info_samples(vxg_image_info(keys));
    const int32_t *indices = sorted_indices(keys, falls, count);
    vxg_filter *sort =
        BUILD(formatted("toy_sort falling=%d %s", falls, values ? "in1=@in1" : ""), keys, values);
    assert_permuted(updated_output(sort), keys, indices);
    if (values)
        assert_permuted(vxg_output(sort, 1), values, indices);
    else
        assert_bits(vxg_output(sort, 1), indices, count);
}

START_TEST(orders_floats_as_the_median_does)
{
    vxg_image *keys = IMAGE(VXG_F32, "8", NAN, 0.0, INFINITY, -NAN, -0.0, -INFINITY, NAN, -1);
    vxg_filter *rising = BUILD("toy_sort", keys), *falling = BUILD("toy_sort falling=1", keys);
    assert_values(updated_output(rising), -INFINITY, -1, 0, 0, INFINITY, NAN, NAN, NAN);
    assert_values(vxg_output(rising, 1), 5, 7, 4, 1, 2, 0, 3, 6);
    assert_ok(vxg_update(falling));
    assert_values(vxg_output(falling, 1), 0, 3, 6, 2, 1, 4, 7, 5);
    assert_values(RUN("toy_sort_keys", keys), -INFINITY, -1, 0, 0, INFINITY, NAN, NAN, NAN);
}
END_TEST

/* The kernels know only the types' widths, so few are compiled. */
START_TEST(sorts_every_type_stably)
{
    vxg_type type = VXG_U8 + _i;
    vxg_image *keys = awkward_image(row_info(type, on_cpu() ? 70001 : 2500), _i);
    check_sort(keys, NULL, _i % 2);
    if (!is_left_out(type == VXG_I16))
        check_sort(keys, awkward_image(*vxg_image_info(keys), 99), !(_i % 2));
}
END_TEST

START_TEST(moves_values_of_every_width)
{
    static const vxg_type types[] = {VXG_F64, VXG_I8, VXG_U16, VXG_F32};
    for (int i = 0; i < COUNT(types) && !is_left_out(i == 0); i++)
        check_sort(awkward_image(row_info(VXG_U8, 4097), 1),
                   awkward_image(row_info(types[i], 4097), 2), false);
}
END_TEST

START_TEST(sorts_rows_of_any_length)
{
    static const int64_t lengths[] = {1, 2, 33, 2047, 2048, 2049, 2048 * 1024 + 77};
    for (int i = 0; i < COUNT(lengths) && !is_left_out(lengths[i] < 10000); i++)
        check_sort(random_image(row_info(VXG_U8, lengths[i]), i), NULL, i % 2);
}
END_TEST

/* Each pass that is left out changes where the result ends up. */
START_TEST(leaves_out_constant_digits)
{
    static const uint32_t masks[] = {0, 0xFF, 0xFF0000, 0xFF00FF00, 0xFFFF00FF};
    for (int i = 0; i < COUNT(masks); i++) {
        vxg_image *keys = random_image(row_info(VXG_U32, 2100), i);
        uint32_t *each = vxg_image_edit(keys, VXG_U32);
        for (int k = 0; k < 2100; k++)
            each[k] = (each[k] & masks[i]) | (0x12345678 & ~masks[i]);
        check_sort(keys, NULL, false);
        check_sort(RUN_ON("cpu", "toy_sort_keys", keys), NULL, i % 2);
    }
}
END_TEST

START_TEST(sorts_a_counted_part_in_place)
{
    static const int counts[] = {-3, 0, 1, 2049, 4500, 9000};
    vxg_image *keys = random_image(row_info(VXG_U8, 4500), 1);
    vxg_image *values = random_image(row_info(VXG_I32, 4500), 2);
    for (int i = 0; i < COUNT(counts); i++) {
        vxg_filter *sort = BUILD(formatted("toy_sort in1=@in1 count=%d", counts[i]), keys, values);
        const int32_t *indices = sorted_indices(keys, false, (int)fmin(fmax(counts[i], 0), 4500));
        assert_permuted(updated_output(sort), keys, indices);
        assert_permuted(vxg_output(sort, 1), values, indices);
    }
}
END_TEST

TESTS(sort)
{
    ADD_FOR_DEVICES(orders_floats_as_the_median_does);
    ADD_ON("cpu sim cuda", sorts_every_type_stably, VXG_F64);
    ADD_FOR_DEVICES(moves_values_of_every_width);
    ADD_FOR_DEVICES(sorts_rows_of_any_length);
    ADD_FOR_DEVICES(leaves_out_constant_digits);
    ADD_FOR_DEVICES(sorts_a_counted_part_in_place);
}
