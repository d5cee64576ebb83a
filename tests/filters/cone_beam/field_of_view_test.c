#include "support/images.h"

#include <math.h>
#include <stdlib.h>

/* The detector reaches 50 mm to each side and 20 mm up and down. */
START_TEST(a_full_orbit_sees_a_cylinder_with_caps)
{
    const struct {
        const char *words;
        double radius;
    } scans[] = {{"", 100 * sin(atan(50.0 / 200))},
                 {",sid=-100,sdd=-200", 100 * sin(atan(50.0 / 200))},
                 {",rad_cyl=200", 100 * sin(50.0 / 200)},
                 {",proj_iso_x=30", 100 * sin(atan(80.0 / 200))},
                 {",proj_iso_x=4", 100 * sin(atan(46.0 / 200))},
                 {",proj_iso_x=30 displaced_detector=0", 100 * sin(atan(20.0 / 200))},
                 {",proj_iso_x=4 displaced_detector=1", 100 * sin(atan(54.0 / 200))}};
    for (int i = 0; i < COUNT(scans); i++) {
        vxg_image *mask = RUN(formatted(
            "constant size=101,41,180 origin=-50,-20,0 name=stack , "
            "constant size=81,21,27 spacing=1,1,3 origin=-40,-10,-39 ! field_of_view in1=@stack "
            "mask=1 inside_value=7 outside_value=-1 geometry=orbit:views=180,sid=100,sdd=200%s",
            scans[i].words));
        const float *value = vxg_image_read(mask, VXG_F32);
        int wrong = 0;
        for (int z = -39; z <= 39; z += 3) {
            for (int y = -10; y <= 10; y++) {
                for (int x = -40; x <= 40; x++, value++) {
                    double r = hypot(x, z),
                           margin = fmin(scans[i].radius - r, (100 - r) / 10 - abs(y));
                    wrong += fabs(margin) > 0.02 && *value != (margin > 0 ? 7.0F : -1.0F);
                }
            }
        }
        ck_assert_msg(wrong == 0, "%d voxels are wrong with '%s'", wrong, scans[i].words);
    }
}
END_TEST

START_TEST(seen_voxels_keep_their_values)
{
    vxg_image *row = IMAGE(VXG_I16, "6x1x1", 1, 2, 3, 4, 5, 6),
              *view = IMAGE(VXG_U8, "3x1", 0, 0, 0);
    assert_values(
        RUN("field_of_view in1=@in1 geometry=orbit:views=1,sdd=0,proj_iso_x=2", row, view), 0, 0, 3,
        4, 5, 0);
    assert_fails(TRY_RUN("field_of_view in1=@in1 geometry=orbit:views=2", row, view),
                 VXG_ERROR_MISMATCH, "the geometry has 2");
}
END_TEST

TESTS(field_of_view)
{
    ADD_FOR_DEVICES(a_full_orbit_sees_a_cylinder_with_caps);
    ADD_FOR_DEVICES(seen_voxels_keep_their_values);
}
