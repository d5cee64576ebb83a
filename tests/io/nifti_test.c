/* NIfTI headers, made by changing fields of a clean file. */
#include "io/fixture.h"

#include <string.h>

/* Where version 1 has its fields. */
enum { INTENT = 68, SLOPE = 112, UNITS = 123, FORM_CODES = 252, SROW_X = 280, MAGIC = 344 };

static void patch(size_t offset, const void *value, size_t size)
{
    bytes content = get_file("a.nii");
    memcpy(content.at + offset, value, size);
    put_file("a.nii", content.at, content.count);
}

#define PATCH(offset, T, ...) patch(offset, (T[]){__VA_ARGS__}, sizeof((T[]){__VA_ARGS__}))

START_TEST(chooses_between_the_forms_as_itk_does)
{
    static const struct {
        int16_t qform, sform;
        double origin;
    } cases[] = {{1, 1, -99}, {2, 1, -99}, {0, 2, -99}, {1, 2, -10.5}, {1, 0, -10.5}, {0, 0, 0}};
    save("a.nii", make_picture(VXG_U8, 3, 1), 0);
    PATCH(SROW_X + 12, float, 99);
    for (int i = 0; i < COUNT(cases); i++) {
        PATCH(FORM_CODES, int16_t, cases[i].qform, cases[i].sform);
        ck_assert_double_eq(load("a.nii").info.origin[0], cases[i].origin);
    }
}

START_TEST(a_sheared_grid_has_no_qform_to_mislead)
{
    picture image = upright(make_picture(VXG_U8, 3, 1));
    image.info.direction[1][2] = _i ? 0.6 : 1e-5;
    image.info.direction[2][2] = _i ? 0.8 : 1;
    save("a.nii", image, 0);
    ck_assert_mem_eq(get_file("a.nii").at + FORM_CODES, ((int16_t[]){!_i, 1}), 4);
    picture got = load("a.nii");
    assert_same_grid(&got.info, &image.info, 1e-6);
}

START_TEST(a_grid_that_float32_would_move_takes_version_2)
{
    picture image = make_picture(VXG_U8, 4, 1);
    image.info.origin[_i ? 3 : 0] = 1700000001.5;
    save("a.nii", image, 0);
    picture got = load("a.nii");
    assert_same_grid(&got.info, &image.info, 1e-9);
}

START_TEST(the_qform_alone_holds_a_mirrored_grid)
{
    picture image = make_picture(VXG_U8, 3, 1);
    save("a.nii", image, 0);
    PATCH(FORM_CODES, int16_t, 1, 0);
    picture got = load("a.nii");
    assert_same_grid(&got.info, &image.info, 1e-6);
}

START_TEST(keeps_shear)
{
    picture image = make_picture(VXG_U8, 3, 1);
    image.info.direction[1][2] = 0.28;
    image.info.direction[2][2] = 0.96;
    save("a.nii", image, 0);
    picture got = load("a.nii");
    assert_same_grid(&got.info, &image.info, 1e-6);
}

START_TEST(converts_to_millimetres_and_seconds)
{
    save("a.nii", make_picture(VXG_U8, 4, 1), 0);
    PATCH(UNITS, char, 3 | 16); /* microns, milliseconds */
    vxg_info info = load("a.nii").info;
    ck_assert_double_eq_tol(info.spacing[0], 0.0005, 1e-12);
    ck_assert_double_eq_tol(info.origin[1], 0.02025, 1e-12);
    ck_assert_double_eq_tol(info.spacing[3], 0.003, 1e-12);
}

START_TEST(rescales_nifti_and_analyze)
{
    picture image = make_picture(VXG_I16, 3, 2);
    save("a.nii", image, 0);
    PATCH(SLOPE, float, 0.5F, 10);
    picture got = load("a.nii");
    ck_assert_int_eq(got.info.type, VXG_F32);
    for (int i = 0; i < vxg_info_samples(&image.info); i++)
        ck_assert(((float *)got.voxels)[i] == ((int16_t *)image.voxels)[i] * 0.5 + 10);
    PATCH(MAGIC, int32_t, 0);
    assert_same_voxels(load("a.nii"), got);
}

START_TEST(turns_displacements_into_lps)
{
    float vectors[] = {1, 2, 3, 4, 5, 6};
    save("a.nii",
         (picture){VXG_INFO(.type = VXG_F32, .dimension = 3, .components = 3, .size = {1, 1, 2}),
                   vectors},
         0);
    PATCH(INTENT, int16_t, 1006);
    ck_assert_mem_eq(load("a.nii").voxels, ((float[]){-1, -2, 3, -4, -5, 6}), sizeof vectors);
}

START_TEST(writes_version_2_for_a_long_axis)
{
    picture image = {
        VXG_INFO(.type = VXG_U8, .dimension = 2, .size = {40000, 2}, .origin = {0.1, 0.2}),
        test_memory(80000)};
    ((uint8_t *)image.voxels)[79999] = 7;
    save("a.nii", image, 0);
    ck_assert_str_eq(get_file("a.nii").at + 4, "n+2");
    picture got = load("a.nii");
    assert_same_voxels(got, image);
    assert_same_grid(&got.info, &image.info, 1e-15);
}

TESTS(nifti)
{
    ADD_IF(HAVE_NIFTI, a_sheared_grid_has_no_qform_to_mislead, 2);
    ADD_IF(HAVE_NIFTI, a_grid_that_float32_would_move_takes_version_2, 2);
    ADD_IF(HAVE_NIFTI, chooses_between_the_forms_as_itk_does, 1);
    ADD_IF(HAVE_NIFTI, the_qform_alone_holds_a_mirrored_grid, 1);
    ADD_IF(HAVE_NIFTI, keeps_shear, 1);
    ADD_IF(HAVE_NIFTI, converts_to_millimetres_and_seconds, 1);
    ADD_IF(HAVE_NIFTI, rescales_nifti_and_analyze, 1);
    ADD_IF(HAVE_NIFTI, turns_displacements_into_lps, 1);
    ADD_IF(HAVE_NIFTI, writes_version_2_for_a_long_axis, 1);
}
