/* One step of an optimiser, for the host and for one block of a kernel. Each thread has its own
 * elements of every vector, and all compute the same scalars. The file that includes this defines
 * FOR_ELEMENTS(i, count), IS_FIRST_THREAD, and the collective sum_of() and largest_of().
 *
 * A parameter is multiplied by the shift that it causes, so that all steps are in millimetres. */
#include "optimiser_state.h"

typedef struct descent {
    const optimiser_settings *settings;
    optimiser_scalars now;
    int64_t count;
    double *parameters, *vectors;
    const double *derivative;
} descent;

VXG_INLINE double *vector_of(const descent *self, int which)
{
    return self->vectors + which * self->count;
}

VXG_INLINE double shift_of(const descent *self, int64_t i)
{
    return self->settings->shifts[self->count <= MOST_SHIFTS ? i : 0];
}

VXG_INLINE double dot(const descent *self, const double *a, const double *b)
{
    double sum = 0;
    FOR_ELEMENTS(i, self->count) sum += a[i] * b[i];
    return sum_of(sum);
}

VXG_INLINE double length_of(const descent *self, const double *a)
{
    double largest = 0;
    FOR_ELEMENTS(i, self->count) largest = fmax(largest, fabs(a[i]));
    return largest_of(largest);
}

/* Makes the parameters that were just measured the best ones. */
VXG_INLINE void accept(descent *self, double value)
{
    self->now.value = value;
    FOR_ELEMENTS(i, self->count)
    {
        vector_of(self, BEST)[i] = self->parameters[i];
        vector_of(self, GRADIENT)[i] = self->derivative[i] / shift_of(self, i);
    }
}

/* The next three fill the vector STEP, and give the factor for it. */

VXG_INLINE double choose_regular_step(descent *self, double value)
{
    double turn = 0;
    FOR_ELEMENTS(i, self->count)
    turn += vector_of(self, GRADIENT)[i] * self->derivative[i] / shift_of(self, i);
    if (sum_of(turn) < 0)
        self->now.rate *= self->settings->relaxation;
    accept(self, value);
    FOR_ELEMENTS(i, self->count) vector_of(self, STEP)[i] = -vector_of(self, GRADIENT)[i];
    const double length = length_of(self, vector_of(self, STEP));
    return length > 0 ? self->now.rate / length : 0;
}

/* Kingma and Ba (2015). The rate shrinks as that of the regular step does, so that it ends. */
VXG_INLINE double choose_adams_step(descent *self, double value)
{
    const double first_decay = 0.9, second_decay = 0.99;
    const double inverse_length = choose_regular_step(self, value) / self->now.rate;
    double *step = vector_of(self, STEP), *mean = vector_of(self, HISTORY);
    double *square = vector_of(self, HISTORY + 1), *weights = self->now.weights;
    weights[0] = first_decay * weights[0] + (1 - first_decay);
    weights[1] = second_decay * weights[1] + (1 - second_decay);
    FOR_ELEMENTS(i, self->count)
    {
        mean[i] = first_decay * mean[i] + (1 - first_decay) * step[i];
        square[i] = second_decay * square[i] + (1 - second_decay) * step[i] * step[i];
        /* A parameter whose slope is only round-off must not take whole steps. */
        step[i] = mean[i] / weights[0] * inverse_length /
                  (sqrt(square[i] / weights[1]) * inverse_length + 1e-3);
    }
    return self->now.rate;
}

/* A step and the gradient's change over it. Age 0 is the newest pair, and -1 the next. */
VXG_INLINE double *pair_of(const descent *self, int age)
{
    return vector_of(self, HISTORY + 2 * (int)(((int64_t)self->now.pairs - 1 - age) %
                                               (self->settings->memory + 1)));
}

/* Nocedal's two loops (1980). */
VXG_INLINE void apply_inverse_hessian(const descent *self, int pairs, double *step)
{
    double shares[MOST_PAIRS], curvatures[MOST_PAIRS];
    for (int age = 0; age < pairs; age++) {
        const double *moved = pair_of(self, age), *changed = moved + self->count;
        curvatures[age] = dot(self, moved, changed);
        shares[age] = dot(self, moved, step) / curvatures[age];
        FOR_ELEMENTS(i, self->count) step[i] -= shares[age] * changed[i];
    }
    for (int age = pairs - 1; age >= 0; age--) {
        const double *moved = pair_of(self, age), *changed = moved + self->count;
        if (age == pairs - 1) {
            const double *newest = pair_of(self, 0) + self->count;
            const double scale = curvatures[0] / dot(self, newest, newest);
            FOR_ELEMENTS(i, self->count) step[i] *= scale;
        }
        const double share = shares[age] - dot(self, changed, step) / curvatures[age];
        FOR_ELEMENTS(i, self->count) step[i] += share * moved[i];
    }
}

/* L-BFGS, with one measurement for each step and `rate` as the radius that it trusts. The value
 * jumps as samples enter the overlap, so as in Hager and Zhang (2005) a step also counts as
 * downhill if the slopes at its ends say so. */
VXG_INLINE double choose_quasi_newton_step(descent *self, double value)
{
    double *step = vector_of(self, STEP), *moved = pair_of(self, -1),
           *changed = moved + self->count;
    const double *gradient = vector_of(self, GRADIENT);
    bool is_better = true, is_concave = false;
    if (self->now.iteration > 0) {
        FOR_ELEMENTS(i, self->count)
        {
            moved[i] = (self->parameters[i] - vector_of(self, BEST)[i]) * shift_of(self, i);
            changed[i] = self->derivative[i] / shift_of(self, i) - gradient[i];
        }
        const double slope = dot(self, moved, gradient), curvature = dot(self, moved, changed);
        const double rise = value - self->now.value;
        is_better = rise < 0 || (rise < 0.01 * fabs(value) && curvature < -1.8 * slope);
        is_concave = !(curvature > -1e-3 * slope);
        self->now.pairs += !is_concave;
        self->now.rate = is_better ? fmax(self->now.rate, 2 * self->now.step)
                                   : self->now.step * self->settings->relaxation;
        self->now.rate = fmin(self->now.rate, 4 * self->settings->rate);
    }
    if (is_better)
        accept(self, value);
    FOR_ELEMENTS(i, self->count) step[i] = -gradient[i];
    const int pairs = (int)fmin(self->now.pairs, (double)self->settings->memory);
    apply_inverse_hessian(self, pairs, step);
    const double length = length_of(self, step);
    const double wanted = pairs == 0                ? self->now.rate
                          : is_concave && is_better ? fmax(length, 2 * self->now.step)
                                                    : length;
    return length > 0 ? fmin(wanted, self->now.rate) / length : 0;
}

/* Takes the metric's value and derivative at the parameters, and replaces those by the next to
 * measure, or at the end by the best. The state starts as zeros. */
VXG_INLINE void optimise(const optimiser_settings *settings, int64_t count, double value,
                         const double *derivative, double *parameters, double *state,
                         double *measurements)
{
    descent self = {settings, *(const optimiser_scalars *)state, count, 0, 0, derivative};
    self.parameters = parameters;
    self.vectors = state + OPTIMISER_SCALARS + settings->iterations + 1;
    if (self.now.iteration == 0)
        self.now.rate = settings->rate;
    const double factor = settings->method == LBFGS  ? choose_quasi_newton_step(&self, value)
                          : settings->method == ADAM ? choose_adams_step(&self, value)
                                                     : choose_regular_step(&self, value);
    /* One short step may be chance. */
    const double step = factor * length_of(&self, vector_of(&self, STEP));
    const double recent = fmax(step, self.now.step);
    const bool goes_on = self.now.iteration < (double)settings->iterations &&
                         recent >= settings->least_step && fabs(self.now.value) < INFINITY;
    FOR_ELEMENTS(i, count)
    parameters[i] = vector_of(&self, BEST)[i] +
                    (goes_on ? factor * vector_of(&self, STEP)[i] / shift_of(&self, i) : 0);
    if (!IS_FIRST_THREAD)
        return;
    /* A device may run a few iterations in vain. */
    if (self.now.iteration <= (double)settings->iterations)
        state[OPTIMISER_SCALARS + (int64_t)self.now.iteration++] = self.now.value;
    self.now.step = step;
    *(optimiser_scalars *)state = self.now;
    measurements[0] = goes_on ? recent : 0;
    measurements[1] = self.now.value;
}
