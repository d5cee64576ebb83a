/* What building a pipeline from text needs beyond the public functions. */
#ifndef PIPELINE_BUILDING_H
#define PIPELINE_BUILDING_H

#include <voxgraft/pipeline.h>

#include <stdbool.h>

/* Keeps the thread's message as the pipeline's sticky error, unless `status` is VXG_OK or it has
 * one already. Returns `status`. */
vxg_status pipeline_remember(vxg_pipeline *pipeline, vxg_status status);
bool pipeline_has_sticky_error(const vxg_pipeline *pipeline);
/* Removes all filters but the first `filter_count`, which must not depend on the others. */
void pipeline_truncate(vxg_pipeline *pipeline, int filter_count);

#endif
