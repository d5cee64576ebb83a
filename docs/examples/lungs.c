/* From a chest CT to a mask of the lungs, their volume and a picture. docs/segmenting.md explains
 * the steps. The CT goes to the device once, and only the results come back.
 *
 * Usage: lungs CT MASK PICTURE [DEVICE] */
#include <voxgraft/voxgraft.h>

#include <inttypes.h>
#include <stdio.h>
#include <stdlib.h>

/* Air, and the image's front and back with an edge that joins them. */
static const char AIR[] = "a < -400 || index[1] == 0 || index[1] == size[1] - 1"
                          " || index[0] + index[2] == 0";

static vxg_filter *add_lungs(vxg_pipeline *pipeline, vxg_filter *ct)
{
    vxg_filter *air = vxg_add(pipeline, "expression", ct);
    vxg_set_text(air, "formula", AIR);
    vxg_set_integer(air, "output_pixel_type", VXG_U8);

    /* Label 1 holds the first voxel, so it is the air around the body. */
    vxg_filter *inside =
        vxg_add(pipeline, "threshold", vxg_add(pipeline, "connected_component", air));
    vxg_set_real(inside, "lower", 2);
    vxg_set_real(inside, "upper", UINT32_MAX);

    vxg_filter *by_size = vxg_add(pipeline, "relabel_component", inside);
    vxg_filter *largest = vxg_add(pipeline, "binary_threshold", by_size);
    vxg_set_real(largest, "lower_threshold", 1);
    vxg_set_real(largest, "upper_threshold", 1);

    vxg_filter *closed = vxg_add(pipeline, "binary_morphological_closing", largest);
    vxg_set_integer(closed, "kernel_radius", 2);
    return vxg_add(pipeline, "binary_fillhole", closed);
}

static vxg_filter *add_overlay(vxg_pipeline *pipeline, vxg_filter *ct, vxg_filter *lungs)
{
    vxg_filter *window = vxg_add(pipeline, "intensity_windowing", ct);
    vxg_set_real(window, "window_minimum", -1000);
    vxg_set_real(window, "window_maximum", 400);
    vxg_filter *grey = vxg_add(pipeline, "cast", window);
    vxg_set_integer(grey, "output_pixel_type", VXG_U8);

    vxg_filter *overlay = vxg_add(pipeline, "label_overlay", grey);
    vxg_connect(overlay, 1, lungs, 0);
    vxg_set_real(overlay, "opacity", 0.3);

    /* A factor above the size leaves the middle slice. */
    vxg_filter *slice = vxg_add(pipeline, "shrink", overlay);
    vxg_set_integers(slice, "shrink_factors", 3, (int64_t[]){1, 9999, 1});
    vxg_filter *upright = vxg_add(pipeline, "permute_axes", slice);
    vxg_set_integers(upright, "order", 3, (int64_t[]){0, 2, 1});
    return upright;
}

static vxg_status print_volume(vxg_filter *table)
{
    const vxg_column *labels = vxg_column_find(table, "label", VXG_I64);
    const vxg_column *volumes = vxg_column_find(table, "volume", VXG_F64);
    if (!labels || !volumes)
        return vxg_last_status();
    double cubic_millimetres = 0;
    for (int64_t row = 0; row < labels->rows; row++)
        if (((const int64_t *)labels->values)[row] == 1)
            cubic_millimetres = ((const double *)volumes->values)[row];
    printf("%.0f ml\n", cubic_millimetres / 1000);
    return VXG_OK;
}

static vxg_status segment(vxg_pipeline *pipeline, const char *ct_path, const char *mask_path,
                          const char *picture_path)
{
    vxg_filter *ct = vxg_add(pipeline, "read", NULL);
    vxg_set_text(ct, "path", ct_path);
    vxg_filter *lungs = add_lungs(pipeline, ct);
    vxg_filter *table = vxg_add(pipeline, "label_statistics", lungs);
    vxg_set_text(vxg_add(pipeline, "write", lungs), "path", mask_path);
    vxg_set_text(vxg_add(pipeline, "preview", add_overlay(pipeline, ct, lungs)), "path",
                 picture_path);

    /* One update serves all three ends, which share the work. */
    if (vxg_update_all(pipeline, 0, NULL) != VXG_OK || print_volume(table) != VXG_OK)
        return vxg_last_status();
    printf("uploads: %" PRId64 " (%" PRId64 " bytes), downloads: %" PRId64 " (%" PRId64 " bytes)\n",
           vxg_pipeline_count(pipeline, VXG_UPLOADS),
           vxg_pipeline_count(pipeline, VXG_UPLOADED_BYTES),
           vxg_pipeline_count(pipeline, VXG_DOWNLOADS),
           vxg_pipeline_count(pipeline, VXG_DOWNLOADED_BYTES));
    return VXG_OK;
}

int main(int argc, char **argv)
{
    if (argc != 4 && argc != 5) {
        fprintf(stderr, "usage: lungs CT MASK PICTURE [DEVICE]\n");
        return 2;
    }
    vxg_context *context = vxg_context_new(argc == 5 ? argv[4] : NULL);
    vxg_pipeline *pipeline = context ? vxg_pipeline_new(context) : NULL;
    bool succeeded = pipeline && segment(pipeline, argv[1], argv[2], argv[3]) == VXG_OK;
    if (!succeeded)
        fprintf(stderr, "lungs: %s\n", vxg_last_error());
    vxg_pipeline_free(pipeline);
    vxg_context_free(context);
    return succeeded ? EXIT_SUCCESS : EXIT_FAILURE;
}
