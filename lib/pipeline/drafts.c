#include "pipeline/drafts.h"

#include "pipeline/progress.h"

void draft_close(vxg_filter *filter)
{
    vxg_writer_free(filter->file.writer);
    filter->file.writer = NULL;
}

vxg_status drafts_end(vxg_pipeline *planner, vxg_status status)
{
    bool has_committed = false;
    for (int i = 0; i < planner->update.visited.count; i++) {
        vxg_filter *filter = planner->update.visited.items[i];
        if (!filter->file.writer)
            continue;
        if (status == VXG_OK && !has_committed)
            status = report_progress(planner, 0); /* the last chance to cancel */
        if (status == VXG_OK)
            status = filter_blame(filter, vxg_writer_commit(filter->file.writer));
        if (status != VXG_OK)
            filter_drop_results(filter);
        has_committed = true;
        draft_close(filter);
    }
    return status;
}
