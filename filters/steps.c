#include "steps.h"

#include <stdio.h>

enum { FEWEST_IN_A_TASK = 32, MOST_IN_A_TASK = 1 << 13, TASKS_OF_A_THREAD = 16 };
enum { LONG_LIST = 1 << 15 };

typedef struct host_step {
    const step_list *steps;
    const void *work;
    int which;
    int64_t count, share;
} host_step;

static void run_task(void *data, int64_t task, void *scratch)
{
    (void)scratch;
    const host_step *self = data;
    self->steps->loop(self->work, self->which, task * self->share,
                      smaller((task + 1) * self->share, self->count));
}

vxg_status run_step(vxg_job *job, const step_list *steps, int which, const void *work,
                    int64_t count)
{
    if (count == 0 || vxg_job_status(job) != VXG_OK)
        return vxg_job_status(job);
    if (!vxg_job_on_device(job)) {
        int64_t share = parts(count, (int64_t)TASKS_OF_A_THREAD * vxg_job_threads(job));
        host_step self = {steps, work, which, count,
                          clamped(share, FEWEST_IN_A_TASK, MOST_IN_A_TASK)};
        return vxg_job_parallel(job, parts(count, self.share), 0, run_task, &self);
    }
    vxg_kernel *kernel = vxg_job_kernel(job, steps->text, steps->kernel);
    vxg_define(kernel, "ONLY_STEP", count < LONG_LIST ? -1 : which);
    vxg_pass_struct(kernel, work, steps->work_size);
    vxg_pass_integer(kernel, which);
    vxg_pass_integer(kernel, count);
    return vxg_launch_over(kernel, count);
}

samples samples_in(const vxg_view *view)
{
    if (!view)
        return (samples){NULL, 1, false, false};
    return (samples){view->write ? view->write : (void *)view->read,
                     (int32_t)vxg_type_size(view->type), vxg_type_lowest(view->type) < 0,
                     !vxg_type_is_integer(view->type)};
}

void *memory_in(const vxg_view *view)
{
    return samples_in(view).memory;
}

static const vxg_view *words_for(vxg_job *job, int64_t count, size_t size)
{
    return vxg_job_scratch(job, VXG_U64, larger(parts(count * (int64_t)size, sizeof(uint64_t)), 1));
}

void *borrow(vxg_job *job, int64_t count, size_t size)
{
    return memory_in(words_for(job, count, size));
}

void *borrow_zeros(vxg_job *job, int64_t count, size_t size)
{
    const vxg_view *view = words_for(job, count, size);
    return fill_view(job, view, NULL) == VXG_OK ? memory_in(view) : NULL;
}

const void *lend_words(vxg_job *job, int64_t count, const void *words)
{
    return memory_in(vxg_job_table(job, VXG_U64, count, VXG_U64, words));
}

static const char copying[] = VXG_KERNEL_SOURCE(
    struct ends {
        uint64_t *to;
        const uint64_t *from;
    };
    __global__ void copy_words(ends both, int64_t count) {
        if (vxg_thread() < count)
            both.to[vxg_thread()] = both.from ? both.from[vxg_thread()] : 0;
    });

vxg_status fill_view(vxg_job *job, const vxg_view *view, const void *words)
{
    if (!view || view->samples == 0)
        return vxg_job_status(job);
    if (vxg_job_on_device(job)) {
        const void *both[] = {view->write, words ? lend_words(job, view->samples, words) : NULL};
        vxg_kernel *kernel = vxg_job_kernel(job, copying, "copy_words");
        vxg_pass_struct(kernel, (const void *)both, sizeof both);
        vxg_pass_integer(kernel, view->samples);
        return vxg_launch_over(kernel, view->samples);
    }
    size_t bytes = (size_t)view->samples * sizeof(uint64_t);
    if (words)
        memcpy(view->write, words, bytes);
    else
        memset(view->write, 0, bytes);
    return vxg_job_status(job);
}

vxg_filter *stand_in(vxg_job *job, const vxg_filter_type *type)
{
    vxg_pipeline *inner = vxg_job_pipeline(job);
    vxg_filter *source = vxg_job_source(job, 0), *found = vxg_filter_at(inner, 1);
    found = found ? found : vxg_add_type(inner, type, source);
    for (const vxg_parameter *each = type->parameters; each->name; each++)
        vxg_job_forward(job, each->name, found, each->name);
    return found;
}

int64_t fetch_count(vxg_job *job, const vxg_view *count)
{
    int64_t value = 0;
    return vxg_job_read_back(job, count, 0, 1, &value) == VXG_OK ? value : 0;
}

static void add_column(vxg_job *job, const char *name, vxg_type type, int64_t rows, void *columns,
                       int which)
{
    void *memory = memory_in(vxg_job_column(job, name, type, rows));
    memcpy((char *)columns + (size_t)which * sizeof memory, (const void *)&memory, sizeof memory);
}

void add_axis_columns(vxg_job *job, const char *name, vxg_type type, int64_t rows, int count,
                      void *columns)
{
    for (int axis = 0; axis < count; axis++) {
        char full[64];
        snprintf(full, sizeof full, "%s_%c", name, "xyzt"[axis]);
        add_column(job, full, type, rows, columns, axis);
    }
}

void add_numbered_columns(vxg_job *job, const char *name, vxg_type type, int64_t rows, int count,
                          void *columns)
{
    for (int which = 0; which < count; which++) {
        char full[64];
        snprintf(full, sizeof full, "%s_%d", name, which);
        add_column(job, full, type, rows, columns, which);
    }
}
