/* What a linear filter does to a sum before it is stored, for the host and the kernels alike. */
#ifndef KERNELS_FINISH_H
#define KERNELS_FINISH_H

/* ROUND may be added to either of the other two. */
enum { KEEP = 0, ROUND = 1, MULTIPLY = 2, DIVIDE = 4 };

#define SCALED_SUM(sum, how, operand)                                                              \
    ((how)&MULTIPLY ? (sum) * (operand) : (how)&DIVIDE ? (sum) / (operand) : (sum))
#define FINISHED(sum, how, operand)                                                                \
    ((how)&ROUND ? rint(SCALED_SUM(sum, how, operand)) : SCALED_SUM(sum, how, operand))

#endif
