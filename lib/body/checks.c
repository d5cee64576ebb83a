#include "body/checks.h"

#include <inttypes.h>
#include <stdarg.h>
#include <stdio.h>
#include <stdlib.h>

void checker_init(vxg_body_checker *self, const body *checked)
{
    self->body = checked;
    self->is_dry = false;
    self->line = 0;
    for (int lane = 0; lane < VXG_BODY_PITCH; lane++) {
        if (checked->real == VXG_F32)
            self->ones.f32[lane] = 1;
        else
            self->ones.f64[lane] = 1;
        self->integer_ones[lane] = 1;
        self->ignored[lane] = 0;
    }
    self->no_image = (vxg_body_image){.voxels = &self->ones};
}

vxg_status checker_report(const body *checked, int line, const char *fault)
{
    return line ? vxg_fail(VXG_ERROR_ARGUMENT, "%s:%d: %s", checked->source.body->file, line, fault)
                : VXG_OK;
}

__attribute__((format(printf, 3, 4))) static bool refuse(vxg_body_checker *self, int line,
                                                         const char *format, ...)
{
    va_list arguments;
    va_start(arguments, format);
    if (!self->line)
        vsnprintf(self->fault, sizeof self->fault, format, arguments);
    va_end(arguments);
    self->line = self->line ? self->line : line;
    return false;
}

static bool is_input(vxg_body_checker *self, unsigned set, int input, int64_t component, int line)
{
    if (input < 0 || input >= VXG_BODY_IMAGES || !self->body->input_components[input])
        return refuse(self, line, "the body reads in%d, which is not connected", input);
    if (!has(set, input))
        return refuse(self, line, "a macro hides that the body reads in%d", input);
    int components = self->body->input_components[input];
    return (component >= 0 && component < components) ||
           refuse(self, line, "the body reads component %" PRId64 " of in%d, which has %d",
                  component, input, components);
}

/* Turns a step of 16 bits for each axis into one in memory. */
static bool decode_step(vxg_body_checker *self, const vxg_body_row *row, int64_t *step, int line)
{
    int64_t rest = *step;
    *step = 0;
    for (int axis = 0; axis < VXG_AXES; axis++) {
        int64_t length = (int16_t)rest, radius = self->body->traversal.radius[axis];
        if (llabs(length) > radius)
            return refuse(self, line,
                          "the body steps %" PRId64 " along axis %d, where its radius is %" PRId64,
                          length, axis, radius);
        *step += length * row->step[axis];
        rest = (rest - length) / 65536;
    }
    return true;
}

static bool is_output(vxg_body_checker *self, bool as_integer, int output, int64_t component,
                      int line)
{
    const body *checked = self->body;
    if (output < 0 || output >= checked->images)
        return refuse(self, line, "the body writes output %d, and there are %d", output,
                      checked->images);
    if (has(checked->written_as_integers, output) != as_integer)
        return refuse(self, line, "a macro hides how the body writes output %d", output);
    int64_t components = checked->output_components[output];
    return (component >= 0 && component < components) ||
           refuse(self, line,
                  "the body writes component %" PRId64 " of output %d, which has %" PRId64,
                  component, output, components);
}

static bool is_total_of_kind(vxg_body_checker *self, vxg_body_access access, int64_t total,
                             int line)
{
    const body *checked = self->body;
    bool is_extreme = total >= 0 && total < VXG_BODY_PARAMETERS;
    vxg_body_access kind = is_extreme && has(checked->minima, (int)total)   ? VXG_BODY_MINIMUM
                           : is_extreme && has(checked->maxima, (int)total) ? VXG_BODY_MAXIMUM
                           : starts_moments(checked, total)                 ? VXG_BODY_MOMENTS
                                                                            : VXG_BODY_SUM;
    return (total >= (kind == VXG_BODY_SUM ? checked->first_sum : 0) && total < checked->totals &&
            kind == access) ||
           refuse(self, line, "the body has no such total of that kind");
}

static void *cell(void *rows, size_t size, int64_t offset)
{
    return (char *)rows + offset * (int64_t)size;
}

void *vxg_body_check(const vxg_body_row *row, vxg_body_access access, int which, int64_t step,
                     int64_t element, int line)
{
    vxg_body_checker *self = row->checker;
    const body *checked = self->body;
    bool as_integer = access == VXG_BODY_IN_INTEGER || access == VXG_BODY_OUT_INTEGER,
         is_real = !self->is_dry;
    size_t size = as_integer ? sizeof(int64_t) : vxg_type_size(checked->real);
    switch (access) {
    case VXG_BODY_IN:
    case VXG_BODY_IN_INTEGER:
        if (is_input(self, as_integer ? checked->read_as_integers : checked->read, which, element,
                     line) &&
            decode_step(self, row, &step, line) && is_real)
            return cell((void *)(as_integer ? row->integers : row->in)[which], size,
                        step + element * row->component_step);
        return as_integer ? (void *)self->integer_ones : &self->ones;
    case VXG_BODY_ANYWHERE:
        return is_input(self, checked->sampled, which, element, line) && is_real
                   ? (void *)&row->images->of[which]
                   : &self->no_image;
    case VXG_BODY_OUT:
    case VXG_BODY_OUT_INTEGER:
        return is_output(self, as_integer, which, element, line) && is_real
                   ? cell(row->out[which], size, element * VXG_BODY_PITCH)
                   : self->ignored;
    case VXG_BODY_STATE:
    case VXG_BODY_KEPT: {
        int most = access == VXG_BODY_KEPT   ? checked->source.kept
                   : checked->source.is_line ? BODY_STATES
                                             : 0;
        if (element < 0 || element >= most)
            is_real = refuse(self, line, "the body has %d of those, and uses number %" PRId64, most,
                             element);
        return is_real ? cell(access == VXG_BODY_KEPT ? row->kept : row->state, size,
                              element * VXG_BODY_PITCH)
                       : self->ignored;
    }
    default:
        return is_total_of_kind(self, access, element, line) && is_real
                   ? row->totals + (element + which) * VXG_BODY_PITCH
                   : self->ignored;
    }
}

/* ---- The dry run ---- */

static hash what_the_checks_depend_on(const body *self)
{
    hash key = {0};
    hash_add_integer(&key, (uintptr_t)self->source.body);
    hash_add_integer(&key, (uint64_t)self->grid.dimension << 32 | (uint64_t)self->totals);
    hash_add(&key, self->traversal.radius, sizeof self->traversal.radius);
    hash_add(&key, self->input_components, sizeof self->input_components);
    hash_add(&key, self->output_components, sizeof self->output_components);
    return key;
}

typedef struct dry_run {
    vxg_body_checker checker;
    vxg_body_images images;
    vxg_body_row row;
    const char *failure;
} dry_run;

static vxg_status run_dry(dry_run *run, vxg_filter *filter)
{
    const body *self = filter->body;
    checker_init(&run->checker, self);
    run->checker.is_dry = true;
    run->row = (vxg_body_row){body_grid_of(self),
                              .dimension = self->grid.dimension,
                              .count = 1,
                              .failures = &run->failure,
                              .images = &run->images,
                              .checker = &run->checker};
    run->row.length = self->source.is_line ? self->grid.size[self->traversal.axis] : 0;
    for (int input = 0; input < VXG_BODY_IMAGES; input++) {
        run->row.components[input] = self->input_components[input];
        for (int axis = 0; axis < VXG_AXES; axis++)
            run->images.of[input].size[axis] =
                has(self->sampled, input) ? filter->input_infos[input]->size[axis] : 1;
    }
    vxg_status status = body_bind_values(NULL, filter, &self->source, self->real, run->row.values);
    for (; status == VXG_OK && (run->row.pass == 0 || run->row.pass < self->traversal.passes);
         run->row.pass++)
        (self->real == VXG_F32 ? self->source.body->f32
                               : self->source.body->f64)[VXG_BODY_CHECKED](&run->row);
    body_free_values(self, &self->source, run->row.values);
    return status == VXG_OK ? checker_report(self, run->checker.line, run->checker.fault) : status;
}

/* A value that follows a measurement may not be known yet, and a made-up one could loop for ever.
 */
vxg_status body_dry_run(vxg_filter *filter)
{
    body *self = filter->body;
    hash key = what_the_checks_depend_on(self);
    bool is_known = true;
    for (int position = 0; position < filter->parameter_count; position++)
        is_known &= !filter->values[position].follows;
    if (!is_known || hash_equal(key, self->checked))
        return VXG_OK;
    dry_run *run = calloc(1, sizeof *run);
    vxg_status status = run ? run_dry(run, filter) : error_no_memory();
    free(run);
    self->checked = status == VXG_OK ? key : (hash){0};
    return status;
}
