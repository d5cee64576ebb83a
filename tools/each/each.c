/* The main thread goes through the cases in order. It prints each one's line and then commits its
 * files, so whatever --skip-done finds done has been printed. Ranks get the cases in turn, and the
 * first prints for all. */
#include "each.h"

#include "../command.h"
#include "../ranks.h"
#include "../report_file.h"
#include "../timeline.h"
#include "../watch.h"
#include "cases.h"
#include "workers.h"

#include <stdlib.h>

typedef struct batch {
    const each_request *request;
    string_list cases;
    workers *workers;
    FILE *stats; /* NULL without --stats, and on other ranks than the first */
    int reported, failed, skipped;
} batch;

static void report_failed_case(batch *self, int number, const char *cause)
{
    watch_clear();
    fprintf(stderr, "voxgraft: case '%s': %s\n", self->cases.items[number],
            cause && *cause ? cause : "out of host memory");
    self->failed++;
}

static vxg_status report(batch *self, int number, const case_outcome *outcome)
{
    if (!outcome->printed || !*outcome->printed) {
        report_failed_case(self, number, outcome->error);
        return VXG_OK;
    }
    watch_clear();
    fputs(outcome->printed, stdout);
    if (self->stats)
        fprintf(self->stats, "%s\n  %s", self->reported ? "," : "", outcome->cost);
    self->reported++;
    return flush_output();
}

static vxg_status report_others_case(batch *self, int number)
{
    int rank = number % ranks_count();
    case_outcome outcome = {0};
    outcome.printed = ranks_receive(rank);
    outcome.cost = ranks_receive(rank);
    outcome.error = ranks_receive(rank);
    vxg_status status = report(self, number, &outcome);
    case_outcome_free(&outcome);
    return status;
}

static vxg_status finish_own_case(batch *self, int number)
{
    case_outcome outcome = {0};
    do {
        if (watch_status() != VXG_OK)
            return vxg_last_status();
        watch_show((number + workers_progress(self->workers)) / self->cases.count);
    } while (!workers_take(self->workers, &outcome));
    vxg_status status = VXG_OK;
    if (is_first_rank()) {
        status = report(self, number, &outcome);
    } else {
        ranks_send(outcome.printed);
        ranks_send(outcome.cost);
        ranks_send(outcome.error);
    }
    double start = milliseconds_now();
    if (status == VXG_OK && outcome.files && ranks_commit_own(outcome.files) != VXG_OK)
        report_failed_case(self, number, vxg_last_error());
    timeline_note("flush and rename", start);
    case_outcome_free(&outcome);
    return status;
}

static vxg_status go_through_cases(batch *self, const path_templates *paths)
{
    self->workers =
        workers_start(self->request, paths, &self->cases, ranks_number(), ranks_count());
    vxg_status status = self->workers ? VXG_OK : vxg_last_status();
    for (int number = 0; number < self->cases.count && status == VXG_OK; number++) {
        if (number % ranks_count() == ranks_number())
            status = finish_own_case(self, number);
        else if (is_first_rank())
            status = report_others_case(self, number);
    }
    if (self->workers)
        workers_end(self->workers);
    watch_end();
    return status;
}

/* The cases that were done are in it, even if others have failed. */
static vxg_status save_stats(const char *path, const char *costs)
{
    vxg_transaction *files = vxg_transaction_new();
    report_file file;
    vxg_status status = files ? report_file_open(&file, path) : vxg_last_status();
    if (status == VXG_OK) {
        fprintf(file.stream, "{\"runs\": [%s]}\n", costs);
        status = report_file_close(&file, files);
    }
    if (status == VXG_OK)
        status = ranks_commit_own(files);
    vxg_transaction_free(files);
    return status;
}

static int run_cases(batch *self, const path_templates *paths)
{
    memory_stream costs = {0};
    bool has_stats = self->request->stats && is_first_rank();
    if (has_stats && memory_stream_open(&costs) != VXG_OK)
        return ranks_abandon(report_failure());
    self->stats = costs.stream;
    if (self->skipped)
        fprintf(stderr, "voxgraft: skipping %d of %d cases, which are done\n", self->skipped,
                self->skipped + self->cases.count);
    watch_begin(NULL);
    vxg_status outcome = go_through_cases(self, paths);
    int status = outcome == VXG_OK ? EXIT_SUCCESS : ranks_abandon(report_failure());
    int failed = ranks_sum(self->failed);
    char *all_costs = has_stats ? memory_stream_close(&costs, VXG_OK) : NULL;
    if (has_stats && outcome == VXG_OK &&
        (!all_costs || save_stats(self->request->stats, all_costs) != VXG_OK))
        status = report_failure();
    free(all_costs);
    return failed && is_first_rank()
               ? complain(EXIT_FAILURE, "%d of %d cases failed", failed, self->cases.count)
               : status;
}

int run_each(const each_request *request)
{
    path_templates paths = {0};
    batch self = {.request = request};
    int status = template_survey(request, &paths) == VXG_OK &&
                         (!is_first_rank() || report_file_check(request->stats) == VXG_OK) &&
                         cases_find(request, &paths, &self.cases, &self.skipped) == VXG_OK
                     ? run_cases(&self, &paths)
                     : report_refusal();
    string_list_free(&self.cases);
    path_templates_free(&paths);
    return status;
}
