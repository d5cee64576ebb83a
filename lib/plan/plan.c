#include "plan/plan.h"

#include "plan/demand.h"
#include "plan/requests.h"
#include "plan/share.h"

static void demand_share_to_gather(vxg_pipeline *planner, vxg_filter *filter)
{
    vxg_region share = share_to_gather(planner->update.team, &filter->outputs->info);
    for (int output = 0; output < filter->type->outputs && region_voxels(&share) > 0; output++)
        demand_output((outlet_link){filter, output}, &share);
}

vxg_status make_plan(vxg_pipeline *planner)
{
    vxg_filter *measurer = planner->update.measurer;
    demand_reset(planner);
    if (planner->update.gathered) {
        demand_share_to_gather(planner, planner->update.gathered);
        return demand_propagate(planner, true);
    }
    if (measurer) {
        measurer->is_needed = true;
        return demand_propagate(planner, true);
    }
    TRY(requests_make(planner));
    TRY(demand_propagate(planner, false));
    requests_prepare(planner);
    return VXG_OK;
}
