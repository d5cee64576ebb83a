/* Launches the kernels of bodies: kernels/runtime/body_*.cu. */
#include "body/body.h"
#include "body/failure.h"
#include "core/region.h"
#include "device/diagnostics.h"
#include "expression/generator.h"
#include "kernels/runtime/body.cuh.h"
#include "kernels/runtime/body_bins.cu.h"
#include "kernels/runtime/body_lines.cu.h"
#include "kernels/runtime/body_names.cuh.h"
#include "kernels/runtime/body_tiles.cu.h"
#include "kernels/runtime/body_totals.cu.h"
#include "pipeline/parameters.h"
#include "pipeline/results.h"

#include <inttypes.h>
#include <stdlib.h>
#include <string.h>

/* The name under which the compiler knows a body's statements. */
#define STATEMENTS "vxg_statements"

enum { WORDS_OF_A_SHORT_TABLE = VXG_AXES, MOST_SHARED_BINS = 4096 };

/* A kernel's call, with the texts that are written for it. */
typedef struct body_call {
    const body_run *run;
    const body *body;
    text settings, fields, fetches, call, function;
    int words;
    uint64_t parameters[1 + VXG_BODY_PARAMETERS * WORDS_OF_A_SHORT_TABLE];
    int view_count, view_of[VXG_BODY_IMAGES];
    vxg_region views[VXG_BODY_IMAGES];
} body_call;

/* ---- Parameters ---- */

static vxg_status add_table(body_call *self, const declared *one, vxg_type type, int64_t count)
{
    vxg_job *job = self->run->job;
    void *values = malloc((size_t)count * vxg_type_size(type));
    vxg_status status =
        values ? body_get_argument(job->filter, one->name, type, count, values) : error_no_memory();
    const vxg_view *table = status == VXG_OK ? vxg_job_table(job, type, count, type, values) : NULL;
    free(values);
    self->parameters[self->words++] = table ? (uintptr_t)table->read : 0;
    return status == VXG_OK ? vxg_job_status(job) : status;
}

static vxg_status add_point_map(body_call *self, const declared *one, int place)
{
    vxg_job *job = self->run->job;
    vxg_point_map map = vxg_job_point_map(job, body_get_transform(job->filter, one->name));
    const vxg_view *table = vxg_job_table(job, VXG_U8, sizeof map, VXG_U8, &map);
    self->parameters[self->words++] = table ? (uintptr_t)table->read : 0;
    text_printf(&self->fields, " const vxg_point_map *v%d;", place);
    text_printf(&self->call, "given.v%d", place);
    return vxg_job_status(job);
}

/* A measurement that is still on the device is read there. */
static const parameter_value *pending_value(const vxg_filter *filter, const declared *one)
{
    int position = parameter_position(filter->type, one->name);
    return position >= 0 && filter->values[position].is_pending && !is_table(one->kind)
               ? &filter->values[position]
               : NULL;
}

static vxg_status add_value(body_call *self, const declared *one, vxg_type real, int place)
{
    vxg_job *job = self->run->job;
    const parameter_value *pending = pending_value(job->filter, one);
    vxg_type type = declared_type(one->kind, real);
    const char *name = cuda_type_name(type);
    if (pending) {
        void *memory = NULL;
        TRY(image_acquire(pending->source, job->queue, ON_DEVICE, TO_READ, &memory));
        self->parameters[self->words++] = (uintptr_t)((const double *)memory + pending->place);
        text_printf(&self->fields, " const double *v%d;", place);
        text_printf(&self->fetches, " const auto v%d = vxg_convert<%s>(__ldg(given.v%d));", place,
                    name, place);
        text_printf(&self->call, "v%d", place);
        return VXG_OK;
    }
    text_printf(&self->call, "given.v%d", place);
    int64_t count = is_table(one->kind) ? body_argument_count(job->filter, one->name) : 1;
    if (count > VXG_AXES) {
        text_printf(&self->fields, " const %s *v%d;", name, place);
        return add_table(self, one, type, count);
    }
    int words = is_table(one->kind) ? WORDS_OF_A_SHORT_TABLE : 1;
    text_printf(&self->fields, " alignas(8) %s v%d", name, place);
    if (is_table(one->kind))
        text_printf(&self->fields, "[%zu]", words * sizeof(uint64_t) / vxg_type_size(type));
    text_add(&self->fields, ";");
    self->words += words;
    return body_get_argument(job->filter, one->name, type, words,
                             self->parameters + self->words - words);
}

static vxg_status add_parameters(body_call *self, const body_source *source, vxg_type real)
{
    for (int i = 0; i < source->count; i++) {
        const declared *one = &source->parameters[i];
        int position = 0;
        text_add(&self->call, ", ");
        if (one->kind == A_POINT_MAP)
            TRY(add_point_map(self, one, i));
        else if (body_needs_values(self->body, source, one))
            TRY(add_value(self, one, real, i));
        else if (is_total(one->kind))
            text_printf(&self->call, "%d", self->body->total_of[i]);
        else if (one->kind == A_RESULT &&
                 measurement_find(self->run->job->filter, one->name, &position) == VXG_OK)
            text_printf(&self->call, "measurements + %d", position);
        else
            text_printf(&self->call, "%stotals[%d]", one->kind == DOUBLES ? "&" : "",
                        body_find_total(self->body, one->name));
    }
    return VXG_OK;
}

/* ---- Texts ---- */

static void set(body_call *self, const char *name, int64_t value)
{
    text_printf(&self->settings, "#define BODY_%s %" PRId64 "\n", name, value);
}

static void set_list(body_call *self, const char *name, const int *values, int count)
{
    text_printf(&self->settings, "#define BODY_%s ", name);
    for (int i = 0; i < count; i++)
        text_printf(&self->settings, "%d%s", values[i], i + 1 < count ? ", " : "\n");
}

static bool is_large(const body_run *run)
{
    int64_t most = region_voxels(&run->region);
    for (int which = 0; which < VXG_BODY_IMAGES; which++)
        most = max_i64(most, max_i64(run->in[which] ? run->in[which]->samples : 0,
                                     run->out[which] ? run->out[which]->samples : 0));
    for (int axis = 0; axis < VXG_AXES; axis++)
        most = max_i64(most, run->body->grid.size[axis]);
    return most > INT32_MAX / 2;
}

/* A finish uses no image, so its kernel is the same for all. */
static void set_images(body_call *self, const body *own)
{
    set(self, "DIMENSION", own->grid.dimension);
    set(self, "BORDER", own->traversal.border);
    set(self, "READ", own->read);
    set(self, "READ_AS_INTEGERS", own->read_as_integers);
    set(self, "REACHING", own->reaching);
    set(self, "SAMPLED", own->sampled);
    set(self, "SAMPLED_COUNT", __builtin_popcount(own->sampled));
    set(self, "USED", own->read | own->read_as_integers | own->sampled);
    set(self, "WRITTEN", own->written);
    set(self, "WRITTEN_AS_INTEGERS", own->written_as_integers);
    set(self, "STORED", stored_outputs(own));
    set(self, "VIEWS", max_i64(self->view_count, 1));
    set_list(self, "VIEW_OF", self->view_of, VXG_BODY_IMAGES);
    set_list(self, "INPUT_COMPONENTS", own->input_components, VXG_BODY_IMAGES);
    set_list(self, "OUTPUT_COMPONENTS", own->output_components, VXG_BODY_IMAGES);
    set(self, "HAS_BINS", own->source.has_bins && accumulates(own));
    set(self, "SHARED_BINS",
        own->source.has_bins && accumulates(own) && own->partials.bins <= MOST_SHARED_BINS);
    set(self, "AXIS", own->source.is_line ? own->traversal.axis : 0);
    set(self, "TOTALS", self->body->totals);
    set(self, "MINIMA", self->body->minima);
    set(self, "MAXIMA", self->body->maxima);
    set(self, "FIRST_MOMENTS", self->body->first_moments);
    set(self, "FIRST_SUM", self->body->first_sum);
}

/* The body as a function, whose first parameter is given. */
static void write_function(body_call *self, const vxg_body *written, const char *first)
{
    const char *parameters = written->parameters + 1;
    text_printf(&self->function,
                "#line %d \"body\"\ntemplate <class Voxel> VXG_INLINE void "
                "vxg_function(%s%s%s\n#line 1 \"" STATEMENTS "\"\n",
                written->line, first, parameters[strspn(parameters, " ")] == ')' ? "" : ", ",
                parameters);
    source_add_statements(&self->function, written);
    text_add(&self->function, "#line 1 \"call of the body\"\n");
}

static vxg_kernel *begin_kernel(body_call *self, const char *source, const char *name,
                                vxg_type real, bool has_large_images)
{
    vxg_job *job = self->run->job;
    const text *texts[] = {&self->settings, &self->fields, &self->fetches, &self->call,
                           &self->function};
    for (size_t i = 0; i < sizeof texts / sizeof *texts; i++)
        job_check(job, text_status(texts[i]));
    vxg_kernel *kernel = vxg_job_kernel(job, source, name);
    vxg_define_type(kernel, "real", real);
    vxg_define_type(kernel, "coordinate", has_large_images ? VXG_I64 : VXG_I32);
    vxg_include(kernel, text_string(&self->settings));
    vxg_include(kernel, body_cuh);
    vxg_include(kernel, body_names_cuh);
    if (self->body->traversal.source)
        vxg_include(kernel, self->body->traversal.source);
    vxg_include(kernel, text_string(&self->function));
    return kernel;
}

static void write_parameter_struct(body_call *self)
{
    text_printf(&self->function, "struct vxg_parameters { uint64_t none;%s };\n",
                text_string(&self->fields));
}

/* The compiler knows the number of a statement, and the author needs the line in the file. */
static vxg_status end_call(body_call *self, const vxg_body *written, vxg_status status)
{
    text_free(&self->settings);
    text_free(&self->fields);
    text_free(&self->fetches);
    text_free(&self->call);
    text_free(&self->function);
    if (status == VXG_OK || !written || !is_refused_by_compiler())
        return status;
    const char *log = vxg_last_error(), *line = strstr(log, "error");
    while (line && line > log && line[-1] != '\n')
        line--;
    const char *mention = strstr(line ? line : log, STATEMENTS);
    int statement = mention ? (int)strtol(mention + sizeof STATEMENTS, NULL, 10) : 0;
    saved_error *failure = &self->run->job->failure;
    failure->status = VXG_OK;
    return error_save(
        failure,
        error_prefix("%s:%d", written->file,
                     statement > 0 ? source_line_of_statement(written, statement) : written->line));
}

/* ---- Going over the voxels ---- */

static void list_views(body_call *self)
{
    for (int input = 0; input < VXG_BODY_IMAGES; input++) {
        if (!has(self->body->read | self->body->read_as_integers, input))
            continue;
        const vxg_region region = region_in_grid(self->body, self->run->in[input]->region);
        int *which = &self->view_of[input];
        while (*which < self->view_count && !region_equal(&self->views[*which], &region))
            ++*which;
        if (*which == self->view_count)
            self->views[self->view_count++] = region;
    }
}

/* `memory` is the partials, or what lines keep. */
static vxg_kernel *pass_arguments(body_call *self, const char *source, const body_launch *launch,
                                  void *memory, vxg_type type)
{
    const body_run *run = self->run;
    const body *own = self->body;
    void *cell = NULL;
    if (own->source.can_fail && !job_check(run->job, failure_cell(run->job, &cell)))
        return NULL;
    vxg_body_image images[VXG_BODY_IMAGES] = {0};
    size_t sampled = 0;
    for (int input = 0; input < VXG_BODY_IMAGES; input++)
        if (has(own->sampled, input))
            images[sampled++] = body_image_of(run->in[input]);

    vxg_kernel *kernel = begin_kernel(self, source, "body", own->real, is_large(run));
    if (!kernel)
        return NULL;
    vxg_pass_struct(kernel, launch, sizeof *launch);
    vxg_pass_struct(kernel, self->views, (size_t)max_i64(self->view_count, 1) * sizeof(body_view));
    vxg_pass_struct(kernel, images, (sampled ? sampled : 1) * sizeof *images);
    vxg_pass_struct(kernel, self->parameters, (size_t)self->words * sizeof *self->parameters);
    kernel_pass_pointer(kernel, cell, VXG_U64, true);
    kernel_pass_pointer(kernel, memory, type, true);
    for (int input = 0; input < VXG_BODY_IMAGES; input++)
        if (run->in[input])
            vxg_pass_input(kernel, run->in[input]);
    for (int output = 0; output < VXG_BODY_IMAGES; output++)
        if (run->out[output])
            vxg_pass_output(kernel, run->out[output]);
    return kernel;
}

/* A filter's own hook has not promised that it can be called again. */
static bool wants_general(const body_call *self)
{
    vxg_job *job = self->run->job;
    return !job->filter->type->gpu_generate_data && vxg_job_wants_general(job);
}

static vxg_status launch_lines(body_call *self, const body_launch *launch)
{
    const body *own = self->body;
    int64_t passes = max_i64(own->traversal.passes, 1), voxels = region_voxels(&self->run->region);
    const vxg_view *kept =
        passes > 1 && own->source.kept
            ? vxg_job_scratch(self->run->job, own->real, own->source.kept * voxels)
            : NULL;
    set(self, "IN_REGISTERS", 0);
    set(self, "WIDTH",
        own->traversal.axis || wants_general(self)
            ? 1
            : body_tiling_for(own, &self->run->region, self->view_count, self->views).width);
    set(self, "PASSES", passes);
    set(self, "KEPT", own->source.kept);
    set(self, "PROJECTS", own->projects);
    vxg_kernel *kernel =
        pass_arguments(self, body_lines_cu, launch, kept ? kept->write : NULL, own->real);
    return vxg_launch_over(kernel, voxels / launch->size[own->traversal.axis]);
}

static vxg_status clear_bins(const body_run *run)
{
    const body_partials *layout = &run->body->partials;
    /* Slots past the image's end are never read, but they are part of an output. */
    int64_t words = run->body->role == ONLY_PARTIALS ? layout->row_words : layout->bins;
    vxg_kernel *kernel = vxg_job_kernel(run->job, body_bins_cu, "clear_bins");
    if (kernel)
        kernel_pass_pointer(kernel, run->partials, VXG_U64, true);
    vxg_pass_integer(kernel, run->partial_rows);
    vxg_pass_integer(kernel, layout->row_words);
    vxg_pass_integer(kernel, words);
    return vxg_launch_over(kernel, words);
}

static vxg_status launch_tiles(body_call *self, body_launch *launch)
{
    const body *own = self->body;
    body_tiling tiling = body_tiling_for(own, &self->run->region, self->view_count, self->views);
    bool is_general = wants_general(self);
    tiling.in_registers &= !is_general;
    int64_t blocks[3] = {1};
    int radius[VXG_AXES];
    for (int axis = 0; axis < VXG_AXES; axis++) {
        blocks[0] *= launch->tiles[axis] = divide_up(launch->size[axis], tiling.covered[axis]);
        radius[axis] = tiling.in_registers ? (int)own->traversal.radius[axis] : 0;
    }
    launch->repeats = tiling.repeats;
    launch->width = tiling.width;
    launch->depth = tiling.depth;
    launch->march = tiling.march;
    set(self, "IS_GENERAL", is_general);
    set(self, "IN_REGISTERS", tiling.in_registers);
    set_list(self, "RADIUS", radius, VXG_AXES);
    set(self, "WIDTH", is_general ? 1 : tiling.width);
    set(self, "DEPTH", is_general ? 1 : tiling.depth);
    set(self, "MARCH", is_general ? 0 : tiling.march);
    set(self, "PREFETCHES", !is_general && tiling.prefetches);
    set(self, "ACCUMULATES", accumulates(own));
    int64_t bins = accumulates(own) ? own->partials.bins : 0;
    if (bins)
        TRY(clear_bins(self->run));
    vxg_kernel *kernel = pass_arguments(self, body_tiles_cu, launch, self->run->partials, VXG_U64);
    if (tiling.is_crowded)
        vxg_define(kernel, "VXG_MIN_BLOCKS", 2);
    return vxg_launch(kernel, blocks, tiling.threads,
                      bins <= MOST_SHARED_BINS ? (size_t)bins * sizeof(uint64_t) : 0);
}

static vxg_status launch_body(body_call *self)
{
    const body *own = self->body;
    body_launch launch = {body_grid_of(own), .partials = own->partials,
                          .body = (uintptr_t)own->source.body};
    memcpy(launch.index, self->run->region.index, sizeof launch.index);
    memcpy(launch.size, self->run->region.size, sizeof launch.size);
    list_views(self);
    set_images(self, own);
    TRY(add_parameters(self, &own->source, own->real));
    write_function(self, own->source.body, "Voxel &vxg_voxel_");
    write_parameter_struct(self);
    /* Measurements are fetched once, so that voxels can share what follows from them. */
    text_printf(&self->function,
                "VXG_INLINE auto vxg_bind_body(const vxg_parameters &given) {%s "
                "return [=, &given](auto &voxel) { vxg_function(voxel%s); }; }\n",
                text_string(&self->fetches), text_string(&self->call));
    return own->source.is_line ? launch_lines(self, &launch) : launch_tiles(self, &launch);
}

vxg_status body_run_on_device(const body_run *run)
{
    body_call self = {run, run->body, .words = 1};
    return end_call(&self, run->body->source.body, launch_body(&self));
}

/* ---- Merging ---- */

static vxg_status store_bins(const body_run *run, const vxg_view *bins)
{
    const body_partials *layout = &run->body->partials;
    vxg_kernel *kernel = vxg_job_kernel(run->job, body_bins_cu, "store_bins");
    if (kernel)
        kernel_pass_pointer(kernel, run->partials, VXG_U64, false);
    vxg_pass_integer(kernel, layout->rows);
    vxg_pass_integer(kernel, layout->row_words);
    vxg_pass_integer(kernel, layout->bins);
    vxg_pass_real(kernel, layout->bin_scale);
    vxg_pass_output(kernel, bins);
    return vxg_launch_over(kernel, layout->bins);
}

static vxg_status launch_finish(body_call *self, const vxg_view *measurements)
{
    static const body without_images = {.grid = {.dimension = 1}};
    const body *own = self->body;
    const vxg_filter *filter = self->run->job->filter;
    set_images(self, &without_images);
    set(self, "IN_REGISTERS", 0);
    TRY(add_parameters(self, &own->finish, VXG_F64));
    if (own->finish.body)
        write_function(self, own->finish.body, "Voxel vxg_voxel_");
    write_parameter_struct(self);
    text_add(&self->function,
             "template <class Failure> VXG_INLINE void vxg_call_finish(Failure failure, "
             "const double *totals, double *measurements, const vxg_parameters &given) {");
    text_add(&self->function, text_string(&self->fetches));
    for (int i = 0; lists_totals(own) && i < own->totals; i++)
        text_printf(&self->function, " measurements[%d] = totals[%d];", i, i);
    for (int i = 0; i < filter_measurement_count(filter); i++) {
        if (own->finish.body)
            text_printf(&self->function, " measurements[%d] = 0;", i);
        else
            text_printf(&self->function, " measurements[%d] = totals[%d];", i,
                        body_measured_total(own, filter, i));
    }
    if (own->finish.body)
        text_printf(&self->function, " vxg_function(failure%s);", text_string(&self->call));
    text_add(&self->function, " }\n");

    void *cell = NULL;
    if (own->finish.can_fail)
        TRY(failure_cell(self->run->job, &cell));
    vxg_kernel *kernel = begin_kernel(self, body_totals_cu, "finish", VXG_F64, false);
    vxg_pass_struct(kernel, &own->partials, sizeof own->partials);
    vxg_pass_struct(kernel, self->parameters, (size_t)self->words * sizeof *self->parameters);
    vxg_pass_integer(kernel, (intptr_t)own->finish.body);
    if (kernel) {
        kernel_pass_pointer(kernel, cell, VXG_U64, true);
        kernel_pass_pointer(kernel, self->run->partials, VXG_U64, false);
    }
    vxg_pass_view(kernel, measurements);
    return vxg_launch(kernel, (int64_t[3]){1}, (int[3]){BODY_MERGE_THREADS}, 0);
}

vxg_status body_merge_on_device(const body_run *run, const vxg_view *bins,
                                const vxg_view *measurements)
{
    if (bins)
        TRY(store_bins(run, bins));
    body_call self = {run, run->body, .words = 1};
    return measurements
               ? end_call(&self, run->body->finish.body, launch_finish(&self, measurements))
               : VXG_OK;
}
