/* One pass of a recursive filter, for the host and the kernel alike.
 *
 * Two complex poles each carry a sum of the earlier differences between neighbours, in either
 * direction. A result is `gain` times its own sample plus the real part of the four sums, each
 * times a weight. An edge value that goes on for ever has no differences, so the sums start at 0.
 */
typedef struct recursive_pass {
    double poles[4];      /* the real and the imaginary part of each */
    double weights[2][4]; /* of those parts of the sums: forward, then backward */
    double gain;
    /* The input is `outer` blocks of `length` rows of `inner` samples. The output has `count` rows
     * in a block, from row `first` on. */
    int64_t inner, length, outer, first, count;
} recursive_pass;

#define ADVANCE_POLE(T, re, im, pole, difference)                                                  \
    do {                                                                                           \
        const T turned_ = fma((pole)[1], re, (pole)[0] * (im));                                    \
        (re) = fma((pole)[0], re, fma(-(pole)[1], im, difference));                                \
        (im) = turned_;                                                                            \
    } while (0)

#define ADD_WEIGHTED(start, weights, a, b, c, d)                                                   \
    fma((weights)[3], d, fma((weights)[2], c, fma((weights)[1], b, fma((weights)[0], a, start))))
