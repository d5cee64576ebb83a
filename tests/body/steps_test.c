/* Bodies as steps of a composite, and beside a fast path. */
#include "body/bodies.h"

VXG_SHARED_SOURCE(
    helpers, VXG_INLINE double twice(double x) { return 2 * x; });

VXG_BODY(find_mean, (vxg_sum sum, vxg_sum count), {
    SUM(sum, IN(0));
    SUM(count, 1);
});
VXG_FINISH(divide, (double sum, double count, double *mean), { *mean = sum / count; });
VXG_BODY(centre, (real mean, real gain), { OUT(0, twice(gain * (IN(0) - mean))); });

static vxg_status build_centring(vxg_job *job)
{
    vxg_filter *source = vxg_job_source(job, 0);
    vxg_filter *mean = vxg_job_add_body(job, VXG_TRAVERSAL(&find_mean, &divide), source);
    vxg_filter *centred = vxg_job_add_body(job, VXG_TRAVERSAL(&centre, .source = helpers), source);
    vxg_set_measured(centred, "mean", mean, "mean");
    return vxg_graft(job, 0, centred, 0);
}
REGISTER(toy_centring, .inputs = 1, .outputs = 1, PARAMETERS({"gain", VXG_REAL, .initial = "1"}),
         MEASUREMENTS("mean"), .generate_pipeline = build_centring, .tolerance = 1e-6)

START_TEST(steps_need_no_descriptor)
{
    vxg_filter *centring = BUILD("toy_centring gain=0.25", IMAGE(VXG_U8, "3", 1, 2, 6));
    assert_values(updated_output(centring), -1, -0.5, 1.5);
    ck_assert_double_eq(updated_measurement(centring, "mean"), 3);
    assert_ok(vxg_set_real(centring, "gain", 1));
    assert_values(updated_output(centring), -4, -2, 6);
    ck_assert_int_eq(counted(centring, VXG_FILTERS_RUN), 1);
    assert_conforms("toy_centring");
}
END_TEST

VXG_BODY(add_offset, (real offset), { OUT(0, IN(0) + offset); });

static vxg_status derive_offset(vxg_job *job)
{
    return vxg_job_set_argument(job, "offset", 1,
                                (double[]){vxg_job_input_info(job, 0)->dimension});
}

/* It is wrong on purpose, so that it shows where it has run. */
static vxg_status copy_bytes(vxg_job *job)
{
    return vxg_job_input_info(job, 0)->type == VXG_U8
               ? vxg_graft_image(job, 0, vxg_job_input_image(job, 0))
               : vxg_job_run_body(job);
}
REGISTER(toy_fast_path, .inputs = 1, .outputs = 1, .generate_output_information = derive_offset,
         .traversal = VXG_TRAVERSAL(&add_offset), .generate_data = copy_bytes,
         .gpu_generate_data = copy_bytes)

START_TEST(a_fast_path_comes_first_and_is_held_to_the_body)
{
    vxg_image *bytes = IMAGE(VXG_U8, "1x1", 5);
    assert_values(RUN("toy_fast_path", bytes), 5);
    assert_values(RUN("toy_fast_path", IMAGE(VXG_I8, "1x1", 5)), 7);
    assert_fails(vxg_check_filter("toy_fast_path", "cpu", VXG_CHECK_SAMPLE), VXG_ERROR_MISMATCH,
                 "u8");
    set_option(VXG_OPTION_FAST_PATHS, 0);
    assert_values(RUN("toy_fast_path", bytes), 7);
}
END_TEST

TESTS(steps)
{
    ADD_FOR_DEVICES(steps_need_no_descriptor);
    ADD_FOR_DEVICES(a_fast_path_comes_first_and_is_held_to_the_body);
}
