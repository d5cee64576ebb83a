// A thread for each voxel.
constexpr int PATCH_LANES = 1;
#define FOR_LANES(lane) for (int lane = 0; lane < PATCH_LANES; lane++)
#define PATCH_EXP2(x) exp2f(x)
#include "patches.h"

__global__ void compare(const float *__restrict__ image, float *__restrict__ results,
                        const int64_t *__restrict__ taps, const float *__restrict__ weights,
                        const int32_t *__restrict__ candidates, const patch_search &search)
{
    const int64_t voxel = vxg_thread(), row = voxel / search.size[0], z = row / search.size[1];
    if (z >= search.size[2])
        return;
    float own[1][2];
    compare_patches(&search, image, (int)(voxel - row * search.size[0]),
                    (int)(row - z * search.size[1]), (int)z, taps, weights, candidates, own);
    vxg_write<2, false>(results + 2 * voxel, own[0]);
}
