#include "io/fixture.h"

#include "core/info.h"
#include "core/number.h"
#include "io/path.h"

#include <locale.h>
#include <math.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

/* This program is not linked with the shared library, beside which the module lies. */
__attribute__((constructor)) static void point_to_module(void)
{
    setenv("VOXGRAFT_MODULES", MODULE_FOLDER, 1);
}

picture make_picture(vxg_type type, int dimension, int64_t components)
{
    picture made = {.info =
                        VXG_INFO(.type = type, .dimension = dimension, .components = components,
                                 .size = {5, 4, 3, 2}, .spacing = {0.5, 0.25, 2.25, 3},
                                 .origin = {-10.5, 20.25, 3, 7},
                                 .direction = {{0.6, -0.8}, {0.8, 0.6}, {0, 0, -1}, {0, 0, 0, 1}})};
    if (dimension == 1)
        made.info.direction[0][0] = -1;
    assert_ok(info_accept(&made.info, &made.info));
    made.voxels = test_memory(vxg_info_bytes(&made.info));
    number lowest = fmax(vxg_type_lowest(type), -1e19),
           highest = fmin(vxg_type_highest(type), 2e19);
    for (int64_t i = 0; i < vxg_info_samples(&made.info); i++)
        number_store(lowest + (highest - lowest) * (number)(i * 37 % 101) / 100, type,
                     (char *)made.voxels + (size_t)i * vxg_type_size(type));
    return made;
}

picture upright(picture image)
{
    for (int row = 0; row < image.info.dimension; row++)
        for (int column = 0; column < image.info.dimension; column++)
            image.info.direction[row][column] = row != column ? 0 : row % 2 ? 1 : -1;
    return image;
}

picture flat_picture(int value)
{
    vxg_info info = VXG_INFO(.type = VXG_U8, .dimension = 3, .size = {value, 2, FLAT_SLICES});
    return (picture){info,
                     memset(test_memory(vxg_info_bytes(&info)), value, vxg_info_bytes(&info))};
}

picture load_with(const char *name, const vxg_file_options *options)
{
    vxg_file *file = vxg_file_open_with(test_path(name), options);
    ck_assert_msg(file, "%s", vxg_last_error());
    picture got = {*vxg_file_info(file), test_memory(vxg_info_bytes(vxg_file_info(file)))};
    int64_t slices = got.info.size[got.info.dimension - 1];
    assert_ok(vxg_file_read(file, 0, slices, got.voxels));
    size_t slice_bytes = vxg_info_bytes(&got.info) / (size_t)slices;
    char *slice = malloc(slice_bytes);
    for (int64_t step = 0; slices < 100 && step < 2 * slices; step++) {
        int64_t index = step < slices ? step : 2 * slices - 1 - step;
        assert_ok(vxg_file_read(file, index, 1, slice));
        ck_assert_msg(
            memcmp(slice, (char *)got.voxels + (size_t)index * slice_bytes, slice_bytes) == 0,
            "%s: slice %d differs when read alone", name, (int)index);
    }
    free(slice);
    vxg_file_close(file);
    return got;
}

picture load(const char *name)
{
    return load_with(name, NULL);
}

bytes get_file(const char *name)
{
    FILE *stream = fopen(test_path(name), "rb");
    ck_assert_msg(stream, "%s is missing", name);
    fseek(stream, 0, SEEK_END);
    bytes content = {.count = (size_t)ftell(stream)};
    content.at = test_memory(content.count + 1);
    rewind(stream);
    ck_assert(fread(content.at, 1, content.count, stream) == content.count);
    fclose(stream);
    return content;
}

void save(const char *name, picture image, unsigned flags)
{
    assert_ok(vxg_file_write(test_path(name), &image.info, image.voxels, flags));
}

vxg_status try_save(const char *name, picture image)
{
    return vxg_file_write(test_path(name), &image.info, image.voxels, 0);
}

int count_files(const char *folder)
{
    path_list paths = {0};
    assert_ok(path_list_folder(&paths, test_path(folder)));
    int count = paths.count;
    path_list_free(&paths);
    return count;
}

vxg_status try_open(const char *name)
{
    vxg_file *file = vxg_file_open(test_path(name));
    vxg_status status = file ? VXG_OK : vxg_last_status();
    vxg_file_close(file);
    return status;
}

void assert_same_voxels(picture got, picture wanted)
{
    ck_assert_str_eq(vxg_type_name(got.info.type), vxg_type_name(wanted.info.type));
    ck_assert_int_eq(vxg_info_samples(&got.info), vxg_info_samples(&wanted.info));
    ck_assert_mem_eq(got.voxels, wanted.voxels, vxg_info_bytes(&got.info));
}

void assert_flat(const char *name, int value)
{
    assert_same_voxels(load(name), flat_picture(value));
}

void assert_same_grid(const vxg_info *got, const vxg_info *wanted, double tolerance)
{
    vxg_info full;
    assert_ok(info_accept(&full, wanted));
    ck_assert_int_eq(got->components, full.components);
    for (int row = 0; row < VXG_AXES; row++) {
        ck_assert_int_eq(got->size[row], full.size[row]);
        ck_assert_double_eq_tol(got->spacing[row], full.spacing[row], tolerance);
        ck_assert_double_eq_tol(got->origin[row], full.origin[row], tolerance);
        for (int column = 0; column < VXG_AXES; column++)
            ck_assert_double_eq_tol(got->direction[row][column], full.direction[row][column],
                                    tolerance);
    }
}

bool can_make_locales(void)
{
    return path_exists("/usr/bin/localedef");
}

void use_decimal_commas(void)
{
    put_text("rules", "LC_NUMERIC\ndecimal_point \",\"\nthousands_sep \"\"\ngrouping -1\n"
                      "END LC_NUMERIC\n");
    put_text("ascii", "<code_set_name> ANSI_X3.4-1968\n<escape_char> /\nCHARMAP\n"
                      "<U0000>..<U007F> /x00\nEND CHARMAP\n");
    setenv("LOCPATH", test_path(""), 1);
    ck_assert(system("cd \"$LOCPATH\" && localedef --quiet -c -f ./ascii -i ./rules ./commas") >=
              0);
    ck_assert(setlocale(LC_NUMERIC, "commas"));
    ck_assert_str_eq(localeconv()->decimal_point, ",");
}
