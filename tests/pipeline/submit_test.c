/* Updates that leave their work unfinished. On sim, a missing wait gives NaNs. */
#include "pipeline/toys.h"

static int64_t waits(void)
{
    return vxg_context_count(test_context(NULL), VXG_WAITS);
}

static vxg_image *on_the_device(void)
{
    return RUN("increment", IMAGE(VXG_F32, "2", 0, 1));
}

/* The pipeline is gone on return. */
static vxg_image *submitted(vxg_image *in)
{
    vxg_pipeline *pipeline = vxg_pipeline_new(test_context(NULL));
    vxg_filter *last = vxg_add(pipeline, "increment", vxg_add_image(pipeline, in));
    assert_ok(vxg_submit(last, NULL));
    vxg_image *result = vxg_image_ref(vxg_output(last, 0));
    vxg_pipeline_free(pipeline);
    return result;
}

START_TEST(a_chain_of_submissions_waits_for_nothing_and_reuses_its_memory)
{
    vxg_image *image = submitted(on_the_device());
    int64_t before = waits(), held = bytes_held();
    for (int step = 0; step < 10; step++) {
        vxg_image *next = submitted(image);
        vxg_image_unref(image);
        image = next;
    }
    ck_assert(waits() == before && bytes_held() <= held + 8);
    assert_values(owned_image(image), 12, 13);
}
END_TEST

START_TEST(others_wait_for_what_is_unfinished)
{
    vxg_image *first = submitted(on_the_device()), *second = owned_image(submitted(first));
    if (_i == 0) {
        assert_values(RUN("increment", second), 4, 5);
    } else if (_i == 1) {
        int64_t before = waits();
        assert_ok(vxg_image_wait(second));
        ck_assert_int_eq(waits() - before, on_device());
    } else if (_i == 2) {
        assert_values(RUN("increment", first), 3, 4);
    }
    vxg_image_unref(first); /* whose memory this takes */
    assert_values(RUN("increment", IMAGE(VXG_F32, "2", 7, 8)), 8, 9);
    assert_values(second, 3, 4);
}
END_TEST

START_TEST(a_submission_gives_its_measurements)
{
    vxg_filter *gauge = BUILD("gauge", on_the_device());
    double first = 0;
    assert_ok(vxg_submit(gauge, NULL));
    assert_ok(vxg_measurement(gauge, "first", &first));
    ck_assert(first == 1);
    assert_ok(vxg_modified(gauge));
    assert_values(updated_output(gauge), 2, 3);
    assert_fails(vxg_submit(NULL, NULL), VXG_ERROR_ARGUMENT, "the filter");
}
END_TEST

static void count_release(void *count)
{
    ++*(int *)count;
}

START_TEST(a_released_pipeline_keeps_only_its_plans)
{
    vxg_info info = shape_info(VXG_F32, "2");
    int releases = 0;
    vxg_image *lent = vxg_image_wrap(&info, (float[]){1, 2}, count_release, &releases);
    vxg_filter *last = BUILD("triple", lent), *source = named(last, "in0");
    vxg_image_unref(lent);
    assert_ok(vxg_update(last));
    assert_ok(vxg_pipeline_release(pipeline_of(last)));
    ck_assert(releases == 1 && !vxg_output(last, 0));

    vxg_filter *other = BUILD("triple", IMAGE(VXG_F32, "2", 0, 1));
    assert_ok(vxg_update(other));
    ck_assert_int_eq(allocations(other), 0);
    assert_ok(vxg_set_image(source, IMAGE(VXG_F32, "2", 3, 4)));
    assert_values(updated_output(last), 9, 12);
    ck_assert_int_eq(counted(last, VXG_PLANS), 0);
}
END_TEST

TESTS(submit)
{
    ADD_FOR_DEVICES(a_chain_of_submissions_waits_for_nothing_and_reuses_its_memory);
    ADD_ON("cpu sim cuda", others_wait_for_what_is_unfinished, 4);
    ADD_FOR_DEVICES(a_submission_gives_its_measurements);
    ADD_FOR_DEVICES(a_released_pipeline_keeps_only_its_plans);
}
