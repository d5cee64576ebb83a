/* The part of a program that depends on measurements in the device's memory. */
#ifndef JOB_MEASURED_H
#define JOB_MEASURED_H

#include "job/job.h"

/* The member of the root's group that a step's `source` names. */
vxg_filter *group_member(const node *root, int which);

/* Marks the steps that the device is to compute, in a program that is finished. */
void measured_mark(const node *root, program *run);
/* Before an invocation: brings the values that the program needs on the host there. */
vxg_status measured_fetch(const node *root, const program *run);
/* After it: queues one thread that computes the marked steps. */
vxg_status measured_compute(vxg_job *job, const node *root, invocation *call);

#endif
