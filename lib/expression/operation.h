/* The steps that programs are made of, and their arithmetic on the host. */
#ifndef EXPRESSION_OPERATION_H
#define EXPRESSION_OPERATION_H

#include "kernels/runtime/operations.h"

#include <voxgraft/info.h>

typedef enum opcode {
#define ENUMERATE(code, name, operands, formula) code,
    ALL_OPERATIONS(ENUMERATE)
#undef ENUMERATE
        OP_CONVERT, /* x, of any pixel type, as the step's */
    OP_SELECT,      /* x ? y : z, where x is an i32 */
    OP_STORE,       /* x becomes a component of the result */

    /* The rest take no operands. */
    OP_CONSTANT,
    OP_PARAMETER,
    OP_SPACING,
    OP_SIZE,
    OP_DIRECTION,
    OP_LOAD,  /* a component of an image in memory */
    OP_GIVEN, /* a component of what the hook supplies: a stencil's neighbour, or a stored value */
    OP_INDEX
} opcode;

typedef enum operation_domain {
    FOR_NUMBERS,
    FOR_COMPARING,
    FOR_INTEGERS,
    FOR_REALS
} operation_domain;

typedef struct operation {
    const char *name, *formula;
    int operands;
    operation_domain domain;
} operation;

/* For the codes before OP_CONVERT. */
extern const operation operations[OP_CONVERT];

int operand_count(opcode code);
/* Whether both processors give the same bits. */
static inline bool operation_is_exact(opcode code)
{
    return code < OP_EXP || code >= OP_CONVERT;
}
/* Computes `count` values of a step that has operands, other than a store. `operand_type` is that
 * of the last operand. Arithmetic takes i32, i64, u64, f32 and f64. */
void operation_run(opcode code, vxg_type type, vxg_type operand_type, void *result, const void *x,
                   const void *y, const void *z, int64_t count);

#endif
