#include "measurement/reduction.h"

static runs runs_of_input(vxg_job *job)
{
    return runs_of(vxg_job_input_info(job, 0), 0);
}

static int64_t fields_in(size_t summary_size)
{
    return (int64_t)(summary_size / sizeof(double));
}

vxg_status describe_summaries(vxg_job *job, size_t summary_size)
{
    runs all = runs_of_input(job);
    return describe_rows(job, &all, VXG_F64, all.cut.in_a_run * fields_in(summary_size));
}

vxg_status request_summarised(vxg_job *job)
{
    runs all = runs_of_input(job);
    return request_runs(job, &all, 2);
}

typedef struct traversal {
    const reduction *of;
    stretches piece;
    const vxg_view *summaries;
} traversal;

static bool prepare(vxg_job *job, const reduction *of, traversal *self)
{
    runs all = runs_of_input(job);
    *self = (traversal){of, stretches_of_piece(job, &all), vxg_job_output(job, 0, VXG_F64)};
    return self->summaries != NULL;
}

static void summarise_stretch(void *data, int64_t stretch, void *scratch)
{
    (void)scratch;
    const traversal *self = data;
    span own = stretch_at(&self->piece, stretch);
    int64_t fields = self->summaries->samples / self->piece.count;
    double summary[MOST_FIELDS];
    self->of->summarise(self->of, own.first, own.end, summary);
    vxg_store(self->summaries, stretch * fields, fields, VXG_F64, summary);
}

vxg_status summarise_stretches(vxg_job *job, const reduction *self)
{
    traversal work;
    if (!prepare(job, self, &work))
        return vxg_job_status(job);
    if (!vxg_job_on_device(job))
        return vxg_job_parallel(job, work.piece.count, 0, summarise_stretch, &work);
    vxg_kernel *kernel = vxg_job_kernel(job, self->source, "summarise");
    vxg_define_type(kernel, "exact", self->exact);
    define_packets(kernel, &work.piece, self->inputs[0], self->inputs[1]);
    for (int input = 0; input < 2 && self->inputs[input]; input++)
        vxg_pass_input(kernel, self->inputs[input]);
    vxg_pass_struct(kernel, &work.piece, sizeof work.piece);
    vxg_pass_output(kernel, work.summaries);
    return vxg_launch(kernel, (int64_t[3]){work.piece.count}, (int[3]){STRETCH_THREADS}, 0);
}

vxg_status report_totals(vxg_job *job, size_t summary_size, reporter *report, const char *source,
                         const vxg_view *results)
{
    const vxg_view *summaries = vxg_job_input(job, 0, VXG_F64);
    if (!summaries || !results)
        return vxg_job_status(job);
    if (!vxg_job_on_device(job)) {
        report(summaries->read, summaries->samples / fields_in(summary_size),
               vxg_job_real(job, "count"), vxg_job_real(job, "setting"), results->write);
        return vxg_job_status(job);
    }
    vxg_kernel *kernel = vxg_job_kernel(job, source, "report");
    /* These values do not matter here. Fixed ones let every pixel type share the kernel. */
    vxg_define_type(kernel, "exact", VXG_F64);
    vxg_define(kernel, "WIDTH", 1);
    vxg_define(kernel, "PACKETS", 1);
    vxg_define(kernel, "WHOLE_PACKETS", 1);
    vxg_pass_view(kernel, summaries);
    vxg_pass_integer(kernel, summaries->samples / fields_in(summary_size));
    vxg_pass_real(kernel, vxg_job_real(job, "count"));
    vxg_pass_real(kernel, vxg_job_real(job, "setting"));
    vxg_pass_view(kernel, results);
    return vxg_launch(kernel, (int64_t[3]){1}, (int[3]){512}, 0);
}

vxg_filter *add_reduction(vxg_job *job, const vxg_filter_type *first, const vxg_filter_type *second)
{
    vxg_pipeline *inner = vxg_job_pipeline(job);
    vxg_filter *summaries = vxg_add_type(inner, first, vxg_job_source(job, 0));
    if (first->inputs > 1)
        vxg_connect(summaries, 1, vxg_job_source(job, 1), 0);
    vxg_filter *report = vxg_add_type(inner, second, summaries);
    vxg_set_integer(report, "count", vxg_info_samples(vxg_job_input_info(job, 0)));
    return report;
}
