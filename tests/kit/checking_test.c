/* The checking mode, shown by planted defects. */
#include "kit/faulty.h"
#include "support/images.h"

#include <voxgraft/cu.h>

#include <stdlib.h>

static vxg_filter *build(const char *defect, vxg_image *input)
{
    ck_assert(setenv("VOXGRAFT_CHECK", "1", 1) == 0);
    register_faulty(NULL);
    return BUILD(formatted("faulty %s ! cast f64", defect), input);
}

static const struct {
    const char *defect, *words;
} planted[] = {
    {"allocates", "faulty: its hook calls cudaMalloc"},
    {"never_asks_for_output", "faulty: its hook left output 0 unwritten"},
    {"writes_nothing", "faulty: its hook left 6 of the 6 samples of output 0 unwritten"},
    {"skips_one", "faulty: its hook left 1 of the 6 samples of output 0 unwritten, the first at "
                  "(1, 1)"},
    {"skips_measurement", "faulty: its hook left 1 of the 1 samples of its measurements unwritten"},
    {"writes_input", "faulty: its hook wrote to in0, first at (1, 0)"},
    {"overruns", "faulty: its hook wrote past the end of output 0"},
    {"underruns", "faulty: its hook wrote before the start of output 0"},
    {"overruns_scratch", "faulty: its hook wrote past the end of its scratch"},
};

START_TEST(names_each_defect_and_recovers)
{
    for (int i = 0; i < 2 * COUNT(planted); i++) {
        vxg_image *input = IMAGE(i % 2 ? VXG_F32 : VXG_I16, "3x2", 1, 2, 3, 4, 5, 6);
        vxg_filter *last = build(planted[i / 2].defect, input);
        assert_fails(vxg_update(last), VXG_ERROR_ARGUMENT, planted[i / 2].words);
        assert_values(input, 1, 2, 3, 4, 5, 6);
        assert_values(updated_output(build("none", input)), 2, 3, 4, 5, 6, 7);
    }
}
END_TEST

START_TEST(sees_an_output_that_is_only_added_to)
{
    vxg_filter *last = build("adds_to_output", IMAGE(VXG_F32, "2", 1, 2));
    assert_fails(vxg_update(last), VXG_ERROR_ARGUMENT, "2 of the 2 samples of output 0 unwritten");
}
END_TEST

START_TEST(accepts_an_output_that_looks_like_the_pattern)
{
    const int16_t first = (int16_t)0xA5A5, second = 0x5A5A;
    vxg_image *input = IMAGE(VXG_I16, "3", first - 1, second - 1, 7);
    assert_values(updated_output(build("none", input)), first, second, 8);
}
END_TEST

START_TEST(blames_a_fault_on_its_kernel)
{
    vxg_filter *last = build("faults", IMAGE(VXG_F32, "2", 1, 2));
    assert_fails(vxg_update(last), VXG_ERROR_DEVICE_LOST, "faulty: the kernel add_one");
}
END_TEST

START_TEST(is_off_by_default_and_can_be_switched)
{
    ck_assert(unsetenv("VOXGRAFT_CHECK") == 0);
    register_faulty(NULL);
    vxg_image *input = IMAGE(VXG_F32, "2", 1, 2);
    assert_values(RUN("faulty allocates", input), 2, 3);
    assert_ok(vxg_context_set(test_context(NULL), VXG_OPTION_CHECK, 1));
    assert_fails(TRY_RUN("faulty allocates", input), VXG_ERROR_ARGUMENT, "cudaMalloc");
    assert_fails(TRY_RUN("faulty overruns", input), VXG_ERROR_ARGUMENT, "past the end");
    vxg_cu_report_allocation("cudaMalloc"); /* outside a hook, it is the program's own business */
    assert_values(RUN("faulty", input), 2, 3);
}
END_TEST

START_TEST(leaves_transfers_and_allocations_as_they_are)
{
    vxg_filter *last = build("none", IMAGE(VXG_F32, "2", 1, 2));
    vxg_pipeline *pipeline = pipeline_of(last);
    assert_ok(vxg_update(last));
    ck_assert_int_eq(vxg_pipeline_count(pipeline, VXG_UPLOADS), 1);
    ck_assert_int_eq(vxg_pipeline_count(pipeline, VXG_DOWNLOADS), 0);
    for (int i = 0; vxg_filter_at(pipeline, i); i++)
        assert_ok(vxg_modified(vxg_filter_at(pipeline, i)));
    assert_ok(vxg_update(last));
    ck_assert_int_eq(vxg_pipeline_count(pipeline, VXG_LAUNCHES), 2);
    ck_assert_int_eq(vxg_pipeline_count(pipeline, VXG_DEVICE_ALLOCATIONS), 0);
}
END_TEST

TESTS(checking)
{
    ADD_FOR_DEVICES(names_each_defect_and_recovers);
    ADD_FOR_DEVICES(sees_an_output_that_is_only_added_to);
    ADD_FOR_DEVICES(accepts_an_output_that_looks_like_the_pattern);
    ADD_ON("sim cuda", blames_a_fault_on_its_kernel, 1);
    ADD_FOR_DEVICES(is_off_by_default_and_can_be_switched);
    ADD_ON("sim cuda", leaves_transfers_and_allocations_as_they_are, 1);
}
