/* Filters that count the object's voxels in a box around each voxel, that one included. Beyond the
 * border, the edge voxel repeats. The smallest box takes a census. For others the count is the
 * `mean` of a mask, which fuses with both ends. */
#include "census.h"
#include "composing.h"
#include "pixel_values.h"

#include <voxgraft/body.h>

#define VALUES                                                                                     \
    {"foreground_value",                                                                           \
     VXG_REAL,                                                                                     \
     0,                                                                                            \
     "1",                                                                                          \
     ANY_NUMBER,                                                                                   \
     .help = "The value of the object. ITK's C++ default is the type's highest."},                 \
    {                                                                                              \
        "background_value", VXG_REAL, 0, "0", ANY_NUMBER, .help = "That of the background."        \
    }
#define COUNT_OF(name, usual, text)                                                                \
    {                                                                                              \
        name, VXG_INTEGER, 0, usual, "[0, 4294967295]", .help = (text)                             \
    }
#define MAJORITY_THRESHOLD                                                                         \
    COUNT_OF("majority_threshold", "1",                                                            \
             "By how many the object must exceed half of the neighbours.")

#define OBJECT "foreground_value"
#define BACKGROUND "background_value"
#define NAMES "object = pixel(foreground_value); background = pixel(background_value);"

static vxg_status set_rule(vxg_job *job)
{
    vxg_job_output_info(job, 0)->type = (vxg_type)vxg_job_integer(job, "type");
    return vxg_job_set_expression(job, vxg_job_text(job, "rule"));
}

/* Unlike `expression`, it compares the voxels in their own type. */
static const vxg_filter_type rule_step = {
    .struct_size = sizeof(vxg_filter_type),
    .name = "voting_rule",
    .inputs = 1,
    .optional_inputs = 1,
    .outputs = 1,
    .flags = VXG_MIXED_TYPES,
    .parameters = PARAMETERS(VALUES, {"rule", VXG_TEXT, .help = "An expression."},
                             {"type", VXG_PIXEL_TYPE, .help = "The output's."},
                             {"birth", VXG_REAL, 0, "0", .help = "A share of the box."},
                             {"survival", VXG_REAL, 0, "0", .help = "A share of the box."}),
    .generate_output_information = set_rule,
};

static vxg_filter *add_rule(vxg_job *job, const char *rule, vxg_type type, vxg_filter *input)
{
    vxg_filter *step = vxg_add_type(vxg_job_pipeline(job), &rule_step, input);
    vxg_set_text(step, "rule", rule);
    vxg_set_integer(step, "type", type);
    vxg_job_forward(job, "foreground_value", step, "foreground_value");
    vxg_job_forward(job, "background_value", step, "background_value");
    return step;
}

static double box_voxels(vxg_job *job)
{
    return get_box(job, "radius", (int64_t[VXG_AXES]){0});
}

/* The share of the box that is the object, in a type that tells all counts apart. */
static vxg_filter *add_share(vxg_job *job, vxg_filter *image)
{
    int64_t radius[VXG_AXES];
    vxg_type real = get_box(job, "radius", radius) < 0x1p20 ? VXG_F32 : VXG_F64;
    return add_mean_over(job, add_rule(job, NAMES "a == object", real, image), radius);
}

/* In `rule`, b > birth means that the count is at least `birth`, and likewise for survival. */
static vxg_filter *add_vote(vxg_job *job, vxg_filter *image, const char *rule, census same)
{
    int64_t radius[VXG_AXES];
    get_box(job, "radius", radius);
    same.counted = OBJECT;
    if (census_suits(radius))
        return add_census(job, image, radius, CENSUS_BOX, same);
    vxg_filter *vote = add_rule(job, rule, vxg_job_input_info(job, 0)->type, image);
    vxg_connect(vote, 1, add_share(job, image), 0);
    vxg_set_real(vote, "birth", (same.birth - 0.5) / box_voxels(job));
    vxg_set_real(vote, "survival", (same.survival - 0.5) / box_voxels(job));
    return vote;
}

static vxg_status binary_median(vxg_job *job)
{
    census same = {.born_as = OBJECT, .birth = (box_voxels(job) + 1) / 2, .rest = BACKGROUND};
    return vxg_graft(
        job, 0, add_vote(job, vxg_job_source(job, 0), NAMES "b > 0.5 ? object : background", same),
        0);
}

static vxg_status voting_binary(vxg_job *job)
{
    const char *rule = NAMES "a == background && b > birth ? object"
                             ": a == object && b < survival ? background : a";
    census same = {.born_from = BACKGROUND,
                   .born_as = OBJECT,
                   .dying = OBJECT,
                   .dead = BACKGROUND,
                   .birth = (double)vxg_job_integer(job, "birth_threshold"),
                   .survival = (double)vxg_job_integer(job, "survival_threshold")};
    return vxg_graft(job, 0, add_vote(job, vxg_job_source(job, 0), rule, same), 0);
}

static vxg_filter *add_filling(vxg_job *job, vxg_filter *image)
{
    double least = (box_voxels(job) - 1) / 2 + (double)vxg_job_integer(job, "majority_threshold");
    census same = {.dying = BACKGROUND, .dead = BACKGROUND, .survival = least, .rest = OBJECT};
    return add_vote(job, image, NAMES "a != background || b > survival ? object : background",
                    same);
}

static vxg_status voting_binary_hole_filling(vxg_job *job)
{
    return vxg_graft(job, 0, add_filling(job, vxg_job_source(job, 0)), 0);
}

VXG_BODY(find_births, (int64_t background_value, vxg_maximum any), {
    const int64_t before = IN_INTEGER(0);
    MAXIMUM(any, (real)((before == background_value) & (before != IN_INTEGER(1))));
});

static vxg_status voting_binary_iterative_hole_filling(vxg_job *job)
{
    vxg_loop *loop = vxg_job_loop(job, vxg_job_integer(job, "maximum_number_of_iterations"));
    vxg_filter *image = vxg_loop_variable(loop, vxg_job_source(job, 0));
    vxg_filter *filled = add_filling(job, image);
    vxg_filter *born =
        vxg_job_add_body(job, VXG_TRAVERSAL(&find_births, .real = VXG_F32), image, filled);
    vxg_loop_next(loop, image, filled, 0);
    vxg_loop_until(loop, born, "any", 0.5);
    return vxg_graft(job, 0, vxg_loop_end(loop), 0);
}

static vxg_status check_values(vxg_job *job)
{
    vxg_status status = check_label(job, "foreground_value");
    return status == VXG_OK ? check_label(job, "background_value") : status;
}

#define VOTING(hook)                                                                               \
    .struct_size = sizeof(vxg_filter_type), .name = #hook, .inputs = 1, .outputs = 1,              \
    .types = VXG_INTEGER_TYPES, .generate_output_information = check_values,                       \
    .generate_pipeline = (hook)

const vxg_filter_type binary_median_filter = {
    VOTING(binary_median),
    .help = "Gives the object where it fills most of a box, and the background elsewhere.",
    .parameters = PARAMETERS(BOX_RADIUS("radius", "1"), VALUES),
};

const vxg_filter_type voting_binary_filter = {
    VOTING(voting_binary),
    .help = "Adds and removes voxels of the object by their count in a box. Other values stay.",
    .parameters = PARAMETERS(
        BOX_RADIUS("radius", "1"),
        COUNT_OF("birth_threshold", "1", "The count from which background becomes object."),
        COUNT_OF("survival_threshold", "1", "The count from which the object stays."), VALUES),
    .example = "birth_threshold=5 survival_threshold=3",
};

const vxg_filter_type voting_binary_hole_filling_filter = {
    VOTING(voting_binary_hole_filling),
    .help = "Fills the background where most of a box is object. Other values become object.",
    .parameters = PARAMETERS(BOX_RADIUS("radius", "1"), MAJORITY_THRESHOLD, VALUES),
};

const vxg_filter_type voting_binary_iterative_hole_filling_filter = {
    VOTING(voting_binary_iterative_hole_filling),
    .help = "Repeats voting_binary_hole_filling until it fills nothing more.",
    .parameters = PARAMETERS(
        BOX_RADIUS("radius", "1"),
        COUNT_OF("maximum_number_of_iterations", "10", "It stops after so many in any case."),
        MAJORITY_THRESHOLD, VALUES),
};
