// Barriers, warp operations and atomics on sim.
inline void __trap()
{
    vxg_sim_now.services->trap();
}
inline void __threadfence()
{
}
inline void __threadfence_block()
{
}
inline void __threadfence_system()
{
}

inline int __syncthreads_count(int vote)
{
    return vxg_sim_now.services->barrier(vote);
}
inline void __syncthreads()
{
    __syncthreads_count(0);
}
inline int __syncthreads_or(int vote)
{
    return __syncthreads_count(vote) != 0;
}
inline int __syncthreads_and(int vote)
{
    return __syncthreads_count(!vote) == 0;
}

inline int vxg_sim_lane()
{
    return (threadIdx.x + blockDim.x * (threadIdx.y + blockDim.y * threadIdx.z)) % 32;
}
inline unsigned __activemask(int line = __builtin_LINE())
{
    return vxg_sim_now.services->converge(line);
}
inline void __syncwarp(unsigned mask = ~0u)
{
    vxg_sim_now.services->shuffle(mask, 0, 0);
}

// Narrow integers are promoted, as by CUDA's overloads.
template <class T> inline auto vxg_sim_shuffle(unsigned mask, T value, int source)
{
    return vxg_sim_bits<decltype(+value)>(
        vxg_sim_now.services->shuffle(mask, vxg_sim_bits<unsigned long long>(+value), source));
}
template <class T> inline auto __shfl_sync(unsigned mask, T value, int source, int width = 32)
{
    return vxg_sim_shuffle(mask, value, (vxg_sim_lane() & -width) | (source & (width - 1)));
}
template <class T> inline auto __shfl_up_sync(unsigned mask, T value, unsigned by, int width = 32)
{
    int lane = vxg_sim_lane(), step = by % 32;
    return vxg_sim_shuffle(mask, value, lane % width >= step ? lane - step : lane);
}
template <class T> inline auto __shfl_down_sync(unsigned mask, T value, unsigned by, int width = 32)
{
    int lane = vxg_sim_lane(), step = by % 32;
    return vxg_sim_shuffle(mask, value, lane % width + step < width ? lane + step : lane);
}
template <class T> inline auto __shfl_xor_sync(unsigned mask, T value, int flip, int width = 32)
{
    int lane = vxg_sim_lane(), source = lane ^ (flip & 31);
    return vxg_sim_shuffle(mask, value, source <= (lane | (width - 1)) ? source : lane);
}

// Calls fold(result, lane, its value) for each lane that came.
template <class Result, class T, class Fold>
inline Result vxg_sim_fold(unsigned mask, T value, Result result, Fold fold)
{
    unsigned long long values[32];
    unsigned lanes =
        vxg_sim_now.services->gather(mask, vxg_sim_bits<unsigned long long>(value), values);
    for (int lane = 0; lane < 32; lane++)
        if (lanes >> lane & 1)
            result = fold(result, lane, vxg_sim_bits<T>(values[lane]));
    return result;
}
template <class T> inline unsigned __match_any_sync(unsigned mask, T value)
{
    auto own = vxg_sim_bits<unsigned long long>(value);
    return vxg_sim_fold(mask, own, 0u, [own](unsigned same, int lane, unsigned long long other) {
        return same | unsigned(other == own) << lane;
    });
}
template <class T> inline unsigned __match_all_sync(unsigned mask, T value, int *all)
{
    *all = __match_any_sync(mask, value) == __match_any_sync(mask, 0);
    return *all ? mask : 0;
}
template <class T> inline unsigned __ballot_sync(unsigned mask, T vote)
{
    return vxg_sim_fold(mask, int(vote), 0u, [](unsigned yes, int lane, int other) {
        return yes | unsigned(other != 0) << lane;
    });
}
template <class T> inline int __any_sync(unsigned mask, T vote)
{
    return __ballot_sync(mask, vote) != 0;
}
template <class T> inline int __all_sync(unsigned mask, T vote)
{
    return __ballot_sync(mask, !vote) == 0;
}

#define VXG_SIM_REDUCE(name, start, step)                                                          \
    template <class T> inline auto __reduce_##name##_sync(unsigned mask, T value)                  \
    {                                                                                              \
        typedef decltype(+value) Word;                                                             \
        return vxg_sim_fold(mask, +value, Word(start), [](Word a, int, Word b) { return step; });  \
    }
VXG_SIM_REDUCE(add, 0, unsigned(a) + unsigned(b))
VXG_SIM_REDUCE(min, value, min(a, b))
VXG_SIM_REDUCE(max, value, max(a, b))
VXG_SIM_REDUCE(and, value, (a & b))
VXG_SIM_REDUCE(or, 0, a | b)
VXG_SIM_REDUCE(xor, 0, a ^ b)

// On a card an atomic sum wraps.
template <class T> inline T vxg_sim_sum(T a, T b)
{
    return a + b;
}
inline int vxg_sim_sum(int a, int b)
{
    return unsigned(a) + unsigned(b);
}

#define VXG_SIM_ATOMIC(name, result)                                                               \
    template <class T> inline T name(T *at, typename vxg_sim_same<T>::type value)                  \
    {                                                                                              \
        T old = *at;                                                                               \
        *at = result;                                                                              \
        return old;                                                                                \
    }
VXG_SIM_ATOMIC(atomicAdd, vxg_sim_sum(old, value))
VXG_SIM_ATOMIC(atomicSub, unsigned(old) - unsigned(value))
VXG_SIM_ATOMIC(atomicExch, value)
VXG_SIM_ATOMIC(atomicMin, min(old, value))
VXG_SIM_ATOMIC(atomicMax, max(old, value))
VXG_SIM_ATOMIC(atomicAnd, (old & value))
VXG_SIM_ATOMIC(atomicOr, old | value)
VXG_SIM_ATOMIC(atomicXor, old ^ value)
VXG_SIM_ATOMIC(atomicInc, old >= value ? 0 : old + 1)
VXG_SIM_ATOMIC(atomicDec, old == 0 || old > value ? value : old - 1)
#define atomicAdd_block atomicAdd
#define atomicAdd_system atomicAdd

template <class T>
inline T atomicCAS(T *at, typename vxg_sim_same<T>::type expected,
                   typename vxg_sim_same<T>::type value)
{
    return atomicExch(at, *at == expected ? value : *at);
}
