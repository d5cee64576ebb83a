/* Compares two images, or an image and a constant. A NaN is unequal to everything. */
#include "pointwise/operands.h"

#include <stdio.h>
#include <string.h>

#define CHOICE " ? output(foreground_value) : output(background_value);"

/* Integers are compared with a constant by its value, yet in their own type: `low` is the first
 * that is not below it, and `high` the last that is not above it. A constant beyond the type's
 * range is on the same side of every voxel as of 0. */
static const char WITH_INTEGERS[] = "everywhere = 0 %s constant" CHOICE
                                    "yes = is_reachable ? output(foreground_value) : everywhere;"
                                    "no = is_reachable ? output(background_value) : everywhere;"
                                    "%s ? yes : no";

static vxg_status compare(vxg_job *job, const char *relation, const char *for_integers)
{
    char text[1024] = PIXEL_INTERVAL("constant", "constant");
    if (vxg_job_inputs(job) > 1 || !has_integers(job))
        snprintf(text, sizeof text, "marked = a %s %s" CHOICE "marked", relation,
                 vxg_job_inputs(job) > 1 ? "b" : "pixel(constant)");
    else
        snprintf(text + strlen(text), sizeof text - strlen(text), WITH_INTEGERS, relation,
                 for_integers);
    vxg_status status = check_second_operand(job);
    return status == VXG_OK ? vxg_job_set_expression(job, text) : status;
}

#define COMPARISON(NAME, relation, for_integers, words)                                            \
    static vxg_status NAME##_formula(vxg_job *job)                                                 \
    {                                                                                              \
        return compare(job, relation, for_integers);                                               \
    }                                                                                              \
    FILTER_OF_TWO(NAME, .help = "Marks the voxels where in0 " words " in1, or a constant.",        \
                  .flags = VXG_VECTORS | VXG_REFUSES_COMPLEX, .output_type = VXG_U8,               \
                  .parameters = PARAMETERS({"constant", VXG_REAL, VXG_OPTIONAL,                    \
                                            .range = ANY_NUMBER, .help = "Stands in for in1."},    \
                                           {"foreground_value", VXG_INTEGER, 0, "1", "[0, 255]",   \
                                            .help = "What they become."},                          \
                                           {"background_value", VXG_INTEGER, 0, "0", "[0, 255]",   \
                                            .help = "What the others become."}))

COMPARISON(equal, "==", "a == low && low == high", "equals");
COMPARISON(not_equal, "!=", "a != low || low != high", "differs from");
COMPARISON(greater, ">", "a > high", "is greater than");
COMPARISON(greater_equal, ">=", "a >= low", "is at least");
COMPARISON(less, "<", "a < low", "is less than");
COMPARISON(less_equal, "<=", "a <= high", "is at most");
