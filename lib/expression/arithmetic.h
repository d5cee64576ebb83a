/* Adds operations to a program, choosing the type that each works in. docs/expressions.md states
 * the rules. `real` is the type of the filter's real arithmetic, f32 or f64. */
#ifndef EXPRESSION_ARITHMETIC_H
#define EXPRESSION_ARITHMETIC_H

#include "expression/program.h"

int arithmetic_integer(program *self, int64_t value);
int arithmetic_real(program *self, double value);
/* For the codes before OP_CONVERT, and OP_SELECT. Unused operands are ignored. */
int arithmetic_apply(program *self, vxg_type real, opcode code, const int operands[3]);
/* An i32 that is 1 where the value is not 0. */
int arithmetic_truth(program *self, int value);
/* As program_convert, but a parameter saturates, and keeps all 64 bits of an integer. */
int arithmetic_cast(program *self, int value, vxg_type type);
/* The same for real(x). Comparisons, choices and casts can still see a 64-bit integer's bits. */
int arithmetic_as_real(program *self, int value, vxg_type real);

#endif
