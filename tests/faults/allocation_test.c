/* Every allocation and every call to the device fails in turn, from parsing to the written file. */
#include "faults/heap.h"
#include "support/images.h"

#include <dirent.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <unistd.h>

/* Each ends by writing out.mha. */
/* NOLINTBEGIN(bugprone-suspicious-missing-comma): long texts take several lines */
static const char *const texts[] = {
    "read in.mha ! cast f32 ! discrete_gaussian ! gradient_magnitude ! rescale_intensity",
    "read in.mha name=a ! median ! subtract in1=@a ! write out.nrrd compress=1 , @a ! flip 1,0,1",
    "read in.mha ! binary_threshold 100 ! connected_component",
    "read in.mha ! resample output_spacing=0.8 interpolator=bspline ! write out.vtk , read in.mha",
    "read in.mha ! crop 0,0,4 ! add 1 name=a ! write out.mhd , @a ! write out%d.nhdr , @a",
    "read in.mha name=a ! set_metadata k value=v ! set_metadata srow_x value=1 ! write out.nrrd , "
    "@a ! set_metadata b value=c ! copy_metadata in1=@a ! set_metadata d value=e ! remove_metadata "
    "b ! add 1",
    "make_transform euler name=t , write_transform out.mat transform=@t , read in.mha ! add 1",
    "read outset.zarr name=a ! write out.zarr compressor=gzip , @a ! add 1",
#if HAVE_DICOM
    "read in.mha ! crop 0,0,4 name=a ! write out%d.dcm description=d , "
    "@a ! binary_threshold 100 ! write out.dcm segmentation=binary , @a",
#endif
    "read in.mha ! flip 1,0,1 name=a ! preview out.npy size=4 , @a",
    "read in.mha ! change_information output_origin=-4,-3,0 ! fdk geometry=orbit:views=6 size=4",
};
/* NOLINTEND(bugprone-suspicious-missing-comma) */

static vxg_image *read_file(const char *path)
{
    return RUN_ON("cpu", formatted("read %s", path));
}

static vxg_pipeline *build(vxg_context *context, const char *text)
{
    vxg_pipeline *pipeline = vxg_pipeline_new(context);
    if (pipeline && vxg_parse(pipeline, text) == VXG_OK)
        return pipeline;
    vxg_pipeline_free(pipeline);
    return NULL;
}

static void assert_no_temporary_file_is_left(void)
{
    DIR *folder = opendir(".");
    ck_assert_ptr_nonnull(folder);
    for (const struct dirent *entry; (entry = readdir(folder));) {
        const char *name = entry->d_name;
        ck_assert_msg(!strcmp(name, ".") || !strcmp(name, "..") || !strcmp(name, "in.mha") ||
                          (!strncmp(name, "out", 3) && strchr(name, '.') == strrchr(name, '.')),
                      "%s was left", name);
    }
    closedir(folder);
}

typedef void saboteur(vxg_context *context, int64_t number);

static void fail_allocation(vxg_context *context, int64_t number)
{
    (void)context;
    heap_fail(number);
}

static void fail_device_call(vxg_context *context, int64_t number)
{
    assert_ok(vxg_context_set(context, VXG_OPTION_SIM_FAIL_CALL, number));
}

/* Returns whether something failed. The output is complete afterwards. */
static bool run_and_retry(vxg_context *context, const char *text, saboteur *sabotage,
                          int64_t number)
{
    unlink("out.mha");
    sabotage(context, number);
    vxg_pipeline *pipeline = build(context, text);
    vxg_status status = pipeline ? vxg_update_all(pipeline, 0, NULL) : vxg_last_status();
    bool has_failed = status != VXG_OK || heap_has_failed();
    sabotage(context, 0);
    if (status != VXG_OK) {
        ck_assert_msg(strstr(vxg_last_error(), "memory") || strstr(vxg_last_error(), "simulated"),
                      "failure %d says: %s", (int)number, vxg_last_error());
        pipeline = pipeline ? pipeline : build(context, text);
        ck_assert_msg(vxg_update_all(pipeline, 0, NULL) == VXG_OK, "the retry after failure %d: %s",
                      (int)number, vxg_last_error());
    }
    vxg_pipeline_free(pipeline);
    vxg_context_trim(context);
    return has_failed;
}

static void fail_each_in_turn(const char *chain, saboteur *sabotage)
{
    /* Some failures are made up for, so one run that works does not mark the end. */
    enum { QUIET_RUNS = 8 };
    setenv("VOXGRAFT_MODULES", MODULE_FOLDER, 1);
    ck_assert_int_eq(chdir(test_path("")), 0);
    assert_ok(TRY_RUN("write in.mha", random_image(shape_info(VXG_U8, "9x7x6"), 1)));
    if (strstr(chain, "outset.zarr"))
        assert_ok(TRY_RUN("write outset.zarr compressor=gzip", read_file("in.mha")));
    char text[256];
    snprintf(text, sizeof text, "%s ! write out.mha", chain);
    vxg_context *context = vxg_context_new(test_device());
    ck_assert(!run_and_retry(context, text, sabotage, 0));
    vxg_image *wanted = vxg_image_ref(read_file("out.mha"));

    int failures = 0;
    for (int number = 1, quiet = 0; quiet < QUIET_RUNS; number++) {
        free_test_images();
        int64_t before = heap_bytes();
        bool has_failed = run_and_retry(context, text, sabotage, number);
        ck_assert_msg(heap_bytes() <= before, "failure %d leaks %d bytes", number,
                      (int)(heap_bytes() - before));
        ck_assert_int_eq(vxg_context_count(context, VXG_DEVICE_BYTES), 0);
        require_images(read_file("out.mha"), wanted, -1, formatted("failure %d", number));
        assert_no_temporary_file_is_left();
        failures += has_failed;
        quiet = has_failed ? 0 : quiet + 1;
    }
    ck_assert_int_ge(failures, 3);
    vxg_image_unref(wanted);
    vxg_context_free(context);
}

START_TEST(any_host_allocation_may_fail)
{
    fail_each_in_turn(texts[_i], fail_allocation);
}
END_TEST

START_TEST(any_device_call_may_fail)
{
    fail_each_in_turn(texts[_i], fail_device_call);
}
END_TEST

TESTS(allocation)
{
    ADD_ON("cpu", any_host_allocation_may_fail, COUNT(texts));
    ADD_ON("sim cuda", any_host_allocation_may_fail, test_is_full() ? COUNT(texts) : 1);
    ADD_ON("sim", any_device_call_may_fail, COUNT(texts));
}
