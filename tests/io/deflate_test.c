/* Deflating and inflating on several threads, with zlib as the judge. */
#include "io/fixture.h"

#include "core/region.h"
#include "core/tasks.h"
#include "io/deflate/deflater.h"
#include "io/deflate/inflater.h"
#include "io/deflate/speculation.h"

#include <fcntl.h>
#include <stdlib.h>
#include <string.h>
#include <unistd.h>
#include <zlib.h>

enum { MB = 1 << 20, RAW = -MAX_WBITS, GZIP = MAX_WBITS + 16, EITHER = MAX_WBITS + 32 };

/* A scan's padding is copied from row to row for ever, so a section never loses its window. */
typedef enum content { NOISE, PADDED, MASK, RANDOM, ZEROS, CONTENTS } content;

static void fill(char *to, size_t count, content kind)
{
    uint64_t state = kind + 1;
    for (size_t i = 0; i < count; i++) {
        uint64_t random = random_next(&state) >> 32;
        bool is_padding = kind == PADDED && i % 1000 < 200;
        to[i] = (char)(kind == ZEROS    ? 0
                       : kind == RANDOM ? random
                       : kind == MASK   ? i % 700 < 300 + i / 700 % 97
                       : is_padding     ? 0x30 + i % 2
                       : i % 2          ? random % 2
                                        : random % 61);
    }
}

static bytes make_data(size_t count, content kind)
{
    bytes data = {test_memory(count + 1), count};
    fill(data.at, count, kind);
    return data;
}

static bytes mixed_data(size_t count)
{
    static const content order[] = {NOISE, ZEROS, ZEROS, MASK, RANDOM, PADDED, ZEROS};
    bytes data = {test_memory(count + 1), count};
    for (size_t at = 0; at < count; at += MB)
        fill(data.at + at, (size_t)min_i64(MB, (int64_t)(count - at)),
             order[at / MB % COUNT(order)]);
    return data;
}

static void use_threads(int threads)
{
    tasks_set_budget((task_budget){.threads = threads});
}

static bytes by_zlib(bytes data, int window, int level, int strategy)
{
    bytes packed = {test_memory(2 * data.count + 100), 0};
    z_stream stream = {(Bytef *)data.at, (uInt)data.count, .next_out = (Bytef *)packed.at,
                       .avail_out = 2 * (uInt)data.count + 100};
    ck_assert_int_eq(deflateInit2(&stream, level, Z_DEFLATED, window, 7, strategy), Z_OK);
    ck_assert_int_eq(deflate(&stream, Z_FINISH), Z_STREAM_END);
    packed.count = stream.total_out;
    deflateEnd(&stream);
    return packed;
}

static vxg_status append(void *user, const void *part, size_t count)
{
    bytes *packed = user;
    memcpy(packed->at + packed->count, part, count);
    packed->count += count;
    return VXG_OK;
}

static bytes by_us(bytes data, framing kind, int level, size_t step)
{
    bytes packed = {test_memory(2 * data.count + 100), 0};
    deflater *stream = deflater_new(kind, (deflate_levels){.level = level}, append, &packed);
    for (size_t at = 0; at < data.count; at += step)
        assert_ok(deflater_write(stream, data.at + at,
                                 (size_t)min_i64((int64_t)step, (int64_t)(data.count - at))));
    assert_ok(deflater_finish(stream));
    deflater_free(stream);
    return packed;
}

static void assert_same_bytes(bytes got, bytes wanted)
{
    ck_assert_uint_eq(got.count, wanted.count);
    ck_assert(memcmp(got.at, wanted.at, got.count) == 0);
}

static void assert_one_stream_of(bytes packed, bytes data)
{
    bytes got = {test_memory(data.count + 1), 0};
    z_stream stream = {(Bytef *)packed.at, (uInt)packed.count, .next_out = (Bytef *)got.at,
                       .avail_out = (uInt)data.count + 1};
    ck_assert_int_eq(inflateInit2(&stream, EITHER), Z_OK);
    ck_assert_int_eq(inflate(&stream, Z_FINISH), Z_STREAM_END);
    ck_assert_uint_eq(stream.avail_in, 0);
    got.count = stream.total_out;
    inflateEnd(&stream);
    assert_same_bytes(got, data);
}

/* ---- Writing ---- */

static const size_t LENGTHS[] = {0, 1, 5000, MB, MB + 1, 3 * MB, 7 * MB + 12345};

START_TEST(a_stream_depends_on_its_data_alone)
{
    bytes data = mixed_data(LENGTHS[_i]);
    framing kind = _i % 2 ? FRAMING_ZLIB : FRAMING_GZIP;
    use_threads(1);
    bytes first = by_us(data, kind, 0, SIZE_MAX / 2);
    assert_one_stream_of(first, data);
    static const size_t steps[] = {1000, MB, 5 * MB + 1, 100 * MB};
    for (int i = 0; i < COUNT(steps); i++) {
        use_threads(i + 2);
        bytes moved = {memcpy((char *)test_memory(data.count + 8) + i + 1, data.at, data.count),
                       data.count};
        assert_same_bytes(by_us(moved, kind, 0, steps[i]), first);
    }
}

START_TEST(every_level_gives_one_stream)
{
    bytes data = mixed_data(5 * MB + 77);
    assert_one_stream_of(by_us(data, FRAMING_GZIP, _i + 1, MB), data);
}

START_TEST(chunks_join_wherever_their_last_bit_falls)
{
    bytes data = make_data(MB + 10, MASK);
    for (int i = 0; i < 16; i++) {
        data.at[1000 * i] = 1 - data.at[1000 * i];
        assert_one_stream_of(by_us(data, FRAMING_ZLIB, 0, MB), data);
    }
}

START_TEST(an_empty_mask_is_no_larger_than_by_zlib)
{
    bytes data = {test_memory(70 * MB), 70 * MB};
    bytes packed = by_us(data, FRAMING_GZIP, 0, data.count);
    assert_one_stream_of(packed, data);
    ck_assert_uint_le(packed.count, by_zlib(data, GZIP, 6, Z_DEFAULT_STRATEGY).count);
}

/* ---- Reading ---- */

static int open_bytes(bytes packed)
{
    put_file("stream", packed.at, packed.count);
    return open(test_path("stream"), O_RDONLY);
}

/* Gives the share of the data that came from guesses. */
static double speculate(bytes packed, int64_t header_bytes, bytes data, int64_t sections)
{
    speculation plan = {open_bytes(packed), 4,    (int64_t)packed.count,
                        sections,           true, .section_room = data.count};
    decoder *stream = test_memory(sizeof *stream);
    decoder_source *source = test_memory(sizeof *source);
    source->descriptor = plan.descriptor;
    decoder_start(stream, 8 * header_bytes, NULL);
    bytes got = {test_memory(data.count + 1), 0};
    size_t rest = 0;
    assert_ok(speculation_run(&plan, stream, (uint8_t *)got.at, data.count + 1, &got.count));
    assert_ok(decoder_run(stream, source, INT64_MAX, (uint8_t *)got.at + got.count,
                          data.count + 1 - got.count, &rest));
    got.count += rest;
    assert_same_bytes(got, data);
    ck_assert(decoder_has_ended(stream));
    close(plan.descriptor);
    return (double)plan.guessed_bytes / (double)data.count;
}

START_TEST(sections_of_foreign_streams_are_guessed)
{
    bytes data = make_data(3 * MB, _i ? PADDED : NOISE);
    ck_assert_double_gt(speculate(by_zlib(data, RAW, 2, Z_DEFAULT_STRATEGY), 0, data, 12), 0.85);
}

START_TEST(sections_of_our_streams_are_guessed)
{
    bytes data = make_data(6 * MB, PADDED);
    ck_assert_double_gt(speculate(by_us(data, FRAMING_ZLIB, _i ? 3 : 0, MB), 2, data, 3), 0.45);
}

START_TEST(streams_without_blocks_to_find_are_read)
{
    bytes data = make_data(MB, NOISE);
    ck_assert_double_eq(speculate(by_zlib(data, RAW, _i, Z_FIXED), 0, data, 8), 0);
}

/* Stored blocks hold a stream of other data, whose blocks and flushes all look right. */
START_TEST(blocks_that_are_only_data_mislead_no_reader)
{
    bytes decoy = make_data(3 * MB, NOISE);
    bytes data =
        _i ? by_us(decoy, FRAMING_ZLIB, 0, MB) : by_zlib(decoy, RAW, 2, Z_DEFAULT_STRATEGY);
    ck_assert_double_eq(speculate(by_zlib(data, RAW, 0, Z_DEFAULT_STRATEGY), 0, data, 8), 0);
}

static vxg_status inflate_all(bytes packed, int64_t expected, size_t step, bytes *got)
{
    int descriptor = open_bytes(packed);
    inflater *stream = inflater_new(0, (int64_t)packed.count, expected);
    size_t room = got->count + 1, fresh = 1;
    vxg_status status = VXG_OK;
    for (got->count = 0; status == VXG_OK && fresh > 0 && got->count < room; got->count += fresh)
        status =
            inflater_read(stream, descriptor, got->at + got->count,
                          (size_t)min_i64((int64_t)step, (int64_t)(room - got->count)), &fresh);
    inflater_free(stream);
    close(descriptor);
    return status;
}

START_TEST(neither_pieces_nor_a_wrong_expectation_change_the_bytes)
{
    bytes data = mixed_data(20 * MB);
    bytes packed =
        _i ? by_us(data, FRAMING_GZIP, 0, MB) : by_zlib(data, MAX_WBITS, 1, Z_DEFAULT_STRATEGY);
    static const struct {
        int64_t expected;
        size_t step;
    } ways[] = {{20 * MB, 99 * MB},
                {20 * MB, 9 * MB + 1},
                {8 * MB, 99 * MB},
                {90 * MB, 99 * MB},
                {0, 70000}};
    bytes got = {test_memory(data.count + 1), 0};
    for (int i = 0; i < COUNT(ways); i++) {
        use_threads(3 + i);
        memset(got.at, 0xaa, got.count = data.count);
        assert_ok(inflate_all(packed, ways[i].expected, ways[i].step, &got));
        assert_same_bytes(got, data);
    }
}

START_TEST(members_follow_each_other)
{
    use_threads(4);
    bytes data = make_data(9 * MB, NOISE), packed = {test_memory(data.count), 0};
    static const size_t ends[] = {0, 5 * MB, 5 * MB, 5 * MB + 9, 9 * MB};
    for (int i = 1; i < COUNT(ends); i++) {
        bytes member =
            by_us((bytes){data.at + ends[i - 1], ends[i] - ends[i - 1]}, FRAMING_GZIP, 0, MB);
        append(&packed, member.at, member.count);
    }
    packed.count += 512; /* the padding of a tape */
    bytes got = {test_memory(data.count + 1), data.count};
    assert_ok(inflate_all(packed, (int64_t)data.count, data.count, &got));
    assert_same_bytes(got, data);
}

START_TEST(damage_anywhere_is_an_error)
{
    use_threads(4);
    bytes data = make_data(8 * MB, NOISE);
    bytes packed = by_us(data, _i ? FRAMING_ZLIB : FRAMING_GZIP, 0, MB);
    char *room = test_memory(2 * data.count + 1);
    for (size_t at = packed.count - 1; at > 1000; at = at * 2 / 3) {
        packed.at[at] ^= 0x10;
        assert_fails(inflate_all(packed, 8 * MB, 99 * MB, &(bytes){room, 2 * data.count}),
                     VXG_ERROR_IO, "compressed data");
        packed.at[at] ^= 0x10;
        assert_fails(
            inflate_all((bytes){packed.at, at}, 8 * MB, 99 * MB, &(bytes){room, data.count}),
            VXG_ERROR_IO, "truncated");
    }
}

/* ---- Image files ---- */

static const struct {
    const char *name, *shape, *one_file;
} FILES[] = {
    {"a.mha", "700x900x15", NULL},       {"a.nrrd", "700x900x15", NULL},
    {"a%d.mha", "700x900x15", "a7.mha"},
#if HAVE_NIFTI
    {"a.nii.gz", "700x900x15", NULL},    {"a.nii.gz", "700x300x5:3", NULL},
#endif
#if HAVE_TIFF
    {"a.tif", "700x900x15", NULL},       {"a.tif", "700x2900:3", NULL},
#endif
#if HAVE_PNG
    {"a.png", "700x2900:3", NULL},       {"a%d.png", "700x300x15", "a7.png"},
#endif
};

static picture scan_of(const char *shape)
{
    vxg_info info = shape_info(VXG_U16, shape);
    return (picture){info, make_data(vxg_info_bytes(&info), PADDED).at};
}

START_TEST(a_file_depends_on_its_voxels_alone)
{
    const char *name = FILES[_i].name, *compared = FILES[_i].one_file ? FILES[_i].one_file : name;
    picture image = scan_of(FILES[_i].shape);
    use_threads(1);
    save(name, image, VXG_WRITE_COMPRESSED);
    bytes first = get_file(compared);

    use_threads(5);
    int64_t slices = image.info.size[image.info.dimension - 1];
    size_t slice_bytes = vxg_info_bytes(&image.info) / (size_t)slices;
    const int64_t pieces[][2] = {
        {0, 1}, {1, slices / 2}, {slices - 1, slices}, {slices / 2, slices - 1}};
    vxg_writer *writer = vxg_writer_new(test_path(name), &image.info, VXG_WRITE_COMPRESSED, NULL);
    for (int i = 0; i < COUNT(pieces); i++)
        assert_ok(vxg_writer_write(writer, pieces[i][0], pieces[i][1] - pieces[i][0],
                                   (char *)image.voxels + (size_t)pieces[i][0] * slice_bytes));
    assert_ok(vxg_writer_commit(writer));
    vxg_writer_free(writer);
    assert_same_bytes(get_file(compared), first);

    vxg_file *file = vxg_file_open(test_path(name));
    picture got = {image.info, test_memory(vxg_info_bytes(&image.info))};
    assert_ok(vxg_file_read(file, 1, slices - 1, (char *)got.voxels + slice_bytes));
    assert_ok(vxg_file_read(file, 0, 1, got.voxels));
    vxg_file_close(file);
    assert_same_voxels(got, image);
}

static size_t size_at_level(const char *name, vxg_image *image, int level)
{
    assert_ok(TRY_RUN(formatted("write %s compression_level=%d", test_path(name), level), image));
    return get_file(name).count;
}

START_TEST(a_higher_level_gives_a_smaller_file)
{
    static const char *const names[] = {"a.mha", "a.nrrd", HAVE_NIFTI ? "a.nii.gz" : "a.raw.gz",
                                        HAVE_TIFF ? "a.tif" : "a.mha",
                                        HAVE_PNG ? "a.png" : "a.mha"};
    picture scan = scan_of("300x200");
    vxg_image *image = image_of_samples(scan.info, scan.voxels);
    size_t quickest = size_at_level(names[_i], image, 1);
    ck_assert_uint_lt(quickest, vxg_info_bytes(&scan.info));
    ck_assert_uint_lt(size_at_level(names[_i], image, 9), quickest);
}

START_TEST(a_level_is_refused_where_it_means_nothing)
{
    vxg_info info = shape_info(VXG_U8, "4x4");
    assert_fails(vxg_file_check_write(test_path("a.mha"), &info, VXG_WRITE_LEVEL(10)),
                 VXG_ERROR_ARGUMENT, "flags");
    assert_fails(vxg_file_check_write(test_path("a.npy"), &info, VXG_WRITE_LEVEL(1)),
                 VXG_ERROR_ARGUMENT, "cannot be compressed");
    if (HAVE_JPEG)
        assert_fails(vxg_file_check_write(test_path("a.jpg"), &info, VXG_WRITE_LEVEL(1)),
                     VXG_ERROR_ARGUMENT, "compression_level");
}

TESTS(deflate)
{
    ADD_LOOP(a_stream_depends_on_its_data_alone, COUNT(LENGTHS));
    ADD_LOOP(every_level_gives_one_stream, 9);
    ADD(chunks_join_wherever_their_last_bit_falls);
    ADD(an_empty_mask_is_no_larger_than_by_zlib);
    ADD_LOOP(sections_of_foreign_streams_are_guessed, 2);
    ADD_LOOP(sections_of_our_streams_are_guessed, 2);
    ADD_LOOP(streams_without_blocks_to_find_are_read, 2);
    ADD_LOOP(blocks_that_are_only_data_mislead_no_reader, 2);
    ADD_LOOP(neither_pieces_nor_a_wrong_expectation_change_the_bytes, 2);
    ADD(members_follow_each_other);
    ADD_LOOP(damage_anywhere_is_an_error, 2);
    ADD_LOOP(a_file_depends_on_its_voxels_alone, COUNT(FILES));
    ADD_LOOP(a_higher_level_gives_a_smaller_file, 5);
    ADD(a_level_is_refused_where_it_means_nothing);
}
