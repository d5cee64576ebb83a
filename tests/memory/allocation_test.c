/* The promises to allocate once, and to reuse what is dead. */
#include "pipeline/toys.h"

#include <pthread.h>

enum { FRAME_BYTES = 16 * 8 * sizeof(float) };

static vxg_image *frame(uint64_t seed)
{
    return random_image(shape_info(VXG_F32, "16x8"), seed);
}

static void update_anew(vxg_filter *built)
{
    assert_ok(vxg_modified(vxg_filter_at(pipeline_of(built), 0)));
    assert_ok(vxg_update_all(pipeline_of(built), 0, NULL));
}

static const char *const busy_texts[] = {
    "discrete_gaussian variance=1 ! reverse ! host_increment ! increment",
    "discrete_gaussian variance=50 ! reverse",
    "split name=both ! subtract in1=@both.1 , @both ! reverse ! compare in1=@in0",
    "gauge name=level ! reverse ! shift_scale shift=@level.first",
    "triple , @in0 ! reverse ! compare in1=@in0 name=far , @in0 ! shift_scale shift=@far.rmse",
    "triple ! repeat count=4",
};

START_TEST(only_the_first_update_allocates)
{
    vxg_filter *last = BUILD(busy_texts[_i], frame(1));
    update_anew(last);
    ck_assert_int_gt(allocations(last), 0);
    for (int round = 0; round < 8; round++) {
        update_anew(last);
        ck_assert_int_gt(counted(last, VXG_FILTERS_RUN), 1);
        ck_assert_int_eq(allocations(last), 0);
    }
}
END_TEST

START_TEST(a_source_that_is_needed_late_takes_no_memory_from_earlier_steps)
{
    vxg_filter *last = BUILD(_i ? "reverse ! reverse name=left , draw_shepp_logan size=16,8 "
                                  "origin=0 name=right , @left ! subtract in1=@right"
                                : "reverse ! reverse ! subtract in1=@in1",
                             frame(1), frame(2));
    assert_ok(vxg_update(last));
    assert_ok(vxg_modified(named(last, "in0")));
    assert_ok(vxg_update(last));
    ck_assert_int_eq(allocations(last), 0);
}
END_TEST

START_TEST(asking_for_information_frees_nothing)
{
    vxg_filter *last = BUILD("reverse ! reverse ! reverse", frame(1));
    update_anew(last);
    for (int i = 0; i < 10; i++)
        ck_assert(vxg_output_info(last, 0));
    update_anew(last);
    ck_assert_int_eq(allocations(last), 0);
}
END_TEST

START_TEST(a_new_source_or_value_needs_no_plan_or_allocation)
{
    vxg_filter *last = BUILD("discrete_gaussian variance=1 ! shift_scale", frame(0));
    assert_ok(vxg_update(last));
    ck_assert_int_gt(counted(last, VXG_PLANS), 0);
    for (int number = 1; number < 6; number++) {
        assert_ok(vxg_set_image(named(last, "in0"), frame((uint64_t)number)));
        assert_ok(vxg_set_real(last, "shift", number));
        assert_ok(vxg_update(last));
        ck_assert_int_eq(
            allocations(last) + counted(last, VXG_PLANS) + counted(last, VXG_COMPILATIONS), 0);
        assert_same(vxg_output(last, 0),
                    RUN_ON("cpu", formatted("discrete_gaussian ! shift_scale shift=%d", number),
                           frame((uint64_t)number)));
    }
}
END_TEST

START_TEST(holding_k_results_stops_allocating_after_k_plus_one)
{
    int held_count = _i + 1;
    vxg_image *held[3] = {NULL};
    vxg_filter *last = BUILD("reverse", frame(1));
    for (int round = 0; round < 12; round++) {
        update_anew(last);
        ck_assert_int_eq(allocations(last) > 0, round <= held_count);
        vxg_image_unref(held[round % held_count]);
        held[round % held_count] = vxg_image_ref(vxg_output(last, 0));
    }
    for (int i = 0; i < held_count; i++)
        vxg_image_unref(held[i]);
}
END_TEST

/* The source counts on a device. On the host it is the caller's. */
START_TEST(ten_filters_in_a_row_hold_three_volumes)
{
    static const struct {
        const char *filter;
        int volumes;
    } rows[] = {{"reverse", 3}, {"increment", 2}, {"shift_scale shift=1", 2}};
    const char *text = rows[_i].filter;
    for (int i = 1; i < 10; i++)
        text = formatted("%s ! %s", text, rows[_i].filter);
    assert_ok(vxg_context_set(test_context(NULL), VXG_OPTION_FUSION, 0));
    vxg_image *source = frame(1);
    vxg_filter *last = BUILD(text, source);
    update_anew(last);
    ck_assert_int_eq(counted(last, VXG_FILTERS_RUN), 10);
    ck_assert_int_eq(counted(last, on_device() ? VXG_PEAK_DEVICE_BYTES : VXG_PEAK_HOST_BYTES),
                     (rows[_i].volumes - !on_device()) * FRAME_BYTES);
    assert_same(source, frame(1));
}
END_TEST

START_TEST(work_in_place_spares_what_others_still_need)
{
    vxg_filter *last = BUILD("increment name=shared ! increment name=kept ! increment ! "
                             "subtract in1=@shared",
                             IMAGE(VXG_F32, "2", 1, 5));
    assert_ok(vxg_keep(named(last, "kept"), true));
    assert_values(updated_output(last), 2, 2);
    assert_values(vxg_output(named(last, "kept"), 0), 3, 7);
    ck_assert_ptr_null(vxg_output(named(last, "shared"), 0));
    assert_fails(vxg_last_status(), VXG_ERROR_ARGUMENT, "vxg_keep");
}
END_TEST

START_TEST(a_result_stays_while_other_filters_run)
{
    vxg_filter *last = BUILD("increment name=first ! increment", IMAGE(VXG_F32, "2", 1, 5));
    assert_ok(vxg_update(named(last, "first")));
    assert_ok(vxg_update(last));
    ck_assert_int_eq(counted(last, VXG_FILTERS_RUN), 1);
    assert_values(vxg_output(named(last, "first"), 0), 2, 6);
}
END_TEST

START_TEST(idle_memory_is_given_back_on_request)
{
    vxg_filter *last = BUILD("reverse ! reverse ! reverse", frame(1));
    update_anew(last);
    int64_t before = bytes_held();
    vxg_context_trim(test_context(NULL));
    ck_assert_int_eq(before - bytes_held(), FRAME_BYTES);
    assert_same(vxg_output(last, 0), RUN_ON("cpu", "reverse", frame(1)));
}
END_TEST

START_TEST(memory_for_shapes_that_are_gone_ages_out)
{
    vxg_filter *last = BUILD("reverse ! reverse", frame(1));
    for (int width = 100; width < 160; width++) {
        assert_ok(vxg_set_image(named(last, "in0"),
                                random_image(shape_info(VXG_F32, formatted("%d", width)), 1)));
        assert_ok(vxg_update(last));
    }
    ck_assert_int_le(bytes_held(), 6 * 3 * 160 * sizeof(float));
}
END_TEST

START_TEST(pipelines_of_one_context_do_not_take_each_others_memory)
{
    vxg_filter *lasts[] = {BUILD("reverse ! reverse", frame(1)),
                           BUILD("reverse ! reverse", frame(2))};
    for (int round = 0; round < 6; round++) {
        update_anew(lasts[round % 2]);
        ck_assert_int_eq(allocations(lasts[round % 2]) > 0, round < 2);
    }
}
END_TEST

typedef struct worker {
    pthread_t thread;
    vxg_context *context;
    vxg_image *shared;
    int shift, right_answers;
} worker;

enum { WORKERS = 4, ROUNDS = 30 };

static void *work(void *data)
{
    worker *self = data;
    for (int round = 0; round < ROUNDS; round++) {
        vxg_pipeline *pipeline = vxg_pipeline_new(self->context);
        vxg_filter *shifted =
            vxg_add(pipeline, "shift_scale", vxg_add_image(pipeline, self->shared));
        vxg_set_real(shifted, "shift", self->shift);
        vxg_filter *last = vxg_add(pipeline, round % 2 ? "host_increment" : "increment", shifted);
        const float *got = vxg_update(last) ? NULL : vxg_image_read(vxg_output(last, 0), VXG_F32);
        self->right_answers += got && got[0] == (float)self->shift + 2 && got[3] == got[0] + 3;
        vxg_pipeline_free(pipeline);
        if (round % 8 == 0)
            vxg_context_trim(self->context);
    }
    return NULL;
}

START_TEST(threads_share_a_context_and_a_source)
{
    vxg_image *shared =
        _i ? RUN("increment", IMAGE(VXG_F32, "4", 0, 1, 2, 3)) : IMAGE(VXG_F32, "4", 1, 2, 3, 4);
    worker workers[WORKERS];
    for (int i = 0; i < WORKERS; i++) {
        workers[i] = (worker){.context = test_context(NULL), .shared = shared, .shift = 10 * i};
        ck_assert_int_eq(pthread_create(&workers[i].thread, NULL, work, &workers[i]), 0);
    }
    for (int i = 0; i < WORKERS; i++)
        pthread_join(workers[i].thread, NULL);
    for (int i = 0; i < WORKERS; i++)
        ck_assert_int_eq(workers[i].right_answers, ROUNDS);
}
END_TEST

TESTS(allocation)
{
    ADD_ON("cpu sim cuda", only_the_first_update_allocates, COUNT(busy_texts));
    ADD_ON("cpu sim cuda", a_source_that_is_needed_late_takes_no_memory_from_earlier_steps, 2);
    ADD_FOR_DEVICES(asking_for_information_frees_nothing);
    ADD_FOR_DEVICES(a_new_source_or_value_needs_no_plan_or_allocation);
    ADD_ON("cpu sim cuda", holding_k_results_stops_allocating_after_k_plus_one, 3);
    ADD_ON("cpu sim cuda", ten_filters_in_a_row_hold_three_volumes, 3);
    ADD_FOR_DEVICES(work_in_place_spares_what_others_still_need);
    ADD_FOR_DEVICES(a_result_stays_while_other_filters_run);
    ADD_FOR_DEVICES(idle_memory_is_given_back_on_request);
    ADD_FOR_DEVICES(memory_for_shapes_that_are_gone_ages_out);
    ADD_FOR_DEVICES(pipelines_of_one_context_do_not_take_each_others_memory);
    ADD_ON("cpu sim cuda", threads_share_a_context_and_a_source, 2);
}
