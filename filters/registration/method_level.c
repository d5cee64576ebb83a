#include "registration/method_level.h"

#include <math.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <voxgraft/loop.h>

/* The pairs that L-BFGS keeps for a B-spline or a field, whose vectors are long. */
enum { FEW_PAIRS = 5 };

static bool is_metric(const vxg_filter_type *type)
{
    bool has_value = false;
    for (const char *const *name = type->measurements; name && *name; name++)
        has_value |= strcmp(*name, "value") == 0;
    return has_value && type->inputs + type->optional_inputs >= 3 && type->outputs > 0;
}

/* What the metric's words leave unset. */
static void offer(vxg_filter *metric, const char *words, const char *name, double value)
{
    for (const vxg_parameter *each = vxg_filter_type_of(metric)->parameters; each && each->name;
         each++)
        if (strcmp(each->name, name) == 0 && !strstr(words, name))
            vxg_set_real(metric, name, value);
}

static void offer_range(vxg_filter *metric, const char *words, const char *minimum,
                        const char *maximum, const pyramid *of)
{
    offer(metric, words, minimum, of->scale ? 0 : of->lowest);
    offer(metric, words, maximum, of->scale ? (of->highest - of->lowest) * of->scale : of->highest);
}

static vxg_status parse_metric(vxg_pipeline *inner, const char *words)
{
    const size_t size = strlen(words) + sizeof "_metric";
    const int length = (int)strcspn(words, " ");
    char *longer = malloc(size);
    if (!longer)
        return vxg_fail(VXG_ERROR_MEMORY, "out of host memory");
    snprintf(longer, size, "%.*s_metric", length, words);
    const bool is_short = vxg_filter_type_find(longer) != NULL;
    snprintf(longer, size, "%.*s_metric%s", length, words, words + length);
    vxg_status status = vxg_parse(inner, is_short ? longer : words);
    free(longer);
    return status == VXG_OK ? VXG_OK : vxg_fail(status, "metric: %s", vxg_last_error());
}

/* NULL, with a message, if the words name no metric. */
static vxg_filter *add_metric(vxg_job *job, const level_plan *plan, vxg_filter *samples,
                              vxg_filter *warp)
{
    vxg_pipeline *inner = vxg_job_pipeline(job);
    int count = 0;
    while (vxg_filter_at(inner, count))
        count++;
    if (parse_metric(inner, plan->metric) != VXG_OK)
        return NULL;
    vxg_filter *metric = vxg_filter_at(inner, count);
    if (!metric || vxg_filter_at(inner, count + 1) || !is_metric(vxg_filter_type_of(metric))) {
        vxg_fail(VXG_ERROR_ARGUMENT,
                 "metric=\"%s\" must be one filter with three inputs and an output, which measures "
                 "`value`",
                 plan->metric);
        return NULL;
    }
    vxg_connect(metric, 0, samples, SAMPLED_VALUES);
    vxg_connect(metric, 1, warp, SAMPLED_VALUES);
    vxg_connect(metric, 2, warp, SAMPLED_WEIGHTS);
    offer_range(metric, plan->metric, "fixed_minimum", "fixed_maximum", plan->motion.fixed);
    offer_range(metric, plan->metric, "moving_minimum", "moving_maximum", plan->motion.moving);
    return metric;
}

/* What does not depend on the parameters. */
typedef struct level_images {
    vxg_filter *samples, *moving;
} level_images;

static level_images add_images(vxg_job *job, const level_plan *plan)
{
    const pyramid *fixed = plan->motion.fixed;
    vxg_filter *level = add_level(job, fixed, plan->sigma, plan->may_shrink);
    vxg_filter *samples = add_sampling(job, fixed, level, &plan->cells, plan->seed);
    return (level_images){samples,
                          add_level(job, plan->motion.moving, plan->sigma, plan->may_shrink)};
}

/* Gives the derivative, or NULL. */
static vxg_filter *add_evaluation(vxg_job *job, const level_plan *plan, level_images images,
                                  vxg_filter *parameters, vxg_filter **metric)
{
    vxg_filter *warp = add_warp(job, &plan->motion, parameters, images.samples, images.moving);
    *metric = warp ? add_metric(job, plan, images.samples, warp) : NULL;
    return *metric ? add_derivative(job, &plan->motion, parameters, images.samples, warp, *metric)
                   : NULL;
}

static vxg_status check_value(double value)
{
    return isfinite(value) ? VXG_OK
                           : vxg_fail(VXG_ERROR_ARGUMENT,
                                      "the images do not overlap, or the metric is not finite");
}

/* ---- Evaluating ---- */

static vxg_status build_evaluation(vxg_job *job, const void *data, vxg_filter **results)
{
    const level_plan *plan = data;
    vxg_filter *metric = NULL, *parameters = add_parameters(job, &plan->motion);
    vxg_filter *derivative = add_evaluation(job, plan, add_images(job, plan), parameters, &metric);
    if (!derivative)
        return vxg_last_status();
    results[0] = add_download(job, add_value_of(job, metric), 0);
    results[1] = add_download(job, derivative, 0);
    return vxg_job_status(job);
}

vxg_status evaluate_level(vxg_job *job, const level_plan *plan, double *value,
                          vxg_image **derivative)
{
    vxg_image *made[2] = {0};
    vxg_status status = compute_steps(job, build_evaluation, plan, 2, made);
    if (status == VXG_OK) {
        const double *found = vxg_image_read(made[0], VXG_F64);
        status = found ? check_value(*value = *found) : vxg_last_status();
    }
    vxg_image_unref(made[0]);
    *derivative = made[1];
    return status;
}

vxg_status fail_as_constant(void)
{
    return vxg_fail(VXG_ERROR_ARGUMENT, "the images overlap only where one is constant");
}

vxg_status correlate_level(vxg_job *job, level_plan plan, double *square)
{
    vxg_image *derivative = NULL;
    double value = 0;
    plan.metric = "correlation";
    const vxg_status status = evaluate_level(job, &plan, &value, &derivative);
    vxg_image_unref(derivative);
    *square = -value;
    return status == VXG_OK && value == 0 ? fail_as_constant() : status;
}

/* ---- Optimising ---- */

static vxg_status build_loop(vxg_job *job, const void *data, vxg_filter **results)
{
    const level_plan *plan = data;
    const int64_t count = vxg_transform_parameters(plan->motion.transform, NULL);
    optimiser_settings settings = plan->optimiser;
    settings.memory = count <= MOST_SHIFTS ? MOST_PAIRS : FEW_PAIRS;
    find_shifts(&plan->motion, settings.shifts);
    const level_images images = add_images(job, plan);

    /* The last iteration measures where the last step has led. */
    vxg_loop *loop = vxg_job_loop(job, settings.iterations + 1);
    vxg_filter *parameters = vxg_loop_variable(loop, add_parameters(job, &plan->motion));
    vxg_filter *state = vxg_loop_variable(loop, add_first_state(job, &settings, count));
    vxg_filter *metric = NULL, *derivative = add_evaluation(job, plan, images, parameters, &metric);
    if (!derivative)
        return vxg_last_status();
    vxg_filter *step = add_optimiser(job, &settings, parameters, state, metric, derivative);
    vxg_loop_next(loop, parameters, step, 0);
    vxg_loop_next(loop, state, step, 1);
    vxg_loop_until(loop, step, "step", settings.least_step);
    vxg_loop_report(loop, step, "metric");
    vxg_filter *last = vxg_loop_end(loop);

    vxg_filter *scalars = vxg_add(vxg_job_pipeline(job), "region_of_interest", NULL);
    vxg_connect(scalars, 0, last, 1);
    vxg_set_integer(scalars, "size", OPTIMISER_SCALARS + settings.iterations + 1);
    results[0] = add_download(job, scalars, 0);
    results[1] =
        vxg_transform_stages(plan->motion.transform)->image ? last : add_download(job, last, 0);
    return vxg_job_status(job);
}

vxg_status add_to_course(metric_course *course, int64_t count, const double *values)
{
    void *items = realloc(course->items, (size_t)(course->rows + count) * sizeof *course->items);
    if (!items)
        return vxg_fail(VXG_ERROR_MEMORY, "out of host memory");
    course->items = items;
    for (int64_t i = 0; i < count; i++)
        course->items[course->rows++] =
            (struct course_row){course->stage, course->level, values[i]};
    course->level++;
    return VXG_OK;
}

static vxg_status extend_course(metric_course *course, const double *state)
{
    const optimiser_scalars *last = (const optimiser_scalars *)state;
    const vxg_status status =
        add_to_course(course, (int64_t)last->iteration, state + OPTIMISER_SCALARS);
    return status == VXG_OK ? check_value(last->value) : status;
}

vxg_object *optimise_level(vxg_job *job, const level_plan *plan, metric_course *course)
{
    vxg_image *made[2] = {0};
    const double *state = compute_steps(job, build_loop, plan, 2, made) == VXG_OK
                              ? vxg_image_read(made[0], VXG_F64)
                              : NULL;
    vxg_object *found = state && extend_course(course, state) == VXG_OK
                            ? transform_with(&plan->motion, made[1])
                            : NULL;
    release_images(2, made);
    return found;
}

vxg_status give_course(vxg_job *job, const metric_course *course, bool has_stages)
{
    const vxg_view *stage = has_stages ? vxg_job_column(job, "stage", VXG_I64, course->rows) : NULL;
    const vxg_view *level = vxg_job_column(job, "level", VXG_I64, course->rows);
    const vxg_view *value = vxg_job_column(job, "value", VXG_F64, course->rows);
    for (int64_t row = 0; level && value && row < course->rows; row++) {
        if (stage)
            ((int64_t *)stage->write)[row] = course->items[row].stage;
        ((int64_t *)level->write)[row] = course->items[row].level;
        ((double *)value->write)[row] = course->items[row].metric;
    }
    return vxg_job_status(job);
}
