/* Measurements and histograms give the same bits in pieces. The slices are odd in size, so that
 * pieces start inside the kernels' packets. */
#include "streaming/budget.h"

enum { LIMIT = 1 << 20 };

static vxg_image *volume(void)
{
    return random_image(shape_info(VXG_F32, "131x129x24"), 1);
}

START_TEST(sums_keep_their_bits)
{
    static const char *const names[] = {"minimum", "sum", "variance"};
    vxg_image *source = volume();
    const char *path = test_path("in.mha");
    assert_ok(vxg_file_write(path, vxg_image_info(source), vxg_image_read(source, VXG_F32), 0));
    set_limit(LIMIT / 3);
    vxg_filter *last = BUILD(formatted("read %s ! square ! statistics", path));
    assert_ok(vxg_update(last));
    ck_assert(explains(last, " pieces of "));
    set_limit(0);
    vxg_filter *whole = BUILD("square ! statistics", source);
    for (int i = 0; i < COUNT(names); i++)
        ck_assert(updated_measurement(last, names[i]) == updated_measurement(whole, names[i]));
}
END_TEST

START_TEST(histograms_take_several_passes)
{
    static const char *const texts[] = {"name=a ! otsu_threshold",
                                        "name=a ! abs ! histogram_matching in1=@a"};
    vxg_image *source = volume();
    const char *in = test_path("in.mha"), *out = test_path("out.mha");
    assert_ok(vxg_file_write(in, vxg_image_info(source), vxg_image_read(source, VXG_F32), 0));
    set_limit(LIMIT);
    vxg_filter *write = BUILD(formatted("read %s %s ! write %s", in, texts[_i], out));
    assert_ok(vxg_update(write));
    ck_assert_int_le(peak_of(write), LIMIT);
    assert_close(image_in(out), whole_result(formatted("cast f32 %s", texts[_i]), source), 0);
}
END_TEST

START_TEST(a_bound_image_before_a_measurement_counts_against_no_limit)
{
    vxg_image *source = volume();
    vxg_image *squares = whole_result("square", source),
              *wanted = whole_result("square ! rescale_intensity", source);
    vxg_filter *last = BUILD("square name=middle ! rescale_intensity", source);
    vxg_image *middle = bind_new_image(named(last, "middle"), squares),
              *bound = bind_new_image(last, wanted);
    set_limit(LIMIT);
    assert_ok(vxg_update(last));
    assert_same(middle, squares);
    assert_same(bound, wanted);
}
END_TEST

TESTS(measuring)
{
    ADD_FOR_DEVICES(a_bound_image_before_a_measurement_counts_against_no_limit);
    ADD_FOR_DEVICES(sums_keep_their_bits);
    ADD_ON("cpu sim cuda", histograms_take_several_passes, 2);
}
