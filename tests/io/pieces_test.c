/* Writing and reading by pieces. */
#include "io/fixture.h"

#include <signal.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <sys/wait.h>
#include <unistd.h>

typedef struct variant {
    const char *name;
    const char *voxel_file; /* if it is another */
    vxg_type type;
    int dimension, components;
    unsigned flags;
} variant;

enum { SLICES = 7, PACKED = VXG_WRITE_COMPRESSED };

static const variant VARIANTS[] = {
    {"a.mha", NULL, VXG_F32, 3, 1, 0},
    {"a.mha", NULL, VXG_I16, 4, 2, PACKED},
    {"a.mhd", "a.raw", VXG_U8, 1, 1, 0},
    {"a.mhd", "a.zraw", VXG_U8, 3, 1, PACKED},
    {"a.nrrd", NULL, VXG_F64, 2, 3, 0},
    {"a.nhdr", "a.raw.gz", VXG_U16, 3, 1, PACKED},
    {"a.vtk", NULL, VXG_I32, 3, 3, 0},
    {"a.npy", NULL, VXG_I64, 3, 1, 0},
    {"a%d.mha", "a6.mha", VXG_F32, 3, 1, 0},
    {"a.mrc", NULL, VXG_I16, 3, 1, 0},
    {"a.mgz", NULL, VXG_I16, 4, 1, 0},
#if HAVE_HDF5
    {"a.h5", NULL, VXG_F32, 3, 2, 0},
    {"a.h5", NULL, VXG_I16, 4, 1, PACKED},
#endif
#if HAVE_NIFTI
    {"a.nii", NULL, VXG_F32, 3, 3, 0},
    {"a.nii.gz", NULL, VXG_I16, 3, 2, 0},
    {"a.hdr", "a.img", VXG_I16, 3, 1, 0},
#endif
#if HAVE_TIFF
    {"a.tif", NULL, VXG_U16, 3, 1, 0},
    {"a.tif", NULL, VXG_F32, 3, 3, PACKED},
    {"a.btf", NULL, VXG_U8, 2, 4, 0},
    {"a.tif", NULL, VXG_U16, 2, 2, PACKED},
    {"a.tif", NULL, VXG_I16, 4, 5, 0},
    {"a.tif", NULL, VXG_U16, 3, 3, PACKED | VXG_WRITE_HYPERSTACK},
#endif
#if HAVE_PNG
    {"a.png", NULL, VXG_U16, 2, 3, 0},
    {"a.png", NULL, VXG_U8, 1, 1, 0},
#endif
#if HAVE_JPEG
    {"a.jpg", NULL, VXG_U8, 2, 1, 0},
#endif
};

static picture noise(vxg_info info)
{
    picture image = {info, test_memory(vxg_info_bytes(&info))};
    uint32_t state = 1;
    for (size_t i = 0, count = vxg_info_bytes(&info); i < count; i++)
        ((uint8_t *)image.voxels)[i] = (uint8_t)((state = state * 1664525 + 1013904223) >> 28);
    return image;
}

static picture picture_for(const variant *kind)
{
    vxg_info info = VXG_INFO(.type = kind->type, .dimension = kind->dimension,
                             .components = kind->components, .size = {9, 5, 3});
    info.size[kind->dimension - 1] = SLICES;
    return noise(info);
}

static vxg_writer *new_writer(const variant *kind, picture image, const char *shared)
{
    vxg_writer *writer = vxg_writer_new(test_path(kind->name), &image.info, kind->flags, shared);
    ck_assert_msg(writer, "%s", vxg_last_error());
    return writer;
}

static vxg_status write_slices(vxg_writer *writer, picture image, int64_t first, int64_t count)
{
    size_t offset = (size_t)first * vxg_info_bytes(&image.info) / SLICES;
    return vxg_writer_write(writer, first, count, (char *)image.voxels + offset);
}

static bytes voxel_file(const variant *kind)
{
    return get_file(kind->voxel_file ? kind->voxel_file : kind->name);
}

/* Writes the image in one piece and gives the file, which is then emptied. */
static bytes expected_file(const variant *kind, picture image)
{
    save(kind->name, image, kind->flags);
    bytes whole = voxel_file(kind);
    put_text(kind->voxel_file ? kind->voxel_file : kind->name, "");
    return whole;
}

static void assert_same_bytes(bytes got, bytes wanted)
{
    ck_assert_uint_eq(got.count, wanted.count);
    ck_assert(memcmp(got.at, wanted.at, got.count) == 0);
}

START_TEST(pieces_in_any_order_give_the_same_file)
{
    static const int pieces[][2] = {{0, 1}, {1, 3}, {4, 2}, {6, 1}};
    static const int orders[][4] = {{0, 1, 2, 3}, {3, 2, 1, 0}, {2, 0, 1, 3}};
    const variant *kind = &VARIANTS[_i];
    picture image = picture_for(kind);
    for (int order = 0; order < COUNT(orders); order++) {
        bytes whole = expected_file(kind, image);
        int files = count_files("");
        vxg_writer *writer = new_writer(kind, image, NULL);
        for (int i = 0; i < COUNT(pieces); i++) {
            const int *piece = pieces[orders[order][i]];
            assert_ok(write_slices(writer, image, piece[0], piece[1]));
        }
        assert_ok(vxg_writer_commit(writer));
        vxg_writer_free(writer);
        assert_same_bytes(voxel_file(kind), whole);
        ck_assert_int_eq(count_files(""), files);
    }
}

START_TEST(several_writers_fill_one_file)
{
    const variant *kind = &VARIANTS[_i];
    picture image = picture_for(kind);
    bytes whole = expected_file(kind, image);
    int files = count_files("");
    vxg_writer *owner = new_writer(kind, image, NULL);
    const char *temporary = vxg_writer_share(owner);
    ck_assert_msg(temporary, "%s", vxg_last_error());
    for (int first = 5; first > 1; first -= 2) {
        vxg_writer *guest = new_writer(kind, image, temporary);
        assert_ok(write_slices(guest, image, first, 2));
        assert_ok(vxg_writer_commit(guest));
        vxg_writer_free(guest);
    }
    assert_ok(write_slices(owner, image, 0, 3));
    ck_assert_uint_eq(voxel_file(kind).count, 0);
    assert_ok(vxg_writer_commit(owner));
    vxg_writer_free(owner);
    assert_same_bytes(voxel_file(kind), whole);
    ck_assert_int_eq(count_files(""), files);
}

START_TEST(an_abandoned_writer_leaves_nothing)
{
    const variant *kind = &VARIANTS[_i];
    picture image = picture_for(kind);
    for (int shares = 0; shares < 2; shares++) {
        vxg_writer *writer = new_writer(kind, image, NULL);
        ck_assert(!shares || vxg_writer_share(writer));
        assert_ok(write_slices(writer, image, 0, 2));
        assert_ok(write_slices(writer, image, 4, 2));
        vxg_writer_free(writer);
        ck_assert_int_eq(count_files(""), 0);
    }
}

START_TEST(a_kill_between_pieces_leaves_the_earlier_image)
{
    const variant *kind = &VARIANTS[_i];
    picture image = picture_for(kind);
    save(kind->name, image, kind->flags);
    bytes earlier = voxel_file(kind);
    memset(image.voxels, 0, vxg_info_bytes(&image.info));
    pid_t child = fork();
    if (child == 0)
        _exit(write_slices(new_writer(kind, image, NULL), image, 0, SLICES) || raise(SIGKILL));
    int outcome = 0;
    ck_assert(waitpid(child, &outcome, 0) == child && WIFSIGNALED(outcome));
    assert_same_bytes(voxel_file(kind), earlier);
}

START_TEST(refuses_slices_that_are_missing_repeated_or_outside)
{
    picture image = picture_for(VARIANTS);
    vxg_writer *writer = new_writer(VARIANTS, image, NULL);
    assert_ok(write_slices(writer, image, 2, 3));
    assert_fails(vxg_writer_commit(writer), VXG_ERROR_ARGUMENT, "only 3 of its 7 slices");
    assert_fails(write_slices(writer, image, 0, 4), VXG_ERROR_ARGUMENT, "slice 2 is written twice");
    assert_fails(vxg_writer_commit(writer), VXG_ERROR_ARGUMENT, "has failed");
    vxg_writer_free(writer);
    writer = new_writer(VARIANTS, image, NULL);
    assert_fails(write_slices(writer, image, 6, 2), VXG_ERROR_ARGUMENT, "7 slices");
    vxg_writer_free(writer);
    ck_assert(!vxg_writer_new(test_path("a.mha"), &image.info, 0, test_path("absent")));
    assert_fails(vxg_last_status(), VXG_ERROR_IO, "shared temporary file");
    ck_assert_int_eq(count_files(""), 0);
}

START_TEST(an_image_can_be_read_while_it_is_replaced)
{
    const variant *kind = &VARIANTS[_i];
    save(kind->name, picture_for(kind), kind->flags);
    picture earlier = load(kind->name), image = picture_for(kind), got = noise(earlier.info);
    memset(image.voxels, 0, vxg_info_bytes(&image.info));
    int64_t slices = got.info.size[got.info.dimension - 1];
    vxg_file *file = vxg_file_open(test_path(kind->name));
    vxg_writer *writer = new_writer(kind, image, NULL);
    assert_ok(write_slices(writer, image, 0, SLICES));
    assert_ok(vxg_file_read(file, 0, slices, got.voxels));
    assert_ok(vxg_writer_commit(writer));
    vxg_writer_free(writer);
    vxg_file_close(file);
    assert_same_voxels(got, earlier);
}

/* All that this process has read from files. */
static int64_t bytes_read(void)
{
    char line[64] = "";
    FILE *counts = fopen("/proc/self/io", "re");
    ck_assert(counts && fgets(line, sizeof line, counts));
    fclose(counts);
    return strtoll(line + strlen("rchar:"), NULL, 10);
}

static const variant STREAMS[] = {
    {"a.mha", NULL, VXG_U8, 3, 1, PACKED},
#if HAVE_NIFTI
    {"a.nii.gz", NULL, VXG_U8, 3, 3, 0},
#endif
};

/* The image is longer than the bookmarks reach. Starting anew for each piece would take 24 passes.
 */
START_TEST(overlapping_and_reversed_pieces_read_a_stream_a_few_times)
{
    enum { DEPTH = 48, SLICE_BYTES = 3 << 18 };
    const variant *kind = &STREAMS[_i];
    vxg_info info = VXG_INFO(.type = VXG_U8, .dimension = 3, .components = kind->components,
                             .size = {SLICE_BYTES / 256 / kind->components, 256, DEPTH});
    picture image = {info, test_memory(vxg_info_bytes(&info))};
    char *voxels = memset(image.voxels, 0, vxg_info_bytes(&info));
    for (uint32_t i = 0, state = 1; i < DEPTH * SLICE_BYTES; i += 97)
        voxels[i] = (char)((state = state * 1664525 + 1013904223) >> 24);
    save(kind->name, image, kind->flags);
    int64_t file_bytes = (int64_t)get_file(kind->name).count;
    char *piece = test_memory((size_t)2 * SLICE_BYTES);
    for (int is_reversed = 0; is_reversed < 2; is_reversed++) {
        vxg_file *file = vxg_file_open(test_path(kind->name));
        int64_t before = bytes_read(), jumps = DEPTH * kind->components;
        for (int step = 0; step < DEPTH - 1; step++) {
            int64_t first = is_reversed ? DEPTH - 2 - step : step;
            assert_ok(vxg_file_read(file, first, 2, piece));
            ck_assert(memcmp(piece, voxels + first * SLICE_BYTES, (size_t)2 * SLICE_BYTES) == 0);
        }
        ck_assert_int_lt(bytes_read() - before, 6 * file_bytes + (jumps << 16));
        vxg_file_close(file);
    }
}

TESTS(pieces)
{
    ADD_LOOP(pieces_in_any_order_give_the_same_file, COUNT(VARIANTS));
    ADD_LOOP(several_writers_fill_one_file, COUNT(VARIANTS));
    ADD_LOOP(an_abandoned_writer_leaves_nothing, COUNT(VARIANTS));
    ADD_LOOP(a_kill_between_pieces_leaves_the_earlier_image, COUNT(VARIANTS));
    ADD(refuses_slices_that_are_missing_repeated_or_outside);
    ADD_LOOP(an_image_can_be_read_while_it_is_replaced, COUNT(VARIANTS));
    if (access("/proc/self/io", R_OK) == 0)
        ADD_LOOP(overlapping_and_reversed_pieces_read_a_stream_a_few_times, COUNT(STREAMS));
    else
        ADD_SKIPPED(overlapping_and_reversed_pieces_read_a_stream_a_few_times, "no /proc/self/io");
}
