/* A REQUIRE that fails on the device leaves two words in the pipeline's cell there: its body, and
 * the hash of its message. The host looks before it uses a result, and at the end of the update. */
#ifndef BODY_FAILURE_H
#define BODY_FAILURE_H

#include "job/job.h"

/* The cell's memory, for a kernel. */
vxg_status failure_cell(vxg_job *job, void **memory);
/* Waits for the device, if a body that can fail has run there since the last look. */
vxg_status failure_check(vxg_pipeline *top);
/* At the start of an update: forgets what one that has failed left behind. */
vxg_status failure_reset(vxg_pipeline *top);

#endif
