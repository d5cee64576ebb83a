#include "expression/program.h"

#include "core/error.h"

#include <stdlib.h>
#include <string.h>

int program_fail(program *self, vxg_status status)
{
    if (self->status == VXG_OK)
        self->status = status;
    return NO_STEP;
}

static int append(program *self, const instruction *added, bool is_uniform)
{
    for (int earlier = self->steps.count - 1; earlier >= 0; earlier--)
        /* NOLINTNEXTLINE(bugprone-suspicious-memory-comparison): constants must match in bits */
        if (memcmp(&self->steps.items[earlier].is, added, sizeof *added) == 0)
            return earlier;
    if (self->steps.count == PROGRAM_MOST_STEPS)
        return program_fail(self, vxg_fail(VXG_ERROR_ARGUMENT, "the expression has over %d steps",
                                           PROGRAM_MOST_STEPS));
    if (LIST_ADD(self->steps, (program_step){*added, is_uniform, -1, false}) != VXG_OK)
        return program_fail(self, VXG_ERROR_MEMORY);
    return self->steps.count - 1;
}

int program_constant(program *self, vxg_type type, sample value)
{
    instruction constant = {.code = OP_CONSTANT, .type = type, .source = self->constant_source};
    memcpy(&constant.constant, &value, vxg_type_size(type));
    return self->status == VXG_OK ? append(self, &constant, true) : NO_STEP;
}

static int fold(program *self, const instruction *folded)
{
    const void *operands[3];
    int count = operand_count(folded->code);
    for (int i = 0; i < 3; i++)
        operands[i] = &self->steps.items[folded->operands[i < count ? i : 0]].is.constant;
    sample value = {0};
    vxg_type operand_type = self->steps.items[folded->operands[count - 1]].is.type;
    operation_run(folded->code, folded->type, operand_type, &value, operands[0], operands[1],
                  operands[2], 1);
    return program_constant(self, folded->type, value);
}

int program_add(program *self, instruction added)
{
    if (self->status != VXG_OK)
        return NO_STEP;
    int count = operand_count(added.code);
    bool is_uniform = added.code < OP_LOAD && added.code != OP_STORE;
    bool is_constant = is_uniform && count > 0;
    for (int i = 0; i < count; i++) {
        is_uniform &= self->steps.items[added.operands[i]].is_uniform;
        is_constant &= self->steps.items[added.operands[i]].is.code == OP_CONSTANT;
    }
    return is_constant ? fold(self, &added) : append(self, &added, is_uniform);
}

int program_convert(program *self, int value, vxg_type type)
{
    if (self->status != VXG_OK)
        return NO_STEP;
    if (self->steps.items[value].is.type == type)
        return value;
    return program_add(self, (instruction){.code = OP_CONVERT, .type = type, .operands = {value}});
}

int program_spread(program *self, int value)
{
    if (self->status != VXG_OK)
        return NO_STEP;
    const program_step *spread = &self->steps.items[value];
    if (!spread->is_uniform)
        return value;
    instruction copy = {
        .code = OP_CONVERT, .type = spread->is.type, .operands = {value}, .element = SPREADS};
    return append(self, &copy, false);
}

/* Fills `last_use` for the steps that a store needs, and leaves -1 for the others. */
static void find_last_uses(const program *self, int *last_use)
{
    for (int number = 0; number < self->steps.count; number++)
        last_use[number] = self->steps.items[number].is.code == OP_STORE ? number : -1;
    for (int number = self->steps.count - 1; number >= 0; number--) {
        const instruction *is = &self->steps.items[number].is;
        for (int i = 0; last_use[number] >= 0 && i < operand_count(is->code); i++)
            if (last_use[is->operands[i]] < 0)
                last_use[is->operands[i]] = number;
    }
}

static void drop_unused(program *self, int *table)
{
    find_last_uses(self, table);
    int kept = 0;
    for (int number = 0; number < self->steps.count; number++) {
        if (table[number] < 0)
            continue;
        program_step moved = self->steps.items[number];
        for (int i = 0; i < operand_count(moved.is.code); i++)
            moved.is.operands[i] = table[moved.is.operands[i]];
        table[number] = kept;
        self->steps.items[kept++] = moved;
    }
    self->steps.count = kept;
}

/* A result never shares a register with an operand, whose samples may have another size. */
static void assign_slots(program *self, int *last_use, int *spare)
{
    find_last_uses(self, last_use);
    int spare_count = 0;
    for (int number = 0; number < self->steps.count; number++) {
        program_step *current = &self->steps.items[number];
        if (current->is_uniform)
            continue;
        if (current->is.code != OP_STORE)
            current->slot = spare_count ? spare[--spare_count] : self->registers++;
        for (int i = 0; i < operand_count(current->is.code); i++) {
            int used = current->is.operands[i];
            program_step *operand = &self->steps.items[used];
            if (operand->is_uniform && operand->slot < 0)
                operand->slot = self->uniforms++;
            if (!operand->is_uniform && last_use[used] == number) {
                spare[spare_count++] = operand->slot;
                last_use[used] = -1;
            }
        }
    }
}

vxg_status program_finish(program *self)
{
    TRY(self->status);
    int *tables = calloc(2 * (size_t)self->steps.count, sizeof *tables);
    if (!tables)
        return error_no_memory();
    drop_unused(self, tables);
    assign_slots(self, tables, tables + self->steps.count);
    free(tables);

    for (int number = 0; number < self->steps.count; number++) {
        instruction is = self->steps.items[number].is;
        if (is.code == OP_CONSTANT && !is_literal(&is))
            is.constant.u64 = 0;
        hash_add(&self->fingerprint, &is, sizeof is);
    }
    for (int image = 0; image < self->images.count; image++)
        hash_add(&self->fingerprint, &self->images.items[image], sizeof(item_layout));
    hash_add(&self->fingerprint, &self->result, sizeof self->result);
    return VXG_OK;
}

void program_free(program *self)
{
    free(self->steps.items);
    free(self->images.items);
    *self = (program){0};
}
