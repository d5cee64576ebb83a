/* One tap of the bilateral filter, for the host and the kernel alike. `steps` holds the weight of
 * each step of difference in value, `scale` steps to a unit, and ends with a 0 at `last`. A NaN is
 * as far as can be. */
#define BILATERAL_TAP(T, difference, domain_weight, steps, scale, last, sum, weights)              \
    do {                                                                                           \
        const T step_ = fabs(difference) * (scale);                                                \
        const T counted_ = step_ < (last) ? (difference) : 0;                                      \
        const T weight_ = (domain_weight) * (steps)[(int)(step_ < (last) ? step_ : (last))];       \
        (sum) = fma(weight_, counted_, sum);                                                       \
        (weights) += weight_;                                                                      \
    } while (0)
