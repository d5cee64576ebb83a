/* NRRD files with bzip2. */
#include "io/fixture.h"

#include <string.h>

#if HAVE_BZIP2
#include <bzlib.h>

enum { SLICE = 100000, DEPTH = 5, ROOM = 2 * SLICE * DEPTH };

static picture noise(void)
{
    picture image = {
        VXG_INFO(.type = VXG_U8, .dimension = 2, .components = 1, .size = {SLICE, DEPTH, 1, 1}),
        test_memory((size_t)SLICE * DEPTH)};
    uint64_t state = 1;
    for (int i = 0; i < SLICE * DEPTH; i++)
        ((char *)image.voxels)[i] = (char)(random_next(&state) % 4);
    return image;
}

static bytes make_file(picture image, const char *sizes, int streams)
{
    bytes file = {test_memory(ROOM), 0};
    const char *head =
        formatted("NRRD0004\ntype: uchar\ndimension: 2\nsizes: %s\nencoding: bz2\n\n", sizes);
    file.count = (size_t)(stpcpy(file.at, head) - file.at);
    unsigned part = SLICE * DEPTH / (unsigned)streams;
    for (int i = 0; i < streams; i++) {
        unsigned count = ROOM - (unsigned)file.count;
        ck_assert_int_eq(BZ2_bzBuffToBuffCompress(file.at + file.count, &count,
                                                  (char *)image.voxels + (size_t)i * part, part, 1,
                                                  0, 0),
                         BZ_OK);
        file.count += count;
    }
    put_file("a.nrrd", file.at, file.count);
    return file;
}

START_TEST(reads_streams_forwards_and_backwards)
{
    picture image = noise();
    bytes file = make_file(image, "100000 5", _i ? 4 : 1);
    file.at[file.count] = '\n';
    put_file("a.nrrd", file.at, file.count + (size_t)_i);
    assert_same_voxels(load("a.nrrd"), image);
}
END_TEST

START_TEST(refuses_cut_oversized_and_damaged_files)
{
    picture image = noise();
    make_file(image, "100000 5000000", 1);
    assert_fails(try_open("a.nrrd"), VXG_ERROR_IO, "truncated");
    bytes file = make_file(image, "100000 5", 1);
    put_file("a.nrrd", file.at, file.count - 3);
    assert_fails(try_open("a.nrrd"), VXG_ERROR_IO, "truncated");
    file.at[file.count - 3] ^= 1;
    put_file("a.nrrd", file.at, file.count);
    assert_fails(TRY_RUN(formatted("read %s", test_path("a.nrrd"))), VXG_ERROR_IO, "damaged");
}
END_TEST

TESTS(bzip2)
{
    ADD_LOOP(reads_streams_forwards_and_backwards, 2);
    ADD(refuses_cut_oversized_and_damaged_files);
}

#else

START_TEST(names_the_missing_package)
{
    put_text("a.nrrd", "NRRD0004\ntype: uchar\ndimension: 1\nsizes: 1\nencoding: bzip2\n\nBZh");
    assert_fails(try_open("a.nrrd"), VXG_ERROR_UNSUPPORTED, "libbz2-dev");
}
END_TEST

TESTS(bzip2)
{
    ADD(names_the_missing_package);
}

#endif
