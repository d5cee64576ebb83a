#include "one_case.h"

#include "../command.h"
#include "../results.h"
#include "../runs.h"
#include "../watch.h"

#include <stdlib.h>
#include <string.h>
#include <sys/stat.h>

/* If that fails, the filter that writes there will say why. */
static void make_folders_for(char *file)
{
    for (char *slash = file; *file && (slash = strchr(slash + 1, '/'));) {
        *slash = '\0';
        mkdir(file, ACCESSPERMS);
        *slash = '/';
    }
}

vxg_status case_prepare(const each_request *request, const path_templates *paths, const char *path,
                        vxg_pipeline *pipeline, int64_t *input_samples)
{
    if (template_build(request, path, pipeline) != VXG_OK)
        return vxg_last_status();
    vxg_filter *filter = NULL;
    for (int i = 0; (filter = vxg_filter_at(pipeline, i)); i++) {
        if (!is_reader(filter))
            continue;
        const vxg_info *info = vxg_output_info(filter, 0);
        if (!info)
            return vxg_last_status();
        *input_samples += vxg_info_samples(info);
    }
    for (const path_template *each = paths->items; each < paths->items + paths->count; each++) {
        char *file = each->is_written ? template_fill(each->text, path, false) : NULL;
        if (file)
            make_folders_for(file);
        free(file);
    }
    return VXG_OK;
}

static vxg_status save_table(const each_request *request, const char *path, vxg_filter *filter,
                             vxg_transaction *files)
{
    char *name = template_fill(request->table, path, false);
    vxg_status status = name ? table_save(filter, name, files) : vxg_last_status();
    free(name);
    return status;
}

static vxg_status print_line(const each_request *request, const char *path, vxg_pipeline *pipeline,
                             vxg_transaction *files, FILE *to)
{
    if (request->explains)
        print_explanation(to, request->context, pipeline);
    json_line line = {.to = to};
    json_line_key(&line, "case");
    print_json_path(to, path);
    vxg_filter *filter = NULL, *saved = request->table ? last_table(pipeline) : NULL;
    vxg_status status = VXG_OK;
    for (int i = 0; status == VXG_OK && (filter = vxg_filter_at(pipeline, i)); i++) {
        status = add_results(&line, filter);
        if (status == VXG_OK && makes_table(filter))
            status = filter == saved ? save_table(request, path, filter, files)
                                     : add_table(&line, filter);
    }
    json_line_end(&line);
    return status;
}

static char *cost_of(const char *path, const vxg_pipeline *pipeline, double milliseconds)
{
    memory_stream cost;
    vxg_status status = memory_stream_open(&cost);
    if (status == VXG_OK)
        print_case_cost(cost.stream, path, pipeline, milliseconds);
    return memory_stream_close(&cost, status);
}

vxg_status case_compute(const each_request *request, const char *path, vxg_pipeline *pipeline,
                        case_outcome *outcome)
{
    double start = milliseconds_now();
    if (!(outcome->files = vxg_transaction_new()) ||
        vxg_set_transaction(pipeline, outcome->files) != VXG_OK ||
        vxg_update_all(pipeline, 0, NULL) != VXG_OK ||
        (request->stats && !(outcome->cost = cost_of(path, pipeline, milliseconds_now() - start))))
        return vxg_last_status();
    memory_stream printed;
    vxg_status status = memory_stream_open(&printed);
    if (status == VXG_OK)
        status = print_line(request, path, pipeline, outcome->files, printed.stream);
    outcome->printed = memory_stream_close(&printed, status);
    return outcome->printed ? VXG_OK : vxg_last_status();
}

void case_outcome_free(case_outcome *outcome)
{
    vxg_transaction_free(outcome->files);
    free(outcome->printed);
    free(outcome->cost);
    free(outcome->error);
    *outcome = (case_outcome){0};
}
