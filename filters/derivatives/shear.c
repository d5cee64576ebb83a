/* The rows of the direction's inverse are the dual basis. A slope along axis k adds that multiple
 * of dual vector k to the gradient. */
#include "shear.h"

#include <stdarg.h>
#include <stdio.h>
#include <string.h>

void phrase_add(phrase *to, const char *format, ...)
{
    size_t length = strlen(to->text);
    va_list arguments;
    va_start(arguments, format);
    vsnprintf(to->text + length, sizeof to->text - length, format, arguments);
    va_end(arguments);
}

static vxg_affine dual_basis(const vxg_info *grid)
{
    vxg_affine direction = affine_direction(grid);
    return vxg_affine_inverse(&direction);
}

phrase shear_statements(const vxg_info *grid)
{
    phrase made = {""};
    vxg_affine dual = dual_basis(grid);
    for (int axis = 0; is_sheared(grid) && axis < grid->dimension; axis++) {
        phrase_add(&made, "dual%d = ", axis);
        /* A decimal point would depend on the locale. */
        for (int i = 0; i < grid->dimension; i++)
            phrase_add(&made, "%c%.0fe-17", i ? ',' : '[', dual.matrix[axis][i] * 1e17);
        phrase_add(&made, "];");
    }
    return made;
}

const char *gradient_in_space(const vxg_info *grid)
{
    static const char *const sums[VXG_AXES] = {
        "g[0] * dual0", "g[0] * dual0 + g[1] * dual1", "g[0] * dual0 + g[1] * dual1 + g[2] * dual2",
        "g[0] * dual0 + g[1] * dual1 + g[2] * dual2 + g[3] * dual3"};
    return is_sheared(grid) ? sums[grid->dimension - 1] : "to_physical(g)";
}

void phrase_add_length(phrase *to, const vxg_info *grid)
{
    phrase_add(to, "norm(%s)", is_sheared(grid) ? gradient_in_space(grid) : "g");
}

static void add_neighbour(phrase *to, int first, int first_step, int second, int second_step)
{
    int offset[VXG_AXES] = {0};
    offset[first] = first_step;
    offset[second] = second_step;
    phrase_add(to, "a(%d,%d,%d,%d)", offset[0], offset[1], offset[2], offset[3]);
}

/* Each second derivative counts by the scalar product of its two dual vectors. */
phrase sheared_laplacian(const vxg_info *grid)
{
    phrase made = shear_statements(grid);
    phrase_add(&made, "sum_axes(((a(1) - a(0)) + (a(-1) - a(0))) * (");
    for (int i = 0; i < grid->dimension; i++)
        phrase_add(&made, "%csum(square(dual%d))", i ? ',' : '[', i);
    phrase_add(&made, "][axis] / square(spacing)))");
    for (int i = 0; i < grid->dimension; i++) {
        for (int j = 0; j < i; j++) {
            for (int corner = 0; corner < 4; corner++) {
                phrase_add(&made, "%s", (const char *[]){" + ((", " - ", ") - (", " - "}[corner]);
                add_neighbour(&made, i, corner < 2 ? 1 : -1, j, corner % 2 ? -1 : 1);
            }
            phrase_add(&made, ")) * (sum(dual%d * dual%d) / (2 * spacing[%d] * spacing[%d]))", i, j,
                       i, j);
        }
    }
    return made;
}
