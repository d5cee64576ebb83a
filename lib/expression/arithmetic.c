#include "expression/arithmetic.h"

#include <math.h>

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

static bool is_small_constant(const program_step *value)
{
    return value->is.code == OP_CONSTANT && value->is.type == VXG_I32 &&
           value->is.constant.i32 > -(1 << 24) && value->is.constant.i32 < 1 << 24;
}

static bool may_be_negative(const program_step *value)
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
        const program_step *operand = &self->steps.items[operands[i]];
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

/* ---- Integers of 64 bits, which f64 cannot tell apart ---- */

static const instruction *instruction_of(const program *self, int value)
{
    return &self->steps.items[value].is;
}

static bool is_wide_integer(vxg_type type)
{
    return type == VXG_I64 || type == VXG_U64;
}

/* The integer of which the value is real(), or else the value itself. */
static int exact_form(const program *self, int value)
{
    const instruction *is = instruction_of(self, value);
    return is->code == OP_CONVERT && is->element == STANDS_FOR_INTEGER ? is->operands[0] : value;
}

int arithmetic_as_real(program *self, int value, vxg_type real)
{
    if (self->status != VXG_OK)
        return NO_STEP;
    int exact = exact_form(self, value);
    const program_step *from = &self->steps.items[exact];
    if (real != VXG_F64 || from->is_uniform || !is_wide_integer(from->is.type))
        return arithmetic_cast(self, value, real);
    instruction converted = {.code = OP_CONVERT, .type = real, .operands = {exact}};
    converted.element = STANDS_FOR_INTEGER;
    return program_add(self, converted);
}

/* The type that holds two operands' exact forms if both are integers, and otherwise a real one. */
static vxg_type exact_type(const program *self, const int *operands, int *exact)
{
    for (int i = 0; i < 2; i++)
        exact[i] = exact_form(self, operands[i]);
    return common_type(self, VXG_F64, false, 2, exact);
}

static int compare_as(program *self, opcode code, const int operands[2], vxg_type type)
{
    instruction added = {.code = code, .type = VXG_I32};
    for (int i = 0; i < 2; i++)
        added.operands[i] = arithmetic_cast(self, operands[i], type);
    return program_add(self, added);
}

/* Whether an integer that equals this value in f64 equals it exactly. */
static bool is_unambiguous(const instruction *is)
{
    if (is->code == OP_CONSTANT && is->type == VXG_F64)
        return fabs(is->constant.f64) < 0x1p53;
    return vxg_type_is_integer(is->type) && !is_wide_integer(is->type);
}

/* Two numbers that are equal in f64 are whole and have one sign, so an integer type decides. */
static int compare_exactly(program *self, opcode code, const int operands[2])
{
    int exact[2];
    vxg_type type = exact_type(self, operands, exact);
    if (vxg_type_is_integer(type))
        return compare_as(self, code, exact, type);
    const instruction x = *instruction_of(self, exact[0]), y = *instruction_of(self, exact[1]);
    int as_reals = compare_as(self, code, exact, VXG_F64);
    if (is_unambiguous(&x) || is_unambiguous(&y))
        return as_reals;
    int ties = compare_as(self, OP_EQUAL, exact, VXG_F64);
    int as_integers =
        compare_as(self, code, exact, x.type == VXG_U64 || y.type == VXG_U64 ? VXG_U64 : VXG_I64);
    return program_add(self, (instruction){.code = OP_SELECT,
                                           .type = VXG_I32,
                                           .operands = {ties, as_integers, as_reals}});
}

static bool has_wide_integer(const program *self, const int operands[2])
{
    return is_wide_integer(instruction_of(self, exact_form(self, operands[0]))->type) ||
           is_wide_integer(instruction_of(self, exact_form(self, operands[1]))->type);
}

/* Whether a choice between two operands, of which one is real() of an integer, can keep its bits.
 */
static bool chooses_integers(const program *self, const int operands[2], int exact[2])
{
    return vxg_type_is_integer(exact_type(self, operands, exact)) &&
           (exact[0] != operands[0] || exact[1] != operands[1]);
}

/* Like any real, real() of an integer saturates. */
static int saturated(program *self, int integer, vxg_type type)
{
    if (instruction_of(self, integer)->type != type) {
        bool is_signed = type == VXG_I64;
        int limit = arithmetic_integer(self, is_signed ? INT64_MAX : 0);
        integer =
            arithmetic_apply(self, VXG_F64, is_signed ? OP_MIN : OP_MAX, (int[3]){integer, limit});
    }
    return program_convert(self, integer, type);
}

/* ---- Operations ---- */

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
    int exact[3] = {condition};
    if (chooses_integers(self, operands + 1, exact + 1))
        return arithmetic_as_real(self, select_between(self, real, exact), VXG_F64);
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

/* A square or a root is much quicker if the compiler sees the exponent. */
static int exponent_step(program *self, int exponent)
{
    instruction is = *instruction_of(self, exponent);
    double halves = 2 * (is.type == VXG_F32 ? is.constant.f32 : is.constant.f64);
    if (is.code != OP_CONSTANT || fabs(halves) > 8 || halves != floor(halves))
        return exponent;
    is.source = 0;
    return program_add(self, is);
}

int arithmetic_apply(program *self, vxg_type real, opcode code, const int operands[3])
{
    if (self->status != VXG_OK)
        return NO_STEP;
    if (code == OP_SELECT)
        return select_between(self, real, operands);

    int count = operations[code].operands;
    vxg_type type = common_type(self, real, false, count, operands);
    bool compares = operations[code].domain == FOR_COMPARING;
    int exact[3] = {0};
    if (compares && type == VXG_F64 && has_wide_integer(self, operands))
        return compare_exactly(self, code, operands);
    if ((code == OP_MIN || code == OP_MAX) && chooses_integers(self, operands, exact))
        return arithmetic_as_real(self, arithmetic_apply(self, real, code, exact), VXG_F64);
    if (code == OP_INTEGER_ABS || code == OP_INTEGER_REMAINDER) {
        if (!vxg_type_is_integer(type))
            code = code == OP_INTEGER_ABS ? OP_ABS : OP_REMAINDER;
    } else if (operations[code].domain == FOR_REALS) {
        type = common_type(self, real, true, count, operands);
    } else if (operations[code].domain == FOR_INTEGERS && !vxg_type_is_integer(type)) {
        return program_fail(self, vxg_fail(VXG_ERROR_MISMATCH, "%s takes integers, not %s",
                                           operations[code].name, vxg_type_name(type)));
    }
    instruction added = {.code = code, .type = compares ? VXG_I32 : type};
    for (int i = 0; i < count; i++)
        added.operands[i] = program_convert(self, operands[i], type);
    if (code == OP_POW && self->status == VXG_OK)
        added.operands[1] = exponent_step(self, added.operands[1]);
    return program_add(self, added);
}

int arithmetic_cast(program *self, int value, vxg_type type)
{
    if (self->status != VXG_OK)
        return NO_STEP;
    /* A fused filter must not see through the result, which an image would hold as a plain real. */
    int exact = exact_form(self, value);
    if (exact != value && type == VXG_F64)
        return program_convert(self, exact, type);
    if (exact != value && is_wide_integer(type))
        return saturated(self, exact, type);
    instruction is = self->steps.items[value].is;
    /* `constant` is free in a parameter's step, and marks one that has been cast already. */
    if (is.code != OP_PARAMETER || is.constant.u64)
        return program_convert(self, value, type);
    is.type = type;
    is.constant.u64 = 1;
    return program_add(self, is);
}
