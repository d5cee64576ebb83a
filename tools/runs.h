/* Updating a whole pipeline, once or many times, and what each update cost. */
#ifndef TOOLS_RUNS_H
#define TOOLS_RUNS_H

#include <voxgraft/pipeline.h>

#include <stdio.h>

typedef struct run_cost run_cost;

typedef struct runs {
    vxg_context *context;
    vxg_pipeline *pipeline;
    int count;
    bool read_first; /* files are read once, before the clock starts */
    bool from_host;  /* each run starts and ends with its images on the host */
    run_cost *costs; /* made by runs_perform; free() it */
} runs;

/* A value of 0 leaves the default, which under MPI is the rank's share of its machine. */
vxg_status set_if_chosen(vxg_context *context, vxg_option setting, int64_t value);

vxg_status runs_perform(runs *self);
/* The JSON of --stats. */
void runs_print(const runs *self, FILE *to);

#endif
