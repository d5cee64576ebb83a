#include "filters/reconstruction/reliefs.h"

#include <math.h>

/* ---- The manual's rule, with a search for the next voxel in place of any queue ---- */

enum { FAR = 32 };

typedef struct arrival {
    double order[4]; /* the level, the steps, the origin and the label */
    bool is_queued, is_done, is_line;
} arrival;

static bool comes_first(const double *one, const double *other)
{
    int part = 0;
    while (part < 3 && one[part] == other[part])
        part++;
    return one[part] < other[part];
}

/* The earliest wet neighbour floods a voxel. From above, far steps look alike. */
static void reach(arrival *all, const double *ground, int64_t voxel, const int64_t *around,
                  int count)
{
    arrival first = {.order = {INFINITY}};
    while (count-- > 0) {
        arrival from = all[around[count]];
        from.order[1] = from.order[0] < ground[voxel] ? fmin(from.order[1], FAR) : from.order[1];
        first =
            from.is_done && !from.is_line && comes_first(from.order, first.order) ? from : first;
    }
    const double *at = first.order;
    all[voxel] = at[0] < ground[voxel]
                     ? (arrival){.order = {ground[voxel], 0, at[0], at[3]}}
                     : (arrival){.order = {at[0], at[1] + 1, at[1] + 1 < FAR ? at[2] : 0, at[3]}};
    all[voxel].is_queued = true;
}

static double *flooded(vxg_image *relief, vxg_image *markers, bool has_lines, bool is_full)
{
    const vxg_info *info = vxg_image_info(relief);
    int64_t count = vxg_info_samples(info), around[MOST_NEIGHBOURS], further[MOST_NEIGHBOURS];
    double *ground = values_of(relief), *labels = values_of(markers);
    arrival *all = test_memory((size_t)count * sizeof *all);
    for (int64_t i = 0; i < count; i++)
        all[i] = (arrival){.order = {has_lines ? -1 : ground[i], 0, -1, labels[i]},
                           .is_queued = labels[i] != 0};
    for (;;) {
        int64_t next = -1;
        for (int64_t i = 0; i < count; i++)
            if (all[i].is_queued && !all[i].is_done &&
                (next < 0 || comes_first(all[i].order, all[next].order)))
                next = i;
        if (next < 0)
            return labels;
        arrival *own = &all[next];
        int neighbours = neighbours_of(info, next, is_full, around);
        for (int k = 0; k < neighbours && has_lines && labels[next] == 0; k++)
            own->is_line |= labels[around[k]] != 0 && labels[around[k]] != own->order[3];
        own->is_done = true;
        labels[next] = own->is_line ? 0 : own->order[3];
        for (int k = 0; k < neighbours && !own->is_line; k++)
            if (!all[around[k]].is_done && labels[around[k]] == 0)
                reach(all, ground, around[k], further,
                      neighbours_of(info, around[k], is_full, further));
    }
}

static const struct {
    const char *shape;
    int heights, voxels_per_marker, is_full;
} trials[] = {{"37x29", 1000, 40, 0}, {"37x29", 4, 40, 0},   {"37x29", 3, 100, 1},
              {"150x9", 1, 300, 0},   {"200x7", 2, 400, 0},  {"11x9x8", 5, 9, 0},
              {"11x9x8", 40, 60, 0},  {"120x4x3", 2, 500, 0}};

START_TEST(floods_by_the_rule)
{
    vxg_info info = shape_info(VXG_U16, trials[_i].shape);
    for (uint64_t seed = 0; seed < (test_is_full() ? 40 : 4); seed++) {
        vxg_image *relief =
            RUN_ON("cpu", "cast f32", random_image_between(info, seed, 1, trials[_i].heights));
        vxg_image *markers =
            RUN_ON("cpu", "expression 'a <= 5 ? a : 0' output_pixel_type=u32",
                   random_image_between(info, seed + 100, 1, 5 * trials[_i].voxels_per_marker));
        bool has_lines = seed % 4 != 0;
        const char *text =
            formatted("morphological_watershed_from_markers %d fully_connected=%d in1=@in1",
                      has_lines, trials[_i].is_full);
        require_values(RUN(text, relief, markers), vxg_info_samples(&info),
                       flooded(relief, markers, has_lines, trials[_i].is_full), 0,
                       formatted("%s, seed %d", text, (int)seed));
    }
}
END_TEST

/* The hollow under the line is flooded later, and from the other side. */
START_TEST(stops_the_flood_at_a_line)
{
    vxg_image *relief = IMAGE(VXG_F32, "3x3", 0, 2, 1, /**/ 8, 0, 5, /**/ 9, 7, 6);
    vxg_image *markers = IMAGE(VXG_U32, "3x3", 3, 0, 4, /**/ 0, 0, 0, /**/ 0, 0, 0);
    assert_values(RUN("morphological_watershed_from_markers in1=@in1", relief, markers), /**/
                  3, 0, 4, /**/ 0, 4, 4, /**/ 4, 4, 4);
    assert_values(RUN("morphological_watershed_from_markers 0 in1=@in1", relief, markers), /**/
                  3, 3, 4, /**/ 3, 3, 4, /**/ 3, 3, 4);
}
END_TEST

START_TEST(shares_a_winding_plateau)
{
    vxg_image *corridor = winding_corridor(21, 21);
    uint32_t labels[21 * 21] = {7};
    for (uint32_t last = 0; last <= 2; last += 2) {
        labels[21 * 21 - 1] = last;
        vxg_image *markers = image_of_samples(shape_info(VXG_U32, "21x21"), labels);
        require_values(RUN("morphological_watershed_from_markers in1=@in1", corridor, markers),
                       COUNT(labels), flooded(corridor, markers, true, false), 0, HERE);
    }
}
END_TEST

START_TEST(takes_wide_heights_and_labels)
{
    vxg_image *relief = IMAGE(VXG_F64, "3x2", 0, 1 + 1e-12, 1, /**/ NAN, NAN, NAN);
    int64_t labels[] = {INT64_MIN, 0, -1, 0, 0, 0};
    vxg_image *markers = image_of_samples(shape_info(VXG_I64, "3x2"), labels);
    assert_samples(RUN("morphological_watershed_from_markers 0 in1=@in1", relief, markers), int64_t,
                   INT64_MIN, INT64_MIN, -1, INT64_MIN, INT64_MIN, -1);
}
END_TEST

START_TEST(numbers_the_basins_that_are_deep_enough)
{
    vxg_image *relief = IMAGE(VXG_F32, "9", 2, 0, 5, 3, 4, 9, 6, 1, 1);
    assert_values(RUN("morphological_watershed", relief), 1, 1, 0, 2, 2, 0, 3, 3, 3);
    assert_values(RUN("morphological_watershed level=2", relief), 1, 1, 1, 1, 1, 0, 2, 2, 2);
    assert_values(RUN("toboggan", relief), 2, 2, 2, 3, 3, 3, 4, 4, 4);
}
END_TEST

START_TEST(floods_flat_and_unmarked_images)
{
    vxg_image *flat = IMAGE(VXG_F32, "2x2", 4, 4, 4, 4), *none = IMAGE(VXG_U32, "2x2", 0, 0, 0, 0);
    assert_values(RUN("morphological_watershed", flat), 1, 1, 1, 1);
    assert_values(RUN("morphological_watershed", IMAGE(VXG_F32, "1", NAN)), 1);
    assert_same(RUN("morphological_watershed_from_markers in1=@in1", flat, none), none);
    assert_fails(TRY_RUN("morphological_watershed_from_markers in1=@in1", none, flat),
                 VXG_ERROR_MISMATCH, "the markers in1 are f32");
}
END_TEST

/* Steps of 4, 40 and 90 part four plateaus. Only the first is lower than that between the seeds. */
START_TEST(isolates_two_seeds)
{
    vxg_image *in = IMAGE(VXG_F32, "13", 0, 0, 0, 4, 4, 4, 44, 44, 44, 134, 134, 134, 134);
    vxg_image *got = RUN("isolated_watershed seed1=1 seed2=7 replace_value2=9", in);
    assert_values(got, 1, 1, 1, 1, 1, 1, 9, 9, 9, 0, 0, 0, 0);
    assert_fails(TRY_RUN("isolated_watershed seed2=13", in), VXG_ERROR_ARGUMENT,
                 "seed2 lies outside");
}
END_TEST

TESTS(watershed)
{
    ADD_ON("cpu sim cuda", floods_by_the_rule, COUNT(trials));
    ADD_FOR_DEVICES(stops_the_flood_at_a_line);
    ADD_FOR_DEVICES(shares_a_winding_plateau);
    ADD_FOR_DEVICES(takes_wide_heights_and_labels);
    ADD_FOR_DEVICES(numbers_the_basins_that_are_deep_enough);
    ADD_FOR_DEVICES(floods_flat_and_unmarked_images);
    ADD_FOR_DEVICES(isolates_two_seeds);
}
