/* `voxgraft register`: a pipeline of readers and writers around the filter of that name. */
#include "command.h"
#include "ranks.h"
#include "report_file.h"
#include "results.h"
#include "runs.h"
#include "table.h"

#include <stdlib.h>
#include <string.h>
#include <voxgraft/transform.h>

enum { INPUTS = 4, SETTINGS = 6 };

static const char *const parameters[SETTINGS] = {
    "initial_transform",    "stages",          "metric", "stiffness",
    "number_of_iterations", "number_of_starts"};

static struct {
    const char *inputs[INPUTS], *settings[SETTINGS];
    const char *images[2], *transforms[2], *course, *stats, *device;
    int threads, repeat;
    int64_t memory, device_memory;
} chosen;

#define TEXT(field) parse_text, (void *)&chosen.field

static const option options[] = {
    {"--fixed", "FILE", "the image that stays, and gives the results their grid", TEXT(inputs[0])},
    {"--moving", "FILE", "the image to bring onto it", TEXT(inputs[1])},
    {"--fixed-mask", "FILE", "only voxels count where this is not 0", TEXT(inputs[2])},
    {"--moving-mask", "FILE", "the same for the moving image", TEXT(inputs[3])},
    {"--initial", "FILE", "a transform to start from; the results include it", TEXT(settings[0])},
    {"--stages", "LIST", "some of rigid,affine,deformable; default all", TEXT(settings[1])},
    {"--metric", "NAME",
     "mean_squares, correlation, mattes_mutual_information or local_correlation",
     TEXT(settings[2])},
    {"--stiffness", "FACTOR", "above 1 gives a smoother deformation; default 1", TEXT(settings[3])},
    {"--iterations", "N", "at the deformable stage's finest level; default 10", TEXT(settings[4])},
    {"--starts", "N", "rotations and shifts to follow up; default 12, and 1 for no search",
     TEXT(settings[5])},
    {"--output-transform", "FILE",
     "from the fixed image's points to the moving one's: .tfm, .h5 or .mat", TEXT(transforms[0])},
    {"--output-inverse", "FILE", "the way back", TEXT(transforms[1])},
    {"--output-field", "FILE", "the whole transform as displacements on the fixed grid",
     TEXT(images[1])},
    {"--output-image", "FILE", "the moving image on the fixed grid", TEXT(images[0])},
    {"--output-course", "FILE", "the metric in each iteration, as .csv or .json; - prints it",
     TEXT(course)},
    {"--device", "NAME", "auto, cpu, cuda, cuda:N or sim; default $VOXGRAFT_DEVICE or auto",
     TEXT(device)},
    {"--threads", "N", "CPU threads; default one for each core", parse_count, &chosen.threads},
    {"--memory", "SIZE", "a limit on the host, such as 8G", parse_bytes, &chosen.memory},
    {"--device-memory", "SIZE", "the same on the device; default what is free", parse_bytes,
     &chosen.device_memory},
    {"--repeat", "N", "register N times, and write the last results", parse_positive_count,
     &chosen.repeat},
    {"--stats", "FILE", "write the costs of registering, without the files, as JSON; - prints them",
     TEXT(stats)},
    {0},
};

/* The pipeline remembers errors, but a wrong setting is wrong usage, and is told at once. */
static vxg_filter *build(vxg_pipeline *pipeline)
{
    static const char *const objects[] = {"transform", "inverse"};
    vxg_filter *fit = vxg_add(pipeline, "register", NULL);
    for (int input = 0; input < INPUTS; input++) {
        if (!chosen.inputs[input])
            continue;
        vxg_filter *reader = vxg_add(pipeline, "read", NULL);
        vxg_set_text(reader, "path", chosen.inputs[input]);
        vxg_connect(fit, input, reader, 0);
    }
    for (int i = 0; i < SETTINGS; i++)
        if (chosen.settings[i] && vxg_set_text(fit, parameters[i], chosen.settings[i]) != VXG_OK)
            return NULL;
    for (int i = 0; i < 2; i++) {
        if (chosen.images[i]) {
            vxg_filter *writer = vxg_add(pipeline, "write", NULL);
            vxg_set_text(writer, "path", chosen.images[i]);
            vxg_connect(writer, 0, fit, i);
        }
    }
    for (int i = 0; i < 2; i++) {
        if (chosen.transforms[i]) {
            vxg_filter *writer = vxg_add(pipeline, "write_transform", NULL);
            vxg_set_text(writer, "path", chosen.transforms[i]);
            vxg_set_measured(writer, "transform", fit, objects[i]);
        }
    }
    return vxg_keep(fit, true) == VXG_OK ? fit : NULL;
}

static vxg_status report(const runs *job, vxg_transaction *files)
{
    const vxg_status status = chosen.course ? table_save(job->timed, chosen.course, files) : VXG_OK;
    return status == VXG_OK && chosen.stats ? runs_save(job, chosen.stats, files) : status;
}

/* Tries the format with a transform like the result, which is no field after a linear stage. */
static vxg_status check_transform_path(const char *path, int axes)
{
    if (!path || (chosen.settings[1] && strcmp(chosen.settings[1], "deformable") == 0))
        return VXG_OK;
    vxg_object *like = vxg_transform_new("affine", axes, 0, NULL, 0, NULL);
    vxg_transaction *trial = like ? vxg_transaction_new() : NULL;
    const vxg_status status =
        trial ? vxg_transaction_add_transform(trial, path, like) : vxg_last_status();
    vxg_transaction_free(trial);
    vxg_object_unref(like);
    return status;
}

static vxg_status check_formats(vxg_filter *fit)
{
    vxg_status status = VXG_OK;
    for (int i = 0; status == VXG_OK && i < 2; i++) {
        const vxg_info *result = vxg_output_info(fit, i);
        status = result ? check_transform_path(chosen.transforms[i], result->dimension)
                        : vxg_last_status();
        if (status == VXG_OK && chosen.images[i])
            status = vxg_file_check_write(chosen.images[i], result, 0);
    }
    return status;
}

/* A registration takes a while, so a missing folder or a wrong format should be found before it. */
static vxg_status check_paths(vxg_filter *fit)
{
    const char *const paths[] = {chosen.images[0],     chosen.images[1], chosen.transforms[0],
                                 chosen.transforms[1], chosen.course,    chosen.stats};
    vxg_status status = VXG_OK;
    for (size_t i = 0; status == VXG_OK && i < sizeof paths / sizeof *paths; i++)
        status = report_file_check(paths[i]);
    return status == VXG_OK ? check_formats(fit) : status;
}

static int run(int count, char **words)
{
    (void)count, (void)words;
    if (!chosen.inputs[0] || !chosen.inputs[1])
        return complain(EXIT_USAGE, "--fixed and --moving are required");
    if (!chosen.images[0] && !chosen.images[1] && !chosen.transforms[0] && !chosen.transforms[1] &&
        !chosen.course && !chosen.stats)
        return complain(EXIT_USAGE, "ask for a result, as by --output-transform or --output-image");
    if (chosen.course && !table_printer_for(chosen.course))
        return complain(EXIT_USAGE, "--output-course takes a .csv or .json file, not '%s'",
                        chosen.course);

    runs job = {.context = ranks_new_context(chosen.device),
                .count = chosen.repeat ? chosen.repeat : 1,
                .read_first = true,
                .report = report};
    int status = EXIT_SUCCESS;
    if (!job.context || set_if_chosen(job.context, VXG_OPTION_THREADS, chosen.threads) != VXG_OK ||
        set_if_chosen(job.context, VXG_OPTION_MEMORY, chosen.memory) != VXG_OK ||
        set_if_chosen(job.context, VXG_OPTION_DEVICE_MEMORY, chosen.device_memory) != VXG_OK ||
        !(job.pipeline = vxg_pipeline_new(job.context)) || !(job.timed = build(job.pipeline)))
        status = report_refusal();
    else if (check_paths(job.timed) != VXG_OK || runs_perform(&job) != VXG_OK)
        status = report_failure();
    free(job.costs);
    vxg_pipeline_free(job.pipeline);
    vxg_context_free(job.context);
    return status;
}

const command register_command = {
    .name = "register",
    .help = "find the transform that brings one image onto another",
    .options = options,
    .run = run,
};
