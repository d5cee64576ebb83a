/* The checked form of a body, which reports an access that the traversal does not allow. */
#ifndef BODY_CHECKS_H
#define BODY_CHECKS_H

#include "body/body.h"

/* One for each thread. */
typedef struct vxg_body_checker {
    const body *body;
    bool is_dry; /* there are no images */
    int line;    /* of the first fault, or 0 */
    char fault[160];
    union {
        float f32[VXG_BODY_PITCH];
        double f64[VXG_BODY_PITCH];
    } ones;
    int64_t integer_ones[VXG_BODY_PITCH];
    double ignored[VXG_BODY_PITCH];
    vxg_body_image no_image;
} vxg_body_checker;

void checker_init(vxg_body_checker *self, const body *checked);
/* Fails with the fault, if there is one. */
vxg_status checker_report(const body *checked, int line, const char *fault);

#endif
