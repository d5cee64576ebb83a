/* Shows labels as colours, alone or over a grey image. As in ITK, an overlay has the image's pixel
 * type, full intensity is that type's highest value, and integers are truncated. */
#include "overlay/palette.h"
#include "pixel_values.h"

#include <stdlib.h>
#include <voxgraft/body.h>

/* clang-format off */
VXG_SHARED_SOURCE(colour_choice,
/* Most labels need no division, and a narrow one is much faster than a wide one. */
VXG_INLINE uint64_t colour_of(uint64_t label, uint32_t colours)
{
    return label < colours ? label : label >> 32 ? label % colours : (uint32_t)label % colours;
});
/* clang-format on */

/* `tints` has the red, green and blue of each colour, already multiplied by the opacity. */
VXG_BODY(tint,
         (const double *tints, int tints_count, double opacity, int64_t background_value,
          bool has_background),
         {
             const uint64_t label = IN_INTEGER(1);
             if (has_background && label == (uint64_t)background_value) {
                 for (int channel = 0; channel < 3; channel++)
                     OUT(0, channel, IN(0));
                 return;
             }
             const uint64_t colour = colour_of(label, tints_count / 3);
             const double grey = (1 - opacity) * IN(0);
             for (int channel = 0; channel < 3; channel++)
                 OUT(0, channel, tints[3 * colour + channel] + grey);
         });

/* Each of the `colours` has red in its lowest byte. */
VXG_BODY(paint,
         (const int64_t *colours, int colours_count, int64_t background_value, bool has_background),
         {
             const uint64_t label = IN_INTEGER(0);
             const uint32_t colour = colours[colour_of(label, colours_count)];
             const uint32_t shown =
                 has_background && label == (uint64_t)background_value ? 0 : colour;
             for (int channel = 0; channel < 3; channel++)
                 OUT_INTEGER(0, channel, shown >> 8 * channel & 255);
         });

VXG_BODY_F32(paint_byte, (const int64_t *colours), {
    const uint32_t colour = colours[IN_INTEGER(0) & 255];
    for (int channel = 0; channel < 3; channel++)
        OUT_INTEGER(0, channel, colour >> 8 * channel & 255);
});

static const uint32_t USUAL_COLOURS[] = {
    0xff0000, 0x00cd00, 0x0000ff, 0x00ffff, 0xff00ff, 0xff7f00, 0x006400, 0x8a2be2,
    0x8b2323, 0x000080, 0x8b8b00, 0xff3e96, 0x8b4c39, 0x00868b, 0xcd6839, 0xbf3eff,
    0x008b45, 0xc71585, 0xcd3700, 0x20b2aa, 0x6a5acd, 0xff1493, 0x458b74, 0x4876ff,
    0xcd4f39, 0x0000cd, 0x8b2252, 0x8b008b, 0xee82ee, 0x8b0000};

/* Where there are few labels, each gets an entry of its own. */
static void list_colours(vxg_job *job, const double *colours, int count)
{
    const vxg_info *labels = vxg_job_input_info(job, 0);
    if (vxg_job_inputs(job) > 1 || labels->type != VXG_U8 || labels->dimension < 2 ||
        labels->dimension > 3) {
        vxg_job_set_argument(job, "colours", count, colours);
        return;
    }
    double listed[UINT8_MAX + 1], background = vxg_job_real(job, "background_value");
    for (int label = 0; label <= UINT8_MAX; label++)
        listed[label] = label == background ? 0 : colours[label % count];
    vxg_job_set_argument(job, "colours", UINT8_MAX + 1, listed);
    vxg_job_traversal(job)->body = &paint_byte;
}

static vxg_status make_tints(vxg_job *job, vxg_type type, double opacity)
{
    int given = vxg_job_count(job, "colormap");
    int count = given ? given : (int)(3 * sizeof USUAL_COLOURS / sizeof *USUAL_COLOURS);
    if (count % 3 != 0)
        return vxg_fail(VXG_ERROR_ARGUMENT, "colormap has %d value%s, but a colour takes 3", count,
                        plural(count));
    double *tints = calloc((size_t)count, sizeof *tints);
    if (!tints)
        return vxg_fail(VXG_ERROR_MEMORY, "out of host memory");
    if (given)
        vxg_job_reals(job, "colormap", given, tints);
    for (int i = 0; i < count; i++) {
        double level = given ? tints[i] : USUAL_COLOURS[i / 3] >> (16 - i % 3 * 8) & UINT8_MAX;
        double intensity = level / UINT8_MAX * vxg_type_highest(type);
        tints[i] = opacity * (vxg_type_is_integer(type) ? trunc(intensity) : intensity);
    }
    vxg_job_set_argument(job, "tints", count, tints);
    for (int i = 0; i < count; i += 3)
        tints[i / 3] = tints[i] + 256 * (tints[i + 1] + 256 * tints[i + 2]);
    list_colours(job, tints, count / 3);
    free(tints);
    return vxg_job_status(job);
}

static vxg_status generate_output_information(vxg_job *job)
{
    vxg_type labels = vxg_job_input_info(job, 1)->type;
    if (!vxg_type_is_integer(labels))
        return vxg_fail(VXG_ERROR_MISMATCH, "the labels in in1 must be integers, not %s",
                        vxg_type_name(labels));
    vxg_job_output_info(job, 0)->kind = VXG_KIND_COLOUR;
    vxg_job_set_value(job, "has_background",
                      is_held(vxg_job_real(job, "background_value"), labels));
    return make_tints(job, vxg_job_input_info(job, 0)->type, vxg_job_real(job, "opacity"));
}

const vxg_filter_type label_overlay_filter = {
    .struct_size = sizeof(vxg_filter_type),
    .name = "label_overlay",
    .help = "Tints a grey image with a colour for each label of in1. For a picture, give it u8.",
    .inputs = 2,
    .outputs = 1,
    .flags = VXG_MIXED_TYPES,
    .parameters = PARAMETERS(
        OPACITY,
        {"background_value", VXG_REAL, 0, "0", ANY_NUMBER, .help = "The label that stays grey."},
        LABEL_COLORMAP),
    .generate_output_information = generate_output_information,
    .traversal = VXG_TRAVERSAL(&tint, .source = colour_choice, .components = 3, .real = VXG_F64),
    .example = "opacity=0.3 background_value=7",
};

vxg_status graft_overlay(vxg_job *job, vxg_filter *labels)
{
    vxg_filter *overlay = vxg_add(vxg_job_pipeline(job), "label_overlay", vxg_job_source(job, 1));
    vxg_connect(overlay, 1, labels, 0);
    vxg_job_forward(job, "opacity", overlay, "opacity");
    vxg_job_forward(job, "colormap", overlay, "colormap");
    return vxg_graft(job, 0, overlay, 0);
}

static vxg_status describe_colours(vxg_job *job)
{
    vxg_job_output_info(job, 0)->kind = VXG_KIND_COLOUR;
    vxg_job_set_value(
        job, "has_background",
        is_held(vxg_job_real(job, "background_value"), vxg_job_input_info(job, 0)->type));
    return make_tints(job, VXG_U8, 1);
}

const vxg_filter_type label_to_rgb_filter = {
    .struct_size = sizeof(vxg_filter_type),
    .name = "label_to_rgb",
    .help = "Gives each label a colour, on black.",
    .inputs = 1,
    .outputs = 1,
    .types = VXG_INTEGER_TYPES,
    .output_type = VXG_U8,
    .parameters = PARAMETERS(
        {"background_value", VXG_REAL, 0, "0", ANY_NUMBER, .help = "The label that is black."},
        LABEL_COLORMAP),
    .generate_output_information = describe_colours,
    .traversal = VXG_TRAVERSAL(&paint, .source = colour_choice, .components = 3, .real = VXG_F32),
};
