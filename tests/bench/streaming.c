/* Times a job that is larger than the device's limit, and how time and memory grow with the size.
 *
 *     streaming [SIDE [LIMIT_MB [DEVICE]]]        2048 4096 cuda; a SIDE of 0 leaves the first out
 *
 * The two images take 8 SIDE^3 bytes of page-locked memory. */
#include "timing.h"

#include <voxgraft/voxgraft.h>

#include <stdio.h>
#include <string.h>

#define JOB "discrete_gaussian variance=4 ! gradient_magnitude"

enum { RUNS = 3, MARGIN = 16, CHECKED_SLICES = 64, CHUNK_BYTES = 512 << 20 };

static void require(bool has_worked)
{
    if (!has_worked) {
        fprintf(stderr, "streaming: %s\n", vxg_last_error());
        exit(EXIT_FAILURE);
    }
}

static int64_t smaller(int64_t a, int64_t b)
{
    return a < b ? a : b;
}

static vxg_context *new_context(const char *device, int64_t limit)
{
    vxg_context *context = vxg_context_new(device);
    require(context);
    vxg_option option = strcmp(device, "cpu") ? VXG_OPTION_DEVICE_MEMORY : VXG_OPTION_MEMORY;
    require(vxg_context_set(context, option, limit) == VXG_OK);
    return context;
}

static vxg_image *new_volume(vxg_context *context, int64_t side, int64_t slices)
{
    vxg_image *image =
        vxg_image_new(&VXG_INFO(.type = VXG_F32, .dimension = 3, .size = {side, side, slices}));
    require(image && vxg_image_lock(image, context) == VXG_OK);
    return image;
}

/* A pipeline from a source named "in" to a filter named "out". */
static vxg_pipeline *new_job(vxg_context *context, const char *text, vxg_image *in, vxg_image *out)
{
    char whole[256];
    snprintf(whole, sizeof whole, "@in ! %s name=out", text);
    vxg_pipeline *job = vxg_pipeline_new(context);
    vxg_set_name(vxg_add_image(job, in), "in");
    vxg_parse(job, whole);
    require(vxg_bind_output(vxg_find(job, "out"), 0, out) == VXG_OK);
    return job;
}

static void fill_with_noise(vxg_context *context, vxg_image *image)
{
    vxg_pipeline *job = vxg_pipeline_new(context);
    vxg_filter *zeros = vxg_add(job, "constant", NULL);
    vxg_filter *noise = vxg_add(job, "additive_gaussian_noise", zeros);
    vxg_set_integers(zeros, "size", 3, vxg_image_info(image)->size);
    vxg_set_integer(noise, "seed", 1);
    vxg_bind_output(noise, 0, image);
    require(vxg_update(noise) == VXG_OK);
    vxg_pipeline_free(job);
    vxg_context_trim(context);
}

typedef struct cost {
    double milliseconds;
    int64_t peak, uploaded;
} cost;

/* From the host to the host. The first run compiles, and is not counted. */
static cost time_job(vxg_context *context, vxg_image *in, vxg_image *out, bool explains)
{
    vxg_pipeline *job = new_job(context, JOB, in, out);
    double times[RUNS + 1];
    for (int run = 0; run <= RUNS; run++) {
        vxg_image_modified(in);
        double start = milliseconds();
        require(vxg_update_all(job, 0, NULL) == VXG_OK);
        times[run] = milliseconds() - start;
    }
    bool on_host = strcmp(vxg_context_device(context), "cpu") == 0;
    cost found = {median(times + 1, RUNS),
                  vxg_pipeline_count(job, on_host ? VXG_PEAK_HOST_BYTES : VXG_PEAK_DEVICE_BYTES),
                  vxg_pipeline_count(job, VXG_UPLOADED_BYTES)};
    if (explains)
        fputs(vxg_explain(job), stdout);
    vxg_pipeline_free(job);
    vxg_context_trim(context);
    return found;
}

/* ---- The same bytes, up and down at once ---- */

/* A source with a bound output only copies. */
static void start_copy(vxg_pipeline *copier, vxg_image *from, vxg_image *to)
{
    vxg_filter *source = vxg_filter_at(copier, 0);
    vxg_set_image(source, from);
    vxg_bind_output(source, 0, to);
    require(vxg_start(copier, 0, NULL) == VXG_OK);
}

static double time_copies(vxg_context *context, vxg_image *in, vxg_image *out)
{
    int64_t side = vxg_image_info(in)->size[0];
    int64_t chunk = smaller(CHUNK_BYTES / (side * side * 4) + 1, side);
    vxg_image *memory[2], *on_card[2];
    vxg_pipeline *copiers[2];
    for (int i = 0; i < 2; i++) {
        vxg_info info = VXG_INFO(.type = VXG_F32, .dimension = 3, .size = {side, side, chunk});
        memory[i] = vxg_image_new(&info);
        void *voxels = vxg_image_edit_device(memory[i], context, VXG_F32);
        on_card[i] = vxg_image_wrap_device(context, &info, voxels, NULL, NULL);
        copiers[i] = vxg_pipeline_new(context);
        require(on_card[i] && vxg_add_image(copiers[i], NULL));
    }
    double times[RUNS];
    for (int run = 0; run < RUNS; run++) {
        double start = milliseconds();
        for (int64_t first = 0; first < side; first += chunk) {
            int64_t count = smaller(chunk, side - first);
            vxg_image *ends[] = {
                vxg_image_slices(in, first, count), vxg_image_slices(on_card[0], 0, count),
                vxg_image_slices(on_card[1], 0, count), vxg_image_slices(out, first, count)};
            start_copy(copiers[0], ends[0], ends[1]);
            start_copy(copiers[1], ends[2], ends[3]);
            require(vxg_wait(copiers[0]) == VXG_OK && vxg_wait(copiers[1]) == VXG_OK);
            for (int i = 0; i < 4; i++)
                vxg_image_unref(ends[i]);
        }
        times[run] = milliseconds() - start;
    }
    for (int i = 0; i < 2; i++) {
        vxg_pipeline_free(copiers[i]);
        vxg_image_unref(on_card[i]);
        vxg_image_unref(memory[i]);
    }
    vxg_context_trim(context);
    return median(times, RUNS);
}

/* ---- Checking ---- */

/* Against the same slices, computed in one piece from an image that holds little else. */
static bool slab_agrees(vxg_context *context, vxg_image *in, vxg_image *out, int64_t first,
                        int64_t count)
{
    vxg_info info = *vxg_image_info(in);
    int64_t slice = info.size[0] * info.size[1], start = first - smaller(first, MARGIN);
    info.size[2] = smaller(first + count + MARGIN, info.size[2]) - start;
    const float *source = vxg_image_read(in, VXG_F32), *streamed = vxg_image_read(out, VXG_F32);
    require(source && streamed);
    vxg_image *slab = vxg_image_wrap(&info, (void *)(source + start * slice), NULL, NULL);
    vxg_pipeline *job = new_job(context, JOB, slab, NULL);
    require(vxg_update_all(job, 0, NULL) == VXG_OK);
    const float *whole = vxg_image_read(vxg_output(vxg_find(job, "out"), 0), VXG_F32);
    require(whole);
    const float *wanted = whole + (first - start) * slice, *got = streamed + first * slice;
    bool agrees = wanted[slice / 2] > 0;
    for (int64_t i = 0; i < count * slice; i++)
        agrees &= got[i] == wanted[i];
    vxg_pipeline_free(job);
    vxg_image_unref(slab);
    return agrees;
}

static bool run_large(const char *device, int64_t side, int64_t limit)
{
    vxg_context *limited = new_context(device, limit);
    vxg_image *in = new_volume(limited, side, side), *out = new_volume(limited, side, side);
    fill_with_noise(limited, in);
    require(vxg_context_set(limited, VXG_OPTION_DEVICE_MEMORY, 0) == VXG_OK);
    double copies = time_copies(limited, in, out);
    require(vxg_context_set(limited, VXG_OPTION_DEVICE_MEMORY, limit) == VXG_OK);
    cost job = time_job(limited, in, out, true);

    vxg_context *unlimited = new_context(device, 0);
    int64_t count = smaller(CHECKED_SLICES, side);
    bool agrees = true;
    for (int place = 0; place <= 2; place++)
        agrees &= slab_agrees(unlimited, in, out, (side - count) * place / 2, count);
    double bytes = (double)vxg_info_bytes(vxg_image_info(in));
    printf("%lld^3 f32: %.1f ms; copying up and down at once: %.1f ms (%.1f GB/s each way); "
           "ratio %.2f\npeak %lld of %lld MB; uploaded %.2f times the image; values %s\n\n",
           (long long)side, job.milliseconds, copies, bytes / copies * 1e-6,
           job.milliseconds / copies, (long long)job.peak >> 20, (long long)limit >> 20,
           (double)job.uploaded / bytes, agrees ? "agree" : "DIFFER");
    vxg_image_unref(in);
    vxg_image_unref(out);
    vxg_context_free(unlimited);
    vxg_context_free(limited);
    return agrees && job.peak <= limit;
}

static void run_growing(const char *device)
{
    static const int64_t sides[] = {256, 348, 438, 552}, limit = 128 << 20;
    printf("%6s %7s | %-30s | under a limit of %lld MB\n", "side", "voxels", "whole",
           (long long)limit >> 20);
    vxg_context *context = new_context(device, 0);
    vxg_option option = strcmp(device, "cpu") ? VXG_OPTION_DEVICE_MEMORY : VXG_OPTION_MEMORY;
    for (const int64_t *side = sides; side < sides + sizeof sides / sizeof *sides; side++) {
        vxg_image *in = new_volume(context, *side, *side), *out = new_volume(context, *side, *side);
        fill_with_noise(context, in);
        double voxels = (double)vxg_info_samples(vxg_image_info(in));
        cost whole = time_job(context, in, out, false);
        vxg_context_set(context, option, limit);
        cost cut = time_job(context, in, out, false);
        vxg_context_set(context, option, 0);
        printf("%6lld %6.1fx | %6.3f ns, %5.2f bytes a voxel | %6.3f ns a voxel, %3lld MB\n",
               (long long)*side, voxels / (256.0 * 256 * 256), whole.milliseconds * 1e6 / voxels,
               (double)whole.peak / voxels, cut.milliseconds * 1e6 / voxels,
               (long long)cut.peak >> 20);
        vxg_image_unref(in);
        vxg_image_unref(out);
    }
    vxg_context_free(context);
}

int main(int count, char **words)
{
    int64_t side = count > 1 ? strtoll(words[1], NULL, 10) : 2048;
    int64_t limit = (count > 2 ? strtoll(words[2], NULL, 10) : 4096) * (1 << 20);
    const char *device = count > 3 ? words[3] : "cuda";
    bool passes = side == 0 || run_large(device, side, limit);
    run_growing(device);
    return passes ? EXIT_SUCCESS : EXIT_FAILURE;
}
