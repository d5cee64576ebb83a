/* A measurement that feeds an expression stays on the device. */
#include "memory/context.h"
#include "pipeline/toys.h"

#include <string.h>
#include <unistd.h>

static device_functions watched;
static vxg_status (*real_wait)(device *, device_stream *);
static vxg_status (*real_download)(device *, device_stream *, void *, const void *, size_t, bool);
static int stops;

static vxg_status counting_wait(device *self, device_stream *stream)
{
    stops++;
    return real_wait(self, stream);
}

static vxg_status counting_download(device *self, device_stream *stream, void *to, const void *from,
                                    size_t bytes, bool is_locked)
{
    stops++;
    return real_download(self, stream, to, from, bytes, is_locked);
}

/* How often the host waits for the device, or reads from it, until all the work is queued. */
static int stops_in_queueing(vxg_pipeline *pipeline, vxg_filter *last)
{
    device *used = test_context(NULL)->device;
    const device_functions *real = used->functions;
    watched = *real;
    real_wait = real->wait;
    real_download = real->download;
    watched.wait = counting_wait;
    watched.download = counting_download;
    used->functions = &watched;
    stops = 0;
    assert_ok(vxg_start(pipeline, 1, &last));
    used->functions = real;
    assert_ok(vxg_wait(pipeline));
    return stops;
}

#define MEASURED "statistics name=s , @in0 ! "

static const struct {
    const char *text;
    bool stops;
} chains[] = {
    {"rescale_intensity ! square", false},
    {"otsu_threshold name=o , @in0 ! binary_threshold @o.threshold upper_threshold=inf", false},
    {"histogram_matching in1=@in0", false},
    {MEASURED "shift_scale shift=@s.mean scale=@s.maximum ! gradient_magnitude", false},
    {MEASURED "divide constant=@s.maximum", false},
    {MEASURED "mean radius=@s.maximum", true},
    {"statistics name=s , constant size=2 origin=@s.minimum", true},
    {"normalize", false},
    {"convolution in1=@in0 normalize=1", false},
};

START_TEST(only_what_shapes_the_plan_goes_through_the_host)
{
    assert_ok(vxg_context_set(test_context(NULL), VXG_OPTION_CHECK, 0));
    vxg_image *source = IMAGE(VXG_F32, "4", 0, 1, 0.5, -0.5);
    vxg_filter *last = BUILD(chains[_i].text, source);
    for (int frame = 0; frame < 2; frame++) {
        ((float *)vxg_image_edit(source, VXG_F32))[2] -= (float)frame * 2;
        ck_assert_int_eq(stops_in_queueing(pipeline_of(last), last) > 0, chains[_i].stops);
        assert_same(vxg_output(last, 0), RUN_ON("cpu", chains[_i].text, source));
    }
    ck_assert_int_eq(counted(last, VXG_COMPILATIONS) + counted(last, VXG_DEVICE_ALLOCATIONS), 0);
    assert_ok(vxg_update(last));
    ck_assert_int_eq(counted(last, VXG_FILTERS_RUN), 0);
}
END_TEST

START_TEST(the_follower_still_fuses)
{
    vxg_filter *last = BUILD(chains[0].text, IMAGE(VXG_F32, "2", 1, 2));
    assert_values(updated_output(last), 0, 255 * 255);
    ck_assert(strstr(vxg_explain(pipeline_of(last)), "rescale_intensity + square"));
}
END_TEST

START_TEST(a_parameter_may_turn_to_another_measurement)
{
    vxg_filter *last = BUILD(MEASURED "shift_scale shift=@s.minimum", IMAGE(VXG_F32, "2", 1, 2));
    assert_values(updated_output(last), 2, 3);
    assert_ok(vxg_set_measured(last, "shift", named(last, "s"), "maximum"));
    assert_values(updated_output(last), 3, 4);
}
END_TEST

/* The two processors would differ in the last bits. */
START_TEST(the_host_takes_the_logarithm_of_a_measurement)
{
    vxg_filter *source = BUILD(MEASURED "cast f32", IMAGE(VXG_F32, "2", 1, 100));
    static const vxg_parameter parameters[] = {{"top", VXG_REAL, .initial = "1"}, {0}};
    vxg_filter *last =
        append(source, TOY(.parameters = parameters, .expression = "a / log10(top)"));
    vxg_set_measured(last, "top", named(source, "s"), "maximum");
    ck_assert_int_gt(stops_in_queueing(pipeline_of(source), last), 0);
    assert_values(vxg_output(last, 0), 0.5, 50);
}
END_TEST

START_TEST(a_refused_value_fails_the_update_and_writes_nothing)
{
    static const struct {
        const char *text, *words;
        double refused;
    } cases[] = {{"binary_threshold @s.maximum", "\"f\": lower_threshold=300 is above", 300},
                 {"divide constant=@s.maximum", "\"f\": constant=0 is no divisor", 0},
                 {"invert_intensity @s.maximum", "\"f\": maximum=inf", __builtin_inf()}};
    vxg_image *bad = IMAGE(VXG_F32, "1", cases[_i].refused);
    const char *path = test_path("out.mha");
    vxg_filter *last = BUILD(formatted(MEASURED "%s name=f ! write %s", cases[_i].text, path), bad);
    for (int attempt = 0; attempt < 2; attempt++) {
        assert_fails(vxg_update(named(last, "f")), VXG_ERROR_ARGUMENT, cases[_i].words);
        ck_assert_ptr_null(vxg_output(named(last, "f"), 0));
        assert_fails(vxg_update(last), VXG_ERROR_ARGUMENT, cases[_i].words);
        ck_assert_int_ne(access(path, F_OK), 0);
    }
    assert_ok(vxg_set_image(named(last, "in0"), IMAGE(VXG_F32, "1", 5)));
    assert_ok(vxg_update(last));
    assert_values(RUN(formatted("read %s", path)), _i < 2);
}
END_TEST

START_TEST(a_refused_value_is_refused_when_set_by_hand_too)
{
    vxg_filter *last = BUILD(MEASURED "binary_threshold @s.maximum", IMAGE(VXG_F32, "1", 300));
    assert_fails(vxg_update(last), VXG_ERROR_ARGUMENT, "above");
    assert_ok(vxg_set_real(last, "lower_threshold", 300));
    assert_fails(vxg_update(last), VXG_ERROR_ARGUMENT, "above");
}
END_TEST

START_TEST(a_widened_source_is_not_stored_for_a_measurement)
{
    vxg_filter *last =
        BUILD("cast f32 name=wide ! statistics name=s , @wide ! shift_scale shift=@s.mean",
              IMAGE(VXG_U8, "3", 1, 2, 6));
    assert_values(updated_output(last), 4, 5, 9);
    ck_assert_ptr_null(strstr(vxg_explain(pipeline_of(last)), "cast ->"));
    int64_t compilations = vxg_context_count(test_context(NULL), VXG_COMPILATIONS);
    assert_ok(vxg_set_real(last, "scale", 2));
    assert_values(updated_output(last), 8, 10, 18);
    ck_assert_int_eq(vxg_context_count(test_context(NULL), VXG_COMPILATIONS), compilations);
}
END_TEST

TESTS(following)
{
    ADD_ON("sim cuda", only_what_shapes_the_plan_goes_through_the_host, COUNT(chains));
    ADD_FOR_DEVICES(a_parameter_may_turn_to_another_measurement);
    ADD_FOR_DEVICES(the_follower_still_fuses);
    ADD_ON("sim cuda", the_host_takes_the_logarithm_of_a_measurement, 1);
    ADD_ON("cpu sim cuda", a_refused_value_fails_the_update_and_writes_nothing, 3);
    ADD_FOR_DEVICES(a_refused_value_is_refused_when_set_by_hand_too);
    ADD_FOR_DEVICES(a_widened_source_is_not_stored_for_a_measurement);
}
