#include "filters/reconstruction/reliefs.h"

#include <float.h>
#include <math.h>

extern int64_t most_relief_voxels;

static const char *const shapes[] = {"1", "40", "1x2x9", "2x2x2", "23x17", "9x8x7", "5x4x3x3"};

/* Whole numbers up to `highest`, so that few of them make plateaus. */
static vxg_image *random_relief(vxg_type type, const char *shape, int highest, uint64_t seed)
{
    vxg_image *whole = random_image_between(shape_info(VXG_I32, shape), seed, 0, highest);
    return RUN_ON("cpu", formatted("cast %s", vxg_type_name(type)), whole);
}

static void require(vxg_image *got, const double *wanted, const char *what)
{
    require_values(got, vxg_info_samples(vxg_image_info(got)), wanted, 0, what);
}

/* The definition: erosions over the mask, until nothing changes. */
static double *eroded(const vxg_info *info, double *marker, const double *mask, bool is_full)
{
    int64_t around[MOST_NEIGHBOURS];
    for (bool changes = true; changes;) {
        changes = false;
        for (int64_t i = 0; i < vxg_info_samples(info); i++) {
            double lowest = marker[i];
            for (int k = neighbours_of(info, i, is_full, around); k-- > 0;)
                lowest = fmin(lowest, fmax(marker[around[k]], mask[around[k]]));
            changes |= fmax(lowest, mask[i]) != marker[i];
            marker[i] = fmax(lowest, mask[i]);
        }
    }
    return marker;
}

START_TEST(reconstructs_as_repeated_erosions_do)
{
    for (int trial = 0; trial < 4; trial++) {
        int is_full = trial % 2, highest = trial < 2 ? 3 : 1000;
        vxg_type type = trial == 1 || trial == 2 ? VXG_F64 : VXG_F32;
        vxg_image *mask = random_relief(type, shapes[_i], highest, 1);
        vxg_image *marker = random_relief(type, shapes[_i], 20 * highest, 2);
        const vxg_info *info = vxg_image_info(mask);
        const char *text = formatted("reconstruction_by_erosion %d in1=@in1", is_full);
        double *ground = values_of(mask), *raised = values_of(mask);
        require(RUN(text, marker, mask), eroded(info, values_of(marker), ground, is_full), text);
        for (int64_t i = 0; i < vxg_info_samples(info); i++)
            raised[i] += highest - 1;
        text = formatted("h_minima %d fully_connected=%d", highest - 1, is_full);
        require(RUN(text, mask), eroded(info, raised, ground, is_full), text);
    }
}
END_TEST

/* The definition: the highest voxel that a lake takes in, on growing by its lowest neighbours. */
static double level_for_area(const vxg_info *info, const double *ground, int64_t voxel, int area,
                             bool is_full)
{
    int64_t count = vxg_info_samples(info), around[MOST_NEIGHBOURS];
    enum { UNSEEN, SHORE, LAKE };
    char *states = test_memory((size_t)count);
    double level = ground[voxel];
    for (; area > 0 && voxel >= 0; area--) {
        level = fmax(level, ground[voxel]);
        states[voxel] = LAKE;
        for (int k = neighbours_of(info, voxel, is_full, around); k-- > 0;)
            states[around[k]] = states[around[k]] == LAKE ? LAKE : SHORE;
        voxel = -1;
        for (int64_t i = 0; i < count; i++)
            voxel = states[i] == SHORE && (voxel < 0 || ground[i] < ground[voxel]) ? i : voxel;
    }
    return level;
}

START_TEST(closes_hollows_up_to_an_area)
{
    for (int trial = 0; trial < 4; trial++) {
        int is_full = trial % 2, area = trial < 2 ? 30 : 7;
        vxg_image *in = random_relief(trial % 3 ? VXG_F64 : VXG_F32, shapes[_i],
                                      trial < 2 ? 1000 : 9, (uint64_t)trial);
        const vxg_info *info = vxg_image_info(in);
        double *ground = values_of(in), *wanted = values_of(in);
        for (int64_t i = 0; i < vxg_info_samples(info); i++)
            wanted[i] = level_for_area(info, ground, i, area, is_full);
        const char *text = formatted("area_closing %d fully_connected=%d", area, is_full);
        require(RUN(text, in), wanted, text);
    }
}
END_TEST

/* The corridor and a ramp are far longer than one pass can follow, and span the host's chunks. */
START_TEST(follows_long_paths)
{
    vxg_image *corridor = winding_corridor(301, 451);
    assert_same(RUN("grayscale_connected_closing seed=300,450", corridor), corridor);
    assert_same(RUN("h_minima 4", corridor), RUN_ON("cpu", "clamp lower_bound=4", corridor));
    vxg_info line = shape_info(VXG_F32, "140000");
    vxg_image *ramp = RUN_ON("cpu", "expression 'size[0] - 1 - index[0]'", random_image(line, 1));
    assert_same(RUN("h_minima 99999", ramp), RUN_ON("cpu", "clamp lower_bound=99999", ramp));
}
END_TEST

/* Noise has more passes than the host's lists hold. */
START_TEST(drains_noise_as_repeated_erosions_do)
{
    vxg_image *in = random_relief(VXG_F32, "50x45x40", 1000, 3);
    vxg_image *wanted = RUN_ON("cpu", "add constant=200", in);
    for (int step = 0; step < 60; step++)
        wanted = RUN_ON("cpu", "grayscale_geodesic_erode 1 in1=@in1", wanted, in);
    assert_same(RUN("h_minima 200", in), wanted);
}
END_TEST

START_TEST(cuts_peaks_and_fills_hollows)
{
    vxg_image *in = IMAGE(VXG_I8, "9", 0, 127, 5, 9, 2, 3, -128, 4, 1);
    assert_values(RUN("h_maxima 3", in), 0, 124, 5, 6, 2, 2, -128, 1, 1);
    assert_values(RUN("h_convex 3.9", in), 0, 3, 0, 3, 0, 1, 0, 3, 0);
    assert_values(RUN("h_minima 3", in), 3, 127, 8, 9, 3, 3, -125, 4, 4);
    assert_values(RUN("h_concave 3", in), 3, 0, 3, 0, 1, 0, 3, 0, 3);
    assert_values(RUN("h_minima 1000", in), 127, 127, 127, 127, 127, 127, 127, 127, 127);
    assert_values(RUN("grayscale_fillhole", in), 0, 127, 9, 9, 4, 4, 4, 4, 1);
    assert_values(RUN("grayscale_grind_peak", in), 0, 0, 0, 0, 0, 0, -128, 1, 1);
    assert_values(RUN("grayscale_connected_opening 3", in), 0, 5, 5, 9, 2, 2, -128, -128, -128);
    assert_values(RUN("area_opening 3", in), 0, 5, 5, 5, 2, 2, -128, -128, -128);
    assert_values(RUN("opening_by_reconstruction", in), 0, 5, 5, 5, 2, 2, -128, 1, 1);
    assert_values(RUN("closing_by_reconstruction", in), 127, 127, 9, 9, 3, 3, 3, 4, 4);
    assert_samples(
        RUN("h_maxima 1", image_of_samples(shape_info(VXG_U64, "2"), (uint64_t[]){UINT64_MAX, 0})),
        uint64_t, UINT64_MAX - 1, 0);
}
END_TEST

START_TEST(takes_a_geodesic_step_with_the_centre)
{
    vxg_image *marker = IMAGE(VXG_U8, "5", 0, 8, 0, 0, 0),
              *mask = IMAGE(VXG_U8, "5", 2, 9, 5, 7, 3);
    assert_values(RUN("grayscale_geodesic_dilate 1 fully_connected=1 in1=@in1", marker, mask), 2, 8,
                  5, 0, 0);
    assert_values(RUN("grayscale_geodesic_dilate in1=@in1", marker, mask), 2, 8, 5, 5, 3);
}
END_TEST

START_TEST(ranks_nan_highest_and_both_zeros_alike)
{
    vxg_image *in = IMAGE(VXG_F32, "7", 1, NAN, 2, -NAN, 0.0, -0.0, INFINITY);
    assert_values(RUN("grayscale_fillhole", in), 1, NAN, NAN, NAN, INFINITY, INFINITY, INFINITY);
    assert_values(RUN("h_minima 1", in), 2, NAN, 3, NAN, 1, 1, INFINITY);
    assert_values(RUN("regional_minima", in), 1, 0, 1, 0, 1, 1, 0);
    assert_values(RUN("regional_maxima", in), 0, 1, 0, 1, 0, 0, 1);
}
END_TEST

START_TEST(finds_extreme_plateaus)
{
    vxg_image *in = IMAGE(VXG_F32, "4x2", 3, 3, 1, 5, /**/ 0, 1, 4, 4);
    assert_values(RUN("regional_maxima foreground_value=7", in), 7, 7, 0, 7, 0, 0, 0, 0);
    assert_values(RUN("regional_maxima 1", in), 0, 0, 0, 1, 0, 0, 0, 0);
    vxg_filter *valued = BUILD("valued_regional_minima 1", in);
    assert_values(updated_output(valued), FLT_MAX, FLT_MAX, FLT_MAX, FLT_MAX, 0, FLT_MAX, FLT_MAX,
                  FLT_MAX);
    ck_assert_double_eq(updated_measurement(valued, "flat"), 0);

    vxg_image *flat = IMAGE(VXG_F32, "3", NAN, NAN, NAN);
    assert_values(RUN("regional_minima", flat), 1, 1, 1);
    assert_values(RUN("regional_maxima flat_is_maxima=0", flat), 0, 0, 0);
    ck_assert_double_eq(updated_measurement(BUILD("valued_regional_minima", flat), "flat"), 1);
}
END_TEST

START_TEST(keeps_marked_objects)
{
    vxg_image *mask = IMAGE(VXG_U8, "9", 1, 0, 1, 1, 1, 5, 0, 0, 1);
    vxg_image *marker = IMAGE(VXG_U8, "9", 0, 1, 0, 1, 0, 1, 1, 0, 2);
    assert_values(
        RUN("binary_reconstruction_by_dilation background_value=3 in1=@in1", marker, mask), 3, 0, 1,
        1, 1, 5, 0, 0, 3);
    assert_values(RUN("binary_reconstruction_by_erosion in1=@in1", marker, mask), 1, 1, 1, 1, 1, 5,
                  0, 0, 1);
    assert_values(RUN("binary_grind_peak", mask), 1, 0, 0, 0, 0, 5, 0, 0, 1);
    assert_values(RUN("binary_opening_by_reconstruction", mask), 0, 0, 1, 1, 1, 5, 0, 0, 0);
    assert_values(RUN("binary_closing_by_reconstruction", mask), 1, 1, 1, 1, 1, 5, 0, 0, 1);
    assert_values(RUN("double_threshold threshold1=1 threshold2=5", mask), 0, 0, 1, 1, 1, 1, 0, 0,
                  0);
}
END_TEST

START_TEST(refuses_bad_parameters_and_too_many_voxels)
{
    vxg_image *in = IMAGE(VXG_U8, "2x2", 1, 2, 3, 4);
    assert_fails(TRY_RUN("grayscale_connected_opening seed=1,2", in), VXG_ERROR_ARGUMENT,
                 "its y is 2");
    assert_fails(TRY_RUN("h_minima -1", in), VXG_ERROR_ARGUMENT, "height");
    assert_fails(TRY_RUN("regional_minima foreground_value=-1", in), VXG_ERROR_ARGUMENT,
                 "foreground_value=-1");
    assert_fails(TRY_RUN("double_threshold threshold2=255", in), VXG_ERROR_ARGUMENT, "threshold2");
    int64_t usual = most_relief_voxels;
    most_relief_voxels = 3;
    vxg_status status = TRY_RUN("grayscale_fillhole", in);
    most_relief_voxels = usual;
    assert_fails(status, VXG_ERROR_UNSUPPORTED, "at most 3");
}
END_TEST

TESTS(reconstruction)
{
    ADD_ON("cpu sim cuda", reconstructs_as_repeated_erosions_do, COUNT(shapes));
    ADD_ON("cpu sim cuda", closes_hollows_up_to_an_area, COUNT(shapes));
    ADD_FOR_DEVICES(follows_long_paths);
    ADD_ON("cpu cuda", drains_noise_as_repeated_erosions_do, 1);
    ADD(cuts_peaks_and_fills_hollows);
    ADD(takes_a_geodesic_step_with_the_centre);
    ADD_FOR_DEVICES(ranks_nan_highest_and_both_zeros_alike);
    ADD_FOR_DEVICES(finds_extreme_plateaus);
    ADD(keeps_marked_objects);
    ADD(refuses_bad_parameters_and_too_many_voxels);
}
