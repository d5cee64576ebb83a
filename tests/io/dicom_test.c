/* DICOM files, put together element by element. */
#include "io/fixture.h"

#include "core/tasks.h"
#include "core/text.h"

#include <string.h>
#include <sys/stat.h>
#include <sys/wait.h>

/* A slice of 2 x 1 signed pixels, `value` and `value` + 1. Text that is NULL has a default. */
typedef struct slice {
    const char *position, *orientation, *uid, *description, *photometric, *frames;
    const char *slope, *intercept;
    int16_t value;
    bool is_bare; /* implicit, with no preamble */
    bytes jpeg;   /* in place of the pixels */
} slice;

typedef struct builder {
    text content;
    bool is_implicit;
} builder;

static void add(builder *to, uint16_t group, uint16_t element, const char *kind, const void *value,
                size_t length)
{
    uint32_t padded = (uint32_t)(length + length % 2);
    text_add_bytes(&to->content, (char *)(uint16_t[]){group, element}, 4);
    if (!to->is_implicit)
        text_add_bytes(&to->content, (char[4]){kind[0], kind[1]}, *kind == 'O' ? 4 : 2);
    text_add_bytes(&to->content, (char *)&padded, to->is_implicit || *kind == 'O' ? 4 : 2);
    text_add_bytes(&to->content, value, length);
    text_add_bytes(&to->content, *kind == 'U' ? "" : " ", length % 2);
}

static void add_text(builder *to, uint16_t group, uint16_t element, const char *kind,
                     const char *value, const char *otherwise)
{
    value = value ? value : otherwise;
    if (value)
        add(to, group, element, kind, value, strlen(value));
}

static void add_pixel_short(builder *to, uint16_t element, uint16_t value)
{
    add(to, 0x28, element, "US", &value, sizeof value);
}

static void add_fragment(builder *to, bytes fragment)
{
    text_add_bytes(&to->content, "\xe0\x7f\x10\0OB\0\0\xff\xff\xff\xff", 12);
    to->is_implicit = true;
    add(to, 0xfffe, 0xe000, "UN", "", 0);
    add(to, 0xfffe, 0xe000, "UN", fragment.at, fragment.count);
    add(to, 0xfffe, 0xe0dd, "UN", "", 0);
}

static void put_slice(const char *name, slice made)
{
    static const char ct_image[] = "1.2.840.10008.5.1.4.1.1.2";
    builder file = {.is_implicit = made.is_bare};
    if (!made.is_bare) {
        text_add_bytes(&file.content, (char[128]){0}, 128);
        text_add(&file.content, "DICM");
        add_text(&file, 2, 0x2, "UI", ct_image, NULL);
        add_text(&file, 2, 0x10, "UI",
                 made.jpeg.at ? "1.2.840.10008.1.2.4.70" : "1.2.840.10008.1.2.1", NULL);
    }
    add_text(&file, 8, 0x16, "UI", ct_image, NULL);
    add_text(&file, 8, 0x60, "CS", "CT", NULL);
    add_text(&file, 8, 0x103e, "LO", made.description, NULL);
    add_text(&file, 0x18, 0x50, "DS", "5", NULL);
    add_text(&file, 0x20, 0xe, "UI", made.uid, "1.2.3");
    add_text(&file, 0x20, 0x32, "DS", made.position, "0\\0\\0");
    add_text(&file, 0x20, 0x37, "DS", made.orientation, "1\\0\\0\\0\\1\\0");
    add_pixel_short(&file, 0x2, 1);
    add_text(&file, 0x28, 0x4, "CS", made.photometric, "MONOCHROME2");
    add_text(&file, 0x28, 0x8, "IS", made.frames, NULL);
    add_pixel_short(&file, 0x10, 1);
    add_pixel_short(&file, 0x11, 2);
    add_text(&file, 0x28, 0x30, "DS", "0.75\\0.5", NULL);
    add_pixel_short(&file, 0x100, 16);
    add_pixel_short(&file, 0x101, 16);
    add_pixel_short(&file, 0x102, 15);
    add_pixel_short(&file, 0x103, 1);
    add_text(&file, 0x28, 0x1052, "DS", made.intercept, NULL);
    add_text(&file, 0x28, 0x1053, "DS", made.slope, NULL);
    if (made.jpeg.at)
        add_fragment(&file, made.jpeg);
    else
        add(&file, 0x7fe0, 0x10, "OW", (int16_t[]){made.value, (int16_t)(made.value + 1)}, 4);
    put_file(name, file.content.characters, file.content.length);
    text_free(&file.content);
}

START_TEST(sorts_along_the_normal_among_other_files)
{
    const char *sagittal = "0\\1\\0\\0\\0\\-1";
    ck_assert(mkdir(test_path("study"), 0777) == 0);
    put_slice("study/IM1", (slice){"7\\2\\3", sagittal, .value = 20, .is_bare = _i});
    put_slice("study/IM2", (slice){"9.5\\2\\3", sagittal, .value = 10, .is_bare = _i});
    put_slice("study/IM3", (slice){"4.5\\2\\3", sagittal, .value = 30, .is_bare = _i});
    put_text("study/README", "no image");
    picture got = load("");
    assert_same_grid(&got.info,
                     &VXG_INFO(.type = VXG_I16, .dimension = 3, .size = {2, 1, 3},
                               .spacing = {0.5, 0.75, 2.5}, .origin = {9.5, 2, 3},
                               .direction = {{0, 0, -1}, {1, 0, 0}, {0, -1, 0}}),
                     1e-12);
    ck_assert_mem_eq(got.voxels, ((int16_t[]){10, 11, 20, 21, 30, 31}), 12);
}

START_TEST(keeps_a_gantry_tilt)
{
    put_slice("1.dcm", (slice){"0\\0\\0", .orientation = "1\\0\\0\\0\\0.96\\-0.28"});
    put_slice("2.dcm", (slice){"0\\0\\2", .orientation = "1\\0\\0\\0\\0.96\\-0.28"});
    picture got = load("");
    assert_same_grid(&got.info,
                     &VXG_INFO(.type = VXG_I16, .dimension = 3, .size = {2, 1, 2},
                               .spacing = {0.5, 0.75, 2},
                               .direction = {{1, 0, 0}, {0, 0.96, 0}, {0, -0.28, 1}}),
                     1e-12);
}

START_TEST(refuses_a_missing_or_repeated_slice)
{
    put_slice("1.dcm", (slice){.position = "0\\0\\0"});
    put_slice("2.dcm", (slice){.position = "0\\0\\2"});
    put_slice("4.dcm", (slice){.position = "0\\0\\6"});
    assert_fails(try_open(""), VXG_ERROR_IO, "from 2 to 4 mm");
    put_slice("3.dcm", (slice){.position = "0\\0\\4.01"});
    assert_ok(try_open(""));
    put_slice("5.dcm", (slice){.position = "0\\0\\6"});
    assert_ok(try_open("")); /* a mere duplicate */
    put_slice("5.dcm", (slice){.position = "0\\0\\6", .value = 1});
    assert_fails(try_open(""), VXG_ERROR_IO, "one place");
}

START_TEST(rescales_each_slice_into_a_type_for_all)
{
    put_slice("1.dcm", (slice){"0\\0\\0", .value = -32768, .slope = "1", .intercept = "-1024"});
    ck_assert_mem_eq(load("1.dcm").voxels, ((int32_t[]){-33792, -33791}), 8);
    put_slice("2.dcm", (slice){"0\\0\\1", .value = 3, .slope = "0.5", .intercept = "0"});
    ck_assert_mem_eq(load("").voxels, ((double[]){-33792, -33791, 1.5, 2}), 32);
}

START_TEST(makes_white_the_highest_value)
{
    put_slice("1.dcm", (slice){.value = 5, .photometric = "MONOCHROME1"});
    ck_assert_mem_eq(load("1.dcm").voxels, ((int16_t[]){-6, -7}), 4);
}

START_TEST(lists_several_series_and_picks_one)
{
    put_slice("a.dcm", (slice){.uid = "1.1", .description = "scout", .value = 1});
    put_slice("b.dcm", (slice){"0\\0\\0", .uid = "1.2", .description = "chest %s", .value = 2});
    put_slice("c.dcm", (slice){"0\\0\\1", .uid = "1.2", .description = "chest %s", .value = 3});
    assert_fails(try_open(""), VXG_ERROR_ARGUMENT,
                 "1: CT \"scout\", 2 x 1 x 1, 1.1\n  2: CT \"chest %s\", 2 x 1 x 2, 1.2");
    static const char *const names[] = {"2", "1.2", "Chest %s"};
    for (int i = 0; i < COUNT(names); i++)
        ck_assert_mem_eq(load_with("", &VXG_FILE_OPTIONS(.series = names[i])).voxels,
                         ((int16_t[]){2, 3, 3, 4}), 8);
    ck_assert(!vxg_file_open_with(test_path(""), &VXG_FILE_OPTIONS(.series = "3")));
    assert_fails(vxg_last_status(), VXG_ERROR_ARGUMENT, "names none");
}

START_TEST(refuses_a_file_cut_anywhere)
{
    put_slice("1.dcm", (slice){.is_bare = _i});
    bytes whole = get_file("1.dcm");
    for (size_t length = 0; length < whole.count; length += test_is_full() ? 1 : 5) {
        put_file("1.dcm", whole.at, length);
        assert_fails(try_open("1.dcm"), VXG_ERROR_IO, "truncated");
    }
    put_slice("1.dcm", (slice){.frames = "1000", .is_bare = _i});
    assert_fails(try_open("1.dcm"), VXG_ERROR_IO, "truncated");
}

START_TEST(ignores_what_follows_the_pixels)
{
    put_slice("1.dcm", (slice){.value = 5});
    bytes whole = get_file("1.dcm");
    put_file("1.dcm", whole.at, whole.count + 1);
    ck_assert_mem_eq(load("1.dcm").voxels, ((int16_t[]){5, 6}), 4);
}

START_TEST(refuses_a_folder_with_a_cut_off_slice)
{
    assert_fails(try_open(""), VXG_ERROR_IO, "no DICOM image");
    put_slice("IM1", (slice){.position = "0\\0\\0", .is_bare = _i});
    put_slice("IM2", (slice){.position = "0\\0\\1", .is_bare = _i});
    put_text("LOCKFILE", "");
    assert_ok(try_open(""));
    bytes whole = get_file("IM2");
    for (size_t length = 0; length < whole.count; length += test_is_full() ? 1 : 2) {
        put_file("IM2", whole.at, length);
        assert_fails(try_open(""), VXG_ERROR_IO, "IM2': the file is truncated");
    }
}

START_TEST(refuses_sequences_nested_too_deep)
{
    static const char sequence_and_item[] = "\x08\0\x40\x11SQ\0\0\xff\xff\xff\xff"
                                            "\xfe\xff\0\xe0\xff\xff\xff\xff";
    text file = {0};
    text_add_bytes(&file, (char[128]){0}, 128);
    text_add(&file, "DICM");
    for (int depth = 0; depth < 17; depth++)
        text_add_bytes(&file, sequence_and_item, sizeof sequence_and_item - 1);
    put_file("1.dcm", file.characters, file.length);
    text_free(&file);
    assert_fails(try_open("1.dcm"), VXG_ERROR_IO, "nested over 16 deep");
}

START_TEST(notices_a_rewritten_or_added_slice)
{
    put_slice("1.dcm", (slice){0});
    vxg_file *file = vxg_file_open(test_path(""));
    ck_assert(file && !vxg_file_changed(file));
    put_slice(_i ? "2.dcm" : "1.dcm", (slice){.value = 1});
    ck_assert(vxg_file_changed(file));
    vxg_file_close(file);
}

/* Lossless JPEG: the first pixel is predicted as 0x8000, and the second differs from it by 1. */
START_TEST(survives_damaged_compressed_pixels)
{
    char jpeg[] = "\xff\xd8"
                  "\xff\xc3\0\x0b\x10\0\1\0\2\1\1\x11\0"
                  "\xff\xc4\0\x15\0\0\2\0\0\0\0\0\0\0\0\0\0\0\0\0\0\0\1"
                  "\xff\xda\0\x08\1\1\0\1\0\0"
                  "\x1f\xff\xd9";
    slice made = {.jpeg = {jpeg, sizeof jpeg - 1}};
    put_slice("1.dcm", made);
    ck_assert_mem_eq(load("1.dcm").voxels, ((int16_t[]){-32768, -32767}), 4);
    int refusals = 0;
    for (size_t i = 0; i < made.jpeg.count; i++) { /* GDCM aborts on some of these */
        char sound = jpeg[i];
        jpeg[i] = sound == 1 ? 2 : 1;
        put_slice("1.dcm", made);
        jpeg[i] = sound;
        vxg_file *file = vxg_file_open(test_path("1.dcm"));
        vxg_status status = vxg_file_read(file, 0, 1, (int16_t[2]){0});
        ck_assert(status == VXG_OK || status == VXG_ERROR_IO);
        refusals += status != VXG_OK;
        vxg_file_close(file);
    }
    ck_assert_int_gt(refusals, 0);
}

/* Every third slice is compressed, so each thread needs a child process of its own. */
START_TEST(threads_share_a_series_and_name_its_first_bad_file)
{
    enum { SLICES = 30 };
    char jpeg[] = "\xff\xd8\xff\xc3\0\x0b\x10\0\1\0\2\1\1\x11\0\xff\xc4\0\x15\0\0\2\0\0\0\0\0\0"
                  "\0\0\0\0\0\0\0\0\0\1\xff\xda\0\x08\1\1\0\1\0\0\x1f\xff\xd9";
    for (int z = 0; z < SLICES; z++)
        put_slice(formatted("%d.dcm", z), (slice){.position = formatted("0\\0\\%d", z),
                                                  .value = (int16_t)z,
                                                  .jpeg = {z % 3 ? NULL : jpeg, sizeof jpeg - 1}});
    tasks_set_budget((task_budget){.threads = 4});
    int16_t *voxels = load("").voxels;
    for (int z = 0; z < SLICES; z++)
        ck_assert_int_eq(voxels[2 * z + 1], z % 3 ? z + 1 : -32767);

    vxg_file *file = vxg_file_open(test_path(""));
    for (int z = 11; z < SLICES; z++)
        put_text(formatted("%d.dcm", z), "gone");
    assert_fails(vxg_file_read(file, 0, SLICES, voxels), VXG_ERROR_IO, "11.dcm");
    vxg_file_close(file);
    ck_assert_int_eq(waitpid(-1, NULL, WNOHANG), -1);
}

START_TEST(lists_series_and_opens_their_files)
{
    put_slice("a", (slice){"0\\0\\2", .description = "chest", .value = 3});
    put_slice("b", (slice){"0\\0\\0", .description = "chest", .value = 1});
    put_slice("c", (slice){.uid = "1.9"});
    vxg_series_list *list = vxg_series_list_new(test_path(""));
    const vxg_series *chest = vxg_series_at(list, 0);
    ck_assert(chest && vxg_series_at(list, 1) && !vxg_series_at(list, 2) && !chest->refusal);
    ck_assert_str_eq(chest->description, "chest");
    ck_assert_str_eq(strrchr(chest->files[0], '/'), "/b");
    vxg_file *file = vxg_file_open_list(chest->files, NULL);
    assert_same_grid(vxg_file_info(file), chest->info, 1e-12);
    vxg_series_list_free(list);
    int16_t voxels[4];
    assert_ok(vxg_file_read(file, 0, 2, voxels));
    ck_assert_mem_eq(voxels, ((int16_t[]){1, 2, 3, 4}), sizeof voxels);
    ck_assert_str_eq(vxg_metadata_get(vxg_file_metadata(file), "0008|103e"), "chest");
    vxg_file_close(file);
    ck_assert(
        !vxg_file_open_list((const char *[]){test_path("a"), test_path("absent"), NULL}, NULL));
    assert_fails(vxg_last_status(), VXG_ERROR_IO, "absent");
}

/* As the ranks of MPI do. Slices with two UIDs would be read as two series. */
START_TEST(two_writers_make_one_series_or_segmentation)
{
    vxg_info info =
        VXG_INFO(.type = VXG_U8, .dimension = 3, .size = {3, 1, 2}, .spacing = {1, 2, 3});
    vxg_write_options options = VXG_WRITE_OPTIONS(.segmentation = (vxg_segmentation)_i);
    const char *path = test_path(_i ? "labels.dcm" : "%d.dcm");
    const uint8_t voxels[] = {0, 1, 2, 2, 0, 4};
    vxg_writer *owner = vxg_writer_new_with(path, &info, &options, NULL);
    vxg_writer *guest = vxg_writer_new_with(path, &info, &options, vxg_writer_share(owner));
    assert_ok(vxg_writer_write(guest, 1, 1, voxels + 3));
    assert_ok(vxg_writer_commit(guest));
    assert_ok(vxg_writer_write(owner, 0, 1, voxels));
    assert_ok(vxg_writer_commit(owner));
    vxg_writer_free(guest);
    vxg_writer_free(owner);
    picture got = load("");
    assert_same_grid(&got.info, &info, 1e-12);
    ck_assert_mem_eq(got.voxels, voxels, sizeof voxels);
}

TESTS(dicom)
{
    ADD_IF(HAVE_DICOM, lists_series_and_opens_their_files, 1);
    ADD_IF(HAVE_DICOM, two_writers_make_one_series_or_segmentation, 3);
    ADD_IF(HAVE_DICOM, sorts_along_the_normal_among_other_files, 2);
    ADD_IF(HAVE_DICOM, keeps_a_gantry_tilt, 1);
    ADD_IF(HAVE_DICOM, refuses_a_missing_or_repeated_slice, 1);
    ADD_IF(HAVE_DICOM, rescales_each_slice_into_a_type_for_all, 1);
    ADD_IF(HAVE_DICOM, makes_white_the_highest_value, 1);
    ADD_IF(HAVE_DICOM, lists_several_series_and_picks_one, 1);
    ADD_IF(HAVE_DICOM, refuses_a_file_cut_anywhere, 2);
    ADD_IF(HAVE_DICOM, survives_damaged_compressed_pixels, 1);
    ADD_IF(HAVE_DICOM, threads_share_a_series_and_name_its_first_bad_file, 1);
    ADD_IF(HAVE_DICOM, ignores_what_follows_the_pixels, 1);
    ADD_IF(HAVE_DICOM, refuses_a_folder_with_a_cut_off_slice, 2);
    ADD_IF(HAVE_DICOM, refuses_sequences_nested_too_deep, 1);
    ADD_IF(HAVE_DICOM, notices_a_rewritten_or_added_slice, 2);
}
