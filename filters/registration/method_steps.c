#include "registration/method_steps.h"

#include <stdlib.h>
#include <string.h>

static const vxg_object_type settings_type = {
    .struct_size = sizeof(vxg_object_type), .name = "settings", .free_data = free};

const vxg_parameter SETTINGS[] = {{"settings", VXG_OBJECT, .object_type = &settings_type}, {0}};

typedef struct request {
    steps_builder *build;
    const void *data;
    bool *lacks_memory; /* for a failure that neither the job nor its pipeline would remember */
} request;

static vxg_filter *note_lack_of_memory(vxg_job *job)
{
    const request *asked = settings_of(job);
    if (asked)
        *asked->lacks_memory = true;
    return NULL;
}

static vxg_status set_settings(vxg_filter *step, const void *settings, size_t size)
{
    void *copy = malloc(size);
    if (!copy)
        return vxg_fail(VXG_ERROR_MEMORY, "out of host memory");
    vxg_object *object = vxg_object_new(&settings_type, memcpy(copy, settings, size));
    vxg_status status = object ? vxg_set_object(step, "settings", object) : vxg_last_status();
    vxg_object_unref(object);
    return status;
}

vxg_filter *add_step_with(vxg_job *job, const vxg_filter_type *type, const void *settings,
                          size_t size, vxg_filter *input)
{
    vxg_filter *step = vxg_add_type(vxg_job_pipeline(job), type, input);
    return !step || set_settings(step, settings, size) == VXG_OK ? step : note_lack_of_memory(job);
}

const void *settings_of(vxg_job *job)
{
    return vxg_object_data(vxg_job_object(job, "settings"), &settings_type);
}

vxg_filter *add_image(vxg_job *job, vxg_image *image)
{
    return image ? vxg_add_image(vxg_job_pipeline(job), image) : NULL;
}

vxg_filter *add_samples(vxg_job *job, vxg_info info, const void *samples)
{
    vxg_image *image = vxg_image_new(&info);
    void *copy = image && samples ? vxg_image_edit(image, VXG_ANY_TYPE) : NULL;
    if (copy)
        memcpy(copy, samples, vxg_info_bytes(vxg_image_info(image)));
    vxg_filter *source =
        image && (copy || !samples) ? add_image(job, image) : note_lack_of_memory(job);
    vxg_image_unref(image);
    return source;
}

static vxg_status pass_on(vxg_job *job)
{
    vxg_job_in_place(job, 0, 0, VXG_ANY_TYPE);
    return vxg_job_status(job);
}

vxg_filter *add_download(vxg_job *job, vxg_filter *from, int output)
{
    static const vxg_filter_type download = {PRIVATE_STEP("download", 1, 1),
                                             .generate_data = pass_on};
    vxg_filter *step = vxg_add_type(vxg_job_pipeline(job), &download, NULL);
    vxg_connect(step, 0, from, output);
    return step;
}

static vxg_status build_steps(vxg_job *job)
{
    const request *asked = settings_of(job);
    vxg_filter *results[MOST_RESULTS] = {0};
    vxg_status status = asked ? asked->build(job, asked->data, results) : vxg_job_status(job);
    for (int i = 0; status == VXG_OK && i < MOST_RESULTS; i++)
        status = vxg_graft(job, i, results[results[i] ? i : 0], 0);
    return status;
}

static void report_progress(void *job, double fraction)
{
    vxg_job_progress(job, fraction);
}

vxg_filter *lasting_filter(vxg_pipeline *inner, const vxg_filter_type *type)
{
    vxg_filter *found = NULL;
    for (int i = 0; (found = vxg_filter_at(inner, i)); i++)
        if (strcmp(vxg_filter_type_of(found)->name, type->name) == 0)
            return found;
    return vxg_add_type(inner, type, NULL);
}

vxg_status compute_steps(vxg_job *job, steps_builder *build, const void *data, int count,
                         vxg_image **images)
{
    static const vxg_filter_type steps_type = {PRIVATE_STEP("steps", 0, MOST_RESULTS),
                                               .parameters = SETTINGS,
                                               .generate_pipeline = build_steps};
    vxg_pipeline *inner = vxg_job_pipeline(job);
    if (!inner)
        return vxg_job_status(job);
    vxg_filter *steps = lasting_filter(inner, &steps_type);
    vxg_set_progress(inner, report_progress, job);
    bool lacks_memory = false;
    vxg_status status =
        set_settings(steps, &(request){build, data, &lacks_memory}, sizeof(request));
    if (status == VXG_OK)
        status = vxg_update(steps);
    if (lacks_memory)
        status = vxg_fail(VXG_ERROR_MEMORY, "out of host memory");
    vxg_set_progress(inner, NULL, NULL);
    release_images(count, images);
    for (int i = 0; status == VXG_OK && i < count; i++)
        images[i] = vxg_image_ref(vxg_output(steps, i));
    return status == VXG_OK ? vxg_job_status(job) : status;
}

void release_images(int count, vxg_image **images)
{
    for (int i = 0; i < count; i++) {
        vxg_image_unref(images[i]);
        images[i] = NULL;
    }
}
