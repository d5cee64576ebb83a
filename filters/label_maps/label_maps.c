/* SimpleITK's filters of label maps. Here one is an image of labels whose background is 0. */
#include "label_maps/label_maps.h"

#include "overlay/palette.h"

#define LABEL_MAP_FILTER(NAME, ...)                                                                \
    const vxg_filter_type NAME##_filter = {.struct_size = sizeof(vxg_filter_type),                 \
                                           .name = #NAME,                                          \
                                           .outputs = 1,                                           \
                                           .types = VXG_INTEGER_TYPES,                             \
                                           __VA_ARGS__}
#define STEP(NAME, formula)                                                                        \
    const vxg_filter_type NAME = {.struct_size = sizeof(vxg_filter_type),                          \
                                  .name = #NAME,                                                   \
                                  .inputs = 1,                                                     \
                                  .outputs = 1,                                                    \
                                  .parameters =                                                    \
                                      PARAMETERS({"measured", VXG_REAL, .initial = "0"}),          \
                                  .expression = (formula)}

LABEL_MAP_FILTER(
    label_map_to_binary, .help = "Marks the voxels of all labels alike.", .inputs = 1,
    .output_type = VXG_U8,
    .parameters = PARAMETERS({"background_value", VXG_INTEGER, 0, "0", "[0, 255]",
                              .help = "What 0 becomes."},
                             {"foreground_value", VXG_INTEGER, 0, "1", "[0, 255]",
                              .help = "What the labels become. ITK's C++ default is 255."}),
    .expression = "a != 0 ? output(foreground_value) : output(background_value)");

static vxg_status build_colours(vxg_job *job)
{
    vxg_filter *colours = vxg_add(vxg_job_pipeline(job), "label_to_rgb", vxg_job_source(job, 0));
    vxg_job_forward(job, "colormap", colours, "colormap");
    return vxg_graft(job, 0, colours, 0);
}

LABEL_MAP_FILTER(label_map_to_rgb, .help = "Gives each label a colour, as label_to_rgb does.",
                 .inputs = 1, .parameters = PARAMETERS(LABEL_COLORMAP),
                 .generate_pipeline = build_colours);

static vxg_status build_overlay(vxg_job *job)
{
    return graft_overlay(job, vxg_job_source(job, 0));
}

LABEL_MAP_FILTER(label_map_overlay,
                 .help = "Tints the grey image in1 with a colour for each label of in0.",
                 .inputs = 2, .flags = VXG_MIXED_TYPES,
                 .parameters = PARAMETERS(OPACITY, LABEL_COLORMAP),
                 .generate_pipeline = build_overlay);

static STEP(count_down, "a == 0 ? a : output(pixel(measured) - a + 1)");

static vxg_status build_relabelling(vxg_job *job)
{
    vxg_filter *rising =
        vxg_add(vxg_job_pipeline(job), "relabel_component", vxg_job_source(job, 0));
    vxg_set_integer(rising, "sort_by_object_size", false);
    if (vxg_job_integer(job, "reverse_ordering"))
        return vxg_graft(job, 0, rising, 0);
    vxg_filter *falling = vxg_add_type(vxg_job_pipeline(job), &count_down, rising);
    vxg_set_measured(falling, "measured", rising, "number_of_objects");
    return vxg_graft(job, 0, falling, 0);
}

LABEL_MAP_FILTER(relabel_label_map, .help = "Numbers the labels anew from 1, without gaps.",
                 .inputs = 1,
                 .parameters = PARAMETERS({"reverse_ordering", VXG_BOOLEAN, .initial = "1",
                                           .help = "As in ITK, 1 keeps their order, and 0 starts "
                                                   "from the highest."}),
                 .generate_pipeline = build_relabelling);

STEP(raised_background, "a == 0 ? pixel_highest : a");
static STEP(merge_labels, "a == 0 ? a : pixel(measured)");

static vxg_status build_aggregate(vxg_job *job)
{
    vxg_pipeline *inner = vxg_job_pipeline(job);
    vxg_filter *labels = vxg_job_source(job, 0);
    vxg_filter *range =
        vxg_add(inner, "minimum_maximum", vxg_add_type(inner, &raised_background, labels));
    vxg_filter *merged = vxg_add_type(inner, &merge_labels, labels);
    vxg_set_measured(merged, "measured", range, "minimum");
    return vxg_graft(job, 0, merged, 0);
}

LABEL_MAP_FILTER(aggregate_label_map, .help = "Gives all objects the lowest of their labels.",
                 .inputs = 1, .generate_pipeline = build_aggregate);
