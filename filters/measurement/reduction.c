#include "measurement/reduction.h"

enum { SHORTEST_STRETCH = 1 << 14, MOST_STRETCHES = 4096, PACKETS_IN_FLIGHT = 4 };

typedef struct traversal {
    const reduction *of;
    int64_t samples, stretch, stretches;
    const vxg_view *summaries, *measurements;
} traversal;

static bool prepare(vxg_job *job, const reduction *of, traversal *self)
{
    if (vxg_job_status(job) != VXG_OK)
        return false;
    self->of = of;
    self->samples = of->inputs[0]->samples;
    self->stretch =
        parts(parts(self->samples, MOST_STRETCHES), SHORTEST_STRETCH) * SHORTEST_STRETCH;
    self->stretches = parts(self->samples, self->stretch);
    self->summaries = vxg_job_scratch(
        job, VXG_F64, self->stretches * (int64_t)(of->summary_size / sizeof(double)));
    self->measurements = vxg_job_measurements(job);
    return self->summaries && self->measurements;
}

static void summarise_stretch(void *data, int64_t stretch, void *scratch)
{
    (void)scratch;
    const traversal *self = data;
    int64_t first = stretch * self->stretch;
    self->of->summarise(self->of, first, smaller(first + self->stretch, self->samples),
                        (char *)self->summaries->write + (size_t)stretch * self->of->summary_size);
}

vxg_status reduce_on_host(vxg_job *job, const reduction *self)
{
    traversal work;
    if (prepare(job, self, &work) &&
        vxg_job_parallel(job, work.stretches, 0, summarise_stretch, &work) == VXG_OK)
        self->report(self, work.summaries->read, work.stretches, work.measurements->write);
    return vxg_job_status(job);
}

/* 16 bytes of the widest input, but at least 4 samples. */
static int64_t samples_in_a_packet(const reduction *self)
{
    size_t widest = vxg_type_size(self->inputs[0]->type);
    if (self->inputs[1] && vxg_type_size(self->inputs[1]->type) > widest)
        widest = vxg_type_size(self->inputs[1]->type);
    return larger(16 / (int64_t)widest, 4);
}

vxg_status reduce_on_device(vxg_job *job, const reduction *self)
{
    traversal work;
    if (!prepare(job, self, &work))
        return vxg_job_status(job);
    vxg_kernel *kernel = vxg_job_kernel(job, self->source, "summarise");
    vxg_define_type(kernel, "exact", self->exact);
    vxg_define(kernel, "WIDTH", samples_in_a_packet(self));
    vxg_define(kernel, "PACKETS", PACKETS_IN_FLIGHT / (self->inputs[1] ? 2 : 1));
    for (int input = 0; input < 2 && self->inputs[input]; input++)
        vxg_pass_input(kernel, self->inputs[input]);
    vxg_pass_integer(kernel, work.samples);
    vxg_pass_integer(kernel, work.stretch);
    vxg_pass_view(kernel, work.summaries);
    vxg_launch(kernel, (int64_t[3]){work.stretches}, (int[3]){256}, 0);

    /* These values do not matter here. Fixed ones let every pixel type share the kernel. */
    kernel = vxg_job_kernel(job, self->source, "report");
    vxg_define_type(kernel, "exact", VXG_F64);
    vxg_define(kernel, "WIDTH", 1);
    vxg_define(kernel, "PACKETS", 1);
    vxg_pass_view(kernel, work.summaries);
    vxg_pass_integer(kernel, work.stretches);
    vxg_pass_real(kernel, (double)work.samples);
    vxg_pass_real(kernel, self->setting);
    vxg_pass_view(kernel, work.measurements);
    return vxg_launch(kernel, (int64_t[3]){1}, (int[3]){512}, 0);
}
