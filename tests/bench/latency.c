/* Times what a user waits for besides the kernels.
 *
 *     latency small [DEVICE]       warm updates of five filters on 512 x 512
 *     latency loop [DEVICE]        an iteration of five filters on 512 x 512
 *     latency first [DEVICE]       the first update of a process, beside CUDA's own start
 *     latency transfers [DEVICE]   the edges pipeline on 512^3 from host to host
 */
#include "timing.h"

#include <voxgraft/loop.h>

#include <dlfcn.h>
#include <stdio.h>
#include <string.h>

#define EDGES                                                                                      \
    "discrete_gaussian variance=1 ! gradient_magnitude ! "                                         \
    "binary_threshold name=threshold lower_threshold=0.02 upper_threshold=1e9"

static void require(bool succeeded)
{
    if (succeeded)
        return;
    fprintf(stderr, "latency: %s\n", vxg_last_error());
    exit(1);
}

/* A source named `in`, and what the text adds. */
typedef struct trial {
    vxg_pipeline *pipeline;
    vxg_filter *source, *last;
    vxg_image *input, *output;
} trial;

static trial open_trial(vxg_context *context, vxg_info info, const char *text)
{
    trial self = {.pipeline = vxg_pipeline_new(context), .input = vxg_image_new(&info)};
    void *voxels = vxg_image_edit(self.input, VXG_ANY_TYPE);
    require(voxels);
    memset(voxels, 1, vxg_info_bytes(&info));
    self.source = vxg_add_image(self.pipeline, self.input);
    vxg_set_name(self.source, "in");
    require(vxg_parse(self.pipeline, text) == VXG_OK);
    for (int i = 0; vxg_filter_at(self.pipeline, i); i++)
        self.last = vxg_filter_at(self.pipeline, i);
    return self;
}

static void close_trial(const trial *self)
{
    vxg_pipeline_free(self->pipeline);
    vxg_image_unref(self->input);
    vxg_image_unref(self->output);
}

typedef void change(const trial *self, int run);

enum { MANY_RUNS = 2001, FEW_RUNS = 9 };

typedef struct timing {
    double queued, done; /* medians, from before the change */
} timing;

static timing time_updates(const trial *self, change *before_each, int runs)
{
    double queued[MANY_RUNS], done[MANY_RUNS];
    require(vxg_update(self->last) == VXG_OK);
    for (int run = 0; run < runs; run++) {
        double start = milliseconds();
        before_each(self, run);
        vxg_start(self->pipeline, 1, &self->last);
        queued[run] = milliseconds() - start;
        require(vxg_wait(self->pipeline) == VXG_OK);
        done[run] = milliseconds() - start;
    }
    return (timing){median(queued, runs), median(done, runs)};
}

/* ---- Small images ---- */

static void run_all_again(const trial *self, int run)
{
    (void)run;
    vxg_modified(vxg_filter_at(self->pipeline, 1));
}

static void move_threshold(const trial *self, int run)
{
    vxg_set_real(vxg_find(self->pipeline, "threshold"), "lower_threshold", 0.1 + run * 1e-3);
}

static void time_small_images(const char *device)
{
    static const char *const cases[][2] = {
        {"shift, edges", "@in ! cast f32 ! shift_scale scale=0.5 ! " EDGES},
        {"median, edges", "@in ! median radius=1 ! cast f32 ! " EDGES},
        {"edges, dilate", "@in ! cast f32 ! " EDGES " ! binary_dilate kernel_radius=1"},
        {"median, edges, dilate",
         "@in ! median radius=1 ! " EDGES " ! binary_dilate kernel_radius=1"},
        {"rescale, edges", "@in ! cast f32 ! rescale_intensity ! " EDGES}};
    vxg_context *context = vxg_context_new(device);
    require(context);
    vxg_context_set(context, VXG_OPTION_COMPILING, VXG_COMPILE_IN_TURN);
    printf("%-24s %8s %10s %9s | %14s %13s %6s\n", "five filters on 512^2", "us", "to queue",
           "launches", "new threshold", "compilations", "plans");
    for (size_t i = 0; i < sizeof cases / sizeof *cases; i++) {
        vxg_info info = VXG_INFO(.type = VXG_U16, .dimension = 2, .size = {512, 512});
        trial self = open_trial(context, info, cases[i][1]);
        timing again = time_updates(&self, run_all_again, MANY_RUNS);
        long launches = vxg_pipeline_count(self.pipeline, VXG_LAUNCHES);
        long compilations = vxg_context_count(context, VXG_COMPILATIONS);
        long plans = vxg_context_count(context, VXG_PLANS);
        double moved = time_updates(&self, move_threshold, MANY_RUNS).done;
        printf("%-24s %8.1f %10.1f %9ld | %14.1f %13ld %6ld\n", cases[i][0], 1e3 * again.done,
               1e3 * again.queued, launches, 1e3 * moved,
               vxg_context_count(context, VXG_COMPILATIONS) - compilations,
               vxg_context_count(context, VXG_PLANS) - plans);
        close_trial(&self);
    }
    vxg_context_free(context);
}

/* ---- Loops ---- */

enum { ITERATIONS = 1000 };

/* The text goes from `image` to `next`, and may have a `gauge` to stop by. */
static vxg_status build_loop(vxg_job *job)
{
    vxg_pipeline *inner = vxg_job_pipeline(job);
    vxg_loop *loop = vxg_job_loop(job, ITERATIONS);
    vxg_filter *image = vxg_loop_variable(loop, vxg_job_source(job, 0));
    vxg_set_name(image, "image");
    char text[256];
    snprintf(text, sizeof text, "@image ! %s", vxg_job_text(job, "text"));
    vxg_parse(inner, text);
    vxg_loop_next(loop, image, vxg_find(inner, "next"), 0);
    if (vxg_find(inner, "gauge"))
        vxg_loop_until(loop, vxg_find(inner, "gauge"), "maximum", -1);
    return vxg_graft(job, 0, vxg_loop_end(loop), 0);
}

static void time_loops(const char *device)
{
    static const vxg_parameter parameters[] = {{.name = "text", VXG_TEXT}, {0}};
    static const vxg_filter_type looping = {.struct_size = sizeof(vxg_filter_type),
                                            .name = "looping",
                                            .inputs = 1,
                                            .outputs = 1,
                                            .parameters = parameters,
                                            .generate_pipeline = build_loop};
    static const char *const cases[][2] = {
        {"blur, edges, add", "discrete_gaussian ! gradient_magnitude ! shift_scale scale=0.1 ! add "
                             "in1=@image ! clamp upper_bound=9 name=next"},
        {"five stencils",
         "discrete_gaussian ! gradient_magnitude ! median ! laplacian ! mean name=next"},
        {"rescale, edges", "rescale_intensity ! discrete_gaussian ! gradient_magnitude ! add "
                           "in1=@image ! sqrt name=next"},
        {"with a tolerance", "discrete_gaussian ! gradient_magnitude ! add in1=@image ! sqrt "
                             "name=next ! minimum_maximum name=gauge"}};
    vxg_context *context = vxg_context_new(device);
    require(context && vxg_register(&looping) == VXG_OK);
    printf("%-24s %8s %9s %20s\n", "an iteration on 512^2", "us", "launches",
           "waits in 1000 of them");
    for (size_t i = 0; i < sizeof cases / sizeof *cases; i++) {
        char text[256];
        snprintf(text, sizeof text, "@in ! looping text='%s'", cases[i][1]);
        trial self = open_trial(
            context, VXG_INFO(.type = VXG_F32, .dimension = 2, .size = {512, 512}), text);
        double time = time_updates(&self, run_all_again, FEW_RUNS).done;
        printf("%-24s %8.1f %9ld %20ld\n", cases[i][0], 1e3 * time / ITERATIONS,
               vxg_pipeline_count(self.pipeline, VXG_LAUNCHES) / ITERATIONS,
               vxg_pipeline_count(self.pipeline, VXG_WAITS));
        close_trial(&self);
    }
    vxg_context_free(context);
}

/* ---- The first call ---- */

/* What every CUDA program pays: the driver, and the primary context of the first card. */
static void start_cuda(void)
{
    void *driver = dlopen("libcuda.so.1", RTLD_LAZY), *context = NULL;
    if (!driver)
        return;
    int (*init)(unsigned) = (int (*)(unsigned))dlsym(driver, "cuInit");
    int (*retain)(void **, int) = (int (*)(void **, int))dlsym(driver, "cuDevicePrimaryCtxRetain");
    if (init && retain && init(0) == 0)
        retain(&context, 0);
}

static void time_first_call(const char *device)
{
    double start = milliseconds();
    start_cuda();
    double cuda_started = milliseconds();
    vxg_context *context = vxg_context_new(device);
    require(context);
    vxg_info info = VXG_INFO(.type = VXG_F32, .dimension = 3, .size = {64, 64, 64});
    trial self = open_trial(context, info, "@in ! " EDGES);
    require(vxg_update(self.last) == VXG_OK && vxg_image_read(vxg_output(self.last, 0), VXG_U8));
    printf("CUDA starts in %.1f ms; the first edges of 64^3 are on the host %.1f ms later\n",
           cuda_started - start, milliseconds() - cuda_started);
    close_trial(&self);
    vxg_context_free(context);
}

/* ---- From host to host ---- */

static void touch_input(const trial *self, int run)
{
    (void)run;
    vxg_image_modified(self->input);
}

static double time_host_to_host(vxg_context *context, bool locked)
{
    vxg_info info = VXG_INFO(.type = VXG_F32, .dimension = 3, .size = {512, 512, 512});
    trial self = open_trial(context, info, "@in ! " EDGES);
    self.output = vxg_image_new(vxg_output_info(self.last, 0));
    require(vxg_bind_output(self.last, 0, self.output) == VXG_OK);
    require(!locked || (vxg_image_lock(self.input, context) == VXG_OK &&
                        vxg_image_lock(self.output, context) == VXG_OK));
    double time = time_updates(&self, touch_input, FEW_RUNS).done;
    close_trial(&self);
    return time;
}

/* The bytes of an f32 volume up, and then those of a u8 volume down, with nothing between. */
static double time_bare_transfers(vxg_context *context)
{
    vxg_info info = VXG_INFO(.type = VXG_F32, .dimension = 3, .size = {512, 512, 512});
    vxg_image *up = vxg_image_new(&info);
    info.type = VXG_U8;
    vxg_image *down = vxg_image_new(&info);
    require(vxg_image_lock(up, context) == VXG_OK && vxg_image_lock(down, context) == VXG_OK);
    double times[FEW_RUNS];
    for (int run = 0; run < FEW_RUNS; run++) {
        require(vxg_image_edit(up, VXG_F32) && vxg_image_edit_device(down, context, VXG_U8));
        double start = milliseconds();
        require(vxg_image_read_device(up, context, VXG_F32) && vxg_image_read(down, VXG_U8));
        times[run] = milliseconds() - start;
    }
    vxg_image_unref(up);
    vxg_image_unref(down);
    return median(times, FEW_RUNS);
}

static void time_transfers(const char *device)
{
    vxg_context *context = vxg_context_new(device);
    require(context);
    double bare = time_bare_transfers(context);
    printf("%-36s %8.2f ms\n", "page-locked transfers alone", bare);
    for (int locked = 1; locked >= 0; locked--) {
        double time = time_host_to_host(context, locked);
        printf("edges from %-25s %8.2f ms, %.2f times that\n",
               locked ? "page-locked memory" : "pageable memory", time, time / bare);
    }
    vxg_context_free(context);
}

int main(int count, char **arguments)
{
    const char *mode = count > 1 ? arguments[1] : "", *device = count > 2 ? arguments[2] : NULL;
    if (strcmp(mode, "small") == 0) {
        time_small_images(device);
    } else if (strcmp(mode, "loop") == 0) {
        time_loops(device);
    } else if (strcmp(mode, "first") == 0) {
        time_first_call(device);
    } else if (strcmp(mode, "transfers") == 0) {
        time_transfers(device);
    } else {
        fprintf(stderr, "usage: latency small|loop|first|transfers [DEVICE]\n");
        return 2;
    }
    return 0;
}
