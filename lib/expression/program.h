/* A program computes one item, a sample or a whole voxel, from the same item of some images. It is
 * a list of typed steps, each of which uses earlier ones. The expressions of fused filters are
 * lowered into one program, which the host interprets and the device compiles. */
#ifndef EXPRESSION_PROGRAM_H
#define EXPRESSION_PROGRAM_H

#include "core/hash.h"
#include "core/list.h"
#include "expression/operation.h"

enum { PROGRAM_MOST_STEPS = 1 << 14, NO_STEP = -1, WIDEST_OFFSET = 4 };

typedef union sample {
    uint64_t u64;
    int64_t i64;
    int32_t i32;
    float f32;
    double f64;
} sample;

/* What tells one step from another. It has no padding, so that memcmp can compare two. */
typedef struct instruction {
    opcode code;
    vxg_type type;
    int operands[3];
    /* LOAD: which image. PARAMETER, SPACING, SIZE, DIRECTION: which filter. CONSTANT: 0, or for one
     * that a kernel takes as an argument, 1 more than its filter's number. */
    int source;
    int element;          /* the component, the axis, or the position in a list of values */
    int parameter;        /* PARAMETER: which one */
    int offset[VXG_AXES]; /* GIVEN: where the neighbour lies */
    sample constant;
} instruction;

/* The `element` of a CONVERT step that is more than a conversion. */
enum { SPREADS = 1, STANDS_FOR_INTEGER };

typedef struct program_step {
    instruction is;
    bool is_uniform; /* the same for all items, and so computed once, on the host */
    /* Set by program_finish: the register of a varying step. A uniform one that varying steps use
     * has a number among such; any other has -1. */
    int slot;
    bool is_measured; /* uniform, but computed on the device, from a measurement there */
} program_step;

typedef struct item_layout {
    vxg_type type;
    int components; /* in an item: 1 if the program goes sample by sample */
} item_layout;

typedef struct program {
    LIST(program_step) steps;
    LIST(item_layout) images;
    item_layout result;
    vxg_status status;   /* the first failure; the functions that add steps then give NO_STEP */
    int constant_source; /* of the constants that are added now */
    int registers, uniforms;
    bool is_measured; /* some step is */
    hash fingerprint; /* of its text for the device */
} program;

static inline bool is_literal(const instruction *is)
{
    return is->code == OP_CONSTANT && is->source == 0;
}

/* Each returns the number of a step that has the value, which may be an earlier one. */
int program_add(program *self, instruction added);
int program_constant(program *self, vxg_type type, sample value);
int program_convert(program *self, int value, vxg_type type);
/* The value as a step that is never uniform. A fused filter then sees its input as it would see an
 * image, and chooses the same types and the same processor for its arithmetic. */
int program_spread(program *self, int value);
int program_fail(program *self, vxg_status status);

/* Drops the steps that no store needs, and assigns slots. */
vxg_status program_finish(program *self);
void program_free(program *self);

#endif
