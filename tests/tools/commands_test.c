/* Every command but `run`. */
#include "tools/program.h"

#include <math.h>
#include <string.h>

START_TEST(prints_its_version_and_usage)
{
    ck_assert_str_eq(voxgraft(0, "--version"), "voxgraft " PACKAGE_VERSION "\n");
    assert_holds(voxgraft(0, "--help"), "Usage: voxgraft COMMAND");
    assert_holds(voxgraft(0, "help"), "devices");
    assert_holds(voxgraft(0, "help run"), "--repeat N");
    assert_holds(voxgraft(0, "run -h"), "--repeat N");
    assert_holds(voxgraft(2, " "), "Usage:");
    assert_holds(voxgraft(2, "walk"), "no command 'walk'");
    assert_holds(voxgraft(2, "devices all"), "takes no arguments");
}
END_TEST

START_TEST(lists_and_describes_every_filter)
{
    const vxg_filter_type *type = NULL;
    for (int i = 0; (type = vxg_filter_type_at(i)); i++) {
        const char *help = voxgraft(0, "help %s", type->name);
        assert_holds(help, type->help);
        for (const vxg_parameter *each = type->parameters; each && each->name; each++)
            assert_holds(help, each->name);
        if (type->example && !strchr(type->example, '\n'))
            assert_holds(help, type->example);
    }
    const char *list = voxgraft(0, "list");
    for (int i = 0; (type = vxg_filter_type_at(i)); i++)
        assert_holds(list, type->help);

    assert_holds(voxgraft(0, "help shift_scale"), "scale: number; default 1");
    assert_holds(voxgraft(0, "help compare"), "rmse mean_absolute maximum_absolute psnr");
    assert_holds(voxgraft(2, "help discrete_gausian"), "discrete_gaussian");
}
END_TEST

START_TEST(finds_filters_by_family_word_and_spelling)
{
    const char *smoothing = voxgraft(0, "list --family smoothing");
    assert_holds(smoothing, "discrete_gaussian ");
    ck_assert_ptr_null(strstr(smoothing, "shift_scale"));
    assert_holds(voxgraft(0, "list --families"), "\nedges: canny_edge_detection");
    assert_holds(voxgraft(0, "help median"), "Family:       rank\n");
    assert_holds(voxgraft(2, "list --family smooth"), "no family 'smooth'");

    const char *found = voxgraft(0, "list GAUSSIAN gradient");
    assert_holds(found, "gradient_recursive_gaussian ");
    ck_assert_ptr_null(strstr(found, "discrete_gaussian "));
    assert_holds(voxgraft(1, "list meidan"), "the nearest is median");
    assert_holds(voxgraft(1, "list median quokka"), "no filter fits");

    assert_holds(voxgraft(0, "list BinaryFillholeImageFilter"), "binary_fillhole ");
    assert_holds(voxgraft(0, "help itk::FFTConvolutionImageFilter"), "fft_convolution: ");
    assert_holds(voxgraft(0, "help sitk.ShiftScale"), "shift_scale: ");
    assert_holds(voxgraft(0, "help rtk::CudaFDKConeBeamReconstructionFilter"), "fdk: ");
}
END_TEST

START_TEST(suggests_only_what_is_near)
{
    assert_holds(voxgraft(2, "help quokka"), "unknown filter \"quokka\"\n");
    assert_holds(voxgraft(2, "help MedainImageFilter"), "the nearest is median\n");
    assert_holds(voxgraft(2, "help N4"), "the nearest is n4_bias_field_correction\n");
    assert_holds(voxgraft(2, "help anisotropic"), "the nearest are gradient_anisotropic_diffusion");
    assert_holds(voxgraft(2, "run constant ! median Radius=1"), "the nearest is radius");
    assert_holds(voxgraft(2, "run constant ! shift_scale gain=1"), "there are shift, scale");
}
END_TEST

START_TEST(help_notes_where_itk_has_another_default)
{
    assert_holds(voxgraft(0, "help discrete_gaussian"), "default is 0.");
    assert_holds(voxgraft(0, "help flip"), "default is 1.");
    assert_holds(voxgraft(0, "help binary_erode"), "lowest.");
    const char *opening = voxgraft(0, "help binary_morphological_opening");
    assert_holds(opening, "highest.");
    ck_assert_ptr_null(strstr(opening, "lowest."));
}
END_TEST

START_TEST(lists_devices)
{
    const char *devices = voxgraft(0, "devices");
    ck_assert_int_eq(strncmp(devices, "cpu ", 4), 0);
    assert_holds(devices, "\ncuda");
    assert_holds(devices, "\nsim ");
}
END_TEST

START_TEST(info_gives_the_grid)
{
    vxg_info info =
        VXG_INFO(.type = VXG_I16, .dimension = 2, .components = 2, .size = {1, 2},
                 .spacing = {0.7, 3}, .origin = {-1.5, 2}, .direction = {{0, -1}, {1, 0}});
    assert_ok(vxg_file_write(test_path("a.mha"), &info, (int16_t[]){5, -1024, 0, 3071}, 0));
    ck_assert_str_eq(voxgraft(0, "info --json a.mha"),
                     "{\"type\": \"i16\", \"components\": 2, \"dimension\": 2, \"size\": [1, 2], "
                     "\"spacing\": [0.7, 3], \"origin\": [-1.5, 2], \"direction\": [0, -1, 1, 0], "
                     "\"minimum\": -1024, \"maximum\": 3071, \"kind\": \"vector\", "
                     "\"metadata\": {}}\n");
    assert_holds(voxgraft(0, "info a.mha"), "spacing     0.7 3\n");
}
END_TEST

START_TEST(info_gives_an_exact_range)
{
    write_row("wide.mha", VXG_U64, 2, (uint64_t[]){UINT64_MAX, UINT64_MAX - 1});
    assert_holds(voxgraft(0, "info --json wide.mha"),
                 "\"minimum\": 18446744073709551614, \"maximum\": 18446744073709551615,");
    write_row("odd.mha", VXG_F64, 4, (double[]){NAN, -INFINITY, 0.1 + 0.2, NAN});
    assert_holds(voxgraft(0, "info --json odd.mha"),
                 "\"minimum\": -1e999, \"maximum\": 0.30000000000000004,");
    write_row("void.mha", VXG_F32, 1, (float[]){NAN});
    assert_holds(voxgraft(0, "info --json void.mha"), "\"minimum\": null, \"maximum\": null,");
}
END_TEST

START_TEST(info_prints_metadata_as_text)
{
    put_text("a.nrrd", "NRRD0004\ntype: uchar\ndimension: 1\nsizes: 1\nencoding: raw\n"
                       "a\":=1\\n\x1b[0m\nunit:=\xb5m\n\nx");
    assert_holds(voxgraft(0, "info --json a.nrrd"),
                 "\"metadata\": {\"a\\\"\": \"1\\n\\u001B[0m\", \"unit\": \"\xc2\xb5m\"}}\n");
    assert_holds(voxgraft(0, "info a.nrrd"), "metadata    a\" = 1\\n\\x1b[0m\n");
}
END_TEST

START_TEST(info_takes_the_parameters_of_read)
{
    put_text("a=b.bin", "\1\2\3\4\5\6");
    const char *found = voxgraft(0, "info size=2,2 a=b.bin pixel_type=u8 header_size=-1 --json");
    assert_holds(found, "\"size\": [2, 2]");
    assert_holds(found, "\"minimum\": 3, \"maximum\": 6");
    assert_holds(voxgraft(2, "info a=b.bin sise=2"), "size");
}
END_TEST

START_TEST(info_goes_on_after_a_bad_file)
{
    write_row("a.mha", VXG_U8, 1, (uint8_t[]){1});
    assert_holds(voxgraft(1, "info absent.mha a.mha"), "absent.mha");
    assert_holds(read_text("out"), "u8");
    assert_holds(voxgraft(2, "info --json"), "needs a file");
}
END_TEST

START_TEST(lost_output_is_a_failure)
{
    assert_holds(voxgraft(1, "list >/dev/full"), "cannot write to standard output");
}
END_TEST

TESTS(commands)
{
    ADD(prints_its_version_and_usage);
    ADD(lists_and_describes_every_filter);
    ADD(help_notes_where_itk_has_another_default);
    ADD(finds_filters_by_family_word_and_spelling);
    ADD(suggests_only_what_is_near);
    ADD(lists_devices);
    ADD(info_gives_the_grid);
    ADD(info_gives_an_exact_range);
    ADD(info_prints_metadata_as_text);
    ADD(info_takes_the_parameters_of_read);
    ADD(info_goes_on_after_a_bad_file);
    ADD(lost_output_is_a_failure);
}
