/* Commands with the everyday flags of RTK's programs. Each reads its input, runs one filter, and
 * writes the result. Most flags only give a parameter of that filter its value. */
#include "command.h"
#include "projection_files.h"
#include "ranks.h"
#include "runs.h"

#include <voxgraft/file.h>

#include <stdlib.h>
#include <string.h>

enum { MOST_SETTINGS = 64 };

static struct {
    const char *geometry, *output, *hardware, *size, *spacing, *origin, *like;
    const char *folder, *expression, *new_spacing, *new_origin, *i0, *i_dark, *flat, *dark;
    const char *input, *weights, *mask;
    int threads;
    int64_t memory, device_memory;
    bool low_memory, no_line_integrals, verbose, ignored;
    struct {
        const char *parameter, *value;
    } settings[MOST_SETTINGS];
    int setting_count;
} chosen;

/* ---- Options ---- */

/* The target is the parameter's name. */
static int parse_setting(const option *self, const char *value)
{
    if (chosen.setting_count == MOST_SETTINGS)
        return complain(EXIT_USAGE, "there are over %d options", MOST_SETTINGS);
    chosen.settings[chosen.setting_count].parameter = self->target;
    chosen.settings[chosen.setting_count++].value = value;
    return EXIT_SUCCESS;
}

static int parse_on(const option *self, const char *value)
{
    (void)value;
    return parse_setting(self, "1");
}

static int parse_off(const option *self, const char *value)
{
    (void)value;
    return parse_setting(self, "0");
}

static int parse_forward_projector(const option *self, const char *value)
{
    bool is_ours = strcmp(value, "Joseph") == 0 || strcmp(value, "CudaRayCast") == 0;
    if (self->target)
        return parse_setting(self, is_ours ? "forward_projection" : value);
    return is_ours ? EXIT_SUCCESS : complain(EXIT_USAGE, "--fp takes Joseph, not '%s'", value);
}

static int parse_back_projector(const option *self, const char *value)
{
    if (strcmp(value, "Joseph") == 0 || strcmp(value, "CudaRayCast") == 0)
        value = "back_projection method=joseph";
    else if (strcmp(value, "VoxelBasedBackProjection") == 0 || strcmp(value, "CudaVoxelBased") == 0)
        value = "back_projection method=voxel";
    return parse_setting(self, value);
}

// clang-format off
#define TEXT(field) parse_text, (void *)&chosen.field

#define SHARED_OPTIONS \
    {"-g, --geometry", "FILE", "RTK's XML file", TEXT(geometry)}, \
    {"-o, --output", "FILE", "the image to write", TEXT(output)}, \
    {"--size, --dimension", "N,...", "the output's size; default 256", TEXT(size)}, \
    {"--spacing", "MM,...", "its spacing; default 1", TEXT(spacing)}, \
    {"--origin", "MM,...", "its origin; by default it is centred", TEXT(origin)}, \
    {"--like", "FILE", "take its grid from an image instead", TEXT(like)}, \
    {"--hardware", "NAME", "cpu, cuda or another device; default $VOXGRAFT_DEVICE or auto", \
     TEXT(hardware)}, \
    {"--threads", "N", "CPU threads; default one for each core", parse_count, &chosen.threads}, \
    MEMORY_OPTIONS(&chosen.memory, &chosen.device_memory), \
    {"-v, --verbose", NULL, "print the steps that ran", parse_flag, &chosen.verbose}

#define PROJECTION_OPTIONS \
    {"-p, --path", "FOLDER", "where the projections are", TEXT(folder)}, \
    {"-r, --regexp", "REGEXP", "which files there: one stack, or one for each view", \
     TEXT(expression)}, \
    {"--nsort", NULL, "changes nothing: names are always sorted by number", parse_flag, \
     &chosen.ignored}, \
    {"--newspacing", "MM,...", "replace the projections' spacing", TEXT(new_spacing)}, \
    {"--neworigin", "MM,...", "replace their origin", TEXT(new_origin)}, \
    {"--i0", "COUNT", "the count in air; default 65535", TEXT(i0)}, \
    {"--idark", "COUNT", "the count in darkness; default 0", TEXT(i_dark)}, \
    {"--flat", "FILE", "a flat field in place of --i0", TEXT(flat)}, \
    {"--dark", "FILE", "a dark field in place of --idark", TEXT(dark)}, \
    {"--nolineint", NULL, "take u16 pixels as line integrals, not as counts", parse_flag, \
     &chosen.no_line_integrals}

#define SOLVER_OPTIONS \
    {"-n, --niterations", "N", "default 5", parse_setting, "number_of_iterations"}, \
    {"-i, --input", "FILE", "the first estimate, which also gives the grid", TEXT(input)}, \
    {"-f, --fp", "NAME", "Joseph, or a filter", parse_forward_projector, "forward_projector"}, \
    {"-b, --bp", "NAME", "VoxelBasedBackProjection, Joseph, or a filter", parse_back_projector, \
     "back_projector"}, \
    {"--nodisplaced", NULL, "changes nothing: no such weights are applied", parse_flag, \
     &chosen.ignored}, \
    PLUGIN_OPTION
// clang-format on

static const option fdk_options[] = {
    PROJECTION_OPTIONS,
    SHARED_OPTIONS,
    {"--hann", "FRACTION", "where a Hann window ends", parse_setting, "hann_cut_frequency"},
    {"--hannY", "FRACTION", "the same along v", parse_setting, "hann_cut_frequency_y"},
    {"--pad", "FRACTION", "extend truncated rows", parse_setting, "truncation_correction"},
    {"--short", "DEGREES", "the least gap that makes a short scan; default 20", parse_setting,
     "angular_gap_threshold"},
    {"--nodisplaced", NULL, "no weights for a shifted detector", parse_off, "displaced_detector"},
    {"-l, --lowmem", NULL,
     "read a few views at a time: sets --memory to little more than the volume", parse_flag,
     &chosen.low_memory},
    {0},
};

static const option sart_options[] = {
    PROJECTION_OPTIONS,
    SHARED_OPTIONS,
    SOLVER_OPTIONS,
    {"-l, --lambda", "FACTOR", "the share of each correction; default 0.3", parse_setting,
     "lambda"},
    {"--nprojpersubset", "N", "default 1", parse_setting, "number_of_projections_per_subset"},
    {"--positivity", NULL, "allow no negative voxels", parse_on, "enforce_positivity"},
    {"--divisionthreshold", "WEIGHT", "default 1e-5", parse_setting, "division_threshold"},
    {0},
};

static const option conjugate_gradient_options[] = {
    PROJECTION_OPTIONS,
    SHARED_OPTIONS,
    SOLVER_OPTIONS,
    {"-w, --weights", "FILE", "a weight for each pixel", TEXT(weights)},
    {"-m, --mask", "FILE", "the volume stays 0 where this is", TEXT(mask)},
    {"--gamma", "WEIGHT", "of the squared gradient; default 0", parse_setting, "gamma"},
    {"--tikhonov", "WEIGHT", "of the squared voxels; default 0", parse_setting, "tikhonov"},
    {0},
};

static const option forward_projections_options[] = {
    {"-i, --input", "FILE", "the volume", TEXT(input)},
    SHARED_OPTIONS,
    {"-f, --fp", "NAME", "Joseph, for which CudaRayCast stands too", parse_forward_projector, NULL},
    {0},
};

/* ---- Building. The pipeline remembers errors, so few calls need a check. ---- */

static void set_if_given(vxg_filter *filter, const char *parameter, const char *value)
{
    if (value)
        vxg_set_text(filter, parameter, value);
}

static vxg_filter *add_reader(vxg_pipeline *pipeline, const char *path)
{
    vxg_filter *reader = vxg_add(pipeline, "read", NULL);
    vxg_set_text(reader, "path", path);
    return reader;
}

static void connect_if_given(vxg_pipeline *pipeline, vxg_filter *filter, int input,
                             const char *path)
{
    if (path)
        vxg_connect(filter, input, add_reader(pipeline, path), 0);
}

/* A stack's third axis means nothing, so `third` replaces what a list has for it, if anything. */
static void set_for_stack(vxg_filter *filter, const char *parameter, const char *list,
                          const char *third)
{
    const char *comma = list ? strchr(list, ',') : NULL;
    char text[256];
    if (comma)
        snprintf(text, sizeof text, "%.*s%s", (int)(comma + 1 - list + strcspn(comma + 1, ",")),
                 list, third);
    set_if_given(filter, parameter, comma ? text : list);
}

/* As in RTK, u16 pixels are counts. */
static vxg_filter *add_projections(vxg_pipeline *pipeline)
{
    vxg_filter *stack = add_projection_files(pipeline, chosen.folder, chosen.expression,
                                             !chosen.new_spacing || !chosen.new_origin);
    const vxg_info *info = stack ? vxg_output_info(stack, 0) : NULL;
    if (!info)
        return NULL;
    bool is_raw = info->type == VXG_U16 || chosen.i0 || chosen.i_dark || chosen.flat || chosen.dark;
    if (chosen.new_spacing || chosen.new_origin) {
        bool is_flat = info->dimension < 3;
        stack = vxg_add(pipeline, "change_information", stack);
        set_for_stack(stack, "output_spacing", chosen.new_spacing, is_flat ? "" : ",1");
        set_for_stack(stack, "output_origin", chosen.new_origin, is_flat ? "" : ",0");
    }
    if (is_raw && !chosen.no_line_integrals) {
        stack = vxg_add(pipeline, "raw_to_attenuation", stack);
        set_if_given(stack, "i0", chosen.i0);
        set_if_given(stack, "i_dark", chosen.i_dark);
        connect_if_given(pipeline, stack, 1, chosen.flat);
        connect_if_given(pipeline, stack, 2, chosen.dark);
    }
    return stack;
}

/* Zeros on the grid of --like. */
static vxg_status connect_like(vxg_pipeline *pipeline, vxg_filter *filter)
{
    vxg_file *file = vxg_file_open(chosen.like);
    if (!file)
        return vxg_last_status();
    const vxg_info *grid = vxg_file_info(file);
    int axes = grid->dimension;
    double direction[VXG_AXES * VXG_AXES];
    for (int i = 0; i < axes * axes; i++)
        direction[i] = grid->direction[i / axes][i % axes];
    vxg_filter *zeros = vxg_add(pipeline, "constant", NULL);
    vxg_set_integers(zeros, "size", axes, grid->size);
    vxg_set_reals(zeros, "spacing", axes, grid->spacing);
    vxg_set_reals(zeros, "origin", axes, grid->origin);
    vxg_set_reals(zeros, "direction", axes * axes, direction);
    vxg_file_close(file);
    return vxg_connect(filter, 1, zeros, 0);
}

static vxg_status choose_grid(vxg_pipeline *pipeline, vxg_filter *filter, bool makes_stack)
{
    if (chosen.input && !makes_stack) {
        vxg_filter *estimate = vxg_add(pipeline, "cast", add_reader(pipeline, chosen.input));
        vxg_set_integer(estimate, "output_pixel_type", VXG_F32);
        return vxg_connect(filter, 1, estimate, 0);
    }
    if (chosen.like)
        return connect_like(pipeline, filter);
    const char *const lists[][2] = {{"size", chosen.size ? chosen.size : "256"},
                                    {"spacing", chosen.spacing},
                                    {"origin", chosen.origin}};
    for (int i = 0; i < 3; i++) {
        if (makes_stack)
            set_for_stack(filter, lists[i][0], lists[i][1], "");
        else
            set_if_given(filter, lists[i][0], lists[i][1]);
    }
    return VXG_OK;
}

/* Enough for the volume to stay in one piece, so that each view is read once. */
static int64_t low_limit(const vxg_info *stack, const vxg_info *volume)
{
    enum { VIEWS = 32, RESERVE = 16 << 20 };
    double view_bytes = (double)stack->size[0] * (double)stack->size[1] * sizeof(float);
    double bytes = 1.5 * (double)vxg_info_bytes(volume) + VIEWS * view_bytes + RESERVE;
    return bytes < 0x1p62 ? (int64_t)bytes : 0;
}

static vxg_status set_limits(vxg_context *context, vxg_filter *input, vxg_filter *filter)
{
    const vxg_info *from = vxg_output_info(input, 0), *to = vxg_output_info(filter, 0);
    if (!from || !to)
        return vxg_last_status();
    if (chosen.low_memory && !chosen.memory)
        chosen.memory = low_limit(from, to);
    vxg_status status = set_if_chosen(context, VXG_OPTION_MEMORY, chosen.memory);
    return status == VXG_OK
               ? vxg_context_set(context, VXG_OPTION_DEVICE_MEMORY, chosen.device_memory)
               : status;
}

static vxg_status build(const runs *job, const char *name, bool makes_stack)
{
    vxg_pipeline *pipeline = job->pipeline;
    vxg_filter *input =
        makes_stack ? add_reader(pipeline, chosen.input) : add_projections(pipeline);
    if (!input)
        return vxg_last_status();
    vxg_filter *filter = vxg_add(pipeline, name, input);
    if (vxg_set_text(filter, "geometry", chosen.geometry) != VXG_OK ||
        choose_grid(pipeline, filter, makes_stack) != VXG_OK)
        return vxg_last_status();
    if (!makes_stack && strcmp(name, "fdk") != 0)
        vxg_set_integer(filter, "number_of_iterations", 5);
    for (int i = 0; i < chosen.setting_count; i++)
        vxg_set_text(filter, chosen.settings[i].parameter, chosen.settings[i].value);
    connect_if_given(pipeline, filter, 2, chosen.weights);
    connect_if_given(pipeline, filter, 3, chosen.mask);
    vxg_set_text(vxg_add(pipeline, "write", filter), "path", chosen.output);
    return set_limits(job->context, input, filter);
}

static vxg_status explain(const runs *job, vxg_transaction *files)
{
    (void)files;
    if (chosen.verbose)
        fputs(vxg_explain(job->pipeline), stdout);
    return VXG_OK;
}

static int run_filter(const char *name)
{
    bool makes_stack = strcmp(name, "forward_projection") == 0;
    if (!chosen.geometry || !chosen.output ||
        (makes_stack ? !chosen.input : !chosen.folder || !chosen.expression))
        return complain(EXIT_USAGE, "%s, -g and -o are required", makes_stack ? "-i" : "-p, -r");

    runs job = {.context = ranks_new_context(chosen.hardware), .count = 1, .report = explain};
    int status = EXIT_SUCCESS;
    if (!job.context || set_if_chosen(job.context, VXG_OPTION_THREADS, chosen.threads) != VXG_OK ||
        !(job.pipeline = vxg_pipeline_new(job.context)) || build(&job, name, makes_stack) != VXG_OK)
        status = report_refusal();
    else if (runs_perform(&job) != VXG_OK)
        status = report_failure();
    free(job.costs);
    vxg_pipeline_free(job.pipeline);
    vxg_context_free(job.context);
    forget_projection_files();
    return status;
}

#define FILTER_COMMAND(ID, NAME, FILTER, HELP)                                                     \
    static int run_##ID(int count, char **words)                                                   \
    {                                                                                              \
        (void)count, (void)words;                                                                  \
        return run_filter(FILTER);                                                                 \
    }                                                                                              \
    const command ID##_command = {.name = (NAME),                                                  \
                                  .help = (HELP),                                                  \
                                  .options = ID##_options,                                         \
                                  .run = run_##ID,                                                 \
                                  .is_shared = true}

FILTER_COMMAND(fdk, "fdk", "fdk", "reconstruct a cone-beam scan by filtered back-projection");
FILTER_COMMAND(sart, "sart", "sart", "reconstruct a cone-beam scan by SART");
FILTER_COMMAND(conjugate_gradient, "conjugategradient", "conjugate_gradient",
               "reconstruct a cone-beam scan by least squares");
FILTER_COMMAND(forward_projections, "forwardprojections", "forward_projection",
               "compute the projections of a volume");
