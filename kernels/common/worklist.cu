// A pass over a worklist. Only the device knows its length, so a fixed grid strides over it.
// The caller includes worklist_calls.cu, and defines `worklist_arguments` and visit_item.

template <class T, class Merge> VXG_INLINE T over_warp(T value, Merge merge)
{
#pragma unroll
    for (int distance = 16; distance > 0; distance /= 2)
        value = merge(value, __shfl_down_sync(~0u, value, distance));
    return value;
}

VXG_INLINE void append_batch(const worklist_visit &visit)
{
    worklist_batch &batch = *visit.batch;
    __syncthreads();
    const unsigned count = min(batch.count, (unsigned)BATCH_ENTRIES);
    if (threadIdx.x == 0 && count)
        batch.start = atomicAdd(visit.count, (uint64_t)count);
    __syncthreads();
    for (unsigned k = threadIdx.x; k < count; k += blockDim.x)
        visit.entries[batch.start + k] = batch.entries[k];
    if (threadIdx.x == 0)
        batch.count = 0;
    __syncthreads();
}

__global__ void visit_items(const worklist_pass &pass, const worklist_arguments &arguments)
{
    const int64_t first = pass.list ? start_of_part(pass.list, pass.first_part) : 0;
    const int64_t end =
        pass.list ? start_of_part(pass.list, pass.first_part + pass.parts) : pass.items;
    int64_t start = first + (int64_t)blockIdx.x * blockDim.x;
    if (start >= end)
        return;
    __shared__ worklist_batch batch;
    worklist_visit visit = {nullptr, nullptr, &batch, end};
    if (pass.found) {
        visit.entries = entries_of(pass.found) + start_of_part(pass.found, pass.found_part);
        visit.count = &pass.found->counts[pass.found_part];
        if (threadIdx.x == 0)
            batch.count = 0;
        __syncthreads();
    }
    for (; start < end; start += (int64_t)gridDim.x * blockDim.x) {
        if (start + threadIdx.x < end)
            visit_item(&arguments, start + threadIdx.x, &visit);
        if (pass.found)
            append_batch(visit);
    }
    if (!pass.totals)
        return;
#pragma unroll
    for (int k = 0; k < WORKLIST_TOTALS; k++) {
        const uint64_t sum = over_warp(visit.totals.sums[k], [](auto a, auto b) { return a + b; });
        const unsigned most = over_warp(__float_as_uint(visit.totals.maxima[k]),
                                        [](auto a, auto b) { return max(a, b); });
        if (threadIdx.x % 32 == 0 && sum)
            atomicAdd(&pass.totals->sums[k], sum);
        if (threadIdx.x % 32 == 0 && most)
            atomicMax((unsigned *)&pass.totals->maxima[k], most);
    }
}
