/* What the host's two ways over an image share: bricks (host_bricks.c) and lines (host_lines.c). A
 * body sees each component of each image as a plane of its own, of reals or of integers. */
#ifndef BODY_HOST_H
#define BODY_HOST_H

#include "body/checks.h"

/* The components of one view, as one type. */
typedef struct plane_group {
    const vxg_view *view;
    int which; /* of the inputs or outputs */
    vxg_type type;
    int components;
    vxg_region region;   /* of the view, in the body's grid */
    const char *memory;  /* of the view; NULL if an expression is fused into it */
    int64_t sample_size; /* in that memory */
} plane_group;

static inline int64_t size_of(const plane_group *of)
{
    return of->type == VXG_F32 ? 4 : 8;
}

typedef struct host_work {
    const body_run *run;
    const body *body;
    vxg_body_function *function;
    bool checks;
    vxg_body_row row; /* with all that is the same for each */
    vxg_body_images images;
    plane_group in[2 * VXG_BODY_IMAGES], out[VXG_BODY_IMAGES];
    int in_count, out_count, in_planes;
    int most_components;

    /* The first fault or failure that a task has met. */
    atomic_bool has_stopped;
    const char *failure;
    int line;
    char fault[sizeof(vxg_body_checker){0}.fault];
} host_work;

/* Hands out a task's scratch, or with a null start only counts it. */
typedef struct arena {
    char *start;
    double used;
} arena;

void *arena_take(arena *self, double bytes);
/* Runs the tasks with as much scratch as was counted. */
vxg_status host_run_tasks(host_work *work, int64_t count, const arena *counted, vxg_task *task,
                          void *data);

/* What a task needs whichever way it goes. */
typedef struct host_task {
    vxg_body_row row;
    void *interleaved; /* room for a row of any image, with its margins */
} host_task;

/* `length` is the longest row that is loaded or stored. */
void host_task_begin(host_task *self, const host_work *work, arena *scratch, int64_t length);
/* Hands on a fault or failure of the first `count` lanes. */
void host_task_end(const host_task *self, host_work *work, int count);

/* Loads `count` voxels along x from `index` on, by the border rule, into planes that lie `step`
 * elements apart. */
void load_planes(const host_work *work, const plane_group *from, const int64_t *index,
                 int64_t count, void *planes, int64_t step, void *interleaved);
/* The same for voxels that follow each other in the view; the last fills up its vector. Returns the
 * planes, or the view's own memory if that is such a plane already. */
const void *fetch_planes(const plane_group *from, const int64_t *index, int64_t count, void *planes,
                         int64_t step, void *interleaved);
/* Starts them on their way into the cache. */
void prefetch_voxels(const plane_group *from, const int64_t *index, int64_t count);
void store_planes(const plane_group *to, const int64_t *index, int64_t count, const void *planes,
                  int64_t step, void *interleaved);

vxg_status host_run_bricks(host_work *work);
vxg_status host_run_lines(host_work *work);

static inline double no_total(const body *self, int total)
{
    bool is_extreme = total < VXG_BODY_PARAMETERS;
    return is_extreme && has(self->minima, total)   ? INFINITY
           : is_extreme && has(self->maxima, total) ? -INFINITY
                                                    : 0;
}

/* Merges a set of totals into another. */
void merge_totals(const body *self, double *totals, const double *others);
/* Merges the first `count` lanes of a row's totals into a set, and spoils them. */
void merge_lanes(const body *self, double *totals, double *lanes, int count);

#endif
