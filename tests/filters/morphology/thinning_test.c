#include "support/images.h"

#include <string.h>

enum { WIDTH = 70, HEIGHT = 11, DEPTH = 11, VOXELS = WIDTH * HEIGHT * DEPTH };

static vxg_info volume_info(void)
{
    return shape_info(VXG_U8, formatted("%dx%dx%d", WIDTH, HEIGHT, DEPTH));
}

/* Of the union of the voxels' closed cubes: its corners - edges + faces - cubes. */
static int euler_number(vxg_image *mask)
{
    static bool cells[2 * DEPTH + 1][2 * HEIGHT + 1][2 * WIDTH + 1];
    memset(cells, 0, sizeof cells);
    int number = 0;
    for (int voxel = 0; voxel < VOXELS; voxel++) {
        const bool is_set = sample_at(mask, voxel) != 0;
        for (int cell = 0; is_set && cell < 27; cell++) {
            const int x = 2 * (voxel % WIDTH) + cell % 3,
                      y = 2 * (voxel / WIDTH % HEIGHT) + cell / 3 % 3;
            const int z = 2 * (voxel / WIDTH / HEIGHT) + cell / 9;
            number += cells[z][y][x] ? 0 : (x + y + z) % 2 ? -1 : 1;
            cells[z][y][x] = true;
        }
    }
    return number;
}

static double count_parts(const char *text, vxg_image *mask)
{
    return updated_measurement(build_pipeline("cpu", text, mask, NULL), "object_count");
}

START_TEST(a_volume_keeps_its_parts_tunnels_and_cavities)
{
    const char *objects = "connected_component fully_connected=1";
    const char *cavities =
        "constant_pad pad_lower_bound=1 pad_upper_bound=1 ! binary_not ! connected_component";
    for (int lowest = 30; lowest < 256; lowest += 100) {
        vxg_image *in =
            RUN_ON("cpu", formatted("binary_threshold %d", lowest), random_image(volume_info(), 1));
        vxg_image *thin = RUN("binary_thinning_3d", in);
        ck_assert_int_eq(euler_number(thin), euler_number(in));
        ck_assert_double_eq(count_parts(objects, thin), count_parts(objects, in));
        ck_assert_double_eq(count_parts(cavities, thin), count_parts(cavities, in));
        assert_same(RUN_ON("cpu", "binary_thinning_3d", in), thin);
        assert_same(RUN_ON("cpu", "binary_thinning_3d", thin), thin);
    }
}
END_TEST

START_TEST(a_bar_becomes_its_centre_line)
{
    uint8_t *full = memset(test_memory(VOXELS), 200, VOXELS);
    vxg_image *thin = RUN("binary_thinning_3d", image_of_samples(volume_info(), full));
    for (int voxel = 0; voxel < VOXELS; voxel++)
        if (voxel % WIDTH >= HEIGHT / 2 && voxel % WIDTH < WIDTH - HEIGHT / 2)
            ck_assert_double_eq(sample_at(thin, voxel), voxel / WIDTH == HEIGHT * DEPTH / 2);
}
END_TEST

START_TEST(a_band_in_a_picture_becomes_a_line)
{
    vxg_image *in = IMAGE(VXG_I16, "3x5", 0, 0, 0, 7, 7, 7, -1, -1, -1, 7, 7, 7, 0, 0, 0);
    assert_values(RUN("binary_thinning", in), 0, 0, 0, 0, 0, 0, 1, 1, 1, 0, 0, 0, 0, 0, 0);
    assert_values(RUN("binary_thinning", IMAGE(VXG_I16, "2x1", 0, 0)), 0, 0);
}
END_TEST

START_TEST(pruning_follows_the_scan)
{
    vxg_image *in = IMAGE(VXG_U8, "9x3", 0, 0, 0, 0, 0, 0, 0, 0, 0, 9, 9, 9, 0, 1, 1, 1, 1, 0, 0, 0,
                          0, 0, 0, 0, 0, 0, 0);
    assert_values(RUN("binary_pruning iteration=1", in), 0, 0, 0, 0, 0, 0, 0, 0, 0, 9, 9, 0, 0, 0,
                  0, 0, 0, 0, 0, 0, 0, 0, 0, 0, 0, 0, 0);
    assert_same(RUN("binary_pruning iteration=0", in), in);
}
END_TEST

TESTS(thinning)
{
    ADD_FOR_DEVICES(a_volume_keeps_its_parts_tunnels_and_cavities);
    ADD_FOR_DEVICES(a_bar_becomes_its_centre_line);
    ADD_FOR_DEVICES(a_band_in_a_picture_becomes_a_line);
    ADD(pruning_follows_the_scan);
}
