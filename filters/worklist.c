#include "worklist.h"

#include "kernels/common/worklist.cu.h"
#include "kernels/common/worklist_calls.cu.h"

enum { ITEMS_IN_A_TASK = 2048, THREADS = 256, MOST_BLOCKS = 1024 };

typedef struct host_pass {
    const worklist_rule *rule;
    const void *arguments;
    int64_t first, end;
    worklist_totals *totals;
} host_pass;

static void raise_atomically(float *most, float value)
{
    float seen = 0;
    while (value > seen && !__atomic_compare_exchange(most, &seen, &value, true, __ATOMIC_RELAXED,
                                                      __ATOMIC_RELAXED))
        continue;
}

static void add_totals(worklist_totals *to, const worklist_totals *own)
{
    for (int k = 0; to && k < WORKLIST_TOTALS; k++) {
        __atomic_fetch_add(&to->sums[k], own->sums[k], __ATOMIC_RELAXED);
        raise_atomically(&to->maxima[k], own->maxima[k]);
    }
}

static void visit_some(void *data, int64_t task, void *scratch)
{
    (void)scratch;
    const host_pass *self = data;
    int64_t first = self->first + task * ITEMS_IN_A_TASK;
    worklist_visit visit = {.end = self->end};
    self->rule->on_host(self->arguments, first, smaller(first + ITEMS_IN_A_TASK, self->end),
                        &visit);
    add_totals(self->totals, &visit.totals);
}

static vxg_status visit_on_host(vxg_job *job, const worklist_rule *rule, const void *arguments,
                                const worklist_pass *pass)
{
    host_pass self = {rule, arguments, .end = pass->items, .totals = pass->totals};
    if (pass->list) {
        self.first = start_of_part(pass->list, pass->first_part);
        self.end = start_of_part(pass->list, pass->first_part + pass->parts);
    }
    if (!pass->found)
        return vxg_job_parallel(job, parts(self.end - self.first, ITEMS_IN_A_TASK), 0, visit_some,
                                &self);
    /* Atomic operations would cost more than threads could gain. */
    worklist_visit visit = {entries_of(pass->found) + start_of_part(pass->found, pass->found_part),
                            .count = pass->found->counts[pass->found_part], .end = self.end};
    rule->on_host(arguments, self.first, self.end, &visit);
    pass->found->counts[pass->found_part] = visit.count;
    add_totals(pass->totals, &visit.totals);
    return VXG_OK;
}

vxg_status visit_items(vxg_job *job, const worklist_rule *rule, const char *source,
                       const void *arguments, const worklist_pass *pass)
{
    if (vxg_job_status(job) != VXG_OK || pass->items == 0)
        return vxg_job_status(job);
    if (!vxg_job_on_device(job))
        return visit_on_host(job, rule, arguments, pass);
    vxg_kernel *kernel = vxg_job_kernel(job, worklist_cu, "visit_items");
    vxg_include(kernel, worklist_calls_cu);
    vxg_include(kernel, source);
    vxg_include(kernel, rule->text);
    vxg_pass_struct(kernel, pass, sizeof *pass);
    vxg_pass_struct(kernel, arguments, rule->arguments_size);
    return vxg_launch(kernel, (int64_t[3]){smaller(parts(pass->items, THREADS), MOST_BLOCKS)},
                      (int[3]){THREADS}, 0);
}
