#include "runs.h"

#include "command.h"
#include "json.h"
#include "ranks.h"
#include "report_file.h"
#include "timeline.h"
#include "watch.h"

#include <inttypes.h>
#include <pthread.h>
#include <stdlib.h>
#include <string.h>

/* Taken from the context, since --from-host also transfers outside the update. */
static const struct {
    const char *key;
    vxg_counter counter;
} counters[] = {
    {"device_allocations", VXG_DEVICE_ALLOCATIONS},
    {"host_allocations", VXG_HOST_ALLOCATIONS},
    {"uploads", VXG_UPLOADS},
    {"downloads", VXG_DOWNLOADS},
    {"launches", VXG_LAUNCHES},
    {"waits", VXG_WAITS},
};

enum { COUNTERS = sizeof counters / sizeof *counters };

struct run_cost {
    double milliseconds;
    int64_t counts[COUNTERS];
    int64_t peak_device_bytes, peak_host_bytes;
};

vxg_status set_if_chosen(vxg_context *context, vxg_option setting, int64_t value)
{
    return value ? vxg_context_set(context, setting, value) : VXG_OK;
}

bool is_reader(const vxg_filter *filter)
{
    return strcmp(vxg_filter_type_of(filter)->name, "read") == 0;
}

static vxg_status for_each_filter(const runs *self, vxg_status (*visit)(const runs *, vxg_filter *))
{
    vxg_status status = VXG_OK;
    vxg_filter *filter = NULL;
    for (int i = 0; status == VXG_OK && (filter = vxg_filter_at(self->pipeline, i)); i++)
        status = visit(self, filter);
    return status;
}

static vxg_status read_and_keep(const runs *self, vxg_filter *filter)
{
    if (!is_reader(filter))
        return VXG_OK;
    if (watch_run(0, self->count) != VXG_OK || vxg_keep(filter, true) != VXG_OK)
        return vxg_last_status();
    return vxg_update(filter);
}

static vxg_status make_stale(const runs *self, vxg_filter *filter)
{
    if (!is_reader(filter))
        return vxg_modified(filter);
    if (self->from_host && !vxg_image_edit(vxg_output(filter, 0), VXG_ANY_TYPE))
        return vxg_last_status();
    return VXG_OK;
}

static vxg_status fetch_results(const runs *self, vxg_filter *filter)
{
    (void)self;
    int outputs = vxg_is_sink(filter) ? vxg_filter_type_of(filter)->outputs : 0;
    for (int i = 0; i < outputs; i++) {
        vxg_image *result = vxg_output(filter, i); /* a rank's share may be empty */
        if (result && !vxg_image_read(result, VXG_ANY_TYPE))
            return vxg_last_status();
    }
    return VXG_OK;
}

static vxg_status timed_update(const runs *self, run_cost *cost)
{
    for (int i = 0; i < COUNTERS; i++)
        cost->counts[i] = -vxg_context_count(self->context, counters[i].counter);
    double start = milliseconds_now();

    vxg_status status = self->timed ? vxg_update(self->timed) : ranks_update(self->pipeline);
    if (status == VXG_OK && self->from_host)
        status = for_each_filter(self, fetch_results);

    cost->milliseconds = milliseconds_now() - start;
    for (int i = 0; i < COUNTERS; i++)
        cost->counts[i] += vxg_context_count(self->context, counters[i].counter);
    cost->peak_device_bytes = vxg_pipeline_count(self->pipeline, VXG_PEAK_DEVICE_BYTES);
    cost->peak_host_bytes = vxg_pipeline_count(self->pipeline, VXG_PEAK_HOST_BYTES);
    return status;
}

static vxg_status run_once(runs *self, int run, vxg_transaction *files)
{
    if (!files || vxg_set_transaction(self->pipeline, files) != VXG_OK ||
        for_each_filter(self, make_stale) != VXG_OK || watch_run(run, self->count) != VXG_OK)
        return vxg_last_status();
    return timed_update(self, &self->costs[run]);
}

static void *free_context(void *context)
{
    double start = milliseconds_now();
    vxg_context_free(context);
    timeline_note("free memory and the device", start);
    return NULL;
}

/* Closing a GPU and waiting for the disk both take a while, so they go on together. */
static vxg_status commit_and_free(runs *self, vxg_transaction *files)
{
    vxg_pipeline_free(self->pipeline);
    pthread_t closer;
    bool is_closing = pthread_create(&closer, NULL, free_context, self->context) == 0;
    double start = milliseconds_now();
    vxg_status status = ranks_commit(files);
    timeline_note("flush and rename", start);
    if (is_closing)
        pthread_join(closer, NULL);
    else
        free_context(self->context);
    self->pipeline = NULL;
    self->context = NULL;
    return status;
}

static vxg_status report_and_commit(runs *self, vxg_transaction *files)
{
    if (self->report && is_first_rank() && self->report(self, files) != VXG_OK)
        return vxg_last_status();
    vxg_status status = flush_output();
    if (status == VXG_OK)
        status = watch_status();
    return status == VXG_OK ? commit_and_free(self, files) : status;
}

vxg_status runs_perform(runs *self)
{
    self->costs = calloc(self->count, sizeof *self->costs);
    if (!self->costs)
        return fail_no_memory();

    watch_begin(self->pipeline);
    vxg_transaction *files = NULL;
    vxg_status status = self->read_first ? for_each_filter(self, read_and_keep) : VXG_OK;
    for (int run = 0; run < self->count && status == VXG_OK; run++) {
        vxg_transaction_free(files);
        files = vxg_transaction_new();
        status = run_once(self, run, files);
    }
    if (status == VXG_OK && self->timed)
        status = ranks_update(self->pipeline);
    watch_end();
    if (status == VXG_OK)
        status = report_and_commit(self, files);
    if (self->pipeline)
        vxg_set_transaction(self->pipeline, NULL);
    vxg_transaction_free(files);
    return status;
}

/* All but the opening brace. */
static void print_cost(const run_cost *cost, FILE *to)
{
    fprintf(to, "\"ms\": %.6f", cost->milliseconds);
    for (int i = 0; i < COUNTERS; i++)
        fprintf(to, ", \"%s\": %" PRId64, counters[i].key, cost->counts[i]);
    fprintf(to, ", \"peak_host_bytes\": %" PRId64, cost->peak_host_bytes);
    fprintf(to, ", \"peak_device_bytes\": %" PRId64 "}", cost->peak_device_bytes);
}

void print_case_cost(FILE *to, const char *path, const vxg_pipeline *pipeline, double milliseconds)
{
    run_cost cost = {milliseconds,
                     .peak_device_bytes = vxg_pipeline_count(pipeline, VXG_PEAK_DEVICE_BYTES),
                     .peak_host_bytes = vxg_pipeline_count(pipeline, VXG_PEAK_HOST_BYTES)};
    for (int i = 0; i < COUNTERS; i++)
        cost.counts[i] = vxg_pipeline_count(pipeline, counters[i].counter);
    fputs("{\"case\": ", to);
    print_json_path(to, path);
    fputs(", ", to);
    print_cost(&cost, to);
}

static void print_placement(const vxg_filter *filter, FILE *to)
{
    const char *device = vxg_filter_device(filter);
    fprintf(to, "{\"name\": \"%s\", \"device\": ", vxg_filter_type_of(filter)->name);
    if (device)
        fprintf(to, "\"%s\"}", device);
    else
        fputs("null}", to);
}

void runs_print(const runs *self, FILE *to)
{
    fputs("{\"runs\": [", to);
    for (int run = 0; run < self->count; run++) {
        fputs(run ? ",\n  {" : "\n  {", to);
        print_cost(&self->costs[run], to);
    }
    fputs("],\n \"filters\": [", to);
    const vxg_filter *filter = NULL;
    for (int i = 0; (filter = vxg_filter_at(self->pipeline, i)); i++) {
        fputs(i ? ",\n  " : "\n  ", to);
        print_placement(filter, to);
    }
    fputs("]", to);
    ranks_print(to);
    fputs("}\n", to);
}

vxg_status runs_save(const runs *self, const char *path, vxg_transaction *files)
{
    report_file file;
    if (report_file_open(&file, path) != VXG_OK)
        return vxg_last_status();
    runs_print(self, file.stream);
    return report_file_close(&file, files);
}
