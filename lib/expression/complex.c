/* Complex numbers in expressions, as steps on their two parts. All but sums and integer products
 * are worked out in f64, and then rounded to the operands' type. */
#include "expression/parser.h"

#include "expression/arithmetic.h"

#include <math.h>

/* The steps that hold the parts. */
typedef struct pair {
    int re, im;
} pair;

static int apply(parser *self, opcode code, int x, int y, int z)
{
    return arithmetic_apply(self->program, VXG_F64, code, (int[]){x, y, z});
}

#define ONE(code, x) apply(self, code, x, 0, 0)
#define TWO(code, x, y) apply(self, code, x, y, 0)
#define TIMES(x, y) TWO(OP_MULTIPLY, x, y)
#define CHOOSE(condition, yes, no) apply(self, OP_SELECT, condition, yes, no)
#define NUMBER(value) arithmetic_real(self->program, value)

/* ---- Arithmetic. C leaves the order of arguments open, but any order gives the same values. ----
 */

static pair scaled(parser *self, pair z, int factor)
{
    return (pair){TIMES(z.re, factor), TIMES(z.im, factor)};
}

static pair choose(parser *self, int condition, pair yes, pair no)
{
    return (pair){CHOOSE(condition, yes.re, no.re), CHOOSE(condition, yes.im, no.im)};
}

static int larger_part(parser *self, pair z)
{
    return TWO(OP_MAX, ONE(OP_ABS, z.re), ONE(OP_ABS, z.im));
}

static int modulus(parser *self, pair z)
{
    return apply(self, OP_NORM, z.re, z.im, NUMBER(0));
}

static pair plain_product(parser *self, pair z, pair w)
{
    return (pair){TWO(OP_SUBTRACT, TIMES(z.re, w.re), TIMES(z.im, w.im)),
                  TWO(OP_ADD, TIMES(z.re, w.im), TIMES(z.im, w.re))};
}

/* A term may overflow although the sum does not. */
static pair product(parser *self, pair z, pair w)
{
    int is_large =
        TWO(OP_LESS, NUMBER(0x1p1022), TIMES(larger_part(self, z), larger_part(self, w)));
    pair small = plain_product(self, scaled(self, z, CHOOSE(is_large, NUMBER(0.25), NUMBER(1))), w);
    return scaled(self, small, CHOOSE(is_large, NUMBER(4), NUMBER(1)));
}

static pair plain_quotient(parser *self, pair z, pair w)
{
    pair above = plain_product(self, z, (pair){w.re, TIMES(w.im, NUMBER(-1))});
    int below = TWO(OP_ADD, TIMES(w.re, w.re), TIMES(w.im, w.im));
    return (pair){TWO(OP_DIVIDE, above.re, below), TWO(OP_DIVIDE, above.im, below)};
}

/* A power of two whose square brings a number to where products neither overflow nor vanish. */
static int root_of_scale(parser *self, pair z)
{
    int size = larger_part(self, z);
    return CHOOSE(TWO(OP_LESS, NUMBER(0x1p400), size), NUMBER(0x1p-300),
                  CHOOSE(TWO(OP_LESS, size, NUMBER(0x1p-400)), NUMBER(0x1p300), NUMBER(1)));
}

static pair scaled_quotient(parser *self, pair z, pair w)
{
    int above = root_of_scale(self, z), below = root_of_scale(self, w);
    int back = TWO(OP_DIVIDE, below, above);
    pair found = plain_quotient(self, scaled(self, z, TIMES(above, above)),
                                scaled(self, w, TIMES(below, below)));
    return scaled(self, scaled(self, found, back), back);
}

static pair quotient(parser *self, pair z, pair w, bool is_single)
{
    return choose(self, TWO(OP_EQUAL, larger_part(self, w), NUMBER(INFINITY)),
                  scaled(self, z, NUMBER(0)),
                  is_single ? plain_quotient(self, z, w) : scaled_quotient(self, z, w));
}

/* The principal root. Its larger part comes first, without cancellation. */
static pair square_root(parser *self, pair z)
{
    int zero = NUMBER(0), is_large = TWO(OP_LESS, NUMBER(1), larger_part(self, z));
    pair safe = scaled(self, z, CHOOSE(is_large, NUMBER(0.125), NUMBER(2)));
    int larger = TIMES(ONE(OP_SQRT, TWO(OP_ADD, modulus(self, safe), ONE(OP_ABS, safe.re))),
                       CHOOSE(is_large, NUMBER(2), NUMBER(0.5)));
    int other =
        CHOOSE(TWO(OP_EQUAL, z.im, zero), z.im, TWO(OP_DIVIDE, z.im, TIMES(larger, NUMBER(2))));
    int is_below =
        TWO(OP_LESS, TWO(OP_ADD, z.im, TWO(OP_DIVIDE, NUMBER(1), z.im)), zero); /* or -0 */
    pair left = {ONE(OP_ABS, other), TIMES(larger, CHOOSE(is_below, NUMBER(-1), NUMBER(1)))};
    return choose(self, TWO(OP_LESS, z.re, zero), left, (pair){larger, other});
}

/* The modulus comes in two factors, since it may overflow where the parts do not. */
static pair exponential(parser *self, pair z)
{
    int root = ONE(OP_EXP, TIMES(z.re, NUMBER(0.5)));
    pair turn = {ONE(OP_COS, z.im), ONE(OP_SIN, z.im)};
    pair found = scaled(self, scaled(self, turn, root), root);
    return (pair){found.re, CHOOSE(TWO(OP_EQUAL, z.im, NUMBER(0)), z.im, found.im)};
}

static pair logarithm(parser *self, pair z)
{
    int is_large = TWO(OP_LESS, NUMBER(0x1p1000), larger_part(self, z));
    int length = modulus(self, scaled(self, z, CHOOSE(is_large, NUMBER(0.5), NUMBER(1))));
    return (pair){TWO(OP_ADD, ONE(OP_LOG, length), CHOOSE(is_large, NUMBER(M_LN2), NUMBER(0))),
                  TWO(OP_ATAN2, z.im, z.re)};
}

static pair power(parser *self, pair z, pair w)
{
    int zero = NUMBER(0);
    return choose(self, TWO(OP_EQUAL, modulus(self, z), zero),
                  (pair){TWO(OP_POW, zero, w.re), zero},
                  exponential(self, plain_product(self, logarithm(self, z), w)));
}

/* ---- Terms ---- */

term complex_of(parser *self, term real_part, term imaginary_part)
{
    if (real_part.count != 1 || imaginary_part.count != 1)
        return parser_fail(self, "the parts of a complex number must be real scalars");
    term made = term_new(self, 2);
    term_set(self, made, 0, term_get(self, real_part, 0));
    term_set(self, made, 1, term_get(self, imaginary_part, 0));
    made.is_complex = !parser_failed(self);
    return made;
}

term complex_part(parser *self, term value, int which)
{
    return term_of(self, value.is_complex || which == 0 ? term_get(self, value, which)
                                                        : arithmetic_integer(self->program, 0));
}

static term on_parts(parser *self, opcode code, int count, const term *operands, unsigned shared)
{
    term parts[2];
    for (int which = 0; which < 2; which++) {
        term own[3];
        for (int i = 0; i < count; i++)
            own[i] = shared >> i & 1 ? operands[i] : complex_part(self, operands[i], which);
        parts[which] = term_apply(self, code, count, own);
    }
    return complex_of(self, parts[0], parts[1]);
}

static pair pair_of(parser *self, term value, vxg_type type)
{
    int parts[2];
    for (int which = 0; which < 2; which++) {
        parts[which] = term_get(self, complex_part(self, value, which), 0);
        if (type != VXG_ANY_TYPE)
            parts[which] = arithmetic_cast(self->program, parts[which], type);
    }
    return (pair){parts[0], parts[1]};
}

static term term_of_pair(parser *self, pair z)
{
    term real_part = term_of(self, z.re);
    return complex_of(self, real_part, term_of(self, z.im));
}

/* The type that the operands' parts would have after `code` on real numbers. */
static vxg_type type_after(parser *self, opcode code, int count, const term *operands)
{
    term all = complex_part(self, operands[0], 0);
    for (int i = 1; i < 2 * count; i++)
        all = term_apply(self, code == OP_MULTIPLY ? OP_MULTIPLY : OP_DIVIDE, 2,
                         (term[]){all, complex_part(self, operands[i / 2], i % 2)});
    return parser_failed(self) ? VXG_F64
                               : self->program->steps.items[term_get(self, all, 0)].is.type;
}

static term in_f64(parser *self, opcode code, int count, const term *operands)
{
    vxg_type type = type_after(self, code, count, operands);
    if (vxg_type_is_integer(type))
        return term_of_pair(self, plain_product(self, pair_of(self, operands[0], VXG_ANY_TYPE),
                                                pair_of(self, operands[1], VXG_ANY_TYPE)));
    pair z = pair_of(self, operands[0], VXG_F64), w = pair_of(self, operands[count - 1], VXG_F64);
    pair found = code == OP_MULTIPLY ? (type == VXG_F32 ? plain_product : product)(self, z, w)
                 : code == OP_DIVIDE ? quotient(self, z, w, type == VXG_F32)
                 : code == OP_POW    ? power(self, z, w)
                 : code == OP_SQRT   ? square_root(self, z)
                 : code == OP_EXP    ? exponential(self, z)
                                     : logarithm(self, z);
    return term_of_pair(self, pair_of(self, term_of_pair(self, found), type));
}

static term joined(parser *self, opcode code, term first, term second, term third)
{
    return term_apply(self, code, operand_count(code), (term[]){first, second, third});
}

term complex_apply(parser *self, opcode code, int count, const term *operands)
{
    for (int i = 0; i < count; i++)
        if (!operands[i].is_complex && operands[i].count > 1)
            return parser_fail(self, "a complex number meets a vector: give both one kind, with "
                                     "change_information");
    term first = operands[0], last = operands[count - 1];
    term zero = term_of(self, arithmetic_integer(self->program, 0));
    switch (code) {
    case OP_ADD:
    case OP_SUBTRACT:
    case OP_RINT:
    case OP_ROUND:
        return on_parts(self, code, count, operands, 0);
    case OP_SELECT:
        first = first.is_complex ? joined(self, OP_NOT_EQUAL, first, zero, zero) : first;
        if (!operands[1].is_complex && !last.is_complex)
            return joined(self, code, first, operands[1], last);
        return on_parts(self, code, count, (term[]){first, operands[1], last}, 1);
    case OP_EQUAL:
    case OP_NOT_EQUAL:
        first = on_parts(self, code, count, operands, 0);
        return joined(self, code == OP_EQUAL ? OP_AND : OP_OR, complex_part(self, first, 0),
                      complex_part(self, first, 1), zero);
    case OP_ABS:
    case OP_INTEGER_ABS:
        return joined(self, OP_NORM, complex_part(self, first, 0), complex_part(self, first, 1),
                      zero);
    case OP_MULTIPLY:
    case OP_DIVIDE:
        if (!last.is_complex || (!first.is_complex && code == OP_MULTIPLY))
            return on_parts(self, code, count, operands, last.is_complex ? 1 : 2);
        return in_f64(self, code, count, operands);
    case OP_POW:
    case OP_SQRT:
    case OP_EXP:
    case OP_LOG:
        return in_f64(self, code, count, operands);
    default:
        return parser_fail(self, "%s does not take complex numbers", operations[code].name);
    }
}
