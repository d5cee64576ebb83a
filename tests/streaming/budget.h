/* Limits on the running test's context. */
#ifndef TESTS_STREAMING_BUDGET_H
#define TESTS_STREAMING_BUDGET_H

#include "pipeline/toys.h"

#include <string.h>

/* After a flip or a permutation, so that branches meet on one grid. */
#define REGRID "change_information output_origin=0 output_direction=1,0,0,0,1,0,0,0,1"

static inline void set_option(vxg_option option, int64_t value)
{
    assert_ok(vxg_context_set(test_context(NULL), option, value));
}

/* On the memory in which filters run. Their scratch grows with the threads. */
static inline void set_limit(int64_t bytes)
{
    set_option(VXG_OPTION_THREADS, 2);
    set_option(on_device() ? VXG_OPTION_DEVICE_MEMORY : VXG_OPTION_MEMORY, bytes);
}

static inline int64_t peak_of(const vxg_filter *built)
{
    return counted(built, on_device() ? VXG_PEAK_DEVICE_BYTES : VXG_PEAK_HOST_BYTES);
}

static inline bool explains(const vxg_filter *built, const char *words)
{
    return strstr(vxg_explain(pipeline_of(built)), words) != NULL;
}

/* A copy in the test's own memory, which counts against no limit. */
static inline vxg_image *unlimited_copy(vxg_image *image)
{
    return image_of_samples(*vxg_image_info(image), vxg_image_read(image, VXG_ANY_TYPE));
}

/* Output 0 of the last filter of a text, computed in one piece on a context of its own. */
static inline vxg_image *whole_result(const char *text, vxg_image *source)
{
    vxg_context *context = vxg_context_new(test_device());
    vxg_pipeline *pipeline = vxg_pipeline_new(context);
    vxg_set_name(vxg_add_image(pipeline, unlimited_copy(source)), "in0");
    vxg_parse(pipeline, *text == '@' ? text : formatted("@in0 ! %s", text));
    int last = 0;
    while (vxg_filter_at(pipeline, last + 1))
        last++;
    assert_ok(vxg_update(vxg_filter_at(pipeline, last)));
    vxg_image *result = unlimited_copy(vxg_output(vxg_filter_at(pipeline, last), 0));
    vxg_pipeline_free(pipeline);
    vxg_context_free(context);
    return result;
}

static inline vxg_image *bind_new_image(vxg_filter *filter, const vxg_image *like)
{
    vxg_image *bound = owned_image(vxg_image_new(vxg_image_info(like)));
    assert_ok(vxg_bind_output(filter, 0, bound));
    return bound;
}

static inline vxg_image *image_in(const char *path)
{
    vxg_context *context = vxg_context_new("cpu");
    vxg_pipeline *pipeline = vxg_pipeline_new(context);
    vxg_filter *read = vxg_add(pipeline, "read", NULL);
    vxg_set_text(read, "path", path);
    vxg_image *image = updated_output(read);
    vxg_pipeline_free(pipeline);
    vxg_context_free(context);
    return image;
}

#endif
