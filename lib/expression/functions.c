/* The functions of the expression language. */
#include "expression/parser.h"

#include "core/type.h"
#include "expression/arithmetic.h"

static term apply(parser *self, opcode code, term left, term right)
{
    return term_apply(self, code, 2, (term[]){left, right});
}

static term element(parser *self, term vector, int which)
{
    return term_of(self, term_get(self, vector, which));
}

static term sum(parser *self, term vector)
{
    term total = element(self, vector, 0);
    for (int i = 1; i < vector.count; i++)
        total = apply(self, OP_ADD, total, element(self, vector, i));
    return total;
}

/* A step has three operands, so a longer vector takes several. */
static term norm(parser *self, term vector)
{
    term zero = term_of(self, arithmetic_real(self->program, 0));
    term length = element(self, vector, 0);
    for (int i = 1; i < vector.count || i == 1; i += 2) {
        term operands[3] = {length, i < vector.count ? element(self, vector, i) : zero,
                            i + 1 < vector.count ? element(self, vector, i + 1) : zero};
        length = term_apply(self, OP_NORM, 3, operands);
    }
    return length;
}

static term conjugate(parser *self, term value)
{
    if (!value.is_complex)
        return value;
    term minus_one = term_of(self, arithmetic_integer(self->program, -1));
    term imaginary_part = apply(self, OP_MULTIPLY, element(self, value, 1), minus_one);
    return complex_of(self, element(self, value, 0), imaginary_part);
}

static term convert(parser *self, term value, vxg_type type, int (*how)(program *, int, vxg_type))
{
    term result = term_new(self, value.count);
    for (int i = 0; i < result.count; i++)
        term_set(self, result, i, how(self->program, term_get(self, value, i), type));
    result.is_complex = value.is_complex && result.count == 2;
    return result;
}

/* Reads its argument once for each axis. */
static term parse_over_axes(parser *self, bool sums)
{
    if (self->axis >= 0)
        return parser_fail(self, "sum_axes and per_axis cannot be nested");
    int dimension = self->formula->output->dimension;
    term result = term_new(self, dimension);
    const char *argument = self->at;
    for (self->axis = 0; self->axis < dimension; self->axis++) {
        self->at = argument;
        term part = parse_expression(self);
        if (sums)
            result = self->axis ? apply(self, OP_ADD, result, part) : part;
        else if (part.count == 1)
            term_set(self, result, self->axis, term_get(self, part, 0));
        else
            parser_fail(self, "per_axis takes a scalar");
    }
    self->axis = -1;
    parser_expect(self, ")");
    return result;
}

/* The direction matrix times a vector. */
static term to_physical(parser *self, term vector)
{
    int dimension = self->formula->output->dimension;
    term result = term_new(self, dimension);
    for (int row = 0; row < dimension; row++) {
        term entries = term_new(self, dimension);
        instruction entry = {.code = OP_DIRECTION, .type = VXG_F64, .source = self->use->number};
        for (int column = 0; column < dimension; column++) {
            entry.element = row * VXG_AXES + column;
            term_set(self, entries, column, program_add(self->program, entry));
        }
        term product = sum(self, apply(self, OP_MULTIPLY, entries, vector));
        term_set(self, result, row, term_get(self, product, 0));
    }
    return result;
}

/* VXG_ANY_TYPE unless the name is that of a conversion. */
static vxg_type conversion_named(const parser *self, word name)
{
    const formula *of = self->formula;
    if (word_is(name, "output"))
        return of->output->type;
    if (word_is(name, "pixel"))
        return of->input_count && of->inputs[0] ? of->inputs[0]->type : of->output->type;
    for (vxg_type type = VXG_U8; type <= VXG_F64; type++)
        if (word_is(name, vxg_type_name(type)))
            return type;
    return VXG_ANY_TYPE;
}

term parse_call(parser *self, word name)
{
    if (word_is(name, "sum_axes") || word_is(name, "per_axis"))
        return parse_over_axes(self, word_is(name, "sum_axes"));

    term arguments[3];
    int count = 0;
    do
        arguments[count++] = parse_expression(self);
    while (count < 3 && parser_accept(self, ","));
    parser_expect(self, ")");

    if (count == 1 && word_is(name, "real"))
        return convert(self, arguments[0], self->real, arithmetic_as_real);
    if (count == 1 && conversion_named(self, name) != VXG_ANY_TYPE)
        return convert(self, arguments[0], conversion_named(self, name), arithmetic_cast);
    if (count == 1 && word_is(name, "square"))
        return apply(self, OP_MULTIPLY, arguments[0], arguments[0]);
    if (count == 1 && word_is(name, "sum"))
        return sum(self, arguments[0]);
    if (count == 1 && word_is(name, "norm"))
        return norm(self, arguments[0]);
    if (count == 2 && word_is(name, "complex"))
        return complex_of(self, arguments[0], arguments[1]);
    if (count == 1 && word_is(name, "conj"))
        return conjugate(self, arguments[0]);
    if (count == 1 && word_is(name, "to_physical"))
        return to_physical(self, arguments[0]);
    /* In this order of operands, a NaN passes through. */
    if (count == 3 && word_is(name, "clamp"))
        return apply(self, OP_MIN, arguments[2], apply(self, OP_MAX, arguments[1], arguments[0]));
    for (opcode code = 0; code < OP_CONVERT; code++)
        if (word_is(name, operations[code].name) && count == operations[code].operands)
            return term_apply(self, code, count, arguments);
    return parser_fail(self, "there is no function %.*s of %d argument%s", (int)name.length,
                       name.start, count, count == 1 ? "" : "s");
}
