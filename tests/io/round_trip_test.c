/* What every format must do with the files that it writes. */
#include "io/fixture.h"

#include "core/info.h"
#include "io/path.h"

#include <locale.h>
#include <string.h>

enum { SPACING = 1, ORIGIN = 2, DIRECTION = 4, GRID = 7, UPRIGHT_ONLY = 8 };

typedef struct format_case {
    const char *name;
    const char *data_file; /* where the voxels are, if elsewhere */
    unsigned flags;
    int geometry; /* what it keeps */
    int dimensions;
    unsigned types;      /* a bit for each; 0 for all */
    unsigned components; /* likewise */
} format_case;

#define BIT(n) (1U << (n))
#define UP_TO_32_BITS (BIT(VXG_U64) - BIT(VXG_U8) + BIT(VXG_F32))

static const format_case FORMATS[] = {
    {"a.mha", NULL, 0, GRID, 4, 0, 0},
    {"a.MHA", NULL, VXG_WRITE_COMPRESSED, GRID, 4, 0, 0},
    {"a b.mhd", "a b.raw", 0, GRID, 4, 0, 0},
    {"100%s%n.mhd", "100_s_n.zraw", VXG_WRITE_COMPRESSED, GRID, 4, 0, 0},
    {"a.nrrd", NULL, 0, GRID, 4, 0, 0},
    {"a.nrrd", NULL, VXG_WRITE_COMPRESSED, GRID, 4, 0, 0},
    {"a b.nhdr", "a b.raw", 0, GRID, 4, 0, 0},
    {"a.nhdr", "a.raw.gz", VXG_WRITE_COMPRESSED, GRID, 4, 0, 0},
    {"a.vtk", NULL, 0, GRID | UPRIGHT_ONLY, 3, 0, 0},
    {"a.npy", NULL, 0, 0, 4, 0, 0},
#if HAVE_HDF5
    {"a.h5", NULL, 0, GRID, 4, 0, 0},
    {"a.hdf5", NULL, VXG_WRITE_COMPRESSED, GRID, 4, 0, 0},
#endif
#if HAVE_NIFTI
    {"a.nii", NULL, 0, GRID, 4, 0, 0},
    {"a.nii.gz", NULL, 0, GRID, 4, 0, 0},
    {"A.HDR", "A.IMG", 0, GRID, 4, 0, 0},
    {"a.img.gz", NULL, 0, GRID, 4, 0, 0},
#endif
#if HAVE_PNG
    {"a.png", NULL, 0, SPACING, 2, BIT(VXG_U8) | BIT(VXG_U16), BIT(1) | BIT(3)},
#endif
#if HAVE_TIFF
    {"a.tif", NULL, 0, SPACING, 4, UP_TO_32_BITS, 0},
    {"a.btf", NULL, VXG_WRITE_COMPRESSED, SPACING, 4, UP_TO_32_BITS, 0},
#endif
#if HAVE_TIFF && HAVE_EXPAT
    {"a.ome.tif", NULL, 0, SPACING, 4, UP_TO_32_BITS, 0},
#endif
};

static picture suit(const format_case *format, picture image)
{
    return format->geometry & UPRIGHT_ONLY ? upright(image) : image;
}

static void check_round_trip(const format_case *format, picture image)
{
    save(format->name, image, format->flags);
    picture got = load(format->name);
    assert_same_voxels(got, image);
    if (!format->geometry)
        return;
    if (!(format->geometry & ORIGIN))
        memset(image.info.origin, 0, sizeof image.info.origin);
    if (!(format->geometry & DIRECTION))
        memset(image.info.direction, 0, sizeof image.info.direction);
    assert_same_grid(&got.info, &image.info, 1e-6);
}

START_TEST(keeps_an_image_or_refuses_it)
{
    const format_case *format = &FORMATS[_i];
    for (vxg_type type = VXG_U8; type <= VXG_F64; type++)
        for (int dimension = 1; dimension <= VXG_AXES; dimension++)
            for (int components = 1; components <= 3; components++) {
                if (!test_is_full() && (type + dimension + components) % 4 != 0)
                    continue;
                picture image = suit(format, make_picture(type, dimension, components));
                bool fits = dimension <= format->dimensions &&
                            (!format->types || format->types & BIT(type)) &&
                            (!format->components || format->components & BIT(components));
                if (fits)
                    check_round_trip(format, image);
                else
                    assert_fails(vxg_file_check_write(test_path(format->name), &image.info, 0),
                                 VXG_ERROR_MISMATCH, info_format(&image.info).text);
            }
}

static picture picture_for(const format_case *format)
{
    return suit(format, make_picture(VXG_U16, format->dimensions < 3 ? 2 : 3, 1));
}

START_TEST(refuses_a_cut_off_file_when_opening)
{
    const format_case *format = &FORMATS[_i];
    save(format->name, picture_for(format), format->flags);
    const char *cut = format->data_file ? format->data_file : format->name;
    bytes whole = get_file(cut);
    for (size_t length = 0; length < whole.count; length += test_is_full() ? 1 : 29) {
        put_file(cut, whole.at, length);
        ck_assert_msg(try_open(format->name) == VXG_ERROR_IO, "%s opens with %zu of %zu bytes", cut,
                      length, whole.count);
    }
    put_file(cut, whole.at, whole.count - 20);
    assert_fails(try_open(format->name), VXG_ERROR_IO, "truncated");
}

START_TEST(notices_a_rewrite_at_once)
{
    const format_case *format = &FORMATS[_i];
    save(format->name, picture_for(format), format->flags);
    const char *name = format->data_file ? format->data_file : format->name;
    bytes content = get_file(name);
    for (int round = 0; round < 3; round++) {
        vxg_file *file = vxg_file_open(test_path(format->name));
        ck_assert(file && !vxg_file_changed(file));
        put_file(name, content.at, content.count);
        ck_assert(vxg_file_changed(file));
        vxg_file_close(file);
    }
}

START_TEST(ignores_a_locale_with_decimal_commas)
{
    /* The modules load first, since glibc leaks when their libraries make a locale under LOCPATH.
     */
    for (const format_case *format = FORMATS; format < FORMATS + COUNT(FORMATS); format++)
        save(format->name, picture_for(format), format->flags);
    use_decimal_commas();
    for (const format_case *format = FORMATS; format < FORMATS + COUNT(FORMATS); format++) {
        check_round_trip(format, picture_for(format));
        bytes with_commas = get_file(format->name);
        setlocale(LC_NUMERIC, "C");
        save(format->name, picture_for(format), format->flags);
        ck_assert_mem_eq(get_file(format->name).at, with_commas.at, with_commas.count);
        setlocale(LC_NUMERIC, "commas");
    }
}

START_TEST(vtk_refuses_a_direction_that_it_would_drop)
{
    picture image = make_picture(VXG_U8, 2 + _i, 1);
    assert_fails(try_save("a.vtk", image), VXG_ERROR_MISMATCH, "resample");
    image = upright(image);
    image.info.direction[0][1] = 0.1;
    assert_fails(try_save("a.vtk", image), VXG_ERROR_MISMATCH, "sheared");
    image.info.direction[0][1] = 1e-6;
    assert_ok(try_save("a.vtk", image));
}

static int count_open_files(void)
{
    path_list open = {0};
    assert_ok(path_list_folder(&open, "/proc/self/fd"));
    int count = open.count;
    path_list_free(&open);
    return count;
}

START_TEST(a_suspended_file_is_closed_and_goes_on_unless_replaced)
{
    const format_case *format = &FORMATS[_i];
    picture image = picture_for(format);
    int last = image.info.dimension - 1;
    image.info.size[0] = 1 << 14; /* long enough for bookmarks */
    image.info.size[last] = 12;
    image.voxels = test_memory(vxg_info_bytes(&image.info));
    for (int64_t i = 0, count = vxg_info_samples(&image.info); i < count; i++)
        ((uint16_t *)image.voxels)[i] = (uint16_t)(i / 1001);
    save(format->name, image, format->flags);

    int usual = count_open_files();
    size_t slice = vxg_info_bytes(&image.info) / 12;
    char *got = test_memory(slice);
    vxg_file *file = vxg_file_open(test_path(format->name));
    for (int first = 8; first >= 0; first -= 4) {
        for (int index = first; index < first + 2; index++) {
            assert_ok(vxg_file_read(file, index, 1, got));
            ck_assert(memcmp(got, (char *)image.voxels + (size_t)index * slice, slice) == 0);
        }
        vxg_file_suspend(file);
        ck_assert_int_eq(count_open_files(), usual);
    }
    save(format->name, image, format->flags);
    assert_fails(vxg_file_read(file, 0, 1, got), VXG_ERROR_IO, "has changed");
    vxg_file_close(file);
}

START_TEST(reports_wrong_calls)
{
    picture image = make_picture(VXG_U8, 3, 1);
    assert_fails(try_open("absent.mha"), VXG_ERROR_IO, "absent.mha");
    put_text("notes.txt", "no image");
    assert_fails(try_open("notes.txt"), VXG_ERROR_IO, "format is unknown");
    assert_fails(vxg_file_check_write(test_path("a.xyz"), &image.info, 0), VXG_ERROR_ARGUMENT,
                 ".nrrd");
    assert_fails(vxg_file_check_write(test_path("absent/a.mha"), &image.info, 0), VXG_ERROR_IO,
                 "absent");
    assert_fails(vxg_file_check_write(test_path("a.npy"), &image.info, VXG_WRITE_COMPRESSED),
                 VXG_ERROR_ARGUMENT, "compressed");
    assert_fails(vxg_file_write(test_path("a.mha"), &image.info, NULL, 0), VXG_ERROR_ARGUMENT,
                 "null");
    ck_assert(!vxg_file_open(NULL));
    save("a.mha", image, 0);
    vxg_file *file = vxg_file_open(test_path("a.mha"));
    assert_fails(vxg_file_read(file, 2, 2, image.voxels), VXG_ERROR_ARGUMENT, "3 slices");
    vxg_file_close(file);
}

START_TEST(goes_by_content_before_the_name)
{
    picture image = make_picture(VXG_U8, 3, 1);
    save("a.nrrd", image, 0);
    bytes content = get_file("a.nrrd");
    put_file("misnamed.vtk", content.at, content.count);
    assert_same_voxels(load("misnamed.vtk"), image);
}

TESTS(round_trip)
{
    ADD_LOOP(keeps_an_image_or_refuses_it, COUNT(FORMATS));
    ADD_LOOP(refuses_a_cut_off_file_when_opening, COUNT(FORMATS));
    ADD_LOOP(notices_a_rewrite_at_once, COUNT(FORMATS));
    ADD_WITH_COMMAS(ignores_a_locale_with_decimal_commas);
    ADD_LOOP(vtk_refuses_a_direction_that_it_would_drop, 2);
    ADD_LOOP(a_suspended_file_is_closed_and_goes_on_unless_replaced, COUNT(FORMATS));
    ADD(reports_wrong_calls);
    ADD(goes_by_content_before_the_name);
}
