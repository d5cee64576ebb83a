// Neighbouring threads walk along neighbouring lines, so a warp's loads are contiguous.

#include "label_statistics.h"

__global__ void clear(uint64_t *words, int64_t count)
{
    if (vxg_thread() < count)
        words[vxg_thread()] = 0;
}

// Calls visit(key, position, value) for each voxel. The next few are always on their way, in a
// queue of registers, which keeps the loop rolled and the code short.
template <class Label, class Value, class Visit>
VXG_INLINE void walk_along(const line &own, label_key flip, const Label *labels,
                           const Value *values, Visit visit)
{
    constexpr int AHEAD = 4;
    Label next_labels[AHEAD] = {}, now_labels[AHEAD];
    Value next_values[AHEAD] = {}, now_values[AHEAD];
#pragma unroll 1
    for (int first = -AHEAD; first < own.length; first += AHEAD) {
#pragma unroll
        for (int i = 0; i < AHEAD; i++) {
            const int64_t offset = own.start + min(first + AHEAD + i, own.length - 1) * own.stride;
            now_labels[i] = next_labels[i];
            now_values[i] = next_values[i];
            next_labels[i] = __ldg(labels + offset);
            if (values)
                next_values[i] = __ldg(values + offset);
        }
#pragma unroll
        for (int i = 0; i < AHEAD; i++)
            if (first >= 0 && first + i < own.length)
                visit((label_key)now_labels[i] ^ flip, first + i, (double)now_values[i]);
    }
}

template <class Label> __global__ void find_labels(const Label *labels, walk all, census seen)
{
    if (vxg_thread() >= all.count || census_is_full(&seen))
        return;
    const line own = line_at(&all, vxg_thread());
    label_key last = (label_key)labels[own.start] ^ all.flip, before = last;
    census_add(&seen, last);
    walk_along(own, all.flip, labels, (const Label *)0, [&](label_key key, int, double) {
        if (key == last)
            return;
        if (key != before)
            census_add(&seen, key);
        before = last;
        last = key;
    });
}

__global__ void count_labels(census seen, double *count)
{
    *count = (double)*census_count(&seen);
}

// A bitonic sort in which every exchange puts the lower key first, so that absent keys past the end
// never move. A call merges runs of `first_run` keys, and then of twice as many, up to `last_run`.
// Each merger starts with keys at most `reach` apart, and goes on for as long as its block is alone
// in touching them.
__global__ void sort_keys(const label_key *found, label_key *keys, int64_t count, int64_t first_run,
                          int64_t last_run, int64_t reach)
{
    const int64_t pair = vxg_thread();
    for (int64_t i = 2 * pair; first_run == 1 && i < min(2 * pair + 2, count); i++)
        keys[i] = found[i];
    for (int64_t run = first_run; run <= last_run; run *= 2) {
        for (int64_t apart = min(run, reach); apart > 0; apart /= 2) {
            __syncthreads();
            const int64_t low = 2 * pair - (pair & (apart - 1));
            const int64_t high = apart == run ? low ^ (2 * run - 1) : low + apart;
            if (high < count && keys[high] < keys[low]) {
                const label_key lower = keys[high];
                keys[high] = keys[low];
                keys[low] = lower;
            }
            if (apart > blockDim.x)
                return;
        }
    }
}

VXG_INLINE walker walker_here(const walk &all, const ledger &totals)
{
    const int64_t copy = (vxg_thread() & (totals.copies - 1)) * totals.rows;
    return {&totals, copy, line_at(&all, vxg_thread()), DIMENSION, HAS_INTENSITY};
}

template <class Label, class Value>
__global__ void find_shapes(const Label *labels, const Value *values, walk all, ledger totals)
{
    if (vxg_thread() >= all.count)
        return;
    const walker self = walker_here(all, totals);
    shape_tally two[2] = {};
    walk_along(self.on, all.flip, labels, HAS_INTENSITY ? values : (const Value *)0,
               [&](label_key key, int position, double value) {
                   tally_shape(&self, two, key, position, value);
               });
    bank_shape(&self, &two[0]);
    bank_shape(&self, &two[1]);
}

template <class Value> __global__ void choose_scales(const Value *values, ledger totals)
{
    if (vxg_thread() >= totals.rows)
        return;
    const label_shape *shape = gather_shape(&totals, vxg_thread());
    totals.scales[vxg_thread()] = scale_for(shape, (double)values[~shape->first_offset]);
}

template <class Label, class Value>
__global__ void find_sums(const Label *labels, const Value *values, walk all, ledger totals)
{
    if (vxg_thread() >= all.count)
        return;
    const walker self = walker_here(all, totals);
    sum_tally two[2] = {};
    walk_along(self.on, all.flip, labels, values,
               [&](label_key key, int, double value) { tally_sums(&self, two, key, value); });
    bank_sums(&self, &two[0]);
    bank_sums(&self, &two[1]);
}

__global__ void report_labels(const label_table &to, ledger totals, walk all)
{
    if (vxg_thread() < totals.rows)
        report_label(&to, &totals, all.flip, vxg_thread());
}
