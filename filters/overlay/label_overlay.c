/* Shows labels as colours over a grey image. As in ITK, the result has the image's pixel type, full
 * intensity is that type's highest value, and integers are truncated. */
#include "pixel_values.h"

#include "kernels/overlay/label_overlay.cu.h"

#include <math.h>
#include <stdlib.h>

#include "kernels/overlay/label_overlay.h"

enum { VOXELS_IN_A_TASK = 2048, VOXELS_IN_A_THREAD = 4 };

static const uint32_t USUAL_COLOURS[] = {
    0xff0000, 0x00cd00, 0x0000ff, 0x00ffff, 0xff00ff, 0xff7f00, 0x006400, 0x8a2be2,
    0x8b2323, 0x000080, 0x8b8b00, 0xff3e96, 0x8b4c39, 0x00868b, 0xcd6839, 0xbf3eff,
    0x008b45, 0xc71585, 0xcd3700, 0x20b2aa, 0x6a5acd, 0xff1493, 0x458b74, 0x4876ff,
    0xcd4f39, 0x0000cd, 0x8b2252, 0x8b008b, 0xee82ee, 0x8b0000};

typedef struct tinting {
    const vxg_view *image, *labels, *out, *tints;
    overlay how;
} tinting;

static vxg_status generate_output_information(vxg_job *job)
{
    vxg_type labels = vxg_job_input_info(job, 1)->type;
    if (!vxg_type_is_integer(labels))
        return vxg_fail(VXG_ERROR_MISMATCH, "the labels in in1 must be integers, not %s",
                        vxg_type_name(labels));
    int count = vxg_job_count(job, "colormap");
    if (count % 3 != 0)
        return vxg_fail(VXG_ERROR_ARGUMENT, "colormap has %d value%s, but a colour takes 3", count,
                        plural(count));
    vxg_job_output_info(job, 0)->components = 3;
    vxg_job_output_info(job, 0)->kind = VXG_KIND_COLOUR;
    return VXG_OK;
}

static vxg_status request_the_piece(vxg_job *job)
{
    vxg_job_request_around(job, 0, NULL);
    return vxg_job_request_around(job, 1, NULL);
}

static vxg_status make_tints(vxg_job *job, tinting *self)
{
    int given = vxg_job_count(job, "colormap");
    int count = given ? given : (int)(3 * sizeof USUAL_COLOURS / sizeof *USUAL_COLOURS);
    double *tints = calloc((size_t)count, sizeof *tints), opacity = vxg_job_real(job, "opacity");
    if (!tints)
        return vxg_fail(VXG_ERROR_MEMORY, "out of host memory");
    if (given)
        vxg_job_reals(job, "colormap", given, tints);
    for (int i = 0; i < count; i++) {
        double level = given ? tints[i] : USUAL_COLOURS[i / 3] >> (16 - i % 3 * 8) & UINT8_MAX;
        double intensity = level / UINT8_MAX * vxg_type_highest(self->out->type);
        tints[i] = opacity * (vxg_type_is_integer(self->out->type) ? trunc(intensity) : intensity);
    }
    self->tints = vxg_job_table(job, VXG_F64, count, VXG_F64, tints);
    self->how.colours = count / 3;
    self->how.transparency = 1 - opacity;
    free(tints);
    return vxg_job_status(job);
}

static vxg_status prepare(vxg_job *job, tinting *self)
{
    *self = (tinting){vxg_job_input(job, 0, VXG_ANY_TYPE), vxg_job_input(job, 1, VXG_ANY_TYPE),
                      .out = vxg_job_output(job, 0, VXG_ANY_TYPE)};
    if (!self->image || !self->labels || !self->out)
        return vxg_job_status(job);
    bool is_signed = vxg_type_lowest(self->labels->type) < 0;
    vxg_job_samples(job, "background_value", is_signed ? VXG_I64 : VXG_U64, 1,
                    &self->how.background);
    self->how.has_background = is_held(vxg_job_real(job, "background_value"), self->labels->type);
    return make_tints(job, self);
}

typedef struct strip {
    double greys[VOXELS_IN_A_TASK], colours[3 * VOXELS_IN_A_TASK];
    uint64_t labels[VOXELS_IN_A_TASK];
} strip;

static void tint_strip(void *data, int64_t task, void *scratch)
{
    const tinting *self = data;
    const overlay how = self->how;
    strip *own = scratch;
    int64_t first = task * VOXELS_IN_A_TASK;
    int64_t count = smaller(VOXELS_IN_A_TASK, self->image->samples - first);
    vxg_load(self->image, first, count, VXG_F64, own->greys);
    vxg_load(self->labels, first, count, VXG_U64, own->labels);
    for (int64_t i = 0; i < count; i++)
        tint_voxel(&how, self->tints->read, own->greys[i], own->labels[i], own->colours + 3 * i);
    vxg_store(self->out, 3 * first, 3 * count, VXG_F64, own->colours);
}

static vxg_status generate_data(vxg_job *job)
{
    tinting self;
    vxg_status status = prepare(job, &self);
    if (status != VXG_OK || !self.image)
        return status;
    return vxg_job_parallel(job, parts(self.image->samples, VOXELS_IN_A_TASK), sizeof(strip),
                            tint_strip, &self);
}

static vxg_status gpu_generate_data(vxg_job *job)
{
    tinting self;
    vxg_status status = prepare(job, &self);
    if (status != VXG_OK || !self.image)
        return status;
    vxg_kernel *kernel = vxg_job_kernel(job, label_overlay_cu, "overlay_labels");
    vxg_define(kernel, "VOXELS", VOXELS_IN_A_THREAD);
    vxg_pass_input(kernel, self.image);
    vxg_pass_input(kernel, self.labels);
    vxg_pass_output(kernel, self.out);
    vxg_pass_view(kernel, self.tints);
    vxg_pass_struct(kernel, &self.how, sizeof self.how);
    vxg_pass_integer(kernel, self.image->samples);
    return vxg_launch_over(kernel, parts(self.image->samples, VOXELS_IN_A_THREAD));
}

const vxg_filter_type label_overlay_filter = {
    .struct_size = sizeof(vxg_filter_type),
    .name = "label_overlay",
    .help = "Tints a grey image with a colour for each label of in1. For a picture, give it u8.",
    .inputs = 2,
    .outputs = 1,
    .flags = VXG_MIXED_TYPES | VXG_FUSES | VXG_REPEATABLE,
    .parameters = PARAMETERS(
        {"opacity", VXG_REAL, 0, "0.5", "[0, 1]", .help = "The colour's share of a voxel."},
        {"background_value", VXG_REAL, 0, "0", ANY_NUMBER, .help = "The label that stays grey."},
        {"colormap", VXG_INTEGER, VXG_LIST | VXG_OPTIONAL, NULL, "[0, 255]",
         .help = "The red, green and blue of labels 0, 1 and so on, which repeat; by default "
                 "ITK's 30 colours."}),
    .generate_output_information = generate_output_information,
    .generate_input_requested_region = request_the_piece,
    .generate_data = generate_data,
    .gpu_generate_data = gpu_generate_data,
    .example = "opacity=0.3 background_value=7",
};
