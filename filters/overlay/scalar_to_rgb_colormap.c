/* Shows values as colours, by ITK's maps. NaN is black, and a constant image gets the map's start.
 */
#include "family.h"

#define COLORMAPS                                                                                  \
    "red|green|blue|grey|hot|cool|spring|summer|autumn|winter|copper|jet|hsv|over_under"
enum { OVER_UNDER = 13 };

/* For x from 0 to 1, a channel is offset + slope * |x - centre|, limited to the same range. */
static const struct {
    double offset[3], slope[3], centre[3];
} MAPS[] = {
    {{0, 0, 0}, {1, 0, 0}, {0}},
    {{0, 0, 0}, {0, 1, 0}, {0}},
    {{0, 0, 0}, {0, 0, 1}, {0}},
    {{0, 0, 0}, {1, 1, 1}, {0}},
    {{-1.0 / 13, -11.0 / 13, -3.5}, {63.0 / 26, 63.0 / 26, 4.5}, {0}},
    {{0, 1, 1}, {1, -1, 0}, {0}},
    {{1, 0, 1}, {0, 1, -1}, {0}},
    {{0, 0.5, 0.4}, {1, 0.5, 0}, {0}},
    {{1, 0, 0}, {0, 1, 0}, {0}},
    {{0, 0, 1}, {0, 1, -0.5}, {0}},
    {{0, 0, 0}, {1.2, 0.8, 0.5}, {0}},
    {{1.5, 1.5, 1.5}, {-3.95, -3.95, -3.95}, {0.746, 0.492, 0.2385}},
    {{-5.0 / 6, 11.0 / 6, 11.0 / 6}, {5, -5, -5}, {0.5, 11.0 / 30, 19.0 / 30}},
    {{0, 0, 0}, {1, 1, 1}, {0}},
};

/* Halves cannot overflow. Rounding to f32 makes a level whole that round-off has left just short.
 */
#define COLOUR                                                                                     \
    "scale = high > low ? 255 / (high / 2 - low / 2) : 0;"                                         \
    "level = clamp(f32((f64(a) * 0.5 - low / 2) * scale), 0, 255);"                                \
    "colour = u8(f32(255 * offset) + f32(slope) * abs(level - f32(255 * centre)));"

static vxg_status choose_expression(vxg_job *job)
{
    vxg_job_output_info(job, 0)->kind = VXG_KIND_COLOUR;
    return vxg_job_set_expression(
        job, vxg_job_integer(job, "marks_ends") ? COLOUR
                 "real(a) <= low ? [0, 0, 255] : real(a) >= high ? [255, 0, 0] : colour"
                                                : COLOUR "colour");
}

static const vxg_filter_type colour_step = {
    .struct_size = sizeof(vxg_filter_type),
    .name = "scalar_to_rgb_colormap",
    .help = "Colours a known range of values.",
    .inputs = 1,
    .outputs = 1,
    .output_type = VXG_U8,
    .parameters = PARAMETERS(
        {"low", VXG_REAL, .initial = "0"}, {"high", VXG_REAL, .initial = "0"},
        {"offset", VXG_REAL, .flags = VXG_LIST}, {"slope", VXG_REAL, .flags = VXG_LIST},
        {"centre", VXG_REAL, .flags = VXG_LIST}, {"marks_ends", VXG_BOOLEAN, .initial = "0"}),
    .generate_output_information = choose_expression,
};

static vxg_status generate_pipeline(vxg_job *job)
{
    vxg_type type = vxg_job_input_info(job, 0)->type;
    int64_t map = vxg_job_integer(job, "colormap");
    vxg_filter *step = vxg_add_type(vxg_job_pipeline(job), &colour_step, vxg_job_source(job, 0));
    vxg_set_reals(step, "offset", 3, MAPS[map].offset);
    vxg_set_reals(step, "slope", 3, MAPS[map].slope);
    vxg_set_reals(step, "centre", 3, MAPS[map].centre);
    vxg_set_integer(step, "marks_ends", map == OVER_UNDER);
    if (vxg_job_integer(job, "use_input_image_extrema_for_scaling")) {
        vxg_filter *range =
            vxg_add(vxg_job_pipeline(job), "minimum_maximum", vxg_job_source(job, 0));
        vxg_set_measured(step, "low", range, "minimum");
        vxg_set_measured(step, "high", range, "maximum");
    } else {
        vxg_set_real(step, "low", vxg_type_is_integer(type) ? vxg_type_lowest(type) : 0);
        vxg_set_real(step, "high", vxg_type_highest(type));
    }
    return vxg_graft(job, 0, step, 0);
}

const vxg_filter_type scalar_to_rgb_colormap_filter = {
    .struct_size = sizeof(vxg_filter_type),
    .name = "scalar_to_rgb_colormap",
    .help = "Gives each value a colour from a map.",
    .inputs = 1,
    .outputs = 1,
    .output_type = VXG_U8,
    .parameters = PARAMETERS(
        {"colormap", VXG_CHOICE, 0, "grey", COLORMAPS,
         .help = "over_under is grey, with blue and red at its ends."},
        {"use_input_image_extrema_for_scaling", VXG_BOOLEAN, .initial = "1",
         .help =
             "Without it, the map spans the pixel type's range, which for floats starts at 0."}),
    .generate_pipeline = generate_pipeline,
    .example = "colormap=jet",
};
