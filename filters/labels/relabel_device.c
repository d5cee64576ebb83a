#include "labels/relabel.h"

#include "kernels/labels/relabel.cu.h"
#include "kernels/labels/relabel_sort.cu.h"

enum { BLOCK = 256, WARPS = BLOCK / 32, STRETCH = 1 << 14 };

static vxg_status launch(vxg_kernel *kernel, int64_t blocks)
{
    return vxg_launch(kernel, (int64_t[3]){blocks}, (int[3]){BLOCK}, 0);
}

static vxg_kernel *begin_over_image(vxg_job *job, const char *name, const vxg_view *in)
{
    vxg_kernel *kernel = vxg_job_kernel(job, relabel_cu, name);
    vxg_define(kernel, "STRETCH", STRETCH);
    vxg_pass_input(kernel, in);
    vxg_pass_integer(kernel, in->samples);
    return kernel;
}

static vxg_kernel *begin_over_table(vxg_job *job, const char *name, const label_table *table)
{
    vxg_kernel *kernel = vxg_job_kernel(job, relabel_sort_cu, name);
    vxg_pass_struct(kernel, table, sizeof *table);
    return kernel;
}

vxg_status count_corners_on_device(vxg_job *job)
{
    const vxg_view *in = vxg_job_input(job, 0, VXG_ANY_TYPE), *sum = vxg_job_measurements(job);
    if (!in)
        return vxg_job_status(job);
    int64_t blocks = parts(in->samples, STRETCH);
    const vxg_view *counts = vxg_job_scratch(job, VXG_I64, blocks);
    vxg_kernel *kernel = begin_over_image(job, "count_corners", in);
    vxg_pass_integer(kernel, in->info->size[0]);
    vxg_pass_integer(kernel, in->info->size[0] * in->info->size[1]);
    vxg_pass_view(kernel, counts);
    launch(kernel, blocks);

    kernel = vxg_job_kernel(job, relabel_cu, "sum_corners");
    vxg_define(kernel, "STRETCH", STRETCH);
    vxg_pass_view(kernel, counts);
    vxg_pass_integer(kernel, blocks);
    vxg_pass_view(kernel, sum);
    return launch(kernel, 1);
}

static vxg_kernel *begin_pass(vxg_job *job, const char *name, const label_table *table,
                              const vxg_view *places, int pass)
{
    vxg_kernel *kernel = begin_over_table(job, name, table);
    vxg_pass_integer(kernel, pass);
    vxg_pass_view(kernel, places);
    return kernel;
}

static void sort_pass(vxg_job *job, const label_table *table, const vxg_view *places, int pass)
{
    for (int moves = 0; moves < 2; moves++) {
        if (moves)
            launch(begin_pass(job, "accumulate_digits", table, places, pass), DIGITS);
        vxg_kernel *kernel = begin_pass(job, "distribute", table, places, pass);
        vxg_pass_integer(kernel, moves);
        launch(kernel, sorting_blocks(table->slot_count));
    }
}

/* Leaves out the passes that no image of this type and size can need. */
static void sort(vxg_job *job, const relabelling *self)
{
    const label_table *table = &self->table;
    const vxg_view *places =
        vxg_job_scratch(job, VXG_I64, DIGITS * (sorting_blocks(self->most_slots) * WARPS + 1));
    sort_pass(job, table, places, LISTING_PASS);
    launch(begin_over_table(job, "survey_list", table), sorting_blocks(table->slot_count));
    for (int pass = 0; pass < (int)vxg_type_size(self->in->type); pass++)
        sort_pass(job, table, places, pass);
    for (int pass = FIRST_SIZE_PASS; table->is_sorted_by_size && pass < PASSES; pass++)
        if (self->in->samples >> (pass - FIRST_SIZE_PASS) * DIGIT_BITS)
            sort_pass(job, table, places, pass);
}

vxg_status relabel_on_device(vxg_job *job, const relabelling *self)
{
    const label_table *table = &self->table;
    launch(begin_over_table(job, "clear_table", table), sorting_blocks(table->slot_count));
    vxg_kernel *kernel = begin_over_image(job, "count_sizes", self->in);
    vxg_pass_struct(kernel, table, sizeof *table);
    launch(kernel, parts(self->in->samples, STRETCH));

    sort(job, self);
    kernel = begin_over_table(job, "renumber_list", table);
    vxg_pass_view(kernel, self->measurements);
    launch(kernel, sorting_blocks(table->slot_count));

    kernel = begin_over_image(job, "replace_labels", self->in);
    vxg_pass_struct(kernel, table, sizeof *table);
    vxg_pass_output(kernel, self->out);
    return launch(kernel, parts(self->in->samples, STRETCH));
}
