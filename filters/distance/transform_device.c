#include "transform.h"

#include "kernels/distance/distance.cu.h"

enum {
    WARP = 32,
    THREADS = 128,
    LONG_LINE = 1024,
    GROUP = 256,   /* the voxels of a row that a warp loads at once */
    SEGMENT = 16,  /* those of a line between the closest anchors */
    NEAR = 8,      /* the radius of the window that needs no anchors */
    CHUNK = 4,     /* the candidates for a segment that are loaded at once */
    PROBES = 8,    /* those for an anchor, close to it */
    REFINEMENT = 8 /* each launch of find_anchors makes them this many times as dense */
};

static bool is_long(vxg_job *job, const distance_pass *pass)
{
    return vxg_job_wants_general(job) || pass->length > LONG_LINE;
}

/* The voxels of a line that one warp fills. Each of its segments may have to search all of the
 * line, and on a long line that warp would finish far behind the others. */
static int span_of(vxg_job *job, const distance_pass *pass)
{
    return is_long(job, pass) ? 2 * SEGMENT : 8 * SEGMENT;
}

static vxg_kernel *begin(vxg_job *job, const char *name, const distance_pass *pass, int ending)
{
    vxg_kernel *kernel = vxg_job_kernel(job, distance_cu, name);
    vxg_define_type(kernel, "stride", pass->inner > INT32_MAX / 4 ? VXG_U64 : VXG_U32);
    vxg_define(kernel, "ENDING", ending);
    vxg_define(kernel, "GROUP", GROUP);
    vxg_define(kernel, "SEGMENT", SEGMENT);
    vxg_define(kernel, "SPAN", span_of(job, pass));
    vxg_define(kernel, "NEAR", NEAR);
    vxg_define(kernel, "CHUNK", CHUNK);
    vxg_define(kernel, "PROBES", PROBES);
    vxg_define(kernel, "FAR_PROBES", (is_long(job, pass) ? 4 : 2) * (int64_t)PROBES);
    return kernel;
}

static vxg_status launch_warps(vxg_kernel *kernel, int64_t warps)
{
    return vxg_launch(kernel, (int64_t[3]){parts(warps, THREADS / WARP)}, (int[3]){THREADS}, 0);
}

static void measure_rows(vxg_job *job, const distance_pass *pass, const vxg_view *places,
                         const vxg_view *out)
{
    const vxg_view *following =
        vxg_job_scratch(job, VXG_I32, pass->outer * parts(pass->length, GROUP));
    vxg_kernel *kernel = begin(job, "measure_rows", pass, pass->ending);
    vxg_pass_view(kernel, places);
    vxg_pass_view(kernel, out);
    vxg_pass_view(kernel, following);
    vxg_pass_struct(kernel, pass, sizeof *pass);
    launch_warps(kernel, pass->outer);
}

static void measure_lines(vxg_job *job, const distance_pass *pass, const vxg_view *in,
                          const vxg_view *out)
{
    int64_t bundles = pass->outer * (pass->inner / pass->width) * parts(pass->width, WARP);
    int64_t spans = parts(pass->length, span_of(job, pass)), step = 1;
    const vxg_view *anchors = vxg_job_scratch(job, VXG_I32, 2 * bundles * (spans + 1));
    while (step * REFINEMENT < spans)
        step *= REFINEMENT;
    for (int64_t known = 0; step > 0; known = step, step /= REFINEMENT) {
        vxg_kernel *kernel = begin(job, "find_anchors", pass, NOT_LAST);
        vxg_pass_view(kernel, in);
        vxg_pass_view(kernel, anchors);
        vxg_pass_struct(kernel, pass, sizeof *pass);
        vxg_pass_integer(kernel, spans);
        vxg_pass_integer(kernel, step);
        vxg_pass_integer(kernel, known);
        launch_warps(kernel, bundles * (parts(spans, step) + 1));
    }
    vxg_kernel *kernel = begin(job, "fill_spans", pass, pass->ending);
    vxg_pass_view(kernel, in);
    vxg_pass_view(kernel, out);
    vxg_pass_view(kernel, anchors);
    vxg_pass_struct(kernel, pass, sizeof *pass);
    vxg_pass_integer(kernel, spans);
    launch_warps(kernel, bundles * spans);
}

/* The passes write to the output and to a spare image in turn, and the last one to the output. */
vxg_status distance_on_device(vxg_job *job, const distance_work *work)
{
    const vxg_view *images[2] = {work->out};
    if (work->count > 1)
        images[1] = vxg_job_scratch(job, VXG_F32, work->out->samples);
    measure_rows(job, work->passes, work->places, images[(work->count - 1) % 2]);
    for (int i = 1; i < work->count; i++)
        measure_lines(job, work->passes + i, images[(work->count - i) % 2],
                      images[(work->count - i - 1) % 2]);
    return vxg_job_status(job);
}
