/* Runs the steps of kernels/common/steps.h on either processor, and lends them memory. Like a job's
 * own calls, these do nothing after a failure. */
#ifndef FILTERS_STEPS_H
#define FILTERS_STEPS_H

#include "vectors.h"

#include <voxgraft/algorithms.h>

#include "kernels/common/steps.h"

typedef struct step_list {
    const char *text, *kernel;
    void (*loop)(const void *work, int which, int64_t first, int64_t end);
    size_t work_size;
} step_list;

/* RUN_STEP(job, list, halve, &work, count). The struct `list` has its kernel text in list.cu. */
#define RUN_STEP(job, Work, step, work, count)                                                     \
    run_step(job, &(step_list){Work##_cu, #Work "_kernel", Work##_loop, sizeof(Work)},             \
             STEP_##step, (const Work *){work}, count)
vxg_status run_step(vxg_job *job, const step_list *steps, int which, const void *work,
                    int64_t count);

samples samples_in(const vxg_view *view);
/* What a view or new scratch lets a step write, or NULL after a failure. The count may be 0. */
void *memory_in(const vxg_view *view);
void *borrow(vxg_job *job, int64_t count, size_t size);
void *borrow_zeros(vxg_job *job, int64_t count, size_t size);
/* A copy of 64-bit words of the host, for steps to read. */
const void *lend_words(vxg_job *job, int64_t count, const void *words);
/* Fills a view of 64-bit samples, such as the measurements, from the host. */
vxg_status fill_view(vxg_job *job, const vxg_view *view, const void *words);
/* Waits for the first sample of an i64 view. It is 0 after a failure. */
int64_t fetch_count(vxg_job *job, const vxg_view *count);

/* For a data hook that leaves its work to a composite: that filter, in the inner pipeline. It has
 * in0 and the values of the hook's parameters, which must include its own. */
vxg_filter *stand_in(vxg_job *job, const vxg_filter_type *type);

/* Adds the columns NAME_x, NAME_y and so on, or NAME_0 and up, and puts their memory in the array
 * of pointers `columns`. */
void add_axis_columns(vxg_job *job, const char *name, vxg_type type, int64_t rows, int count,
                      void *columns);
void add_numbered_columns(vxg_job *job, const char *name, vxg_type type, int64_t rows, int count,
                          void *columns);

#endif
