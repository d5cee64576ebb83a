/* The host's loops for the interpolators that weigh a window. */
#include "strip.h"

#include "kernels/resampling/windows.h"

DEFINE_WINDOW_SUM(INLINED, sum_singles, float)
DEFINE_WINDOW_SUM(INLINED, sum_doubles, double)

/* An axis whose position stays from voxel to voxel, as in a zoom, keeps its taps. */
INLINED void update_taps(const strip *self, int i, const resampling_plan *plan, int window,
                         int dimension, double known[3], window_taps taps[3])
{
#pragma GCC unroll 1
    for (int axis = 0; axis < dimension; axis++) {
        const double position = self->position[axis][i];
        if (position != known[axis])
            find_window_taps(window, position, (place){self->below[axis][i], self->part[axis][i]},
                             &plan->input[axis], &taps[axis]);
        known[axis] = position;
    }
}

INLINED void sum_windows(strip *self, const vxg_view *view, const resampling_plan *plan, int window)
{
    const int dimension = view->info->dimension,
              count = window < HAMMING ? count_taps(window) : MOST_TAPS;
    const int64_t components = view->info->components;
    window_taps taps[3] = {[1] = {.weights = {1}}, [2] = {.weights = {1}}};
    const window_taps *x = taps, *y = taps + 1, *z = taps + 2;
    double known[3] = {NAN, NAN, NAN};
    for (int i = self->begin; i < self->end; i++) {
        if (self->inside[i])
            update_taps(self, i, plan, window, dimension, known, taps);
        const bool is_packed =
            components == 1 && x->offsets[count - 1] == x->offsets[0] + count - 1;
        for (int64_t c = 0; c < components; c++) {
            const float *singles = (const float *)view->read + c;
            const double *doubles = (const double *)view->read + c;
            self->results[i * components + c] =
                !self->inside[i] ? 0
                : view->type == VXG_F32
                    ? (is_packed ? sum_singles(singles, x, y, z, count, dimension, true)
                                 : sum_singles(singles, x, y, z, count, dimension, false))
                    : (is_packed ? sum_doubles(doubles, x, y, z, count, dimension, true)
                                 : sum_doubles(doubles, x, y, z, count, dimension, false));
        }
    }
}

VXG_VECTORIZED void strip_sum_windows(strip *self, const vxg_view *view,
                                      const resampling_plan *plan)
{
    /* Each call has a constant number of taps. */
    if (plan->window >= HAMMING)
        sum_windows(self, view, plan, plan->window);
#define FOR_WINDOW(constant)                                                                       \
    if (plan->window == (constant))                                                                \
    sum_windows(self, view, plan, constant)
    FOR_WINDOW(1);
    FOR_WINDOW(2);
    FOR_WINDOW(4);
    FOR_WINDOW(5);
    FOR_WINDOW(GAUSSIAN);
}

#define EACH_TYPE(DO)                                                                              \
    DO(VXG_U8, uint8_t)                                                                            \
    DO(VXG_I8, int8_t)                                                                             \
    DO(VXG_U16, uint16_t)                                                                          \
    DO(VXG_I16, int16_t)                                                                           \
    DO(VXG_U32, uint32_t)                                                                          \
    DO(VXG_I32, int32_t)                                                                           \
    DO(VXG_U64, uint64_t) DO(VXG_I64, int64_t) DO(VXG_F32, float) DO(VXG_F64, double)
#define VOTE_FUNCTION(TYPE, T) DEFINE_VOTE(INLINED, vote_##T, T)
#define VOTE_CASE(TYPE, T)                                                                         \
    case TYPE:                                                                                     \
        return vote_##T(view->read, taps, taps + 1, taps + 2, count, view->info->dimension);
EACH_TYPE(VOTE_FUNCTION)

INLINED int64_t vote(const vxg_view *view, const window_taps taps[3], int count)
{
    switch (view->type) {
        EACH_TYPE(VOTE_CASE)
    default:
        return 0;
    }
}

INLINED void vote_in_windows(strip *self, const vxg_view *view, const resampling_plan *plan,
                             int window)
{
    window_taps taps[3] = {[1] = {.weights = {1}}, [2] = {.weights = {1}}};
    double known[3] = {NAN, NAN, NAN};
    for (int i = self->begin; i < self->end; i++) {
        if (!self->inside[i])
            continue;
        update_taps(self, i, plan, window, view->info->dimension, known, taps);
        self->offset[i] = vote(view, taps, count_taps(window));
    }
}

VXG_VECTORIZED void strip_vote(strip *self, const vxg_view *view, const resampling_plan *plan)
{
    if (plan->window == LABEL_LINEAR)
        vote_in_windows(self, view, plan, LABEL_LINEAR);
    else
        vote_in_windows(self, view, plan, LABEL_GAUSSIAN);
}
