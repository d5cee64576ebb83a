#include "support/images.h"

#include <math.h>

START_TEST(has_the_densities_of_the_phantom)
{
    static const struct {
        const char *point;
        double density;
    } places[] = {{"0,0,0", 1.02},      {"68,0,0", 2},         {"70,0,0", 0},
                  {"0,-89,0", 2},       {"0,0,91", 2},         {"-22,-25,0", 1},
                  {"-33,-25,34", 1},    {"-33,-25,-34", 1.02}, {"0,-25,35", 1.04},
                  {"-8,-25,-65", 1.03}, {"0,62.5,10", 1}};
    for (int i = 0; i < COUNT(places); i++)
        assert_values_close(
            RUN(formatted("draw_shepp_logan size=1 scale=100 origin=%s", places[i].point)), 1e-6,
            places[i].density);
}
END_TEST

START_TEST(the_head_has_the_volume_of_its_ellipsoid)
{
    vxg_filter *last =
        BUILD("draw_shepp_logan size=80,60,50 spacing=2,4,5 ! binary_threshold 0.5 name=head , "
              "@head ! subtract in1=@head ! compare in1=@head");
    double volume = updated_measurement(last, "mean_absolute") * 160 * 240 * 250;
    double whole = 4 * M_PI / 3 * 0.69 * 0.9 * 0.92 * pow(128, 3), cut = 1 - 80 / (0.69 * 128);
    /* The grid cuts a cap off each side. */
    ck_assert_double_eq_tol(volume / whole, 1 - cut * cut * (3 - cut) / 2, 0.003);
}
END_TEST

START_TEST(the_grid_is_centred)
{
    const vxg_info *info = vxg_output_info(BUILD("draw_shepp_logan size=5 spacing=1,2,3"), 0);
    ck_assert(info->type == VXG_F32 && info->dimension == 3 && info->size[2] == 5);
    ck_assert(info->origin[0] == -2 && info->origin[1] == -4 && info->origin[2] == -6);
    assert_fails(TRY_RUN("draw_shepp_logan size=4,4 spacing=1,2,3"), VXG_ERROR_ARGUMENT, "spacing");
    assert_fails(TRY_RUN("draw_shepp_logan size=0"), VXG_ERROR_ARGUMENT, "size");
}
END_TEST

START_TEST(other_dimensions_cut_or_repeat_the_volume)
{
    vxg_image *slice = RUN("draw_shepp_logan size=32,32 spacing=8");
    vxg_image *slab = RUN("draw_shepp_logan size=32,1,32 spacing=8 origin=-124,-32,-124");
    assert_close(owned_image(vxg_image_with_info(slab, vxg_image_info(slice))), slice, 0);
    vxg_image *series = RUN("draw_shepp_logan size=8,8,8,2 spacing=30");
    assert_close(owned_image(vxg_image_slices(series, 1, 1)),
                 RUN("draw_shepp_logan size=8 spacing=30"), 0);
}
END_TEST

START_TEST(a_device_and_a_region_give_the_same_bits)
{
    const char *text = "draw_shepp_logan size=33,20,17 spacing=7,12,14";
    assert_same(RUN(text), RUN_ON("cpu", text));
    assert_region_agrees(BUILD(text), ((int64_t[]){3, 4, 5}), ((int64_t[]){20, 9, 7}));
}
END_TEST

TESTS(draw_shepp_logan)
{
    ADD_FOR_DEVICES(has_the_densities_of_the_phantom);
    ADD(the_head_has_the_volume_of_its_ellipsoid);
    ADD(the_grid_is_centred);
    ADD(other_dimensions_cut_or_repeat_the_volume);
    ADD_ON("sim cuda", a_device_and_a_region_give_the_same_bits, 1);
}
