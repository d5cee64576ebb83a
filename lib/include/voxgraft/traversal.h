/* How a body goes over its images, and the calls around one. <voxgraft/body.h> includes this. */
#ifndef VOXGRAFT_TRAVERSAL_H
#define VOXGRAFT_TRAVERSAL_H

#include <voxgraft/filter.h>

typedef struct vxg_body vxg_body;

/* For `components`. With the last, the body takes each component as a voxel of a longer row. */
enum { VXG_ONE_PER_AXIS = -1, VXG_AS_INPUT = -2, VXG_EACH_COMPONENT = -3 };

struct vxg_traversal {
    const vxg_body *body;
    const vxg_body *finish;
    const char *source;       /* functions that the body calls, from VXG_SHARED_SOURCE */
    int64_t radius[VXG_AXES]; /* how far IN reaches */
    vxg_border border;        /* what it finds beyond the edges */
    vxg_type real;         /* VXG_F32 or VXG_F64; by default the narrower that holds the voxels */
    vxg_type output_type;  /* of each output, in place of the descriptor's */
    int components;        /* of each output; 0 means 1 */
    int sums;              /* how many a vxg_sums has */
    int axis, passes;      /* of a body with STATE or KEPT; 0 passes mean 1 */
    int64_t bins;          /* if not 0, the last output is a row of so many */
    double largest_weight; /* the most that one voxel adds to one bin; 0 means 1 */
    VXG_RESERVED(8);
};

#define VXG_TRAVERSAL(...) (&(const vxg_traversal){.body = __VA_ARGS__})

/* In generate_output_information: this instance's copy of the traversal, to change. */
VXG_API vxg_traversal *vxg_job_traversal(vxg_job *job);
/* There too: the values of a body's parameter that is not one of the filter's. */
VXG_API vxg_status vxg_job_set_argument(vxg_job *job, const char *name, int64_t count,
                                        const double *values);
static inline vxg_status vxg_job_set_value(vxg_job *job, const char *name, double value)
{
    return vxg_job_set_argument(job, name, 1, &value);
}
/* In a data hook of a filter that also has a body: leaves this job to the body. */
VXG_API vxg_status vxg_job_run_body(vxg_job *job);

/* In generate_pipeline: adds a step that needs no descriptor, with the filters after `traversal` as
 * its inputs. Its outputs lie on the first input's grid, in f64 if that is and else in f32. It has
 * the body's parameters and measurements, and starts with the composite's values of those names. */
#define vxg_job_add_body(job, traversal, ...)                                                      \
    vxg_job_add_body_over(job, traversal,                                                          \
                          sizeof((vxg_filter *[]){__VA_ARGS__}) / sizeof(vxg_filter *),            \
                          (vxg_filter *[]){__VA_ARGS__})
VXG_API vxg_filter *vxg_job_add_body_over(vxg_job *job, const vxg_traversal *traversal, int count,
                                          vxg_filter *const *inputs);

#endif
