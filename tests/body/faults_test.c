/* A fault of a body is reported at its own line. */
#include "body/bodies.h"

#include <unistd.h>

enum { STRAYING = __LINE__ };
VXG_BODY(stray, (int fault), {
    real value = IN(0);
    if (fault == 0)
        value = IN(0, 2 * STEP(0));
    if (fault == 1)
        value = IN(0, 0, 1);
    if (fault == 2)
        value = IN(1);
    if (fault == 3)
        OUT(0, 1, value);
    if (fault == 4 && value == 42)
        value = IN(0, STEP(1));
    OUT(0, value);
});
REGISTER(toy_stray, .inputs = 1, .optional_inputs = 1, .outputs = 1,
         PARAMETERS({"fault", VXG_INTEGER, .initial = "5"}),
         .traversal = VXG_TRAVERSAL(&stray, .radius = {1}))

static const char *const strays[] = {
    "steps 2 along axis 0, where its radius is 1", "reads component 1 of in0, which has 1",
    "reads in1, which is not connected", "writes component 1 of output 0, which has 1",
    "steps 1 along axis 1, where its radius is 0"};

START_TEST(a_stray_access_names_its_line)
{
    /* One that depends on the voxels shows only in the checking mode. */
    set_option(VXG_OPTION_CHECK, _i == 4);
    assert_fails(TRY_RUN(formatted("toy_stray fault=%d", _i), IMAGE(VXG_U8, "2x1", 7, 42)),
                 VXG_ERROR_ARGUMENT,
                 formatted("faults_test.c:%d: the body %s", STRAYING + 4 + 2 * _i, strays[_i]));
}
END_TEST

static double only_on_the_host(double x)
{
    return x;
}

enum { CALLING = __LINE__ };
VXG_BODY(call_the_host, (), {
    real value = IN(0);
    /* This comment is no part of the kernel's text. */
    for (int i = 0; i < 2; i++) {
        value += 1;
    }
    OUT(0, only_on_the_host(value));
});
REGISTER(toy_host_call, .inputs = 1, .outputs = 1, .traversal = VXG_TRAVERSAL(&call_the_host))

START_TEST(what_only_the_kernels_compiler_refuses_names_its_line)
{
    assert_fails(TRY_RUN("toy_host_call", IMAGE(VXG_U8, "1", 1)), VXG_ERROR_DEVICE,
                 formatted("faults_test.c:%d", CALLING + (access(__FILE__, R_OK) == 0 ? 7 : 1)));
    ck_assert_ptr_nonnull(strstr(vxg_last_error(), "only_on_the_host"));
}
END_TEST

START_TEST(a_parameter_that_the_filter_lacks_is_named)
{
    vxg_filter *last =
        append(BUILD("abs", IMAGE(VXG_U8, "1", 1)), TOY(.traversal = VXG_TRAVERSAL(&stray)));
    assert_fails(vxg_update(last), VXG_ERROR_ARGUMENT, "the filter has no parameter fault");
}
END_TEST

VXG_BODY(take_root, (), {
    REQUIRE(IN(0) >= 0, "a voxel is negative");
    REQUIRE(IN(0) < 100, "a voxel is \"large\"");
    OUT(0, sqrt(IN(0)));
});
REGISTER(toy_root, .inputs = 1, .outputs = 1, .traversal = VXG_TRAVERSAL(&take_root))

START_TEST(a_requirement_fails_the_update_before_any_file_is_written)
{
    vxg_image *frame = IMAGE(VXG_F32, "2", 4, 9);
    const char *path = test_path("out.mha");
    vxg_filter *last = BUILD(formatted("toy_root name=root ! write %s", path), frame),
               *root = named(last, "root");
    for (int i = 0; i < 3; i++) {
        ((float *)vxg_image_edit(frame, VXG_F32))[1] = 9;
        assert_values(updated_output(root), 2, 3);
        ((float *)vxg_image_edit(frame, VXG_F32))[1] = i ? -1 : 100;
        assert_fails(vxg_update(i == 2 ? last : root), VXG_ERROR_ARGUMENT,
                     i ? "toy_root \"root\": a voxel is negative" : "a voxel is \"large\"");
        ck_assert_ptr_null(vxg_output(root, 0));
    }
    ck_assert_int_ne(access(path, F_OK), 0);
}
END_TEST

VXG_BODY(count_positive, (vxg_sum count), { SUM(count, IN(0) > 0); });
VXG_FINISH(demand_some, (double count, double *share), {
    REQUIRE(count > 0, "no voxel is positive");
    *share = 1 / count;
});
REGISTER(toy_share, .inputs = 1, MEASUREMENTS("share"),
         .traversal = VXG_TRAVERSAL(&count_positive, &demand_some))

START_TEST(a_finish_can_require_too)
{
    assert_fails(TRY_RUN("toy_share", IMAGE(VXG_F32, "2", 0, -1)), VXG_ERROR_ARGUMENT,
                 "toy_share: no voxel is positive");
    ck_assert_double_eq(updated_measurement(BUILD("toy_share", IMAGE(VXG_F32, "2", 3, 1)), "share"),
                        0.5);
}
END_TEST

VXG_BODY(weigh, (), { ADD_TO_BIN(0, IN(0)); });
REGISTER(toy_heavy, .inputs = 1, .outputs = 1,
         .traversal = VXG_TRAVERSAL(&weigh, .bins = 1, .largest_weight = 8))

START_TEST(a_weight_that_could_overflow_is_refused)
{
    assert_values(RUN("toy_heavy", IMAGE(VXG_F32, "3", 8, -8, 0.5)), 0.5);
    assert_fails(TRY_RUN("toy_heavy", IMAGE(VXG_F32, "2", 1, _i ? NAN : 9)), VXG_ERROR_ARGUMENT,
                 "above largest_weight");
}
END_TEST

TESTS(faults)
{
    ADD_ON("cpu", a_stray_access_names_its_line, COUNT(strays));
    ADD_ON("sim cuda", a_stray_access_names_its_line, COUNT(strays) - 1);
    ADD_ON("sim cuda", what_only_the_kernels_compiler_refuses_names_its_line, 1);
    ADD(a_parameter_that_the_filter_lacks_is_named);
    ADD_FOR_DEVICES(a_requirement_fails_the_update_before_any_file_is_written);
    ADD_FOR_DEVICES(a_finish_can_require_too);
    ADD_ON("cpu sim cuda", a_weight_that_could_overflow_is_refused, 2);
}
