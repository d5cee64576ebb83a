#include "support/oblique.h"

#include <math.h>

static vxg_image *counting(const char *shape)
{
    vxg_info info = oblique_info(VXG_I16, shape);
    vxg_image *image = owned_image(vxg_image_new(&info));
    int16_t *samples = vxg_image_edit(image, VXG_I16);
    for (int64_t i = 0; i < vxg_info_samples(&info); i++)
        samples[i] = (int16_t)i;
    return image;
}

START_TEST(crops_and_moves_the_origin)
{
    vxg_image *in = counting("4x3"), *out = RUN("region_of_interest index=1,1 size=2,2", in);
    assert_values(out, 5, 6, 9, 10);
    assert_info(out, origin, 10 + 0.8 - 1.2, 20 + 0.6 + 1.6);
    assert_same(RUN("crop lower_boundary_crop_size=1 upper_boundary_crop_size=1,0", in), out);
    assert_same(RUN("extract index=1 size=2", in), out);
}

START_TEST(extracts_a_slice)
{
    vxg_image *in = counting("3x2x2"), *out = RUN("extract index=1,0,0 size=0,2,2", in);
    assert_values(out, 1, 4, 7, 10);
    ck_assert_int_eq(vxg_image_info(out)->dimension, 2);
    assert_info(out, spacing, 2, 3);
    assert_info(out, origin, 20, 30);
    assert_info(out, direction[0], 0.8, 0);
    out =
        RUN("extract size=0,2,2 direction_collapse_to_strategy=direction_collapse_to_identity", in);
    assert_info(out, direction[0], 1, 0);
    assert_info(RUN("permute_axes 2,1,0 ! extract size=2,2,0", in), direction[0], 1, 0);
}

START_TEST(pads_by_each_rule)
{
    vxg_image *in = counting("3x1");
    const char *bounds = "pad_lower_bound=7,0 pad_upper_bound=4,0";
    assert_values(RUN(formatted("constant_pad %s constant=-7", bounds), in), -7, -7, -7, -7, -7, -7,
                  -7, 0, 1, 2, -7, -7, -7, -7);
    assert_values(RUN(formatted("zero_flux_neumann_pad %s", bounds), in), 0, 0, 0, 0, 0, 0, 0, 0, 1,
                  2, 2, 2, 2, 2);
    assert_values(RUN(formatted("wrap_pad %s", bounds), in), 2, 0, 1, 2, 0, 1, 2, 0, 1, 2, 0, 1, 2,
                  0);
    vxg_image *out = RUN(formatted("mirror_pad %s", bounds), in);
    assert_values(out, 0, 0, 1, 2, 2, 1, 0, 0, 1, 2, 2, 1, 0, 0);
    assert_info(out, origin, 10 - 7 * 0.8, 20 - 7 * 0.6);
    assert_values(RUN("constant_pad 0,1 pad_upper_bound=0,1 constant=inf", in), 32767, 32767, 32767,
                  0, 1, 2, 32767, 32767, 32767);
}

START_TEST(fades_reflections)
{
    assert_values(RUN("mirror_pad 2 pad_upper_bound=1 decay_base=0.5", IMAGE(VXG_I16, "2", 64, 41)),
                  10, 32, 64, 41, 20);
}

START_TEST(keeps_64_bit_integers_exact)
{
    vxg_image *in = image_of_samples(shape_info(VXG_U64, "1"), &(uint64_t){UINT64_MAX - 2});
    assert_samples(RUN("constant_pad 1 constant=18446744073709551614", in), uint64_t,
                   UINT64_MAX - 1, UINT64_MAX - 2);
}

START_TEST(flips_in_place_or_about_the_origin)
{
    vxg_image *in = counting("3x2"), *out = RUN("flip 1,0", in);
    assert_values(out, 2, 1, 0, 5, 4, 3);
    assert_info(out, origin, 11.6, 21.2);
    assert_info(out, direction[0], -0.8, -0.6);
    out = RUN("flip 1,0 flip_about_origin=1", in);
    assert_info(out, origin, -11.6, 21.2);
    assert_info(out, direction[0], 0.8, -0.6);
}

START_TEST(permutes_and_orients)
{
    vxg_image *in = counting("3x2x2"), *out = RUN("permute_axes 2,0,1", in);
    assert_values(out, 0, 6, 1, 7, 2, 8, 3, 9, 4, 10, 5, 11);
    assert_info(out, spacing, 3, 1, 2);
    assert_info(out, direction[0], 0, 0.8, -0.6);
    assert_same(RUN("dicom_orient SLP", in), out);
    assert_same(RUN("dicom_orient", out), in);
    assert_same(RUN("dicom_orient ras", in), RUN("flip 1,1,0", in));
}

START_TEST(shrinks_about_the_centre)
{
    vxg_image *out = RUN("shrink 3,100", counting("7x3"));
    assert_values(out, 7 + 2, 7 + 5);
    assert_info(out, spacing, 3, 200);
    assert_info(out, origin, 10 + 1.5 * 0.8 - 1.2, 20 + 1.5 * 0.6 + 1.6);
    /* Between two voxels, ITK's round-off decides. */
    vxg_image *line = IMAGE(VXG_I16, "8", 0, 1, 2, 3, 4, 5, 6, 7);
    assert_values(RUN("shrink 2", line), 1, 3, 5, 7);
    assert_values(RUN("change_information 0.1 output_origin=0.3 ! shrink 2", line), 0, 2, 4, 6);
}

/* The sample that lies at the same point as a sample of `out`, where the grids share points. */
static int64_t sample_at_same_point(const vxg_info *in, const vxg_info *out, int64_t sample)
{
    double point[VXG_AXES];
    int64_t rest = sample / out->components, found = 0;
    for (int row = 0; row < VXG_AXES; row++)
        point[row] = out->origin[row] - in->origin[row];
    for (int axis = 0; axis < VXG_AXES; rest /= out->size[axis++])
        for (int row = 0; row < VXG_AXES; row++)
            point[row] +=
                out->direction[row][axis] * out->spacing[axis] * (double)(rest % out->size[axis]);
    for (int axis = VXG_AXES - 1; axis >= 0; axis--) {
        double along = 0;
        for (int row = 0; row < VXG_AXES; row++)
            along += in->direction[row][axis] * point[row];
        found = found * in->size[axis] + llround(along / in->spacing[axis]);
    }
    return found * in->components + sample % in->components;
}

static const struct {
    vxg_type type;
    const char *shape, *text;
} moves[] = {
    {VXG_I16, "70x67x3", "permute_axes 1,2,0 ! flip 1,0,1 ! permute_axes 2,1,0"},
    {VXG_U8, "35x5x37:3", "dicom_orient IPR"},
    {VXG_F64, "5x4x3x6:5", "permute_axes 3,0,2,1"},
    {VXG_F32, "601x5x4", "crop 3,1,1 ! flip 1,1,0"},
    {VXG_I16, "9x11x15x3", "shrink 3,3,5,1"},
};

START_TEST(moves_no_voxel_in_space)
{
    vxg_image *in = random_image(oblique_info(moves[_i].type, moves[_i].shape), 1);
    vxg_image *out = RUN(moves[_i].text, in);
    const vxg_info *from = vxg_image_info(in), *to = vxg_image_info(out);
    int64_t wrong = 0;
    for (int64_t i = 0; i < vxg_info_samples(to); i++)
        wrong += sample_at(out, i) != sample_at(in, sample_at_same_point(from, to, i));
    ck_assert_int_eq(wrong, 0);
}

START_TEST(gives_the_same_in_pieces)
{
    static const char *const texts[] = {"constant_pad 9 pad_upper_bound=12",
                                        "zero_flux_neumann_pad 9 pad_upper_bound=12",
                                        "wrap_pad 9 pad_upper_bound=12",
                                        "mirror_pad 9 pad_upper_bound=12",
                                        "mirror_pad 9 decay_base=0.9",
                                        "flip 1,0,1",
                                        "permute_axes 2,0,1",
                                        "shrink 2,3,1"};
    vxg_image *in = counting("7x6x5"), *whole = RUN(texts[_i], in);
    uint64_t state = 1;
    for (int turn = 0; turn < 20; turn++) {
        int64_t index[3], size[3];
        for (int axis = 0; axis < 3; axis++) {
            int64_t length = vxg_image_info(whole)->size[axis];
            index[axis] = (int64_t)(random_next(&state) % (uint64_t)length);
            size[axis] = 1 + (int64_t)(random_next(&state) % (uint64_t)(length - index[axis]));
        }
        assert_region_agrees(BUILD(texts[_i], in), index, size);
    }
}

/* A device stores small samples in packs, which the ends of rows cut in every way. */
START_TEST(copies_rows_of_any_length)
{
    static const int widths[] = {2, 3, 4, 5, 6, 7, 30, 31, 32, 33, 1021, 1024, 1026, 2050};
    static const char *const texts[] = {"crop 1,0", "flip 1,0", "mirror_pad 3 pad_upper_bound=2",
                                        "constant_pad 3 pad_upper_bound=2 constant=7"};
    for (int i = 0; i < COUNT(widths); i++) {
        vxg_image *in =
            random_image(shape_info(_i ? VXG_I16 : VXG_U8, formatted("%dx5", widths[i])), 1);
        for (int text = 0; text < COUNT(texts); text++)
            assert_same(RUN(texts[text], in), RUN_ON("cpu", texts[text], in));
    }
}

START_TEST(reaches_indices_beyond_32_bits)
{
    vxg_filter *pad = BUILD("mirror_pad 6000000001", counting("3"));
    assert_ok(vxg_update_region(pad, (int64_t[]){0}, (int64_t[]){5}));
    assert_values(vxg_output(pad, 0), 0, 0, 1, 2, 2);
}

START_TEST(grafts_consecutive_voxels)
{
    static const char *const texts[] = {"extract index=0,0,1 size=4,3,0", "crop 0,0,1",
                                        "crop 0,0,1 ! permute_axes 2,0,1 ! constant_pad 0",
                                        "crop 0,0,1 ! change_information 5 ! join_series"};
    vxg_image *in = counting("4x3x2");
    const int16_t *samples = vxg_image_read(in, VXG_I16);
    ck_assert_ptr_eq(vxg_image_read(RUN(texts[_i], in), VXG_I16), samples + 12);
}

START_TEST(refuses_bad_parameters)
{
    static const char *const cases[][2] = {
        {"region_of_interest index=2 size=3,1,1", "index=2 and size=3 reach beyond the 4 voxels"},
        {"crop 2 upper_boundary_crop_size=0,1,0", "upper_boundary_crop_size=1 leave none of the 3"},
        {"extract size=0", "leaves no axis"},
        {"extract size=1,1,0 index=0,0,5", "index=5"},
        {"constant_pad -1", "pad_lower_bound=-1"},
        {"wrap_pad 1e9", "too large"},
        {"permute_axes 0,0,1", "has 0 twice"},
        {"permute_axes 0,3,1", "has 3"},
        {"dicom_orient LRS", "desired_coordinate_orientation=LRS"},
        {"dicom_orient LP", "desired_coordinate_orientation=LP"},
        {"shrink 0", "shrink_factors=0"}};
    for (int i = 0; i < COUNT(cases); i++)
        assert_fails(TRY_RUN(cases[i][0], counting("4x3x5")), VXG_ERROR_ARGUMENT, cases[i][1]);
}

TESTS(grid_mapped)
{
    ADD_FOR_DEVICES(crops_and_moves_the_origin);
    ADD_FOR_DEVICES(extracts_a_slice);
    ADD_FOR_DEVICES(pads_by_each_rule);
    ADD_FOR_DEVICES(fades_reflections);
    ADD_FOR_DEVICES(keeps_64_bit_integers_exact);
    ADD_FOR_DEVICES(flips_in_place_or_about_the_origin);
    ADD_FOR_DEVICES(permutes_and_orients);
    ADD_FOR_DEVICES(shrinks_about_the_centre);
    ADD_ON("cpu sim cuda", moves_no_voxel_in_space, COUNT(moves));
    ADD_ON("cpu sim cuda", gives_the_same_in_pieces, 8);
    ADD_ON("sim cuda", copies_rows_of_any_length, 2);
    ADD_FOR_DEVICES(reaches_indices_beyond_32_bits);
    ADD_ON("cpu sim cuda", grafts_consecutive_voxels, 4);
    ADD(refuses_bad_parameters);
}
