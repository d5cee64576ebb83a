/* `voxgraft run`: builds a pipeline from words or a file, updates it, and prints what it found. */
#include "command.h"
#include "ranks.h"
#include "report_file.h"
#include "results.h"
#include "runs.h"
#include "table.h"
#include "timeline.h"

#include <errno.h>
#include <stdlib.h>
#include <string.h>

static struct {
    const char *file, *device, *stats, *table;
    int threads, repeat;
    int64_t memory, device_memory;
    bool no_fusion, from_host, explain, timeline;
} chosen;

static const option options[] = {
    {"-f", "FILE", "take the pipeline from a file; - is standard input", parse_text, &chosen.file},
    {"--device", "NAME", "auto, cpu, cuda, cuda:N or sim; default $VOXGRAFT_DEVICE or auto",
     parse_text, &chosen.device},
    {"--threads", "N", "CPU threads; default one for each core", parse_count, &chosen.threads},
    PLUGIN_OPTION,
    {"--no-fusion", NULL, "run every filter by itself", parse_flag, &chosen.no_fusion},
    MEMORY_OPTIONS(&chosen.memory, &chosen.device_memory),
    {"--repeat", "N", "read the inputs first, untimed; then compute the rest N times",
     parse_positive_count, &chosen.repeat},
    {"--from-host", NULL, "start and end each repeated run with the images on the host", parse_flag,
     &chosen.from_host},
    {"--stats", "FILE", "write times, allocations and transfers as JSON; - is standard output",
     parse_text, &chosen.stats},
    {"--table", "FILE", "save the last table as .csv or .json; - prints it as CSV", parse_text,
     &chosen.table},
    {"--explain", NULL, "print placement, fused groups, buffers, transfers and pieces", parse_flag,
     &chosen.explain},
    {"--timeline", NULL, "show on standard error when each phase of the job ran", parse_flag,
     &chosen.timeline},
    {0},
};

/* Stops at the limit, since a pipe may never end. */
static int read_text(const char *path, char **text)
{
    enum { LONGEST_FILE = 16 << 20 };
    FILE *file = strcmp(path, "-") == 0 ? stdin : fopen(path, "rb");
    if (!file)
        return complain(EXIT_FAILURE, "cannot open %s: %s", path, strerror(errno));
    *text = calloc(LONGEST_FILE + 1, 1);
    size_t length = *text ? fread(*text, 1, LONGEST_FILE + 1, file) : 0;

    int status = EXIT_SUCCESS;
    if (!*text || ferror(file))
        status = complain(EXIT_FAILURE, "cannot read %s: %s", path, strerror(errno));
    else if (memchr(*text, '\0', length))
        status = complain(EXIT_USAGE, "%s is binary or UTF-16; a pipeline is UTF-8 text", path);
    else if (length > LONGEST_FILE)
        status =
            complain(EXIT_USAGE, "%s is longer than the limit of %d MiB", path, LONGEST_FILE >> 20);
    if (file != stdin)
        fclose(file);
    return status;
}

/* Only the first rank has a standard input. */
static int parse_file(vxg_pipeline *pipeline, const char *path)
{
    char *text = NULL;
    int status = is_first_rank() ? read_text(path, &text) : EXIT_SUCCESS;
    if (status == EXIT_SUCCESS &&
        (ranks_share_text(&text) != VXG_OK || vxg_parse(pipeline, text ? text : "") != VXG_OK)) {
        vxg_fail(vxg_last_status(), "%s: %s", path, vxg_last_error());
        status = report_refusal();
    }
    free(text);
    return status;
}

static int build(runs *job, int count, char **words)
{
    if (chosen.timeline && is_first_rank())
        timeline_begin();
    job->context = ranks_new_context(chosen.device);
    if (!job->context ||
        set_if_chosen(job->context, VXG_OPTION_THREADS, chosen.threads) != VXG_OK ||
        set_if_chosen(job->context, VXG_OPTION_MEMORY, chosen.memory) != VXG_OK ||
        vxg_context_set(job->context, VXG_OPTION_DEVICE_MEMORY, chosen.device_memory) != VXG_OK ||
        vxg_context_set(job->context, VXG_OPTION_FUSION, !chosen.no_fusion) != VXG_OK)
        return report_refusal();
    timeline_watch(job->context);
    job->pipeline = vxg_pipeline_new(job->context);
    if (!job->pipeline)
        return report_failure();
    if (chosen.file)
        return parse_file(job->pipeline, chosen.file);
    if (vxg_parse_words(job->pipeline, count, (const char *const *)words) != VXG_OK)
        return report_refusal();
    return EXIT_SUCCESS;
}

static bool makes_table(const vxg_filter *filter)
{
    return vxg_filter_type_of(filter)->flags & VXG_MAKES_TABLE;
}

/* The filter whose table --table saves, or NULL. */
static vxg_filter *saved_table(const runs *job)
{
    vxg_filter *filter = NULL, *last = NULL;
    for (int i = 0; chosen.table && (filter = vxg_filter_at(job->pipeline, i)); i++)
        last = makes_table(filter) ? filter : last;
    return last;
}

static vxg_status print_table(const runs *job, vxg_filter *filter, vxg_transaction *files)
{
    const vxg_column *columns = vxg_columns(filter);
    if (!columns)
        return vxg_last_status();
    if (filter != saved_table(job)) {
        print_table_as_json(stdout, columns);
        return VXG_OK;
    }
    report_file file;
    if (report_file_open(&file, chosen.table) != VXG_OK)
        return vxg_last_status();
    table_printer_for(chosen.table)(file.stream, columns);
    return report_file_close(&file, files);
}

static vxg_status write_stats(const runs *job, vxg_transaction *files)
{
    report_file file;
    if (report_file_open(&file, chosen.stats) != VXG_OK)
        return vxg_last_status();
    runs_print(job, file.stream);
    return report_file_close(&file, files);
}

static vxg_status report(const runs *job, vxg_transaction *files)
{
    if (chosen.explain)
        printf("device %s: %s\n%s", vxg_context_device(job->context),
               vxg_context_description(job->context), vxg_explain(job->pipeline));
    vxg_filter *filter = NULL;
    for (int i = 0; (filter = vxg_filter_at(job->pipeline, i)); i++)
        if (print_results(filter) != VXG_OK ||
            (makes_table(filter) && print_table(job, filter, files) != VXG_OK))
            return vxg_last_status();
    return chosen.stats ? write_stats(job, files) : VXG_OK;
}

static int run(int count, char **words)
{
    if (chosen.file && count > 0)
        return complain(EXIT_USAGE, "-f gives the pipeline, so '%s' is a word too many", words[0]);
    if (!chosen.file && count == 0)
        return complain(EXIT_USAGE, "run needs a pipeline, such as: read in.mha ! write out.mha");
    if (chosen.table && !table_printer_for(chosen.table))
        return complain(EXIT_USAGE, "--table takes a .csv or .json file, not '%s'", chosen.table);

    runs job = {.count = chosen.repeat ? chosen.repeat : 1,
                .read_first = chosen.repeat || chosen.from_host,
                .from_host = chosen.from_host,
                .report = report};
    int status = build(&job, count, words);
    if (status == EXIT_SUCCESS && chosen.table && !saved_table(&job))
        status =
            complain(EXIT_USAGE, "--table needs a filter that makes a table, such as histogram");
    if (status == EXIT_SUCCESS && is_first_rank() &&
        (report_file_check(chosen.table) != VXG_OK || report_file_check(chosen.stats) != VXG_OK))
        status = report_failure();
    if (status == EXIT_SUCCESS && runs_perform(&job) != VXG_OK)
        status = report_failure();
    free(job.costs);
    vxg_pipeline_free(job.pipeline);
    vxg_context_free(job.context);
    timeline_end(stderr);
    return status;
}

const command run_command = {
    .name = "run",
    .operands = "PIPELINE",
    .help = "run filters: ! feeds the next one, and , starts another chain",
    .options = options,
    .run = run,
    .is_shared = true,
};
