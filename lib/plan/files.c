#include "plan/files.h"

#include "io/transaction.h"
#include "plan/team.h"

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
    task_budget budget = tasks_set_budget(pool_codec_budget(queue_of(filter)->context));
    vxg_status status = writer ? vxg_transaction_add(filter->file.transaction, writer) : VXG_OK;
    tasks_set_budget(budget);
    TRY(status);
    if (!*all && !(*all = vxg_transaction_new()))
        return vxg_last_status();
    return transaction_hand_over(filter->file.transaction, *all);
}

vxg_status files_end(update *current, vxg_status status)
{
    vxg_transaction *callers = current->pipeline->transaction;
    vxg_transaction *all = NULL;
    FOR_EACH_NODE (one, current->plan.nodes) {
        vxg_filter *filter = one->filter;
        if (!is_writing(filter))
            continue;
        if (status == VXG_OK)
            status = filter_blame(filter, collect(filter, &all));
        if (status != VXG_OK) {
            filter_forget_files(filter);
            cache_drop_results(filter);
        }
    }
    if (status == VXG_OK && all)
        status = report_progress(current, 0); /* the last chance to cancel */
    if (current->team)
        status = current->team->agree(current->team, status);
    if (status == VXG_OK && all)
        status = callers ? transaction_hand_over(all, callers) : vxg_transaction_commit(all);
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
