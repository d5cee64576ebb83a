/* Draws a head phantom, smooths it, takes its gradient, and saves a slice as a picture.
 * It updates twice, to show that the second update finds all its memory in place.
 *
 * Usage: demo [DEVICE [VOXELS_PER_AXIS]] */
#include <voxgraft/voxgraft.h>

#include <inttypes.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <time.h>

static double milliseconds(void)
{
    struct timespec now;
    timespec_get(&now, TIME_UTC);
    return 1e3 * (double)now.tv_sec + 1e-6 * (double)now.tv_nsec;
}

/* Updates, brings the result to the host, and prints what that took. */
static vxg_status update_and_report(const char *title, vxg_context *context, vxg_filter *last)
{
    static const vxg_counter columns[] = {VXG_DEVICE_ALLOCATIONS, VXG_HOST_ALLOCATIONS, VXG_UPLOADS,
                                          VXG_DOWNLOADS, VXG_LAUNCHES};
    enum { COLUMNS = sizeof columns / sizeof *columns };
    int64_t before[COLUMNS];
    for (int i = 0; i < COLUMNS; i++)
        before[i] = vxg_context_count(context, columns[i]);
    double start = milliseconds();

    if (vxg_update(last) != VXG_OK || !vxg_image_read(vxg_output(last, 0), VXG_U8))
        return vxg_last_status();

    printf("%-7s %10.1f", title, milliseconds() - start);
    for (int i = 0; i < COLUMNS; i++)
        printf(" %11" PRId64, vxg_context_count(context, columns[i]) - before[i]);
    putchar('\n');
    return VXG_OK;
}

/* Saves the x-z plane that cuts through most of the phantom's ellipsoids. */
static vxg_status save_slice(vxg_image *volume)
{
    const int64_t *size = vxg_image_info(volume)->size;
    vxg_info info = VXG_INFO(.type = VXG_U8, .dimension = 2, .size = {size[0], size[2]});
    const char *path =
        vxg_file_check_write("demo.png", &info, 0) == VXG_OK ? "demo.png" : "demo.mha";

    const uint8_t *voxels = vxg_image_read(volume, VXG_U8);
    uint8_t *pixels = malloc(vxg_info_bytes(&info));
    if (!pixels)
        return vxg_fail(VXG_ERROR_MEMORY, "no memory for the picture");
    for (int64_t y = size[1] * 3 / 8, z = 0; z < size[2]; z++)
        memcpy(pixels + (size[2] - 1 - z) * size[0], voxels + (z * size[1] + y) * size[0], size[0]);
    vxg_status status = vxg_file_write(path, &info, pixels, 0);
    free(pixels);
    if (status == VXG_OK)
        printf("\nSaved a slice as %s\n", path);
    return status;
}

static vxg_status demonstrate(vxg_context *context, vxg_pipeline *pipeline, int64_t size)
{
    vxg_filter *phantom = vxg_add(pipeline, "draw_shepp_logan", NULL);
    vxg_set_integers(phantom, "size", 3, (int64_t[]){size, size, size});
    vxg_set_real(phantom, "spacing", 256.0 / (double)size);
    vxg_filter *smooth = vxg_add(pipeline, "discrete_gaussian", phantom);
    vxg_set_real(smooth, "variance", 1);
    vxg_filter *edges = vxg_add(pipeline, "gradient_magnitude", smooth);
    vxg_filter *brighten = vxg_add(pipeline, "shift_scale", edges);
    vxg_set_real(brighten, "scale", 20000); /* enough to show the soft tissue's faint edges */
    vxg_filter *picture = vxg_add(pipeline, "cast", brighten);
    vxg_set_text(picture, "output_pixel_type", "u8");

    printf("Phantom, smoothing and gradient of %" PRId64 "^3 voxels\n", size);
    printf("Running on %s: %s\n\n", vxg_context_device(context), vxg_context_description(context));
    puts("                         allocations on the");
    puts("update          ms      device        host     uploads   downloads    launches");

    /* Any error above is remembered, and this update reports it. */
    if (update_and_report("first", context, picture) != VXG_OK)
        return vxg_last_status();
    vxg_modified(phantom);
    if (update_and_report("second", context, picture) != VXG_OK)
        return vxg_last_status();
    return save_slice(vxg_output(picture, 0));
}

int main(int argc, char **argv)
{
    vxg_context *context = vxg_context_new(argc > 1 ? argv[1] : NULL);
    vxg_pipeline *pipeline = context ? vxg_pipeline_new(context) : NULL;
    int64_t size = argc > 2 ? strtoll(argv[2], NULL, 10) : 256;

    bool succeeded = pipeline && demonstrate(context, pipeline, size) == VXG_OK;
    if (!succeeded)
        fprintf(stderr, "demo: %s\n", vxg_last_error());
    vxg_pipeline_free(pipeline);
    vxg_context_free(context);
    return succeeded ? EXIT_SUCCESS : EXIT_FAILURE;
}
