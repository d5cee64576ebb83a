/* Zarr stores by pieces, and what they may replace. zarr_test.py compares with zarr-python. */
#include "io/fixture.h"

#include "io/folders.h"
#include "io/path.h"

#include <stdlib.h>
#include <string.h>
#include <sys/stat.h>
#include <unistd.h>

/* Each has several chunks along its last axis, and most of them along others too. */
static const struct {
    const char *shape;
    unsigned flags;
} STORES[] = {
    {"150x131x70", VXG_WRITE_COMPRESSED},
    {"9x5x100:3", VXG_WRITE_GZIP | VXG_WRITE_ZARR_2},
    {"7x5x40x7:2", HAVE_BLOSC ? VXG_WRITE_BLOSC : 0},
    {"1100x1030", 0},
    {"600000", VXG_WRITE_ZARR_2},
};

/* Its second quarter is empty. */
static picture patchy(const char *shape)
{
    picture image = {.info = shape_info(VXG_U16, shape)};
    int64_t count = vxg_info_samples(&image.info);
    uint16_t *voxels = image.voxels = test_memory(vxg_info_bytes(&image.info));
    for (int64_t i = 0; i < count; i++)
        voxels[i] = i * 4 / count == 1 ? 0 : (uint16_t)(i / 3);
    return image;
}

enum { PARTS = 7 };

static void write_part(vxg_writer *writer, picture image, int part)
{
    int64_t slices = image.info.size[image.info.dimension - 1], first = slices * part / PARTS;
    size_t offset = vxg_info_bytes(&image.info) / (size_t)slices * (size_t)first;
    assert_ok(vxg_writer_write(writer, first, slices * (part + 1) / PARTS - first,
                               (char *)image.voxels + offset));
}

START_TEST(zarr_is_written_by_several_writers_in_any_order)
{
    picture image = patchy(STORES[_i].shape);
    const char *path = test_path("a.zarr/");
    vxg_writer *owner = vxg_writer_new(path, &image.info, STORES[_i].flags, NULL);
    vxg_writer *guest =
        vxg_writer_new(path, &image.info, STORES[_i].flags, vxg_writer_share(owner));
    for (int i = 0; i < PARTS; i++)
        write_part(i * 3 % PARTS < 4 ? guest : owner, image, i * 3 % PARTS);
    assert_ok(vxg_writer_commit(guest));
    vxg_writer_free(guest);
    ck_assert(!path_exists(path));
    assert_ok(vxg_writer_commit(owner));
    vxg_writer_free(owner);
    ck_assert_int_eq(count_files(""), 1);
    assert_same_voxels(load("a.zarr"), image);
}

START_TEST(zarr_is_read_by_thin_pieces_with_or_without_scratch)
{
    setenv("TMPDIR", test_path(_i ? "absent" : ""), 1);
    picture image = patchy("9x5x100:3");
    save("a.zarr", image, VXG_WRITE_COMPRESSED);
    size_t slice = vxg_info_bytes(&image.info) / 100;
    char *got = test_memory(slice * 40);
    vxg_file *file = vxg_file_open(test_path("a.zarr"));
    for (int i = 0; i < 60; i++) {
        int first = i * 23 % 60, count = i * 7 % 40 + 1;
        assert_ok(vxg_file_read(file, first, count, got));
        ck_assert(memcmp(got, (char *)image.voxels + first * slice, count * slice) == 0);
    }
    ck_assert(!vxg_file_changed(file));
    put_text("a.zarr/0/c/1/0/0/0", "");
    ck_assert(vxg_file_changed(file));
    folder_remove(test_path("a.zarr"));
    assert_fails(vxg_file_read(file, 0, 1, got), VXG_ERROR_IO, "has changed");
    vxg_file_close(file);
}

START_TEST(zarr_keeps_the_grid_the_kind_and_metadata)
{
    vxg_metadata *keys = NULL;
    assert_ok(vxg_metadata_set(&keys, "a \"note\"", "NaN\\\n\xc2\xb5m"));
    assert_ok(vxg_metadata_set(&keys, "latin", "\xb5m"));
    assert_ok(vxg_metadata_set(&keys, "0010|0010", "Secret"));
    for (vxg_type type = VXG_U8; type <= VXG_F64; type++) {
        picture image = make_picture(type, 2 + type % 3, 3);
        image.info.kind = VXG_KIND_COLOUR;
        assert_ok(vxg_file_write_with(
            test_path("a.zarr"), &image.info, image.voxels,
            &VXG_WRITE_OPTIONS(.flags = _i ? VXG_WRITE_ZARR_2 : 0, .metadata = keys)));
        picture got = load("a.zarr");
        assert_same_voxels(got, image);
        assert_same_grid(&got.info, &image.info, 1e-15);
        ck_assert_int_eq(got.info.kind, VXG_KIND_COLOUR);
    }
    vxg_file *file = vxg_file_open(test_path("a.zarr"));
    const vxg_metadata *kept = vxg_file_metadata(file);
    ck_assert_int_eq(vxg_metadata_count(kept), 2);
    ck_assert_str_eq(vxg_metadata_get(kept, "a \"note\""), vxg_metadata_value(keys, 0));
    ck_assert_str_eq(vxg_metadata_get(kept, "latin"), "\xc2\xb5m");
    vxg_file_close(file);
    vxg_metadata_unref(keys);
}

START_TEST(zarr_replaces_nothing_but_a_store)
{
    put_text("file.zarr", "mine");
    assert_fails(try_save("file.zarr", flat_picture(1)), VXG_ERROR_IO, "a file is there");
    ck_assert(mkdir(test_path("a.zarr"), 0777) == 0);
    put_text("a.zarr/1", "mine");
    assert_fails(try_save("a.zarr", flat_picture(1)), VXG_ERROR_IO, "no Zarr store");
    ck_assert(unlink(test_path("a.zarr/1")) == 0);
    save("a.zarr", flat_picture(1), VXG_WRITE_ZARR_2);

    static const char *const strangers[] = {"a.zarr/notes.txt", "a.zarr/0/0/notes.txt", "a.zarr/7"};
    for (int i = 0; i < COUNT(strangers); i++) {
        picture image = flat_picture(2);
        vxg_writer *writer = vxg_writer_new(test_path("a.zarr"), &image.info, 0, NULL);
        assert_ok(vxg_writer_write(writer, 0, FLAT_SLICES, image.voxels));
        put_text(strangers[i], "mine");
        assert_fails(vxg_writer_commit(writer), VXG_ERROR_IO, "no part of a store");
        vxg_writer_free(writer);
        ck_assert(unlink(test_path(strangers[i])) == 0);
    }
    assert_flat("a.zarr", 1);
    ck_assert_int_eq(count_files(""), 2);
    assert_fails(try_save("a%d.zarr", flat_picture(1)), VXG_ERROR_ARGUMENT, "numbered");
}

START_TEST(zarr_loses_no_other_result_of_its_transaction)
{
    picture image = flat_picture(1);
    save("a.zarr", image, 0);
    vxg_transaction *files = vxg_transaction_new();
    vxg_writer *writer = vxg_writer_new(test_path("a.zarr"), &image.info, 0, NULL);
    assert_ok(vxg_writer_write(writer, 0, FLAT_SLICES, image.voxels));
    assert_ok(vxg_transaction_add(files, writer));
    assert_ok(vxg_transaction_add_bytes(files, test_path("a.zarr/table"), "", 0));
    assert_fails(vxg_transaction_commit(files), VXG_ERROR_ARGUMENT, "would be lost");
    vxg_transaction_free(files);
    assert_flat("a.zarr", 1);
}

static vxg_status assert_private(const char *path, bool is_folder, void *data)
{
    (void)data;
    struct stat facts;
    ck_assert(stat(path, &facts) == 0);
    ck_assert_int_eq(facts.st_mode & 07777, is_folder ? 02750 : 0640);
    return VXG_OK;
}

START_TEST(zarr_keeps_links_and_permissions)
{
    save("other.zarr", flat_picture(3), 0);
    save("target.zarr", flat_picture(1), 0);
    ck_assert(chmod(test_path("target.zarr"), 02750) == 0);
    ck_assert(chmod(test_path("target.zarr/zarr.json"), 0640) == 0);
    ck_assert(symlink("target.zarr", test_path("link.zarr")) == 0);
    ck_assert(symlink(test_path("other.zarr"), test_path("target.zarr/0/c/9")) == 0);
    save("link.zarr", flat_picture(2), 0);
    ck_assert(path_is_link(test_path("link.zarr")));
    assert_flat("target.zarr", 2);
    assert_flat("other.zarr", 3);
    assert_ok(folder_walk(test_path("target.zarr"), assert_private, NULL));
}

TESTS(zarr)
{
    ADD_LOOP(zarr_is_written_by_several_writers_in_any_order, COUNT(STORES));
    ADD_LOOP(zarr_is_read_by_thin_pieces_with_or_without_scratch, 2);
    ADD_LOOP(zarr_keeps_the_grid_the_kind_and_metadata, 2);
    ADD(zarr_replaces_nothing_but_a_store);
    ADD(zarr_loses_no_other_result_of_its_transaction);
    ADD(zarr_keeps_links_and_permissions);
}
