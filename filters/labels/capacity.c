#include "labels/capacity.h"

static vxg_status check_count(vxg_job *job)
{
    vxg_type type = vxg_job_input_info(job, 0)->type;
    if (vxg_job_is_pending(job, "count") || vxg_job_real(job, "count") <= vxg_type_highest(type))
        return VXG_OK;
    return vxg_fail(VXG_ERROR_UNSUPPORTED, "there are %.0f labels, and %s numbers only %.0f%s",
                    vxg_job_real(job, "count"), vxg_type_name(type), vxg_type_highest(type),
                    vxg_type_lowest(type) < 0 ? ": cast them to a wider type first" : "");
}

static const vxg_filter_type checked_labels = {
    .struct_size = sizeof(vxg_filter_type),
    .name = "checked_labels",
    .help = "Passes labels on, unless their measured count is beyond their type.",
    .inputs = 1,
    .outputs = 1,
    .parameters = PARAMETERS({"count", VXG_REAL, .initial = "0"}),
    .generate_output_information = check_count,
    .expression = "a",
};

vxg_status graft_labels(vxg_job *job, vxg_filter *labels, const char *count, double most)
{
    if (most <= vxg_type_highest(vxg_job_output_info(job, 0)->type))
        return vxg_graft(job, 0, labels, 0);
    vxg_filter *checked = vxg_add_type(vxg_job_pipeline(job), &checked_labels, labels);
    vxg_set_measured(checked, "count", labels, count);
    return vxg_graft(job, 0, checked, 0);
}
