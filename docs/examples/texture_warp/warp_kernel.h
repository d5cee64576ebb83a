/* The wrapper in warp_kernel.cu. */
#ifndef WARP_KERNEL_H
#define WARP_KERNEL_H

#ifdef __cplusplus
extern "C"
#endif
    void
    launch_warp(unsigned long long volume, const float *field, float *out, const int size[3],
                const float index_to_point[12], const float point_to_index[12]);

#endif
