/* Processes that share one update. The engine knows them through these functions alone, which
 * libvoxgraft-mpi supplies. That library is built with the engine, so this is no public API. */
#ifndef PLAN_TEAM_H
#define PLAN_TEAM_H

#include <voxgraft/pipeline.h>

typedef struct team team;
struct team {
    int rank, size;

    /* All members call these two in the same order. Once one member has failed, they fail for all.
     * `agree` passes on this member's status. `merge` gives every member the bitwise or of all
     * members' bytes, so each fills in its own part and leaves the rest zero. */
    vxg_status (*agree)(team *self, vxg_status own);
    vxg_status (*merge)(team *self, void *bytes, size_t count);

    /* Fails if another member has failed, without waiting. */
    vxg_status (*poll)(team *self);
    /* Notes a file or folder to remove if the process is killed before its commit. */
    vxg_status (*note_temporary)(team *self, const char *path);
};

VXG_API vxg_status vxg_private_update_in_team(vxg_pipeline *pipeline, team *members, int count,
                                              vxg_filter *const *filters);

#endif
