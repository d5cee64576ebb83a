/* Reads an expression and adds its steps to a program as it goes. After a failure, which the
 * program keeps, every function returns at once with a value that is safe to pass on. */
#ifndef EXPRESSION_PARSER_H
#define EXPRESSION_PARSER_H

#include "expression/formula.h"

/* A scalar, a vector or a complex number: a range of the parser's `elements`. */
typedef struct term {
    int first, count;
    bool is_complex; /* its two elements are the parts of one number */
} term;

typedef struct word {
    const char *start;
    size_t length;
} word;

typedef struct variable {
    word name;
    term value;
} variable;

typedef struct parser {
    const formula *formula;
    const formula_use *use;
    program *program;
    bool is_stencil;
    vxg_type real;
    const char *at;
    int depth;
    int axis; /* inside sum_axes and per_axis; else -1 */
    LIST(int) elements;
    LIST(variable) variables;
} parser;

/* parser.c: the grammar. */
term parse_statements(parser *self);
term parse_expression(parser *self);
/* The next character after any blanks. */
char parser_peek(parser *self);
bool parser_accept(parser *self, const char *symbol);
void parser_expect(parser *self, const char *symbol);
term parser_fail(parser *self, const char *format, ...) __attribute__((format(printf, 2, 3)));
bool parser_failed(const parser *self);
/* A whole number that is known when the expression is read, between the limits given. */
int parse_known_integer(parser *self, const char *what, int lowest, int highest);

term term_new(parser *self, int count);
term term_of(parser *self, int step_number);
void term_set(parser *self, term vector, int element, int step_number);
/* A scalar stands for each element. */
int term_get(const parser *self, term vector, int element);
/* Applies an operation to each element. */
term term_apply(parser *self, opcode code, int count, const term *operands);

bool word_is(word name, const char *string);

/* names.c: inputs, parameters and constants. */
term parse_name(parser *self, word name);
/* -1 if there is none of that name. */
int find_input(word name);
int find_parameter(const formula *of, word name);

/* complex.c */
term complex_of(parser *self, term real_part, term imaginary_part);
/* Part 0 or 1, also of a real scalar. */
term complex_part(parser *self, term value, int which);
/* As term_apply, where some operand is complex. */
term complex_apply(parser *self, opcode code, int count, const term *operands);

/* functions.c: what follows the parenthesis after a function's name. */
term parse_call(parser *self, word name);

#endif
