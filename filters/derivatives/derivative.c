/* Finite differences of any order along one axis: a second difference for each two orders, and a
 * central one for an odd order. As in ITK, the result is divided by the spacing only once. */
#include "hooks.h"
#include "smoothing/direction.h"
#include "smoothing/separable.h"

enum { HIGHEST_ORDER = 100 };

typedef struct derivative {
    separable filter;
    double taps[HIGHEST_ORDER + 1];
} derivative;

/* Convolves `count` taps, which zeros follow, with three more. */
static void widen(double *taps, int64_t count, const double by[3])
{
    for (int64_t i = count + 1; i >= 0; i--)
        taps[i] =
            by[0] * taps[i] + (i > 0 ? by[1] * taps[i - 1] : 0) + (i > 1 ? by[2] * taps[i - 2] : 0);
}

static vxg_status generate_output_information(vxg_job *job)
{
    static const double second[3] = {1, -2, 1}, central[3] = {-0.5, 0, 0.5};
    vxg_status status = check_direction(job);
    if (status != VXG_OK)
        return status;
    derivative *self = vxg_job_state(job);
    int64_t axis = vxg_job_integer(job, "direction"), order = vxg_job_integer(job, "order");
    *self = (derivative){.filter.divisor = 1, .taps = {1}};
    for (int64_t done = 0; done < order; done += 2)
        widen(self->taps, done + 1, order - done > 1 ? second : central);
    self->filter.radius[axis] = (order + 1) / 2;
    self->filter.taps[axis] = self->taps;
    if (vxg_job_integer(job, "use_image_spacing"))
        self->filter.divisor = vxg_job_input_info(job, 0)->spacing[axis];
    return give_real_output(job);
}

const vxg_filter_type derivative_filter = {
    .struct_size = sizeof(vxg_filter_type),
    .name = "derivative",
    .help = "A derivative of any order along one axis, by finite differences.",
    .inputs = 1,
    .outputs = 1,
    .flags = VXG_VECTORS | VXG_FUSES | VXG_REPEATABLE,
    .parameters = PARAMETERS(
        DIRECTION,
        {"order", VXG_INTEGER, 0, "1", "[0, 100]", .help = "How many times to differentiate."},
        {"use_image_spacing", VXG_BOOLEAN, .initial = "1",
         .help = "Divides by the spacing: once, whatever the order, as in ITK."}),
    .generate_output_information = generate_output_information,
    SEPARABLE_HOOKS,
    .state_size = sizeof(derivative),
    .example = "order=1\norder=4 direction=1",
};
