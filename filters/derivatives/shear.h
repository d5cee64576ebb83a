/* Derivatives in space on a grid whose axes are not at right angles, such as that of a CT with a
 * tilted gantry. These write parts of expressions, with that grid's numbers in them. */
#ifndef FILTERS_DERIVATIVES_SHEAR_H
#define FILTERS_DERIVATIVES_SHEAR_H

#include "grid/geometry.h"

typedef struct phrase {
    char text[16384]; /* the limit of an expression */
} phrase;

/* Adds to the text, as printf would. */
void phrase_add(phrase *to, const char *format, ...) __attribute__((format(printf, 2, 3)));

/* Statements that name what the next two functions use. They are empty for a grid without shear. */
phrase shear_statements(const vxg_info *grid);
/* For the slopes along the grid's axes in the variable `g`: the gradient along the axes of space,
 * and its length. */
const char *gradient_in_space(const vxg_info *grid);
void phrase_add_length(phrase *to, const vxg_info *grid);

/* The whole expression for the Laplacian of input 0, in millimetres. */
phrase sheared_laplacian(const vxg_info *grid);

#endif
