/* The taps 1/4, 1/2, 1/4 along each axis. As in ITK, the first voxel of a line becomes the mean of
 * itself and the second, while the last voxel repeats. */
#include "composing.h"

#include <voxgraft/body.h>

VXG_SHARED_SOURCE(
    binomial, VXG_INLINE int power_of_three(int exponent) {
        return exponent == 0 ? 1 : exponent == 1 ? 3 : exponent == 2 ? 9 : 27;
    });

/* Blurs the rows along x, and then joins three of them at a time along each further axis. */
VXG_BODY(blur, (), {
    real rows[27] = {0};
    FOR_AXES (axis) {
        const real back = fmin((real)(int)INDEX(axis), (real)1) / 4, ahead = (real)0.5 - back;
        const int count = power_of_three(DIMENSION - 1 - axis);
        FOR_FIRST (high, 3) {
            FOR_FIRST (low, 9) {
                const int i = 9 * high + low;
                if (i >= count)
                    continue;
                const vxg_step step =
                    (i % 3 - 1) * STEP(1) + (low / 3 - 1) * STEP(2) + (high - 1) * STEP(3);
                const real first = axis ? rows[3 * low] : IN(0, step - STEP(0));
                const real middle = axis ? rows[3 * low + 1] : IN(0, step);
                const real last = axis ? rows[3 * low + 2] : IN(0, step + STEP(0));
                rows[i] = fma(back, first, fma(ahead, last, middle / 2));
            }
        }
    }
    OUT(0, rows[0]);
});

extern const vxg_filter_type binomial_blur_filter;

static vxg_status generate_pipeline(vxg_job *job)
{
    const vxg_info *info = vxg_job_input_info(job, 0);
    const vxg_traversal *once = VXG_TRAVERSAL(&blur, .source = binomial, .radius = {1, 1, 1, 1});
    int64_t repetitions = vxg_job_integer(job, "repetitions");
    if (repetitions == 0)
        return vxg_graft(job, 0, vxg_job_source(job, 0), 0);
    if (info->components > 1)
        return graft_by_component(job, &binomial_blur_filter);
    vxg_type real = vxg_stencil_type(info->type, info->type);
    vxg_filter *image = add_conversion(job, vxg_job_source(job, 0), info->type, real);
    if (repetitions == 1)
        return graft_converted(job, vxg_job_add_body(job, once, image), real);
    vxg_loop *loop = vxg_job_loop(job, repetitions);
    image = vxg_loop_variable(loop, image);
    vxg_loop_next(loop, image, vxg_job_add_body(job, once, image), 0);
    return graft_converted(job, vxg_loop_end(loop), real);
}

const vxg_filter_type binomial_blur_filter = {
    .struct_size = sizeof(vxg_filter_type),
    .name = "binomial_blur",
    .help = "Smooths with the weights 1, 2, 1 along each axis. Integers are rounded to nearest.",
    .inputs = 1,
    .outputs = 1,
    .flags = VXG_VECTORS | VXG_REFUSES_COMPLEX,
    .parameters = PARAMETERS({"repetitions", VXG_INTEGER, 0, "1", "[0, 4294967295]",
                              .help = "Each adds a variance of half a voxel squared."}),
    .generate_pipeline = generate_pipeline,
    .example = "repetitions=1\nrepetitions=3",
};
