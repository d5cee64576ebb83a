/* The checking mode, which turns a hook's silent mistakes into errors. */
#ifndef JOB_CHECKING_H
#define JOB_CHECKING_H

#include "job/job.h"

void checking_begin(vxg_job *job);
void checking_end(vxg_job *job);

#endif
