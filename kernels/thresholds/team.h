/* Work on a histogram is written once, for a team: the threads of one block, or on the host a
 * single thread. All members run the same code, and share out the loops that take long. */
#ifndef KERNELS_TEAM_H
#define KERNELS_TEAM_H

#ifdef __cplusplus
#define MEMBER ((int32_t)threadIdx.x)
#define MEMBERS ((int32_t)blockDim.x)
#define MEET() __syncthreads()
#define MEET_AND_COUNT(condition) __syncthreads_count(condition)
#define SHARED_FUNCTION __device__ inline
#else
#define MEMBER 0
#define MEMBERS 1
#define MEET() ((void)0)
#define MEET_AND_COUNT(condition) (condition)
#define SHARED_FUNCTION static inline
#endif

#define SHARE_OUT(i, first, end) for (int32_t i = (first) + MEMBER; i < (end); i += MEMBERS)

#endif
