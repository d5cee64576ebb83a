/* What a linear filter does to a sum before it is stored, for the host and the kernels alike. */
#ifndef KERNELS_FINISH_H
#define KERNELS_FINISH_H

enum { KEEP, ROUND, MULTIPLY, DIVIDE };

#define FINISHED(sum, how, operand)                                                                \
    ((how) == ROUND      ? rint(sum)                                                               \
     : (how) == MULTIPLY ? (sum) * (operand)                                                       \
     : (how) == DIVIDE   ? (sum) / (operand)                                                       \
                         : (sum))

#endif
