/* JPEG, and the many layouts of TIFF. */
#include "io/fixture.h"

#include <stdlib.h>
#include <string.h>

START_TEST(jpeg_comes_close_and_refuses_a_cut_off_file)
{
    picture image = make_picture(VXG_U8, 2, _i ? 3 : 1);
    save("a.jpg", image, 0);
    picture got = load("a.jpg");
    assert_same_grid(&got.info,
                     &VXG_INFO(.type = VXG_U8, .dimension = 2, .components = _i ? 3 : 1,
                               .size = {5, 4}, .spacing = {0.5, 0.25}),
                     1e-12);
    for (int i = 0; i < vxg_info_samples(&image.info); i++)
        ck_assert_int_le(abs(((uint8_t *)got.voxels)[i] - ((uint8_t *)image.voxels)[i]), 16);
    bytes content = get_file("a.jpg");
    put_file("a.jpg", content.at, content.count + 1); /* an appendix does no harm */
    assert_ok(try_open("a.jpg"));
    put_file("a.jpg", content.at, content.count - 20);
    assert_fails(try_open("a.jpg"), VXG_ERROR_IO, "truncated");
}

START_TEST(a_cast_is_advised_only_for_a_wrong_type)
{
    const char *path = test_path(_i ? "a.png" : "a.jpg");
    picture floats = make_picture(VXG_F32, 2, 1), pairs = make_picture(VXG_U8, 2, 2);
    assert_fails(vxg_file_check_write(path, &floats.info, 0), VXG_ERROR_MISMATCH, "cast it");
    assert_fails(vxg_file_check_write(path, &pairs.info, 0), VXG_ERROR_MISMATCH, "components");
    ck_assert_ptr_null(strstr(vxg_last_error(), "cast it"));
}

#if HAVE_TIFF
#include <tiffio.h>

static void start_page(TIFF *tiff, int width, int height, int samples, int bits)
{
    TIFFSetField(tiff, TIFFTAG_IMAGEWIDTH, width);
    TIFFSetField(tiff, TIFFTAG_IMAGELENGTH, height);
    TIFFSetField(tiff, TIFFTAG_SAMPLESPERPIXEL, samples);
    TIFFSetField(tiff, TIFFTAG_BITSPERSAMPLE, bits);
    TIFFSetField(tiff, TIFFTAG_PLANARCONFIG, PLANARCONFIG_CONTIG);
    TIFFSetField(tiff, TIFFTAG_PHOTOMETRIC,
                 samples == 3 ? PHOTOMETRIC_RGB : PHOTOMETRIC_MINISBLACK);
}

static void finish_page(TIFF *tiff, const char *pixels)
{
    ck_assert(TIFFWriteRawStrip(tiff, 0, (void *)pixels, (tmsize_t)strlen(pixels)) > 0);
    ck_assert(TIFFWriteDirectory(tiff));
}

static TIFF *start_file(int width, int height, int samples, int bits)
{
    TIFF *tiff = TIFFOpen(test_path("a.tif"), "wb");
    start_page(tiff, width, height, samples, bits);
    return tiff;
}

static picture finish_file(TIFF *tiff, const char *pixels)
{
    finish_page(tiff, pixels);
    TIFFClose(tiff);
    return load("a.tif");
}

START_TEST(tiff_is_turned_as_it_is_shown)
{
    static const char *const shown[] = {"abcdef", "cbafed", "fedcba", "defabc",
                                        "adbecf", "daebfc", "fcebda", "cfbead"};
    TIFF *tiff = start_file(3, 2, 1, 8);
    TIFFSetField(tiff, TIFFTAG_ORIENTATION, _i + 1);
    picture got = finish_file(tiff, "abcdef");
    ck_assert_int_eq(got.info.size[0], _i < 4 ? 3 : 2);
    ck_assert_mem_eq(got.voxels, shown[_i], 6);
}

START_TEST(tiff_joins_tiles_and_planes)
{
    enum { WIDTH = 20, HEIGHT = 35, SIDE = 16 };
    TIFF *tiff = start_file(WIDTH, HEIGHT, 3, 16);
    TIFFSetField(tiff, TIFFTAG_PLANARCONFIG, _i ? PLANARCONFIG_SEPARATE : PLANARCONFIG_CONTIG);
    TIFFSetField(tiff, TIFFTAG_COMPRESSION, COMPRESSION_LZW);
    TIFFSetField(tiff, TIFFTAG_TILEWIDTH, SIDE);
    TIFFSetField(tiff, TIFFTAG_TILELENGTH, SIDE);
    int samples = _i ? 1 : 3;
    for (int plane = 0; plane < 3 / samples; plane++)
        for (int top = 0; top < HEIGHT; top += SIDE)
            for (int left = 0; left < WIDTH; left += SIDE) {
                uint16_t tile[SIDE * SIDE * 3];
                for (int i = 0; i < SIDE * SIDE * samples; i++) {
                    int x = left + i / samples % SIDE, y = top + i / samples / SIDE;
                    tile[i] = (uint16_t)((y * WIDTH + x) * 3 + plane + i % samples);
                }
                ck_assert(TIFFWriteTile(tiff, tile, left, top, 0, plane) > 0);
            }
    TIFFClose(tiff);
    const uint16_t *voxels = load("a.tif").voxels;
    for (int i = 0; i < WIDTH * HEIGHT * 3; i++)
        ck_assert_int_eq(voxels[i], i);
}

START_TEST(tiff_expands_narrow_samples_and_palettes)
{
    ck_assert_mem_eq(finish_file(start_file(3, 1, 1, 1), "\xa0").voxels, "\xff\0\xff", 3);
    ck_assert_mem_eq(finish_file(start_file(2, 1, 1, 12), "\x12\x34\x56").voxels,
                     ((uint16_t[]){0x123, 0x456}), 4);
    TIFF *tiff = start_file(2, 1, 1, 1);
    TIFFSetField(tiff, TIFFTAG_PHOTOMETRIC, PHOTOMETRIC_PALETTE);
    TIFFSetField(tiff, TIFFTAG_COLORMAP, (uint16_t[]){1, 4}, (uint16_t[]){2, 5},
                 (uint16_t[]){3, 600});
    ck_assert_mem_eq(finish_file(tiff, "\x80").voxels, ((uint16_t[]){4, 5, 600, 1, 2, 3}), 12);
}

/* With a directory for each page, and with one for all, as ImageJ writes large files. */
START_TEST(tiff_follows_an_imagej_hyperstack)
{
    static const char pages[] = "abABcdCDefEFghGH";
    TIFF *tiff = start_file(2, 1, 1, 8);
    TIFFSetField(tiff, TIFFTAG_IMAGEDESCRIPTION,
                 "ImageJ=1.54\nimages=8\nchannels=2\nslices=2\nframes=2\nunit=micron\nspacing=3\n"
                 "finterval=0.5\n");
    TIFFSetField(tiff, TIFFTAG_XRESOLUTION, 2.0);
    TIFFSetField(tiff, TIFFTAG_YRESOLUTION, 4.0);
    for (int page = 0; _i == 0 && page < 7; page++) {
        finish_page(tiff, (char[3]){pages[2 * page], pages[2 * page + 1]});
        start_page(tiff, 2, 1, 1, 8);
    }
    picture got = finish_file(tiff, _i == 0 ? "GH" : pages);
    assert_same_grid(&got.info,
                     &VXG_INFO(.type = VXG_U8, .dimension = 4, .components = 2,
                               .size = {2, 1, 2, 2}, .spacing = {0.0005, 0.00025, 0.003, 0.5}),
                     1e-12);
    ck_assert_mem_eq(got.voxels, "aAbBcCdDeEfFgGhH", 16);
}

START_TEST(tiff_skips_thumbnails_and_refuses_other_sizes)
{
    TIFF *tiff = start_file(2, 1, 1, 8);
    finish_page(tiff, "ab");
    start_page(tiff, 1, 1, 1, 8);
    TIFFSetField(tiff, TIFFTAG_SUBFILETYPE, _i ? FILETYPE_PAGE : FILETYPE_REDUCEDIMAGE);
    finish_page(tiff, "c");
    TIFFClose(tiff);
    if (_i)
        assert_fails(try_open("a.tif"), VXG_ERROR_IO, "page 2");
    else
        ck_assert_int_eq(load("a.tif").info.dimension, 2);
}

/* ImageJ reads only the first directory of its stacks. */
START_TEST(tiff_pages_lie_in_one_run)
{
    picture image = make_picture(VXG_U16, 3, 1);
    save("a.tif", image, 0);
    TIFF *tiff = TIFFOpen(test_path("a.tif"), "r");
    ck_assert_int_eq(TIFFNumberOfDirectories(tiff), image.info.size[2]);
    uint64_t start = TIFFGetStrileOffset(tiff, 0);
    TIFFClose(tiff);
    ck_assert_mem_eq(get_file("a.tif").at + start, image.voxels, vxg_info_bytes(&image.info));
}

START_TEST(tiff_refuses_an_empty_promise)
{
    TIFF *tiff = start_file(100000, 100000, 1, 8);
    TIFFSetField(tiff, TIFFTAG_COMPRESSION, _i ? COMPRESSION_LZW : COMPRESSION_NONE);
    finish_page(tiff, "abc");
    TIFFClose(tiff);
    assert_fails(try_open("a.tif"), VXG_ERROR_IO, "truncated");
}
#else
START_TEST(tiff_names_its_package)
{
    put_text("a.tif", "II*");
    assert_fails(try_open("a.tif"), VXG_ERROR_UNSUPPORTED, "libtiff-dev");
}
#endif

TESTS(pictures)
{
    ADD_IF(HAVE_JPEG + HAVE_PNG == 2, a_cast_is_advised_only_for_a_wrong_type, 2);
    ADD_IF(HAVE_JPEG, jpeg_comes_close_and_refuses_a_cut_off_file, 2);
#if HAVE_TIFF
    ADD_LOOP(tiff_is_turned_as_it_is_shown, 8);
    ADD_LOOP(tiff_joins_tiles_and_planes, 2);
    ADD(tiff_expands_narrow_samples_and_palettes);
    ADD_LOOP(tiff_follows_an_imagej_hyperstack, 2);
    ADD_LOOP(tiff_skips_thumbnails_and_refuses_other_sizes, 2);
    ADD(tiff_pages_lie_in_one_run);
    ADD_LOOP(tiff_refuses_an_empty_promise, 2);
#else
    ADD(tiff_names_its_package);
#endif
}
