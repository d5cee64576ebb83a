/* A whole registration: the linear stages, the deformable one, and what follows from them. */
#include "registration/deformable.h"
#include "registration/inversion.h"

#include <stdlib.h>

enum { RIGID_STAGE, AFFINE_STAGE, DEFORMABLE_STAGE, STAGES };
enum { RESAMPLED, FIELD, OUTPUTS };

/* The set of the stages, or 0 after a failure. */
static unsigned read_stages(vxg_job *job)
{
    const int count = vxg_job_count(job, "stages");
    int64_t listed[STAGES];
    bool rises =
        count > 0 && count <= STAGES && vxg_job_integers(job, "stages", count, listed) == VXG_OK;
    unsigned stages = 0;
    for (int i = 0; rises && i < count; i++) {
        rises = i == 0 || listed[i] > listed[i - 1];
        stages |= 1U << listed[i];
    }
    if (!rises)
        vxg_fail(VXG_ERROR_ARGUMENT,
                 "stages must be some of rigid, affine and deformable, in that order");
    return rises ? stages : 0;
}

static vxg_status generate_output_information(vxg_job *job)
{
    vxg_info *field = vxg_job_output_info(job, FIELD);
    field->type = VXG_F32;
    field->components = field->dimension;
    vxg_job_output_info(job, RESAMPLED)->type = vxg_job_input_info(job, MOVING)->type;
    vxg_job_set_metadata(job, RESAMPLED, NULL);
    vxg_job_pipeline(job); /* empties it, so that no earlier mask or setting stays */
    return read_stages(job) ? check_registration_inputs(job) : VXG_ERROR_ARGUMENT;
}

/* ---- The linear stages ---- */

static vxg_status copy_course(vxg_filter *from, metric_course *course)
{
    const vxg_column *stages = vxg_column_find(from, "stage", VXG_I64),
                     *numbers = vxg_column_find(from, "level", VXG_I64),
                     *values = vxg_column_find(from, "value", VXG_F64);
    if (!stages || !numbers || !values)
        return vxg_last_status();
    vxg_status status = VXG_OK;
    for (int64_t row = 0; status == VXG_OK && row < values->rows; row++) {
        course->stage = ((const int64_t *)stages->values)[row];
        course->level = ((const int64_t *)numbers->values)[row];
        status = add_to_course(course, 1, (const double *)values->values + row);
    }
    return status;
}

static void report_progress(void *job, double fraction)
{
    vxg_job_progress(job, fraction);
}

static vxg_object *run_linear_stages(vxg_job *job, unsigned stages, metric_course *course)
{
    static const char *const lists[] = {NULL, "rigid", "affine", "rigid,affine"};
    vxg_pipeline *inner = vxg_job_pipeline(job);
    vxg_filter *linear = lasting_filter(inner, vxg_filter_type_find("linear_registration"));
    for (int input = FIXED; input <= MOVING_MASK; input++)
        if (vxg_job_input_info(job, input))
            vxg_connect(linear, input, vxg_job_source(job, input), 0);
    vxg_set_text(linear, "stages", lists[stages]);
    vxg_job_forward(job, "metric", linear, "metric");
    vxg_job_forward(job, "initial_transform", linear, "initial_transform");
    vxg_job_forward(job, "number_of_starts", linear, "number_of_starts");
    vxg_modified(linear);
    vxg_set_progress(inner, report_progress, job);
    const bool is_done = vxg_update(linear) == VXG_OK && copy_course(linear, course) == VXG_OK;
    vxg_set_progress(inner, NULL, NULL);
    return is_done ? vxg_object_ref(vxg_output_object(linear, "transform")) : NULL;
}

/* ---- All stages ---- */

static vxg_object *find_transform(vxg_job *job, metric_course *course)
{
    const unsigned stages = read_stages(job), linear = stages & ~(1U << DEFORMABLE_STAGE);
    const double middle = !linear ? 0 : linear == stages ? 0.8 : 0.2;
    vxg_job_stage(job, 0, middle);
    vxg_object *start = linear ? run_linear_stages(job, linear, course)
                               : vxg_object_ref(vxg_job_object(job, "initial_transform"));
    if (linear == stages || (linear && !start))
        return start;
    course->stage = DEFORMABLE_STAGE;
    course->level = 0;
    vxg_object *bend = find_deformation(job, start, course, middle, 0.8);
    vxg_object *whole = bend && start ? vxg_transform_compose(start, bend) : vxg_object_ref(bend);
    vxg_object_unref(start);
    vxg_object_unref(bend);
    return whole;
}

typedef struct outcome {
    vxg_image *fixed, *moving;
    vxg_object *transform;
} outcome;

static vxg_status build_outputs(vxg_job *job, const void *data, vxg_filter **results)
{
    const outcome *self = data;
    vxg_filter *fixed = add_image(job, self->fixed);
    results[RESAMPLED] = vxg_add(vxg_job_pipeline(job), "resample", add_image(job, self->moving));
    vxg_connect(results[RESAMPLED], 1, fixed, 0);
    results[FIELD] = vxg_add(vxg_job_pipeline(job), "transform_to_displacement_field", fixed);
    vxg_set_integer(results[FIELD], "output_pixel_type", VXG_F32);
    for (int output = 0; output < OUTPUTS; output++)
        vxg_set_object(results[output], "transform", self->transform);
    return vxg_job_status(job);
}

static vxg_status give_results(vxg_job *job, vxg_object *transform, const metric_course *course)
{
    vxg_job_give(job, "transform", vxg_object_ref(transform));
    vxg_job_stage(job, 0.8, 0.9);
    if (vxg_job_give(job, "inverse",
                     find_inverse(job, transform, vxg_job_input_info(job, FIXED))) != VXG_OK)
        return vxg_job_status(job);
    vxg_job_stage(job, 0.9, 1);
    const outcome found = {vxg_job_input_image(job, FIXED), vxg_job_input_image(job, MOVING),
                           transform};
    vxg_image *made[OUTPUTS] = {0};
    vxg_status status = compute_steps(job, build_outputs, &found, OUTPUTS, made);
    for (int output = 0; status == VXG_OK && output < OUTPUTS; output++)
        status = vxg_graft_image(job, output, made[output]);
    release_images(OUTPUTS, made);
    if (status != VXG_OK)
        return status;
    const vxg_view *measurements = vxg_job_measurements(job);
    if (measurements)
        *(double *)measurements->write = course->items[course->rows - 1].metric;
    return give_course(job, course, true);
}

static vxg_status generate_data(vxg_job *job)
{
    metric_course course = {0};
    vxg_object *transform = find_transform(job, &course);
    const vxg_status status = transform ? give_results(job, transform, &course) : vxg_last_status();
    vxg_object_unref(transform);
    free(course.items);
    return status;
}

const vxg_filter_type register_filter = {
    .struct_size = sizeof(vxg_filter_type),
    .name = "register",
    .help = "Brings in1 onto in0, and gives it resampled and the field. in2 and in3 are masks.",
    .inputs = 2,
    .optional_inputs = 2,
    .outputs = OUTPUTS,
    .flags = VXG_MIXED_TYPES | VXG_MIXED_GRIDS | VXG_MAKES_TABLE,
    .dimensions = VXG_BIT(2) | VXG_BIT(3),
    .parameters = PARAMETERS(
        {"stages", VXG_CHOICE, VXG_LIST, "rigid,affine,deformable", "rigid|affine|deformable",
         .help = "Some of these, in this order."},
        {"metric", VXG_CHOICE, VXG_OPTIONAL,
         .range = "mean_squares|correlation|mattes_mutual_information|local_correlation",
         .help = "For all stages. By default each chooses its own."},
        {"initial_transform", VXG_OBJECT, VXG_OPTIONAL, .object_type = &vxg_transform_type,
         .help = "Where to start: a file, or @filter. The result includes it."},
        {"number_of_starts", VXG_INTEGER, 0, "12", "[1, 64]",
         .help = "The rotations and shifts that the first linear stage follows up. With 1, there "
                 "is no search."},
        {"stiffness", VXG_REAL, 0, "1", "[0.01, 1000]",
         .help = "Above 1 the deformation is smoother, and below it follows more detail."},
        {"number_of_iterations", VXG_INTEGER, 0, "10", "[1, 10000]",
         .help = "Of the deformable stage's finest level. Coarser ones take more."}),
    .measurements = (const char *const[]){"metric", NULL},
    .objects = (const vxg_object_output[]){{"transform", &vxg_transform_type},
                                           {"inverse", &vxg_transform_type},
                                           {0}},
    .generate_output_information = generate_output_information,
    .generate_data = generate_data,
    .example = "stages=deformable number_of_iterations=1 in1=@in0 in2=@all in3=@all , @in0 ! "
               "expression 1 name=all",
    .tolerance = 0.2, /* on noise, steps of a set length make much of round-off */
};
