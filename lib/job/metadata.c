/* How a hook reads its inputs' metadata, and gives its outputs their own. */
#include "job/job.h"

const vxg_metadata *vxg_job_input_metadata(vxg_job *job, int input)
{
    if (!vxg_job_input_info(job, input))
        return NULL;
    job->filter->reads_metadata |= job->phase & (INFORMING | BUILDING);
    return outlet_at(job->filter->inputs[input])->metadata;
}

vxg_status vxg_job_set_metadata(vxg_job *job, int output, const vxg_metadata *metadata)
{
    if (job_allows(job, __func__, INFORMING) && job_has_output(job, output)) {
        outlet_set_metadata(&job->filter->outputs[output], metadata);
        job->filter->outputs[output].has_own_metadata = true;
    }
    return vxg_job_status(job);
}
