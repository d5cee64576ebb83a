/* The language of docs/expressions.md. A table becomes one vector, and so costs one kernel. */
#include "pipeline/toys.h"

#include <math.h>
#include <string.h>

typedef struct example {
    const char *text;
    double value;
} example;

static const vxg_parameter parameters[] = {{"gain", VXG_REAL, .initial = "0.1"},
                                           {"large", VXG_REAL, .initial = "9007199254740993"},
                                           {"weights", VXG_REAL, VXG_PER_AXIS, .initial = "10"},
                                           {"c", VXG_INTEGER, .initial = "300"},
                                           {"unset", VXG_REAL, .flags = VXG_OPTIONAL},
                                           {0}};

static vxg_filter *formula(const char *text, vxg_type output, vxg_image *a, vxg_image *b)
{
    vxg_filter *first = BUILD("pass_through", a, b);
    vxg_filter *last =
        append(first, TOY(.expression = text, .output_type = output, .optional_inputs = 1,
                          .flags = VXG_VECTORS | VXG_MIXED_TYPES, .parameters = parameters));
    if (b)
        assert_ok(vxg_connect(last, 1, named(first, "in1"), 0));
    return last;
}

static vxg_image *evaluated(const char *text, vxg_type output, vxg_image *a, vxg_image *b)
{
    return updated_output(formula(text, output, a, b));
}

/* Compares the components of one voxel. */
static void check_examples(const example *examples, int count, vxg_image *a, vxg_image *b,
                           int voxel, double tolerance)
{
    const char *list = "";
    for (int i = 0; i < count; i++)
        list = formatted("%s%s%s", list, i ? ", " : "", examples[i].text);
    vxg_image *results = evaluated(formatted("[%s]", list), VXG_F64, a, b);
    ck_assert_int_eq(vxg_image_info(results)->components, count);
    for (int i = 0; i < count; i++) {
        double got = sample_at(results, voxel * count + i), wanted = examples[i].value;
        ck_assert_msg(got == wanted || fabs(got - wanted) <= tolerance ||
                          (isnan(got) && isnan(wanted)),
                      "%s is %.17g, not %.17g", examples[i].text, got, wanted);
    }
}

START_TEST(operators_bind_as_documented)
{
    static const example examples[] = {
        {"a + b * 3", 13},   {"(in0 + in1) * 3", 27}, {"a - b - 1", 4},
        {"a / b / 2", 1.75}, {"-a % 4", -3},          {"- -a", 7},
        {"!a + !!b", 1},     {"a | b & 8", 7},        {"a & b + 1", 3},
        {"a & b == 2", 1},   {"a > b == 1", 1},       {"a < b", 0},
        {"a <= 7", 1},       {"a >= 8", 0},           {"a != b", 1},
        {"a || b && 0", 1},  {"a && b", 1},           {"a < b ? 1 : b ? 2 : 3", 2},
        {"1 ? a : b", 7}};
    check_examples(examples, COUNT(examples), IMAGE(VXG_I16, "1", 7), IMAGE(VXG_U8, "1", 2), 0, 0);
}
END_TEST

START_TEST(exact_functions_give_known_answers)
{
    static const example examples[] = {{"min(a, 1)", -2.5},
                                       {"max(a, 1)", 1},
                                       {"abs(a)", 2.5},
                                       {"square(a)", 6.25},
                                       {"sqrt(a * a)", 2.5},
                                       {"clamp(a, -1, 1)", -1},
                                       {"clamp(b, -1, 1)", NAN},
                                       {"floor(a)", -3},
                                       {"ceil(a)", -2},
                                       {"trunc(a)", -2},
                                       {"round(a)", -3},
                                       {"rint(a)", -2},
                                       {"a % 2", -0.5},
                                       {"fma(a, 0.4, 1)", -0x1p-54},
                                       {"a * 0.4 + 1", 0},
                                       {"a / 0", -INFINITY},
                                       {"b == b", 0},
                                       {"b != b", 1},
                                       {"b < inf", 0},
                                       {"b ? 1 : 0", 1},
                                       {"nan", NAN},
                                       {"u8(a)", 0},
                                       {"i8(a)", -2},
                                       {"i16(a * 1e9)", -32768},
                                       {"i32(b)", 0},
                                       {"u64(-a * inf)", 0x1p64},
                                       {"f32(a + 0.1)", (float)-2.4},
                                       {"pixel_highest", 1.7976931348623157e308},
                                       {"pi", M_PI},
                                       {".5e1", 5}};
    check_examples(examples, COUNT(examples), IMAGE(VXG_F64, "1", -2.5), IMAGE(VXG_F64, "1", NAN),
                   0, 0);
}
END_TEST

START_TEST(other_functions_are_close_to_the_c_library)
{
    const double x = 0.625;
    const example examples[] = {
        {"exp(a)", exp(x)},     {"log(a)", log(x)},       {"log2(a)", log2(x)},
        {"log10(a)", log10(x)}, {"pow(a, 3)", x * x * x}, {"sin(a)", sin(x)},
        {"cos(a)", cos(x)},     {"tan(a)", tan(x)},       {"asin(a)", asin(x)},
        {"acos(a)", acos(x)},   {"atan(a)", atan(x)},     {"atan2(a, -1)", atan2(x, -1)},
        {"tanh(a)", tanh(x)}};
    check_examples(examples, COUNT(examples), IMAGE(VXG_F64, "1", x), NULL, 0, 2e-15);
    check_examples(examples, COUNT(examples), IMAGE(VXG_F32, "1", x), NULL, 0, 2e-15);
}
END_TEST

START_TEST(integers_wrap_and_never_trap)
{
    static const example examples[] = {{"a - 1", INT32_MAX},
                                       {"-a", INT32_MIN},
                                       {"abs(a)", INT32_MIN},
                                       {"a * a", 0},
                                       {"i64(a) - 1", INT32_MIN - 1.0},
                                       {"quotient(a, b)", INT32_MIN},
                                       {"a % b", 0},
                                       {"quotient(a, b + 1)", 0},
                                       {"a % (b + 1)", 0},
                                       {"quotient(b * 7, 2)", -3},
                                       {"xor(b, 5)", -6},
                                       {"u8(b)", 255},
                                       {"u32(b) + 1", 0x1p32},
                                       {"u32(b) > b", 1},
                                       {"u64(b) > b", 1},
                                       {"u64(b) - 18446744073709551614", 1},
                                       {"a + 4294967296", 0x1p31},
                                       {"b / 2", -0.5},
                                       {"pixel_lowest", INT32_MIN},
                                       {"u8(c)", 255},
                                       {"u8(c + b)", 43},
                                       {"i64(large) - 9007199254740992", 1}};
    check_examples(examples, COUNT(examples), IMAGE(VXG_I32, "1", INT32_MIN),
                   IMAGE(VXG_I32, "1", -1), 0, 0);
}
END_TEST

START_TEST(integers_of_64_bits_are_compared_and_chosen_exactly)
{
    static const example examples[] = {{"a == large", 1},
                                       {"a - 1 == large", 0},
                                       {"a - 1 < large", 1},
                                       {"a > 9007199254740992.0", 1},
                                       {"a > b", 1},
                                       {"a == b + 1", 1},
                                       {"a > -b", 1},
                                       {"a < nan", 0},
                                       {"real(a) == 9007199254740992", 0},
                                       {"real(a) > real(b)", 1},
                                       {"f64(a) > f64(b)", 0},
                                       {"u64(real(a)) % 2", 1},
                                       {"u64(real(-b))", 0},
                                       {"i64(max(real(a), 5)) % 2", 1},
                                       {"u64(b > 0 ? real(a) : 0) % 2", 1}};
    check_examples(examples, COUNT(examples),
                   image_of_samples(shape_info(VXG_U64, "1"), (uint64_t[]){(1ULL << 53) + 1}),
                   IMAGE(VXG_I64, "1", 0x1p53), 0, 0);
}
END_TEST

START_TEST(a_norm_neither_overflows_nor_vanishes)
{
    static const int exponents[2][6] = {{0, -149, -80, -52, 62, 123},
                                        {0, -1074, -600, -452, 510, 1019}};
    vxg_type type = VXG_F32 + _i;
    const char *text = "[norm(a), norm([3, 4] * a), norm([2, 3, 6] * a), norm([2, 3, 6, 24] * a)]";
    for (int i = 0; i < 6; i++) {
        double unit = ldexp(1, exponents[_i][i]);
        assert_values(evaluated(text, type, IMAGE(type, "2", -unit, 0), NULL), unit, 5 * unit,
                      7 * unit, 25 * unit, 0, 0, 0, 0);
    }
    assert_values(evaluated(text, type, IMAGE(type, "2", -INFINITY, NAN), NULL), INFINITY, INFINITY,
                  INFINITY, INFINITY, NAN, NAN, NAN, NAN);
}
END_TEST

START_TEST(vectors_and_the_grid_are_values)
{
    static const example examples[] = {{"a[1]", 4},
                                       {"sum(a)", 7},
                                       {"sum(a * b)", 14},
                                       {"(a + [10, 20])[1]", 24},
                                       {"[a, b][1 + 1]", 2},
                                       {"sum(a > 3)", 1},
                                       {"components", 2},
                                       {"dimension", 2},
                                       {"size[0]", 1},
                                       {"sum(spacing * weights)", 35},
                                       {"to_physical(a)[0]", -4},
                                       {"to_physical(a)[1]", 3},
                                       {"sum_axes(axis * spacing * weights)", 30},
                                       {"per_axis(spacing)[0]", 0.5}};
    vxg_info info = shape_info(VXG_F64, "1x1:2");
    info.spacing[0] = 0.5, info.spacing[1] = 3;
    memcpy(info.direction, (double[2][VXG_AXES]){{0, -1}, {1, 0}}, sizeof(double[2][VXG_AXES]));
    vxg_image *a = image_of_values(info, VALUES(3, 4));
    info.components = 1;
    check_examples(examples, COUNT(examples), a, image_of_values(info, VALUES(2)), 0, 0);
}
END_TEST

START_TEST(neighbours_repeat_the_edge)
{
    static const example examples[] = {{"a", 2},
                                       {"a(1)", 4},
                                       {"a(-1, 1)", 8},
                                       {"a(4, 4)", 32},
                                       {"a(-4, -4)", 1},
                                       {"a(0, 0, 1)", 2},
                                       {"a(1) / 8", 0.5},
                                       {"sum_axes(a(1) - a(-1))", 17},
                                       {"per_axis(a(1))[1]", 16},
                                       {"index[0]", 1},
                                       {"sum_axes(index == size - 2)", 2},
                                       {"b", 51}};
    check_examples(examples, COUNT(examples), IMAGE(VXG_U8, "3x2", 1, 2, 4, 8, 16, 32),
                   IMAGE(VXG_U8, "3x2", 50, 51, 52, 53, 54, 55), 1, 0);
}
END_TEST

START_TEST(names_hold_values_and_hide_inputs)
{
    vxg_image *a = IMAGE(VXG_F32, "2:2", 1, 2, 3, 4);
    assert_values(evaluated("x = a * 2; a = x + 1; x = a * a;\n x + c", VXG_F32, a, NULL), 309, 325,
                  349, 381);
}
END_TEST

START_TEST(the_real_type_follows_the_images)
{
    const double tiny = 0x1p-30;
    static const struct {
        vxg_type input, output;
        bool has_neighbours, is_double;
    } cases[] = {{VXG_F32, VXG_F32, false, false}, {VXG_F32, VXG_F64, false, true},
                 {VXG_U8, VXG_F32, false, true},   {VXG_U16, VXG_F32, true, false},
                 {VXG_I32, VXG_F32, true, true},   {VXG_U8, VXG_F64, true, true}};
    for (int i = 0; i < COUNT(cases); i++) {
        const char *text =
            formatted("(%s + %.17g) - a", cases[i].has_neighbours ? "a(1)" : "a", tiny);
        assert_values(evaluated(text, cases[i].output, IMAGE(cases[i].input, "1", 1), NULL),
                      cases[i].is_double ? tiny : 0);
    }
    assert_values(
        evaluated("a * ((1 + gain * 1e-9) - 1) > 0", VXG_F32, IMAGE(VXG_F32, "1", 1), NULL), 1);
}
END_TEST

START_TEST(a_result_may_be_the_same_everywhere)
{
    vxg_image *a = IMAGE(VXG_U8, "3", 1, 2, 3);
    assert_values(evaluated("c", VXG_U8, a, NULL), 255, 255, 255);
    assert_values(evaluated("gain * 25", VXG_U8, a, NULL), 2, 2, 2);
}
END_TEST

START_TEST(an_error_is_named_with_its_place)
{
    const char *const errors[][2] = {
        {"", "a value is missing"},
        {"a + * 2", "a value is missing, after \"a + \""},
        {"(a", "\")\" is missing"},
        {"a 2", "an operator is missing"},
        {"a ? 1", "\":\" is missing"},
        {"x = 1", "\";\" is missing"},
        {"a ^ 2", "write pow(x, y)"},
        {"a + .", "malformed"},
        {"radius", "radius is unknown"},
        {"axis", "axis is unknown"},
        {"b", "in1, which is not connected"},
        {"unset", "unset is not set"},
        {"sqrt(a, a)", "no function sqrt of 2"},
        {"a[1]", "between 0 and 0"},
        {"[a, a][a]", "fixed whole number"},
        {"[1, 2] + [1, 2, 3]", "2 components meet 3"},
        {"a(5)", "between -4 and 4"},
        {"sum_axes(per_axis(a))", "cannot be nested"},
        {"per_axis([a, a])", "takes a scalar"},
        {"a); } __global__ void x() { (a", "an operator is missing"},
        {repeated("(", 300, "a"), "too deep"},
        {repeated("-", 300, "a"), "too deep"},
        {repeated("a?a:", 300, "a"), "too deep"},
        {repeated("a+", 9000, "a"), "16384 characters"},
        {formatted("x=[a,a];%s", repeated("x=[x,x];", 40, "x")), "too many values"}};
    vxg_image *a = IMAGE(VXG_F32, "1", 1);
    for (int i = 0; i < COUNT(errors); i++)
        assert_fails(vxg_update(formula(errors[i][0], VXG_F32, a, NULL)), VXG_ERROR_ARGUMENT,
                     errors[i][1]);
    assert_fails(vxg_update(formula("a & 1", VXG_F32, a, NULL)), VXG_ERROR_MISMATCH,
                 "takes integers");
    assert_values(evaluated(repeated("a+", 999, "a"), VXG_F32, a, NULL), 1000);
}
END_TEST

START_TEST(jumbled_words_are_computed_or_refused)
{
    static const char *const words[] = {"a",         "a",
                                        "b",         "a(1)",
                                        "a(",        "c",
                                        "x",         "x=",
                                        ";",         "0",
                                        "1",         "2.5",
                                        "+",         "-",
                                        "*",         "/",
                                        "%",         "&",
                                        "<",         "&&",
                                        "?",         ":",
                                        "(",         ")",
                                        ")",         "[",
                                        "]",         "[0]",
                                        ",",         "!",
                                        "index",     "size",
                                        "weights",   "axis",
                                        "sum(",      "sum_axes(",
                                        "per_axis(", "to_physical(",
                                        "u64(",      "i8(",
                                        "abs(",      "min(",
                                        "clamp(",    "pixel_lowest",
                                        "norm(",     "real("};
    uint64_t random = 1;
    int computed = 0;
    for (int round = 0; round < (test_is_full() ? 200000 : 5000); round++) {
        const char *text = "";
        for (uint64_t length = 1 + random_next(&random) % 7; length > 0; length--)
            text = formatted("%s %s", text, words[random_next(&random) % COUNT(words)]);
        vxg_image *a =
            random_image(shape_info(VXG_U8 + round % 10, round % 3 ? "3x2" : "3x2:2"), random);
        vxg_status status = vxg_update(formula(text, VXG_U8 + round / 10 % 10, a, a));
        ck_assert_msg(status <= VXG_ERROR_MISMATCH, "%s: %s", text, vxg_last_error());
        computed += status == VXG_OK;
        free_test_images();
    }
    ck_assert_int_gt(computed, 100);
}
END_TEST

TESTS(expression)
{
    ADD_FOR_DEVICES(operators_bind_as_documented);
    ADD_FOR_DEVICES(exact_functions_give_known_answers);
    ADD_FOR_DEVICES(other_functions_are_close_to_the_c_library);
    ADD_FOR_DEVICES(integers_wrap_and_never_trap);
    ADD_FOR_DEVICES(integers_of_64_bits_are_compared_and_chosen_exactly);
    ADD_ON("cpu sim cuda", a_norm_neither_overflows_nor_vanishes, 2);
    ADD_FOR_DEVICES(vectors_and_the_grid_are_values);
    ADD_FOR_DEVICES(neighbours_repeat_the_edge);
    ADD_FOR_DEVICES(names_hold_values_and_hide_inputs);
    ADD(the_real_type_follows_the_images);
    ADD_FOR_DEVICES(a_result_may_be_the_same_everywhere);
    ADD(an_error_is_named_with_its_place);
    ADD(jumbled_words_are_computed_or_refused);
}
