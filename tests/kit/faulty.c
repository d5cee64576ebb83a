#include "kit/faulty.h"

#include <voxgraft/cu.h>

#include "support/runner.h"

#define DEFECTS(X)                                                                                 \
    X(none)                                                                                        \
    X(never_asks_for_output)                                                                       \
    X(writes_nothing)                                                                              \
    X(skips_one)                                                                                   \
    X(adds_to_output)                                                                              \
    X(skips_measurement)                                                                           \
    X(writes_input)                                                                                \
    X(overruns)                                                                                    \
    X(underruns)                                                                                   \
    X(overruns_scratch)                                                                            \
    X(allocates)                                                                                   \
    X(faults)                                                                                      \
    X(differs_on_device)                                                                           \
    X(differs_for_i16)                                                                             \
    X(differs_when_thin)                                                                           \
    X(differs_for_large_radii)                                                                     \
    X(ignores_region)                                                                              \
    X(reads_what_it_overwrote)                                                                     \
    X(grows_scratch)                                                                               \
    X(keeps_half_done_state)

#define AS_ENUMERATOR(name) name,
#define AS_CHOICE(name) "|" #name
#define QUOTED(...) VXG_KERNEL_SOURCE(__VA_ARGS__)

/* What both processors do for sample i. The defect is an argument, so one kernel serves all. */
#define ADD_ONE(pixel)                                                                             \
    if (defect == adds_to_output)                                                                  \
        out[i] += in[i];                                                                           \
    else if (defect != writes_nothing && !(defect == skips_one && i == count - 2))                 \
        out[i] = (pixel)(in[i] + (pixel)step);                                                     \
    if (i == 0 && defect != skips_measurement)                                                     \
        *measured = step;                                                                          \
    if (i == 1 && defect == writes_input)                                                          \
        ((pixel *)in)[i] += 1;                                                                     \
    if (i == 0 && (defect == overruns || defect == underruns))                                     \
        out[defect == overruns ? count : -1] = 0;                                                  \
    if (i == 0 && defect == overruns_scratch)                                                      \
        scratch[4] = 0;

typedef enum defect_kind { DEFECTS(AS_ENUMERATOR) } defect_kind;

// clang-format off
static const char source[] =
    "#ifdef VXG_SIM\n"
    "#define FAULT __trap()\n"
    "#else\n"
    "#define FAULT out[1ll << 44] = 0\n"
    "#endif\n"
    QUOTED(
        enum defect_kind { DEFECTS(AS_ENUMERATOR) };
        template <class T>
        __global__ void add_one(const T *in, T *out, float *scratch, double *measured,
                                int64_t count, int defect, double step)
        {
            int64_t i = vxg_thread();
            if (i >= count)
                return;
            if (defect == faults)
                FAULT;
            ADD_ONE(T)
        });
// clang-format on

static vxg_filter_type faulty;

typedef struct memory {
    int64_t runs;
    bool is_half_done;
} memory;

typedef struct work {
    const vxg_view *in, *out, *scratch, *measured;
    defect_kind defect;
    double step;
} work;

static bool errs(vxg_job *job, const work *self, bool on_device)
{
    switch (self->defect) {
    case differs_on_device:
        return on_device;
    case differs_for_i16:
        return on_device && self->in->type == VXG_I16;
    case differs_when_thin:
        return on_device && self->in->info->size[0] == 1;
    case differs_for_large_radii:
        return on_device && vxg_job_integer(job, "radius") > self->in->info->size[0];
    case ignores_region:
        return self->out->region.index[0] > 0;
    case keeps_half_done_state:
        return ((const memory *)vxg_job_state(job))->is_half_done;
    default:
        return false;
    }
}

static bool begin(vxg_job *job, work *self, bool on_device)
{
    memory *state = vxg_job_state(job);
    self->defect = (defect_kind)vxg_job_integer(job, "defect");
    if (self->defect == never_asks_for_output)
        return false;
    if (self->defect == allocates)
        vxg_cu_report_allocation("cudaMalloc");
    self->out = self->defect == reads_what_it_overwrote ? vxg_job_in_place(job, 0, 0, VXG_ANY_TYPE)
                                                        : vxg_job_output(job, 0, VXG_ANY_TYPE);
    self->in = vxg_job_input(job, 0, VXG_ANY_TYPE);
    state->runs += self->defect == grows_scratch;
    self->scratch = vxg_job_scratch(job, VXG_F32, 4 + state->runs);
    self->measured =
        faulty.measurements ? vxg_job_measurements(job) : vxg_job_scratch(job, VXG_F64, 1);
    if (!self->in || !self->out || !self->scratch || !self->measured)
        return false;
    self->step = errs(job, self, on_device) ? 2 : 1;
    return true;
}

static vxg_status generate_data(vxg_job *job)
{
    work self;
    if (!begin(job, &self, false))
        return vxg_job_status(job);
    defect_kind defect = self.defect;
    float *scratch = self.scratch->write;
    double *measured = self.measured->write, step = self.step;
    for (int64_t i = 0, count = self.out->samples; i < count; i++) {
        if (self.in->type == VXG_I16) {
            const int16_t *in = self.in->read;
            int16_t *out = self.out->write;
            ADD_ONE(int16_t)
        } else {
            const float *in = self.in->read;
            float *out = self.out->write;
            ADD_ONE(float)
        }
    }
    return VXG_OK;
}

static vxg_status gpu_generate_data(vxg_job *job)
{
    work self;
    if (!begin(job, &self, true))
        return vxg_job_status(job);
    vxg_kernel *kernel = vxg_job_kernel(job, source, "add_one");
    vxg_pass_view(kernel, self.in);
    vxg_pass_view(kernel, self.out);
    vxg_pass_view(kernel, self.scratch);
    vxg_pass_view(kernel, self.measured);
    vxg_pass_integer(kernel, self.out->samples);
    vxg_pass_integer(kernel, self.defect);
    vxg_pass_real(kernel, self.step);
    vxg_status status = vxg_launch_over(kernel, self.out->samples);
    ((memory *)vxg_job_state(job))->is_half_done = status != VXG_OK;
    return status;
}

static vxg_status needs_the_same_region(vxg_job *job)
{
    return vxg_job_request_around(job, 0, NULL);
}

static const vxg_parameter parameters[] = {
    {"defect", VXG_CHOICE, .initial = "none", .range = &(DEFECTS(AS_CHOICE))[1]},
    {"radius", VXG_INTEGER, .initial = "0"},
    {0},
};
static const char *const measurements[] = {"step", NULL};

vxg_filter_type *register_faulty(const char *example)
{
    static const vxg_filter_type sound = {
        .struct_size = sizeof(vxg_filter_type),
        .name = "faulty",
        .help = "Adds 1, with a defect.",
        .inputs = 1,
        .outputs = 1,
        .types = VXG_BIT(VXG_I16) | VXG_BIT(VXG_F32),
        .parameters = parameters,
        .measurements = measurements,
        .generate_input_requested_region = needs_the_same_region,
        .generate_data = generate_data,
        .gpu_generate_data = gpu_generate_data,
        .state_size = sizeof(memory),
    };
    if (!faulty.name)
        faulty = sound;
    faulty.example = example;
    assert_ok(vxg_register(&faulty));
    return &faulty;
}
