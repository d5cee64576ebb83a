/* Writes programs as CUDA. */
#ifndef EXPRESSION_GENERATOR_H
#define EXPRESSION_GENERATOR_H

#include "core/text.h"
#include "expression/program.h"

const char *cuda_type_name(vxg_type type);

/* Whether the step's value is one of the struct's fields. */
bool step_is_argument(const program_step *one);

/* Defines the struct `vxg_programN`, as kernels/runtime/prelude.cuh describes it. It has 8 bytes
 * for each of: the result's address, each image's address, the address of the measured values if
 * there are any, and each step that is an argument. `aligned` promises that the addresses of the
 * result and the images are multiples of 16. */
void generate_program(text *source, const program *run, int number, bool aligned);

/* Defines the kernel `measured_steps`, which computes those. It takes a struct with 8 bytes for
 * each step that is given: a value, or for a measured parameter the address of an f64. */
void generate_measured_steps(text *source, const program *run);
bool step_is_given(const program *run, int number);

#endif
