/* Each part of the battery must catch the defect that it is for. */
#include "kit/faulty.h"
#include "support/images.h"

#include <voxgraft/check.h>

static vxg_status check(const char *example)
{
    register_faulty(example);
    return vxg_check_filter("faulty", test_device(), VXG_CHECK_ALL);
}

START_TEST(passes_a_sound_filter)
{
    assert_ok(check("none"));
}
END_TEST

START_TEST(catches_defects_on_any_processor)
{
    assert_fails(check("skips_one"), VXG_ERROR_ARGUMENT, "unwritten");
    assert_fails(check("writes_input"), VXG_ERROR_ARGUMENT, "wrote to in0");
    assert_fails(check("overruns"), VXG_ERROR_ARGUMENT, "past the end");
    assert_fails(check("allocates"), VXG_ERROR_ARGUMENT, "cudaMalloc");
    assert_fails(check("reads_what_it_overwrote"), VXG_ERROR_ARGUMENT, "when it may work in place");
    assert_fails(check("grows_scratch"), VXG_ERROR_MISMATCH, "allocations: 1, where 0 should be");
    assert_fails(check("none\nskips_one"), VXG_ERROR_ARGUMENT, "faulty skips_one, on ");
    register_faulty(NULL)->measurements = NULL; /* a filter that measures gets whole images */
    assert_fails(check("ignores_region"), VXG_ERROR_MISMATCH, "a region in the middle");
}
END_TEST

START_TEST(catches_a_device_that_differs)
{
    assert_fails(check("differs_on_device"), VXG_ERROR_MISMATCH, "against the CPU's result");
    assert_fails(check("differs_for_i16"), VXG_ERROR_MISMATCH, ", on i16 ");
    assert_fails(check("differs_when_thin"), VXG_ERROR_MISMATCH, " 1x9x10");
    assert_fails(check("differs_for_large_radii"), VXG_ERROR_MISMATCH, "radius=5, on ");
    assert_fails(vxg_check_filter("faulty", test_device(), VXG_CHECK_SAMPLE), VXG_ERROR_MISMATCH,
                 "radius=5, on ");
}
END_TEST

/* The output is off by 1 in about 100, and the measurement by 1 in 1. */
START_TEST(allows_the_stated_tolerance)
{
    vxg_filter_type *faulty = register_faulty(NULL);
    faulty->types = VXG_BIT(VXG_F32);
    faulty->tolerance = 0.005;
    assert_fails(check("differs_on_device"), VXG_ERROR_MISMATCH, "output 0: ");
    faulty->tolerance = 0.02;
    assert_fails(check("differs_on_device"), VXG_ERROR_MISMATCH, "step is 2 where 1 is wanted");
    faulty->tolerance = 1;
    assert_ok(check("differs_on_device"));
}
END_TEST

START_TEST(catches_a_retry_that_differs)
{
    assert_fails(check("keeps_half_done_state"), VXG_ERROR_MISMATCH, " fails: the retry");
}
END_TEST

static vxg_status refuses(vxg_job *job)
{
    (void)job;
    return vxg_fail(VXG_ERROR_MISMATCH, "nothing suits me");
}

static vxg_status refuses_integers(vxg_job *job)
{
    return vxg_type_is_integer(vxg_job_input_info(job, 0)->type) ? refuses(job) : VXG_OK;
}

START_TEST(fails_a_filter_that_it_cannot_drive)
{
    assert_fails(check("none speed=2"), VXG_ERROR_ARGUMENT, "needs an example that works");
    vxg_filter_type *faulty = register_faulty(NULL);
    faulty->generate_output_information = refuses;
    assert_fails(check("none"), VXG_ERROR_ARGUMENT, "nothing suits me");
    faulty->generate_output_information = refuses_integers;
    assert_fails(check("none"), VXG_ERROR_ARGUMENT, "its descriptor lists i16");
    assert_fails(vxg_check_filter("fualty", "cpu", VXG_CHECK_ALL), VXG_ERROR_ARGUMENT, "faulty");
    assert_fails(vxg_check_filter("faulty", "abacus", VXG_CHECK_ALL), VXG_ERROR_ARGUMENT, "abacus");
}
END_TEST

static vxg_status wants_i64_beside_f32(vxg_job *job)
{
    return vxg_job_input_info(job, 1)->type == VXG_I64 ? VXG_OK : refuses(job);
}

START_TEST(takes_inputs_from_the_example)
{
    static vxg_filter_type choosy = {.struct_size = sizeof choosy,
                                     .name = "choosy",
                                     .inputs = 2,
                                     .outputs = 1,
                                     .flags = VXG_MIXED_TYPES,
                                     .types = VXG_BIT(VXG_F32),
                                     .generate_output_information = wants_i64_beside_f32,
                                     .expression = "a + b"};
    assert_ok(vxg_register(&choosy));
    assert_fails(vxg_check_filter("choosy", "cpu", VXG_CHECK_SAMPLE), VXG_ERROR_ARGUMENT,
                 "needs an example");
    choosy.example = "in1=@whole , @in0 ! cast i64 name=whole";
    assert_ok(vxg_check_filter("choosy", "cpu", VXG_CHECK_SAMPLE));
}
END_TEST

START_TEST(passes_the_example_plugin)
{
    assert_ok(vxg_register(vxg_plugin_filters[_i]));
    assert_ok(vxg_check_filter(vxg_plugin_filters[_i]->name, test_device(),
                               test_is_full() ? VXG_CHECK_ALL : VXG_CHECK_SAMPLE));
}
END_TEST

TESTS(battery)
{
    int examples = 0;
    while (vxg_plugin_filters[examples])
        examples++;
    ADD_FOR_DEVICES(passes_a_sound_filter);
    ADD_FOR_DEVICES(catches_defects_on_any_processor);
    ADD_ON("sim cuda", catches_a_device_that_differs, 1);
    ADD_ON("sim", allows_the_stated_tolerance, 1);
    ADD_ON("sim", catches_a_retry_that_differs, 1);
    ADD_ON("cpu", fails_a_filter_that_it_cannot_drive, 1);
    ADD(takes_inputs_from_the_example);
    ADD_ON("cpu sim cuda", passes_the_example_plugin, examples);
}
