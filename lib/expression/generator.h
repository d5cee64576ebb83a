/* Writes programs as CUDA. */
#ifndef EXPRESSION_GENERATOR_H
#define EXPRESSION_GENERATOR_H

#include "core/text.h"
#include "expression/program.h"

const char *cuda_type_name(vxg_type type);

/* Whether the step's value is one of the struct's fields. */
bool step_is_argument(const step *one);

/* Defines the struct `vxg_programN`, as kernels/prelude.cuh describes it. It has 8 bytes for each
 * of: the result's address, each image's address, and each step that is an argument. `aligned`
 * promises that all those addresses are multiples of 16. */
void generate_program(text *source, const program *run, int number, bool aligned);

#endif
