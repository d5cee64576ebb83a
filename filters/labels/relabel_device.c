#include "labels/relabel.h"

#include "kernels/labels/relabel.cu.h"

enum { BLOCK = 256, CHUNK = 1 << 14 };

static vxg_status launch(vxg_kernel *kernel, int64_t blocks)
{
    return vxg_launch(kernel, (int64_t[3]){blocks}, (int[3]){BLOCK}, 0);
}

static vxg_kernel *begin_over_image(vxg_job *job, const char *name, const vxg_view *in)
{
    vxg_kernel *kernel = vxg_job_kernel(job, relabel_cu, name);
    vxg_define(kernel, "CHUNK", CHUNK);
    vxg_pass_input(kernel, in);
    vxg_pass_integer(kernel, in->samples);
    return kernel;
}

static vxg_kernel *begin_over_table(vxg_job *job, const char *name, const relabelling *self)
{
    vxg_kernel *kernel = vxg_job_kernel(job, relabel_cu, name);
    vxg_define(kernel, "CHUNK", CHUNK);
    vxg_pass_struct(kernel, &self->table, sizeof self->table);
    vxg_pass_view(kernel, self->counts);
    return kernel;
}

vxg_status count_corners_on_device(vxg_job *job)
{
    const vxg_view *in = vxg_job_input(job, 0, VXG_ANY_TYPE), *sum = vxg_job_measurements(job);
    if (!in)
        return vxg_job_status(job);
    int64_t blocks = parts(in->samples, CHUNK);
    const vxg_view *counts = vxg_job_scratch(job, VXG_I64, blocks);
    vxg_kernel *kernel = begin_over_image(job, "count_corners", in);
    vxg_pass_integer(kernel, in->info->size[0]);
    vxg_pass_integer(kernel, in->info->size[0] * in->info->size[1]);
    vxg_pass_view(kernel, counts);
    launch(kernel, blocks);
    return vxg_job_scan(job, VXG_EXCLUSIVE, counts, counts, sum);
}

static void go_over_list(vxg_job *job, const char *name, const relabelling *self,
                         const vxg_view *written)
{
    vxg_kernel *kernel = begin_over_table(job, name, self);
    vxg_pass_view(kernel, self->labels);
    if (written)
        vxg_pass_view(kernel, written);
    vxg_launch_over(kernel, self->table.slot_count);
}

static void list_sizes(vxg_job *job, const relabelling *self)
{
    go_over_list(job, "list_sizes", self, self->sizes);
}

vxg_status relabel_on_device(vxg_job *job, const relabelling *self)
{
    const label_table *table = &self->table;
    vxg_launch_over(begin_over_table(job, "clear_table", self), table->slot_count);
    vxg_kernel *kernel = begin_over_image(job, "count_sizes", self->in);
    vxg_pass_struct(kernel, table, sizeof *table);
    launch(kernel, parts(self->in->samples, CHUNK));

    go_over_list(job, "list_labels", self, NULL);
    sort_labels(job, self, list_sizes);
    go_over_list(job, "renumber", self, self->measurements);

    kernel = begin_over_image(job, "replace_labels", self->in);
    vxg_pass_struct(kernel, table, sizeof *table);
    vxg_pass_output(kernel, self->out);
    return launch(kernel, parts(self->in->samples, CHUNK));
}
