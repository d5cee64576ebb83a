/* The kit's builders and comparisons. */
#include "support/images.h"

#include <voxgraft/check.h>

#include <math.h>

START_TEST(builds_images)
{
    vxg_info info = shape_info(VXG_U8, "3x2");
    const double values[] = {-5, 1.9, 300, NAN, 4, 5};
    assert_values(owned_image(vxg_check_image(&info, values)), 0, 1, 255, 0, 4, 5);
    assert_values(owned_image(vxg_check_ramp(&info, 1, (double[]){2, 10})), 1, 3, 5, 11, 13, 15);
    assert_values(owned_image(vxg_check_ramp(&info, 7, NULL)), 7, 7, 7, 7, 7, 7);
    info = shape_info(VXG_I64, "2");
    assert_samples(owned_image(vxg_check_image(&info, (double[]){-1e30, 1e30})), int64_t, INT64_MIN,
                   INT64_MAX);
    ck_assert_ptr_null(vxg_check_image(&info, NULL));
    ck_assert_ptr_null(vxg_check_ramp(NULL, 0, NULL));
}
END_TEST

START_TEST(makes_noise_that_its_seed_fixes)
{
    vxg_info info = shape_info(VXG_I8, "400");
    vxg_image *noise = owned_image(vxg_check_noise(&info, -2, 2, 1));
    int counts[4] = {0};
    for (int i = 0; i < 400; i++) {
        ck_assert(sample_at(noise, i) >= -2 && sample_at(noise, i) < 2);
        counts[(int)sample_at(noise, i) + 2]++;
    }
    for (int i = 0; i < 4; i++)
        ck_assert_int_gt(counts[i], 70);
    assert_same(noise, owned_image(vxg_check_noise(&info, -2, 2, 1)));
    assert_fails(vxg_check_images(noise, owned_image(vxg_check_noise(&info, -2, 2, 2)), 0),
                 VXG_ERROR_MISMATCH, "samples differ");
}
END_TEST

START_TEST(says_where_and_by_how_much_images_differ)
{
    vxg_image *wanted = IMAGE(VXG_F32, "3x2", 1, 2, 3, 4, NAN, INFINITY);
    vxg_image *got = IMAGE(VXG_F32, "3x2", 1, 2.5, 3, 6, NAN, INFINITY);
    assert_fails(vxg_check_images(got, wanted, 0.25), VXG_ERROR_MISMATCH,
                 "2 of 6 samples differ by more than 0.25, the first at (1, 0); the worst, at "
                 "(0, 1), is 6 where 4 is wanted, off by 2");
    vxg_assert_images(got, wanted, 2);
    assert_fails(vxg_check_images(IMAGE(VXG_F32, "1:2", 0, NAN), IMAGE(VXG_F32, "1:2", 0, 0), 1e30),
                 VXG_ERROR_MISMATCH, "(0), component 1, is nan");
    vxg_info info = shape_info(VXG_U64, "1");
    assert_fails(vxg_check_images(image_of_samples(info, &(uint64_t){UINT64_MAX}),
                                  image_of_samples(info, &(uint64_t){UINT64_MAX - 1}), 0),
                 VXG_ERROR_MISMATCH, "is 18446744073709551615 where 18446744073709551614");
    assert_fails(vxg_check_images(got, wanted, NAN), VXG_ERROR_ARGUMENT, "tolerance");
}
END_TEST

START_TEST(compares_types_and_grids)
{
    vxg_image *wanted = IMAGE(VXG_U8, "2", 1, 2);
    assert_fails(vxg_check_images(IMAGE(VXG_I8, "2x1", 1, 2), wanted, 0), VXG_ERROR_MISMATCH,
                 "the image is i8 2x1, where u8 2 is wanted");
    vxg_info moved = *vxg_image_info(wanted);
    moved.origin[0] += 0.5;
    assert_fails(vxg_check_images(owned_image(vxg_image_with_info(wanted, &moved)), wanted, 0),
                 VXG_ERROR_MISMATCH, "the origin");
    assert_fails(vxg_check_values(wanted, VALUES(1, 2, 3), 0), VXG_ERROR_MISMATCH, "3 samples");
    assert_fails(vxg_check_values(wanted, VALUES(1, 3), 0), VXG_ERROR_MISMATCH, "is 2 where 3");
    vxg_assert_values(IMAGE(VXG_F32, "1", 0.1), 0, 0.1);
}
END_TEST

START_TEST(runs_a_chain)
{
    vxg_image *input = IMAGE(VXG_U8, "2", 1, 2);
    assert_values(owned_image(vxg_check_run("cpu", input, "cast f32 ! shift_scale 0.5")), 1.5, 2.5);
    assert_fails(vxg_check_images(vxg_check_run("cpu", input, "cats"), input, 0),
                 VXG_ERROR_ARGUMENT, "unknown filter \"cats\"");
}
END_TEST

START_TEST(counts_allocations_and_transfers)
{
    vxg_filter *last = BUILD("cast f64", IMAGE(VXG_F32, "2", 1, 2));
    assert_ok(vxg_update(last));
    vxg_assert_allocations(pipeline_of(last), 2);
    vxg_assert_transfers(pipeline_of(last), 1, 0);
    assert_fails(vxg_check_count(pipeline_of(last), VXG_UPLOADS, 0), VXG_ERROR_MISMATCH,
                 "uploads: 1, where 0 should be. The update did this:\nsim: cast");
}
END_TEST

TESTS(assertions)
{
    ADD(builds_images);
    ADD(makes_noise_that_its_seed_fixes);
    ADD(says_where_and_by_how_much_images_differ);
    ADD(compares_types_and_grids);
    ADD(runs_a_chain);
    ADD_ON("sim", counts_allocations_and_transfers, 1);
}
