// Running sums over a block of 256 threads.
enum { BLOCK = 256 };

// The sum over a warp's lanes up to this one, and this one.
template <class T> VXG_INLINE T sum_through_lane(T own)
{
#pragma unroll
    for (unsigned distance = 1; distance < 32; distance *= 2) {
        const T earlier = __shfl_up_sync(~0u, own, distance);
        own += threadIdx.x % 32 >= distance ? earlier : 0;
    }
    return own;
}

// The sum over the threads before this one. Every thread of the block must call it.
template <class T> VXG_INLINE T sum_before(T own, T *total)
{
    __shared__ T of_warps[BLOCK / 32];
    const int lane = threadIdx.x % 32, warp = threadIdx.x / 32;
    T through = sum_through_lane(own);
    __syncthreads();
    if (lane == 31)
        of_warps[warp] = through;
    __syncthreads();
    *total = 0;
#pragma unroll
    for (int other = 0; other < BLOCK / 32; other++) {
        through += other < warp ? of_warps[other] : 0;
        *total += of_warps[other];
    }
    return through - own;
}

// One block replaces each count by the sum of those before it, and gives the sum of all.
template <class T> VXG_INLINE T accumulate(T *counts, int64_t length)
{
    constexpr int EACH = 8;
    T carried = 0;
    for (int64_t chunk = 0; chunk < length; chunk += BLOCK * EACH) {
        const int64_t first = chunk + threadIdx.x * EACH;
        T own[EACH], sum = 0, total;
#pragma unroll
        for (int i = 0; i < EACH; i++)
            sum += own[i] = first + i < length ? counts[first + i] : 0;
        sum = carried + sum_before(sum, &total);
        carried += total;
#pragma unroll
        for (int i = 0; i < EACH; sum += own[i++])
            if (first + i < length)
                counts[first + i] = sum;
    }
    return carried;
}
