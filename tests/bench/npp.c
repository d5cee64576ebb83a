/* Times pictures of 8192 by 8192 bytes, grey and RGBA, beside NVIDIA's NPP.
 *
 *     npp [WORD ...]
 *
 * Words select the cases whose names hold them. The work is alike, but NPP rounds in its own ways.
 */
#include "runs.h"

#if __has_include(<npp.h>) /* the linter reads this file on any machine */
#include <cuda_runtime_api.h>
#include <math.h>
#include <npp.h>
#include <stdio.h>

enum { SIDE = 8192, WIDEST = 21, WORK_BYTES = 1 << 28 };

/* The arguments of NPP's functions. All pointers are the device's. */
typedef struct call {
    NppStatus (*function)(const struct call *);
    int width, step; /* of the window, and of a row in bytes */
    const Npp8u *in, *ball;
    const Npp32f *weights;
    Npp8u *out, *work;
    NppStreamContext stream;
} call;

static const NppiSize size = {SIDE, SIDE};
static const NppiRect whole = {0, 0, SIDE, SIDE};

#define NPP(name, ...)                                                                             \
    (c->step == SIDE ? nppi##name##_8u_C1R_Ctx : nppi##name##_8u_C4R_Ctx)(__VA_ARGS__, c->stream)
#define WITH_BORDER c->in, c->step, size, (NppiPoint){0, 0}, c->out, c->step, size
#define WINDOW (NppiSize){c->width, c->width}, ((NppiPoint){c->width / 2, c->width / 2})

static NppStatus gaussian_7(const call *c)
{
    return NPP(FilterGaussBorder, WITH_BORDER, NPP_MASK_SIZE_7_X_7, NPP_BORDER_REPLICATE);
}

static NppStatus gaussian(const call *c)
{
    return NPP(FilterGaussAdvancedBorder, WITH_BORDER, c->width, c->weights, NPP_BORDER_REPLICATE);
}

static NppStatus box(const call *c)
{
    return NPP(FilterBoxBorder, WITH_BORDER, WINDOW, NPP_BORDER_REPLICATE);
}

static NppStatus convolve(const call *c)
{
    return NPP(FilterBorder32f, WITH_BORDER, c->weights, WINDOW, NPP_BORDER_REPLICATE);
}

static NppStatus median(const call *c)
{
    return NPP(FilterMedianBorder, WITH_BORDER, WINDOW, c->work, NPP_BORDER_REPLICATE);
}

static NppStatus dilate_3(const call *c)
{
    return NPP(Dilate3x3Border, WITH_BORDER, NPP_BORDER_REPLICATE);
}

static NppStatus dilate(const call *c)
{
    return NPP(DilateBorder, WITH_BORDER, c->ball, WINDOW, NPP_BORDER_REPLICATE);
}

static NppStatus turn(const call *c)
{
    static const double map[2][3] = {{0.955336, 0.29552, 0}, {-0.29552, 0.955336, 0}};
    return NPP(WarpAffine, c->in, size, c->step, whole, c->out, c->step, whole, map,
               NPPI_INTER_LINEAR);
}

static NppStatus enlarge(const call *c)
{
    const NppiRect part = {0, 0, SIDE * 3 / 4, SIDE * 3 / 4};
    return NPP(Resize, c->in, c->step, size, part, c->out, c->step, size, whole, NPPI_INTER_LINEAR);
}

static NppStatus threshold(const call *c)
{
    return nppiThreshold_LTVal_8u_C1R_Ctx(c->in, c->step, c->out, c->step, size, 100, 0, c->stream);
}

static NppStatus mirror(const call *c)
{
    return NPP(Mirror, c->in, c->step, c->out, c->step, size, NPP_BOTH_AXIS);
}

static NppStatus transpose(const call *c)
{
    return NPP(Transpose, c->in, c->step, c->out, c->step, size);
}

static NppStatus statistics(const call *c)
{
    Npp64f *results = (Npp64f *)c->out;
    NppStatus status = nppiMean_StdDev_8u_C1R_Ctx(c->in, c->step, size, c->work, results + 1,
                                                  results + 2, c->stream);
    return status ? status : NPP(MinMax, c->in, c->step, size, c->out, c->out + 4, c->work);
}

static const struct peer {
    const char *name, *filter;
    NppStatus (*function)(const call *);
    int width;
    bool is_only_grey;
} peers[] = {
    {"gaussian_7", "discrete_gaussian variance=1", gaussian_7, 7, false},
    {"gaussian_21", "discrete_gaussian variance=16", gaussian, WIDEST, false},
    {"box_5", "mean radius=2", box, 5, false},
    {"convolve_5", "convolution in1=@kernel", convolve, 5, false},
    {"median_3", "median radius=1", median, 3, false},
    {"median_5", "median radius=2", median, 5, false},
    {"dilate_box_3", "grayscale_dilate kernel_radius=1 kernel_type=box", dilate_3, 3, true},
    {"dilate_ball_7", "grayscale_dilate kernel_radius=3", dilate, 7, true},
    {"turn", "resample size=8192 output_direction=0.955336,-0.29552,0.29552,0.955336", turn, 1,
     false},
    {"enlarge", "resample size=8192 output_spacing=0.75", enlarge, 1, false},
    {"threshold", "threshold lower=100 upper=255", threshold, 1, true},
    {"mirror", "flip flip_axes=1", mirror, 1, false},
    {"transpose", "permute_axes order=1,0", transpose, 1, false},
    {"statistics", "statistics", statistics, 1, true},
};

static bool run_call(void *data)
{
    const call *c = data;
    NppStatus status = c->function(c);
    if (status < 0)
        fprintf(stderr, "bench: NPP's status is %d\n", (int)status);
    return status >= 0 && cudaDeviceSynchronize() == cudaSuccess;
}

static bool upload_window(const call *c)
{
    Npp8u ball[WIDEST * WIDEST];
    Npp32f weights[WIDEST * WIDEST];
    for (int i = 0, radius = c->width / 2; i < WIDEST * WIDEST; i++) {
        int x = i % c->width - radius, y = i / c->width - radius;
        ball[i] = hypot(x, y) < radius + 0.5;
        weights[i] = 1 / (float)(c->function == convolve ? c->width * c->width : c->width);
    }
    return !cudaMemcpy((void *)c->ball, ball, sizeof ball, cudaMemcpyHostToDevice) &&
           !cudaMemcpy((void *)c->weights, weights, sizeof weights, cudaMemcpyHostToDevice);
}

static bool prepare(call *c)
{
    struct cudaDeviceProp card;
    if (cudaGetDeviceProperties(&card, 0))
        return false;
    c->stream = (NppStreamContext){.nMultiProcessorCount = card.multiProcessorCount,
                                   .nMaxThreadsPerMultiProcessor = card.maxThreadsPerMultiProcessor,
                                   .nMaxThreadsPerBlock = card.maxThreadsPerBlock,
                                   .nSharedMemPerBlock = card.sharedMemPerBlock,
                                   .nCudaDevAttrComputeCapabilityMajor = card.major,
                                   .nCudaDevAttrComputeCapabilityMinor = card.minor};
    return !cudaMalloc((void **)&c->out, (size_t)SIDE * SIDE * 4) &&
           !cudaMalloc((void **)&c->work, WORK_BYTES) &&
           !cudaMalloc((void **)&c->ball, (size_t)WIDEST * WIDEST) &&
           !cudaMalloc((void **)&c->weights, sizeof(Npp32f) * WIDEST * WIDEST);
}

static double time_filter(vxg_context *context, vxg_image *picture, const char *filter)
{
    char text[256];
    snprintf(text, sizeof text, "@picture ! %s", filter);
    vxg_image *kernel = noise_image(context, "5,5", VXG_F32, 1, 1.0 / 25, 1);
    vxg_pipeline *pipeline = vxg_pipeline_new(context);
    vxg_set_name(vxg_add_image(pipeline, picture), "picture");
    vxg_set_name(vxg_add_image(pipeline, kernel), "kernel");
    vxg_parse(pipeline, text);
    double time = time_updates(pipeline);
    vxg_pipeline_free(pipeline);
    vxg_image_unref(kernel);
    return time;
}

static bool run_cases(vxg_context *context, call c, int components, char **words)
{
    vxg_image *picture = noise_image(context, "8192,8192", VXG_U8, components, 128, 0);
    c.in = vxg_image_read_device(picture, context, VXG_U8);
    c.step = SIDE * components;
    bool all_ran = c.in != NULL;
    for (const struct peer *one = peers; c.in && one < peers + sizeof peers / sizeof *one; one++) {
        if ((components > 1 && one->is_only_grey) || (*words && !is_named(one->name, words)))
            continue;
        c.function = one->function;
        c.width = one->width;
        double ours = time_filter(context, picture, one->filter);
        double theirs = upload_window(&c) ? time_runs(run_call, &c) : -1;
        all_ran &= ours > 0 && theirs > 0;
        if (ours > 0 && theirs > 0)
            printf("%-16s %-6s %8.3f %8.3f %14.2f\n", one->name, components > 1 ? "RGBA" : "grey",
                   ours, theirs, theirs / ours);
    }
    vxg_image_unref(picture);
    return all_ran;
}

int main(int count, char **arguments)
{
    vxg_context *context = vxg_context_new("cuda");
    if (context)
        vxg_context_set(context, VXG_OPTION_COMPILING, VXG_COMPILE_IN_TURN);
    call c = {0};
    bool succeeded = context && prepare(&c);
    if (succeeded) {
        const NppLibraryVersion *version = nppGetLibVersion();
        printf("%s; NPP %d.%d\n%-23s %8s %8s %14s\n", vxg_context_description(context),
               version->major, version->minor, "case", "ms", "NPP's", "times as fast");
        succeeded = run_cases(context, c, 1, arguments + (count > 0));
        succeeded &= run_cases(context, c, 4, arguments + (count > 0));
    } else {
        fprintf(stderr, "bench: %s\n",
                context ? cudaGetErrorString(cudaGetLastError()) : vxg_last_error());
    }
    vxg_context_free(context);
    return !succeeded;
}
#endif
