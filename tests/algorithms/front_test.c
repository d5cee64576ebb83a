/* The toys' rules, against serial algorithms that know nothing of tiles. */
#include "algorithms/fixture.h"

#include <math.h>

/* Each has several tiles along each axis on both processors, and the last one is cut short. */
static const char *const shapes[] = {"1100", "67x35", "19x17x9", "17x6x5x9"};

/* Gives the number of a voxel's neighbours. */
static int find_neighbours(const vxg_info *info, int64_t voxel, bool is_full, int64_t *found)
{
    int count = 0;
    for (int cell = 0; cell < 81; cell++) {
        int64_t other = voxel, stride = 1;
        int moves = 0;
        bool is_inside = true;
        for (int axis = 0, rest = cell; axis < VXG_AXES; rest /= 3, stride *= info->size[axis++]) {
            int64_t step = rest % 3 - 1, index = voxel / stride % info->size[axis] + step;
            is_inside &= index >= 0 && index < info->size[axis];
            moves += step != 0;
            other += step * stride;
        }
        if (is_inside && (is_full ? moves > 0 : moves == 1))
            found[count++] = other;
    }
    return count;
}

/* ---- Reconstruction and region growing ---- */

/* A voxel that rises goes on a stack, and then offers its value to its neighbours. */
static vxg_image *reconstructed(vxg_image *marker, vxg_image *mask, bool is_full, bool erodes)
{
    const vxg_info *info = vxg_image_info(marker);
    int64_t count = vxg_info_samples(info), height = 0, around[80];
    int64_t *stack = test_memory(count * sizeof *stack);
    bool *is_stacked = test_memory(count);
    size_t size = vxg_type_size(info->type);
    int sign = erodes ? -1 : 1;
    const char *limits = samples_of(mask);
    char *values = memcpy(test_memory(count * size), samples_of(marker), count * size);
    for (int64_t i = 0; i < count; i++) {
        if (sign * compare_samples(info->type, values + i * size, limits + i * size) > 0)
            memcpy(values + i * size, limits + i * size, size);
        is_stacked[stack[height++] = i] = true;
    }
    while (height > 0) {
        int64_t voxel = stack[--height];
        is_stacked[voxel] = false;
        for (int k = find_neighbours(info, voxel, is_full, around); k-- > 0;) {
            const char *offered = values + voxel * size, *limit = limits + around[k] * size;
            if (sign * compare_samples(info->type, offered, limit) > 0)
                offered = limit;
            if (sign * compare_samples(info->type, offered, values + around[k] * size) <= 0)
                continue;
            memcpy(values + around[k] * size, offered, size);
            if (!is_stacked[around[k]])
                is_stacked[stack[height++] = around[k]] = true;
        }
    }
    return image_of_samples(*info, values);
}

/* The rule would pass on a marker above the mask before cutting it down, so none is. */
static vxg_image *marker_for(vxg_image *mask, bool erodes, int one_in)
{
    const vxg_info *info = vxg_image_info(mask);
    size_t size = vxg_type_size(info->type);
    const char *limits = samples_of(mask), *lowest = limits;
    char *values = test_memory(vxg_info_bytes(info));
    for (int64_t i = 0; i < vxg_info_samples(info); i++)
        if (compare_samples(info->type, limits + i * size, lowest) * (erodes ? -1 : 1) < 0)
            lowest = limits + i * size;
    for (int64_t i = 0; i < vxg_info_samples(info); i++)
        memcpy(values + i * size, i % one_in == 0 ? limits + i * size : lowest, size);
    return image_of_samples(*info, values);
}

static void check_reconstruction(vxg_image *mask, bool is_full, bool erodes, int one_in)
{
    vxg_image *marker = marker_for(mask, erodes, one_in);
    const char *text = formatted("toy_reconstruct in1=@in1 full=%d erode=%d", is_full, erodes);
    assert_same(run_everywhere(text, marker, mask, NULL),
                reconstructed(marker, mask, is_full, erodes));
}

START_TEST(reconstructs_a_known_row)
{
    vxg_image *mask = IMAGE(VXG_U8, "7", 5, 7, 2, 9, 0, 4, 4);
    assert_values(RUN("toy_reconstruct in1=@in1", IMAGE(VXG_U8, "7", 0, 6, 0, 0, 0, 0, 3), mask), 5,
                  6, 2, 2, 0, 3, 3);
    assert_values(
        RUN("toy_reconstruct in1=@in1 erode=1", IMAGE(VXG_U8, "7", 9, 9, 3, 9, 9, 9, 4), mask), 7,
        7, 3, 9, 4, 4, 4);
}
END_TEST

START_TEST(reconstructs_in_every_dimension)
{
    vxg_image *mask = random_image(shape_info(VXG_U8, shapes[_i / 2]), _i);
    check_reconstruction(mask, _i % 2, _i % 4 > 1, 401);
}
END_TEST

START_TEST(reconstructs_every_type)
{
    for (vxg_type type = VXG_U8; type <= VXG_F64; type++)
        for (int erodes = 0; erodes < 2 && !is_left_out(type == VXG_F32 || type == VXG_I64);
             erodes++)
            check_reconstruction(awkward_image(shape_info(type, "37x34"), type), false, erodes, 29);
}
END_TEST

START_TEST(reconstructs_odd_shapes)
{
    static const char *const odd[] = {"1",      "1x1x1",    "2",     "16",      "512",
                                      "1024",   "32x32",    "1x70",  "1x33x17", "2x2x2",
                                      "16x8x8", "33x1x9x2", "3x70x3"};
    for (int i = 0; i < COUNT(odd); i++)
        check_reconstruction(random_image(shape_info(VXG_U8, odd[i]), i), i % 2, false, 97);
}
END_TEST

/* One voxel wide, so that a single tile is awake for hundreds of rounds. */
START_TEST(follows_a_serpentine_to_its_end)
{
    const char *path =
        "expression 'index[1] % 2 == 0 || index[0] == (index[1] % 4 == 1 ? 69 : 0)' ! cast u8";
    vxg_image *mask = RUN_ON("cpu", path, random_image(shape_info(VXG_U8, "70x37"), 1));
    assert_same(RUN("toy_reconstruct in1=@in1", marker_for(mask, false, 1 << 30), mask), mask);
}
END_TEST

/* It passes from tile to tile through their corners alone. */
START_TEST(follows_a_diagonal)
{
    const char *line = "expression 'index[0] == index[1] && index[1] == index[2]' ! cast u8";
    vxg_image *mask = RUN_ON("cpu", line, random_image(shape_info(VXG_U8, "19x19x19"), 1));
    vxg_image *corner = marker_for(mask, false, 1 << 30);
    assert_same(RUN("toy_reconstruct in1=@in1 full=1", corner, mask), mask);
    assert_same(RUN("toy_reconstruct in1=@in1", corner, mask), corner);
}
END_TEST

START_TEST(grows_a_region)
{
    vxg_image *image = random_image_between(shape_info(VXG_I16, "41x19x11"), 3, -50, 49);
    vxg_image *mask = RUN_ON("cpu", "binary_threshold -20 upper_threshold=19", image);
    vxg_image *seeds = marker_for(mask, false, 1013);
    assert_same(run_everywhere("toy_grow in1=@in1 lower=-20 upper=19", seeds, image, NULL),
                reconstructed(seeds, mask, false, false));
}
END_TEST

/* ---- Fast marching and flooding, against Dijkstra's order ---- */

/* The time at which the upwind equation holds, by bisection. */
static double upwind_time(const vxg_info *info, const double *times, const bool *is_done,
                          int64_t voxel, double speed)
{
    double nearest[VXG_AXES] = {INFINITY, INFINITY, INFINITY, INFINITY}, low = 0, high = 1e6;
    for (int64_t axis = 0, stride = 1; axis < VXG_AXES; stride *= info->size[axis++])
        for (int64_t step = -1, index = voxel / stride % info->size[axis]; step <= 1; step += 2)
            if (index + step >= 0 && index + step < info->size[axis] &&
                is_done[voxel + step * stride])
                nearest[axis] = fmin(nearest[axis], times[voxel + step * stride]);
    for (int halving = 0; halving < 50; halving++) {
        double time = (low + high) / 2, square = 0;
        for (int axis = 0; axis < VXG_AXES; axis++)
            square +=
                time > nearest[axis] ? pow((time - nearest[axis]) / info->spacing[axis], 2) : 0;
        *(square * speed * speed < 1 ? &low : &high) = time;
    }
    return high;
}

/* The lowest voxel that is not done, or -1 if the rest are at infinity. */
static int64_t take_lowest(const double *values, bool *is_done, int64_t count)
{
    int64_t lowest = -1;
    for (int64_t i = 0; i < count; i++)
        if (!is_done[i] && values[i] < (lowest < 0 ? INFINITY : values[lowest]))
            lowest = i;
    if (lowest >= 0)
        is_done[lowest] = true;
    return lowest;
}

START_TEST(marches_with_spacing)
{
    static const char *const grids[] = {"19x17x9", "600", "35x1x34", "9x5x5x6"};
    vxg_info info = shape_info(VXG_F32, grids[_i]);
    memcpy(info.spacing, (double[]){0.5, 1.25, 2, 0.75}, info.dimension * sizeof(double));
    vxg_image *speeds =
        RUN_ON("cpu", "expression 'a < 0.22 ? 0 : a'", random_image_between(info, _i, 0.2, 3));
    info = *vxg_image_info(speeds);
    int64_t count = vxg_info_samples(&info), around[8];
    double *times = test_memory(count * sizeof *times);
    bool *is_done = test_memory(count);
    for (int64_t i = 0; i < count; i++)
        times[i] = i == count / 3 ? 0 : i == count - 1 ? 2.5 : INFINITY;
    vxg_image *seeds = image_of_values(info, count, times);
    for (int64_t voxel; (voxel = take_lowest(times, is_done, count)) >= 0;)
        for (int k = find_neighbours(&info, voxel, false, around); k-- > 0;)
            if (!is_done[around[k]] && sample_at(speeds, around[k]) > 0)
                times[around[k]] =
                    fmin(times[around[k]], upwind_time(&info, times, is_done, around[k],
                                                       sample_at(speeds, around[k])));

    vxg_image *got = run_everywhere("toy_march in1=@in1 in2=@in0", seeds, speeds, NULL);
    for (int64_t i = 0; i < count; i++)
        ck_assert_msg(sample_at(got, i) == times[i] ||
                          fabs(sample_at(got, i) / times[i] - 1) < 1e-5,
                      "voxel %d is reached at %g, not %g", (int)i, sample_at(got, i), times[i]);
}
END_TEST

/* Few heights make many plateaus. The keys here have 16 bits for each part, and fit a double. */
START_TEST(floods_with_fixed_ties)
{
    bool is_full = _i;
    vxg_info info = shape_info(VXG_U16, is_full ? "67x35" : "19x17x9");
    vxg_image *heights = random_image_between(info, 1, 0, 5);
    info = *vxg_image_info(heights);
    int64_t count = vxg_info_samples(&info), around[8];
    uint16_t *markers = test_memory(count * sizeof *markers);
    double *keys = test_memory(count * sizeof *keys);
    bool *is_done = test_memory(count);
    for (int64_t i = 0; i < count; i++) {
        markers[i] = i % 211 == 0 ? (uint16_t)(i * 7919 % 1000 + 1) : 0;
        keys[i] = markers[i] ? sample_at(heights, i) * 0x1p32 + markers[i] : INFINITY;
    }
    for (int64_t voxel; (voxel = take_lowest(keys, is_done, count)) >= 0;)
        for (int k = find_neighbours(&info, voxel, is_full, around); k-- > 0;) {
            double level = sample_at(heights, around[k]) * 0x1p32;
            if (isinf(keys[around[k]]))
                keys[around[k]] =
                    level > keys[voxel] ? level + fmod(keys[voxel], 0x1p16) : keys[voxel] + 0x1p16;
        }

    vxg_image *dry = RUN_ON("cpu", "expression formula=-1 output_pixel_type=u64", heights);
    const uint64_t *got = (const uint64_t *)samples_of(
        run_everywhere(formatted("toy_flood in1=@in1 in2=@in2 full=%d", is_full),
                       image_of_samples(info, markers), heights, dry));
    for (int64_t i = 0; i < count; i++)
        ck_assert_uint_eq(got[i] >> 48 << 32 | (uint32_t)got[i], (uint64_t)keys[i]);
}
END_TEST

/* Only here do threads work side by side, and are there more tiles than blocks. */
START_TEST(agrees_on_a_volume_of_many_tiles)
{
    vxg_image *noise = random_image(shape_info(VXG_F32, on_cpu() ? "71x59x45" : "211x173x149"), 1);
    vxg_image *hills =
        RUN_ON("cpu", "discrete_gaussian variance=4 ! rescale_intensity output_minimum=1", noise);
    if (_i < 2) {
        const char *text = formatted("toy_reconstruct in1=@in1 full=%d", _i);
        vxg_image *marker = marker_for(hills, false, 100003);
        vxg_image *got = run_everywhere(text, marker, hills, NULL);
        ck_assert(sample_at(got, 1) > sample_at(marker, 1));
    } else {
        vxg_image *seed = RUN_ON("cpu", "expression 'sum(index) == 0 ? 0 : inf'", hills);
        vxg_image *got = run_everywhere("toy_march in1=@in1 in2=@in0", seed, hills, NULL);
        ck_assert(isfinite(sample_at(got, vxg_info_samples(vxg_image_info(got)) - 1)));
    }
}
END_TEST

TESTS(front)
{
    ADD_FOR_DEVICES(reconstructs_a_known_row);
    ADD_ON("cpu sim cuda", reconstructs_in_every_dimension, 2 * COUNT(shapes));
    ADD_FOR_DEVICES(reconstructs_every_type);
    ADD_FOR_DEVICES(reconstructs_odd_shapes);
    ADD_FOR_DEVICES(follows_a_serpentine_to_its_end);
    ADD_FOR_DEVICES(follows_a_diagonal);
    ADD_FOR_DEVICES(grows_a_region);
    ADD_ON("cpu sim cuda", marches_with_spacing, 4);
    ADD_ON("cpu sim cuda", floods_with_fixed_ties, 2);
    ADD_ON("cpu cuda", agrees_on_a_volume_of_many_tiles, 3);
}
