// Each thread of a whole warp has N consecutive samples, of which the first `room` exist. The warp
// stores them in their order, so that few sectors are touched however the runs are aligned.
template <int N, class Output, class T>
VXG_INLINE void store_runs(const Output &out, int64_t offset, int room, const T *values)
{
    constexpr int PITCH = N + (N * sizeof(T) > 32 ? 16 / sizeof(T) : 0);
    __shared__ __align__(16) T stage[THREADS * PITCH];
    const int lane = threadIdx.x % 32;
    vxg_write<N, true>(stage + threadIdx.x * PITCH, values);
    __syncwarp();
#pragma unroll
    for (int turn = 0; turn < N; turn++) {
        const int owner = turn * (32 / N) + lane / N, place = lane % N;
        const int64_t start = __shfl_sync(~0u, offset, owner);
        if (place < __shfl_sync(~0u, room, owner))
            out.store(start + place, stage[(threadIdx.x - lane + owner) * PITCH + place]);
    }
    __syncwarp();
}
