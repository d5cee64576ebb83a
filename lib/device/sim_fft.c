/* Transforms on the simulated card: the host's, with the liberties that cuFFT takes. */
#include "core/error.h"
#include "device/sim.h"
#include "fft/host.h"

#include <stdlib.h>

typedef struct sim_fft {
    device_fft base;
    fft_shape shape;
    host_fft *host;
    void *from, *to, *work;
} sim_fft;

vxg_status sim_plan_fft(device *self, const fft_shape *shape, device_fft **plan)
{
    TRY(sim_may_fail(self, "planning a transform"));
    sim_fft *made = malloc(sizeof *made);
    if (!made)
        return error_no_memory();
    vxg_status status = host_fft_new(shape, &made->host);
    if (status != VXG_OK) {
        free(made);
        return status;
    }
    made->shape = *shape;
    made->base.work_bytes = host_fft_scratch_bytes(made->host);
    *plan = &made->base;
    return VXG_OK;
}

void sim_free_fft(device *self, device_fft *plan)
{
    (void)self;
    host_fft_free(((sim_fft *)plan)->host);
    free(plan);
}

static vxg_status transform(void *data)
{
    const sim_fft *plan = data;
    TRY(sim_memory_check(plan->from, fft_bytes(&plan->shape, FFT_FROM)));
    TRY(sim_memory_check(plan->to, fft_bytes(&plan->shape, FFT_TO)));
    TRY(host_fft_run_alone(plan->host, plan->from, plan->to, plan->work));
    if (plan->shape.kind == VXG_FFT_REAL_BACKWARD && !plan->shape.in_place)
        sim_poison(plan->from, fft_bytes(&plan->shape, FFT_FROM));
    return VXG_OK;
}

vxg_status sim_run_fft(device *self, device_stream *stream, device_fft *plan, void *from, void *to,
                       void *work)
{
    sim_fft *own = (sim_fft *)plan;
    own->from = from;
    own->to = to;
    own->work = work;
    return sim_run_now(self, stream, "a transform", transform, own);
}
