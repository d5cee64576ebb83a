/* A job is one call of a hook, and all that the hook borrows. */
#ifndef JOB_JOB_H
#define JOB_JOB_H

#include "expression/interpreter.h"
#include "job/launch.h"
#include "job/variants.h"
#include "plan/update.h"

typedef enum job_phase {
    INFORMING = 1 << 0,
    BUILDING = 1 << 1,
    REQUESTING = 1 << 2,
    COMPUTING = 1 << 3
} job_phase;

typedef enum lease_role {
    INPUT_VIEW,
    OUTPUT_VIEW,
    UNSTORED_VIEW, /* the output of a hook, where a stencil reads it in the same step */
    OTHER_VIEW,
    ANY_IMAGE_VIEW,
    EDITED_VIEW,
    IMAGE_ONLY
} lease_role;

/* What lies behind a view. */
typedef struct lease {
    vxg_view view; /* first, so that a view leads to its lease */
    vxg_job *job;
    lease_role role;
    int which; /* of the input or output */
    vxg_image *image;
    void *memory; /* of `image`; NULL for an input that fused filters compute */
    bool is_writable, is_scratch;
    invocation fused; /* its program is NULL if nothing is fused into the view */
    block *texture;   /* which copies the view `textured` */
    const vxg_view *textured;
    const vxg_view *stored; /* the scratch of job_store_unstored */
    struct lease *next;
} lease;

struct vxg_job {
    vxg_filter *filter; /* whose hook runs */
    node *node;         /* that filter's; NULL while there is no plan */
    node *root;         /* whose outputs get the result: the last filter that is fused after it */
    update *update;     /* of a data hook */
    queue *queue;
    job_phase phase;
    side side;
    bool in_place, has_emptied_inner;
    double stage[2];     /* the part of the work that progress is reported on */
    atomic_bool overran; /* vxg_load or vxg_store was asked for what a view lacks */
    vxg_region region;
    vxg_stencil stencil; /* what vxg_job_stencil lends */
    lease *leases;
    struct {
        vxg_image *image; /* that the last tables lie in, and its lease holds */
        char *memory;
        size_t used;
    } tables;
    vxg_kernel kernel;
    variant_choice choice;
    struct {
        const struct vxg_cu_runtime *runtime; /* NULL until vxg_cu_begin */
        void *stream;
    } cu;
    saved_error failure;
    struct inspection *inspection; /* NULL unless the checking mode watches this job */
    int depth;                     /* of such jobs */
    vxg_job *outer;                /* the job that was running on this thread when this one began */
};

static inline bool job_has_stencil(const vxg_job *job)
{
    return job->phase == COMPUTING && job->node->root != job->root;
}

/* job.c */
void job_begin(vxg_job *job, vxg_filter *filter, node *planned, job_phase phase);
/* Gives back what the job lent, and returns its first failure, or else `status`. */
vxg_status job_end(vxg_job *job, vxg_status status);
vxg_status job_run_hook(vxg_filter *filter, node *planned, vxg_hook *hook, job_phase phase);
/* Calls the hook, unless hooks are nested too deeply. */
vxg_status job_call(vxg_job *job, vxg_hook *hook);
/* Keeps a failure as the job's, and returns whether there was none. */
bool job_check(vxg_job *job, vxg_status status);
/* Whether the job exists, has not failed, and is in one of the `phases`. */
bool job_allows(vxg_job *job, const char *function, unsigned phases);
bool job_has_input(vxg_job *job, int input);
bool job_has_output(vxg_job *job, int output);

/* step.c */
vxg_status job_run_step(update *current, node *root, bool *in_place);

/* views.c */
lease *lease_new(vxg_job *job, lease_role role, int which);
void lease_describe(lease *lent, const vxg_info *info, const vxg_region *region);
/* Makes a lease, unless it is NULL, a read-only view of a whole image on the job's side. */
const vxg_view *lease_read_image(lease *lent, vxg_image *image);
/* The requested region of a filter's input, as an image that the job holds. */
vxg_image *job_input_piece(vxg_job *job, const node_input *input);
/* Gives an output of the root its result: new, or over the voxels of `reused`. */
vxg_status job_make_result(vxg_job *job, int output, const vxg_image *reused);
/* Whether `readers` readers in this step are all that still need the input's voxels. */
bool input_is_spare(const node_input *input, int readers);
/* vxg_job_output, in the memory of a spare input of as many bytes, unless that is NULL. */
const vxg_view *job_output_over(vxg_job *job, int output, vxg_type type, const vxg_image *spare);
/* The output of the stencil that the hook has taken. */
const lease *job_stencil_output(vxg_job *job);
/* Whether the hook may use views' memory directly. Fails the job if not. */
bool job_is_unfused(vxg_job *job, const char *function);

/* arrays.c: scratch for the engine itself, which lasts however often the hook is called. */
const vxg_view *job_own_scratch(vxg_job *job, vxg_type type, int64_t count);

/* sampler.c: without checks, so the view need not be a job's. */
vxg_sampler sampler_over(const vxg_view *view, vxg_border border);

/* crop.c: a region of what an outlet holds, as a new reference. It copies only if it must. */
vxg_status job_crop(vxg_job *job, node_output *from, const vxg_region *region, vxg_image **piece);
/* The same outside a hook, wherever the voxels are. */
vxg_status job_crop_result(update *current, node_output *from, const vxg_region *region,
                           vxg_image **piece);

/* writing.c: waits for the part of the filter's file that is being written behind, if any. */
vxg_status job_finish_writing(vxg_filter *filter);

/* taken_stencil.c: gives an UNSTORED_VIEW scratch memory, for a hook that stores it after all. */
bool job_store_unstored(lease *unstored);

/* inner.c */
vxg_status job_build_composite(vxg_filter *composite);
/* After a data hook: gives back the memory that its inner pipeline holds. */
void job_release_inner(vxg_pipeline *inner);

#endif
