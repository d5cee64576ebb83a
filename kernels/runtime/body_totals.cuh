// The totals of a thread, and their merging in a block.

VXG_INLINE double vxg_no_total(int total)
{
    return total < 16 && vxg_has(BODY_MINIMA, total)   ? INFINITY
           : total < 16 && vxg_has(BODY_MAXIMA, total) ? -INFINITY
                                                       : 0;
}

// How many totals from this one on are merged together; 0 within a vxg_moments.
VXG_INLINE constexpr int vxg_words_of(int total)
{
    return total < BODY_FIRST_MOMENTS || total >= BODY_FIRST_SUM ? 1
           : (total - BODY_FIRST_MOMENTS) % VXG_BODY_WORDS       ? 0
                                                                 : VXG_BODY_WORDS;
}

// While a thread adds, extremes of floats stay floats and counts are integers, which is cheaper.
struct vxg_totals {
    static constexpr int COUNT = vxg_at_least_one(BODY_TOTALS);
    double wide[COUNT];
    float narrow[COUNT];
    int counts[COUNT] = {};
    bool has_pivot[COUNT] = {};

    VXG_INLINE vxg_totals()
    {
#pragma unroll
        for (int total = 0; total < COUNT; total++)
            wide[total] = narrow[total] = (float)vxg_no_total(total);
    }

    template <class T> VXG_INLINE void sum(bool is_valid, int total, T value)
    {
        if (is_valid && sizeof value == sizeof(bool))
            counts[total] += (int)value;
        else if (is_valid)
            wide[total] += (double)value;
    }

    template <class T> VXG_INLINE void lower(bool is_valid, int total, T value)
    {
        if (is_valid && sizeof value == sizeof *narrow)
            narrow[total] = fminf(narrow[total], (float)value);
        else if (is_valid && value < wide[total])
            wide[total] = value;
    }

    template <class T> VXG_INLINE void raise(bool is_valid, int total, T value)
    {
        if (is_valid && sizeof value == sizeof *narrow)
            narrow[total] = fmaxf(narrow[total], (float)value);
        else if (is_valid && value > wide[total])
            wide[total] = value;
    }

    VXG_INLINE void moments(bool is_valid, int total, double value)
    {
        if (!is_valid)
            return;
        double *own = wide + total;
        own[VXG_BODY_PIVOT] = has_pivot[total] ? own[VXG_BODY_PIVOT] : value;
        has_pivot[total] = true;
        counts[total]++;
        const double deviation = value - own[VXG_BODY_PIVOT];
        own[VXG_BODY_SQUARES] = fma(deviation, deviation, own[VXG_BODY_SQUARES]);
        own[VXG_BODY_DEVIATIONS] += deviation;
    }

    VXG_INLINE double *finish()
    {
#pragma unroll
        for (int total = 0; total < COUNT; total++) {
            if (vxg_no_total(total) > 0)
                lower(true, total, (double)narrow[total]);
            else if (vxg_no_total(total) < 0)
                raise(true, total, (double)narrow[total]);
            else if (counts[total] != 0)
                wide[total] += counts[total];
        }
        return wide;
    }
};

VXG_INLINE void vxg_merge_totals(int total, double *a, const double *b)
{
    if (vxg_words_of(total) > 1) {
        vxg_body_merge_moments(a, b, 1);
    } else if (vxg_words_of(total) == 1) {
        *a = vxg_no_total(total) > 0   ? (*b < *a ? *b : *a)
             : vxg_no_total(total) < 0 ? (*b > *a ? *b : *a)
                                       : *a + *b;
    }
}

// The result is that of the first of `lanes` threads.
VXG_INLINE void vxg_merge_lanes(double *totals, int lanes)
{
#pragma unroll
    for (int total = 0; total < BODY_TOTALS; total++) {
        if (vxg_words_of(total) > 1)
            vxg_body_centre_moments(totals + total);
#pragma unroll
        for (int distance = lanes / 2; distance > 0; distance /= 2) {
            double other[VXG_BODY_WORDS];
#pragma unroll
            for (int word = 0; word < vxg_words_of(total); word++)
                other[word] = __shfl_down_sync(~0u, totals[total + word], distance);
            vxg_merge_totals(total, totals + total, other);
        }
    }
}

// Gives the block's totals to its first thread, and says whether that is this one.
template <int THREADS> VXG_INLINE bool vxg_merge_block(double *totals)
{
    __shared__ double of_warps[vxg_at_least_one(BODY_TOTALS)][THREADS / 32];
    const int thread = threadIdx.y * blockDim.x + threadIdx.x;
    vxg_merge_lanes(totals, 32);
#pragma unroll
    for (int total = 0; total < BODY_TOTALS; total++)
        if (thread % 32 == 0)
            of_warps[total][thread / 32] = totals[total];
    __syncthreads();
    if (thread >= 32)
        return false;
#pragma unroll
    for (int total = 0; total < BODY_TOTALS; total++)
        totals[total] = of_warps[total][thread % (THREADS / 32)];
    vxg_merge_lanes(totals, THREADS / 32);
#pragma unroll
    for (int total = 0; total < BODY_TOTALS; total++)
        if (vxg_words_of(total) > 1)
            vxg_body_centre_moments(totals + total);
    return thread == 0;
}
