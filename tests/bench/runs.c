#include "runs.h"
#include "timing.h"

#include <voxgraft/filter.h>

#include <stdio.h>
#include <string.h>

enum { RUNS = 9, ENOUGH_MILLISECONDS = 500 };

/* The engine copies an input that is still needed before a hook works on it in place. */
static vxg_status copy_input(vxg_job *job)
{
    vxg_job_in_place(job, 0, 0, VXG_ANY_TYPE);
    return VXG_OK;
}

const vxg_filter_type plain_copy = {.struct_size = sizeof(vxg_filter_type),
                                    .name = "plain_copy",
                                    .inputs = 1,
                                    .outputs = 1,
                                    .generate_data = copy_input,
                                    .gpu_generate_data = copy_input};

double time_runs(bool run(void *data), void *data)
{
    double times[RUNS] = {0};
    bool succeeded = run(data);
    int count = 0;
    for (double first = milliseconds(), start = first;
         succeeded && count < RUNS && start - first < ENOUGH_MILLISECONDS; count++) {
        succeeded = run(data);
        times[count] = milliseconds() - start;
        start += times[count];
    }
    return succeeded ? median(times, count) : -1;
}

static bool update_anew(void *pipeline)
{
    for (int i = 0; vxg_filter_at(pipeline, i); i++)
        if (vxg_filter_type_of(vxg_filter_at(pipeline, i))->inputs > 0)
            vxg_modified(vxg_filter_at(pipeline, i));
    return vxg_update_all(pipeline, 0, NULL) == VXG_OK;
}

double time_updates(vxg_pipeline *pipeline)
{
    double time = time_runs(update_anew, pipeline);
    if (time < 0)
        fprintf(stderr, "bench: %s\n", vxg_last_error());
    return time;
}

static vxg_image *image_of(vxg_context *context, const char *text)
{
    vxg_pipeline *pipeline = vxg_pipeline_new(context);
    vxg_parse(pipeline, text);
    vxg_image *image = vxg_update_all(pipeline, 0, NULL) == VXG_OK
                           ? vxg_image_ref(vxg_output(vxg_find(pipeline, "made"), 0))
                           : NULL;
    vxg_pipeline_free(pipeline);
    return image;
}

vxg_image *noise_image(vxg_context *context, const char *size, vxg_type type, int components,
                       double mean, int seed)
{
    char text[256];
    snprintf(text, sizeof text,
             "constant constant=%g size=%s components=%d ! additive_gaussian_noise "
             "standard_deviation=%g seed=%d ! cast %s name=made",
             mean, size, components, mean / 2, seed, vxg_type_name(type));
    return image_of(context, text);
}

vxg_image *blob_image(vxg_context *context, const char *size, int components)
{
    char text[256];
    snprintf(text, sizeof text,
             "constant size=%s components=%d ! additive_gaussian_noise ! discrete_gaussian "
             "variance=16 ! expression a>0.01 output_pixel_type=u8 name=made",
             size, components);
    return image_of(context, text);
}

bool is_named(const char *name, char **words)
{
    while (*words && !strstr(name, *words))
        words++;
    return *words != NULL;
}
