/* A regional minimum is a connected set of equal voxels whose neighbours are all higher. So it is
 * where water stands if it can leave anywhere just above the ground. */
#include "reconstruction/extrema.h"

#include "labels/connectivity.h"
#include "pixel_values.h"
#include "reconstruction/drainage.h"

#define MEASURES_FLAT .measurements = ((const char *const[]){"flat", NULL})

static vxg_status mark_extrema(vxg_job *job)
{
    vxg_type type = vxg_job_input_info(job, 0)->type;
    key_code code = code_of(type, vxg_job_integer(job, "of_maxima") ? VXG_FALLING : VXG_RISING);
    const vxg_view *keys = load_keys(job, vxg_job_input(job, 0, type), code);
    const vxg_view *flat = vxg_job_measurements(job);
    drainage_work work;
    ENSURE(drainage_open(&work, job, keys, code, vxg_job_integer(job, "fully_connected")));
    work.state.outlets = AT_DEPTH;
    work.state.steps = 1;
    work.state.last_key = code.all;
    work.state.is_flat_minimum = (int)vxg_job_integer(job, "is_flat_extreme");
    work.state.measurement = flat->write;
    ENSURE(drain(&work));
    drainage_run(&work, GIVE_FLATNESS, 1);
    ENSURE(drainage_give(&work, GIVE_MINIMA, keys));
    return store_keys(job, keys, code_of(VXG_U8, VXG_RISING), vxg_job_output(job, 0, VXG_U8));
}

static const vxg_filter_type extrema_mask = {
    .struct_size = sizeof(vxg_filter_type),
    .name = "extrema_mask",
    .help = "Marks the regional minima or maxima.",
    .inputs = 1,
    .outputs = 1,
    .flags = VXG_FUSES,
    .output_type = VXG_U8,
    .parameters = PARAMETERS(FULLY_CONNECTED, {"of_maxima", VXG_BOOLEAN, .initial = "0"},
                             {"is_flat_extreme", VXG_BOOLEAN, .initial = "1"}),
    MEASURES_FLAT,
    .generate_output_information = check_relief_size,
    .generate_data = mark_extrema,
    .gpu_generate_data = mark_extrema,
};

vxg_filter *add_extrema(vxg_job *job, vxg_filter *input, bool of_maxima, bool is_flat_extreme)
{
    vxg_filter *mask = vxg_add_type(vxg_job_pipeline(job), &extrema_mask, input);
    vxg_job_forward(job, "fully_connected", mask, "fully_connected");
    vxg_set_integer(mask, "of_maxima", of_maxima);
    vxg_set_integer(mask, "is_flat_extreme", is_flat_extreme);
    return mask;
}

/* ---- As a mask ---- */

#define MASK_VALUES                                                                                \
    {"foreground_value", VXG_REAL, 0, "1", ANY_NUMBER, .help = "What these voxels become."},       \
    {                                                                                              \
        "background_value", VXG_REAL, 0, "0", ANY_NUMBER, .help = "What the others become."        \
    }

static const vxg_filter_type paint_extrema = {
    .struct_size = sizeof(vxg_filter_type),
    .name = "paint_extrema",
    .help = "Gives a mask its two values.",
    .inputs = 1,
    .outputs = 1,
    .output_type = VXG_U32,
    .parameters = PARAMETERS(MASK_VALUES),
    .expression = "a != 0 ? output(foreground_value) : output(background_value)",
};

static vxg_status check_mask_values(vxg_job *job)
{
    ENSURE(check_fill_value(job, "foreground_value", VXG_U32));
    return check_fill_value(job, "background_value", VXG_U32);
}

static vxg_status paint(vxg_job *job, bool of_maxima, const char *flat_parameter)
{
    vxg_filter *mask =
        add_extrema(job, vxg_job_source(job, 0), of_maxima, vxg_job_integer(job, flat_parameter));
    vxg_filter *painted = vxg_add_type(vxg_job_pipeline(job), &paint_extrema, mask);
    vxg_job_forward(job, "foreground_value", painted, "foreground_value");
    vxg_job_forward(job, "background_value", painted, "background_value");
    return vxg_graft(job, 0, painted, 0);
}

static vxg_status regional_maxima(vxg_job *job)
{
    return paint(job, true, "flat_is_maxima");
}

static vxg_status regional_minima(vxg_job *job)
{
    return paint(job, false, "flat_is_minima");
}

#define EXTREMA(hook)                                                                              \
    .struct_size = sizeof(vxg_filter_type), .name = #hook, .inputs = 1, .outputs = 1,              \
    .generate_pipeline = (hook)

const vxg_filter_type regional_maxima_filter = {
    EXTREMA(regional_maxima),
    .help = "Marks the voxels and plateaus whose neighbours are all lower.",
    .output_type = VXG_U32,
    .parameters = PARAMETERS(
        FULLY_CONNECTED, MASK_VALUES,
        {"flat_is_maxima", VXG_BOOLEAN, 0, "1", .help = "Counts a constant image as a maximum."}),
    .generate_output_information = check_mask_values,
};

const vxg_filter_type regional_minima_filter = {
    EXTREMA(regional_minima),
    .help = "Marks the voxels and plateaus whose neighbours are all higher.",
    .output_type = VXG_U32,
    .parameters = PARAMETERS(
        FULLY_CONNECTED, MASK_VALUES,
        {"flat_is_minima", VXG_BOOLEAN, 0, "1", .help = "Counts a constant image as a minimum."}),
    .generate_output_information = check_mask_values,
};

/* ---- With their values ---- */

static const vxg_filter_type keep_extrema = {
    .struct_size = sizeof(vxg_filter_type),
    .name = "keep_extrema",
    .help = "Keeps the voxels under a mask, and gives the others an end of the type's range.",
    .inputs = 2,
    .outputs = 1,
    .flags = VXG_MIXED_TYPES,
    .parameters = PARAMETERS({"of_maxima", VXG_BOOLEAN, .initial = "0"}),
    .expression = "b != 0 ? a : of_maxima ? pixel(pixel_lowest) : pixel(pixel_highest)",
};

static vxg_status keep(vxg_job *job, bool of_maxima)
{
    vxg_filter *input = vxg_job_source(job, 0), *mask = add_extrema(job, input, of_maxima, true);
    vxg_filter *kept = vxg_add_type(vxg_job_pipeline(job), &keep_extrema, input);
    vxg_connect(kept, 1, mask, 0);
    vxg_set_integer(kept, "of_maxima", of_maxima);
    return vxg_graft(job, 0, kept, 0);
}

static vxg_status valued_regional_maxima(vxg_job *job)
{
    return keep(job, true);
}

static vxg_status valued_regional_minima(vxg_job *job)
{
    return keep(job, false);
}

const vxg_filter_type valued_regional_maxima_filter = {
    EXTREMA(valued_regional_maxima),
    .help = "Keeps the regional maxima, and gives all other voxels the type's lowest value.",
    .parameters = PARAMETERS(FULLY_CONNECTED),
    MEASURES_FLAT,
};

const vxg_filter_type valued_regional_minima_filter = {
    EXTREMA(valued_regional_minima),
    .help = "Keeps the regional minima, and gives all other voxels the type's highest value.",
    .parameters = PARAMETERS(FULLY_CONNECTED),
    MEASURES_FLAT,
};
