/* Metadata in files. nibabel_test.py compares NIfTI's with a peer's. */
#include "io/fixture.h"

#include <string.h>

#define NRRD_HEAD "NRRD0005\ntype: uchar\nencoding: raw\n"
#define VOLUME "dimension: 3\nsizes: 1 1 1\nspace directions: (1,0,0) (0,1,0) (0,0,1)\n"

static const char *value_in(const char *name, const char *key)
{
    vxg_file *file = vxg_file_open(test_path(name));
    ck_assert_msg(file, "%s", vxg_last_error());
    const char *value = vxg_metadata_get(vxg_file_metadata(file), key);
    value = formatted("%s", value ? value : "(none)");
    vxg_file_close(file);
    return value;
}

static int keys_in(const char *name)
{
    vxg_file *file = vxg_file_open(test_path(name));
    ck_assert_msg(file, "%s", vxg_last_error());
    int count = vxg_metadata_count(vxg_file_metadata(file));
    vxg_file_close(file);
    return count;
}

static bool holds(const char *name, const char *words)
{
    bytes content = get_file(name);
    return memmem(content.at, content.count, words, strlen(words));
}

static void copy(const char *from, const char *to)
{
    assert_ok(TRY_RUN(formatted("read %s ! write %s", test_path(from), test_path(to))));
}

/* `entries` are keys and values in turn. */
static vxg_status save_with(const char *name, picture image, unsigned flags,
                            const char *const *entries)
{
    vxg_metadata *metadata = NULL;
    for (; *entries; entries += 2)
        assert_ok(vxg_metadata_set(&metadata, entries[0], entries[1]));
    vxg_status status =
        vxg_file_write_with(test_path(name), &image.info, image.voxels,
                            &VXG_WRITE_OPTIONS(.flags = flags, .metadata = metadata));
    vxg_metadata_unref(metadata);
    return status;
}

#define SAVE(name, image, flags, ...)                                                              \
    save_with(name, image, flags, (const char *const[]){__VA_ARGS__, NULL})

static const char *const TEXT_HEADERS[] = {"a.nrrd", "a.nhdr", "a.mha", "a.mhd"};

START_TEST(keys_come_back_and_never_pass_for_fields)
{
    const char *name = TEXT_HEADERS[_i % 4];
    picture image = make_picture(VXG_I16, 3, 1);
    assert_ok(SAVE(name, image, _i / 4, "Segment0 Name", "l\xc3\xa9ver:= a=b\\n", "empty", "",
                   "note", "one\n\nElementDataFile = x\rsizes: 9", "sizes: 7 7 7", "x", "dimsize",
                   "7 7 7", "#", "x", "a\nencoding: text\nb", "x", "nrrd_content", "x\n\ny", "a:=b",
                   "x"));
    picture got = load(name);
    assert_same_voxels(got, image);
    assert_same_grid(&got.info, &image.info, 1e-12);
    ck_assert_str_eq(value_in(name, "Segment0 Name"), "l\xc3\xa9ver:= a=b\\n");
    ck_assert_str_eq(value_in(name, "empty"), "");
    ck_assert_str_eq(value_in(name, "nrrd_content"), "x y");
    bool is_nrrd = name[2] == 'n';
    ck_assert_str_eq(value_in(name, "note"), is_nrrd ? "one\n\nElementDataFile = x sizes: 9"
                                                     : "one ElementDataFile = x sizes: 9");
    ck_assert_int_eq(keys_in(name), is_nrrd ? 6 : 4);
}
END_TEST

START_TEST(tags_need_asking_for_and_stale_keys_never_go)
{
    for (unsigned asks = 0; asks < 2; asks++) {
        assert_ok(SAVE(TEXT_HEADERS[_i], make_picture(VXG_U8, 2, 1), asks * VXG_WRITE_DICOM_TAGS,
                       "0010|0010", "Secret", "300A|00b0/0/0010|0020", "Secret",
                       "DICOM_0010_0010_PatientName", "Secret", "nifti_extension3_code2", "Secret",
                       "0028|1053", "2", "0020|0032", "1\\2\\3", "scl_slope", "2", "pixdim[1]", "9",
                       "ComponentKind", "complex", "DICOM_0018_0080_RepetitionTime", "9"));
        ck_assert_int_eq(holds(TEXT_HEADERS[_i], "Secret"), asks);
        ck_assert_int_eq(keys_in(TEXT_HEADERS[_i]), asks ? 5 : 1);
    }
    copy(TEXT_HEADERS[_i], "b.nrrd");
    ck_assert(!holds("b.nrrd", "Secret"));
}
END_TEST

START_TEST(tags_are_known_in_other_spellings)
{
    assert_ok(SAVE("a.nrrd", make_picture(VXG_U8, 2, 1), 0, "(0010,0010)", "Secret",
                   "0x0010 0x0020", "Secret", "00100030", "Secret", " 0008|0050", "Secret",
                   "DICOM.0008.0090", "Secret", "Patient's Name", "Secret", "patient_id", "Secret",
                   "DICOM:PatientBirthDate", "Secret", "20240101", "a date", "PatientPosition",
                   "HFS", "DICOM_0008_0060_Modality", "MR", "patient_image", "left"));
    ck_assert(!holds("a.nrrd", "Secret"));
    ck_assert_int_eq(keys_in("a.nrrd"), 4);
}
END_TEST

START_TEST(kinds_survive)
{
    static const struct {
        vxg_type type;
        int components;
        vxg_component_kind kind;
    } cases[] = {{VXG_F32, 2, VXG_KIND_COMPLEX},
                 {VXG_I16, 2, VXG_KIND_COMPLEX},
                 {VXG_U8, 3, VXG_KIND_COLOUR},
                 {VXG_F32, 4, VXG_KIND_COLOUR},
                 {VXG_F32, 3, VXG_KIND_SYMMETRIC_TENSOR},
                 {VXG_F64, 10, VXG_KIND_SYMMETRIC_TENSOR},
                 {VXG_U8, 3, VXG_KIND_VECTOR}};
    const char *name = (const char *[]){"a.mha", "a.nrrd", "a.nii"}[_i];
    for (int i = 0; i < COUNT(cases); i++) {
        picture image = make_picture(cases[i].type, 3, cases[i].components);
        image.info.kind = cases[i].kind;
        save(name, image, 0);
        picture got = load(name);
        assert_same_voxels(got, image);
        ck_assert_int_eq(got.info.kind, cases[i].kind);
        ck_assert_int_eq(keys_in(name), 0);
    }
}
END_TEST

START_TEST(the_measurement_frame_turns_with_the_space)
{
    static const struct {
        const char *given, *wanted;
    } cases[] = {
        {"space: LPS\nmeasurement frame: (0.0,1,0) (-1,0,0) (0,0,1)", "(0.0,1,0) (-1,0,0) (0,0,1)"},
        {"space: RAS\nmeasurement frame: (0,1,0) (-1,0,0) (0,0,1)", "(0,-1,0) (1,0,0) (0,0,1)"},
        {"space: LAS\nDWMRI_gradient_0000:=0 1 0", "(1,0,0) (0,-1,0) (0,0,1)"},
        {"space: RAS\nmeasurement frame: unknown", "(none)"}};
    put_text("a.nrrd", formatted(NRRD_HEAD VOLUME "%s\n\nx", cases[_i].given));
    copy("a.nrrd", "b.mha");
    copy("b.mha", "c.nrrd");
    ck_assert_str_eq(value_in("c.nrrd", "nrrd_measurement_frame"), cases[_i].wanted);
    ck_assert_int_eq(holds("c.nrrd", formatted("\nmeasurement frame: %s\n", cases[_i].wanted)),
                     _i < 3);
    ck_assert_int_eq(holds("c.nrrd", "NRRD0005"), _i < 3);
}
END_TEST

START_TEST(nrrd_fields_fit_the_image_that_is_written)
{
    put_text("a.nrrd", NRRD_HEAD "dimension: 2\nsizes: 1 4\nkinds: domain quaternion\n"
                                 "sample units: \"HU\"\ncontent: a:=b\nmy:key:=1\n\nabcd");
    copy("a.nrrd", "b.nrrd");
    ck_assert(holds("b.nrrd", "\nkinds: quaternion domain\n") && holds("b.nrrd", "\nmy:key:=1\n"));
    ck_assert(holds("b.nrrd", "\ncontent: a:=b\nsample units: \"HU\"\n"));
    assert_ok(SAVE("c.nrrd", make_picture(VXG_U8, 4, 3), 0, "nrrd_kind", "quaternion",
                   "nrrd_measurement_frame", "(0,1,0) (1,0,0) (0,0,1)"));
    ck_assert(holds("c.nrrd", "\nkinds: vector domain"));
    ck_assert(holds("c.nrrd", "frame: (0,1,0,0) (1,0,0,0) (0,0,1,0) (0,0,0,1)\n"));
}
END_TEST

START_TEST(bad_values_and_long_headers_are_refused)
{
    static const struct {
        const char *name, *key, *value, *words;
    } cases[] = {{"a.nrrd", "nrrd_measurement_frame", "1 0 0", "should be like (1,0,0)"},
                 {"a.nii", "nifti_intent_code", "1.5", "should be a code"},
                 {"a.nii", "nifti_intent_p1", "many", "should be a number"},
                 {"a.nii", "nifti_grid_to_sform", "1", "12 numbers"},
                 {"a.nii", "nifti_extension0_code4_base64", "a b", "not Base64"}};
    picture image = make_picture(VXG_U8, 3, 1);
    for (int i = 0; i < (HAVE_NIFTI ? COUNT(cases) : 1); i++)
        assert_fails(SAVE(cases[i].name, image, 0, cases[i].key, cases[i].value),
                     VXG_ERROR_ARGUMENT, cases[i].words);
    const char *huge = memset(test_memory((16 << 20) + 1), 'x', 16 << 20);
    assert_fails(SAVE("a.nrrd", image, 0, "key", huge), VXG_ERROR_MISMATCH, "16 MiB");
    if (HAVE_NIFTI)
        assert_fails(SAVE("a.nii", image, 0, "nifti_extension0_code6", huge), VXG_ERROR_MISMATCH,
                     "16 MiB");
    ck_assert_int_eq(count_files(""), 0);
}
END_TEST

START_TEST(another_images_keys_change_no_place_and_no_kind)
{
    picture image = make_picture(VXG_F32, 3, 6);
    image.info.kind = _i ? VXG_KIND_SYMMETRIC_TENSOR : VXG_KIND_VECTOR;
    assert_ok(SAVE("a.nii", image, 0, "nifti_intent_code", _i ? "1007" : "1005", "nifti_qform_code",
                   "0", _i ? "nifti_sform_code" : "nifti_grid_to_sform",
                   _i ? "0" : "1 0 0 5 0 1 0 0 0 0 1 0", "nifti_descrip",
                   repeated("\xc3\xa9", 41, "")));
    picture got = load("a.nii");
    assert_same_voxels(got, image);
    assert_same_grid(&got.info, &image.info, 1e-6);
    ck_assert_int_eq(got.info.kind, image.info.kind);
    ck_assert_str_eq(value_in("a.nii", "nifti_descrip"), repeated("\xc3\xa9", 39, ""));
}
END_TEST

START_TEST(a_damaged_extension_ends_the_list)
{
    enum { SECOND = 352 + 16 };
    picture image = make_picture(VXG_U8, 3, 1);
    assert_ok(SAVE("a.nii", image, 0, "nifti_extension0_code6", "first", "nifti_extension1_code6",
                   "second"));
    bytes content = get_file("a.nii");
    memcpy(content.at + SECOND, &(int32_t[]){0, -16, 32, INT32_MAX}[_i], 4);
    put_file("a.nii", content.at, content.count);
    assert_same_voxels(load("a.nii"), image);
    ck_assert_int_eq(keys_in("a.nii"), 1);
}
END_TEST

START_TEST(numbered_files_each_get_the_keys)
{
    assert_ok(SAVE("a%d.mha", make_picture(VXG_U8, 3, 1), 0, "key", "value"));
    ck_assert_str_eq(value_in("a2.mha", "key"), "value");
    ck_assert_str_eq(value_in("a%d.mha", "key"), "value");
}
END_TEST

START_TEST(distance_units_become_millimetres)
{
    put_text("a.mha",
             formatted("NDims = 4\nDimSize = 1 1 1 1\nDistanceUnits = cm\nOffset = 1 2 3 4\n%s"
                       "ElementType = MET_UCHAR\nElementDataFile = LOCAL\nx",
                       _i ? "ElementSpacing = 2 2 2 2\n" : ""));
    copy("a.mha", "b.mha");
    vxg_info info = load("b.mha").info;
    ck_assert(info.spacing[2] == 10 * (_i + 1) && info.spacing[3] == _i + 1);
    ck_assert(info.origin[2] == 30 && info.origin[3] == 4);
}
END_TEST

TESTS(metadata)
{
    ADD_LOOP(keys_come_back_and_never_pass_for_fields, 8);
    ADD_LOOP(tags_need_asking_for_and_stale_keys_never_go, 4);
    ADD(tags_are_known_in_other_spellings);
    ADD_LOOP(kinds_survive, 2 + HAVE_NIFTI);
    ADD_LOOP(the_measurement_frame_turns_with_the_space, 4);
    ADD(nrrd_fields_fit_the_image_that_is_written);
    ADD(bad_values_and_long_headers_are_refused);
    ADD_IF(HAVE_NIFTI, another_images_keys_change_no_place_and_no_kind, 2);
    ADD_IF(HAVE_NIFTI, a_damaged_extension_ends_the_list, 4);
    ADD(numbered_files_each_get_the_keys);
    ADD_LOOP(distance_units_become_millimetres, 2);
}
