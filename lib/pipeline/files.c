#include "pipeline/files.h"

#include "io/transaction.h"
#include "pipeline/progress.h"
#include "pipeline/team.h"

void files_forget(vxg_filter *filter)
{
    vxg_writer_free(filter->file.writer);
    vxg_transaction_free(filter->file.transaction);
    filter->file.writer = NULL;
    filter->file.transaction = NULL;
}

bool files_have_changed(const vxg_filter *filter)
{
    return transaction_is_outdated(filter->file.transaction);
}

vxg_status files_need_transaction(vxg_filter *filter)
{
    if (!filter->file.transaction)
        filter->file.transaction = vxg_transaction_new();
    return filter->file.transaction ? VXG_OK : vxg_last_status();
}

static bool is_writing(const vxg_filter *filter)
{
    return filter->file.writer || transaction_is_pending(filter->file.transaction);
}

static vxg_status collect(vxg_filter *filter, vxg_transaction **all)
{
    TRY(files_need_transaction(filter));
    vxg_writer *writer = filter->file.writer;
    filter->file.writer = NULL;
    if (writer)
        TRY(vxg_transaction_add(filter->file.transaction, writer));
    if (!*all && !(*all = vxg_transaction_new()))
        return vxg_last_status();
    return transaction_hand_over(filter->file.transaction, *all);
}

vxg_status files_end(vxg_pipeline *planner, vxg_status status)
{
    const update *current = &planner->update;
    vxg_transaction *all = NULL;
    for (int i = 0; i < current->visited.count; i++) {
        vxg_filter *filter = current->visited.items[i];
        if (!is_writing(filter))
            continue;
        if (status == VXG_OK)
            status = filter_blame(filter, collect(filter, &all));
        if (status != VXG_OK) {
            files_forget(filter);
            filter_drop_results(filter);
        }
    }
    if (status == VXG_OK && all)
        status = report_progress(planner, 0); /* the last chance to cancel */
    if (current->team)
        status = current->team->agree(current->team, status);
    if (status == VXG_OK && all)
        status = planner->transaction ? transaction_hand_over(all, planner->transaction)
                                      : vxg_transaction_commit(all);
    vxg_transaction_free(all);
    return status;
}

vxg_status vxg_set_transaction(vxg_pipeline *pipeline, vxg_transaction *transaction)
{
    if (!pipeline)
        return error_null(__func__, "the pipeline");
    pipeline_settle(pipeline);
    pipeline->transaction = transaction;
    return VXG_OK;
}
