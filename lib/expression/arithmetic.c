#include "expression/arithmetic.h"

int arithmetic_integer(program *self, int64_t value)
{
    if (value < INT32_MIN || value > INT32_MAX)
        return program_constant(self, VXG_I64, (sample){.i64 = value});
    return program_constant(self, VXG_I32, (sample){.i32 = (int32_t)value});
}

int arithmetic_real(program *self, double value)
{
    return program_constant(self, VXG_F64, (sample){.f64 = value});
}

/* The narrowest type with arithmetic that holds every value of a pixel type. */
static vxg_type promoted(vxg_type type)
{
    if (type == VXG_U32)
        return VXG_I64;
    return type < VXG_I32 ? VXG_I32 : type;
}

static bool is_small_constant(const step *value)
{
    return value->is.code == OP_CONSTANT && value->is.type == VXG_I32 &&
           value->is.constant.i32 > -(1 << 24) && value->is.constant.i32 < 1 << 24;
}

static bool may_be_negative(const step *value)
{
    vxg_type type = value->is.type;
    if (value->is.code == OP_CONSTANT)
        return type == VXG_I32 ? value->is.constant.i32 < 0 : value->is.constant.i64 < 0;
    return vxg_type_lowest(type) < 0;
}

static vxg_type common_type(const program *self, vxg_type real, bool needs_real, int count,
                            const int *operands)
{
    bool varies = false, has_f32 = false, has_f64 = false, has_varying_f64 = false;
    bool has_integer = false, has_u64 = false, has_i64 = false, has_negative = false;
    for (int i = 0; i < count; i++) {
        const step *operand = &self->steps.items[operands[i]];
        vxg_type type = promoted(operand->is.type);
        varies |= !operand->is_uniform;
        has_f32 |= type == VXG_F32;
        has_f64 |= type == VXG_F64;
        has_varying_f64 |= type == VXG_F64 && !operand->is_uniform;
        has_integer |= vxg_type_is_integer(type) && !is_small_constant(operand);
        has_u64 |= type == VXG_U64;
        has_i64 |= type == VXG_I64;
        has_negative |= type != VXG_U64 && may_be_negative(operand);
    }
    if (!needs_real && !has_f32 && !has_f64) {
        if (has_u64)
            return has_negative ? VXG_F64 : VXG_U64;
        return has_i64 ? VXG_I64 : VXG_I32;
    }
    if (!needs_real && !has_f64 && !has_integer)
        return VXG_F32;
    return has_varying_f64 || !varies ? VXG_F64 : real;
}

int arithmetic_truth(program *self, int value)
{
    if (self->status != VXG_OK)
        return NO_STEP;
    opcode code = self->steps.items[value].is.code;
    if (code < OP_CONVERT && operations[code].domain == FOR_COMPARING)
        return value;
    return arithmetic_apply(self, VXG_F64, OP_NOT_EQUAL,
                            (int[3]){value, arithmetic_integer(self, 0)});
}

static int select_between(program *self, vxg_type real, const int operands[3])
{
    int condition = arithmetic_truth(self, operands[0]);
    if (self->status != VXG_OK)
        return NO_STEP;
    const instruction *known = &self->steps.items[condition].is;
    if (known->code == OP_CONSTANT)
        return operands[known->constant.i32 ? 1 : 2];
    /* A varying choice between two uniform reals is real arithmetic like any other. */
    vxg_type type = common_type(self, real, false, 2, operands + 1);
    bool only_condition_varies = !self->steps.items[condition].is_uniform &&
                                 self->steps.items[operands[1]].is_uniform &&
                                 self->steps.items[operands[2]].is_uniform;
    if (type == VXG_F64 && only_condition_varies)
        type = real;
    int chosen = program_convert(self, operands[1], type);
    int otherwise = program_convert(self, operands[2], type);
    return program_add(
        self,
        (instruction){.code = OP_SELECT, .type = type, .operands = {condition, chosen, otherwise}});
}

int arithmetic_apply(program *self, vxg_type real, opcode code, const int operands[3])
{
    if (self->status != VXG_OK)
        return NO_STEP;
    if (code == OP_SELECT)
        return select_between(self, real, operands);

    int count = operations[code].operands;
    vxg_type type = common_type(self, real, false, count, operands);
    if (code == OP_INTEGER_ABS || code == OP_INTEGER_REMAINDER) {
        if (!vxg_type_is_integer(type))
            code = code == OP_INTEGER_ABS ? OP_ABS : OP_REMAINDER;
    } else if (operations[code].domain == FOR_REALS) {
        type = common_type(self, real, true, count, operands);
    } else if (operations[code].domain == FOR_INTEGERS && !vxg_type_is_integer(type)) {
        return program_fail(self, vxg_fail(VXG_ERROR_MISMATCH, "%s takes integers, not %s",
                                           operations[code].name, vxg_type_name(type)));
    }
    bool compares = operations[code].domain == FOR_COMPARING;
    instruction added = {.code = code, .type = compares ? VXG_I32 : type};
    for (int i = 0; i < count; i++)
        added.operands[i] = program_convert(self, operands[i], type);
    return program_add(self, added);
}

int arithmetic_cast(program *self, int value, vxg_type type)
{
    if (self->status != VXG_OK)
        return NO_STEP;
    instruction is = self->steps.items[value].is;
    /* `constant` is free in a parameter's step, and marks one that has been cast already. */
    if (is.code != OP_PARAMETER || is.constant.u64)
        return program_convert(self, value, type);
    is.type = type;
    is.constant.u64 = 1;
    return program_add(self, is);
}
