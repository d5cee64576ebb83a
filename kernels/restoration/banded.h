/* A banded matrix, or its transpose, along one axis of an array. For the host and the kernel alike.
 *
 * Its table has an entry for each of the matrix's rows: the first column, and `taps` weights. Then
 * comes one for each column: the first row that reaches it, and the one after the last. */

typedef struct banded {
    int64_t rows, columns, taps, is_transposed;
    int64_t inner, outer; /* how many samples lie on the faster axes, and on the slower ones */
} banded;

VXG_INLINE int64_t banded_inputs(const banded *self)
{
    return self->is_transposed ? self->rows : self->columns;
}

VXG_INLINE int64_t banded_outputs(const banded *self)
{
    return self->is_transposed ? self->columns : self->rows;
}

/* The inputs that an output sums are those from end 0 up to end 1. */
VXG_INLINE int64_t banded_end(const banded *self, const double *table, int64_t output, int end)
{
    return self->is_transposed ? (int64_t)table[self->rows * (self->taps + 1) + 2 * output + end]
                               : (int64_t)table[output * (self->taps + 1)] + end * self->taps;
}

VXG_INLINE float banded_weight(const banded *self, const double *table, int64_t output,
                               int64_t input)
{
    const double *row = table + (self->is_transposed ? input : output) * (self->taps + 1);
    return (float)row[1 + (self->is_transposed ? output : input) - (int64_t)row[0]];
}
