/* Built twice: with .cu files for sim, and with the same files for cuda. */
#include "porting/fixture.h"
#include "porting/wrappers.h"

#include <voxgraft/check.h>
#include <voxgraft/cu.h>

#include <string.h>

typedef enum wrapper {
    OWN_TEXTURES,
    STEPS,
    TOO_LARGE,
    TOO_LARGE_AND_NOTICED,
    TOO_MUCH,
    TRAP,
    SLOW,
    NOT_BEGUN
} wrapper;

static wrapper chosen;

static vxg_status call_wrapper(vxg_job *job)
{
    const vxg_view *in = vxg_job_input(job, 0, VXG_F32), *out = vxg_job_output(job, 0, VXG_F32);
    const vxg_view *scratch = vxg_job_scratch(job, VXG_F32, 64);
    void *stream = NULL;
    if (!scratch || (chosen != NOT_BEGUN && vxg_cu_begin(job, &stream) != VXG_OK))
        return vxg_job_status(job);
    if (chosen == OWN_TEXTURES)
        sample_own_textures(in->read, out->write);
    else if (chosen == STEPS)
        reverse_in_steps(in->read, scratch->write, out->write, (int)in->samples, stream);
    else if (chosen == TOO_LARGE || chosen == TOO_LARGE_AND_NOTICED)
        launch_too_large(out->write, chosen == TOO_LARGE_AND_NOTICED);
    else if (chosen == TOO_MUCH)
        copy_too_much_to_symbol();
    else if (chosen == TRAP)
        trap_in_kernel();
    else {
        add_one_slowly(in->read, scratch->write, NULL);
        add_one_slowly(scratch->read, (float *)scratch->write + 1, stream);
        add_one_slowly((const float *)scratch->read + 1, out->write, NULL);
    }
    return VXG_OK;
}

static vxg_filter *calling(wrapper which, vxg_image *in, const char *shape)
{
    chosen = which;
    return filter_of(call_wrapper, in, shape_info(VXG_F32, shape));
}

static vxg_image *three_values(void)
{
    return IMAGE(VXG_F32, "3", 1, 2, 3);
}

START_TEST(runs_a_file_with_its_own_launches)
{
    vxg_filter *filter = calling(STEPS, three_values(), "3");
    assert_second_run_is_free(filter);
    assert_values(updated_output(filter), 66, 64, 62);
    ck_assert_str_eq(text_like_a_launch(), "k<<<1, 1>>>(\"__shared__\");");
}
END_TEST

static vxg_status gradient(vxg_job *job)
{
    const vxg_view *in = vxg_job_input(job, 0, VXG_F32), *x = vxg_job_output(job, 0, VXG_F32);
    const vxg_view *y = vxg_job_output(job, 1, VXG_F32), *z = vxg_job_output(job, 2, VXG_F32);
    if (vxg_cu_begin(job, NULL) == VXG_OK)
        gradient_with_own_memory(in->read, x->write, y->write, z->write, (int)in->samples);
    return vxg_job_status(job);
}

START_TEST(names_the_filter_that_calls_cuda_malloc)
{
    static const vxg_filter_type broken = {.struct_size = sizeof broken,
                                           .name = "broken_gradient",
                                           .help = "Allocates over its outputs.",
                                           .inputs = 1,
                                           .outputs = 3,
                                           .gpu_generate_data = gradient};
    assert_ok(vxg_register(&broken));
    const char *text = "broken_gradient name=g ! compose in1=@g.1 in2=@g.2";
    assert_ok(TRY_RUN(text, three_values()));
    assert_ok(vxg_context_set(test_context(NULL), VXG_OPTION_CHECK, 1));
    assert_fails(TRY_RUN(text, three_values()), VXG_ERROR_ARGUMENT, "its hook calls cudaMalloc,");
    ck_assert_ptr_nonnull(strstr(vxg_last_error(), "broken_gradient"));
}
END_TEST

START_TEST(runs_and_reports_textures_of_its_own)
{
    vxg_image *in = IMAGE(VXG_F32, "8", 0, 1, 10, 11, 100, 101, 110, 111);
    assert_values(updated_output(calling(OWN_TEXTURES, in, "2")), 35.5, 101);
    assert_ok(vxg_context_set(test_context(NULL), VXG_OPTION_CHECK, 1));
    assert_fails(vxg_update(calling(OWN_TEXTURES, in, "2")), VXG_ERROR_ARGUMENT,
                 "cudaMalloc3DArray");
}
END_TEST

START_TEST(loses_no_error)
{
    for (wrapper which = TOO_LARGE; which <= TOO_MUCH; which++)
        assert_fails(vxg_update(calling(which, three_values(), "3")), VXG_ERROR_DEVICE, "probe: ");
    assert_values(updated_output(calling(STEPS, three_values(), "3")), 66, 64, 62);
    assert_fails(vxg_update(calling(TRAP, three_values(), "3")), VXG_ERROR_DEVICE_LOST, "probe: ");
}
END_TEST

START_TEST(orders_the_legacy_stream_with_any_other)
{
    vxg_image *in = IMAGE(VXG_F32, "1", 1);
    calling(SLOW, in, "1");
    vxg_filter *last = BUILD("shift_scale scale=10 ! probe ! shift_scale scale=2", in);
    void *stream = new_non_blocking_stream();
    if (_i)
        assert_ok(vxg_set_stream(pipeline_of(last), stream));
    assert_values(updated_output(last), 26);

    float *voxel = vxg_image_edit_device(in, test_context(NULL), VXG_F32);
    if (strcmp(test_device(), "cuda") == 0) {
        add_one_slowly(voxel, voxel, _i ? stream : NULL);
        assert_values(updated_output(last), 46);
    }
}
END_TEST

START_TEST(says_what_is_missing)
{
    assert_fails(vxg_update(calling(NOT_BEGUN, three_values(), "3")), VXG_ERROR_ARGUMENT,
                 "the kernel add_one needs vxg_cu_begin");
}
END_TEST

START_TEST(refuses_another_device)
{
    assert_fails(vxg_update(calling(STEPS, three_values(), "3")), VXG_ERROR_UNSUPPORTED,
                 "was built for the device cuda");
}
END_TEST

START_TEST(survives_failures)
{
    assert_survives_failures(calling(STEPS, three_values(), "3"), IMAGE(VXG_F32, "3", 66, 64, 62));
}
END_TEST

static vxg_filter *warping(const char *device, vxg_image *volume, vxg_image *field)
{
    if (!vxg_filter_type_find("texture_warp"))
        assert_ok(vxg_register(vxg_plugin_filters[0]));
    return build_pipeline(device, "texture_warp in1=@in1", volume, field, NULL);
}

START_TEST(warps_by_millimetres)
{
    vxg_info info =
        VXG_INFO(.type = VXG_F32, .dimension = 3, .size = {1, 3, 1}, .spacing = {1, 2, 1},
                 .origin = {5, 0, 0}, .direction = {{0, -1, 0}, {1, 0, 0}, {0, 0, 1}});
    vxg_image *field = IMAGE(VXG_F32, "3x1x1:3", 5, 0, 0, 1, 0, 0, -1, 0.5, 0);
    assert_values(updated_output(warping(NULL, image_of_values(info, VALUES(10, 20, 40)), field)),
                  10, 30, 20);
}
END_TEST

START_TEST(warps_as_the_cpu_does)
{
    vxg_info info =
        VXG_INFO(.type = VXG_F32, .dimension = 3, .size = {21, 9, 7}, .spacing = {0.8, 1.5, 1.2},
                 .origin = {1, -2, 0}, .direction = {{0.96, -0.28, 0}, {0.28, 0.96, 0}, {0, 0, 1}});
    vxg_image *volume = random_image_between(info, 1, 0, 100);
    vxg_image *field = random_image_between(shape_info(VXG_F32, "18x11x6:3"), 2, -2, 2);
    vxg_filter *filter = warping(NULL, volume, field);
    assert_second_run_is_free(filter);
    ck_assert_int_eq(count_of(filter, VXG_TEXTURE_COPIES), 0);
    assert_close(updated_output(filter), updated_output(warping("cpu", volume, field)), 0.6);
}
END_TEST

START_TEST(warp_conforms)
{
    assert_ok(vxg_register(vxg_plugin_filters[0]));
    assert_ok(vxg_check_filter("texture_warp", test_device(), VXG_CHECK_SAMPLE));
}
END_TEST

TESTS(cu)
{
    const char *device = vxg_cu_linked_runtime.device;
    ADD_ON(device, runs_a_file_with_its_own_launches, 1);
    ADD_ON(device, names_the_filter_that_calls_cuda_malloc, 1);
    ADD_ON(device, runs_and_reports_textures_of_its_own, 1);
    ADD_ON(device, loses_no_error, 1);
    ADD_ON(device, orders_the_legacy_stream_with_any_other, 2);
    ADD_ON("cpu", warps_by_millimetres, 1);
    ADD_ON(device, warps_by_millimetres, 1);
    ADD_ON(device, warps_as_the_cpu_does, 1);
    ADD_ON(device, warp_conforms, 1);
    if (strcmp(device, "sim") == 0) {
        ADD_ON("sim", says_what_is_missing, 1);
        ADD_ON("sim", survives_failures, 1);
    } else {
        ADD_ON("sim", refuses_another_device, 1);
    }
}
