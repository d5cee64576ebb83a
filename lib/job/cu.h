/* The time in which a hook calls CUDA code of its own. */
#ifndef JOB_CU_H
#define JOB_CU_H

#include "job/job.h"

/* After a data hook. A failure becomes the job's. */
void cu_end(vxg_job *job);

#endif
