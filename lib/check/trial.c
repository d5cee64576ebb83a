#include "trial.h"

#include "example.h"

#include <voxgraft/filter.h>

#include <inttypes.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

/* ---- Inputs ---- */

static vxg_info first_info(const trial *self)
{
    static const int64_t sizes[SHAPE_COUNT][VXG_AXES] = {[ODD] = {13, 11, 9, 3},
                                                         [THIN] = {1, 9, 10, 2},
                                                         [FLAT] = {11, 9, 5, 1},
                                                         [WIDE] = {80, 19, 10, 2},
                                                         [SWALLOWED] = {4, 3, 2, 2}};
    vxg_info info = VXG_INFO(.type = self->type, .dimension = self->dimension,
                             .components = self->components, .spacing = {0.8, 1.25, 1.5, 1});
    for (int axis = 0; axis < info.dimension; axis++) {
        bool is_flat = self->shape == FLAT && axis == info.dimension - 1;
        info.size[axis] = self->size[axis] ? self->size[axis]
                          : is_flat        ? 1
                                           : sizes[self->shape][axis];
        info.origin[axis] = 0.3 - 0.5 * info.spacing[axis] * (double)(info.size[axis] - 1);
        info.direction[axis][axis] = 1;
    }
    if (self->shape == WIDE && info.dimension > 1) {
        info.direction[0][0] = info.direction[1][1] = 0.96;
        info.direction[0][1] = -(info.direction[1][0] = 0.28);
    }
    return info;
}

static vxg_info input_info(const trial *self, int input)
{
    vxg_info info = first_info(self);
    likeness like = input == 0 ? TWIN : self->likenesses[input > 1];
    for (int axis = 0; (like == SMALL || like == SMALL_REAL) && axis < info.dimension; axis++)
        info.size[axis] = (int64_t[]){5, 4, 3, 1}[axis];
    if (like >= MASK) {
        info.type = like == MASK ? VXG_U8 : like == DOUBLE_FIELD ? VXG_F64 : VXG_F32;
        info.components = like >= FIELD ? info.dimension : 1;
    }
    return info;
}

/* Blocks of 0, of 1 and of noise, with specks: work for binary, label and grey filters alike. */
static double patchwork(const void *data, const vxg_info *info, int64_t number)
{
    uint64_t seed = 3 * (uint64_t) * (const int *)data;
    int64_t index[VXG_AXES];
    kit_index(info, number, index);
    int64_t cells = info->size[0] > 128 ? info->size[0] : 32;
    int64_t cell = index[0] / 4 + cells * (index[1] / 4 + cells * (index[2] / 4));
    bool is_speck = kit_chance(seed, number) < 0.06 || vxg_info_samples(info) < 100;
    double kind = kit_chance(seed + 1, is_speck ? ~number : cell);
    return kind < 0.25 ? 0 : kind < 0.55 ? 1 : 100 * kit_chance(seed + 2, number);
}

vxg_image *trial_make_input(const trial *self, int input)
{
    if (self->originals && input < self->input_count)
        return kit_copy(self->originals[input], NULL, NULL);
    vxg_info info = input_info(self, input);
    if (input > 0 && self->likenesses[input > 1] >= FIELD)
        return vxg_check_noise(&info, -3, 3, (uint64_t)input);
    return kit_image(&info, patchwork, &input);
}

/* ---- Parameters ---- */

static const char *large_value(const vxg_parameter *parameter)
{
    if (parameter->kind != VXG_REAL && parameter->kind != VXG_INTEGER)
        return NULL;
    if (strstr(parameter->name, "radius"))
        return "5";
    return strstr(parameter->name, "sigma")      ? "3"
           : strstr(parameter->name, "variance") ? "9"
                                                 : NULL;
}

bool filter_has_radii(const vxg_filter_type *filter)
{
    for (const vxg_parameter *each = filter->parameters; each && each->name; each++)
        if (large_value(each))
            return true;
    return false;
}

static void append(phrase *list, char separator, span value)
{
    size_t length = strlen(list->text);
    snprintf(list->text + length, sizeof list->text - length, "%.*s%.*s", length > 0, &separator,
             value.length, value.start);
}

/* What a filter without inputs makes is chosen by parameters with the usual names. */
static phrase source_value(const trial *self, const vxg_parameter *parameter)
{
    phrase value = {""};
    vxg_info info = first_info(self);
    if (parameter->kind == VXG_PIXEL_TYPE && strcmp(parameter->name, "output_pixel_type") == 0)
        append(&value, ',', span_of(vxg_type_name(self->type)));
    if (strcmp(parameter->name, "size") != 0 || !parameter->initial)
        return value;
    for (int axis = 0; axis < info.dimension; axis++) {
        char size[24];
        snprintf(size, sizeof size, "%" PRId64, info.size[axis]);
        append(&value, ',', span_of(size));
    }
    return value;
}

/* What the trial gives a parameter in place of the example's value or the default, if anything. */
static phrase own_value(const trial *self, const vxg_parameter *parameter)
{
    const vxg_filter_type *filter = self->filter;
    span given = example_value(filter, example_line(filter, self->line), parameter->name);
    int position = (int)(parameter - filter->parameters);
    bool turns = self->turns_choices && !given.start;
    phrase value = {""};
    if (self->shape == SWALLOWED && large_value(parameter)) {
        append(&value, ',', span_of(large_value(parameter)));
    } else if (turns && parameter->kind == VXG_CHOICE) {
        append(&value, ',', span_part(span_of(parameter->range), '|', self->variation + position));
    } else if (turns && parameter->kind == VXG_BOOLEAN) {
        bool is_on = kit_chance((uint64_t)self->variation, position) < 0.5;
        append(&value, ',', span_of(is_on ? "1" : "0"));
    } else if (!given.start && filter->inputs == 0) {
        value = source_value(self, parameter);
    } else if (given.start && self->cuts_lists && (parameter->flags & (VXG_PER_AXIS | VXG_LIST)) &&
               span_part_count(given, ',') == 3) {
        for (int axis = 0; axis < self->dimension; axis++)
            append(&value, ',', span_part(given, ',', axis < 3 ? axis : 2));
    }
    return value;
}

static vxg_status set_path(rig *self, span name)
{
    const trial *tried = self->trial;
    name = span_part(name, '/', span_part_count(name, '/') - 1);
    snprintf(self->path, sizeof self->path, "%s/%.*s", tried->folder, name.length, name.start);
    remove(self->path);
    TRY(vxg_set_text(self->filter, "path", self->path));
    const vxg_filter_type *type = tried->filter;
    bool gives_results =
        type->outputs > 0 || type->measurements || type->objects || type->flags & VXG_MAKES_TABLE;
    if (type->inputs > 0 || !gives_results) /* so it writes the file */
        return VXG_OK;
    vxg_image *content = trial_make_input(tried, 0);
    vxg_status status = content ? vxg_file_write(self->path, vxg_image_info(content),
                                                 vxg_image_read(content, VXG_ANY_TYPE), 0)
                                : vxg_last_status();
    vxg_image_unref(content);
    return status;
}

static vxg_status set_parameters(rig *self, span line)
{
    const vxg_filter_type *filter = self->trial->filter;
    for (const vxg_parameter *each = filter->parameters; each && each->name; each++) {
        phrase value = own_value(self->trial, each);
        if (*value.text)
            TRY(vxg_set_text(self->filter, each->name, value.text));
    }
    span path = example_value(filter, line, "path");
    return path.start ? set_path(self, path) : VXG_OK;
}

/* ---- Rigs ---- */

static vxg_status copy_input(vxg_job *job)
{
    vxg_job_in_place(job, 0, 0, VXG_ANY_TYPE);
    return vxg_job_status(job);
}

static const vxg_filter_type neighbours[] = {
    [AFTER_COPIES] = {.struct_size = sizeof(vxg_filter_type),
                      .name = "copy",
                      .inputs = 1,
                      .outputs = 1,
                      .flags = VXG_VECTORS,
                      .generate_data = copy_input,
                      .gpu_generate_data = copy_input},
    [BETWEEN_EXPRESSIONS] = {.struct_size = sizeof(vxg_filter_type),
                             .name = "identity",
                             .inputs = 1,
                             .outputs = 1,
                             .flags = VXG_VECTORS,
                             .expression = "a"},
};

static phrase input_name(int input)
{
    phrase name;
    snprintf(name.text, sizeof name.text, "in%d", input);
    return name;
}

static vxg_status add_filter(rig *self, span line)
{
    const char *name = self->trial->filter->name;
    char *text = NULL;
    if (asprintf(&text, "%s name=tested %.*s", name, line.length, line.start) < 0)
        return vxg_fail(VXG_ERROR_MEMORY, "out of host memory");
    vxg_status status = vxg_parse(self->pipeline, text);
    free(text);
    TRY(status);
    self->filter = self->last = vxg_find(self->pipeline, "tested");
    return VXG_OK;
}

vxg_status rig_open(rig *self, const trial *tried, vxg_context *context, setting around)
{
    *self = (rig){.trial = tried, .pipeline = vxg_pipeline_new(context)};
    span line = example_line(tried->filter, tried->line);
    for (int input = 0; input < tried->input_count; input++) {
        if (!(self->inputs[input] = trial_make_input(tried, input)))
            return vxg_last_status();
        vxg_filter *source = vxg_add_image(self->pipeline, self->inputs[input]);
        if (around != ALONE)
            source = vxg_add_type(self->pipeline, &neighbours[around], source);
        TRY(vxg_set_name(source, input_name(input).text));
    }
    TRY(add_filter(self, line));
    for (int input = 0; input < tried->input_count; input++) {
        phrase name = input_name(input);
        if (!example_value(tried->filter, line, name.text).start)
            TRY(vxg_connect(self->filter, input, vxg_find(self->pipeline, name.text), 0));
    }
    if (around == BETWEEN_EXPRESSIONS && tried->filter->outputs == 1 &&
        !tried->filter->measurements && !tried->filter->objects &&
        !(tried->filter->flags & VXG_MAKES_TABLE))
        self->last = vxg_add_type(self->pipeline, &neighbours[around], self->filter);
    return set_parameters(self, line);
}

void rig_close(rig *self)
{
    vxg_pipeline_free(self->pipeline);
    for (int input = 0; input < self->trial->input_count; input++)
        vxg_image_unref(self->inputs[input]);
    if (*self->path)
        remove(self->path);
}

vxg_status rig_check_inputs(const rig *self)
{
    for (int input = 0; input < self->trial->input_count; input++) {
        vxg_status status = vxg_check_images(self->inputs[input], self->trial->originals[input], 0);
        TRY(kit_blame(kit_blame(status, input_name(input).text), "an input has changed"));
    }
    return VXG_OK;
}

/* ---- The search ---- */

/* A filter without outputs can be asked only by running it. */
static vxg_status ask(const trial *self, vxg_context *context)
{
    rig asked;
    vxg_status status = rig_open(&asked, self, context, ALONE);
    if (status == VXG_OK && self->filter->outputs == 0)
        status = vxg_update(asked.filter);
    else if (status == VXG_OK && !vxg_output_info(asked.filter, 0))
        status = vxg_last_status();
    rig_close(&asked);
    return status;
}

static bool descriptor_allows(const vxg_filter_type *filter, likeness like)
{
    return (filter->flags & VXG_MIXED_GRIDS || (like != SMALL && like != SMALL_REAL)) &&
           (filter->flags & VXG_VECTORS || like < FIELD) &&
           (filter->flags & VXG_MIXED_TYPES || like < MASK || like >= FIELD);
}

/* The search starts from another likeness in each variation. Two wide images would be slow in a
 * convolution, so a small second one comes first there. */
static bool settle_likenesses(trial *self, vxg_context *context)
{
    int start = self->shape == WIDE ? SMALL : self->variation % (REAL + 1);
    int count = self->input_count > 2   ? LIKENESS_COUNT * LIKENESS_COUNT
                : self->input_count > 1 ? LIKENESS_COUNT
                                        : 1;
    for (int i = 0; i < count; i++) {
        self->likenesses[0] = self->input_count > 1 ? (start + i) % LIKENESS_COUNT : TWIN;
        self->likenesses[1] = (self->likenesses[0] + i / LIKENESS_COUNT) % LIKENESS_COUNT;
        if (descriptor_allows(self->filter, self->likenesses[0]) &&
            descriptor_allows(self->filter, self->likenesses[1]) && ask(self, context) == VXG_OK)
            return true;
    }
    return false;
}

static bool settle_inputs(trial *self, vxg_context *context)
{
    const vxg_filter_type *filter = self->filter;
    int extra = filter->optional_inputs < 2 ? filter->optional_inputs : 2;
    bool takes_vectors = filter->flags & VXG_VECTORS;
    const int components[] = {takes_vectors && self->variation % 3 == 2 ? 3 : 1, 1, self->dimension,
                              3, 2};
    for (int i = 0; i < (takes_vectors ? 5 : 1); i++) {
        self->components = components[i];
        if (i > 0 && components[i] == components[0])
            continue;
        for (int j = 0; j <= extra; j++) {
            self->input_count = filter->inputs +
                                (self->variation + !self->spares_optional_inputs + j) % (extra + 1);
            if (settle_likenesses(self, context))
                return true;
        }
    }
    return false;
}

vxg_status trial_settle(trial *self, vxg_context *context)
{
    const vxg_filter_type *filter = self->filter;
    if ((filter->types && !(filter->types & VXG_BIT(self->type))) ||
        (filter->dimensions && !(filter->dimensions & VXG_BIT(self->dimension))))
        return vxg_fail(VXG_ERROR_MISMATCH, "its descriptor excludes that type or dimension");
    for (int cuts = filter->example && self->dimension != 3; cuts >= 0; cuts--) {
        for (int turns = self->variation > 0; turns >= 0; turns--) {
            self->cuts_lists = cuts;
            self->turns_choices = turns;
            if (settle_inputs(self, context))
                return VXG_OK;
        }
    }
    /* The plainest inputs give the most telling refusal. */
    self->components = 1;
    self->input_count = filter->inputs;
    self->likenesses[0] = self->likenesses[1] = TWIN;
    return ask(self, context);
}

vxg_status trial_blame(const trial *self, vxg_status status)
{
    if (status == VXG_OK)
        return VXG_OK;
    char subject[768] = "";
    FILE *text = fmemopen(subject, sizeof subject - 1, "w");
    if (!text)
        return kit_blame(status, self->filter->name);
    span line = example_line(self->filter, self->line);
    fprintf(text, "%s%s%.*s", self->filter->name, line.length ? " " : "", line.length, line.start);
    for (const vxg_parameter *each = self->filter->parameters; each && each->name; each++)
        if (*own_value(self, each).text)
            fprintf(text, " %s=%s", each->name, own_value(self, each).text);
    for (int input = 0; input < self->input_count; input++) {
        vxg_info info = input_info(self, input);
        fprintf(text, "%s %s", input ? " and" : ", on", phrase_of_info(&info).text);
    }
    fclose(text);
    return kit_blame(status, subject);
}
