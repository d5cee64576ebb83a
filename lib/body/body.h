/* A filter that computes by a body. information.c works out what follows from its text and grids,
 * run.c lends it its views, and the host's and the device's drivers go over them. */
#ifndef BODY_BODY_H
#define BODY_BODY_H

#include "body/source.h"
#include "job/job.h"
#include "kernels/runtime/body_launch.h"

#include <voxgraft/point_map.h>
#include <voxgraft/traversal.h>

enum { MOST_TOTALS = 128 };

/* A filter with totals or bins needs whole images. Where they are too large for that, it becomes a
 * composite of the three other roles, of which the first two stream. */
typedef enum body_role { WHOLE_FILTER, ONLY_IMAGES, ONLY_PARTIALS, ONLY_MERGING } body_role;

/* The values of a parameter that the filter's descriptor lacks. */
typedef struct body_argument {
    char name[sizeof(declared){0}.name];
    int64_t count;
    number *values;
    vxg_object *transform; /* in place of them */
} body_argument;

/* How a kernel's blocks cover a region. Totals are summed in this order, whatever the region. */
typedef struct body_tiling {
    bool in_registers;
    int width, depth, march, repeats;
    int threads[3];
    int64_t covered[VXG_AXES]; /* by a block */
    bool prefetches;           /* the next block along z, into the second cache */
    bool is_crowded;           /* the compiler would give it the registers of two blocks */
} body_tiling;

typedef struct body {
    vxg_traversal traversal;
    body_role role;
    body_source source, finish;
    LIST(body_argument) arguments;

    /* The source's sets, of the images that are there. `written` includes the integers. */
    unsigned read, read_as_integers, reaching, sampled, written, written_as_integers;
    vxg_type real;
    vxg_info grid;       /* that it goes over, in which a voxel of the images may be several: */
    int64_t interleaved; /* so many */
    int images;          /* the outputs before the bins */
    vxg_info outputs[VXG_BODY_IMAGES];
    int input_components[VXG_BODY_IMAGES], output_components[VXG_BODY_IMAGES]; /* as it sees them */
    bool projects, has_own_request;

    int totals, total_of[VXG_BODY_PARAMETERS]; /* the number of each parameter's first */
    unsigned minima, maxima;
    int first_moments, first_sum; /* the extremes come first */
    body_tiling tiling;           /* if it accumulates */
    body_partials partials;
    int64_t task_voxels, task_chunks; /* the least for the host, and the chunks that hold them */
    bool is_split;
    hash checked; /* of what its last dry run depended on */
} body;

/* Without ADD_TO_BIN, the row of a traversal's `bins` gets the totals. */
static inline bool lists_totals(const body *self)
{
    return self->traversal.bins > 0 && !self->source.has_bins;
}

/* The outputs that are not written voxel by voxel. */
static inline int merged_outputs(const body *self)
{
    return self->source.has_bins || lists_totals(self);
}

static inline bool accumulates(const body *self)
{
    return (self->totals > 0 || self->source.has_bins) && self->role != ONLY_IMAGES;
}

/* The outputs that this role stores voxel by voxel. */
static inline unsigned stored_outputs(const body *self)
{
    return self->role <= ONLY_IMAGES ? self->written : 0;
}

static inline bool has(unsigned set, int which)
{
    return set >> which & 1;
}

/* A region of its images as one of its grid. */
static inline vxg_region region_in_grid(const body *self, vxg_region region)
{
    region.index[0] *= self->interleaved;
    region.size[0] *= self->interleaved;
    return region;
}

static inline bool starts_moments(const body *self, int64_t total)
{
    return total >= self->first_moments && total < self->first_sum &&
           (total - self->first_moments) % VXG_BODY_WORDS == 0;
}

/* One run over a region. */
typedef struct body_run {
    vxg_job *job;
    const body *body;
    vxg_region region;
    const vxg_view *in[VXG_BODY_IMAGES], *out[VXG_BODY_IMAGES]; /* NULL where one is not used */
    uint64_t *partials; /* the first row of the region's, on the job's side */
    int64_t partial_rows;
} body_run;

/* information.c */
body *body_of(vxg_filter *filter);
void body_free(body *self);

/* arguments.c */
/* False for a total or a measurement. */
bool body_needs_values(const body *self, const body_source *source, const declared *one);
/* Checks that each parameter that needs values has some. */
vxg_status body_check_arguments(const vxg_filter *filter);
/* Makes the filter's parameters arguments of `to`. */
vxg_status body_copy_arguments(body *to, vxg_filter *from);
/* How many values a parameter has, and those as `type`. A list is padded with zeros to `room`. */
int64_t body_argument_count(const vxg_filter *filter, const char *name);
vxg_status body_get_argument(vxg_filter *filter, const char *name, vxg_type type, int64_t room,
                             void *values);
/* That of a vxg_point_map parameter; NULL if it is unset. */
vxg_object *body_get_transform(const vxg_filter *filter, const char *name);
/* The type of a parameter's values, which for `real` is given. */
vxg_type declared_type(declared_kind kind, vxg_type real);
/* For the host: fills in the parameters but for a finish's totals and measurements. Without a job,
 * a transform moves nothing. */
vxg_status body_bind_values(vxg_job *job, vxg_filter *filter, const body_source *source,
                            vxg_type real, vxg_body_value *values);
void body_free_values(const body *self, const body_source *source, vxg_body_value *values);
/* The first total that a finish's parameter, or a measurement, is named after; or -1. */
int body_find_total(const body *self, const char *name);

/* Without a finish: the total that is a measurement, or -1. Those of a vxg_sums follow its first.
 */
int body_measured_total(const body *self, const vxg_filter *filter, int measurement);

/* tiling.c */
/* `views` are the regions of the inputs that IN reads. */
body_tiling body_tiling_for(const body *self, const vxg_region *region, int count,
                            const vxg_region *views);
/* Sets `tiling` and `partials`. */
void body_lay_out_partials(body *self);
/* The axis along which the partials' chunks lie. */
int body_last_axis(const body *self);

/* run.c: the filter's hooks. */
vxg_status body_request(vxg_job *job);
vxg_status body_generate(vxg_job *job);
vxg_body_grid body_grid_of(const body *self);
vxg_body_image body_image_of(const vxg_view *view);

/* steps.c */
vxg_status body_split(vxg_job *job);

/* checks.c: runs the checked form once, on made-up voxels. */
vxg_status body_dry_run(vxg_filter *filter);

/* host.c and device.c. The merging ones take the partials of the whole image. */
vxg_status body_run_on_host(const body_run *run);
vxg_status body_run_on_device(const body_run *run);
vxg_status body_merge_on_host(const body_run *run, const vxg_view *bins,
                              const vxg_view *measurements);
vxg_status body_merge_on_device(const body_run *run, const vxg_view *bins,
                                const vxg_view *measurements);

#endif
