/* The plainest way to a rank filter's result, against which the fast ones are checked. */
#ifndef TESTS_WINDOWS_H
#define TESTS_WINDOWS_H

#include "support/images.h"

typedef struct window_case {
    vxg_type type;
    const char *shape;
    int64_t radius[VXG_AXES];
    const char *kernel_type; /* for morphology */
} window_case;

/* The input of a case, with values that a double holds exactly. */
vxg_image *case_input(const window_case *one);
/* Its radii as a parameter's value. */
const char *case_radius(const window_case *one);

vxg_image *plain_median(const window_case *one, vxg_image *in);
vxg_image *plain_morphology(const window_case *one, vxg_image *in, bool erodes);

#endif
