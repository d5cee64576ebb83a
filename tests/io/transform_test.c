#include "fixture.h"
#include "support/images.h"

#include <locale.h>
#include <math.h>

#define ENTRY(name, parameters, fixed)                                                             \
    "Transform: " name "\nParameters: " parameters "\nFixedParameters: " fixed "\n"
#define SHIFT ENTRY("TranslationTransform_double_2_2", "0.5 -2", "")

static vxg_object *read_text(const char *text)
{
    put_text("moved.tfm", text);
    return vxg_transform_read(test_path("moved.tfm"));
}

/* Where the transform takes the point (1, 2, 3), read off an image of each point's coordinates. */
static vxg_image *moved_point(vxg_object *transform, int dimension)
{
    ck_assert_msg(transform, "%s", vxg_last_error());
    vxg_info info = VXG_INFO(.type = VXG_F64, .dimension = dimension, .components = dimension,
                             .size = {2, 2, 2}, .spacing = {64, 64, 64}, .origin = {-32, -32, -32});
    double corners[24];
    for (int i = 0; i < 8 * dimension; i++)
        corners[i] = i / dimension >> i % dimension & 1 ? 32 : -32;
    vxg_filter *filter = BUILD(dimension == 2 ? "resample size=1 output_origin=1,2"
                                              : "resample size=1 output_origin=1,2,3",
                               image_of_samples(info, corners));
    assert_ok(vxg_set_object(filter, "transform", transform));
    vxg_object_unref(transform);
    return updated_output(filter);
}

#define QUARTER "1.5707963267948966"
#define SIXTEEN(x) x x x x x x x x x x x x x x x x
#define ABOUT_Z "0 0 0.70710678118654757"

static const struct {
    const char *text;
    int dimension;
    double point[3];
} known[] = {
    {ENTRY("IdentityTransform_double_3_3", "", ""), 2, {1, 2}},
    {ENTRY("AffineTransform_float_2_2", "1 2 3 4 5 6", "1 1"), 2, {8, 11}},
    {ENTRY("Euler2DTransform_double_2_2", QUARTER " 1 0", "1 0"), 2, {0, 0}},
    {ENTRY("Similarity2DTransform_double_2_2", "2 " QUARTER " 0 1", "0 0"), 2, {-4, 3}},
    {ENTRY("Euler3DTransform_double_3_3", QUARTER " " QUARTER " 0 0 0 0", "0 0 0"), 3, {3, 1, 2}},
    {ENTRY("Euler3DTransform_double_3_3", QUARTER " " QUARTER " 0 0 0 0", "0 0 0 1"),
     3,
     {2, -3, -1}},
    {ENTRY("VersorRigid3DTransform_double_3_3", ABOUT_Z " 0 0 1", "0 0 0"), 3, {-2, 1, 4}},
    {ENTRY("Similarity3DTransform_double_3_3", ABOUT_Z " 0 0 1 2", "0 0 0"), 3, {-4, 2, 7}},
    {ENTRY("ScaleTransform_double_3_3", "2 3 4", ""), 3, {2, 6, 12}},
    {ENTRY("DisplacementFieldTransform_double_2_2", "0 0 4 8", "2 1 0 2 4 1 1 0 0 1"), 2, {2, 4}},
    {ENTRY("CenteredRigid2DTransform_double_2_2", QUARTER " 1 0 1 0", ""), 2, {0, 0}},
    /* All control points move by (1, 0), and the bulk transform after them adds to that. */
    {ENTRY("BSplineDeformableTransform_double_2_2", SIXTEEN("1 ") SIXTEEN("0 "),
           "4 4 -5 -5 5 5 1 0 0 1") ENTRY("AffineTransform_double_2_2", "0 2 3 0 1 1", "0 0"),
     2,
     {6, 4}},
    {"Transform: CompositeTransform_double_2_2\n" ENTRY("ScaleTransform_double_2_2", "2 2", "0 0")
         SHIFT,
     2,
     {3, 0}},
};

START_TEST(reads_each_class)
{
    vxg_image *point = moved_point(read_text(known[_i].text), known[_i].dimension);
    require_values(point, known[_i].dimension, known[_i].point, 1e-12, known[_i].text);
}

START_TEST(turns_in_the_order_y_x_z)
{
    vxg_object *turn = vxg_transform_euler(3, (double[]){M_PI / 2, M_PI / 2, M_PI / 2}, NULL, NULL);
    assert_values_close(moved_point(turn, 3), 1e-12, -1, 3, 2);
}

START_TEST(reads_files_as_editors_save_them)
{
    static const char *const texts[] = {
        "\xEF\xBB\xBF#Insight Transform File V1.0\r\n#Transform 0\r\n"
        "Transform: TranslationTransform_double_2_2\r\nParameters: 0.5 -2\r\nFixedParameters:\r\n",
        "\xEF\xBB\xBF" SHIFT,
        "\n  TRANSFORM :\ttranslationtransform_DOUBLE_2_2  \n\nfixedparameters:\n"
        "parameters:+5E-1\t -2. # millimetres",
        "Transform:TranslationTransform_float_2_2\rParameters: .5 -2\rFixedParameters:"};
    for (int i = 0; i < COUNT(texts); i++)
        assert_values(moved_point(read_text(texts[i]), 2), 1.5, 0);
}

START_TEST(ignores_the_locale)
{
    use_decimal_commas();
    assert_values(moved_point(read_text(SHIFT), 2), 1.5, 0);
    setlocale(LC_ALL, "C");
}

START_TEST(says_what_is_wrong_with_a_file)
{
    static const char *const cases[][2] = {
        {"#Insight Transform File V1.0\n", "moved.tfm holds no transform"},
        {"\xFF\xFE#\x01\n\x02", "0xFF is not plain text"},
        {"Parameters: 1 2\n", "line 1: Parameters comes before any Transform"},
        {"\r\n" ENTRY("AffineTransform_double_2_2", "1 0 0 1 0", "0 0"),
         "line 2: Parameters has 5 values, and must have 6"},
        {ENTRY("AffineTransform_double_2_2", "1 0 0 1 0 0", ""), "FixedParameters has 0 values"},
        {"Transform: Euler2DTransform_double_2_2\nParameters: 1 2 3", "no line of FixedParameters"},
        {ENTRY("TranslationTransform_double_2_2", "0,5 2", ""), "line 2: \"0,5\" is not a finite"},
        {ENTRY("TranslationTransform_double_2_2", "nan 2", ""), "\"nan\" is not a finite"},
        {SHIFT "Parameters: 1 2\n", "line 4: Parameters comes twice"},
        {SHIFT SHIFT, "outside a CompositeTransform"},
        {ENTRY("ScaleLogarithmicTransform_double_2_2", "1e9 0", "0 0"), "not finite"},
        {ENTRY("DisplacementFieldTransform_double_2_2", "0 0", "1e18 1e18 0 0 1 1 1 0 0 1"),
         "Parameters has 2 values"}};
    for (int i = 0; i < COUNT(cases); i++) {
        ck_assert_ptr_null(read_text(cases[i][0]));
        assert_fails(vxg_last_status(), VXG_ERROR_IO, cases[i][1]);
    }
    ck_assert_ptr_null(read_text(ENTRY("BSplineTransform_double_2_2_5", "", "")));
    assert_fails(vxg_last_status(), VXG_ERROR_UNSUPPORTED, "\"BSplineTransform_double_2_2_5\"");
    assert_fails(TRY_RUN(formatted("resample %s", test_path("absent.tfm")), IMAGE(VXG_U8, "1", 0)),
                 VXG_ERROR_IO, "absent.tfm");
}

START_TEST(refuses_a_file_past_the_limits)
{
#define COMPOSITE "Transform: CompositeTransform_double_2_2\n"
    const char *zeros = repeated("0 ", 66, "");
    const char *const cases[][2] = {
        {formatted(ENTRY("AffineTransform_double_2_2", "%s", ""), zeros),
         "line 2: Parameters has over 64 values"},
        {formatted(ENTRY("DisplacementFieldTransform_double_2_2", "", "%s"), zeros),
         "line 3: FixedParameters has over 64 values"},
        {repeated("0", 401, ""), "over 400 characters"},
        {formatted(COMPOSITE "%s", repeated(SHIFT, 65537, "")), "over 65536 transforms"}};
    for (int i = 0; i < COUNT(cases); i++) {
        ck_assert_ptr_null(read_text(cases[i][0]));
        assert_fails(vxg_last_status(), VXG_ERROR_IO, cases[i][1]);
    }
    ck_assert_ptr_null(read_text(COMPOSITE COMPOSITE SHIFT));
    assert_fails(vxg_last_status(), VXG_ERROR_UNSUPPORTED, "cannot hold another");
    const char *field = formatted(
        ENTRY("DisplacementFieldTransform_double_2_2", "%s", "11 3 0 0 1 1 1 0 0 1"), zeros);
    assert_values(moved_point(read_text(field), 2), 1, 2);
}

START_TEST(refuses_bad_arguments)
{
    ck_assert_ptr_null(vxg_transform_euler(4, NULL, NULL, NULL));
    assert_fails(vxg_last_status(), VXG_ERROR_ARGUMENT, "2 or 3, not 4");
    ck_assert_ptr_null(vxg_transform_affine(2, NULL, NULL, NULL));
    assert_fails(vxg_last_status(), VXG_ERROR_ARGUMENT, "matrix is null");
    ck_assert_ptr_null(vxg_transform_translation(2, (double[]){0, NAN}));
    assert_fails(vxg_last_status(), VXG_ERROR_ARGUMENT, "not finite");
    ck_assert_ptr_null(vxg_transform_displacement_field(IMAGE(VXG_F32, "1x1", 0)));
    assert_fails(vxg_last_status(), VXG_ERROR_MISMATCH, "a component for each");
}

static const char *const names[] = {"a.tfm", "a.mat", "a.H5"};

static void assert_same_lists(vxg_object *got, vxg_object *wanted)
{
    ck_assert_msg(got, "%s", vxg_last_error());
    ck_assert_str_eq(vxg_transform_kind(got), vxg_transform_kind(wanted));
    double a[64] = {0}, b[64] = {0};
    ck_assert_int_eq(vxg_transform_parameters(got, a), vxg_transform_parameters(wanted, b));
    ck_assert_mem_eq(a, b, sizeof a);
    ck_assert_int_eq(vxg_transform_fixed_parameters(got, a),
                     vxg_transform_fixed_parameters(wanted, b));
    ck_assert_mem_eq(a, b, sizeof a);
    vxg_object_unref(got);
}

START_TEST(a_written_transform_keeps_every_bit)
{
    for (int i = 0; i < COUNT(known); i++) {
        vxg_object *transform = read_text(known[i].text);
        assert_ok(vxg_transform_write(test_path(names[_i]), transform));
        assert_same_lists(vxg_transform_read(test_path(names[_i])), transform);
        vxg_object_unref(transform);
    }
}

START_TEST(refuses_a_cut_binary_transform)
{
    const char *name = names[1 + _i];
    vxg_object *transform = read_text(known[1].text);
    assert_ok(vxg_transform_write(test_path(name), transform));
    vxg_object_unref(transform);
    bytes whole = get_file(name);
    for (size_t length = 20; length < whole.count; length += whole.count / 40) {
        put_file(name, whole.at, length);
        ck_assert_ptr_null(vxg_transform_read(test_path(name)));
        assert_fails(vxg_last_status(), VXG_ERROR_IO, "truncated");
    }
}

START_TEST(a_transform_is_written_with_its_transaction_or_not_at_all)
{
    vxg_object *shift = read_text(SHIFT), *turn = vxg_transform_euler(2, (double[]){1}, NULL, NULL);
    const char *path = test_path("moved.tfm");
    vxg_transaction *files = vxg_transaction_new();
    assert_ok(vxg_transaction_add_transform(files, path, turn));
    assert_same_lists(vxg_transform_read(path), shift);
    assert_ok(vxg_transaction_commit(files));
    assert_same_lists(vxg_transform_read(path), turn);
    assert_ok(vxg_transaction_add_transform(files, path, shift));
    vxg_transaction_free(files);
    assert_same_lists(vxg_transform_read(path), turn);

    assert_fails(vxg_transform_write(test_path("a.xyz"), turn), VXG_ERROR_ARGUMENT, ".tfm");
    assert_fails(vxg_transform_write(test_path("a.mha"), turn), VXG_ERROR_MISMATCH, "no euler");
    assert_fails(vxg_transform_write(test_path("absent/a.mat"), turn), VXG_ERROR_IO, "absent");
    ck_assert_int_eq(count_files(""), 1);
    vxg_object_unref(shift);
    vxg_object_unref(turn);
}

TESTS(transform)
{
    ADD_LOOP(reads_each_class, COUNT(known));
    ADD(turns_in_the_order_y_x_z);
    ADD(reads_files_as_editors_save_them);
    ADD_WITH_COMMAS(ignores_the_locale);
    ADD(says_what_is_wrong_with_a_file);
    ADD(refuses_a_file_past_the_limits);
    ADD(refuses_bad_arguments);
    ADD_LOOP(a_written_transform_keeps_every_bit, 2 + HAVE_HDF5);
    ADD_LOOP(refuses_a_cut_binary_transform, 1 + HAVE_HDF5);
    ADD(a_transform_is_written_with_its_transaction_or_not_at_all);
}
