/* Prefix sums and compaction. */
#include "algorithms/fixture.h"

#include <math.h>

/* Around a run, a tile and the most spans of one tile. */
static const int64_t lengths[] = {1, 7, 9, 2047, 2048, 2049, 70001, 2048 * 1024 + 4099};

static vxg_filter *build_scan(vxg_image *terms, bool is_inclusive, vxg_type type)
{
    return BUILD(
        formatted("toy_scan inclusive=%d output_pixel_type=%s", is_inclusive, vxg_type_name(type)),
        terms);
}

START_TEST(gives_known_sums)
{
    vxg_image *terms = IMAGE(VXG_I16, "3x2", 3, -1, 4, 1, -5, 9);
    vxg_filter *before = build_scan(terms, false, VXG_I64);
    assert_values(updated_output(before), 0, 3, 2, 6, 7, 2);
    ck_assert(updated_measurement(before, "total") == 11);
    assert_values(updated_output(build_scan(terms, true, VXG_I64)), 3, 2, 6, 7, 2, 11);
}
END_TEST

START_TEST(sums_integers_exactly)
{
    int64_t count = lengths[_i], total = 0, *wanted = test_memory(count * sizeof *wanted);
    vxg_image *terms = random_image(row_info(VXG_I16, count), _i);
    const int16_t *each = (const int16_t *)samples_of(terms);
    for (int64_t i = 0; i < count; total += each[i++])
        wanted[i] = total + (_i % 2 ? each[i] : 0);
    vxg_filter *scan = build_scan(terms, _i % 2, VXG_I64);
    assert_bits(updated_output(scan), wanted, count);
    ck_assert(updated_measurement(scan, "total") == (double)total);
}
END_TEST

START_TEST(integers_wrap)
{
    vxg_image *terms = image_of_samples(row_info(VXG_U64, 3), (uint64_t[]){UINT64_MAX, 1, 258});
    assert_samples(RUN("toy_scan inclusive=1", terms), uint64_t, UINT64_MAX, 0, 258);
    assert_values(updated_output(build_scan(terms, true, VXG_U8)), 255, 0, 2);
}
END_TEST

/* Terms of all magnitudes make each order of addition give other bits. */
START_TEST(sums_floats_in_one_order)
{
    int64_t count = lengths[COUNT(lengths) - 1 - _i];
    vxg_image *terms =
        RUN_ON("cpu", "exp", random_image_between(row_info(VXG_F64, count), 5, -40, 9));
    const double *each = (const double *)samples_of(terms);
    const double *through =
        (const double *)samples_of(run_everywhere("toy_scan inclusive=1", terms, NULL, NULL));
    vxg_filter *exclusive = BUILD("toy_scan", terms);
    const double *before = (const double *)samples_of(updated_output(exclusive));
    long double wanted = 0;
    for (int64_t i = 0; i < count; i++) {
        wanted += each[i];
        ck_assert(fabsl(through[i] - wanted) <= 1e-14 * wanted);
        ck_assert(before[i] == (i ? through[i - 1] : 0) && through[i] >= before[i]);
    }
    ck_assert(updated_measurement(exclusive, "total") == through[count - 1]);
}
END_TEST

START_TEST(sums_f32_in_f64_and_fuses)
{
    vxg_image *terms = IMAGE(VXG_F32, "5", 1 << 24, 1, -1, 2, NAN);
    vxg_filter *last = BUILD("abs ! toy_scan inclusive=1", terms);
    assert_values(updated_output(last), 1 << 24, 1 << 24, (1 << 24) + 2, (1 << 24) + 4, NAN);
    ck_assert(vxg_pipeline_count(pipeline_of(last), VXG_LAUNCHES) <= 2);
}
END_TEST

START_TEST(keeps_what_is_not_zero)
{
    vxg_image *mask = IMAGE(VXG_F64, "7", 0, NAN, -0.0, 1e-300, 0, -2, INFINITY);
    vxg_filter *all = BUILD("toy_compact room=4 output_pixel_type=i64", mask);
    assert_values(updated_output(all), 1, 3, 5, 6);
    vxg_filter *some = BUILD("toy_compact room=2 output_pixel_type=i64", mask);
    assert_values(updated_output(some), 1, 3);
    ck_assert(updated_measurement(all, "count") == 4 && updated_measurement(some, "count") == 4);
}
END_TEST

static void check_compaction(vxg_image *mask, vxg_image *values)
{
    const vxg_info *info = vxg_image_info(values);
    size_t size = vxg_type_size(info->type);
    int64_t count = 0, *indices = test_memory(info->size[0] * sizeof *indices);
    char *kept = test_memory(info->size[0] * size);
    const char *all = samples_of(values);
    const double *flags = (const double *)samples_of(RUN_ON("cpu", "cast f64", mask));
    for (int64_t i = 0; i < info->size[0]; i++)
        if (flags[i] != 0) {
            memcpy(kept + count * size, all + i * size, size);
            indices[count++] = i;
        }
    const char *text =
        formatted("toy_compact room=%lld output_pixel_type=", count ? (long long)count : 1);
    vxg_filter *by_index = BUILD(formatted("%si64", text), mask);
    assert_bits(updated_output(by_index), indices, count);
    ck_assert(updated_measurement(by_index, "count") == (double)count);
    assert_bits(RUN(formatted("%s%s in1=@in1", text, vxg_type_name(info->type)), mask, values),
                kept, count);
}

START_TEST(compacts_rows_of_any_length)
{
    vxg_image *values = random_image(row_info(VXG_F32, lengths[_i]), _i);
    static const char *const thresholds[] = {"-inf", "0", "999", "inf"};
    for (int i = lengths[_i] > 100000; i < (lengths[_i] > 100000 ? 2 : COUNT(thresholds)); i++)
        check_compaction(RUN_ON("cpu",
                                formatted("binary_threshold %s upper_threshold=inf", thresholds[i]),
                                values),
                         values);
}
END_TEST

START_TEST(compacts_every_type)
{
    for (vxg_type type = VXG_U8; type <= VXG_F64; type++)
        if (!is_left_out(type == VXG_I64))
            check_compaction(random_image_between(row_info(type, 4100), type, 0, 1),
                             awkward_image(row_info(VXG_U8 + VXG_F64 - type, 4100), type));
}
END_TEST

TESTS(scan)
{
    ADD_FOR_DEVICES(gives_known_sums);
    ADD_ON("cpu sim cuda", sums_integers_exactly, COUNT(lengths));
    ADD_FOR_DEVICES(integers_wrap);
    ADD_ON("cpu sim cuda", sums_floats_in_one_order, 3);
    ADD_FOR_DEVICES(sums_f32_in_f64_and_fuses);
    ADD_FOR_DEVICES(keeps_what_is_not_zero);
    ADD_ON("cpu sim cuda", compacts_rows_of_any_length, COUNT(lengths));
    ADD_FOR_DEVICES(compacts_every_type);
}
