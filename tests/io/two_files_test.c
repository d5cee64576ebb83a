/* An image with a header and a data file takes no file that is not its own. */
#include "io/fixture.h"

#include <stdio.h>
#include <string.h>
#include <sys/stat.h>
#include <unistd.h>

static const struct {
    const char *extension, *data;
    unsigned flags;
} HEADERS[] = {
    {"mhd", "raw", 0},
    {"nhdr", "raw", 0},
    {"mhd", "zraw", VXG_WRITE_COMPRESSED},
    {"nhdr", "raw.gz", VXG_WRITE_COMPRESSED},
};

#define HEADER(stem) formatted("%s.%s", stem, HEADERS[_i].extension)
#define DATA(stem) formatted("%s.%s", stem, HEADERS[_i].data)

static void make_link(const char *to, const char *name)
{
    ck_assert(symlink(to, test_path(name)) == 0);
}

static bool is_link(const char *name)
{
    struct stat facts;
    return lstat(test_path(name), &facts) == 0 && S_ISLNK(facts.st_mode);
}

START_TEST(a_strangers_file_keeps_its_name_and_content)
{
    put_text(DATA("scan"), "first");
    put_text(DATA(HEADER("scan")), "second");
    for (int value = 1; value <= 2; value++) {
        save(HEADER("scan"), flat_picture(value), HEADERS[_i].flags);
        assert_flat(HEADER("scan"), value);
        ck_assert_str_eq(get_file(DATA("scan")).at, "first");
        ck_assert_str_eq(get_file(DATA(HEADER("scan"))).at, "second");
        ck_assert_int_eq(count_files(""), 4);
    }
}

START_TEST(a_header_that_names_another_file_owns_neither)
{
    put_text("scan.raw", "stranger");
    put_text("scanner.dat", "ab");
    put_text("scan.mhd",
             "NDims = 1\nDimSize = 2\nElementType = MET_UCHAR\nElementDataFile = scanner.dat\n");
    save("scan.mhd", flat_picture(2), 0);
    assert_flat("scan.mhd", 2);
    ck_assert_str_eq(get_file("scan.raw").at, "stranger");
    ck_assert_str_eq(get_file("scanner.dat").at, "ab");
}

START_TEST(a_copy_or_a_hard_link_of_the_header_keeps_its_voxels)
{
    save(HEADER("a"), flat_picture(1), HEADERS[_i].flags);
    put_text(HEADER("copy"), get_file(HEADER("a")).at);
    save(HEADER("b"), flat_picture(1), HEADERS[_i].flags);
    ck_assert(link(test_path(HEADER("b")), test_path(HEADER("linked"))) == 0);
    save(HEADER("a"), flat_picture(2), HEADERS[_i].flags);
    save(HEADER("b"), flat_picture(2), HEADERS[_i].flags);
    assert_flat(HEADER("a"), 2);
    assert_flat(HEADER("b"), 2);
    assert_flat(HEADER("copy"), 1);
    assert_flat(HEADER("linked"), 1);
}

START_TEST(a_change_of_compression_leaves_one_data_file)
{
    for (int value = 1; value <= 3; value++) {
        save(HEADER("a"), flat_picture(value), value == 2 ? VXG_WRITE_COMPRESSED : 0);
        assert_flat(HEADER("a"), value);
        ck_assert_int_eq(count_files(""), 2);
    }
    ck_assert_int_eq(get_file("a.raw").at[0], 3);
}

START_TEST(numbered_headers_keep_their_own_voxels)
{
    put_text("s1.raw", "stranger");
    for (int value = 1; value <= 3; value += 2) {
        save("s%d.mhd", flat_picture(value), 0);
        save("s%d.nhdr", flat_picture(value + 1), 0);
        assert_flat("s%d.mhd", value);
        assert_flat("s%d.nhdr", value + 1);
        ck_assert_int_eq(count_files(""), 4 * FLAT_SLICES + 1);
    }
    ck_assert_str_eq(get_file("s1.raw").at, "stranger");
}

START_TEST(a_pipe_is_never_opened_for_a_header_or_its_data)
{
    static const char *const pipes[] = {"a.nhdr", "a.raw", "b.mhd", "s1.mha"};
    for (int i = 0; i < COUNT(pipes); i++)
        ck_assert(mkfifo(test_path(pipes[i]), 0666) == 0);
    save("a.mhd", flat_picture(1), 0);
    save("a.mhd", flat_picture(2), 0);
    assert_flat("a.mhd", 2);
    assert_fails(try_save("b.mhd", flat_picture(1)), VXG_ERROR_IO, "pipe");
    assert_fails(try_save("s%d.mha", flat_picture(1)), VXG_ERROR_IO, "pipe");
}

START_TEST(a_header_spells_its_data_file_so_that_any_reader_finds_it)
{
    static const char *const names[][2] = {{"25%dose.mhd", "= 25_dose.raw\n"},
                                           {"a\nNDims = 1.mhd", "= a_NDims = 1.raw\n"},
                                           {"LIST 1.mhd", "= ./LIST 1.raw\n"}};
    save(names[_i][0], flat_picture(1), 0);
    save(names[_i][0], flat_picture(2), 0);
    assert_flat(names[_i][0], 2);
    ck_assert(strstr(get_file(names[_i][0]).at, names[_i][1]));
    ck_assert_int_eq(count_files(""), 2);
}

static const char *const PAIRS[] = {
    "mhd",
    "nhdr",
#if HAVE_NIFTI
    "hdr",
    "img.gz",
#endif
};

START_TEST(a_link_to_one_file_leads_to_the_whole_image)
{
    const char *real = formatted("store/s.%s", PAIRS[_i]), *name = formatted("l.%s", PAIRS[_i]);
    ck_assert(mkdir(test_path("store"), 0777) == 0);
    make_link(real, name);
    for (int value = 1; value <= 2; value++) { /* at first the link leads to nothing */
        save(name, flat_picture(value), 0);
        assert_flat(name, value);
        assert_flat(real, value);
        ck_assert(is_link(name) && count_files("") == 2 && count_files("store") == 2);
    }
}

START_TEST(a_file_beside_the_link_does_not_hide_the_voxels)
{
    ck_assert(mkdir(test_path("store"), 0777) == 0);
    save("store/s.mhd", flat_picture(1), 0);
    save("s.mhd", flat_picture(3), 0);
    make_link("store/s.mhd", "link.mhd");
    save("link.mhd", flat_picture(2), 0);
    assert_flat("link.mhd", 2);
    assert_flat("store/s.mhd", 2);
    assert_flat("s.mhd", 3);
}

START_TEST(links_to_data_files_and_slices_stay)
{
    ck_assert(mkdir(test_path("store"), 0777) == 0);
    const char *image = _i ? "a%d.mha" : "a.mhd", *moved = _i ? "a1.mha" : "a.raw";
    save(image, flat_picture(1), 0);
    ck_assert(rename(test_path(moved), test_path("store/moved")) == 0);
    make_link("store/moved", moved);
    int files = count_files("");
    save(image, flat_picture(2), 0);
    assert_flat(image, 2);
    ck_assert(is_link(moved) && count_files("") == files && count_files("store") == 1);
}

START_TEST(a_pair_of_fixed_names_refuses_what_is_in_its_way)
{
    static const struct {
        const char *written, *stranger, *second;
    } cases[] = {{"a.hdr", "a.img", NULL},
                 {"a.img", "a.hdr", NULL},
                 {"a.hdr", "a.img", "a.hdr"},
                 {"a.hdr", "a.img.gz", NULL},
                 {"a%d.hdr", "a2.img", NULL}};
    for (int i = 0; i < COUNT(cases); i++) {
        put_text(cases[i].stranger, "of another program");
        if (cases[i].second)
            put_text(cases[i].second, "ENVI\nsamples = 18\n");
        assert_fails(try_save(cases[i].written, flat_picture(1)), VXG_ERROR_IO, "in the way");
        ck_assert_str_eq(get_file(cases[i].stranger).at, "of another program");
        ck_assert(unlink(test_path(cases[i].stranger)) == 0);
        ck_assert(!cases[i].second || unlink(test_path(cases[i].second)) == 0);
        ck_assert_int_eq(count_files(""), 0);
    }
}

START_TEST(a_linked_header_with_two_data_files_is_refused)
{
    save("s.hdr", flat_picture(1), 0);
    make_link("s.hdr", "link.hdr");
    put_text("link.img", "other voxels");
    assert_fails(try_save("link.hdr", flat_picture(2)), VXG_ERROR_IO, "belongs with both");
    assert_flat("s.hdr", 1);
}

TESTS(two_files)
{
    ADD_LOOP(a_strangers_file_keeps_its_name_and_content, COUNT(HEADERS));
    ADD(a_header_that_names_another_file_owns_neither);
    ADD_LOOP(a_copy_or_a_hard_link_of_the_header_keeps_its_voxels, COUNT(HEADERS));
    ADD_LOOP(a_change_of_compression_leaves_one_data_file, 2);
    ADD(numbered_headers_keep_their_own_voxels);
    ADD(a_pipe_is_never_opened_for_a_header_or_its_data);
    ADD_LOOP(a_header_spells_its_data_file_so_that_any_reader_finds_it, 3);
    ADD_LOOP(a_link_to_one_file_leads_to_the_whole_image, COUNT(PAIRS));
    ADD(a_file_beside_the_link_does_not_hide_the_voxels);
    ADD_LOOP(links_to_data_files_and_slices_stay, 2);
    ADD_IF(HAVE_NIFTI, a_pair_of_fixed_names_refuses_what_is_in_its_way, 1);
    ADD_IF(HAVE_NIFTI, a_linked_header_with_two_data_files_is_refused, 1);
}
