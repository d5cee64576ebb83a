/* The mean over a box, with the edge voxel repeated beyond the border. The taps are a power of two,
 * so that floats do not overflow, and integers sum exactly up to 2^53, as in ITK. One factor
 * follows. */
#include "separable.h"

#include <math.h>
#include <stdlib.h>

typedef struct mean {
    separable filter;
    double *taps[VXG_AXES];
} mean;

/* Taps that lie beyond the image from every voxel meet the edge voxel, and join the outer ones. */
static vxg_status make_taps(mean *self, int axis, int64_t radius, int64_t size)
{
    int64_t kept = smaller(radius, size - 1);
    if (kept == 0)
        return VXG_OK;
    double *taps = realloc(self->taps[axis], (size_t)(2 * kept + 1) * sizeof *taps);
    if (!taps)
        return vxg_fail(VXG_ERROR_MEMORY, "out of host memory");
    double count = 2 * (double)radius + 1, tap = ldexp(0.5, -ilogb(count));
    for (int64_t i = 1; i < 2 * kept; i++)
        taps[i] = tap;
    taps[0] = taps[2 * kept] = tap * (double)(radius - kept + 1);
    self->filter.taps[axis] = self->taps[axis] = taps;
    self->filter.radius[axis] = kept;
    self->filter.divisor *= count * tap;
    return VXG_OK;
}

static vxg_status generate_output_information(vxg_job *job)
{
    const vxg_info *info = vxg_job_input_info(job, 0);
    mean *self = vxg_job_state(job);
    int64_t radius[VXG_AXES] = {0};
    vxg_status status = vxg_job_integers(job, "radius", info->dimension, radius);
    double largest_sum = fmax(vxg_type_highest(info->type), -vxg_type_lowest(info->type));
    self->filter = (separable){.divisor = 1};
    for (int axis = 0; status == VXG_OK && axis < info->dimension; axis++) {
        status = make_taps(self, axis, radius[axis], info->size[axis]);
        largest_sum *= self->filter.radius[axis] ? 2 * (double)radius[axis] + 1 : 1;
    }
    self->filter.needs_f64 = vxg_type_is_integer(info->type) && largest_sum > 0x1p24;
    return status;
}

static void free_state(void *state)
{
    for (int axis = 0; axis < VXG_AXES; axis++)
        free(((mean *)state)->taps[axis]);
}

const vxg_filter_type mean_filter = {
    .struct_size = sizeof(vxg_filter_type),
    .name = "mean",
    .help = "The mean over a box around each voxel. Integers are rounded to nearest.",
    .inputs = 1,
    .outputs = 1,
    .flags = VXG_VECTORS | VXG_FUSES | VXG_REPEATABLE,
    .parameters = PARAMETERS({"radius", VXG_INTEGER, VXG_PER_AXIS, "1", "[0, 4294967295]",
                              .help = "The box is 2 * radius + 1 voxels wide."}),
    .generate_output_information = generate_output_information,
    SEPARABLE_HOOKS,
    .state_size = sizeof(mean),
    .free_state = free_state,
    .example = "radius=2,1,3",
};
