/* Text headers as people and other programs write them. */
#include "io/fixture.h"

#include "core/text.h"
#include "io/input.h"

#include <stdio.h>
#include <string.h>
#include <sys/stat.h>
#include <unistd.h>
#include <zlib.h>

/* Every case holds these i16 voxels. As letters, they are little-endian in this order. */
static const int16_t VOXELS[] = {0x4241, 0x4443, 0x4645, 0x4847};
#define LITTLE "ABCDEFGH"
#define BIG "BADCFEHG"
#define NUMBERS "16961 17475\n17989   18503"

#define META_GRID                                                                                  \
    "NDims = 3\nDimSize = 2 1 2\nElementType = MET_SHORT\nElementSpacing = 0.5 0.75 2.25\n"        \
    "Offset = -10.5 20.25 3\n"
#define NRRD_START "NRRD0004\ntype: short\ndimension: 3\nsizes: 2 1 2\n"
#define NRRD_GRID                                                                                  \
    NRRD_START "space: LPS\nspace directions: (0.5,0,0) (0,0.75,0) (0,0,2.25)\n"                   \
               "space origin: (-10.5,20.25,3)\n"
#define NRRD_RAW "encoding: raw\nendian: little\n"
#define VTK_START "# vtk DataFile Version 3.0\ntitle\n"
#define VTK_GRID                                                                                   \
    "DATASET STRUCTURED_POINTS\nDIMENSIONS 2 1 2\nSPACING 0.5 0.75 2.25\nORIGIN -10.5 20.25 3\n"

typedef struct header_case {
    const char *name, *content;
    const char *refusal;
} header_case;

static const header_case GOOD[] = {
    {"a.mha", META_GRID "ElementDataFile = LOCAL\n" LITTLE, NULL},
    {"a.mha", META_GRID "ElementByteOrderMSB = true\nElementDataFile = Local\n" BIG, NULL},
    {"a.mha", META_GRID "BinaryData = False\nElementDataFile = LOCAL\n" NUMBERS, NULL},
    {"a.mhd", META_GRID "# NDims = 2\nComment = a = %s%n\nElementDataFile = my scan.raw", NULL},
    {"a.mhd", META_GRID "ElementDataFile = \"MY SCAN.RAW\"\n", NULL},
    {"a.mhd", META_GRID "ElementDataFile = sub\\inner.raw\n", NULL},
    {"a.mhd", META_GRID "ElementDataFile = C:\\Users\\me\\my scan.raw\n", NULL},
    {"a.mhd", META_GRID "HeaderSize = 5\nElementDataFile = vendor.raw\n", NULL},
    {"a.mhd", META_GRID "HeaderSize = -1\nElementDataFile = vendor.raw\n", NULL},
    {"a.mhd", META_GRID "ElementDataFile = LIST 2D\nslice 01.raw\n\nslice 03.raw\n", NULL},
    {"a.mhd", META_GRID "ElementDataFile = slice %02d.raw 1 3 2\n", NULL},
    {"a.mhd", META_GRID "CompressedData = True\nElementDataFile = members.gz\n", NULL},
    {"a.mhd",
     "ndims=3\ndimsize=2 1 2\nelementtype=met_short\nElementSize=.5 7.5e-1 +2.25\n"
     "Position=-10.5 20.25 3\nOrientation=1 0 0 0 1 0 0 0 1\nElementDataFile=my scan.raw\n",
     NULL},
    {"a.nrrd", NRRD_GRID NRRD_RAW "# remark\nsizes:=7\n\n" LITTLE, NULL},
    {"a.nrrd", NRRD_GRID "\nEncoding: RAW\nendian: big\n\n" BIG, NULL},
    {"a.nrrd", NRRD_GRID "encoding: text\n\n" NUMBERS, NULL},
    {"a.nrrd",
     NRRD_START NRRD_RAW
     "space: right-anterior-superior\n"
     "space directions: (-500, 0, 0) ( 0,-750,0 )(0,0,2250)\n"
     "space origin: (10500,-20250,3000)\nspace units: \"um\" \"microns\" \"um\"\n\n" LITTLE,
     NULL},
    {"a.nrrd",
     NRRD_START NRRD_RAW "spacings: 0.5 0.75 2.25\naxis mins: -10.75 20.25 3\n"
                         "centers: cell node node\n\n" LITTLE,
     NULL},
    {"a.nhdr", NRRD_GRID NRRD_RAW "\ndatafile: my scan.raw", NULL},
    {"a.nhdr", NRRD_GRID NRRD_RAW "line skip: 1\nbyte skip: 1\ndata file: vendor.raw\n", NULL},
    {"a.nhdr", NRRD_GRID NRRD_RAW "byte skip: -1\ndata file: vendor.raw\n", NULL},
    {"a.nhdr", NRRD_GRID NRRD_RAW "data file: LIST\nslice 01.raw\nslice 03.raw\n", NULL},
    {"a.nhdr", NRRD_GRID NRRD_RAW "data file: slice %02d.raw 1 3 2 3\n", NULL},
    {"a.nhdr", NRRD_GRID "encoding: gz\nendian: little\ndata file: members.gz\n", NULL},
    {"a.vtk",
     VTK_START "BINARY\n" VTK_GRID "POINT_DATA 4\nSCALARS v short\nLOOKUP_TABLE default\n" BIG,
     NULL},
    {"a.vtk", VTK_START "ascii\n\n" VTK_GRID "point_data 4\n\nscalars v short 1\n" NUMBERS, NULL},
    {"a.vtk", VTK_START "ASCII\n" VTK_GRID "POINT_DATA 4\nFIELD f 1\nv 1 4 short\n" NUMBERS, NULL},
    {"a.vtk",
     VTK_START "ASCII\nDATASET STRUCTURED_POINTS\nORIGIN -10.75 19.875 1.875\n"
               "ASPECT_RATIO 0.5 0.75 2.25\nDIMENSIONS 3 2 3\nCELL_DATA 4\nSCALARS v short\n"
               "LOOKUP_TABLE default\n" NUMBERS,
     NULL},
};

static const header_case BAD[] = {
    {"a.mha", META_GRID "ElementSpacing = 0,5 0,75 2\nElementDataFile = LOCAL\n" LITTLE,
     "decimal points"},
    {"a.mha", META_GRID "ElementSpacing = 1 0 1\nElementDataFile = LOCAL\n" LITTLE, "spacing 0"},
    {"a.mha", META_GRID "DimSize = 2 2\nElementDataFile = LOCAL\n" LITTLE, "DimSize"},
    {"a.mha", META_GRID "DimSize = 2 -1 2\nElementDataFile = LOCAL\n" LITTLE, "empty axis"},
    {"a.mha", META_GRID "NDims = 5\nElementDataFile = LOCAL\n" LITTLE, "1 to 4"},
    {"a.mha", META_GRID "ElementType = %s%n\nElementDataFile = LOCAL\n" LITTLE, "%s%n"},
    {"a.mha", META_GRID "DimSize = 99999 99999 99999\nElementDataFile = LOCAL\n" LITTLE,
     "truncated"},
    {"a.mha", META_GRID "DimSize = 9999999 9999999 9999999\nElementDataFile = LOCAL\n",
     "too large"},
    {"a.mha", META_GRID "DimSize = 999 999 999\nBinaryData = 0\nElementDataFile = LOCAL\n1 2",
     "truncated"},
    {"a.mhd",
     META_GRID "DimSize = 999 999 999\nCompressedData = True\nElementDataFile = members.gz",
     "truncated"},
    {"a.mhd", META_GRID "DimSize = 2 2 2\nCompressedData = True\nElementDataFile = members.gz",
     "truncated"},
    {"a.mhd", META_GRID "ElementDataFile = absent.raw\n", "absent.raw"},
    {"a.mhd", META_GRID "ElementDataFile = %s%n%d.raw 1 2 1\n", "%s%n1.raw"},
    {"a.mhd", META_GRID "ElementDataFile = slice %02d.raw 1 2 1\n", "slice 02.raw"},
    {"a.mhd", META_GRID "ElementDataFile = slice %02d.raw 1 3 0\n", "steps of 0"},
    {"a.mhd", META_GRID "ElementDataFile = LIST\nslice 01.raw\n", "calls for 2"},
    {"a.mhd", META_GRID, "ElementDataFile"},
    {"a.mhd", "\xff\xfeN", "UTF-16"},
    {"a.nrrd", NRRD_START "encoding: raw\n\n" LITTLE, "endian"},
    {"a.nrrd", NRRD_GRID NRRD_RAW "space directions: (0,5,0,0) (0,1,0) (0,0,1)\n\n" LITTLE,
     "space directions"},
    {"a.nrrd", NRRD_GRID NRRD_RAW "space directions: (1,0,0) (1,0,0) (0,0,1)\n\n" LITTLE,
     "singular"},
    {"a.vtk", VTK_START "ASCII\nDATASET POLYDATA\n", "POLYDATA"},
    {"a.vtk", VTK_START "ASCII\n" VTK_GRID "POINT_DATA 5\nSCALARS v short\n" NUMBERS, "DIMENSIONS"},
};

static void put_data_files(void)
{
    ck_assert(mkdir(test_path("sub"), 0777) == 0);
    put_text("my scan.raw", LITTLE);
    put_text("sub/inner.raw", LITTLE);
    put_text("vendor.raw", "abc\nd" LITTLE);
    put_text("slice 01.raw", "ABCD");
    put_text("slice 03.raw", "EFGH");
    for (int member = 0; member < 2; member++) {
        gzFile file = gzopen(test_path("members.gz"), "ab");
        ck_assert(gzputs(file, member ? "DEFGH" : "ABC") > 0 && gzclose(file) == Z_OK);
    }
}

START_TEST(gives_the_same_image_with_any_line_end)
{
    static const char *const starts[] = {"", "\xef\xbb\xbf", "", "", "\xef\xbb\xbf"};
    static const char *const line_ends[] = {"\n", "\r\n", "\r", " \t\n", "\n"};
    picture wanted = {VXG_INFO(.type = VXG_I16, .dimension = 3, .size = {2, 1, 2},
                               .spacing = {0.5, 0.75, 2.25}, .origin = {-10.5, 20.25, 3}),
                      (void *)VOXELS};
    put_data_files();
    for (int variant = 0; variant < COUNT(starts); variant++) {
        text content = {0};
        text_add(&content, starts[variant]);
        for (const char *at = GOOD[_i].content; *at; at++)
            text_add(&content, *at == '\n' ? line_ends[variant] : (char[2]){*at});
        put_text(GOOD[_i].name, text_string(&content));
        text_free(&content);
        picture got = load(GOOD[_i].name);
        assert_same_voxels(got, wanted);
        assert_same_grid(&got.info, &wanted.info, 1e-12);
    }
}

START_TEST(names_the_cause_of_a_refusal)
{
    put_data_files();
    put_text(BAD[_i].name, BAD[_i].content);
    assert_fails(try_open(BAD[_i].name), VXG_ERROR_IO, BAD[_i].refusal);
}

START_TEST(limits_the_header)
{
    put_text("a.mha", "Comment = ");
    ck_assert(truncate(test_path("a.mha"), LONGEST_HEADER + 1) == 0);
    assert_fails(try_open("a.mha"), VXG_ERROR_IO, "16 MiB");
}

START_TEST(limits_a_voxel_in_text)
{
    char file[512];
    snprintf(file, sizeof file,
             "NRRD0004\ntype: float\ndimension: 1\nsizes: 1\nencoding: text\n\n%0400d", 1);
    put_text("a.nrrd", file);
    vxg_file *opened = vxg_file_open(test_path("a.nrrd"));
    ck_assert_ptr_nonnull(opened);
    assert_fails(vxg_file_read(opened, 0, 1, &(float){0}), VXG_ERROR_IO, "over 399 characters");
    vxg_file_close(opened);
}

START_TEST(limits_the_side_of_a_png)
{
    static const char start[] = "\x89PNG\r\n\x1a\n\0\0\0\x0dIHDR"
                                "\0\x0f\x42\x41\0\0\0\1\x08\0\0\0\0" /* 1000001 x 1, grey */
                                "\x58\x74\xa3\xaa\0\0\0\0IDAT";
    put_file("a.png", start, sizeof start - 1);
    assert_fails(try_open("a.png"), VXG_ERROR_IO, "over 1000000 pixels");
}

START_TEST(keeps_voxels_that_look_like_line_ends)
{
    put_text(
        "a.mha",
        "NDims = 1\r\nDimSize = 3\r\nElementType = MET_UCHAR\r\nElementDataFile = LOCAL\r\n\n\r ");
    ck_assert_mem_eq(load("a.mha").voxels, "\n\r ", 3);
}

START_TEST(finds_damage_in_compressed_data)
{
    picture image = make_picture(VXG_U8, 3, 1);
    save("a.mha", image, VXG_WRITE_COMPRESSED);
    bytes content = get_file("a.mha");
    content.at[content.count - 1] ^= 1; /* in the checksum */
    put_file("a.mha", content.at, content.count);
    vxg_file *file = vxg_file_open(test_path("a.mha"));
    assert_fails(vxg_file_read(file, 0, 3, image.voxels), VXG_ERROR_IO, "damaged");
    vxg_file_close(file);
}

START_TEST(reads_beyond_4_gib)
{
    put_text("a.mhd",
             "NDims = 2\nDimSize = 4 1500000000\nElementType = MET_UCHAR\nElementDataFile = a.raw");
    FILE *sparse = fopen(test_path("a.raw"), "wb");
    ck_assert(fseeko(sparse, INT64_C(5999999996), SEEK_SET) == 0 && fputs("last", sparse) >= 0);
    fclose(sparse);
    vxg_file *file = vxg_file_open(test_path("a.mhd"));
    char row[4];
    assert_ok(vxg_file_read(file, 1499999999, 1, row));
    ck_assert_mem_eq(row, "last", 4);
    vxg_file_close(file);
}

START_TEST(nrrd_interleaves_a_later_axis_of_components)
{
    put_text("a.nrrd", "NRRD0004\ntype: uchar\ndimension: 3\nsizes: 2 2 3\nencoding: raw\n"
                       "kinds: domain domain list\n\nabcdABCD1234");
    ck_assert_mem_eq(load("a.nrrd").voxels, "aA1bB2cC3dD4", 12);
    put_text("a.nrrd", "NRRD0004\ntype: uchar\ndimension: 3\nsizes: 2 3 2\nencoding: raw\n"
                       "kinds: space vector space\n\nabAB12cdCD34");
    ck_assert_mem_eq(load("a.nrrd").voxels, "aA1bB2cC3dD4", 12);
}

START_TEST(nrrd_places_a_slice_and_a_time_axis)
{
    put_text("a.nrrd",
             "NRRD0004\ntype: uchar\ndimension: 2\nsizes: 2 1\nencoding: raw\nspace: LPS\n"
             "space directions: (0,2,0) (0,0,3)\nspace origin: (7,8,9)\n\nab");
    picture slice = load("a.nrrd");
    assert_same_grid(&slice.info,
                     &VXG_INFO(.type = VXG_U8, .dimension = 3, .size = {2, 1, 1},
                               .spacing = {2, 3, 1}, .origin = {7, 8, 9},
                               .direction = {{0, 0, 1}, {1, 0, 0}, {0, 1, 0}}),
                     1e-12);
    put_text("a.nrrd", "NRRD0004\ntype: uchar\ndimension: 4\nsizes: 1 1 1 2\nencoding: raw\n"
                       "space: LPS\nspace directions: (1,0,0) (0,2,0) (0,0,3) none\n"
                       "kinds: space space space time\nspacings: nan nan nan 0.5\n\nab");
    picture frames = load("a.nrrd");
    assert_same_grid(
        &frames.info,
        &VXG_INFO(.type = VXG_U8, .dimension = 4, .size = {1, 1, 1, 2}, .spacing = {1, 2, 3, 0.5}),
        1e-12);
}

START_TEST(vtk_scales_colours_given_as_text)
{
    put_text("a.vtk", VTK_START "ASCII\nDATASET STRUCTURED_POINTS\nDIMENSIONS 1 1 1\nPOINT_DATA 1\n"
                                "COLOR_SCALARS c 3\n0 0.2 1\n");
    ck_assert_mem_eq(load("a.vtk").voxels, ((uint8_t[]){0, 51, 255}), 3);
}

static void put_npy(const char *dictionary, const char *voxels)
{
    text content = {0};
    text_printf(&content, "\x93NUMPY\1%c%c%c%s%s", 0, (int)strlen(dictionary), 0, dictionary,
                voxels);
    put_file("a.npy", content.characters, content.length);
    text_free(&content);
}

START_TEST(npy_heeds_order_and_type)
{
    put_npy("{'descr': '|u1', 'fortran_order': True, 'shape': (2, 3, 2), }", "agciekbhdjfl");
    ck_assert_mem_eq(load("a.npy").voxels, "abcdefghijkl", 12);
    put_npy("{'shape': (4L,), 'fortran_order': False, 'descr': '>i2'}", BIG);
    ck_assert_mem_eq(load("a.npy").voxels, VOXELS, sizeof VOXELS);
    put_npy("{'descr': '<U4', 'fortran_order': False, 'shape': (1,), }", LITTLE LITTLE);
    assert_fails(try_open("a.npy"), VXG_ERROR_IO, "<U4");
}

TESTS(headers)
{
    ADD_LOOP(gives_the_same_image_with_any_line_end, COUNT(GOOD));
    ADD_LOOP(names_the_cause_of_a_refusal, COUNT(BAD));
    ADD(limits_the_header);
    ADD(limits_a_voxel_in_text);
    ADD_IF(HAVE_PNG, limits_the_side_of_a_png, 1);
    ADD(keeps_voxels_that_look_like_line_ends);
    ADD(finds_damage_in_compressed_data);
    ADD(reads_beyond_4_gib);
    ADD(nrrd_interleaves_a_later_axis_of_components);
    ADD(nrrd_places_a_slice_and_a_time_axis);
    ADD(vtk_scales_colours_given_as_text);
    ADD(npy_heeds_order_and_type);
}
