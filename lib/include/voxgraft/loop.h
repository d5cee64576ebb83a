/* Loops in a composite; docs/loops.md is the manual. The filters that generate_pipeline adds
 * between vxg_job_loop and vxg_loop_end run once in each iteration:
 *
 *     vxg_loop *loop = vxg_job_loop(job, 10);
 *     vxg_filter *image = vxg_loop_variable(loop, vxg_job_source(job, 0));
 *     vxg_loop_next(loop, image, vxg_add(vxg_job_pipeline(job), "median", image), 0);
 *     return vxg_graft(job, 0, vxg_loop_end(loop), 0);
 *
 * These calls accept the NULL that an earlier one gave, and a failure becomes the job's. */
#ifndef VOXGRAFT_LOOP_H
#define VOXGRAFT_LOOP_H

#include <voxgraft/filter.h>

typedef struct vxg_loop vxg_loop;

VXG_API vxg_loop *vxg_job_loop(vxg_job *job, int64_t most_iterations);

/* An image that goes round. It starts as output 0 of `first`, which runs before the loop. */
VXG_API vxg_filter *vxg_loop_variable(vxg_loop *loop, vxg_filter *first);
/* Its value in the next iteration. */
VXG_API vxg_status vxg_loop_next(vxg_loop *loop, vxg_filter *variable, vxg_filter *from,
                                 int output);

/* A number that goes round. Parameters follow its measurement `value`. It starts as its parameter
 * `first`, which may in turn follow a measurement from before the loop. */
VXG_API vxg_filter *vxg_loop_scalar(vxg_loop *loop, double first);
VXG_API vxg_status vxg_loop_next_scalar(vxg_loop *loop, vxg_filter *scalar, vxg_filter *from,
                                        const char *measurement);

/* Makes a measurement the loop's own, with the value of the last iteration. Such a loop also
 * measures its `elapsed_iterations`, and can be watched: see vxg_set_watcher. */
VXG_API vxg_status vxg_loop_report(vxg_loop *loop, vxg_filter *from, const char *measurement);
/* That, and ends the loop after the first iteration that leaves it below the tolerance, unless the
 * tolerance is 0. */
VXG_API vxg_status vxg_loop_until(vxg_loop *loop, vxg_filter *from, const char *measurement,
                                  double tolerance);

/* Calls `prepare` before each iteration, to set parameters of the loop's filters. `state` is the
 * composite's, in which generate_pipeline can leave them. Such a loop is not replayed. */
typedef vxg_status vxg_loop_hook(void *state, int64_t iteration);
VXG_API vxg_status vxg_loop_before_each(vxg_loop *loop, vxg_loop_hook *prepare);

/* The loop as one filter. Its outputs are the variables' last values, in their order. */
VXG_API vxg_filter *vxg_loop_end(vxg_loop *loop);

#endif
