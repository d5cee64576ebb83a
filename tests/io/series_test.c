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

START_TEST(an_escaped_blank_is_no_pattern)
{
    picture image = make_picture(VXG_I16, 3, 1);
    save("my%20data.mha", image, 0);
    ck_assert_int_eq(count_files(""), 1);
    assert_same_voxels(load("my%20data.mha"), image);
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
    ADD(an_escaped_blank_is_no_pattern);
    ADD_LOOP(a_data_file_may_start_with_a_blank, 2);
    ADD(orders_by_number_and_takes_a_range);
    ADD(refuses_gaps_and_strangers);
    ADD_LOOP(notices_a_rewritten_or_added_slice, 2);
    ADD(reads_raw_files_by_the_given_layout);
}
