// For a REQUIRE in a finish. The first body that fails is the one to report.
struct finish_failure {
    unsigned long long *cell, finish;
    template <uint32_t MESSAGE> VXG_INLINE void require(bool holds) const
    {
        if (!holds && atomicCAS(cell, 0, finish) == 0)
            cell[1] = MESSAGE;
    }
};

// One block merges the slots of totals, in a fixed order, and makes the measurements.
__global__ void finish(const body_partials &layout, const vxg_parameters &parameters,
                       int64_t identity, uint64_t *failure, const uint64_t *partials,
                       double *measurements)
{
    double totals[vxg_at_least_one(BODY_TOTALS)];
#pragma unroll
    for (int total = 0; total < BODY_TOTALS; total++)
        totals[total] = vxg_no_total(total);
#pragma unroll 4
    for (int slot = threadIdx.x; slot < layout.slots; slot += BODY_MERGE_THREADS) {
        const double *own = (const double *)partials + body_slot_offset(&layout, slot, BODY_TOTALS);
#pragma unroll
        for (int total = 0; total < BODY_TOTALS; total++)
            vxg_merge_totals(total, totals + total, own + total);
    }
    if (!vxg_merge_block<BODY_MERGE_THREADS>(totals))
        return;
    for (int total = BODY_FIRST_MOMENTS; total < BODY_FIRST_SUM; total += VXG_BODY_WORDS)
        vxg_body_finish_moments(totals + total);
    vxg_call_finish(finish_failure{(unsigned long long *)failure, (unsigned long long)identity},
                    totals, measurements, parameters);
}
