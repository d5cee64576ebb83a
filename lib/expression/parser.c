#include "expression/parser.h"

#include "core/number.h"
#include "core/text.h"
#include "expression/arithmetic.h"

#include <stdarg.h>
#include <stdio.h>
#include <string.h>

enum { DEEPEST = 200, MOST_ELEMENTS = 1 << 18, LONGEST_QUOTE = 40 };

bool word_is(word name, const char *string)
{
    return strncmp(name.start, string, name.length) == 0 && !string[name.length];
}

bool parser_failed(const parser *self)
{
    return self->program->status != VXG_OK;
}

/* The message quotes nothing from earlier lines, where a filter may put statements of its own. */
term parser_fail(parser *self, const char *format, ...)
{
    if (parser_failed(self))
        return (term){.count = 1};
    char problem[256];
    va_list arguments;
    va_start(arguments, format);
    vsnprintf(problem, sizeof problem, format, arguments);
    va_end(arguments);
    int shown = 0;
    while (shown < LONGEST_QUOTE && self->at - shown > self->formula->text &&
           self->at[-shown - 1] != '\n')
        shown++;
    const char *where = shown ? "after" : "at";
    program_fail(self->program,
                 vxg_fail(VXG_ERROR_ARGUMENT, "%s, %s \"%.*s\" in the expression", problem, where,
                          shown ? shown : LONGEST_QUOTE, self->at - shown));
    return (term){.count = 1};
}

char parser_peek(parser *self)
{
    self->at += strspn(self->at, " \t\r\n");
    if (parser_failed(self))
        return '\0';
    return *self->at;
}

bool parser_accept(parser *self, const char *symbol)
{
    if (!parser_peek(self) || strncmp(self->at, symbol, strlen(symbol)) != 0)
        return false;
    self->at += strlen(symbol);
    return true;
}

void parser_expect(parser *self, const char *symbol)
{
    if (!parser_accept(self, symbol))
        parser_fail(self, "\"%s\" is missing", symbol);
}

/* ---- Terms ---- */

term term_new(parser *self, int count)
{
    if (count > MOST_ELEMENTS - self->elements.count)
        return parser_fail(self, "there are too many values: the limit is %d", MOST_ELEMENTS);
    term made = {self->elements.count, count, false};
    for (int i = 0; i < count; i++)
        if (LIST_ADD(self->elements, NO_STEP) != VXG_OK)
            program_fail(self->program, VXG_ERROR_MEMORY);
    return parser_failed(self) ? (term){.count = 1} : made;
}

void term_set(parser *self, term vector, int element, int step_number)
{
    if (!parser_failed(self))
        self->elements.items[vector.first + element] = step_number;
}

int term_get(const parser *self, term vector, int element)
{
    if (parser_failed(self))
        return NO_STEP;
    return self->elements.items[vector.first + (vector.count == 1 ? 0 : element)];
}

term term_of(parser *self, int step_number)
{
    term scalar = term_new(self, 1);
    term_set(self, scalar, 0, step_number);
    return scalar;
}

term term_apply(parser *self, opcode code, int count, const term *operands)
{
    for (int i = 0; i < count; i++)
        if (operands[i].is_complex)
            return complex_apply(self, code, count, operands);
    int length = 1;
    for (int i = 0; i < count; i++) {
        if (operands[i].count != 1 && length != 1 && operands[i].count != length)
            return parser_fail(self, "%d components meet %d", length, operands[i].count);
        if (operands[i].count != 1)
            length = operands[i].count;
    }
    term result = term_new(self, length);
    for (int element = 0; element < result.count; element++) {
        int steps[3] = {0};
        for (int i = 0; i < count; i++)
            steps[i] = term_get(self, operands[i], element);
        term_set(self, result, element, arithmetic_apply(self->program, self->real, code, steps));
    }
    return result;
}

static term integer(parser *self, int64_t value)
{
    return term_of(self, arithmetic_integer(self->program, value));
}

static term binary(parser *self, opcode code, term left, term right)
{
    return term_apply(self, code, 2, (term[]){left, right});
}

static term with_integer(parser *self, opcode code, term left, int64_t right)
{
    return binary(self, code, left, integer(self, right));
}

static term truth(parser *self, term value)
{
    if (value.is_complex)
        return with_integer(self, OP_NOT_EQUAL, value, 0);
    term result = term_new(self, value.count);
    for (int i = 0; i < result.count; i++)
        term_set(self, result, i, arithmetic_truth(self->program, term_get(self, value, i)));
    return result;
}

/* ---- The grammar, from the tightest binding to the loosest ---- */

int parse_known_integer(parser *self, const char *what, int lowest, int highest)
{
    term value = parse_expression(self);
    if (parser_failed(self))
        return 0;
    const instruction *is = &self->program->steps.items[term_get(self, value, 0)].is;
    if (value.count != 1 || is->code != OP_CONSTANT || is->type != VXG_I32)
        parser_fail(self, "%s must be a fixed whole number", what);
    else if (is->constant.i32 < lowest || is->constant.i32 > highest)
        parser_fail(self, "%s of %d is not between %d and %d", what, is->constant.i32, lowest,
                    highest);
    return parser_failed(self) ? 0 : is->constant.i32;
}

static term parse_number(parser *self)
{
    number value = 0;
    const char *end = number_parse(self->at, &value);
    if (!end)
        return parser_fail(self, "a number is malformed");
    bool is_whole = end == self->at + strspn(self->at, "0123456789");
    self->at = end;
    if (!is_whole || value > (number)UINT64_MAX)
        return term_of(self, arithmetic_real(self->program, (double)value));
    if (value > (number)INT64_MAX)
        return term_of(self,
                       program_constant(self->program, VXG_U64, (sample){.u64 = (uint64_t)value}));
    return integer(self, (int64_t)value);
}

static term parse_vector(parser *self)
{
    term whole = {0};
    do {
        term part = parse_expression(self);
        term joined = term_new(self, whole.count + part.count);
        for (int i = 0; i < joined.count; i++)
            term_set(self, joined, i,
                     i < whole.count ? term_get(self, whole, i)
                                     : term_get(self, part, i - whole.count));
        whole = joined;
    } while (parser_accept(self, ","));
    parser_expect(self, "]");
    return whole;
}

static term parse_primary(parser *self)
{
    char first = parser_peek(self);
    if ((first >= '0' && first <= '9') || first == '.')
        return parse_number(self);
    if (parser_accept(self, "["))
        return parse_vector(self);
    if (parser_accept(self, "(")) {
        term inner = parse_expression(self);
        parser_expect(self, ")");
        return inner;
    }
    word name = {self->at, first ? identifier_length(self->at) : 0};
    if (!name.length)
        return parser_fail(self, "a value is missing");
    self->at += name.length;
    return parse_name(self, name);
}

static term parse_subscripted(parser *self)
{
    term value = parse_primary(self);
    while (parser_accept(self, "[")) {
        int element = parse_known_integer(self, "a subscript", 0, value.count - 1);
        parser_expect(self, "]");
        value = term_of(self, term_get(self, value, element));
    }
    return value;
}

static term parse_unary(parser *self)
{
    term value;
    if (++self->depth > DEEPEST)
        value = parser_fail(self, "the nesting is too deep: the limit is %d", DEEPEST);
    else if (parser_accept(self, "-"))
        value = with_integer(self, OP_MULTIPLY, parse_unary(self), -1);
    else if (parser_accept(self, "!"))
        value = with_integer(self, OP_EQUAL, parse_unary(self), 0);
    else if (parser_accept(self, "+"))
        value = parse_unary(self);
    else
        value = parse_subscripted(self);
    self->depth--;
    return value;
}

typedef struct infix {
    const char *symbol;
    int binding;
    opcode code;
    bool swaps, is_logical;
} infix;

static const infix *next_infix(parser *self)
{
    static const infix table[] = {{"||", 1, OP_OR, false, true},
                                  {"&&", 2, OP_AND, false, true},
                                  {"==", 3, OP_EQUAL, false, false},
                                  {"!=", 3, OP_NOT_EQUAL, false, false},
                                  {"<=", 4, OP_LESS_EQUAL, false, false},
                                  {">=", 4, OP_LESS_EQUAL, true, false},
                                  {"<", 4, OP_LESS, false, false},
                                  {">", 4, OP_LESS, true, false},
                                  {"|", 5, OP_OR, false, false},
                                  {"&", 6, OP_AND, false, false},
                                  {"+", 7, OP_ADD, false, false},
                                  {"-", 7, OP_SUBTRACT, false, false},
                                  {"*", 8, OP_MULTIPLY, false, false},
                                  {"/", 8, OP_DIVIDE, false, false},
                                  {"%", 8, OP_INTEGER_REMAINDER, false, false}};
    if (parser_peek(self) == '^' || (parser_peek(self) == '*' && self->at[1] == '*'))
        parser_fail(self, "there is no operator for powers: write pow(x, y), or xor(x, y)");
    for (size_t i = 0; parser_peek(self) && i < sizeof table / sizeof *table; i++)
        if (strncmp(self->at, table[i].symbol, strlen(table[i].symbol)) == 0)
            return &table[i];
    return NULL;
}

static term parse_infixes(parser *self, int loosest)
{
    term left = parse_unary(self);
    for (const infix *next; (next = next_infix(self)) && next->binding >= loosest;) {
        self->at += strlen(next->symbol);
        term right = parse_infixes(self, next->binding + 1);
        if (next->is_logical) {
            left = truth(self, left);
            right = truth(self, right);
        }
        left = binary(self, next->code, next->swaps ? right : left, next->swaps ? left : right);
    }
    return left;
}

term parse_expression(parser *self)
{
    term operands[3] = {parse_infixes(self, 1)};
    if (!parser_accept(self, "?"))
        return operands[0];
    if (++self->depth > DEEPEST)
        return parser_fail(self, "the nesting is too deep: the limit is %d", DEEPEST);
    operands[1] = parse_expression(self);
    parser_expect(self, ":");
    operands[2] = parse_expression(self);
    self->depth--;
    return term_apply(self, OP_SELECT, 3, operands);
}

static bool accept_assignment(parser *self, word *name)
{
    if (!parser_peek(self))
        return false;
    *name = (word){self->at, identifier_length(self->at)};
    self->at += name->length;
    if (name->length && parser_peek(self) == '=' && self->at[1] != '=')
        return parser_accept(self, "=");
    self->at = name->start;
    return false;
}

term parse_statements(parser *self)
{
    for (word name; accept_assignment(self, &name);) {
        variable named = {name, parse_expression(self)};
        parser_expect(self, ";");
        if (LIST_ADD(self->variables, named) != VXG_OK)
            program_fail(self->program, VXG_ERROR_MEMORY);
    }
    term result = parse_expression(self);
    return parser_peek(self) ? parser_fail(self, "an operator is missing") : result;
}
