#include "expression/interpreter.h"

#include "core/convert.h"
#include "core/error.h"
#include "core/region.h"

#include <stdalign.h>
#include <stdlib.h>

enum { REGISTER_SAMPLES = 4096, LONGEST_STRIP = 512, MOST_REGISTERS = 1024, VECTOR = 16 };

static void compute_uniforms(invocation *self, uniform_source *source, const void *data)
{
    const step *steps = self->program->steps.items;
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
                      &self->values[number], operands, 1);
    }
}

static size_t strip_bytes(const invocation *self)
{
    return (size_t)self->strip_length * sizeof(sample);
}

static vxg_status fill_strips(invocation *self)
{
    const program *run = self->program;
    int length = REGISTER_SAMPLES / (run->registers ? run->registers : 1);
    self->strip_length =
        (int)min_i64(length < VECTOR ? length : length / VECTOR * VECTOR, LONGEST_STRIP);
    void *strips = NULL;
    if (posix_memalign(&strips, 64, strip_bytes(self) * (size_t)(run->uniforms + 1)) != 0)
        return error_no_memory();
    self->strips = strips;
    for (int number = 0; number < run->steps.count; number++) {
        const step *one = &run->steps.items[number];
        if (one->is_uniform && one->slot >= 0)
            copy_samples(vxg_type_size(one->is.type),
                         self->strips + strip_bytes(self) * (size_t)one->slot, 1,
                         &self->values[number], 0, self->strip_length);
    }
    return VXG_OK;
}

vxg_status invocation_init(invocation *self, const program *run, uniform_source *source,
                           const void *data, bool on_host)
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
    return on_host ? fill_strips(self) : VXG_OK;
}

void invocation_free(invocation *self)
{
    free(self->images);
    free(self->values);
    free(self->strips);
}

typedef struct strip {
    const invocation *invocation;
    const given_values *given;
    int64_t first, done, count; /* `done` items precede this strip in the call */
    char *result;
    /* Where each register's values are: in `storage`, or in the image that they come from. */
    const void *registers[MOST_REGISTERS];
    alignas(64) char storage[REGISTER_SAMPLES * sizeof(sample)];
} strip;

static const void *values_of(const strip *self, int number)
{
    const step *one = &self->invocation->program->steps.items[number];
    if (!one->is_uniform)
        return self->registers[one->slot];
    return self->invocation->strips + strip_bytes(self->invocation) * (size_t)one->slot;
}

static const void *gather(const strip *self, const instruction *is, const void *samples,
                          int64_t offset, int64_t stride, void *storage)
{
    size_t size = vxg_type_size(is->type);
    const char *first = (const char *)samples + (offset + is->element) * (int64_t)size;
    if (stride == 1)
        return first;
    copy_samples(size, storage, 1, first, stride, self->count);
    return storage;
}

static const void *fetch(const strip *self, const instruction *is, void *storage)
{
    if (is->code == OP_LOAD) {
        int64_t stride = self->invocation->program->images.items[is->source].components;
        return gather(self, is, self->invocation->images[is->source],
                      (self->first + self->done) * stride, stride, storage);
    }
    const given_values *given = self->given;
    if (is->code == OP_GIVEN) {
        int64_t offset = self->done * given->strides[0];
        for (int axis = 0; axis < VXG_AXES; axis++)
            offset += is->offset[axis] * given->strides[axis];
        return gather(self, is, given->samples, offset, given->strides[0], storage);
    }
    int64_t *index = storage, start = given->index[is->element], moves = is->element == 0;
#pragma omp simd
    for (int64_t i = 0; i < self->count; i++)
        index[i] = start + (moves ? self->done + i : 0);
    return storage;
}

static void run_strip(strip *self)
{
    const program *run = self->invocation->program;
    const step *steps = run->steps.items;
    size_t size = vxg_type_size(run->result.type);
    char *result = self->result + (size_t)(self->done * run->result.components) * size;
    /* The last value of a scalar result is computed where it belongs. */
    int last = run->result.components == 1 ? steps[run->steps.count - 1].is.operands[0] : NO_STEP;

    for (int number = 0; number < run->steps.count; number++) {
        const instruction *is = &steps[number].is;
        if (steps[number].is_uniform)
            continue;
        if (is->code == OP_STORE) {
            const void *values = values_of(self, is->operands[0]);
            if (values != result || last == NO_STEP)
                copy_samples(size, result + (size_t)is->element * size, run->result.components,
                             values, 1, self->count);
            continue;
        }
        int slot = steps[number].slot, count = operand_count(is->code);
        void *storage = self->storage + strip_bytes(self->invocation) * (size_t)slot;
        if (count == 0) {
            self->registers[slot] = fetch(self, is, storage);
            continue;
        }
        const void *operands[3];
        for (int i = 0; i < 3; i++)
            operands[i] = values_of(self, is->operands[i < count ? i : 0]);
        if (number == last)
            storage = result;
        operation_run(is->code, is->type, steps[is->operands[count - 1]].is.type, storage, operands,
                      self->count);
        self->registers[slot] = storage;
    }
}

void interpret(const invocation *self, int64_t first, int64_t count, const given_values *given,
               void *result)
{
    strip current;
    current.invocation = self;
    current.given = given;
    current.first = first;
    current.result = result;
    for (current.done = 0; current.done < count; current.done += current.count) {
        current.count = min_i64(self->strip_length, count - current.done);
        run_strip(&current);
    }
}
