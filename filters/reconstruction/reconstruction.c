/* Grey reconstructions. Each lets water stand in an image, and they differ in where it can leave.
 * Those that cut peaks do the same upside down. NaN ranks above all numbers. */
#include "labels/connectivity.h"
#include "pixel_values.h"
#include "reconstruction/drainage.h"

static void describe_depth(vxg_job *job, vxg_type type, drainage *state)
{
    state->last_key = last_key(type, &state->code);
    if (vxg_type_is_integer(type))
        vxg_job_samples(job, "height", VXG_U64, 1, &state->steps);
    else
        state->depth = vxg_job_real(job, "height");
    if (type == VXG_F32)
        state->depth = (float)state->depth;
}

/* In voxels: the least that an area may have and stay. */
static uint32_t least_area(vxg_job *job)
{
    const vxg_info *info = vxg_job_input_info(job, 0);
    double volume = 1;
    for (int axis = 0; axis < info->dimension && vxg_job_integer(job, "use_image_spacing"); axis++)
        volume *= info->spacing[axis];
    double voxels = ceil(vxg_job_real(job, "lambda") / volume);
    return (uint32_t)fmin(fmax(voxels, 1), (double)vxg_info_samples(info));
}

static vxg_status reconstruct(vxg_job *job, vxg_order order, outlet_kind outlets)
{
    vxg_type type = vxg_job_input_info(job, 0)->type;
    key_code code = code_of(type, order);
    const vxg_view *markers =
        outlets == AT_LEVELS ? load_keys(job, vxg_job_input(job, 0, type), code) : NULL;
    const vxg_view *keys = load_keys(job, vxg_job_input(job, outlets == AT_LEVELS, type), code);
    drainage_work work;
    ENSURE(drainage_open(&work, job, keys, code, vxg_job_integer(job, "fully_connected")));
    work.state.outlets = outlets;
    work.state.markers = markers ? markers->read : NULL;
    work.state.seeds[0] = outlets == AT_SEED ? (uint32_t)seed_offset(job, "seed") : 0;
    work.state.area = outlets == NO_OUTLETS ? least_area(job) : 0;
    if (outlets == AT_DEPTH)
        describe_depth(job, type, &work.state);
    ENSURE(drain(&work));
    ENSURE(drainage_give(&work, GIVE_LEVELS, keys));
    return store_keys(job, keys, code, vxg_job_output(job, 0, type));
}

static vxg_status check_size_and_seed(vxg_job *job)
{
    ENSURE(check_relief_size(job));
    return check_seed(job, "seed");
}

#define RECONSTRUCTION(filter, order, outlets, check, ...)                                         \
    static vxg_status filter(vxg_job *job)                                                         \
    {                                                                                              \
        return reconstruct(job, order, outlets);                                                   \
    }                                                                                              \
    const vxg_filter_type filter##_filter = {.struct_size = sizeof(vxg_filter_type),               \
                                             .name = #filter,                                      \
                                             .inputs = (outlets) == AT_LEVELS ? 2 : 1,             \
                                             .outputs = 1,                                         \
                                             .flags = VXG_FUSES,                                   \
                                             .generate_output_information = (check),               \
                                             .generate_data = (filter),                            \
                                             .gpu_generate_data = (filter),                        \
                                             __VA_ARGS__}

#define USE_INTERNAL_COPY                                                                          \
    {                                                                                              \
        "use_internal_copy", VXG_BOOLEAN, 0, "1", .help = "Has no effect; ITK has it for speed."   \
    }
#define LAMBDA                                                                                     \
    {                                                                                              \
        "lambda", VXG_REAL, 0, "0", ANY_NUMBER, .help = "The least area or volume that stays."     \
    }

RECONSTRUCTION(reconstruction_by_dilation, VXG_FALLING, AT_LEVELS, check_relief_size,
               .help = "Dilates the marker in0 under the mask in1 until nothing changes.",
               .parameters = PARAMETERS(FULLY_CONNECTED, USE_INTERNAL_COPY),
               .example = "in1=@mask , @in0 ! grayscale_dilate name=mask");

RECONSTRUCTION(reconstruction_by_erosion, VXG_RISING, AT_LEVELS, check_relief_size,
               .help = "Erodes the marker in0 over the mask in1 until nothing changes.",
               .parameters = PARAMETERS(FULLY_CONNECTED, USE_INTERNAL_COPY),
               .example = "in1=@mask , @in0 ! grayscale_erode name=mask");

RECONSTRUCTION(grayscale_grind_peak, VXG_FALLING, AT_BORDER, check_relief_size,
               .help = "Cuts off the peaks that are not connected to the image's border.",
               .parameters = PARAMETERS(FULLY_CONNECTED));

RECONSTRUCTION(grayscale_fillhole, VXG_RISING, AT_BORDER, check_relief_size,
               .help = "Fills the hollows that are not connected to the image's border.",
               .parameters = PARAMETERS(FULLY_CONNECTED));

RECONSTRUCTION(grayscale_connected_opening, VXG_FALLING, AT_SEED, check_size_and_seed,
               .help = "Keeps the bright object at a seed, and cuts off all other peaks.",
               .parameters = PARAMETERS(SEED("seed"), FULLY_CONNECTED));

RECONSTRUCTION(grayscale_connected_closing, VXG_RISING, AT_SEED, check_size_and_seed,
               .help = "Keeps the dark object at a seed, and fills all other hollows.",
               .parameters = PARAMETERS(SEED("seed"), FULLY_CONNECTED));

RECONSTRUCTION(h_maxima, VXG_FALLING, AT_DEPTH, check_relief_size,
               .help = "Lowers each peak by a height, which removes those that are no higher.",
               .parameters = PARAMETERS(HEIGHT, FULLY_CONNECTED), .example = "height=20");

RECONSTRUCTION(h_minima, VXG_RISING, AT_DEPTH, check_relief_size,
               .help = "Raises each hollow by a height, which removes those that are no deeper.",
               .parameters = PARAMETERS(HEIGHT, FULLY_CONNECTED), .example = "height=20");

RECONSTRUCTION(area_opening, VXG_FALLING, NO_OUTLETS, check_relief_size,
               .help = "Lowers each peak until its top covers a given area.",
               .parameters = PARAMETERS(LAMBDA, USE_IMAGE_SPACING, FULLY_CONNECTED),
               .example = "lambda=12");

RECONSTRUCTION(area_closing, VXG_RISING, NO_OUTLETS, check_relief_size,
               .help = "Raises each hollow until its floor covers a given area.",
               .parameters = PARAMETERS(LAMBDA, USE_IMAGE_SPACING, FULLY_CONNECTED),
               .example = "lambda=12");
