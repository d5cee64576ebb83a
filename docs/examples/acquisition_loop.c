/* A detector delivers frames into the program's own memory. Each gives a picture for the screen,
 * also in the program's memory, and a measurement of how far it is from the empty scene.
 * Only the first frame allocates anything.
 *
 * Usage: acquisition_loop [DEVICE] */
#include <voxgraft/voxgraft.h>

#include <inttypes.h>
#include <stdio.h>
#include <stdlib.h>

enum { WIDTH = 320, HEIGHT = 240, FRAMES = 5, DARK_LEVEL = 100 };

static uint16_t detector[HEIGHT][WIDTH], empty_scene[HEIGHT][WIDTH];
static uint8_t screen[HEIGHT][WIDTH];

/* Stands in for the hardware: a square in the middle that brightens from frame to frame. */
static void expose(uint16_t pixels[HEIGHT][WIDTH], int frame)
{
    for (int y = 0; y < HEIGHT; y++)
        for (int x = 0; x < WIDTH; x++) {
            bool in_square = x / (WIDTH / 4) == 2 && y / (HEIGHT / 4) == 2;
            pixels[y][x] = DARK_LEVEL + (in_square ? 400 * frame : 0);
        }
}

static vxg_image *wrap(vxg_type type, void *pixels)
{
    vxg_info info = VXG_INFO(.type = type, .dimension = 2, .size = {WIDTH, HEIGHT});
    return vxg_image_wrap(&info, pixels, NULL, NULL);
}

static vxg_status acquire(vxg_pipeline *pipeline, vxg_image *frame, vxg_image *background,
                          vxg_image *picture)
{
    vxg_set_name(vxg_add_image(pipeline, frame), "frame");
    vxg_set_name(vxg_add_image(pipeline, background), "background");
    vxg_parse(pipeline, "@frame ! compare in1=@background name=change , "
                        "@frame ! cast f32 ! discrete_gaussian variance=2 "
                        "       ! shift_scale shift=-99 scale=0.125 ! cast u8 name=display");
    vxg_bind_output(vxg_find(pipeline, "display"), 0, picture);

    for (int number = 1; number <= FRAMES; number++) {
        expose(detector, number);
        vxg_image_modified(frame);

        vxg_start(pipeline, 0, NULL);
        /* The device is busy now, and this thread is free for anything but those buffers. */
        double rmse = 0;
        if (vxg_wait(pipeline) != VXG_OK ||
            vxg_measurement(vxg_find(pipeline, "change"), "rmse", &rmse) != VXG_OK)
            return vxg_last_status();

        printf("frame %d: rmse %g, brightness %d, %" PRId64 " allocations\n", number, rmse,
               screen[HEIGHT * 5 / 8][WIDTH * 5 / 8],
               vxg_pipeline_count(pipeline, VXG_DEVICE_ALLOCATIONS) +
                   vxg_pipeline_count(pipeline, VXG_HOST_ALLOCATIONS));
    }
    return VXG_OK;
}

int main(int argc, char **argv)
{
    expose(empty_scene, 0);
    vxg_image *frame = wrap(VXG_U16, detector);
    vxg_image *background = wrap(VXG_U16, empty_scene);
    vxg_image *picture = wrap(VXG_U8, screen);
    vxg_context *context = vxg_context_new(argc > 1 ? argv[1] : NULL);
    vxg_pipeline *pipeline = context ? vxg_pipeline_new(context) : NULL;

    bool succeeded = pipeline && acquire(pipeline, frame, background, picture) == VXG_OK;
    if (!succeeded)
        fprintf(stderr, "acquisition_loop: %s\n", vxg_last_error());
    vxg_pipeline_free(pipeline);
    vxg_context_free(context);
    vxg_image_unref(picture);
    vxg_image_unref(background);
    vxg_image_unref(frame);
    return succeeded ? EXIT_SUCCESS : EXIT_FAILURE;
}
