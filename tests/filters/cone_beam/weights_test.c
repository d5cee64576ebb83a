/* FDK of every kind of scan, against the phantom that it was projected from. */
#include "support/images.h"

#include <math.h>
#include <voxgraft/geometry.h>

enum { SIDE = 64, SPACING = 4, MOST_VIEWS = 400 };

/* The detector reaches 167 mm from the axis, and the phantom 0.92 of its scale. */
static vxg_filter *build_fdk(vxg_object *geometry, int scale)
{
    ck_assert_msg(geometry, "%s", vxg_last_error());
    vxg_filter *fdk =
        BUILD(formatted("project_shepp_logan size=256,3 spacing=2,10 scale=%d name=scan "
                        "! fdk size=%d,1,%d spacing=%d",
                        scale, SIDE, SIDE, SPACING));
    vxg_set_object(vxg_find(pipeline_of(fdk), "scan"), "geometry", geometry);
    vxg_set_object(fdk, "geometry", geometry);
    vxg_object_unref(geometry);
    return fdk;
}

static vxg_object *orbit(const char *settings)
{
    return vxg_geometry_type.from_text(formatted("orbit:views=200,%s", settings));
}

/* The largest error in the brain, away from the skull, from x = `left` on. It holds 1.02, and 1.04
 * in one ellipse. */
static double error_in_brain(vxg_image *slice, int scale, double left)
{
    vxg_image *truth = RUN_ON("cpu", formatted("draw_shepp_logan scale=%d size=%d,1,%d spacing=%d",
                                               scale, SIDE, SIDE, SPACING));
    double worst = 0;
    int compared = 0;
    for (int i = 0; i < SIDE * SIDE; i++) {
        int column = i % SIDE, row = i / SIDE;
        double x = (column - (SIDE - 1) / 2.0) * SPACING, z = (row - (SIDE - 1) / 2.0) * SPACING;
        ck_assert(isfinite(sample_at(slice, i)));
        if (x >= left && hypot(x / (0.6624 * scale - 10), z / (0.874 * scale - 10)) < 1) {
            worst = fmax(worst, fabs(sample_at(slice, i) - sample_at(truth, i)));
            compared++;
        }
    }
    ck_assert_int_gt(compared, 100);
    return worst;
}

static void assert_right(vxg_object *geometry, int scale, const char *name)
{
    double error = error_in_brain(updated_output(build_fdk(geometry, scale)), scale, -INFINITY);
    ck_assert_msg(error < 0.02, "%s at a scale of %d is off by %g", name, scale, error);
}

static const struct {
    const char *settings;
    int scale;
} complete[] = {
    {"arc=360", 128},
    {"arc=200,first_angle=300", 128},
    {"arc=-200", 128},
    {"arc=330", 128},
    {"arc=500", 128},
    {"arc=720", 128},
    {"arc=188", 60},
    {"proj_iso_x=200", 128},
    {"proj_iso_x=-200", 128},
    {"arc=210,proj_iso_x=40", 128},
    {"arc=-210,proj_iso_x=-40", 128},
    {"arc=320,proj_iso_x=150", 70},
    {"arc=210,source_x=80", 128},
    {"source_x=-300", 128},
    {"source_x=9,proj_iso_x=-3,in_angle=2,out_angle=1", 128},
    {"arc=210,sid=-1000,sdd=-1536,source_x=30", 128},
    {"arc=210,in_angle=180,source_x=80", 128},
    {"arc=210,out_angle=180,source_x=30", 128},
    {"in_angle=180,proj_iso_x=200", 128},
    {"sdd=0", 128},
    {"sdd=0,arc=180", 128},
    {"sdd=0,arc=180,proj_iso_x=60", 128},
    {"sdd=0,arc=270", 128},
    {"sdd=0,arc=270,proj_iso_x=-100", 128},
    {"sdd=0,proj_iso_x=220", 128},
    {"sdd=0,proj_iso_x=-220,in_angle=180", 128},
};

START_TEST(complete_data_give_the_phantom)
{
    assert_right(orbit(complete[_i].settings), complete[_i].scale, complete[_i].settings);
}
END_TEST

typedef enum irregularity {
    SHUFFLED,
    JITTERED,
    BACK_AND_FORTH,
    TWO_HOLES,
    WOBBLING,
    IRREGULARITIES,
    HOLES_FACE_TO_FACE,
    HELICAL,
    CHANGING_SIDES
} irregularity;

static vxg_object *irregular(irregularity kind, double arc, double sdd, double shift)
{
    vxg_projection views[MOST_VIEWS];
    uint64_t seed = 1;
    int count = 0;
    for (int i = 0; i < MOST_VIEWS; i++) {
        double noise = (double)(random_next(&seed) % 1000) / 500 - 1, place = i;
        place = kind == SHUFFLED ? i * 37 % MOST_VIEWS : place;
        place = kind == BACK_AND_FORTH ? 2 * fmin(i, MOST_VIEWS - 1 - i) : place;
        double angle = (place + (kind == JITTERED ? noise : 0)) * arc / MOST_VIEWS;
        double hole = kind == TWO_HOLES ? 10 : kind == HOLES_FACE_TO_FACE ? 90 : -INFINITY;
        if (angle > hole && angle < hole + 35)
            continue;
        double x = kind == CHANGING_SIDES && i % 2 ? -shift : shift, y = kind == HELICAL ? i : 0;
        views[count++] =
            VXG_PROJECTION(.source_to_isocenter = 1000, .source_to_detector = sdd,
                           .gantry_angle = angle - 100, .source_offset = {0, y},
                           .projection_offset = {x + (kind == WOBBLING ? 8 * noise : 0), y});
    }
    return vxg_geometry_new(count, views, 0);
}

START_TEST(irregular_scans_give_the_phantom)
{
    assert_right(irregular(_i, 260, 1536, 0), 128, "a short scan");
    assert_right(irregular(_i, 260, 1536, 40), 128, "a shifted short scan");
    assert_right(irregular(_i, 260, 0, -100), 128, "a shifted parallel scan");
    assert_right(irregular(_i, 360, 1536, 180), _i == TWO_HOLES ? 48 : 128, "a half-fan scan");
}
END_TEST

static void assert_bounded(vxg_image *slice)
{
    for (int i = 0; i < SIDE * SIDE; i++)
        ck_assert_msg(fabs(sample_at(slice, i) - 1) < 2, "0 to 2 came out as %g",
                      sample_at(slice, i));
}

/* The line between the arc's ends passes at x = -36 mm. To its right, all lines are measured. */
START_TEST(an_arc_short_of_the_fan_is_right_within_it)
{
    const char *const scans[] = {"", ",proj_iso_x=40"};
    vxg_image *slice =
        updated_output(build_fdk(orbit(formatted("arc=185,first_angle=-2%s", scans[_i])), 128));
    ck_assert_double_lt(error_in_brain(slice, 128, -20), 0.02);
    ck_assert_double_lt(error_in_brain(slice, 128, -INFINITY), 0.2);
    assert_bounded(slice);
}
END_TEST

/* The short edge cuts the phantom in views that have no opposites. */
START_TEST(a_half_fan_scan_with_a_hole_stays_bounded)
{
    const char *const scans[] = {"arc=330,proj_iso_x=200", "arc=210,proj_iso_x=-150",
                                 "arc=330,sdd=0,proj_iso_x=200"};
    assert_bounded(updated_output(build_fdk(orbit(scans[_i]), 128)));
}
END_TEST

START_TEST(a_mirrored_stack_gives_the_same_volume)
{
    const char *scan = _i ? "geometry=orbit:views=40,arc=250,proj_iso_x=9"
                          : "geometry=orbit:views=40,proj_iso_x=-9";
    vxg_image *stack = RUN(formatted("project_shepp_logan size=32,4 scale=8 %s", scan));
    const char *fdk = formatted("fdk size=9,1,9 spacing=2 %s", scan);
    vxg_image *mirrored = RUN("flip 1,1,0", stack);
    ck_assert(vxg_image_info(mirrored)->direction[0][0] == -1);
    assert_close(RUN(fdk, mirrored), RUN(fdk, stack), 1e-4);
}
END_TEST

/* Parallel rays have no cosine, so each weight is half of its view's share. */
START_TEST(the_views_of_a_sparse_or_repeated_turn_count_alike)
{
    vxg_image *weights =
        RUN("constant 1 size=1,1,9 ! fdk_weight_projection geometry=orbit:views=9,arc=1080,sdd=0");
    vxg_image *unchanged = RUN("constant 1 size=1,1,9 ! parker_short_scan geometry=orbit:views=9");
    for (int i = 0; i < 9; i++) {
        ck_assert_double_eq_tol(sample_at(weights, i), M_PI / 9, 1e-6);
        ck_assert(sample_at(unchanged, i) == 1);
    }
}
END_TEST

START_TEST(what_no_weights_can_mend_is_refused)
{
    assert_fails(vxg_update(build_fdk(irregular(HOLES_FACE_TO_FACE, 220, 1536, 0), 128)),
                 VXG_ERROR_ARGUMENT, "seen from neither side");
    assert_fails(vxg_update(build_fdk(irregular(HELICAL, 1080, 1536, 0), 128)),
                 VXG_ERROR_UNSUPPORTED, "helical");
    assert_fails(vxg_update(build_fdk(irregular(CHANGING_SIDES, 720, 1536, 200), 128)),
                 VXG_ERROR_UNSUPPORTED, "to the other");
}
END_TEST

TESTS(fdk_weights)
{
    ADD_ON("cpu cuda", complete_data_give_the_phantom, COUNT(complete));
    ADD_ON("cpu cuda", irregular_scans_give_the_phantom, IRREGULARITIES);
    ADD_ON("cpu sim cuda", an_arc_short_of_the_fan_is_right_within_it, 2);
    ADD_ON("cpu sim cuda", a_half_fan_scan_with_a_hole_stays_bounded, 3);
    ADD_ON("cpu sim cuda", a_mirrored_stack_gives_the_same_volume, 2);
    ADD(the_views_of_a_sparse_or_repeated_turn_count_alike);
    ADD(what_no_weights_can_mend_is_refused);
}
