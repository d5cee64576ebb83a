/* `voxgraft run`: builds a pipeline from words or a file, updates it, and prints what it found. */
#include "command.h"
#include "each/each.h"
#include "ranks.h"
#include "report_file.h"
#include "results.h"
#include "runs.h"
#include "table.h"
#include "timeline.h"

#include <errno.h>
#include <stdlib.h>
#include <string.h>
#include <unistd.h>

static struct {
    const char *file, *device, *stats, *table;
    int threads, repeat;
    int64_t memory, device_memory;
    bool no_fusion, from_host, explain, timeline, skip_done;
    string_list patterns;
} chosen;

static int parse_pattern(const option *self, const char *value)
{
    return string_list_add(self->target, strdup(value)) == VXG_OK ? EXIT_SUCCESS : report_failure();
}

static const option options[] = {
    {"-f", "FILE", "take the pipeline from a file; - is standard input", parse_text, &chosen.file},
    {"--each", "PATTERN", "run for each file that matches, as {} and {stem}; may be repeated",
     parse_pattern, &chosen.patterns},
    {"--skip-done", NULL, "with --each: leave out cases whose files are there and up to date",
     parse_flag, &chosen.skip_done},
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

static int refuse_file(void)
{
    vxg_fail(vxg_last_status(), "%s: %s", chosen.file, vxg_last_error());
    return report_refusal();
}

/* Only the first rank has a standard input. */
static int share_file(char **text)
{
    int status = is_first_rank() ? read_text(chosen.file, text) : EXIT_SUCCESS;
    return status != EXIT_SUCCESS || ranks_share_text(text) == VXG_OK ? status : refuse_file();
}

static int open_context(vxg_context **context)
{
    if (chosen.timeline && is_first_rank())
        timeline_begin();
    *context = ranks_new_context(chosen.device);
    if (!*context || set_if_chosen(*context, VXG_OPTION_THREADS, chosen.threads) != VXG_OK ||
        vxg_context_set(*context, VXG_OPTION_DEVICE_MEMORY, chosen.device_memory) != VXG_OK ||
        vxg_context_set(*context, VXG_OPTION_FUSION, !chosen.no_fusion) != VXG_OK)
        return report_refusal();
    timeline_watch(*context);
    return set_if_chosen(*context, VXG_OPTION_MEMORY, chosen.memory) == VXG_OK ? EXIT_SUCCESS
                                                                               : report_refusal();
}

static int build(runs *job, const char *text, int count, char **words)
{
    job->pipeline = vxg_pipeline_new(job->context);
    if (!job->pipeline)
        return report_failure();
    if (text && vxg_parse(job->pipeline, text) != VXG_OK)
        return refuse_file();
    if ((!text && vxg_parse_words(job->pipeline, count, (const char *const *)words) != VXG_OK) ||
        (chosen.table && !last_table(job->pipeline) && fail_without_table() != VXG_OK))
        return report_refusal();
    return EXIT_SUCCESS;
}

static vxg_status print_line(vxg_status (*add)(json_line *, vxg_filter *), vxg_filter *filter)
{
    json_line line = {.to = stdout};
    vxg_status status = add(&line, filter);
    json_line_end(&line);
    return status;
}

static vxg_status report(const runs *job, vxg_transaction *files)
{
    if (chosen.explain)
        print_explanation(stdout, job->context, job->pipeline);
    vxg_filter *filter = NULL, *saved = chosen.table ? last_table(job->pipeline) : NULL;
    vxg_status status = VXG_OK;
    for (int i = 0; status == VXG_OK && (filter = vxg_filter_at(job->pipeline, i)); i++) {
        status = print_line(add_results, filter);
        if (status == VXG_OK && makes_table(filter))
            status = filter == saved ? table_save(filter, chosen.table, files)
                                     : print_line(add_table, filter);
    }
    return status == VXG_OK && chosen.stats ? runs_save(job, chosen.stats, files) : status;
}

static int run_single(runs *job, const char *text, int count, char **words)
{
    int status = build(job, text, count, words);
    if (status == EXIT_SUCCESS && is_first_rank() &&
        (report_file_check(chosen.table) != VXG_OK || report_file_check(chosen.stats) != VXG_OK))
        status = report_failure();
    return status != EXIT_SUCCESS || runs_perform(job) == VXG_OK ? status : report_failure();
}

static int run_many(vxg_context *context, const char *text, int count, char **words)
{
    return run_each(&(each_request){
        context, chosen.patterns, text, count, (const char *const *)words, .table = chosen.table,
        .stats = chosen.stats, .skips_done = chosen.skip_done, .explains = chosen.explain,
        .threads = chosen.threads, .device_memory = chosen.device_memory});
}

static int check_usage(int count, char **words)
{
    bool has_cases = chosen.patterns.count > 0;
    if (has_cases && count > 0 && !vxg_filter_type_find(words[0]) && access(words[0], F_OK) == 0)
        return complain(
            EXIT_USAGE,
            "'%s' is a file: put the pattern of --each in quotes, or the shell expands it",
            words[0]);
    if (chosen.file && count > 0)
        return complain(EXIT_USAGE, "-f gives the pipeline, so '%s' is a word too many", words[0]);
    if (!chosen.file && count == 0)
        return complain(EXIT_USAGE, "run needs a pipeline, such as: read in.mha ! write out.mha");
    if (chosen.table && !table_printer_for(chosen.table))
        return complain(EXIT_USAGE, "--table takes a .csv or .json file, not '%s'", chosen.table);
    if (chosen.skip_done && !has_cases)
        return complain(EXIT_USAGE, "--skip-done needs --each");
    if (has_cases && (chosen.repeat || chosen.from_host))
        return complain(EXIT_USAGE,
                        "--repeat and --from-host time one case, and do not go with --each");
    if (has_cases && chosen.table && strcmp(chosen.table, "-") == 0)
        return complain(EXIT_USAGE,
                        "with --each, --table takes a file for each case, such as out/{stem}.csv");
    return EXIT_SUCCESS;
}

static int run(int count, char **words)
{
    runs job = {.count = chosen.repeat ? chosen.repeat : 1,
                .read_first = chosen.repeat || chosen.from_host,
                .from_host = chosen.from_host,
                .report = report};
    char *text = NULL;
    int status = check_usage(count, words);
    if (status == EXIT_SUCCESS)
        status = open_context(&job.context);
    if (status == EXIT_SUCCESS && chosen.file)
        status = share_file(&text);
    if (status == EXIT_SUCCESS)
        status = chosen.patterns.count ? run_many(job.context, text, count, words)
                                       : run_single(&job, text, count, words);
    free(text);
    free(job.costs);
    string_list_free(&chosen.patterns);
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
