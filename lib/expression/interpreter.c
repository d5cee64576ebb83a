#include "expression/interpreter.h"

#include "core/convert.h"
#include "core/error.h"
#include "core/region.h"

#include <stdalign.h>
#include <stdlib.h>

enum { STORAGE_BYTES = 32 << 10, LONGEST_STRIP_BYTES = 2048, MOST_REGISTERS = 1024 };

/* A step that varies, with all that can be known of it in advance. */
typedef struct action {
    const instruction *is;
    vxg_type operand_type;
    int64_t size; /* of its value */
    int slot, operand_slots[3];
    const void *uniforms[3]; /* the strip of each operand that is uniform, or NULL */
} action;

static void compute_uniforms(invocation *self, uniform_source *source, const void *data)
{
    const program_step *steps = self->program->steps.items;
    for (int number = 0; number < self->program->steps.count; number++) {
        const instruction *is = &steps[number].is;
        int count = operand_count(is->code);
        if (!steps[number].is_uniform)
            continue;
        if (count == 0) {
            self->values[number] = is->code == OP_CONSTANT ? is->constant : source(data, is);
            continue;
        }
        const void *operands[3];
        for (int i = 0; i < 3; i++)
            operands[i] = &self->values[is->operands[i < count ? i : 0]];
        operation_run(is->code, is->type, steps[is->operands[count - 1]].is.type,
                      &self->values[number], operands[0], operands[1], operands[2], 1);
    }
}

vxg_status invocation_init(invocation *self, const program *run, uniform_source *source,
                           const void *data)
{
    *self = (invocation){.program = run};
    if (run->registers > MOST_REGISTERS)
        return vxg_fail(VXG_ERROR_UNSUPPORTED, "the expression holds over %d values at once",
                        MOST_REGISTERS);
    self->images = calloc((size_t)run->images.count + 1, sizeof *self->images);
    self->values = calloc((size_t)run->steps.count, sizeof *self->values);
    if (!self->images || !self->values)
        return error_no_memory();
    compute_uniforms(self, source, data);
    return VXG_OK;
}

void invocation_free(invocation *self)
{
    free(self->images);
    free(self->values);
    free(self->actions);
    free(self->strips);
    free(self->table);
}

/* ---- Preparing for the host ---- */

static void choose_strips(invocation *self)
{
    const program *run = self->program;
    int64_t widest = 1, room = STORAGE_BYTES / max_i64(run->registers, 1);
    for (int number = 0; number < run->steps.count; number++)
        if (run->steps.items[number].slot >= 0)
            widest = max_i64(widest, (int64_t)vxg_type_size(run->steps.items[number].is.type));
    int64_t bytes = LONGEST_STRIP_BYTES;
    while (bytes > room)
        bytes /= 2;
    self->strip_length = bytes / widest;
    /* A spare line keeps the strips out of each other's cache sets. */
    self->strip_bytes = bytes + (bytes + CACHE_LINE <= room ? CACHE_LINE : 0);
}

static char *uniform_strip(const invocation *self, const program_step *one)
{
    return self->strips + self->strip_bytes * one->slot;
}

/* An operation with fewer than three operands is given its first in place of the others. */
static action action_of(const invocation *self, const program_step *one)
{
    action made = {&one->is, .size = (int64_t)vxg_type_size(one->is.type), .slot = one->slot};
    for (int i = 0, count = operand_count(one->is.code); count > 0 && i < 3; i++) {
        const program_step *operand =
            &self->program->steps.items[one->is.operands[i < count ? i : 0]];
        if (i < count)
            made.operand_type = operand->is.type;
        if (operand->is_uniform)
            made.uniforms[i] = uniform_strip(self, operand);
        else
            made.operand_slots[i] = operand->slot;
    }
    return made;
}

static vxg_status list_actions(invocation *self)
{
    const program *run = self->program;
    void *strips = NULL;
    if (posix_memalign(&strips, CACHE_LINE, (size_t)(self->strip_bytes * (run->uniforms + 1))) != 0)
        return error_no_memory();
    self->strips = strips;
    self->actions = malloc((size_t)run->steps.count * sizeof *self->actions);
    if (!self->actions)
        return error_no_memory();
    for (int number = 0; number < run->steps.count; number++) {
        const program_step *one = &run->steps.items[number];
        if (!one->is_uniform)
            self->actions[self->action_count++] = action_of(self, one);
        else if (one->slot >= 0)
            copy_samples(vxg_type_size(one->is.type), uniform_strip(self, one), 1,
                         &self->values[number], 0, self->strip_length);
    }
    return VXG_OK;
}

/* Whether the result depends on one narrow sample alone, and costs more than to look it up. The
 * cost of a step is roughly the bytes that it writes. */
static bool table_pays(const invocation *self, int64_t items)
{
    enum { COST_OF_A_LOOKUP = 32, COST_OF_A_FUNCTION = 16, USES_OF_AN_ENTRY = 32 };
    const program *run = self->program;
    const action *input = self->actions;
    if (input->is->code != OP_LOAD || input->size > 2 || run->result.components > 1 ||
        run->images.items[input->is->source].components > 1)
        return false;
    int64_t cost = 0;
    for (const action *next = input + 1; next < input + self->action_count; next++) {
        opcode code = next->is->code;
        if (operand_count(code) == 0)
            return false;
        bool is_function = code < OP_CONVERT && operations[code].domain == FOR_REALS;
        cost += next->size + (is_function ? COST_OF_A_FUNCTION : 0);
    }
    return cost >= COST_OF_A_LOOKUP && items >> 8 * input->size >= USES_OF_AN_ENTRY;
}

/* Runs the program on an image that holds each value once. */
static vxg_status make_table(invocation *self)
{
    const action *input = self->actions;
    int64_t entries = (int64_t)1 << 8 * input->size;
    void *keys = malloc((size_t)(entries * input->size));
    void *table = keys ? malloc((size_t)entries * vxg_type_size(self->program->result.type)) : NULL;
    if (table) {
        for (int64_t key = 0; key < entries; key++) {
            if (input->size == 1)
                ((uint8_t *)keys)[key] = (uint8_t)key;
            else
                ((uint16_t *)keys)[key] = (uint16_t)key;
        }
        self->images[input->is->source] = keys;
        interpret(self, 0, entries, NULL, table, false);
        self->images[input->is->source] = NULL;
    }
    free(keys);
    self->table = table;
    return table ? VXG_OK : error_no_memory();
}

vxg_status invocation_prepare(invocation *self, int64_t items)
{
    choose_strips(self);
    TRY(list_actions(self));
    return table_pays(self, items) ? make_table(self) : VXG_OK;
}

/* ---- Running ---- */

typedef struct strip {
    const invocation *invocation;
    const given_values *given;
    int64_t first, done, count; /* `done` items precede this strip in the call */
    /* Where each register's values are: in `storage`, or in the image that they come from. */
    const void *registers[MOST_REGISTERS];
    alignas(CACHE_LINE) char storage[STORAGE_BYTES];
} strip;

static const void *operand_of(const strip *self, const action *next, int which)
{
    return next->uniforms[which] ? next->uniforms[which]
                                 : self->registers[next->operand_slots[which]];
}

static const void *gather(const strip *self, const action *next, const void *samples, int64_t item,
                          int64_t stride, void *storage)
{
    const char *first = (const char *)samples + (item * stride + next->is->element) * next->size;
    if (stride == 1)
        return first;
    copy_samples((size_t)next->size, storage, 1, first, stride, self->count);
    return storage;
}

VXG_VECTORIZED static void count_from(int64_t start, int64_t rise, int64_t *values, int64_t count)
{
#pragma omp simd linear(start : rise)
    for (int64_t i = 0; i < count; i++) {
        values[i] = start;
        start += rise;
    }
}

static const void *fetch(const strip *self, const action *next, void *storage)
{
    const instruction *is = next->is;
    const given_values *given = self->given;
    if (is->code == OP_LOAD)
        return gather(self, next, self->invocation->images[is->source], self->first + self->done,
                      self->invocation->program->images.items[is->source].components, storage);
    if (is->code == OP_GIVEN)
        return gather(self, next, given->rows[given_row(is->offset)], self->done + is->offset[0],
                      given->stride, storage);
    if (is->element == 0)
        count_from(given->index[0] + self->done, 1, storage, self->count);
    else
        count_from(given->index[is->element], 0, storage, self->count);
    return storage;
}

/* The stores end a program, one for each component. */
static void store(const strip *self, const action *stores, char *result)
{
    const item_layout *layout = &self->invocation->program->result;
    const void *values[MOST_INTERLEAVED];
    size_t size = vxg_type_size(layout->type);
    for (int i = 0; i < layout->components; i++) {
        if (layout->components <= MOST_INTERLEAVED)
            values[i] = operand_of(self, &stores[i], 0);
        else
            copy_samples(size, result + (size_t)i * size, layout->components,
                         operand_of(self, &stores[i], 0), 1, self->count);
    }
    if (layout->components <= MOST_INTERLEAVED)
        interleave_samples(size, result, values, layout->components, self->count);
}

static void run_strip(strip *self, char *result)
{
    const invocation *call = self->invocation;
    int components = call->program->result.components;
    const action *stores = call->actions + call->action_count - components;
    for (const action *next = call->actions; next < stores; next++) {
        void *storage = self->storage + call->strip_bytes * next->slot;
        if (next->is->code >= OP_LOAD) {
            self->registers[next->slot] = fetch(self, next, storage);
            continue;
        }
        /* The last value of a scalar result is computed where it belongs. */
        bool is_result = components == 1 && next + 1 == stores;
        operation_run(next->is->code, next->is->type, next->operand_type,
                      is_result ? result : storage, operand_of(self, next, 0),
                      operand_of(self, next, 1), operand_of(self, next, 2), self->count);
        if (is_result)
            return;
        self->registers[next->slot] = storage;
    }
    store(self, stores, result);
}

static void look_up_strip(strip *self, char *result)
{
    const invocation *call = self->invocation;
    look_up_samples(vxg_type_size(call->program->result.type), result, call->table,
                    (size_t)call->actions->size, fetch(self, call->actions, NULL), self->count);
}

void interpret(const invocation *self, int64_t first, int64_t count, const given_values *given,
               void *result, bool streams)
{
    alignas(CACHE_LINE) char staged[4 * LONGEST_STRIP_BYTES];
    const item_layout *layout = &self->program->result;
    int64_t item = layout->components * (int64_t)vxg_type_size(layout->type);
    streams &= item * self->strip_length <= (int64_t)sizeof staged;
    strip current;
    current.invocation = self;
    current.given = given;
    current.first = first;
    for (current.done = 0; current.done < count; current.done += current.count) {
        char *place = (char *)result + current.done * item;
        current.count = min_i64(self->strip_length, count - current.done);
        (self->table ? look_up_strip : run_strip)(&current, streams ? staged : place);
        if (streams)
            stream_bytes(place, staged, (size_t)(current.count * item));
    }
}
