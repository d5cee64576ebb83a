/* One tap of the bilateral filter, for the host and the kernel alike. `steps` holds the weight of
 * each step of difference in value, `scale` steps to a unit, and ends with a 0 at `last`. A NaN is
 * as far as can be. */
#define BILATERAL_TAP(T, difference, domain_weight, steps, scale, last, sum, weights)              \
    do {                                                                                           \
        const T distance_ = fabs(difference) * (scale);                                            \
        const T step_ = distance_ < (last) ? distance_ : (last);                                   \
        const T weight_ = (domain_weight) * (steps)[(int)step_];                                   \
        (sum) = fma(weight_, weight_ > 0 ? (difference) : 0, sum);                                 \
        (weights) += weight_;                                                                      \
    } while (0)
