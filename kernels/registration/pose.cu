#include "pose.h"

__global__ void make_pose(const pose_frame &frame, const double *parameters, float *entries)
{
    if (vxg_thread() == 0)
        list_pose(&frame, parameters, entries);
}

__global__ void apply_chain_rule(const pose_frame &frame, const double *parameters,
                                 const double *sums, double *derivative)
{
    if (vxg_thread() < frame.count)
        derivative[vxg_thread()] = derivative_by(&frame, parameters, sums, (int)vxg_thread());
}
