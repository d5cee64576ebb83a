#include "support/images.h"

#include <math.h>

static vxg_filter *tabulated(vxg_image *labels, vxg_image *values)
{
    return BUILD("label_statistics in1=@in1", labels, values);
}

START_TEST(gives_known_answers_on_a_turned_grid)
{
    vxg_info grid = VXG_INFO(.type = VXG_I64, .dimension = 2, .size = {3, 2}, .spacing = {2, 3},
                             .origin = {10, 20}, .direction = {{0, -1}, {1, 0}});
    vxg_image *labels = image_of_values(grid, VALUES(0, 9, 9, -4, 9, 0));
    grid.type = VXG_F64;
    vxg_filter *last = tabulated(labels, image_of_values(grid, VALUES(1, 2, -1, 7, 5, 4)));
    assert_samples(updated_column(last, "label"), int64_t, -4, 0, 9);
    assert_samples(updated_column(last, "count"), int64_t, 1, 2, 3);
    assert_values(updated_column(last, "volume"), 6, 12, 18);
    assert_values(updated_column(last, "centroid_x"), 7, 8.5, 9);
    assert_values_close(updated_column(last, "centroid_y"), 1e-14, 20, 22, 20 + 8.0 / 3);
    assert_values(updated_column(last, "box_index_x"), 0, 0, 1);
    assert_values(updated_column(last, "box_index_y"), 1, 0, 0);
    assert_values(updated_column(last, "box_size_x"), 1, 3, 2);
    assert_values(updated_column(last, "box_size_y"), 1, 2, 2);
    assert_values(updated_column(last, "minimum"), 7, 1, -1);
    assert_values(updated_column(last, "maximum"), 7, 4, 5);
    assert_values(updated_column(last, "mean"), 7, 2.5, 2);
    assert_values(updated_column(last, "variance"), 0, 4.5, 9);
    assert_values(updated_column(last, "sigma"), 0, sqrt(4.5), 3);
    assert_values(updated_column(last, "sum"), 7, 5, 6);
    ck_assert_int_eq(vxg_context_count(test_context(NULL), VXG_DOWNLOADS), 0);
}
END_TEST

START_TEST(labels_keep_all_64_bits)
{
    vxg_image *labels = image_of_samples(shape_info(VXG_I64, "5"),
                                         (int64_t[]){INT64_MAX, INT64_MIN, 0, INT64_MAX - 1, 0});
    vxg_filter *last = tabulated(labels, IMAGE(VXG_F64, "5", 1, 2, 3, 4, 5));
    assert_samples(updated_column(last, "label"), int64_t, INT64_MIN, 0, INT64_MAX - 1, INT64_MAX);
    assert_values(updated_column(last, "sum"), 2, 8, 4, 1);
}
END_TEST

START_TEST(odd_values_spoil_only_their_own_label)
{
    vxg_filter *last = tabulated(IMAGE(VXG_I64, "12", 1, 1, 2, 3, 3, 4, 4, 5, 5, 6, 6, 6),
                                 IMAGE(VXG_F64, "12", NAN, 3, NAN, 1, INFINITY, -1e308, 1e308,
                                       0x1p-900, 0x3p-900, 0.1, 0.1, 0.1));
    assert_values(updated_column(last, "minimum"), 3, NAN, 1, -1e308, 0x1p-900, 0.1);
    assert_values(updated_column(last, "maximum"), 3, NAN, INFINITY, 1e308, 0x3p-900, 0.1);
    assert_values(updated_column(last, "mean"), NAN, NAN, INFINITY, 0, 0x2p-900, 0.1);
    assert_values(updated_column(last, "variance"), NAN, NAN, NAN, INFINITY, 0, 0);
    ck_assert(sample_at(updated_column(last, "sigma"), 4) == sqrt(2) * 0x1p-900);
}
END_TEST

START_TEST(an_empty_or_full_mask_has_one_row)
{
    for (int value = 0; value < 2; value++) {
        vxg_filter *last =
            BUILD("label_statistics",
                  random_image_between(shape_info(VXG_U8, "5x140x2"), 1, value, value));
        assert_values(updated_column(last, "label"), value);
        assert_values(updated_column(last, "count"), 1400);
        assert_values(updated_column(last, "centroid_y"), 69.5);
        ck_assert_ptr_null(vxg_column_find(last, "mean", VXG_ANY_TYPE));
    }
}
END_TEST

typedef struct tally {
    long double sum, squares;
    double count, last_axis_sum, lowest_x, highest_y, brightest;
} tally;

static void require_close(const double *got, int64_t row, long double wanted)
{
    if (!(fabsl(got[row] - wanted) <= 1e-12 * fabsl(wanted)))
        ck_abort_msg("row %d has %.17g, not %.17Lg", (int)row, got[row], wanted);
}

static const double *reals_of(vxg_filter *last, const char *name)
{
    return vxg_image_read(RUN_ON("cpu", "cast f64", updated_column(last, name)), VXG_F64);
}

/* The mean is huge beside the spread, and the labels are multiples of a large number. */
START_TEST(agrees_with_plain_loops)
{
    static const struct {
        const char *shape;
        int labels;
    } cases[] = {{"37x150x5", 2}, {"2500x3x2", 40}, {"9x7x50x2", 9000}, {"300x100x3", 1 << 18}};
    const int64_t apart = _i % 2 ? 1 : INT64_C(1) << 40, labels = cases[_i].labels;
    vxg_info info = shape_info(VXG_I64, cases[_i].shape);
    vxg_image *numbers = random_image_between(info, 1, 0, (double)labels - 1);
    info.type = VXG_F64;
    vxg_image *image = random_image_between(info, 2, 1e9, 1e9 + 1);
    const int64_t *number = vxg_image_read(numbers, VXG_I64);
    const double *values = vxg_image_read(image, VXG_F64);
    vxg_filter *last = tabulated(
        RUN_ON("cpu", formatted("multiply constant=%lld", (long long)apart), numbers), image);

    tally *wanted = test_memory((size_t)labels * sizeof *wanted);
    int64_t count = vxg_info_samples(&info), slice = count / info.size[info.dimension - 1];
    for (int64_t i = 0; i < count; i++) {
        tally *own = &wanted[number[i]];
        int64_t x = i % info.size[0], y = i / info.size[0] % info.size[1], along = i / slice;
        own->lowest_x = own->count++ > 0 ? fmin(own->lowest_x, (double)x) : (double)x;
        own->highest_y = fmax(own->highest_y, (double)y);
        own->last_axis_sum += (double)along;
        own->brightest = fmax(own->brightest, values[i]);
        own->sum += values[i] - 1e9;
        own->squares += (long double)(values[i] - 1e9) * (values[i] - 1e9);
    }
    const double *label = reals_of(last, "label"), *counts = reals_of(last, "count");
    const double *centre = reals_of(last, info.dimension == 4 ? "centroid_t" : "centroid_z");
    const double *x = reals_of(last, "box_index_x"), *y = reals_of(last, "box_index_y");
    const double *height = reals_of(last, "box_size_y"), *sum = reals_of(last, "sum");
    const double *maximum = reals_of(last, "maximum"), *variance = reals_of(last, "variance");
    int64_t row = 0;
    for (const tally *own = wanted; own < wanted + labels; own++) {
        if (own->count == 0)
            continue;
        require_close(label, row, (long double)((own - wanted) * apart));
        require_close(counts, row, own->count);
        require_close(centre, row, own->last_axis_sum / own->count);
        require_close(x, row, own->lowest_x);
        require_close(height, row, own->highest_y - y[row] + 1);
        require_close(maximum, row, own->brightest);
        require_close(sum, row, own->sum + 1e9 * own->count);
        if (own->count > 2)
            require_close(variance, row,
                          (own->squares - own->sum * own->sum / own->count) / (own->count - 1));
        row++;
    }
    ck_assert_int_eq(vxg_column_find(last, "label", VXG_I64)->rows, row);
}
END_TEST

START_TEST(threads_change_no_bit)
{
    vxg_image *labels = random_image_between(shape_info(VXG_U8, "401x507"), 1, 0, 3);
    vxg_image *values = random_image(shape_info(VXG_F64, "401x507"), 2);
    vxg_filter *first = tabulated(labels, values);
    assert_ok(vxg_update(first));
    for (int threads = 1; threads <= 5; threads += 4) {
        assert_ok(vxg_context_set(test_context(NULL), VXG_OPTION_THREADS, threads));
        vxg_filter *again = tabulated(labels, values);
        assert_same(updated_column(again, "sum"), updated_column(first, "sum"));
        assert_same(updated_column(again, "variance"), updated_column(first, "variance"));
    }
}
END_TEST

START_TEST(counts_beyond_32_bits)
{
    vxg_filter *last = BUILD("constant size=2048,2048,1025 output_pixel_type=u8 ! expression "
                             "'index[2] == 1024 && index[1] == 2047' output_pixel_type=u8 name=a "
                             "! label_statistics in1=@a");
    assert_values(updated_column(last, "count"), 2048.0 * 2048 * 1025 - 2048, 2048);
    assert_values(updated_column(last, "box_index_z"), 0, 1024);
    assert_values(updated_column(last, "centroid_x"), 1023.5, 1023.5);
    assert_values(updated_column(last, "sum"), 0, 2048);
}
END_TEST

START_TEST(bytes_need_little_scratch)
{
    vxg_image *labels = random_image(shape_info(VXG_U8, "256x256"), 1);
    assert_ok(vxg_context_set(test_context(NULL), VXG_OPTION_THREADS, 1));
    vxg_filter *last = BUILD("label_statistics", labels);
    ck_assert_int_eq(vxg_info_samples(vxg_image_info(updated_column(last, "count"))), 256);
    ck_assert_int_lt(vxg_pipeline_count(pipeline_of(last), VXG_PEAK_HOST_BYTES), 1 << 19);
}
END_TEST

START_TEST(refuses_what_it_cannot_tabulate)
{
    assert_fails(TRY_RUN("label_statistics", IMAGE(VXG_F32, "1", 1)), VXG_ERROR_MISMATCH, "cast");
    assert_fails(TRY_RUN("constant size=7000000000,1 output_pixel_type=u8 ! label_statistics"),
                 VXG_ERROR_UNSUPPORTED, "too many");
}
END_TEST

START_TEST(a_sheared_voxel_is_smaller_than_its_spacings_say)
{
    const char *text = "constant 1 size=10,20,3 spacing=1,1,5 direction=1,0,0,0,0.8,0,0,-0.6,1 "
                       "output_pixel_type=u8 ! label_statistics";
    assert_values_close(updated_column(BUILD(text), "volume"), 1e-9, 2400);
}
END_TEST

TESTS(label_statistics)
{
    ADD_FOR_DEVICES(gives_known_answers_on_a_turned_grid);
    ADD_FOR_DEVICES(labels_keep_all_64_bits);
    ADD_FOR_DEVICES(odd_values_spoil_only_their_own_label);
    ADD_FOR_DEVICES(an_empty_or_full_mask_has_one_row);
    ADD_ON("cpu cuda", agrees_with_plain_loops, 4);
    ADD_ON("sim", agrees_with_plain_loops, test_is_full() ? 4 : 3);
    ADD_ON("cpu cuda", threads_change_no_bit, 1);
    ADD_ON("cuda", counts_beyond_32_bits, 1);
    ADD(bytes_need_little_scratch);
    ADD(refuses_what_it_cannot_tabulate);
    ADD(a_sheared_voxel_is_smaller_than_its_spacings_say);
}
