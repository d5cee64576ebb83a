/* The calls that describe a loop. */
#include "loop/loop.h"
#include "pipeline/results.h"

#include <stdlib.h>
#include <string.h>

#define REFUSE(...) vxg_fail(VXG_ERROR_ARGUMENT, __VA_ARGS__)

static vxg_status refuse_open_loop(vxg_job *job)
{
    (void)job;
    return REFUSE("a loop lacks its vxg_loop_end");
}

vxg_loop *vxg_job_loop(vxg_job *job, int64_t most_iterations)
{
    if (!job_allows(job, __func__, BUILDING) ||
        !job_check(job, most_iterations >= 0 ? VXG_OK
                                             : REFUSE("a loop's iterations cannot be negative")))
        return NULL;
    vxg_loop *self = calloc(1, sizeof *self);
    if (!self) {
        job_check(job, error_no_memory());
        return NULL;
    }
    self->own.type = (vxg_filter_type){.struct_size = sizeof(vxg_filter_type),
                                       .name = "loop",
                                       .generate_output_information = refuse_open_loop};
    self->job = job;
    self->most_iterations = most_iterations;
    vxg_filter *marker = pipeline_add_own(job->filter->inner, &self->own);
    if (!marker) {
        job_check(job, vxg_last_status());
        return NULL;
    }
    self->marker = marker;
    return self;
}

/* Whether the loop is open, and the filter is one of its composite's. */
static bool accepts(vxg_loop *self, const char *function, const vxg_filter *filter)
{
    if (self && !self->job)
        REFUSE("%s: the loop has ended", function);
    if (!self || !job_allows(self->job, function, BUILDING) ||
        !job_check(self->job, error_restore(&self->marker->pipeline->sticky_error)))
        return false;
    return job_check(
        self->job, !filter ? error_null(function, "a filter")
                   : filter->pipeline != self->marker->pipeline
                       ? REFUSE("%s: %s belongs to another pipeline", function, filter->type->name)
                       : VXG_OK);
}

static vxg_status status_of(const vxg_loop *self)
{
    return self && self->job ? vxg_job_status(self->job) : VXG_ERROR_ARGUMENT;
}

static vxg_status check_room(int count, int most, const char *things)
{
    return count < most ? VXG_OK : REFUSE("a loop has at most %d %s", most, things);
}

/* The filter's position in the list, or -1. */
static int position_in(vxg_filter *const *list, int count, const vxg_filter *filter)
{
    while (count > 0 && list[count - 1] != filter)
        count--;
    return count - 1;
}

vxg_status loop_add_input(vxg_loop *self, outlet_link from)
{
    TRY(check_room(self->input_count, LOOP_INPUTS, "inputs"));
    if (!(self->sources[self->input_count] = vxg_add_image(self->marker->pipeline, NULL)))
        return vxg_last_status();
    self->inputs[self->input_count++] = from;
    return VXG_OK;
}

vxg_filter *vxg_loop_variable(vxg_loop *loop, vxg_filter *first)
{
    bool is_added =
        accepts(loop, __func__, first) && job_check(loop->job, check_output_number(first, 0)) &&
        job_check(loop->job, check_room(loop->variable_count, LOOP_VARIABLES, "variables")) &&
        job_check(loop->job, loop_add_input(loop, (outlet_link){first, 0}));
    return is_added ? loop->sources[loop->variable_count++] : NULL;
}

vxg_status vxg_loop_next(vxg_loop *loop, vxg_filter *variable, vxg_filter *from, int output)
{
    if (!accepts(loop, __func__, from))
        return status_of(loop);
    int position = position_in(loop->sources, loop->variable_count, variable);
    if (job_check(loop->job, position < 0 ? REFUSE("%s needs a variable of this loop", __func__)
                                          : check_output_number(from, output)) &&
        position >= 0)
        loop->next[position] = (outlet_link){from, output};
    return status_of(loop);
}

static vxg_status refuse_lone_scalar(vxg_job *job)
{
    (void)job;
    return REFUSE("a loop's scalar has a value only inside the loop");
}

/* The loop puts the measurement there itself. */
static const vxg_filter_type scalar_type = {
    .struct_size = sizeof(vxg_filter_type),
    .name = "scalar",
    .parameters = (const vxg_parameter[]){{.name = "first", VXG_REAL}, {0}},
    .measurements = (const char *const[]){"value", NULL},
    .generate_data = refuse_lone_scalar,
};

vxg_filter *vxg_loop_scalar(vxg_loop *loop, double first)
{
    if (!accepts(loop, __func__, loop ? loop->marker : NULL) ||
        !job_check(loop->job, check_room(loop->scalar_count, LOOP_VARIABLES, "scalars")))
        return NULL;
    vxg_filter *scalar = vxg_add_type(loop->marker->pipeline, &scalar_type, NULL);
    return job_check(loop->job, vxg_set_real(scalar, "first", first))
               ? loop->scalars[loop->scalar_count++] = scalar
               : NULL;
}

/* The name must outlast the caller's. */
static bool find_measurement(vxg_loop *self, const char *function, vxg_filter *from,
                             const char *name, measurement_link *found)
{
    int position = 0;
    if (!accepts(self, function, from) ||
        !job_check(self->job, measurement_find(from, name, &position)))
        return false;
    *found = (measurement_link){from, from->type->measurements[position]};
    return true;
}

vxg_status vxg_loop_next_scalar(vxg_loop *loop, vxg_filter *scalar, vxg_filter *from,
                                const char *measurement)
{
    measurement_link next;
    if (!find_measurement(loop, __func__, from, measurement, &next))
        return status_of(loop);
    int position = position_in(loop->scalars, loop->scalar_count, scalar);
    if (position < 0)
        job_check(loop->job, REFUSE("%s needs a scalar of this loop", __func__));
    else
        loop->next_scalars[position] = next;
    return status_of(loop);
}

static vxg_status add_report(vxg_loop *self, measurement_link added)
{
    for (int i = 0; i < self->report_count; i++)
        if (strcmp(self->reports[i].name, added.name) == 0)
            return REFUSE("the loop reports %s already", added.name);
    TRY(check_room(self->report_count, LOOP_REPORTS, "reports"));
    self->reports[self->report_count++] = added;
    return VXG_OK;
}

vxg_status vxg_loop_report(vxg_loop *loop, vxg_filter *from, const char *measurement)
{
    measurement_link added;
    if (find_measurement(loop, __func__, from, measurement, &added))
        job_check(loop->job, add_report(loop, added));
    return status_of(loop);
}

vxg_status vxg_loop_until(vxg_loop *loop, vxg_filter *from, const char *measurement,
                          double tolerance)
{
    measurement_link added;
    if (!find_measurement(loop, __func__, from, measurement, &added) ||
        !job_check(loop->job, loop->has_condition ? REFUSE("a loop has one vxg_loop_until")
                                                  : add_report(loop, added)))
        return status_of(loop);
    memmove(loop->reports + 1, loop->reports, (size_t)(loop->report_count - 1) * sizeof added);
    loop->reports[0] = added;
    loop->has_condition = true;
    loop->tolerance = tolerance;
    return VXG_OK;
}

vxg_status vxg_loop_before_each(vxg_loop *loop, vxg_loop_hook *prepare)
{
    if (accepts(loop, __func__, loop ? loop->marker : NULL) &&
        job_check(loop->job, loop->job->filter->state
                                 ? VXG_OK
                                 : REFUSE("%s needs a filter with private state", __func__))) {
        loop->prepare = prepare;
        loop->state = loop->job->filter->state;
    }
    return status_of(loop);
}

vxg_filter *vxg_loop_end(vxg_loop *loop)
{
    if (!accepts(loop, __func__, loop ? loop->marker : NULL))
        return NULL;
    vxg_job *job = loop->job;
    vxg_filter *made = NULL;
    return job_check(job, loop_close(loop, &made)) ? made : NULL;
}
