/* Jobs that exceed a limit run in pieces, within it, and give the same bits. */
#include "memory/context.h"
#include "streaming/budget.h"

#include <voxgraft/file.h>

#include <dirent.h>
#include <stdio.h>
#include <stdlib.h>

enum { VOLUME = 16 * 16 * 256 * 4, LIMIT = VOLUME / 4 };

static vxg_image *volume(uint64_t seed)
{
    return random_image(shape_info(VXG_F32, "16x16x256"), seed);
}

static const char *saved(vxg_image *image, const char *name)
{
    const char *path = test_path(name);
    assert_ok(vxg_file_write(path, vxg_image_info(image), vxg_image_read(image, VXG_ANY_TYPE), 0));
    return path;
}

static int files_in_the_folder(void)
{
    struct dirent **entries = NULL;
    int count = scandir(test_path("."), &entries, NULL, NULL);
    for (int i = 0; i < count; i++)
        free(entries[i]);
    free((void *)entries);
    return count - 2;
}

static const char *const streams[] = {
    "mean radius=1 ! mean radius=1",
    ("mean radius=1 name=a ! flip flip_axes=0,0,1 ! " REGRID " ! subtract in1=@a"),
    "mean radius=1 ! permute_axes order=2,0,1",
    "mean radius=1 ! rescale_intensity",
    "detail variance=1",
    "mean radius=1 ! maximum_projection projection_dimension=2",
};

START_TEST(files_stream_within_the_limit)
{
    vxg_image *source = volume(1);
    const char *in = saved(source, "in.mha"), *out = test_path("out.mha");
    int64_t limit = 5 * LIMIT / 2;
    set_limit(limit);
    vxg_filter *write = BUILD(formatted("read %s ! %s ! write %s", in, streams[_i], out));
    assert_ok(vxg_update(write));
    ck_assert_int_le(peak_of(write), limit);
    ck_assert(explains(write, " pieces of "));
    assert_close(image_in(out), whole_result(streams[_i], source), 0);
    assert_ok(vxg_update(write));
    ck_assert_int_eq(counted(write, VXG_FILTERS_RUN), 0);
}
END_TEST

START_TEST(each_voxel_goes_up_and_down_once)
{
    vxg_image *source = volume(1), *wanted = whole_result(streams[0], source);
    vxg_filter *last = BUILD(streams[0], source);
    vxg_image *bound = bind_new_image(last, wanted);
    if (_i) {
        assert_ok(vxg_image_lock(source, test_context(NULL)));
        assert_ok(vxg_image_lock(bound, test_context(NULL)));
    }
    set_limit(VOLUME);
    for (int run = 0; run < 2; run++) {
        assert_ok(vxg_image_modified(source));
        assert_ok(vxg_update(last));
        ck_assert(explains(last, "overlapped"));
        ck_assert_int_eq(counted(last, VXG_UPLOADED_BYTES), VOLUME);
        ck_assert_int_eq(counted(last, VXG_DOWNLOADED_BYTES), VOLUME);
        ck_assert_int_eq(counted(last, VXG_PEAK_HOST_BYTES), 0);
        ck_assert_ptr_eq(vxg_output(last, 0), bound);
        assert_same(bound, wanted);
    }
}
END_TEST

START_TEST(a_full_card_needs_no_limit)
{
    vxg_image *source = volume(1), *wanted = whole_result(streams[0], source);
    assert_ok(context_simulate(test_context(NULL), SIM_CAPACITY, LIMIT));
    assert_same(RUN(streams[0], source), wanted);
}
END_TEST

START_TEST(sinks_share_their_pieces)
{
    vxg_image *source = volume(1), *mean = whole_result("mean radius=1", source);
    const char *first = test_path("first.mha"), *second = test_path("second.nii");
    set_limit(4 * LIMIT);
    vxg_filter *last = BUILD(formatted("mean radius=1 name=a ! write %s , @a ! flip "
                                       "flip_axes=0,0,1 ! write %s , @a ! minimum_maximum",
                                       first, second),
                             source);
    assert_ok(vxg_update_all(pipeline_of(last), 0, NULL));
    ck_assert(explains(last, " and write and write, "));
    assert_same(image_in(first), mean);
    assert_close(image_in(second), whole_result("flip flip_axes=0,0,1", mean), 0);
    set_limit(0);
    ck_assert(updated_measurement(last, "maximum") ==
              updated_measurement(BUILD("minimum_maximum", mean), "maximum"));
}
END_TEST

START_TEST(a_file_may_replace_its_own_source)
{
    vxg_image *source = volume(1);
    const char *path = saved(source, (const char *[]){"a.mha", "a.mhd", "a.nii.gz"}[_i]);
    int files = files_in_the_folder();
    set_limit(2 * LIMIT);
    assert_ok(TRY_RUN(formatted("read %s ! %s ! write %s", path, streams[1], path)));
    assert_close(image_in(path), whole_result(streams[1], source), 0);
    ck_assert_int_eq(files_in_the_folder(), files);
}
END_TEST

START_TEST(a_region_streams_too)
{
    const int64_t index[] = {1, 2, 30}, size[] = {14, 13, 200};
    vxg_image *source = volume(1),
              *wanted = region_of(whole_result(streams[0], source), index, size);
    vxg_filter *last = BUILD(streams[0], source);
    vxg_image *bound = bind_new_image(last, wanted);
    set_limit(LIMIT);
    assert_ok(vxg_update_region(last, index, size));
    assert_same(bound, wanted);
}
END_TEST

/* ---- Filters that need more than a slab ---- */

START_TEST(whole_lines_are_cut_along_another_axis)
{
    const char *text = "mean radius=1 ! recursive_gaussian sigma=2 direction=2";
    vxg_image *source = volume(1), *wanted = whole_result(text, source);
    vxg_filter *last = BUILD(text, source);
    vxg_image *bound = bind_new_image(last, wanted);
    set_limit(VOLUME);
    assert_ok(vxg_update(last));
    ck_assert(explains(last, "along axis 1"));
    assert_same(bound, wanted);
}
END_TEST

START_TEST(slices_that_are_too_large_are_cut_across)
{
    vxg_image *source = random_image(shape_info(VXG_F32, "16x1024x4"), 1);
    vxg_image *wanted = whole_result(streams[0], source);
    const char *out = test_path("out.mha");
    vxg_filter *last =
        BUILD(on_device() ? formatted("%s ! write %s", streams[0], out) : streams[0], source);
    vxg_image *bound = on_device() ? NULL : bind_new_image(last, wanted);
    set_limit(LIMIT);
    assert_ok(vxg_update(last));
    ck_assert(explains(last, "along axis 1"));
    assert_same(bound ? bound : image_in(out), wanted);
}
END_TEST

START_TEST(what_cannot_fit_is_refused_before_any_work)
{
    set_limit(VOLUME + LIMIT);
    vxg_filter *last =
        BUILD(formatted("mean radius=1 ! reverse ! mean radius=1 ! write %s", test_path("out.mha")),
              volume(1));
    assert_fails(vxg_update(last), VXG_ERROR_MEMORY,
                 formatted("reverse: out of %s memory: it needs %d bytes",
                           on_device() ? "device" : "host", 2 * VOLUME));
    ck_assert_int_eq(counted(last, VXG_FILTERS_RUN), 0);
    ck_assert_int_eq(files_in_the_folder(), 0);
    set_limit(2 * VOLUME + LIMIT);
    assert_ok(vxg_update(last));
}
END_TEST

START_TEST(what_needs_whole_images_falls_back_to_the_host)
{
    const char *text = formatted("mean radius=1 name=before ! %s name=whole ! mean radius=1",
                                 _i ? "repeat count=2" : "reverse");
    vxg_image *source = volume(1), *wanted = whole_result(text, source);
    set_limit(LIMIT);
    set_option(VXG_OPTION_HOST_FALLBACK, 1);
    vxg_filter *last = BUILD(text, source);
    assert_same(updated_output(last), wanted);
    ck_assert(explains(last, "on the host, because of "));
    ck_assert_str_eq(vxg_filter_device(named(last, "before")), test_device());
    ck_assert_str_eq(vxg_filter_device(named(last, "whole")), "cpu");
    ck_assert_str_eq(vxg_filter_device(last), test_device());

    set_limit(0);
    assert_ok(vxg_modified(named(last, "before")));
    assert_ok(vxg_update(last));
    ck_assert_str_eq(vxg_filter_device(named(last, "whole")), _i ? "cpu" : test_device());
}
END_TEST

START_TEST(the_device_stores_what_the_host_cannot)
{
    vxg_image *source = volume(1);
    const char *in = saved(source, "in.mha"), *out = test_path("out.mha");
    set_option(VXG_OPTION_MEMORY, LIMIT);
    vxg_filter *write = BUILD(formatted("read %s ! reverse ! write %s", in, out));
    assert_ok(vxg_update(write));
    ck_assert_int_le(counted(write, VXG_PEAK_HOST_BYTES), LIMIT);
    assert_same(image_in(out), whole_result("reverse", source));
}
END_TEST

static vxg_status request_the_piece(vxg_job *job)
{
    return vxg_job_request_around(job, 0, NULL);
}

static vxg_status copy_with_much_scratch(vxg_job *job)
{
    const vxg_view *piece = vxg_job_in_place(job, 0, 0, VXG_F32);
    if (piece)
        vxg_job_scratch(job, VXG_F32, 20 * piece->samples);
    return vxg_job_status(job);
}

START_TEST(pieces_shrink_when_scratch_is_refused)
{
    vxg_image *source = volume(1);
    vxg_filter *in = BUILD(REGRID, source);
    vxg_filter *last = append(in, TOY(.generate_input_requested_region = request_the_piece,
                                      .generate_data = copy_with_much_scratch,
                                      .gpu_generate_data = copy_with_much_scratch));
    vxg_image *bound = bind_new_image(last, source);
    set_limit(_i ? 4 * VOLUME : LIMIT);
    assert_ok(vxg_update(last));
    assert_same(bound, source);

    set_limit(VOLUME / 256 * 20);
    assert_ok(vxg_modified(last));
    assert_fails(vxg_update(last), VXG_ERROR_MEMORY, "toy: out of ");
}
END_TEST

START_TEST(back_projection_streams_over_views_and_slabs)
{
    const char *text = (const char *[]){
        "fdk geometry=orbit:views=96 size=24,16,96 displaced_detector=0",
        "@in0 ! fdk geometry=orbit:views=96 in1=@b displaced_detector=0 name=last , constant "
        "size=24,16,96 origin=-12,-8,-48 constant=1 name=b , @last ! shift_scale",
        "back_projection geometry=orbit:views=96 size=24,16,96",
        "back_projection geometry=orbit:views=96 size=8 method=joseph"}[_i];
    vxg_info stack = shape_info(VXG_F32, "32x16x96");
    stack.spacing[0] = 6, stack.origin[0] = -93, stack.origin[1] = -7.5;
    vxg_image *source = random_image_between(stack, 1, 0, 1), *wanted = whole_result(text, source);
    vxg_filter *last = BUILD(text, source);
    vxg_image *bound = bind_new_image(last, wanted);
    set_limit(120000);
    assert_ok(vxg_update(last));
    ck_assert(_i == 3 ? explains(last, "back_projection") : explains(last, " pieces of "));
    assert_close(bound, wanted, 1e-3);
}
END_TEST

/* ---- Ending early ---- */

typedef struct watcher {
    vxg_pipeline *pipeline;
    double cancel_at, reached;
    int reports;
} watcher;

static void watch(void *user, double fraction)
{
    watcher *self = user;
    ck_assert(fraction > self->reached && fraction <= 1);
    self->reached = fraction;
    self->reports++;
    if (fraction >= self->cancel_at)
        vxg_cancel(self->pipeline);
}

START_TEST(a_cancelled_run_leaves_no_file_and_can_be_repeated)
{
    vxg_image *source = volume(1);
    const char *out = test_path("out.mha");
    set_limit(LIMIT);
    vxg_filter *write = BUILD(formatted("%s ! write %s", streams[0], out), source);
    watcher seen = {.pipeline = pipeline_of(write), .cancel_at = 0.5};
    assert_ok(vxg_set_progress(seen.pipeline, watch, &seen));
    assert_fails(vxg_update(write), VXG_ERROR_CANCELLED, "cancelled");
    ck_assert(seen.reached < 0.75);
    ck_assert_int_eq(files_in_the_folder(), 0);

    seen = (watcher){.cancel_at = 2};
    assert_ok(vxg_update(write));
    ck_assert(seen.reached == 1 && seen.reports > 8);
    assert_same(image_in(out), whole_result(streams[0], source));
}
END_TEST

START_TEST(any_call_to_the_device_may_fail_between_pieces)
{
    const char *text = "mean radius=1", *out = test_path("out.mha");
    vxg_image *source = random_image(shape_info(VXG_F32, "32x32x20"), 1);
    vxg_image *wanted = whole_result(text, source);
    vxg_context *context = test_context(NULL);
    vxg_filter *mean = BUILD(text, source), *last = mean;
    vxg_image *bound = _i ? bind_new_image(mean, wanted) : NULL;
    if (bound) {
        assert_ok(vxg_image_lock(source, context));
        assert_ok(vxg_image_lock(bound, context));
    } else {
        last = vxg_add(pipeline_of(mean), "write", mean);
        vxg_set_text(last, "path", out);
    }
    set_limit(150000);
    int failures = 0;
    for (int call = 1, quiet = 0; quiet < 8; call++) {
        remove(out);
        if (bound)
            memset(vxg_image_edit(bound, VXG_F32), 0, vxg_info_bytes(vxg_image_info(bound)));
        assert_ok(vxg_modified(mean));
        set_option(VXG_OPTION_SIM_FAIL_CALL, call);
        vxg_status status = vxg_update(last);
        set_option(VXG_OPTION_SIM_FAIL_CALL, 0);
        quiet = status == VXG_OK ? quiet + 1 : 0;
        if (status != VXG_OK) {
            failures++;
            ck_assert_ptr_nonnull(strstr(vxg_last_error(), "simulated"));
            vxg_context_trim(context);
            ck_assert_int_eq(bytes_held(), 0);
            ck_assert_int_le(files_in_the_folder(), 1);
            assert_ok(vxg_update(last));
        }
        ck_assert(explains(mean, "overlapped"));
        assert_same(bound ? bound : image_in(out), wanted);
        vxg_context_trim(context);
    }
    ck_assert_int_gt(failures, 20);
}
END_TEST

START_TEST(branches_around_flips_cost_linear_time)
{
    enum { LEVELS = 30, SLICES = 32 };
    const char *text = "shift_scale name=a0";
    for (int i = 0; i < LEVELS; i++)
        text =
            formatted("%s ! flip 0,0,1 ! " REGRID " ! maximum in1=@a%d name=a%d", text, i, i + 1);
    vxg_image *source = random_image(shape_info(VXG_F32, "32x32x32"), 1),
              *wanted = whole_result(text, source);
    set_limit(160 << 10);
    vxg_filter *last = BUILD(text, source);
    bind_new_image(last, wanted);
    assert_same(updated_output(last), wanted);
    ck_assert(explains(last, "pieces"));
    ck_assert_int_le(counted(last, VXG_FILTERS_RUN), SLICES * 2 * (3 * LEVELS + 1));
}
END_TEST

TESTS(pieces)
{
    ADD_ON("cpu sim cuda", files_stream_within_the_limit, COUNT(streams));
    ADD_ON("sim cuda", each_voxel_goes_up_and_down_once, 2);
    ADD_ON("sim", a_full_card_needs_no_limit, 1);
    ADD_FOR_DEVICES(sinks_share_their_pieces);
    ADD_ON("cpu", a_file_may_replace_its_own_source, 3);
    ADD_FOR_DEVICES(a_region_streams_too);
    ADD_FOR_DEVICES(whole_lines_are_cut_along_another_axis);
    ADD_FOR_DEVICES(slices_that_are_too_large_are_cut_across);
    ADD_FOR_DEVICES(what_cannot_fit_is_refused_before_any_work);
    ADD_ON("sim cuda", what_needs_whole_images_falls_back_to_the_host, 2);
    ADD_ON("sim", the_device_stores_what_the_host_cannot, 1);
    ADD_ON("cpu sim cuda", pieces_shrink_when_scratch_is_refused, 2);
    ADD_ON("cpu sim cuda", back_projection_streams_over_views_and_slabs, 4);
    ADD_FOR_DEVICES(a_cancelled_run_leaves_no_file_and_can_be_repeated);
    ADD_ON("sim", any_call_to_the_device_may_fail_between_pieces, 2);
    ADD_FOR_DEVICES(branches_around_flips_cost_linear_time);
}
