#include "porting/fixture.h"

#include <string.h>

static vxg_info output_info;

static vxg_status generate_output_information(vxg_job *job)
{
    *vxg_job_output_info(job, 0) = output_info;
    return VXG_OK;
}

vxg_filter *filter_of(vxg_hook *hook, vxg_image *input, vxg_info output)
{
    static vxg_filter_type type = {.struct_size = sizeof type,
                                   .name = "probe",
                                   .help = "Runs a test's hook.",
                                   .inputs = 1,
                                   .outputs = 1,
                                   .flags = VXG_VECTORS,
                                   .generate_output_information = generate_output_information};
    bool is_registered = type.generate_data;
    type.generate_data = type.gpu_generate_data = hook;
    if (!is_registered)
        assert_ok(vxg_register(&type));
    output_info = output;
    return BUILD("probe", input);
}

bool is_on_device(void)
{
    return strcmp(vxg_context_device(test_context(NULL)), "cpu") != 0;
}

int64_t count_of(const vxg_filter *filter, vxg_counter counter)
{
    return vxg_pipeline_count(pipeline_of(filter), counter);
}

void assert_second_run_is_free(vxg_filter *filter)
{
    assert_ok(vxg_update(filter));
    assert_ok(vxg_modified(filter));
    assert_ok(vxg_update(filter));
    ck_assert_int_ge(count_of(filter, VXG_FILTERS_RUN), 1);
    ck_assert_int_eq(count_of(filter, VXG_DEVICE_ALLOCATIONS), 0);
    ck_assert_int_eq(count_of(filter, VXG_FFT_PLANS), 0);
    ck_assert_int_eq(count_of(filter, VXG_COMPILATIONS), 0);
}

void assert_survives_failures(vxg_filter *filter, vxg_image *wanted)
{
    vxg_context *context = test_context(NULL);
    int failures = 0;
    for (int call = 1; call < 24; call++) {
        vxg_context_trim(context);
        assert_ok(vxg_modified(filter));
        assert_ok(vxg_context_set(context, VXG_OPTION_SIM_FAIL_CALL, call));
        failures += vxg_update(filter) != VXG_OK;
        assert_ok(vxg_context_set(context, VXG_OPTION_SIM_FAIL_CALL, 0));
        assert_ok(vxg_update(filter));
        assert_same(vxg_output(filter, 0), wanted);
    }
    ck_assert(failures >= 3 && failures < 20);
}
