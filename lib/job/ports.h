/* Turns a group of fused expressions into a program, bound to the images that it reads. */
#ifndef JOB_PORTS_H
#define JOB_PORTS_H

#include "job/job.h"

/* Leaves the images' memory out, so that the caller can still choose to work in place. */
vxg_status group_program(vxg_job *job, node *root, const program **found);
/* Fetches the images, on the job's side. */
vxg_status group_invoke(vxg_job *job, node *root, invocation *call);

/* An input of a pointwise group whose voxels its result may overwrite, or NULL. */
const vxg_image *group_spare_input(node *root);

#endif
