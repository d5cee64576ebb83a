#include "measurement/labels.h"

#include <stdlib.h>

enum { VOXELS_IN_A_TASK = 1 << 16, ROWS_IN_A_TASK = 1 << 12 };

typedef struct loaded_line {
    uint64_t labels[HOST_LINE];
    double values[HOST_LINE];
} loaded_line;

typedef struct host_walk {
    const vxg_view *labels, *values;
    const walk *lines;
    const census *seen;
    const ledger *totals;
    void (*visit)(const struct host_walk *self, const walker *here, const loaded_line *loaded);
} host_walk;

static int64_t lines_in_a_task(const walk *lines)
{
    return VOXELS_IN_A_TASK / smaller(lines->length, lines->size[lines->axis]);
}

static void walk_lines(void *data, int64_t task, void *scratch)
{
    const host_walk *self = data;
    loaded_line *loaded = scratch;
    walker here = {self->totals, .dimension = self->labels->info->dimension,
                   .has_intensity = self->values != NULL};
    if (self->totals)
        here.copy = task % self->totals->copies * self->totals->rows;
    int64_t step = lines_in_a_task(self->lines),
            end = smaller((task + 1) * step, self->lines->count);
    for (int64_t which = task * step; which < end; which++) {
        here.on = line_at(self->lines, which);
        vxg_load(self->labels, here.on.start, here.on.length, VXG_U64, loaded->labels);
        if (self->values)
            vxg_load(self->values, here.on.start, here.on.length, VXG_F64, loaded->values);
        self->visit(self, &here, loaded);
    }
}

static vxg_status walk_all(vxg_job *job, host_walk self)
{
    return vxg_job_parallel(job, parts(self.lines->count, lines_in_a_task(self.lines)),
                            sizeof(loaded_line), walk_lines, &self);
}

static void find_labels(const host_walk *self, const walker *here, const loaded_line *loaded)
{
    if (census_is_full(self->seen))
        return;
    uint64_t last = loaded->labels[0], before = last;
    census_add(self->seen, last ^ self->lines->flip);
    for (int32_t i = 1; i < here->on.length; i++) {
        uint64_t label = loaded->labels[i];
        if (label == last)
            continue;
        if (label != before)
            census_add(self->seen, label ^ self->lines->flip);
        before = last;
        last = label;
    }
}

vxg_status take_census_on_host(vxg_job *job, const vxg_view *labels, const walk *lines,
                               const census *seen)
{
    memset(seen->slots, 0, (size_t)(census_count(seen) + 1 - seen->slots) * sizeof(uint64_t));
    memset(seen->found, 0, (size_t)seen->room * sizeof(label_key));
    return walk_all(job, (host_walk){labels, NULL, lines, seen, NULL, find_labels});
}

static void find_shapes(const host_walk *self, const walker *here, const loaded_line *loaded)
{
    shape_tally two[2] = {{0}};
    for (int32_t i = 0; i < here->on.length; i++)
        tally_shape(here, two, loaded->labels[i] ^ self->lines->flip, i,
                    here->has_intensity ? loaded->values[i] : 0);
    bank_shape(here, &two[0]);
    bank_shape(here, &two[1]);
}

static void find_sums(const host_walk *self, const walker *here, const loaded_line *loaded)
{
    sum_tally two[2] = {{0}};
    for (int32_t i = 0; i < here->on.length; i++)
        tally_sums(here, two, loaded->labels[i] ^ self->lines->flip, loaded->values[i]);
    bank_sums(here, &two[0]);
    bank_sums(here, &two[1]);
}

static void choose_scales(void *data, int64_t task, void *scratch)
{
    (void)scratch;
    const survey *self = data;
    int64_t end = smaller((task + 1) * ROWS_IN_A_TASK, self->totals.rows);
    for (int64_t row = task * ROWS_IN_A_TASK; row < end; row++) {
        const label_shape *shape = gather_shape(&self->totals, row);
        double pivot = 0;
        vxg_load(self->values, (int64_t)~shape->first_offset, 1, VXG_F64, &pivot);
        self->totals.scales[row] = scale_for(shape, pivot);
    }
}

static void report_labels(void *data, int64_t task, void *scratch)
{
    (void)scratch;
    const survey *self = data;
    int64_t end = smaller((task + 1) * ROWS_IN_A_TASK, self->totals.rows);
    for (int64_t row = task * ROWS_IN_A_TASK; row < end; row++)
        report_label(&self->table, &self->totals, self->lines.flip, row);
}

static int compare_keys(const void *first, const void *second)
{
    label_key a = *(const label_key *)first, b = *(const label_key *)second;
    return (a > b) - (a < b);
}

vxg_status survey_on_host(vxg_job *job, survey *self)
{
    size_t rows = (size_t)self->totals.rows;
    qsort(memcpy(self->keys->write, self->found->read, rows * sizeof(label_key)), rows,
          sizeof(label_key), compare_keys);
    memset(self->zeroed->write, 0, (size_t)self->zeroed->samples * sizeof(uint64_t));

    host_walk each = {self->labels, self->values, &self->lines, NULL, &self->totals, find_shapes};
    int64_t row_tasks = parts(self->totals.rows, ROWS_IN_A_TASK);
    vxg_job_stage(job, 0.2, self->values ? 0.6 : 1);
    walk_all(job, each);
    if (self->values) {
        vxg_job_parallel(job, row_tasks, 0, choose_scales, self);
        each.visit = find_sums;
        vxg_job_stage(job, 0.6, 1);
        walk_all(job, each);
    }
    return vxg_job_parallel(job, row_tasks, 0, report_labels, self);
}
