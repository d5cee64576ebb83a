/* Updating a whole pipeline, once or many times, and what each update cost. */
#ifndef TOOLS_RUNS_H
#define TOOLS_RUNS_H

#include <voxgraft/pipeline.h>

#include <stdio.h>

typedef struct run_cost run_cost;

typedef struct runs runs;
struct runs {
    vxg_context *context;
    vxg_pipeline *pipeline;
    int count;
    bool read_first;   /* files are read once, before the clock starts */
    bool from_host;    /* each run starts and ends with its images on the host */
    vxg_filter *timed; /* if not NULL, the runs update only this, and the sinks follow once */
    /* Prints the results and adds files of its own, before any file takes its place. Or NULL. */
    vxg_status (*report)(const runs *self, vxg_transaction *files);
    run_cost *costs; /* made by runs_perform; free() it */
};

bool is_reader(const vxg_filter *filter);
/* A value of 0 leaves the default, which under MPI is the rank's share of its machine. */
vxg_status set_if_chosen(vxg_context *context, vxg_option setting, int64_t value);

/* The files of the last run take their places only if all else has worked, printing included.
 * Before that, it frees the pipeline and the context, and sets them to NULL. */
vxg_status runs_perform(runs *self);
/* The JSON of --stats. */
void runs_print(const runs *self, FILE *to);
/* The same into a file, which joins `files`. */
vxg_status runs_save(const runs *self, const char *path, vxg_transaction *files);
/* An entry of its "runs", for the one update of a case of --each. */
void print_case_cost(FILE *to, const char *path, const vxg_pipeline *pipeline, double milliseconds);

#endif
