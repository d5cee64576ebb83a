#include "iteration.h"

#include <voxgraft/body.h>

/* A NaN or an infinity stays out, since it would never settle. */
VXG_BODY(compare_iterations, (vxg_sum changes, vxg_sum squares, vxg_maximum largest), {
    const bool counts = fabs(IN(1) - IN(0)) < INFINITY;
    const double change = counts ? IN(1) - IN(0) : 0, value = counts ? IN(1) : 0;
    SUM(changes, change * change);
    SUM(squares, value * value);
    MAXIMUM(largest, fabs(change));
});

/* Where the squares have overflowed or vanished, the loop goes on. */
VXG_FINISH(relate_change, (double changes, double squares, double largest, double *change), {
    const bool is_known = changes > 0 && squares < INFINITY;
    *change = largest == 0 ? 0 : is_known ? sqrt(changes / squares) : INFINITY;
});

vxg_status stop_when_settled(vxg_job *job, vxg_loop *loop, vxg_filter *before, vxg_filter *after)
{
    double tolerance = vxg_job_real(job, "tolerance");
    if (tolerance == 0)
        return vxg_job_status(job);
    vxg_filter *comparing =
        vxg_job_add_body(job, VXG_TRAVERSAL(&compare_iterations, &relate_change), before, after);
    return vxg_loop_until(loop, comparing, "change", tolerance);
}

/* On a fine grid, ITK's default would end the loop after one iteration. */
double rms_tolerance(vxg_job *job, double usual)
{
    return vxg_job_count(job, "maximum_rms_error") ? vxg_job_real(job, "maximum_rms_error")
                                                   : usual * fmin(1, 2 * finest_spacing(job));
}

vxg_status stop_by_rms_change(vxg_job *job, vxg_loop *loop, vxg_filter *measurer)
{
    return vxg_loop_until(loop, measurer, "rms_change", rms_tolerance(job, 0.02));
}

double finest_spacing(const vxg_job *job)
{
    const vxg_info *grid = vxg_job_input_info(job, 0);
    double finest = INFINITY;
    for (int axis = 0; axis < grid->dimension; axis++)
        finest = fmin(finest, grid->spacing[axis]);
    return finest;
}
