/* Numbered files, and files without a header. */
#include "io/fixture.h"

#include <stdio.h>
#include <unistd.h>

START_TEST(keeps_the_grid_through_a_file_per_slice)
{
    picture image = make_picture(VXG_I16, 3 + _i, 2);
    save("s%03d.mhd", image, 0);
    ck_assert_int_eq(count_files(""), 2 * image.info.size[2 + _i]);
    picture got = load("s%03d.mhd");
    assert_same_voxels(got, image);
    assert_same_grid(&got.info, &image.info, 1e-12);
}

/* One slice lies at z = 0, where these formats cannot tell it from a flat image. */
START_TEST(vtk_and_nifti_slices_keep_their_places)
{
    const char *name = _i ? "s%d.nii" : "s%d.vtk";
    picture image = upright(make_picture(VXG_F32, 3, 3));
    for (int flat = 0; flat < 3; flat++) {
        image.info.origin[2] = flat * image.info.spacing[2];
        save(name, image, 0);
        picture got = load(name);
        assert_same_voxels(got, image);
        assert_same_grid(&got.info, &image.info, 1e-6);
    }
}

static const struct {
    const char *typed, *file; /* the last, if there are several */
    int count;
} PERCENT_SIGNS[] = {
    {"my%20data.mha", "my%20data.mha", 1},
    {"ct_25%dose.mha", "ct_25%dose.mha", 1},
    {"5%increase.mha", "5%increase.mha", 1},
    {"t1%2dweighted.mha", "t1%2dweighted.mha", 1},
    {"100%.mha", "100%.mha", 1},
    {"ct_25%%dose.mha", "ct_25%dose.mha", 1},
    {"a%%03d.mha", "a%03d.mha", 1},
    {"25%dose_%02d.mha", "25%dose_02.mha", FLAT_SLICES},
    {"25%%_%d_5%%.mha", "25%_2_5%.mha", FLAT_SLICES},
    {"%%%d.mha", "%2.mha", FLAT_SLICES},
    {"t%01dms.mha", "t2ms.mha", FLAT_SLICES},
};

START_TEST(a_percent_sign_is_read_as_it_is_written)
{
    for (int value = 1; value <= 2; value++) {
        save(PERCENT_SIGNS[_i].typed, flat_picture(value), 0);
        ck_assert_int_eq(count_files(""), PERCENT_SIGNS[_i].count);
        ck_assert(access(test_path(PERCENT_SIGNS[_i].file), F_OK) == 0);
        assert_flat(PERCENT_SIGNS[_i].typed, value);
    }
}

START_TEST(a_file_with_the_very_name_comes_first)
{
    save("t%01dms.mha", flat_picture(1), 0);
    assert_flat("t%dms.mha", 1);
    save("t%dms.mha", flat_picture(2), 0);
    assert_flat("t%dms.mha", 2);

    save("a%%%%b.mha", flat_picture(1), 0);
    save("a%%b.mha", flat_picture(2), 0);
    assert_flat("a%%%%b.mha", 2);

    save("s%%d.mha", flat_picture(1), 0);
    assert_fails(try_save("s%d.mha", flat_picture(2)), VXG_ERROR_IO, "very name");
}

START_TEST(a_longer_series_that_appears_meanwhile_is_not_mixed_in)
{
    picture image = flat_picture(1);
    vxg_writer *writer = vxg_writer_new(test_path("s%d.mha"), &image.info, 0, NULL);
    assert_ok(vxg_writer_write(writer, 0, FLAT_SLICES, image.voxels));
    put_text("s7.mha", "of another run");
    assert_fails(vxg_writer_commit(writer), VXG_ERROR_IO, "number 7");
    vxg_writer_free(writer);
    ck_assert_int_eq(count_files(""), 1);
}

START_TEST(a_data_file_may_start_with_a_blank)
{
    const char *name = _i ? " a.nhdr" : " a.mhd";
    picture image = make_picture(VXG_I16, 3, 1);
    save(name, image, 0);
    assert_same_voxels(load(name), image);
}

static void put_slices(int first, int last)
{
    for (int number = first; number <= last; number++) {
        char name[32];
        snprintf(name, sizeof name, "s%d.mha", number);
        uint8_t voxels[] = {(uint8_t)number, 0};
        save(name, (picture){VXG_INFO(.type = VXG_U8, .dimension = 2, .size = {1, 2}), voxels}, 0);
    }
}

START_TEST(orders_by_number_and_takes_a_range)
{
    put_slices(8, 11);
    put_text("s07.mha", "not of the pattern");
    picture all = load("s%d.mha");
    ck_assert_int_eq(all.info.dimension, 3);
    ck_assert_mem_eq(all.voxels, ((uint8_t[]){8, 0, 9, 0, 10, 0, 11, 0}), 8);
    picture some = load_with("s%d.mha", &VXG_FILE_OPTIONS(.numbers = (int64_t[]){9, 10}));
    ck_assert_int_eq(some.info.size[2], 2);
    ck_assert_mem_eq(some.voxels, ((uint8_t[]){9, 0, 10, 0}), 4);
}

START_TEST(refuses_gaps_and_strangers)
{
    assert_fails(try_open("s%d.mha"), VXG_ERROR_IO, "no file");
    put_slices(1, 4);
    ck_assert(unlink(test_path("s2.mha")) == 0);
    assert_fails(try_open("s%d.mha"), VXG_ERROR_IO, "s2.mha");
    save("s2.mha", make_picture(VXG_U8, 2, 1), 0);
    assert_fails(try_open("s%d.mha"), VXG_ERROR_IO, "u8 5 x 4");
    picture shorter = make_picture(VXG_U8, 3, 1);
    assert_fails(vxg_file_check_write(test_path("s%d.mha"), &shorter.info, 0), VXG_ERROR_IO,
                 "number 4");
}

START_TEST(notices_a_rewritten_or_added_slice)
{
    put_slices(1, 2);
    vxg_file *file = vxg_file_open(test_path("s%d.mha"));
    ck_assert(file && !vxg_file_changed(file));
    put_text(_i ? "s3.mha" : "s2.mha", "new");
    ck_assert(vxg_file_changed(file));
    vxg_file_close(file);
}

START_TEST(a_reader_never_mixes_two_series)
{
    picture image = flat_picture(1);
    save("s%d.mha", image, 0);
    vxg_file *file = vxg_file_open(test_path("s%d.mha"));
    assert_ok(vxg_file_read(file, 0, 1, image.voxels));
    save("s%d.mha", image, 0);
    assert_fails(vxg_file_read(file, 1, 1, image.voxels), VXG_ERROR_IO, "has changed");
    vxg_file_close(file);
}

START_TEST(reads_raw_files_by_the_given_layout)
{
    vxg_info layout = VXG_INFO(.type = VXG_U16, .dimension = 2, .size = {1, 2});
    put_text("a1.bin", "hdr\1\2\3\4");
    put_text("a2.bin", "hdr\5\6\7\10");
    picture one = load_with("a1.bin", &VXG_FILE_OPTIONS(.raw = &layout, .raw_offset = -1));
    ck_assert_mem_eq(one.voxels, ((uint16_t[]){0x201, 0x403}), 4);
    picture both = load_with(
        "a%d.bin", &VXG_FILE_OPTIONS(.raw = &layout, .raw_offset = 3, .raw_big_endian = true));
    ck_assert_mem_eq(both.voxels, ((uint16_t[]){0x102, 0x304, 0x506, 0x708}), 8);
    ck_assert(!vxg_file_open_with(test_path("a1.bin"),
                                  &VXG_FILE_OPTIONS(.raw = &layout, .raw_offset = 4)));
    assert_fails(vxg_last_status(), VXG_ERROR_IO, "truncated");

    picture image = make_picture(VXG_F32, 4, 2);
    save("a.raw.gz", image, 0);
    assert_same_voxels(load_with("a.raw.gz", &VXG_FILE_OPTIONS(.raw = &image.info)), image);
    assert_fails(try_open("a.raw.gz"), VXG_ERROR_ARGUMENT, "pixel_type");
}

TESTS(series)
{
    ADD_LOOP(keeps_the_grid_through_a_file_per_slice, 2);
    ADD_LOOP(vtk_and_nifti_slices_keep_their_places, 1 + HAVE_NIFTI);
    ADD_LOOP(a_percent_sign_is_read_as_it_is_written, COUNT(PERCENT_SIGNS));
    ADD(a_file_with_the_very_name_comes_first);
    ADD(a_longer_series_that_appears_meanwhile_is_not_mixed_in);
    ADD_LOOP(a_data_file_may_start_with_a_blank, 2);
    ADD(orders_by_number_and_takes_a_range);
    ADD(refuses_gaps_and_strangers);
    ADD_LOOP(notices_a_rewritten_or_added_slice, 2);
    ADD(a_reader_never_mixes_two_series);
    ADD(reads_raw_files_by_the_given_layout);
}
