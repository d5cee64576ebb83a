#include "support/images.h"

#include <math.h>
#include <stdlib.h>

static vxg_image *output_of(vxg_filter *filter, int output)
{
    updated_output(filter);
    return vxg_output(filter, output);
}

START_TEST(danielsson_gives_three_maps)
{
    vxg_image *in = IMAGE(VXG_U8, "5x1", 7, 0, 0, 0, 9);
    vxg_filter *last = BUILD("danielsson_distance_map squared_distance=1", in);
    assert_values(output_of(last, 0), 0, 1, 4, 1, 0);
    assert_values(output_of(last, 1), 7, 7, 7, 9, 9);
    assert_values(output_of(last, 2), 0, 0, -1, 0, -2, 0, 1, 0, 0, 0);
    assert_values(output_of(BUILD("danielsson_distance_map input_is_binary=1", in), 1), 1, 1, 1, 1,
                  1);
    assert_values(RUN("signed_danielsson_distance_map", IMAGE(VXG_U8, "5x1", 1, 1, 1, 0, 0)), -2,
                  -1, 0, 1, 2);
    assert_values(output_of(BUILD("danielsson_distance_map", IMAGE(VXG_U8, "2x1", 0, 0)), 1), 0, 0);
}
END_TEST

/* The distances and the steps come from two different transforms. */
START_TEST(the_steps_are_as_long_as_the_distances)
{
    vxg_info grid =
        VXG_INFO(.type = VXG_U8, .dimension = 3, .size = {37, 21, 12}, .spacing = {0.7, 1, 2.2});
    vxg_image *in = RUN_ON("cpu", "threshold upper=2", random_image(grid, 4));
    vxg_filter *last = BUILD("danielsson_distance_map use_image_spacing=1", in);
    assert_close(
        RUN_ON("cpu", "expression 'norm(a * spacing)' output_pixel_type=f32", output_of(last, 2)),
        output_of(last, 0), 1e-5);
}
END_TEST

START_TEST(hausdorff_takes_the_farther_direction)
{
    vxg_info grid = VXG_INFO(.type = VXG_U8, .dimension = 2, .size = {6, 1}, .spacing = {2, 1});
    vxg_image *a = image_of_values(grid, VALUES(1, 1, 0, 0, 0, 0)),
              *b = image_of_values(grid, VALUES(0, 5, 5, 0, 0, 5));
    vxg_filter *last = BUILD("hausdorff_distance in1=@in1", a, b);
    ck_assert_double_eq(updated_measurement(last, "hausdorff_distance"), 8);
    ck_assert_double_eq_tol(updated_measurement(last, "average_hausdorff_distance"),
                            (1 + 10.0 / 3) / 2, 1e-14);
    assert_fails(
        TRY_RUN("hausdorff_distance in1=@in1", a, image_of_values(grid, VALUES(0, 0, 0, 0, 0, 0))),
        VXG_ERROR_ARGUMENT, "in1 is empty");
}
END_TEST

/* Label 1 has its ends at 0 and 3, and at 1 and 7. */
START_TEST(surfaces_have_known_distances)
{
    vxg_image *a = IMAGE(VXG_U8, "9x1", 1, 1, 1, 1, 0, 2, 0, 0, 3),
              *b = IMAGE(VXG_U8, "9x1", 0, 1, 1, 1, 1, 1, 1, 1, 3);
    vxg_filter *last = BUILD("label_surface_distances in1=@in1 percentile=50", a, b);
    assert_values(updated_column(last, "label"), 1, 2, 3);
    assert_values(updated_column(last, "target_surface_count"), 2, 0, 1);
    assert_values(updated_column(last, "hausdorff_distance"), 4, INFINITY, 0);
    assert_values(updated_column(last, "percentile_hausdorff_distance"), 2.5, INFINITY, 0);
    assert_values(updated_column(last, "pooled_percentile_distance"), 1.5, INFINITY, 0);
    assert_values(updated_column(last, "mean_surface_distance"), 2, INFINITY, 0);
    assert_values(updated_column(last, "mean_distance_from_source"), 1.5, INFINITY, 0);
    assert_values(updated_column(last, "surface_dice"), 0.5, 0, 1);
    last = BUILD("label_surface_distances in1=@in0", IMAGE(VXG_U8, "2x1", 0, 0));
    assert_ok(vxg_update(last));
    ck_assert_int_eq(vxg_column_find(last, "surface_dice", VXG_F64)->rows, 0);
}
END_TEST

static int rising(const void *a, const void *b)
{
    return (*(const double *)a > *(const double *)b) - (*(const double *)a < *(const double *)b);
}

static vxg_image *surface_of(vxg_image *labels, int label)
{
    return RUN_ON(
        "cpu", formatted("binary_threshold %d upper_threshold=%d ! binary_contour", label, label),
        labels);
}

/* Against the distance map of each surface. The labels stay off the border. */
START_TEST(the_tree_finds_the_nearest_voxels)
{
    vxg_image *labels[2];
    for (int side = 0; side < 2; side++)
        labels[side] = RUN_ON(
            "cpu",
            formatted(
                "constant size=30,29,20 spacing=0.7,1,1.6 ! expression 'clamp(4 - norm((index - "
                "[%d, 14, 10]) / [3, 4, 2.5]) + 0.3 * sin(index[%d]), 0, 3)' output_pixel_type=u8",
                12 + 5 * side, side));
    vxg_filter *last = BUILD("label_surface_distances in1=@in1 percentile=90 tolerance=2.05",
                             labels[0], labels[1]);
    enum { VOXELS = 30 * 29 * 20 };
    double *all = test_memory(sizeof(double) * 2 * VOXELS);
    for (int label = 1; label <= 3; label++) {
        size_t count = 0;
        double sum = 0, near = 0;
        for (int side = 0; side < 2; side++) {
            vxg_image *from = surface_of(labels[side], label);
            vxg_image *map = RUN_ON("cpu", "danielsson_distance_map use_image_spacing=1",
                                    surface_of(labels[!side], label));
            for (int i = 0; i < VOXELS; i++)
                if (sample_at(from, i) != 0)
                    sum += all[count++] = sample_at(map, i), near += sample_at(map, i) <= 2.05;
        }
        qsort(all, count, sizeof *all, rising);
        double place = 0.9 * (double)(count - 1), *at = all + (int)place;
        const char *names[] = {"hausdorff_distance", "mean_surface_distance", "surface_dice",
                               "pooled_percentile_distance"};
        double wanted[] = {all[count - 1], sum / (double)count, near / (double)count,
                           at[0] + (at[1] - at[0]) * fmod(place, 1)};
        for (int i = 0; i < COUNT(names); i++)
            ck_assert_double_eq_tol(sample_at(updated_column(last, names[i]), label - 1), wanted[i],
                                    1e-5);
    }
}
END_TEST

TESTS(between_labels)
{
    ADD_ON("cpu cuda", danielsson_gives_three_maps, 1);
    ADD_FOR_DEVICES(the_steps_are_as_long_as_the_distances);
    ADD_ON("cpu cuda", hausdorff_takes_the_farther_direction, 1);
    ADD_FOR_DEVICES(surfaces_have_known_distances);
    ADD_FOR_DEVICES(the_tree_finds_the_nearest_voxels);
}
