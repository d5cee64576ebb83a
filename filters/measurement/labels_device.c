#include "measurement/labels.h"

#include "kernels/measurement/label_statistics.cu.h"

enum { SORTING_THREADS = 1024 };

/* Only the walks that tally look at the two definitions, so the others are compiled once. */
static vxg_kernel *begin(vxg_job *job, const char *name, const survey *tallied)
{
    vxg_kernel *kernel = vxg_job_kernel(job, label_statistics_cu, name);
    vxg_define(kernel, "DIMENSION", tallied ? larger(tallied->table.dimension, 3) : 0);
    vxg_define(kernel, "HAS_INTENSITY", tallied && tallied->values);
    return kernel;
}

static void clear(vxg_job *job, const vxg_view *words)
{
    vxg_kernel *kernel = begin(job, "clear", NULL);
    vxg_pass_view(kernel, words);
    vxg_pass_integer(kernel, words->samples);
    vxg_launch_over(kernel, words->samples);
}

vxg_status take_census_on_device(vxg_job *job, const vxg_view *labels, const walk *lines,
                                 const vxg_view *slots, const vxg_view *found, const census *seen)
{
    clear(job, slots);
    clear(job, found);
    vxg_kernel *kernel = begin(job, "find_labels", NULL);
    vxg_pass_view(kernel, labels);
    vxg_pass_struct(kernel, lines, sizeof *lines);
    vxg_pass_struct(kernel, seen, sizeof *seen);
    vxg_launch_over(kernel, lines->count);

    const vxg_view *count = vxg_job_measurements(job);
    kernel = begin(job, "count_labels", NULL);
    vxg_pass_struct(kernel, seen, sizeof *seen);
    vxg_pass_view(kernel, count);
    return vxg_launch(kernel, (int64_t[3]){1}, (int[3]){1}, 0);
}

static void merge_runs(vxg_job *job, const survey *self, int64_t first_run, int64_t last_run,
                       int64_t reach)
{
    vxg_kernel *kernel = begin(job, "sort_keys", NULL);
    vxg_pass_view(kernel, self->found);
    vxg_pass_view(kernel, self->keys);
    int64_t numbers[] = {self->totals.rows, first_run, last_run, reach};
    for (int i = 0; i < 4; i++)
        vxg_pass_integer(kernel, numbers[i]);
    int64_t span = 2 * larger(reach, SORTING_THREADS);
    int64_t pairs = parts(self->totals.rows, span) * span / 2;
    vxg_launch(kernel, (int64_t[3]){pairs / SORTING_THREADS}, (int[3]){SORTING_THREADS}, 0);
}

static void sort_keys(vxg_job *job, const survey *self)
{
    int64_t rows = self->totals.rows;
    merge_runs(job, self, 1, smaller(rows - 1, SORTING_THREADS), SORTING_THREADS);
    for (int64_t run = (int64_t)2 * SORTING_THREADS; run < rows; run *= 2)
        for (int64_t reach = run; reach >= SORTING_THREADS; reach /= 2)
            merge_runs(job, self, run, run, reach);
}

static void walk_all(vxg_job *job, const char *name, const survey *self)
{
    vxg_kernel *kernel = begin(job, name, self);
    vxg_pass_view(kernel, self->labels);
    vxg_pass_view(kernel, self->values ? self->values : self->labels);
    vxg_pass_struct(kernel, &self->lines, sizeof self->lines);
    vxg_pass_struct(kernel, &self->totals, sizeof self->totals);
    vxg_launch_over(kernel, self->lines.count);
}

vxg_status survey_on_device(vxg_job *job, survey *self)
{
    sort_keys(job, self);
    clear(job, self->zeroed);
    walk_all(job, "find_shapes", self);
    if (self->values) {
        vxg_kernel *kernel = begin(job, "choose_scales", NULL);
        vxg_pass_view(kernel, self->values);
        vxg_pass_struct(kernel, &self->totals, sizeof self->totals);
        vxg_launch_over(kernel, self->totals.rows);
        walk_all(job, "find_sums", self);
    }
    vxg_kernel *kernel = begin(job, "report_labels", NULL);
    vxg_pass_struct(kernel, &self->table, sizeof self->table);
    vxg_pass_struct(kernel, &self->totals, sizeof self->totals);
    vxg_pass_struct(kernel, &self->lines, sizeof self->lines);
    return vxg_launch_over(kernel, self->totals.rows);
}
