/* The example in docs/examples/laplacian.c. */
#include "porting/fixture.h"

#include <voxgraft/check.h>

START_TEST(gives_known_answers)
{
    assert_ok(vxg_register(vxg_plugin_filters[0]));
    vxg_info info = VXG_INFO(.type = VXG_U8, .dimension = 2, .size = {3, 2}, .spacing = {0.5, 2});
    vxg_image *in = image_of_values(info, VALUES(0, 1, 4, 8, 1, 0));
    assert_values(RUN("ported_laplacian", in), 6, 8, -13, -30, 24, 5);
    assert_values(RUN("ported_laplacian use_image_spacing=0", in), 9, 2, -7, -15, 6, 5);
}
END_TEST

START_TEST(gives_the_bits_of_the_cpu_and_allocates_once)
{
    assert_ok(vxg_register(vxg_plugin_filters[0]));
    vxg_image *in = random_image(shape_info(VXG_F32, "33x7x5"), 1);
    vxg_filter *filter = BUILD("ported_laplacian", in);
    assert_second_run_is_free(filter);
    assert_same(updated_output(filter), RUN_ON("cpu", "ported_laplacian", in));
    assert_region_agrees(BUILD("ported_laplacian", in), ((int64_t[]){3, 0, 2}),
                         ((int64_t[]){9, 4, 2}));
}
END_TEST

START_TEST(conforms)
{
    assert_ok(vxg_register(vxg_plugin_filters[0]));
    assert_ok(vxg_check_filter("ported_laplacian", test_device(),
                               test_is_full() ? VXG_CHECK_ALL : VXG_CHECK_SAMPLE));
}
END_TEST

TESTS(laplacian)
{
    ADD_FOR_DEVICES(conforms);
    ADD_FOR_DEVICES(gives_known_answers);
    ADD_FOR_DEVICES(gives_the_bits_of_the_cpu_and_allocates_once);
}
