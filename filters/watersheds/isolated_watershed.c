/* The basins of the gradient's magnitude merge in the order of their depths, each into the one
 * behind its lowest pass. A bisection finds the greatest depth at which two seeds are still apart.
 * As in ITK, a level is a fraction of the greatest depth that `upper_value_limit` lets merge. */
#include "reconstruction/drainage.h"

#define SEARCH_PARAMETERS                                                                          \
    SEED("seed1"), SEED("seed2"),                                                                  \
        {"threshold",                                                                              \
         VXG_REAL,                                                                                 \
         0,                                                                                        \
         "0",                                                                                      \
         "[0, 1]",                                                                                 \
         .help = "Flattens this lowest fraction of the gradient's range, and starts the search."}, \
        {"upper_value_limit",                                                                      \
         VXG_REAL,                                                                                 \
         0,                                                                                        \
         "1",                                                                                      \
         "[0, 1]",                                                                                 \
         .help = "The highest level to try, as such a fraction."},                                 \
        {"isolated_value_tolerance",                                                               \
         VXG_REAL,                                                                                 \
         0,                                                                                        \
         "0.001",                                                                                  \
         "[1e-12, inf)",                                                                           \
         .help = "How exactly the level is sought."},                                              \
        {"replace_value1",                                                                         \
         VXG_INTEGER,                                                                              \
         0,                                                                                        \
         "1",                                                                                      \
         "[0, 255]",                                                                               \
         .help = "What the first seed's basin becomes."},                                          \
    {                                                                                              \
        "replace_value2", VXG_INTEGER, 0, "2", "[0, 255]", .help = "What the second's becomes."    \
    }
#define RANGE                                                                                      \
    {"minimum", VXG_REAL, .initial = "0"},                                                         \
    {                                                                                              \
        "maximum", VXG_REAL, .initial = "0"                                                        \
    }

static vxg_status merge_up_to(drainage_work *work, double depth)
{
    work->state.outlets = AT_DEPTH;
    work->state.depth = depth;
    return drain(work);
}

/* The depth of the deepest basin that has merged. */
static vxg_status sound(drainage_work *work, double *depth)
{
    const vxg_view *sinks = vxg_job_scratch(work->job, VXG_U32, work->state.grid.voxels);
    const vxg_view *deepest = vxg_job_scratch(work->job, VXG_U64, 1);
    ENSURE(drainage_give(work, MARK_SINKS, sinks));
    work->state.outlets = AT_MARKERS;
    work->state.markers = sinks->read;
    work->state.deepest = deepest->write;
    drain(work);
    drainage_run(work, FORGET_DEEPEST, 1);
    drainage_run(work, SOUND_BASINS, work->basins);
    uint64_t inverted = 0;
    ENSURE(vxg_job_read_back(work->job, deepest, 0, 1, &inverted));
    memcpy(depth, &(uint64_t){~inverted}, sizeof *depth);
    return VXG_OK;
}

static vxg_status isolate(vxg_job *job)
{
    vxg_type type = vxg_job_input_info(job, 0)->type;
    key_code code = code_of(type, VXG_RISING);
    const vxg_view *keys = load_keys(job, vxg_job_input(job, 0, type), code);
    drainage_work work;
    ENSURE(drainage_open(&work, job, keys, code, false));
    work.state.last_key = code.all;
    work.state.seeds[0] = (uint32_t)seed_offset(job, "seed1");
    work.state.seeds[1] = (uint32_t)seed_offset(job, "seed2");
    work.state.seed_values[0] = (uint32_t)vxg_job_integer(job, "replace_value1");
    work.state.seed_values[1] = (uint32_t)vxg_job_integer(job, "replace_value2");
    work.state.steps = 1; /* so that a basin of exactly that depth merges */

    double lower = vxg_job_real(job, "threshold"), upper = vxg_job_real(job, "upper_value_limit");
    double tolerance = vxg_job_real(job, "isolated_value_tolerance"), deepest = 0;
    double range = vxg_job_real(job, "maximum") - vxg_job_real(job, "minimum");
    ENSURE(merge_up_to(&work, upper > 0 ? upper * range : 0));
    ENSURE(sound(&work, &deepest));
    bool are_joined = true;
    for (double level = upper; lower + tolerance < level; level = (lower + upper) / 2) {
        ENSURE(merge_up_to(&work, level * deepest));
        are_joined = run_and_count(&work, COMPARE_SEEDS, 1, JOINED_SEEDS);
        *(are_joined ? &upper : &lower) = level;
    }
    if (are_joined)
        merge_up_to(&work, lower * deepest);
    ENSURE(drainage_give(&work, GIVE_SEED_VALUES, keys));
    return store_keys(job, keys, code_of(VXG_U8, VXG_RISING), vxg_job_output(job, 0, VXG_U8));
}

static const vxg_filter_type isolate_seeds = {
    .struct_size = sizeof(vxg_filter_type),
    .name = "isolate_seeds",
    .help = "Marks the largest basins that keep two seeds apart.",
    .inputs = 1,
    .outputs = 1,
    .flags = VXG_FUSES,
    .output_type = VXG_U8,
    .parameters = PARAMETERS(SEARCH_PARAMETERS, RANGE),
    .generate_data = isolate,
    .gpu_generate_data = isolate,
};

static const vxg_filter_type flatten_bottom = {
    .struct_size = sizeof(vxg_filter_type),
    .name = "flatten_bottom",
    .help = "Raises the lowest part of the range to one value.",
    .inputs = 1,
    .outputs = 1,
    .parameters = PARAMETERS({"threshold", VXG_REAL, .initial = "0"}, RANGE),
    .expression = "least = pixel(minimum + threshold * (maximum - minimum)); a < least ? least : a",
};

static vxg_status generate_output_information(vxg_job *job)
{
    ENSURE(check_relief_size(job));
    ENSURE(check_seed(job, "seed1"));
    return check_seed(job, "seed2");
}

static vxg_status generate_pipeline(vxg_job *job)
{
    vxg_pipeline *inner = vxg_job_pipeline(job);
    vxg_filter *slopes = vxg_add(inner, "gradient_magnitude", vxg_job_source(job, 0));
    vxg_filter *range = vxg_add(inner, "minimum_maximum", slopes);
    vxg_filter *relief = vxg_add_type(inner, &flatten_bottom, slopes);
    vxg_job_forward(job, "threshold", relief, "threshold");
    vxg_filter *basins = vxg_add_type(inner, &isolate_seeds, relief);
    for (const vxg_parameter *each = isolate_seeds.parameters; each->name; each++) {
        if (each->help) {
            vxg_job_forward(job, each->name, basins, each->name);
        } else {
            vxg_set_measured(relief, each->name, range, each->name);
            vxg_set_measured(basins, each->name, range, each->name);
        }
    }
    return vxg_graft(job, 0, basins, 0);
}

const vxg_filter_type isolated_watershed_filter = {
    .struct_size = sizeof(vxg_filter_type),
    .name = "isolated_watershed",
    .help = "Marks the largest basins of the gradient's magnitude that keep two seeds apart.",
    .inputs = 1,
    .outputs = 1,
    .output_type = VXG_U8,
    .parameters = PARAMETERS(SEARCH_PARAMETERS),
    .generate_output_information = generate_output_information,
    .generate_pipeline = generate_pipeline,
    .example = "seed2=8,7,6 isolated_value_tolerance=0.1",
};
