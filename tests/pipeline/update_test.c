/* What an update runs, for which region, and what it tells on the way. */
#include "pipeline/toys.h"

#include <math.h>

static int64_t filters_run_by(vxg_filter *last)
{
    assert_ok(vxg_update(last));
    return counted(last, VXG_FILTERS_RUN);
}

START_TEST(only_what_has_changed_runs)
{
    vxg_image *source = IMAGE(VXG_F32, "2", 1, 2);
    vxg_filter *last =
        BUILD("increment name=first ! reverse name=kept ! increment ! shift_scale", source);
    assert_ok(vxg_keep(named(last, "kept"), true));
    ck_assert_int_eq(filters_run_by(last), 4);
    ck_assert_int_eq(filters_run_by(last), 0);
    assert_ok(vxg_set_real(last, "scale", 1));
    assert_ok(vxg_set_image(named(last, "in0"), source));
    assert_ok(vxg_connect(named(last, "kept"), 0, named(last, "first"), 0));
    ck_assert_int_eq(filters_run_by(last), 0);

    assert_ok(vxg_set_real(last, "scale", 2));
    ck_assert_int_eq(filters_run_by(last), 2);
    assert_values(vxg_output(last, 0), 8, 6);
    assert_ok(vxg_modified(named(last, "kept")));
    ck_assert_int_eq(filters_run_by(last), 4);
    assert_ok(vxg_image_modified(source));
    ck_assert_int_eq(filters_run_by(last), 4);
}
END_TEST

START_TEST(a_file_is_read_once_until_it_changes)
{
    const char *write = formatted("write %s", test_path("in.mha"));
    assert_ok(TRY_RUN(write, IMAGE(VXG_F32, "2", 1, 2)));
    vxg_filter *last = BUILD(formatted("read %s ! increment", test_path("in.mha")));
    ck_assert_int_eq(filters_run_by(last), 2);
    assert_ok(vxg_modified(last));
    ck_assert_int_eq(filters_run_by(last), 1);
    assert_values(vxg_output(last, 0), 2, 3);
    assert_ok(TRY_RUN(write, IMAGE(VXG_F32, "3", 4, 5, 6)));
    assert_values(updated_output(last), 5, 6, 7);
}
END_TEST

START_TEST(several_sinks_share_their_work)
{
    vxg_filter *last =
        BUILD("increment name=shared ! increment name=left , @shared ! reverse name=right , "
              "@shared ! increment",
              IMAGE(VXG_F32, "2", 1, 2));
    vxg_filter *sinks[] = {named(last, "left"), named(last, "right")};
    assert_ok(vxg_update_all(pipeline_of(last), _i ? 0 : 2, sinks));
    ck_assert_int_eq(counted(last, VXG_FILTERS_RUN), 3 + _i);
    assert_values(vxg_output(sinks[0], 0), 3, 4);
    assert_values(vxg_output(sinks[1], 0), 3, 2);
    ck_assert_int_eq(vxg_output(last, 0) != NULL, _i);
}
END_TEST

START_TEST(information_needs_no_computing)
{
    vxg_filter *last =
        BUILD("draw_shepp_logan size=90000,80000,7000 ! forward_difference_gradient");
    const vxg_info *info = vxg_output_info(last, 0);
    ck_assert(info && info->components == 3 && info->size[1] == 80000);
    ck_assert_int_eq(vxg_context_count(test_context(NULL), VXG_FILTERS_RUN), 0);
}
END_TEST

START_TEST(a_region_of_an_image_beyond_any_memory_is_computed_alone)
{
    /* The skull's edge crosses the region, beyond the reach of a 32-bit index. */
    vxg_filter *last = BUILD("draw_shepp_logan size=20000000001,11 scale=8e9 ! gradient_magnitude");
    int64_t edge = (int64_t)(8e9 * 0.69 * sqrt(1 - pow(0.25 / 0.9, 2)));
    assert_ok(vxg_update_region(last, (int64_t[]){10000000000 + edge - 1, 5}, (int64_t[]){4, 1}));
    ck_assert(vxg_image_info(vxg_output(last, 0))->origin[0] == (double)edge - 1);
    ck_assert_int_lt(bytes_held(), 1 << 20);
    assert_values(vxg_output(last, 0), 0, 1, 1, 0);
}
END_TEST

START_TEST(a_filter_that_needs_whole_images_still_gives_a_region)
{
    vxg_filter *last = BUILD("split name=both ! reverse ! subtract in1=@both.1",
                             random_image(shape_info(VXG_F32, "5x4x3"), 1));
    assert_region_agrees(last, ((int64_t[]){1, 1, 1}), ((int64_t[]){3, 2, 2}));
}
END_TEST

START_TEST(a_region_must_lie_inside)
{
    vxg_filter *last = BUILD("increment", IMAGE(VXG_F32, "3", 1, 2, 3));
    static const int64_t regions[][2] = {
        {-1, 2}, {0, 0}, {2, 2}, {3, 1}, {INT64_MAX, INT64_MAX}, {1, INT64_MAX}};
    for (int i = 0; i < COUNT(regions); i++)
        assert_fails(vxg_update_region(last, &regions[i][0], &regions[i][1]), VXG_ERROR_ARGUMENT,
                     "does not lie within");
    assert_values(updated_output(last), 2, 3, 4);
}
END_TEST

START_TEST(a_started_update_is_awaited_later)
{
    vxg_filter *lasts[] = {BUILD("increment", IMAGE(VXG_F32, "1", 1)),
                           BUILD("gauge ! increment", IMAGE(VXG_F32, "1", 5))};
    for (int i = 0; i < 2; i++)
        assert_ok(vxg_start(pipeline_of(lasts[i]), 0, NULL));
    assert_ok(vxg_wait(pipeline_of(lasts[1])));
    assert_values(vxg_output(lasts[1], 0), 7);
    assert_values(vxg_output(lasts[0], 0), 2);
    assert_ok(vxg_wait(pipeline_of(lasts[0])));

    /* One that is never awaited ends with its pipeline. */
    assert_ok(vxg_modified(lasts[0]));
    assert_ok(vxg_start(pipeline_of(lasts[0]), 0, NULL));
}
END_TEST

START_TEST(the_wait_reports_what_failed_after_the_start)
{
    vxg_filter *last = BUILD("increment", IMAGE(VXG_F32, "1", 1));
    assert_ok(vxg_start(pipeline_of(last), 0, NULL));
    assert_ok(vxg_context_set(test_context(NULL), VXG_OPTION_SIM_FAIL_CALL, 1));
    ck_assert_ptr_null(vxg_output(last, 0));
    assert_fails(vxg_wait(pipeline_of(last)), VXG_ERROR_DEVICE, "a wait");
    assert_values(updated_output(last), 2);
}
END_TEST

START_TEST(a_pipeline_may_run_on_the_callers_stream)
{
    vxg_filter *last = BUILD("increment", IMAGE(VXG_F32, "1", 1));
    assert_ok(vxg_start(pipeline_of(last), 0, NULL));
    assert_ok(vxg_set_stream(pipeline_of(last), NULL));
    assert_values(vxg_output(last, 0), 2);
    assert_ok(vxg_set_image(named(last, "in0"), IMAGE(VXG_F32, "1", 7)));
    assert_values(updated_output(last), 8);
}
END_TEST

typedef struct watcher {
    vxg_filter *last;
    int reports;
    double fraction;
} watcher;

static void watch(void *user, double fraction)
{
    watcher *self = user;
    ck_assert(fraction > self->fraction && fraction <= 1);
    self->fraction = fraction;
    self->reports++;
    if (fraction < 1) {
        assert_fails(vxg_update(self->last), VXG_ERROR_ARGUMENT, "in the middle of an update");
        assert_fails(vxg_set_real(self->last, "shift", 9), VXG_ERROR_ARGUMENT, "in the middle");
    }
}

START_TEST(progress_rises_to_one)
{
    watcher user = {
        .last = BUILD("gauge name=level ! repeat ! reverse ! shift_scale scale=@level.first",
                      IMAGE(VXG_F32, "2", 1, 2))};
    assert_ok(vxg_set_progress(pipeline_of(user.last), watch, &user));
    assert_values(updated_output(user.last), 18, 14);
    ck_assert(user.fraction == 1 && user.reports > 3);
}
END_TEST

START_TEST(a_parameter_follows_a_measurement_until_it_is_set)
{
    vxg_image *source = IMAGE(VXG_F32, "2", 3, 5);
    vxg_filter *last = BUILD("increment name=a ! compare in1=@in1 name=far , "
                             "@a ! shift_scale scale=@far.maximum_absolute",
                             source, IMAGE(VXG_F32, "2", 4, 4));
    assert_values(updated_output(last), 8, 12);
    ck_assert_int_eq(counted(last, VXG_FILTERS_RUN), 3);
    ck_assert_int_eq(filters_run_by(last), 0);
    ((float *)vxg_image_edit(source, VXG_F32))[1] = 6;
    assert_values(updated_output(last), 12, 21);
    ck_assert(!vxg_is_sink(named(last, "far")));

    assert_ok(vxg_set_real(last, "scale", 1));
    ((float *)vxg_image_edit(source, VXG_F32))[1] = 7;
    assert_values(updated_output(last), 4, 8);
    ck_assert(vxg_is_sink(named(last, "far")));
}
END_TEST

START_TEST(a_measured_value_is_checked_like_any_other)
{
    vxg_filter *last =
        BUILD("gauge name=level ! repeat count=@level.first", IMAGE(VXG_F32, "1", -4));
    assert_fails(vxg_update(last), VXG_ERROR_ARGUMENT, "repeat: count=-4");
    assert_ok(vxg_set_image(named(last, "in0"), IMAGE(VXG_F32, "1", 1)));
    assert_values(updated_output(last), 6);
}
END_TEST

START_TEST(measurements_are_read_by_name)
{
    double value = 0;
    vxg_filter *last = BUILD("gauge", IMAGE(VXG_F32, "1", 3));
    assert_fails(vxg_measurement(last, "first", &value), VXG_ERROR_ARGUMENT, "not been measured");
    ck_assert(updated_measurement(last, "first") == 3);
    assert_fails(vxg_measurement(last, "frist", &value), VXG_ERROR_ARGUMENT, "nearest is first");
}
END_TEST

START_TEST(a_measurement_returns_with_any_update_that_computes_it)
{
    double value = 0;
    vxg_filter *last = BUILD("subtract in1=@in1 ! gauge name=level ! increment",
                             IMAGE(VXG_F32, "1", 3), IMAGE(VXG_U8, "1", 1));
    assert_fails(vxg_update(named(last, "level")), VXG_ERROR_MISMATCH, "cast one");
    assert_ok(vxg_set_image(named(last, "in1"), IMAGE(VXG_F32, "1", 1)));
    assert_ok(vxg_update(last));
    assert_ok(vxg_measurement(named(last, "level"), "first", &value));
    ck_assert(value == 2);
}
END_TEST

START_TEST(a_failed_update_leaves_no_outdated_result)
{
    double value = 0;
    vxg_filter *last = BUILD("subtract in1=@in1 ! gauge name=kept ! increment",
                             IMAGE(VXG_F32, "1", 3), IMAGE(VXG_F32, "1", 1));
    assert_ok(vxg_keep(named(last, "kept"), true));
    assert_ok(vxg_update(last));
    assert_ok(vxg_set_image(named(last, "in1"), IMAGE(VXG_U8, "1", 1)));
    assert_fails(vxg_update(last), VXG_ERROR_MISMATCH, "cast one");
    ck_assert(!vxg_output(last, 0) && !vxg_output(named(last, "kept"), 0));
    assert_fails(vxg_measurement(named(last, "kept"), "first", &value), VXG_ERROR_ARGUMENT,
                 "measured");
}
END_TEST

TESTS(update)
{
    ADD_FOR_DEVICES(only_what_has_changed_runs);
    ADD_FOR_DEVICES(a_file_is_read_once_until_it_changes);
    ADD_ON("cpu sim cuda", several_sinks_share_their_work, 2);
    ADD(information_needs_no_computing);
    ADD_FOR_DEVICES(a_region_of_an_image_beyond_any_memory_is_computed_alone);
    ADD_FOR_DEVICES(a_filter_that_needs_whole_images_still_gives_a_region);
    ADD(a_region_must_lie_inside);
    ADD_FOR_DEVICES(a_started_update_is_awaited_later);
    ADD_ON("sim", the_wait_reports_what_failed_after_the_start, 1);
    ADD_FOR_DEVICES(a_pipeline_may_run_on_the_callers_stream);
    ADD_FOR_DEVICES(progress_rises_to_one);
    ADD_FOR_DEVICES(a_parameter_follows_a_measurement_until_it_is_set);
    ADD(a_measured_value_is_checked_like_any_other);
    ADD(measurements_are_read_by_name);
    ADD(a_measurement_returns_with_any_update_that_computes_it);
    ADD(a_failed_update_leaves_no_outdated_result);
}
