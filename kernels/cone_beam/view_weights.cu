// A thread weights ROWS pixels of one column. With KIND fixed, no weighting pays for the
// registers of another.
#include "view_weights.h"

template <class Input>
__global__ void weight_views(const Input &in, float *out, const double *views, const weighting &all)
{
    const int64_t column = vxg_thread() % all.output_width, rest = vxg_thread() / all.output_width;
    const int64_t runs = (all.height + ROWS - 1) / ROWS, top = rest % runs * ROWS,
                  slice = rest / runs;
    if (slice >= all.views)
        return;
    const weighted_view view = ((const weighted_view *)views)[slice];
    const int64_t from = min(max(column - all.shift, (int64_t)0), all.input_width - 1);
    const bool is_zero =
        from != column - all.shift && (KIND != OPPOSITE_WEIGHTS || all.extension == 0);
    float values[ROWS];
#pragma unroll
    for (int i = 0; i < ROWS; i++) {
        const int64_t row = slice * all.height + min(top + i, all.height - 1);
        values[i] = is_zero ? 0.0f : (float)in.load(row * all.input_width + from);
    }
    const column_weight weight = weight_of_column(KIND, &all, &view, column);
#pragma unroll
    for (int i = 0; i < ROWS; i++)
        if (top + i < all.height)
            out[(slice * all.height + top + i) * all.output_width + column] =
                weighted(values[i], weight, height_of_row(&all, &view, top + i));
}
