/* RTK's way of naming projections: the files of a folder whose names match a regular expression. */
#ifndef TOOLS_PROJECTION_FILES_H
#define TOOLS_PROJECTION_FILES_H

#include <voxgraft/pipeline.h>

/* A source that stacks them in the order of their names, comparing runs of digits as numbers. With
 * `keeps_grids`, their pixels must lie in the same places. NULL, with a message, if none matches.
 * For one use in a process. */
vxg_filter *add_projection_files(vxg_pipeline *pipeline, const char *folder, const char *expression,
                                 bool keeps_grids);
void forget_projection_files(void);

#endif
