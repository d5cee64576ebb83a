#include "support/images.h"

#include <math.h>
#include <stdlib.h>
#include <string.h>

/* ---- The definition: a flood from each voxel in turn ---- */

/* Each digit of `way`, in base 3, is a step of -1, 0 or 1. Gives -1 if there is no such neighbour.
 */
static int64_t neighbour(const vxg_info *info, int64_t voxel, int way, bool is_full)
{
    int64_t found = voxel, stride = 1, steps = 0;
    for (int axis = 0; axis < info->dimension; stride *= info->size[axis++], way /= 3) {
        int64_t step = way % 3 - 1, index = voxel / stride % info->size[axis] + step;
        if (index < 0 || index >= info->size[axis])
            return -1;
        found += step * stride;
        steps += step != 0;
    }
    return steps == 1 || is_full ? found : -1;
}

static uint32_t *flood(vxg_image *mask, bool is_full, uint32_t *count)
{
    const vxg_info *info = vxg_image_info(mask);
    const uint8_t *object = vxg_image_read(mask, VXG_U8);
    size_t voxels = (size_t)vxg_info_samples(info);
    uint32_t *labels = test_memory(voxels * sizeof *labels);
    int64_t *stack = test_memory(voxels * sizeof *stack);
    int ways = (int)pow(3, info->dimension);
    *count = 0;
    for (size_t first = 0; first < voxels; first++) {
        if (!object[first] || labels[first])
            continue;
        labels[first] = ++*count;
        stack[0] = (int64_t)first;
        for (int64_t height = 1; height > 0;) {
            int64_t voxel = stack[--height];
            for (int way = 0; way < ways; way++) {
                int64_t next = neighbour(info, voxel, way, is_full);
                if (next >= 0 && object[next] && !labels[next])
                    labels[stack[height++] = next] = *count;
            }
        }
    }
    return labels;
}

static void check_labels(vxg_image *mask, bool is_full, const char *what)
{
    uint32_t count = 0, *wanted = flood(mask, is_full, &count);
    vxg_filter *built = BUILD(formatted("connected_component fully_connected=%d", is_full), mask);
    require_samples(updated_output(built), wanted,
                    vxg_info_bytes(vxg_image_info(mask)) * sizeof *wanted,
                    formatted("%s, fully_connected=%d", what, is_full));
    ck_assert_double_eq(updated_measurement(built, "object_count"), count);
}

/* A voxel repeats the one before with the chance `smoothness`. */
static vxg_image *random_mask(const char *shape, int percent, int smoothness)
{
    vxg_info info = shape_info(VXG_U8, shape);
    uint8_t *voxels = test_memory(vxg_info_bytes(&info)), value = 0;
    uint64_t state = (uint64_t)percent;
    for (size_t i = 0; i < vxg_info_bytes(&info); voxels[i++] = value)
        if (i == 0 || (int)(random_next(&state) % 100) >= smoothness)
            value = (int)(random_next(&state) % 100) < percent ? (uint8_t)(1 << i % 8) : 0;
    return image_of_samples(info, voxels);
}

/* Rows shorter than a word and longer than a tile, and axes of one voxel in each place. */
static const char *const shapes[] = {
    "1",       "200",      "64x9",   "1x70",     "3x700",   "129x40",   "17000x2", "5x1x31",
    "2x2x300", "67x19x15", "64x8x8", "130x3x11", "9x7x5x6", "2x3x2x40", "1x9x1x8", "70x5x4x3"};

/* The simulator is slow, and shares most of this code with the host. */
static int stride_through_kinds(void)
{
    return strcmp(test_device(), "sim") == 0 && !test_is_full() ? 4 : 1;
}

START_TEST(labels_as_a_flood_does)
{
    /* Components are largest and most tangled near the densities at which they start to span. */
    static const int kinds[][2] = {{0, 0},  {100, 0}, {6, 0},   {13, 0}, {32, 0},
                                   {58, 0}, {25, 70}, {45, 85}, {70, 95}};
    for (int step = stride_through_kinds(), kind = _i % step; kind < COUNT(kinds); kind += step) {
        vxg_image *mask = random_mask(shapes[_i], kinds[kind][0], kinds[kind][1]);
        for (int is_full = 0; is_full < 2; is_full++)
            check_labels(mask, is_full, formatted("%s, %d%%", shapes[_i], kinds[kind][0]));
    }
}
END_TEST

extern int64_t most_runs_with_narrow_indices;

START_TEST(labels_with_wide_indices)
{
    most_runs_with_narrow_indices = 0;
    check_labels(random_mask("67x19x15", 32, 0), false, "wide");
    check_labels(random_mask("9x7x5x6", 6, 0), true, "wide");
    if (test_is_full())
        assert_values(RUN("connected_threshold 2", IMAGE(VXG_I16, "4", 1, 5, 0, 1)), 0, 0, 1, 1);
    most_runs_with_narrow_indices = INT32_MAX;
}
END_TEST

START_TEST(labels_a_checkerboard_and_a_spiral)
{
    enum { SIDE = 151 };
    static uint8_t board[SIDE][SIDE], spiral[SIDE][SIDE];
    for (int i = 0; i < SIDE * SIDE; i++)
        board[i / SIDE][i % SIDE] = i % 2 == 0;
    int x = 0, y = 0, right = 1, down = 0;
    for (int leg = 0, length = SIDE - 1; length > 0; length -= leg >= 3 && leg % 2 ? 2 : 0) {
        for (int step = 0; step < length; step++, x += right, y += down)
            spiral[y][x] = 1;
        int turned = -down;
        down = right;
        right = turned;
        leg++;
    }
    vxg_info info = shape_info(VXG_U8, "151x151");
    vxg_image *squares = image_of_samples(info, board), *path = image_of_samples(info, spiral);
    for (int is_full = 0; is_full < 2; is_full++) {
        check_labels(squares, is_full, "checkerboard");
        check_labels(path, is_full, "spiral");
    }
    ck_assert_double_eq(updated_measurement(BUILD("connected_component", path), "object_count"), 1);
    check_labels(image_of_samples(shape_info(VXG_U8, "31x27x27"), board), true, "cubes");
    /* Flaws break the rings around single voxels, of which a checkerboard is full. */
    uint64_t state = 1;
    for (int i = 0; i < SIDE * SIDE; i++)
        board[i / SIDE][i % SIDE] &= random_next(&state) % 100 < 62;
    static const char *const flawed[] = {"151x151", "3x7001", "2x7001", "33x3x201"};
    for (int i = 0; i < COUNT(flawed); i++)
        check_labels(image_of_samples(shape_info(VXG_U8, flawed[i]), board), true, flawed[i]);
}
END_TEST

START_TEST(labels_any_value_within_a_mask)
{
    vxg_image *in = IMAGE(VXG_F32, "4x2", 0.25, NAN, 7, -1, -0.0, 0, 0, INFINITY);
    assert_values(RUN_ON("cpu", "connected_component", in), 1, 1, 1, 1, 0, 0, 0, 1);
    vxg_image *mask = IMAGE(VXG_I16, "4x2", 1, 256, 0, -3, 1, 1, 1, 1);
    assert_values(RUN("connected_component in1=@in1", in, mask), 1, 1, 0, 2, 0, 0, 0, 2);
}
END_TEST

/* ---- connected_threshold ---- */

START_TEST(grows_from_seeds)
{
    vxg_image *in =
        IMAGE(VXG_I16, "5x3", /**/ -5, 3, 9, 2, 2, /**/ 9, 9, 0, 9, 9, /**/ 1, 9, 9, 9, -6);
    assert_values(RUN("connected_threshold seed_list=0,0 lower=-5.9 upper=3 replace_value=200", in),
                  200, 200, 0, 0, 0, /**/ 0, 0, 0, 0, 0, /**/ 0, 0, 0, 0, 0);
    assert_values(
        RUN("connected_threshold 0,0 lower=-5 upper=3 connectivity=full_connectivity", in), 1, 1, 0,
        1, 1, /**/ 0, 0, 1, 0, 0, /**/ 0, 0, 0, 0, 0);
    /* Outside the thresholds, and twice in one component. */
    assert_values(RUN("connected_threshold 2,0,3,0,4,0 lower=-5 upper=3", in), /**/
                  0, 0, 0, 1, 1, /**/ 0, 0, 0, 0, 0, /**/ 0, 0, 0, 0, 0);
    static const uint8_t nothing[15];
    static const char *const barren[] = {"1,0 lower=4 upper=2", "1,0 upper=9 replace_value=0"};
    for (int i = 0; i < COUNT(barren); i++)
        require_samples(RUN(formatted("connected_threshold %s", barren[i]), in), nothing,
                        sizeof nothing, barren[i]);
}
END_TEST

START_TEST(stops_at_nan_and_refuses_bad_seeds)
{
    vxg_image *in = IMAGE(VXG_F64, "3x1", 0.5, NAN, 0.5);
    assert_values(RUN("connected_threshold 0,0 lower=-inf upper=inf", in), 1, 0, 0);
    assert_values(RUN("connected_threshold 0 lower=300 upper=400", IMAGE(VXG_U8, "1", 255)), 0);
    assert_fails(TRY_RUN("connected_threshold 0,0,1", in), VXG_ERROR_ARGUMENT, "each seed needs 2");
    assert_fails(TRY_RUN("connected_threshold 0,0,2,1", in), VXG_ERROR_ARGUMENT,
                 "seed 2 of seed_list lies outside the image: its y is 1");
    assert_fails(TRY_RUN("connected_threshold", in), VXG_ERROR_ARGUMENT, "no seed");
    assert_fails(TRY_RUN("connected_threshold 0,0,0,0,0,0 seed_dimension=3", in),
                 VXG_ERROR_ARGUMENT, "the dimension 3");
    assert_values(RUN("connected_threshold 1 lower=0.5", IMAGE(VXG_U8, "3", 0, 1, 1)), 0, 1, 1);
    assert_fails(TRY_RUN("connected_threshold 0,-1", in), VXG_ERROR_ARGUMENT, "seed_list");
}
END_TEST

/* ---- binary_fillhole ---- */

static bool is_on_border(const vxg_info *info, int64_t voxel)
{
    for (int axis = 0; axis < info->dimension; voxel /= info->size[axis++]) {
        int64_t index = voxel % info->size[axis], last = info->size[axis] - 1;
        if (last > 0 && (index == 0 || index == last))
            return true;
    }
    return false;
}

static void check_filled(vxg_image *mask, bool is_full, const char *what)
{
    const vxg_info *info = vxg_image_info(mask);
    const uint8_t *given = vxg_image_read(mask, VXG_U8);
    size_t voxels = vxg_info_bytes(info);
    uint8_t *wanted = test_memory(voxels);
    for (size_t i = 0; i < voxels; i++)
        wanted[i] = given[i] != 1;
    uint32_t count = 0, *labels = flood(image_of_samples(*info, wanted), is_full, &count);
    bool *is_outside = test_memory(count + 1);
    for (size_t i = 0; i < voxels; i++)
        is_outside[labels[i]] |= voxels == 1 || is_on_border(info, (int64_t)i);
    for (size_t i = 0; i < voxels; i++)
        wanted[i] = is_outside[labels[i]] ? given[i] : 1;
    require_samples(RUN(formatted("binary_fillhole fully_connected=%d", is_full), mask), wanted,
                    voxels, what);
}

START_TEST(fills_as_a_flood_does)
{
    static const int percents[] = {0, 45, 72, 93, 100};
    for (int step = stride_through_kinds(), i = _i % step; i < COUNT(percents); i += step) {
        vxg_image *mask =
            RUN_ON("cpu", "clamp upper_bound=1", random_mask(shapes[_i], percents[i], 0));
        for (int is_full = 0; is_full < 2; is_full++)
            check_filled(mask, is_full, formatted("%s, %d%%", shapes[_i], percents[i]));
    }
}
END_TEST

START_TEST(fills_other_values_and_keeps_those_outside)
{
    vxg_image *in = IMAGE(VXG_F32, "4x3", /**/ 5, 2, 2, NAN, /**/ 2, NAN, 7, 2, /**/ 2, 2, 2, 2);
    assert_values(RUN("binary_fillhole foreground_value=2", in), /**/
                  5, 2, 2, NAN, /**/ 2, 2, 2, 2, /**/ 2, 2, 2, 2);
    assert_same(RUN("binary_fillhole foreground_value=2 fully_connected=1", in), in);
    assert_fails(TRY_RUN("binary_fillhole foreground_value=256", IMAGE(VXG_U8, "1", 0)),
                 VXG_ERROR_ARGUMENT, "foreground_value=256");
    assert_values(RUN("binary_fillhole", IMAGE(VXG_U8, "3x3x1", 0, 1, 0, 1, 0, 1, 0, 1, 0)), 0, 1,
                  0, 1, 1, 1, 0, 1, 0);
}
END_TEST

TESTS(connectivity)
{
    ADD_ON("cpu sim cuda", labels_as_a_flood_does, COUNT(shapes));
    ADD_FOR_DEVICES(labels_with_wide_indices);
    ADD_FOR_DEVICES(labels_a_checkerboard_and_a_spiral);
    ADD_FOR_DEVICES(labels_any_value_within_a_mask);
    ADD_FOR_DEVICES(grows_from_seeds);
    ADD(stops_at_nan_and_refuses_bad_seeds);
    ADD_ON("cpu sim cuda", fills_as_a_flood_does, COUNT(shapes));
    ADD(fills_other_values_and_keeps_those_outside);
}
