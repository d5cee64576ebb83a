/* A formula is an expression applied to particular inputs. docs/expressions.md has the language. */
#ifndef EXPRESSION_FORMULA_H
#define EXPRESSION_FORMULA_H

#include "expression/program.h"

#include <voxgraft/registry.h>

typedef struct formula {
    const char *text;
    const vxg_parameter *parameters;
    const int *value_counts; /* of each parameter */
    int input_count;
    const vxg_info *const *inputs; /* NULL where one is not connected */
    const vxg_info *output;
    bool takes_complex; /* a complex input is one number, and not a vector of its parts */
} formula;

typedef struct formula_traits {
    bool per_sample;       /* treats all components alike, so it need not know where a voxel ends */
    bool is_stencil;       /* looks at input 0's neighbours, or at the voxel's index */
    bool is_complex;       /* the result is */
    bool passes_constants; /* to the kernel as arguments, so that new ones compile nothing */
    int radius[VXG_AXES];
    int64_t components; /* of the result */
    int weight;         /* steps, when it goes voxel by voxel */
    int arguments;      /* images and uniform values that a kernel needs */
} formula_traits;

/* Checks the formula. */
vxg_status formula_analyse(const formula *self, formula_traits *traits);

/* Gives the step that holds a component of an input. */
typedef int formula_input(void *data, int input, int component);

typedef struct formula_use {
    program *into;
    int number;      /* the `source` of its parameters' steps */
    bool per_sample; /* as the whole program goes */
    formula_input *input;
    void *data;
} formula_use;

/* Adds the formula's steps, and fills `results` with one for each component in an item. */
vxg_status formula_lower(const formula *self, const formula_traits *traits, const formula_use *use,
                         int *results);

#endif
