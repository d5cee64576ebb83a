/* Dilation, erosion, opening and closing with flat elements. Beyond the border lies the type's
 * lowest finite value for a dilation, and its highest for an erosion.
 *
 * The binary filters do the same to a mask of the foreground, and paint the result into their
 * input. Masking and painting fuse into the steps between them. The smallest elements take a census
 * instead, as the edge voxel that repeats there changes no dilation or erosion. */
#include "dilation.h"
#include "foreground.h"
#include "rank/census.h"

#include <inttypes.h>

#define BACKGROUND_VALUE(note)                                                                     \
    {                                                                                              \
        "background_value", VXG_REAL, 0, "0", ANY_NUMBER,                                          \
            .help = "What voxels become that the object loses." note                               \
    }
#define LOWEST_IN_ITK " ITK's C++ default is the type's lowest."
#define BOUNDARY_TO_FOREGROUND(usual)                                                              \
    {                                                                                              \
        "boundary_to_foreground", VXG_BOOLEAN,                                                     \
            .initial = (usual), .help = "Counts what lies beyond the border as object."            \
    }

typedef enum operation { DILATION, EROSION } operation;

/* Gives the widest. A box or a cross that is longer than the image does nothing more. The element
 * is flat along an axis of one voxel, so that a slice is treated as a picture. */
static int64_t get_radius(vxg_job *job, int64_t *radius)
{
    const vxg_info *info = vxg_job_input_info(job, 0);
    int64_t given[VXG_AXES] = {0}, shape = vxg_job_integer(job, "kernel_type"), widest = 0;
    vxg_job_integers(job, "kernel_radius", info->dimension, given);
    for (int axis = 0; axis < VXG_AXES; axis++) {
        bool is_straight = shape == BOX || shape == CROSS;
        radius[axis] = is_straight ? smaller(given[axis], info->size[axis]) : given[axis];
        radius[axis] = info->size[axis] > 1 ? radius[axis] : 0;
        widest = larger(widest, given[axis]);
    }
    return widest;
}

/* ---- Refusals ---- */

static vxg_status check_kernel(vxg_job *job, bool has_margin)
{
    const double most_voxels = 0x1p50;
    int64_t radius[VXG_AXES], grown[VXG_AXES], widest = get_radius(job, radius);
    if (vxg_job_status(job) != VXG_OK)
        return vxg_job_status(job);
    for (int axis = 0; axis < VXG_AXES; axis++)
        grown[axis] = vxg_job_input_info(job, 0)->size[axis] + 2 * radius[axis];
    if (widest == 0 && vxg_job_integer(job, "kernel_type") == ANNULUS)
        return vxg_fail(VXG_ERROR_ARGUMENT, "kernel_radius=0 leaves nothing of an annulus");
    if (has_margin && real_volume(grown) > most_voxels)
        return vxg_fail(VXG_ERROR_ARGUMENT,
                        "kernel_radius=%" PRId64 " is too large a margin for safe_border=1",
                        widest);
    return VXG_OK;
}

/* ---- Steps ---- */

static vxg_filter *add_step(vxg_job *job, vxg_filter *input, operation what)
{
    int64_t radius[VXG_AXES];
    get_radius(job, radius);
    vxg_filter *step = vxg_add_type(vxg_job_pipeline(job), &dilation_step, input);
    vxg_set_integers(step, "kernel_radius", vxg_job_input_info(job, 0)->dimension, radius);
    vxg_job_forward(job, "kernel_type", step, "kernel_type");
    vxg_set_integer(step, "erodes", what == EROSION);
    return step;
}

/* As in ITK, grey morphology applies a polygon's lines one after another. */
static vxg_filter *add_grey_step(vxg_job *job, operation what)
{
    vxg_filter *step = add_step(job, vxg_job_source(job, 0), what);
    vxg_set_text(step, "polygon", "lines");
    return step;
}

/* One operation and then the other, on a mask or else on the grey input. */
static vxg_filter *add_pair(vxg_job *job, vxg_filter *mask, operation what, bool has_margin)
{
    vxg_filter *first = mask ? add_step(job, mask, what) : add_grey_step(job, what);
    vxg_filter *second = add_step(job, first, what == EROSION ? DILATION : EROSION);
    vxg_set_text(second, "polygon", mask ? "element" : "reversed_lines");
    vxg_set_integer(first, "margin", has_margin ? 1 : 0);
    vxg_set_integer(second, "margin", has_margin ? -1 : 0);
    return second;
}

static const vxg_filter_type foreground_mask = {
    .struct_size = sizeof(vxg_filter_type),
    .name = "foreground_mask",
    .help = "Marks the voxels that have the foreground value.",
    .inputs = 1,
    .outputs = 1,
    .output_type = VXG_U8,
    .parameters = PARAMETERS(FOREGROUND_VALUE),
    .expression = "a == pixel(foreground_value)",
};

static const vxg_filter_type paint_foreground = {
    .struct_size = sizeof(vxg_filter_type),
    .name = "paint_foreground",
    .help = "Replaces the object by a mask, and leaves the other values beside it.",
    .inputs = 2,
    .outputs = 1,
    .flags = VXG_MIXED_TYPES,
    .parameters = PARAMETERS(FOREGROUND_VALUE, BACKGROUND_VALUE("")),
    .expression = "b != 0 ? pixel(foreground_value)"
                  "       : a == pixel(foreground_value) ? pixel(background_value) : a",
};

static vxg_filter *add_mask(vxg_job *job)
{
    vxg_filter *mask =
        vxg_add_type(vxg_job_pipeline(job), &foreground_mask, vxg_job_source(job, 0));
    vxg_job_forward(job, "foreground_value", mask, "foreground_value");
    return mask;
}

static vxg_status check_pixels(vxg_job *job)
{
    vxg_status status = check_label(job, "foreground_value");
    return status == VXG_OK ? check_label(job, "background_value") : status;
}

static vxg_status paint(vxg_job *job, vxg_filter *mask, bool has_background)
{
    vxg_status status = has_background ? check_pixels(job) : check_label(job, "foreground_value");
    if (status != VXG_OK)
        return status;
    vxg_filter *painter =
        vxg_add_type(vxg_job_pipeline(job), &paint_foreground, vxg_job_source(job, 0));
    vxg_connect(painter, 1, mask, 0);
    vxg_job_forward(job, "foreground_value", painter, "foreground_value");
    /* A closing takes nothing away, even with a lopsided polygon. */
    vxg_job_forward(job, has_background ? "background_value" : "foreground_value", painter,
                    "background_value");
    return vxg_graft(job, 0, painter, 0);
}

static bool takes_census(vxg_job *job)
{
    int64_t radius[VXG_AXES];
    get_radius(job, radius);
    return census_suits(radius) && vxg_job_integer(job, "kernel_type") <= CROSS;
}

static vxg_filter *add_smallest(vxg_job *job, vxg_filter *image, operation what)
{
    static const census_shape shapes[] = {
        [BALL] = CENSUS_BALL, [BOX] = CENSUS_BOX, [CROSS] = CENSUS_CROSS};
    census_shape shape = shapes[vxg_job_integer(job, "kernel_type")];
    int64_t radius[VXG_AXES];
    get_radius(job, radius);
    const census grow = {"foreground_value", .born_as = "foreground_value", .birth = 1};
    const census shrink = {"foreground_value", .dying = "foreground_value",
                           .dead = "background_value", .survival = census_members(radius, shape)};
    return add_census(job, image, radius, shape, what == DILATION ? grow : shrink);
}

static vxg_status graft_smallest(vxg_job *job, vxg_filter *image, operation what)
{
    vxg_status status = check_pixels(job);
    return status == VXG_OK ? vxg_graft(job, 0, add_smallest(job, image, what), 0) : status;
}

/* ---- The filters ---- */

static vxg_status check_without_margin(vxg_job *job)
{
    return check_kernel(job, false);
}

static vxg_status check_with_margin(vxg_job *job)
{
    return check_kernel(job, vxg_job_integer(job, "safe_border"));
}

static vxg_status grayscale_dilate(vxg_job *job)
{
    return vxg_graft(job, 0, add_grey_step(job, DILATION), 0);
}

static vxg_status grayscale_erode(vxg_job *job)
{
    return vxg_graft(job, 0, add_grey_step(job, EROSION), 0);
}

static vxg_status grayscale_morphological_opening(vxg_job *job)
{
    bool has_margin = vxg_job_integer(job, "safe_border");
    return vxg_graft(job, 0, add_pair(job, NULL, EROSION, has_margin), 0);
}

static vxg_status grayscale_morphological_closing(vxg_job *job)
{
    bool has_margin = vxg_job_integer(job, "safe_border");
    return vxg_graft(job, 0, add_pair(job, NULL, DILATION, has_margin), 0);
}

static vxg_status binary_dilate(vxg_job *job)
{
    if (takes_census(job) && !vxg_job_integer(job, "boundary_to_foreground"))
        return graft_smallest(job, vxg_job_source(job, 0), DILATION);
    vxg_filter *step = add_step(job, add_mask(job), DILATION);
    vxg_set_integer(step, "outside_wins", vxg_job_integer(job, "boundary_to_foreground"));
    return paint(job, step, true);
}

static vxg_status binary_erode(vxg_job *job)
{
    if (takes_census(job) && vxg_job_integer(job, "boundary_to_foreground"))
        return graft_smallest(job, vxg_job_source(job, 0), EROSION);
    vxg_filter *step = add_step(job, add_mask(job), EROSION);
    vxg_set_integer(step, "outside_wins", !vxg_job_integer(job, "boundary_to_foreground"));
    return paint(job, step, true);
}

static vxg_status binary_morphological_opening(vxg_job *job)
{
    bool shows_losses =
        vxg_job_real(job, "foreground_value") != vxg_job_real(job, "background_value");
    if (takes_census(job) && shows_losses)
        return graft_smallest(job, add_smallest(job, vxg_job_source(job, 0), EROSION), DILATION);
    return paint(job, add_pair(job, add_mask(job), EROSION, false), true);
}

static vxg_status binary_morphological_closing(vxg_job *job)
{
    bool has_margin = vxg_job_integer(job, "safe_border");
    return paint(job, add_pair(job, add_mask(job), DILATION, has_margin), false);
}

static const vxg_filter_type remove_interior = {
    .struct_size = sizeof(vxg_filter_type),
    .name = "remove_interior",
    .help = "Replaces the voxels under a mask by the background value.",
    .inputs = 2,
    .outputs = 1,
    .flags = VXG_MIXED_TYPES,
    .parameters = PARAMETERS(BACKGROUND_VALUE("")),
    .expression = "b != 0 ? pixel(background_value) : a",
};

/* The contour is what the smallest erosion would take. */
static vxg_status binary_contour(vxg_job *job)
{
    int64_t radius[VXG_AXES];
    for (int axis = 0; axis < VXG_AXES; axis++)
        radius[axis] = vxg_job_input_info(job, 0)->size[axis] > 1;
    census_shape shape = vxg_job_integer(job, "fully_connected") ? CENSUS_BOX : CENSUS_CROSS;
    const census hollow = {"foreground_value", .born_as = "background_value",
                           .birth = census_members(radius, shape)};
    if (census_suits(radius))
        return vxg_graft(job, 0, add_census(job, vxg_job_source(job, 0), radius, shape, hollow), 0);
    vxg_pipeline *inner = vxg_job_pipeline(job);
    vxg_filter *interior = vxg_add_type(inner, &dilation_step, add_mask(job));
    vxg_set_text(interior, "kernel_type",
                 vxg_job_integer(job, "fully_connected") ? "box" : "cross");
    vxg_set_integer(interior, "erodes", true);
    vxg_filter *contour = vxg_add_type(inner, &remove_interior, vxg_job_source(job, 0));
    vxg_connect(contour, 1, interior, 0);
    vxg_job_forward(job, "background_value", contour, "background_value");
    return vxg_graft(job, 0, contour, 0);
}

#define MORPHOLOGY(hook, check)                                                                    \
    .struct_size = sizeof(vxg_filter_type), .name = #hook, .inputs = 1, .outputs = 1,              \
    .generate_output_information = (check), .generate_pipeline = (hook)

const vxg_filter_type grayscale_dilate_filter = {
    MORPHOLOGY(grayscale_dilate, check_without_margin),
    .help = "Takes the highest value under a structuring element. NaN ranks above all numbers.",
    .parameters = PARAMETERS(KERNEL_RADIUS, KERNEL_TYPE),
};

const vxg_filter_type grayscale_erode_filter = {
    MORPHOLOGY(grayscale_erode, check_without_margin),
    .help = "Takes the lowest value under a structuring element. NaN ranks above all numbers.",
    .parameters = PARAMETERS(KERNEL_RADIUS, KERNEL_TYPE),
};

const vxg_filter_type grayscale_morphological_opening_filter = {
    MORPHOLOGY(grayscale_morphological_opening, check_with_margin),
    .help = "Erodes and then dilates, which removes bright details smaller than the element.",
    .parameters = PARAMETERS(KERNEL_RADIUS, KERNEL_TYPE, SAFE_BORDER),
};

const vxg_filter_type grayscale_morphological_closing_filter = {
    MORPHOLOGY(grayscale_morphological_closing, check_with_margin),
    .help = "Dilates and then erodes, which removes dark details smaller than the element.",
    .parameters = PARAMETERS(KERNEL_RADIUS, KERNEL_TYPE, SAFE_BORDER),
};

const vxg_filter_type binary_dilate_filter = {
    MORPHOLOGY(binary_dilate, check_without_margin),
    .help = "Grows the object by a structuring element, over any other value.",
    .types = VXG_INTEGER_TYPES,
    .parameters = PARAMETERS(KERNEL_RADIUS, KERNEL_TYPE, FOREGROUND_VALUE,
                             BACKGROUND_VALUE(LOWEST_IN_ITK), BOUNDARY_TO_FOREGROUND("0")),
};

const vxg_filter_type binary_erode_filter = {
    MORPHOLOGY(binary_erode, check_without_margin),
    .help = "Shrinks the object by a structuring element. Other values stay.",
    .types = VXG_INTEGER_TYPES,
    .parameters = PARAMETERS(KERNEL_RADIUS, KERNEL_TYPE, FOREGROUND_VALUE,
                             BACKGROUND_VALUE(LOWEST_IN_ITK), BOUNDARY_TO_FOREGROUND("1")),
};

const vxg_filter_type binary_morphological_opening_filter = {
    MORPHOLOGY(binary_morphological_opening, check_without_margin),
    .help = "Removes the parts of the object in which a structuring element does not fit.",
    .types = VXG_INTEGER_TYPES,
    .parameters = PARAMETERS(KERNEL_RADIUS, KERNEL_TYPE, FOREGROUND_VALUE, BACKGROUND_VALUE("")),
};

const vxg_filter_type binary_morphological_closing_filter = {
    MORPHOLOGY(binary_morphological_closing, check_with_margin),
    .help = "Fills the gaps of the object in which a structuring element does not fit.",
    .types = VXG_INTEGER_TYPES,
    .parameters = PARAMETERS(KERNEL_RADIUS, KERNEL_TYPE, FOREGROUND_VALUE, SAFE_BORDER),
};

const vxg_filter_type binary_contour_filter = {
    MORPHOLOGY(binary_contour, check_pixels),
    .help = "Keeps the object's voxels that touch another value. The border makes no contour.",
    .types = VXG_INTEGER_TYPES,
    .parameters = PARAMETERS({"fully_connected", VXG_BOOLEAN, 0, "0",
                              .help = "Counts touching at an edge or a corner too."},
                             FOREGROUND_VALUE, BACKGROUND_VALUE(LOWEST_IN_ITK)),
};
