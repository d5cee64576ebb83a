#include "job/checking.h"

#include <stdlib.h>
#include <string.h>

static _Thread_local vxg_job *running;

void checking_begin(vxg_job *job)
{
    job->outer = running;
    running = job;
}

void checking_end(vxg_job *job)
{
    running = job->outer;
}

void vxg_report_allocation(const char *function)
{
    const char *setting = getenv("VOXGRAFT_CHECK");
    if (running && setting && strcmp(setting, "1") == 0)
        job_check(running, vxg_fail(VXG_ERROR_ARGUMENT,
                                    "its hook calls %s, but only the data manager may allocate "
                                    "device memory: use vxg_job_scratch",
                                    function ? function : "an allocator"));
}
