/* Each expected value comes from the filter's definition and the tile, without the library. */
#include "huge.h"

#include <math.h>

static const int64_t sides[3] = {TILE_X, TILE_Y, TILE_Z};

uint8_t tile_value(int64_t x, int64_t y, int64_t z)
{
    if (x == TILE_X - 1 || y == TILE_Y - 1 || z == TILE_Z - 1)
        return 0;
    uint64_t mixed = (uint64_t)((z * TILE_Y + y) * TILE_X + x + 1) * 0x9E3779B97F4A7C15;
    return (uint8_t)(1 + ((mixed ^ mixed >> 29) * 0xBF58476D1CE4E5B9 >> 32) % 255);
}

/* The input at an offset from the voxel, with the edge repeated. */
static double beside(voxel where, int64_t x, int64_t y, int64_t z)
{
    int64_t at[3] = {where.at[0] + x, where.at[1] + y, where.at[2] + z};
    for (int axis = 0; axis < 3; axis++) {
        int64_t last = where.size[axis] - 1;
        at[axis] = (at[axis] < 0 ? 0 : at[axis] < last ? at[axis] : last) % sides[axis];
    }
    return tile_value(at[0], at[1], at[2]);
}

static double along(voxel where, int axis, int64_t steps)
{
    return beside(where, steps * (axis == 0), steps * (axis == 1), steps * (axis == 2));
}

/* Voxel `number` of the 27 around. */
static double in_box(voxel where, int number)
{
    return beside(where, number % 3 - 1, number / 3 % 3 - 1, number / 9 - 1);
}

static double same(voxel where)
{
    return beside(where, 0, 0, 0);
}

static double inverted(voxel where)
{
    return 255 - same(where);
}

static double last_digits_of_index(voxel where)
{
    return (double)((where.at[0] + 3 * where.at[1] + 5 * where.at[2]) % 256);
}

/* ---- Neighbourhoods ---- */

static double laplacian(voxel where)
{
    double sum = 0;
    for (int axis = 0; axis < 3; axis++)
        sum += along(where, axis, -1) - 2 * same(where) + along(where, axis, 1);
    return sum;
}

static double diffused(voxel where)
{
    return same(where) + laplacian(where) / 16;
}

static double box_mean(voxel where)
{
    double sum = 0;
    for (int i = 0; i < 27; i++)
        sum += in_box(where, i);
    return rint(sum / 27);
}

static double long_mean(voxel where)
{
    double sum = 0;
    for (int z = -40; z <= 40; z++)
        sum += along(where, 2, z);
    return rint(sum / 81);
}

static double gaussian_along_z(voxel where)
{
    double sum = 0, weights = 0;
    for (int z = -12; z <= 12; z++) {
        sum += exp(-z * z / 8.0) * along(where, 2, z);
        weights += exp(-z * z / 8.0);
    }
    return sum / weights;
}

static double convolved(voxel where)
{
    double sum = 0;
    for (int tap = 0; tap < 6; tap++)
        sum += (tap + 1) * beside(where, 1 - tap % 2, 0, 1 - tap / 2);
    return sum / 21;
}

static double box_median(voxel where)
{
    int counts[256] = {0}, value = 0;
    for (int i = 0; i < 27; i++)
        counts[(int)in_box(where, i)]++;
    for (int seen = counts[0]; seen < 14;)
        seen += counts[++value];
    return value;
}

static double long_minimum(voxel where)
{
    double lowest = 255;
    for (int i = 0; i < 3 * 41; i++)
        lowest = fmin(lowest, beside(where, i % 3 - 1, 0, i / 3 - 20));
    return lowest;
}

static double maximum_in_ball(voxel where)
{
    double highest = 0;
    for (int i = 0; i < 19 * 7 * 5; i++) {
        int x = i % 19 - 9, y = i / 19 % 7 - 3, z = i / 19 / 7 - 2;
        if (pow(x / 9.5, 2) + pow(y / 3.5, 2) + pow(z / 2.5, 2) <= 1)
            highest = fmax(highest, beside(where, x, y, z));
    }
    return highest;
}

/* ---- Grids ---- */

static double flipped(voxel where)
{
    where.at[2] = where.size[2] - 1 - where.at[2];
    return same(where);
}

static double transposed(voxel where)
{
    return same((voxel){{where.at[2], where.at[1], where.at[0]}, where.size});
}

static double mean_along_z(voxel where)
{
    double sum = 0;
    for (int64_t z = 0; z < where.size[2]; z++)
        sum += along(where, 2, z);
    return sum / (double)where.size[2];
}

static double a_quarter_along_z(voxel where)
{
    return rint(0.75 * same(where) + 0.25 * along(where, 2, 1));
}

/* ---- Whole images ---- */

/* How often each value occurs. The size is the same in all calls. */
static const int64_t *counts_of_values(const int64_t *size)
{
    static int64_t counts[256];
    static bool are_known;
    for (int i = 0; !are_known && i < TILE_X * TILE_Y * TILE_Z; i++) {
        int64_t at[3] = {i % TILE_X, i / TILE_X % TILE_Y, i / TILE_X / TILE_Y}, copies = 1;
        for (int axis = 0; axis < 3; axis++)
            copies *= (size[axis] - at[axis] + sides[axis] - 1) / sides[axis];
        counts[tile_value(at[0], at[1], at[2])] += copies;
    }
    are_known = true;
    return counts;
}

static double total(voxel where)
{
    int64_t sum = 0;
    for (int value = 0; value < 256; value++)
        sum += value * counts_of_values(where.size)[value];
    return (double)sum;
}

static double count_of_value(voxel row)
{
    return (double)counts_of_values(row.size)[row.at[0]];
}

/* A table of labels has rows only for those that occur. */
static double count_of_label(voxel row)
{
    const int64_t *counts = counts_of_values(row.size);
    for (int value = 0; value < 256; value++)
        if (counts[value] > 0 && row.at[0]-- == 0)
            return (double)counts[value];
    return NAN;
}

static double rank_by_count(voxel where)
{
    const int64_t *counts = counts_of_values(where.size);
    int own = (int)same(where), rank = 1;
    for (int other = 1; other < 256; other++)
        rank += counts[other] > counts[own] || (counts[other] == counts[own] && other < own);
    return own ? rank : 0;
}

static double number_of_tile(voxel where)
{
    int64_t number = 0;
    for (int axis = 2; axis >= 0; axis--)
        number = number * ((where.size[axis] - 1) / sides[axis] + 1) + where.at[axis] / sides[axis];
    return same(where) == 0 ? 0 : (double)(number + 1);
}

/* Squared. The contour lines each wall on both sides, but not the image's edge. */
static double distance_to_contour(voxel where)
{
    double walls = 0, nearest = INFINITY;
    for (int axis = 0; axis < 3; axis++) {
        int64_t behind = where.at[axis] % sides[axis], ahead = sides[axis] - 2 - behind;
        walls += ahead < 0;
        if (where.at[axis] >= sides[axis])
            nearest = fmin(nearest, (double)behind);
        if (where.at[axis] + ahead + 1 < where.size[axis])
            nearest = fmin(nearest, (double)ahead);
    }
    return walls > 0 ? walls : -nearest * nearest;
}

/* ---- Cone beams: one view along z, with the volume's centre at the isocentre ---- */

#define GEOMETRY "geometry=orbit:views=1,sid=20000,sdd=40000"

static double centred(voxel where, int axis)
{
    return (double)where.at[axis] - (double)(where.size[axis] - 1) / 2;
}

static double attenuation(voxel where)
{
    return log(255 / fmax(same(where), 1));
}

/* The detector holds u + 2 v. */
static double back_projected(voxel where)
{
    return (centred(where, 0) + 2 * centred(where, 1)) * 40000 / (20000 - centred(where, 2));
}

/* The detector has 8 x 8 pixels of 20 mm. */
static double line_integral(voxel pixel)
{
    double slope[2] = {((double)pixel.at[0] - 3.5) / 2000, ((double)pixel.at[1] - 3.5) / 2000};
    double sum = 0;
    for (voxel plane = {.size = pixel.size}; plane.at[2] < pixel.size[2]; plane.at[2]++) {
        double x = slope[0] * (20000 - centred(plane, 2)) - centred(plane, 0);
        double y = slope[1] * (20000 - centred(plane, 2)) - centred(plane, 1);
        double weight = plane.at[2] == 0 || plane.at[2] == pixel.size[2] - 1 ? 0.5 : 1;
        for (int corner = 0; corner < 4; corner++) {
            int64_t column = (int64_t)x + corner % 2, row = (int64_t)y + corner / 2;
            sum += weight * (1 - fabs(x - (double)column)) * (1 - fabs(y - (double)row)) *
                   beside(plane, column, row, 0);
        }
    }
    return sum * sqrt(1 + slope[0] * slope[0] + slope[1] * slope[1]);
}

const huge_case huge_cases[] = {
    {"sources/constant",
     "constant size=SIZE output_pixel_type=u8 ! expression '(index[0] + 3 * index[1] + 5 * "
     "index[2]) & 255'",
     last_digits_of_index, .tolerance = 0},
    {"pointwise/invert_intensity", "@in ! invert_intensity", inverted, .tolerance = 0},
    {"derivatives/laplacian", "@in ! laplacian ! cast i16", laplacian, .tolerance = 0},
    {"smoothing/mean", "@in ! mean radius=1", box_mean, .tolerance = 0},
    {"smoothing/long_mean", "@in ! mean radius=0,0,40", long_mean, .tolerance = 0},
    {"smoothing/recursive_gaussian", "@in ! recursive_gaussian sigma=2 direction=2 ! cast u8",
     gaussian_along_z, .tolerance = 2},
    {"smoothing/convolution", "@in ! convolution in1=@taps normalize=1", convolved, .tolerance = 1},
    {"rank/median", "@in ! median radius=1", box_median, .tolerance = 0},
    {"rank/grayscale_erode", "@in ! grayscale_erode kernel_radius=1,0,20 kernel_type=box",
     long_minimum, .tolerance = 0},
    {"rank/grayscale_dilate", "@in ! grayscale_dilate kernel_radius=9,3,2", maximum_in_ball,
     .tolerance = 0},
    {"grid/flip", "@in ! flip flip_axes=0,0,1", flipped, .tolerance = 0},
    {"grid/permute_axes", "@in ! permute_axes order=2,1,0", transposed, .tolerance = 0},
    {"grid/mean_projection", "@in ! mean_projection projection_dimension=2", mean_along_z,
     .tolerance = 1e-9},
    {"resampling/resample", "@in ! resample output_origin=0,0,0.25", a_quarter_along_z,
     .tolerance = 0},
    {"resampling/resample_f32", "@in ! cast f32 ! resample output_origin=0,0,0.25",
     a_quarter_along_z, .tolerance = 0.5},
    {"measurement/statistics", "@in ! statistics", total, .numbers = "sum"},
    {"measurement/histogram", "@in ! histogram bins=256 minimum=0 maximum=256", count_of_value,
     .numbers = "count"},
    {"measurement/label_statistics", "@in ! label_statistics", count_of_label, .numbers = "count"},
    {"labels/relabel_component", "@in ! relabel_component", rank_by_count, .tolerance = 0},
    {"labels/connected_component", "@in ! connected_component", number_of_tile, .tolerance = 0},
    {"distance/signed_maurer_distance_map", "@in ! signed_maurer_distance_map", distance_to_contour,
     .tolerance = 0},
    {"diffusion/gradient_anisotropic_diffusion",
     "@in ! gradient_anisotropic_diffusion time_step=0.0625 conductance_parameter=1e6 "
     "number_of_iterations=1",
     diffused, .tolerance = 1e-3},
    {"fourier/fft_convolution", "@in ! cast f32 ! fft_convolution in1=@taps normalize=1 ! cast u8",
     convolved, .tolerance = 1.01},
    {"cone_beam/raw_to_attenuation", "@in ! raw_to_attenuation i0=255", attenuation,
     .tolerance = 1e-5},
    {"cone_beam/back_projection",
     "constant size=64,64,1 ! change_information output_spacing=200,200,1 center_image=1 ! "
     "expression '200 * (index[0] + 2 * index[1] - 94.5)' ! back_projection size=SIZE " GEOMETRY,
     back_projected, .tolerance = 0.02},
    {"cone_beam/forward_projection",
     "@in ! change_information center_image=1 ! forward_projection size=8,8 spacing=20 " GEOMETRY,
     line_integral, .tolerance = 5},
    {"io/metaimage", "@in ! write PATH.mha", same, .read_back = "read PATH.mha"},
    {0}};
