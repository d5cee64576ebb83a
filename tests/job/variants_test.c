/* General and special kernels, and compiling them in the background. */
#include "pipeline/toys.h"

#include <fcntl.h>
#include <stdio.h>
#include <stdlib.h>
#include <unistd.h>

static void compile_so(vxg_compiling how)
{
    assert_ok(vxg_context_set(test_context(NULL), VXG_OPTION_COMPILING, how));
}

static int64_t compilations(void)
{
    return vxg_context_count(test_context(NULL), VXG_COMPILATIONS);
}

/* Gives 100 times the radius, plus the one that its kernel was compiled for. */
static vxg_status tell_variant(vxg_job *job)
{
    double radius = (double)vxg_job_integer(job, "radius");
    bool is_general = vxg_job_wants_general(job);
    const vxg_view *out = vxg_job_output(job, 0, VXG_F32);
    const vxg_view *scratch = vxg_job_scratch(job, VXG_F32, is_general ? 1 << 20 : 1);
    const vxg_view *table = vxg_job_table(job, VXG_F32, 1, VXG_F64, &radius);
    vxg_kernel *kernel = vxg_job_kernel(
        job, VXG_KERNEL_SOURCE(__global__ void tell(const float *radius, float *spare, float *out) {
            static_assert(RADIUS != 13, "unlucky");
            *spare = 100 * *radius;
            *out = *spare + RADIUS;
        }),
        "tell");
    vxg_define(kernel, "RADIUS", is_general ? 0 : (int64_t)radius);
    vxg_pass_view(kernel, table);
    vxg_pass_view(kernel, scratch);
    vxg_pass_view(kernel, out);
    return vxg_launch(kernel, (int64_t[3]){1}, (int[3]){1}, 0);
}

static vxg_filter *teller_after_its_first_call(void)
{
    static const vxg_parameter parameters[] = {{"radius", VXG_INTEGER, 0, "1", .help = "Any."},
                                               {0}};
    compile_so(VXG_COMPILE_IN_BACKGROUND);
    vxg_filter *teller = append(
        BUILD("pass_through", IMAGE(VXG_F32, "1", 0)),
        TOY(.parameters = parameters, .flags = VXG_REPEATABLE, .gpu_generate_data = tell_variant));
    assert_values(updated_output(teller), 101);
    ck_assert(compilations() == 2 &&
              vxg_context_count(test_context(NULL), VXG_PEAK_DEVICE_BYTES) < 1 << 20);
    assert_ok(vxg_set_integer(teller, "radius", 2));
    return teller;
}

START_TEST(a_general_kernel_serves_until_the_special_one_is_ready)
{
    vxg_filter *teller = teller_after_its_first_call();
    assert_values(updated_output(teller), 200);
    while (sample_at(updated_output(teller), 0) == 200) {
        usleep(1000);
        assert_ok(vxg_modified(teller));
    }
    assert_values(updated_output(teller), 202);
    ck_assert_int_eq(compilations(), 3);
}
END_TEST

START_TEST(without_room_for_the_general_kernel_the_special_one_is_awaited)
{
    vxg_filter *teller = teller_after_its_first_call();
    assert_ok(vxg_context_set(test_context(NULL), VXG_OPTION_DEVICE_MEMORY, 1 << 20));
    assert_values(updated_output(teller), 202);
}
END_TEST

START_TEST(a_general_kernel_does_not_hide_a_special_one_that_is_wrong)
{
    vxg_filter *teller = teller_after_its_first_call();
    assert_ok(vxg_set_integer(teller, "radius", 13));
    assert_values(updated_output(teller), 1300);
    while (vxg_modified(teller) == VXG_OK && vxg_update(teller) == VXG_OK)
        usleep(1000);
    assert_fails(vxg_last_status(), VXG_ERROR_DEVICE, "unlucky");
}
END_TEST

/* The compiler does nothing until it runs twice at once, and then `goes_on`. */
static vxg_filter *two_cold_kernels(const char *goes_on)
{
    FILE *script = fdopen(creat(test_path("compiler"), 0700), "w");
    fprintf(script,
            "#!/bin/sh\necho >>'%s'\nfor try in $(seq 3000); do\n"
            "[ $(wc -l <'%s') -gt 1 ] && exec %s \"$@\"; sleep 0.01\ndone\n",
            test_path("runs"), test_path("runs"), goes_on);
    fclose(script);
    setenv("VOXGRAFT_CXX", test_path("compiler"), 1);
    unsetenv("VOXGRAFT_SIM_NVRTC");
    compile_so(VXG_COMPILE_IN_BACKGROUND);
    assert_ok(vxg_context_set(test_context(NULL), VXG_OPTION_THREADS, 2));
    assert_ok(vxg_context_set(test_context(NULL), VXG_OPTION_FUSION, 0));
    return BUILD("abs ! square", IMAGE(VXG_F32, "2", -3, 4));
}

START_TEST(the_kernels_of_a_cold_pipeline_compile_side_by_side)
{
    assert_values(updated_output(two_cold_kernels("c++")), 9, 16);
}
END_TEST

START_TEST(a_failure_in_the_background_fails_the_update)
{
    vxg_filter *last = two_cold_kernels("false");
    assert_fails(vxg_update(last), VXG_ERROR_DEVICE, "cannot compile");
    unsetenv("VOXGRAFT_CXX");
    assert_values(updated_output(last), 9, 16);
}
END_TEST

START_TEST(the_numbers_in_a_formula_compile_nothing)
{
    vxg_image *in = IMAGE(VXG_F32, "3", -4, 2, 8);
    assert_values(RUN("expression 'a / 2 > 0.5 ? a : -7'", in), -7, 2, 8);
    assert_values(RUN("expression 'a / -0.25 > 3 ? a : 1e3'", in), -4, 1000, 1000);
    ck_assert_int_eq(compilations(), 1);
}
END_TEST

/* Each has two sets of parameters. The first four have kernels of their own for this. */
static const char *const general_cases[][2] = {
    {"discrete_gaussian variance=1", "discrete_gaussian variance=30,0,2"},
    {"convolution in1=@in1", "convolution in1=@in1 normalize=false boundary_condition=zero_pad"},
    {"median radius=1", "median radius=40,3,30"},
    {"bin_shrink 2", "bin_shrink 33,1,2"},
    {"grayscale_dilate kernel_radius=1", "grayscale_dilate kernel_radius=9,2,3"},
    {"smoothing_recursive_gaussian sigma=1", "smoothing_recursive_gaussian sigma=3"},
    {"gradient_magnitude", "gradient_magnitude"},
    {"cast f32 ! discrete_gaussian ! laplacian ! abs",
     "cast f32 ! discrete_gaussian 3 ! laplacian ! abs"},
    {"curvature_flow number_of_iterations=2", "curvature_flow number_of_iterations=9"},
    {"cast f32 ! total_variation_denoising", "cast f32 ! total_variation_denoising"},
    {"signed_maurer_distance_map", "signed_maurer_distance_map"},
    {"cast f64 ! sqrt ! normalize", "cast f64 ! sqrt ! normalize"},
    {"permute_axes 1,0,2", "permute_axes 2,1,0"},
    {"constant_pad pad_lower_bound=1", "constant_pad pad_lower_bound=4"}};

START_TEST(general_kernels_give_the_same_bits_for_any_radius_and_size)
{
    static const char *const shapes[2][2] = {{"12x5x4", "3x2x3"}, {"35x4x5", "18x2x7"}};
    /* The CPU gives the bits of the first four, and spares sim their special kernels. */
    const char *reference = _i < 4 ? "cpu" : test_device();
    for (int turn = 0; turn < 2; turn++) {
        vxg_image *in = random_image_between(shape_info(VXG_I16, shapes[turn][0]), 1, 0, 50);
        vxg_image *taps = random_image_between(shape_info(VXG_F32, shapes[turn][1]), 2, 0, 1);
        compile_so(VXG_COMPILE_IN_TURN);
        vxg_image *wanted = RUN_ON(reference, general_cases[_i][turn], in, taps);
        compile_so(VXG_COMPILE_GENERAL_ONLY);
        int64_t before = compilations();
        assert_same(RUN(general_cases[_i][turn], in, taps), wanted);
        ck_assert(turn == 0 || compilations() == before);
    }
}
END_TEST

TESTS(variants)
{
    ADD_ON("sim cuda", a_general_kernel_serves_until_the_special_one_is_ready, 1);
    ADD_ON("sim cuda", without_room_for_the_general_kernel_the_special_one_is_awaited, 1);
    ADD_ON("sim cuda", a_general_kernel_does_not_hide_a_special_one_that_is_wrong, 1);
    ADD_ON("sim", the_kernels_of_a_cold_pipeline_compile_side_by_side, 1);
    ADD_ON("sim", a_failure_in_the_background_fails_the_update, 1);
    ADD_ON("sim cuda", the_numbers_in_a_formula_compile_nothing, 1);
    ADD_ON("sim", general_kernels_give_the_same_bits_for_any_radius_and_size,
           test_is_full() ? COUNT(general_cases) : 4);
    ADD_ON("cuda", general_kernels_give_the_same_bits_for_any_radius_and_size,
           COUNT(general_cases));
}
