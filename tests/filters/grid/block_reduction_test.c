#include "support/oblique.h"

#include <math.h>

START_TEST(bins_and_rounds_halves_upward)
{
    vxg_image *in =
        image_of_values(oblique_info(VXG_I16, "5x2"), VALUES(1, 2, -1, -2, 99, 1, 2, -1, -2, 99));
    vxg_image *out = RUN("bin_shrink 2", in);
    assert_values(out, 2, -1);
    assert_info(out, spacing, 2, 4);
    assert_info(out, origin, 10 + 0.4 - 0.6, 20 + 0.3 + 0.8);
    assert_values(RUN("bin_shrink 2", IMAGE(VXG_F32, "2:2", 1, 10, 2, 30)), 1.5, 20);
}

START_TEST(projects_along_each_axis)
{
    vxg_image *in = image_of_values(oblique_info(VXG_I16, "3x2"), VALUES(-1, -5, -3, -4, -2, -6));
    vxg_image *out = RUN("maximum_projection", in);
    assert_values(out, -1, -2);
    assert_info(out, spacing, 3, 2);
    assert_info(out, origin, 10, 20);
    assert_values(RUN("maximum_projection 1", in), -1, -2, -3);
    assert_samples(RUN("mean_projection 1", in), double, -2.5, -3.5, -4.5);
}

START_TEST(finds_the_maximum_of_awkward_values)
{
    assert_values(RUN("maximum_projection", IMAGE(VXG_F32, "3", NAN, -2, NAN)), -2);
    const uint64_t wide[] = {5, UINT64_MAX - 1, UINT64_MAX - 2};
    assert_samples(RUN("maximum_projection", image_of_samples(shape_info(VXG_U64, "3"), wide)),
                   uint64_t, UINT64_MAX - 1);
}

/* Long rows are shared among threads on a device, and taken in parts on the host. */
START_TEST(projects_rows_as_it_does_columns)
{
    const char *name = _i ? "mean_projection" : "maximum_projection";
    vxg_image *in = random_image(shape_info(VXG_I16, "2101x3x2:2"), 1);
    assert_close(
        RUN(name, in),
        RUN_ON("cpu", formatted("permute_axes 1,0,2 ! %s 1 ! permute_axes 1,0,2", name), in), 0);
}

START_TEST(gives_the_same_in_pieces)
{
    vxg_image *in = random_image(oblique_info(VXG_F32, "11x13x9"), 1);
    assert_region_agrees(BUILD("bin_shrink 2,3,4", in), ((int64_t[]){1, 0, 1}),
                         ((int64_t[]){3, 4, 1}));
    assert_region_agrees(BUILD("maximum_projection 1", in), ((int64_t[]){1, 0, 2}),
                         ((int64_t[]){3, 1, 4}));
}

START_TEST(refuses_bad_parameters)
{
    vxg_image *in = random_image(shape_info(VXG_U8, "3x2"), 1);
    assert_fails(TRY_RUN("bin_shrink 3", in), VXG_ERROR_ARGUMENT, "shrink_factors=3 exceeds the 2");
    assert_fails(TRY_RUN("mean_projection 2", in), VXG_ERROR_ARGUMENT, "projection_dimension=2");
}

TESTS(grid_block_reduction)
{
    ADD_FOR_DEVICES(bins_and_rounds_halves_upward);
    ADD_FOR_DEVICES(projects_along_each_axis);
    ADD_FOR_DEVICES(finds_the_maximum_of_awkward_values);
    ADD_ON("cpu sim cuda", projects_rows_as_it_does_columns, 2);
    ADD_FOR_DEVICES(gives_the_same_in_pieces);
    ADD(refuses_bad_parameters);
}
