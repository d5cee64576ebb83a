#include "support/images.h"

#include <float.h>
#include <math.h>

#define MAP "signed_maurer_distance_map"

START_TEST(gives_known_answers)
{
    vxg_image *in = IMAGE(VXG_U8, "4x3", 1, 1, 1, 0, 1, 1, 1, 0, 1, 1, 0, 0);
    assert_same(RUN(MAP, in),
                IMAGE(VXG_F32, "4x3", -2, -1, -0.0, 1, -1, -0.0, -0.0, 1, -1, -0.0, 1, 2));
    assert_same(
        RUN(MAP " inside_is_positive=1 squared_distance=0 background_value=1", in),
        IMAGE(VXG_F32, "4x3", -sqrt(8), -2, -1, 0, -sqrt(5), -sqrt(2), -1, 0, -2, -1, 0, 0));
}
END_TEST

START_TEST(gives_the_highest_float_without_a_contour)
{
    const double root = sqrtf(FLT_MAX);
    vxg_image *empty = IMAGE(VXG_U8, "2x2", 0, 0, 0, 0), *full = IMAGE(VXG_U8, "2x2", 7, 7, 7, 7);
    assert_values(RUN(MAP, empty), FLT_MAX, FLT_MAX, FLT_MAX, FLT_MAX);
    assert_values(RUN(MAP, full), FLT_MAX, FLT_MAX, FLT_MAX, FLT_MAX);
    assert_values(RUN(MAP " squared_distance=0", empty), root, root, root, root);
    assert_values(RUN(MAP " squared_distance=0", full), -root, -root, -root, -root);
}
END_TEST

START_TEST(counts_nan_as_object)
{
    assert_values(RUN(MAP, IMAGE(VXG_F32, "5", NAN, NAN, 0, -0.0, 0)), -1, 0, 1, 4, 9);
    assert_values(RUN(MAP, IMAGE(VXG_F32, "1x1", NAN)), FLT_MAX);
}
END_TEST

START_TEST(refuses_a_spacing_whose_squares_overflow)
{
    vxg_info info = VXG_INFO(.type = VXG_U8, .dimension = 1, .size = {2}, .spacing = {1e20});
    assert_fails(TRY_RUN(MAP " use_image_spacing=1", image_of_values(info, VALUES(0, 1))),
                 VXG_ERROR_UNSUPPORTED, "spacing of 1e+20");
}
END_TEST

/* ---- Against a search through all of the contour ---- */

typedef struct shape {
    const char *size;
    int balls;
    double radius; /* the largest, in voxels */
    double spacing[VXG_AXES];
} shape;

static const shape SHAPES[] = {
    {"45x27x21", 9, 4, {0}},
    {"35x20x19", 2, 10, {0.7, 1.3, 2.9}},
    {"17x3x150", 4, 1, {0}},
    {"3x5x40x6", 5, 2, {0}},
    {"1x30x1x9", 3, 3, {9, 0.1, 9, 7}},
    /* Rows and lines that need several groups and several launches on a device. */
    {"1100x3", 3, 20, {0}},
    {"19x1300", 6, 3, {0}},
    {"70x140", 1, 0, {0}},
    {"40x257", 7, 4, {1000, 0.001}},
};

typedef struct point {
    int64_t at[VXG_AXES];
} point;

static point point_of(const vxg_info *info, int64_t voxel)
{
    point found;
    for (int axis = 0; axis < VXG_AXES; axis++) {
        found.at[axis] = voxel % info->size[axis];
        voxel /= info->size[axis];
    }
    return found;
}

static double squared_distance(point a, point b, const double *spacing)
{
    double sum = 0;
    for (int axis = 0; axis < VXG_AXES; axis++) {
        double length = (double)(a.at[axis] - b.at[axis]) * spacing[axis];
        sum += length * length;
    }
    return sum;
}

static const uint8_t *draw_balls(const shape *one, const vxg_info *info, uint64_t seed)
{
    const double voxels[VXG_AXES] = {1, 1, 1, 1};
    int64_t count = vxg_info_samples(info);
    uint8_t *mask = test_memory((size_t)count);
    for (int ball = 0; ball < one->balls; ball++) {
        point centre = point_of(info, (int64_t)(random_next(&seed) % (uint64_t)count));
        double radius = one->radius * (ball + 1) / one->balls;
        for (int64_t i = 0; i < count; i++)
            mask[i] |= squared_distance(point_of(info, i), centre, voxels) <= radius * radius;
    }
    return mask;
}

static bool touches_background(const vxg_info *info, const uint8_t *mask, point centre)
{
    for (int neighbour = 0; neighbour < 81; neighbour++) {
        int64_t offset = 0;
        for (int axis = VXG_AXES - 1, code = neighbour; axis >= 0; axis--, code /= 3) {
            int64_t at = centre.at[axis] + code % 3 - 1;
            bool is_inside = at >= 0 && at < info->size[axis];
            offset = offset * info->size[axis] + (is_inside ? at : centre.at[axis]);
        }
        if (!mask[offset])
            return true;
    }
    return false;
}

START_TEST(equals_the_distance_to_the_nearest_contour_voxel)
{
    const shape *one = &SHAPES[_i % COUNT(SHAPES)];
    vxg_info info = shape_info(VXG_U8, one->size);
    for (int axis = 0; axis < VXG_AXES; axis++) {
        info.size[axis] = axis < info.dimension ? info.size[axis] : 1;
        info.spacing[axis] = one->spacing[axis] > 0 ? one->spacing[axis] : 1;
    }
    int64_t count = vxg_info_samples(&info), found = 0;
    const uint8_t *mask = draw_balls(one, &info, (uint64_t)_i + 1);
    point *contour = test_memory((size_t)count * sizeof *contour);
    for (int64_t i = 0; i < count; i++)
        if (mask[i] && touches_background(&info, mask, point_of(&info, i)))
            contour[found++] = point_of(&info, i);

    vxg_image *map = RUN(MAP " use_image_spacing=1", image_of_samples(info, mask));
    const float *got = vxg_image_read(map, VXG_F32);
    ck_assert_ptr_nonnull(got);
    double tolerance = one->spacing[0] > 0 ? 1e-6 : 0;
    for (int64_t i = 0; i < count; i++) {
        point here = point_of(&info, i);
        double least = INFINITY;
        for (int64_t k = 0; k < found; k++) {
            double square = squared_distance(here, contour[k], info.spacing);
            least = square < least ? square : least;
        }
        if (!(fabs(got[i] - (mask[i] ? -least : least)) <= tolerance * least))
            ck_abort_msg("voxel %d of %s is %.9g, not %.9g", (int)i, one->size, got[i], least);
    }
}
END_TEST

START_TEST(refuses_millimetres_on_a_sheared_grid)
{
    vxg_image *in =
        RUN("change_information output_direction=1,0.6,0,0.8", IMAGE(VXG_U8, "2x1", 1, 0));
    assert_values(RUN("signed_maurer_distance_map", in), 0, 1);
    assert_fails(TRY_RUN("signed_maurer_distance_map use_image_spacing=1", in),
                 VXG_ERROR_UNSUPPORTED, "sheared");
}
END_TEST

TESTS(distance_map)
{
    ADD_FOR_DEVICES(gives_known_answers);
    ADD_FOR_DEVICES(gives_the_highest_float_without_a_contour);
    ADD(counts_nan_as_object);
    ADD(refuses_a_spacing_whose_squares_overflow);
    ADD_ON("cpu sim cuda", equals_the_distance_to_the_nearest_contour_voxel,
           COUNT(SHAPES) * (test_is_full() ? 5 : 1));
    ADD(refuses_millimetres_on_a_sheared_grid);
}
