/* RTK's way of naming projections: the files of a folder whose names match a regular expression. */
#ifndef TOOLS_PROJECTION_FILES_H
#define TOOLS_PROJECTION_FILES_H

#include <voxgraft/pipeline.h>

/* A source that stacks them in the order of their names, in which `by_number` compares runs of
 * digits as numbers. NULL, with a message, if none matches. For one use in a process. */
vxg_filter *add_projection_files(vxg_pipeline *pipeline, const char *folder, const char *expression,
                                 bool by_number);
void forget_projection_files(void);

#endif
