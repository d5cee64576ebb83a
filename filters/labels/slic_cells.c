/* A centre often lies halfway between two voxels, and the choice changes the superpixels. In ITK,
 * the round-off of a way through space and back decides. These are the same steps. */
#include "labels/slic_cells.h"

#include <math.h>

typedef struct matrix {
    double at[3][3];
} matrix;

static double length_below(const matrix *of, int column)
{
    double largest = 0, squares = 0;
    for (int i = column; i < 3; i++)
        largest = fmax(largest, fabs(of->at[i][column]));
    for (int i = column; i < 3; i++)
        squares += (of->at[i][column] / largest) * (of->at[i][column] / largest);
    return largest * sqrt(squares);
}

/* Applies the Householder reflection that is stored in a column to the later columns of `to`. */
static void reflect(const matrix *mirrors, int column, matrix *to)
{
    for (int j = column + 1; j < 3; j++) {
        double product = 0;
        for (int i = column; i < 3; i++)
            product += mirrors->at[i][column] * to->at[i][j];
        for (int i = column; i < 3; i++)
            to->at[i][j] += -product / mirrors->at[column][column] * mirrors->at[i][column];
    }
}

/* What round-off leaves above the diagonal takes a tiny rotation on either side to remove. */
static void find_tilts(double first, double second, double above, double tilts[2])
{
    double gap = first * first - second * second, sum = fabs(first) + fabs(second);
    bool counts = sum + fabs(above) != sum && fabs(above) * sum < 1e-8 * fabs(gap);
    tilts[0] = counts ? second * above / gap : 0;
    tilts[1] = counts ? first * above / gap : 0;
}

/* For columns at right angles, a QR decomposition is nearly ITK's singular value decomposition. */
static matrix invert(matrix steps, int dimension)
{
    matrix turn = {{{1, 0, 0}, {0, 1, 0}, {0, 0, 1}}}, inverse;
    double lengths[3], tilts[2];
    for (int column = 0; column < 3; column++) {
        lengths[column] = steps.at[column][column];
        if (column + 1 >= dimension)
            continue;
        lengths[column] = -copysign(length_below(&steps, column), lengths[column]);
        for (int i = column; i < 3; i++)
            steps.at[i][column] *= -1 / lengths[column];
        steps.at[column][column] += 1;
        reflect(&steps, column, &steps);
    }
    for (int column = dimension - 2; column >= 0; column--) {
        reflect(&steps, column, &turn);
        for (int i = column; i < 3; i++)
            turn.at[i][column] = (i == column) - steps.at[i][column];
    }
    find_tilts(lengths[0], lengths[1], steps.at[0][1], tilts);
    for (int i = 0; i < 3; i++) {
        double first = (turn.at[i][0] + tilts[0] * turn.at[i][1]) * (1 / lengths[0]);
        double second = (turn.at[i][1] - tilts[0] * turn.at[i][0]) * (1 / lengths[1]);
        inverse.at[0][i] = first - tilts[1] * second;
        inverse.at[1][i] = second + tilts[1] * first;
        inverse.at[2][i] = turn.at[i][2] * (1 / lengths[2]);
    }
    return inverse;
}

static double add_products(double sum, const double row[3], const double vector[3])
{
    return sum + row[0] * vector[0] + row[1] * vector[1] + row[2] * vector[2];
}

void find_cell_centres(const vxg_info *grid, const int64_t cell[3], int64_t *centres)
{
    matrix fine, coarse;
    int64_t cells[3];
    double middle[3], coarse_middle[3], origin[3];
    for (int axis = 0; axis < 3; axis++) {
        cells[axis] = larger(grid->size[axis] / cell[axis], 1);
        middle[axis] = (double)(grid->size[axis] - 1) / 2;
        coarse_middle[axis] = (double)(cells[axis] - 1) / 2;
        for (int i = 0; i < 3; i++) {
            fine.at[i][axis] = grid->direction[i][axis] * grid->spacing[axis];
            coarse.at[i][axis] =
                grid->direction[i][axis] * (grid->spacing[axis] * (double)cell[axis]);
        }
    }
    for (int i = 0; i < 3; i++)
        origin[i] =
            grid->origin[i] + ((add_products(0, fine.at[i], middle) + grid->origin[i]) -
                               (add_products(0, coarse.at[i], coarse_middle) + grid->origin[i]));
    const matrix back = invert(fine, grid->dimension);
    for (int64_t which = 0; which < cells[0] * cells[1] * cells[2]; which++) {
        int64_t row = which / cells[0], slice = row / cells[1];
        double index[3] = {(double)(which % cells[0]), (double)(row % cells[1]), (double)slice};
        double moved[3];
        for (int i = 0; i < 3; i++)
            moved[i] = add_products(origin[i], coarse.at[i], index) - grid->origin[i];
        for (int axis = 0; axis < 3; axis++) {
            double exact = middle[axis] + (index[axis] - coarse_middle[axis]) * (double)cell[axis];
            bool goes_down = floor(add_products(0, back.at[axis], moved) + 0.5) < exact;
            *centres++ = (int64_t)(goes_down ? floor(exact) : ceil(exact));
        }
    }
}
