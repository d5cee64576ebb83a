// What every kernel's text may use, besides CUDA's own functions.
typedef signed char int8_t;
typedef unsigned char uint8_t;
typedef short int16_t;
typedef unsigned short uint16_t;
typedef int int32_t;
typedef unsigned int uint32_t;
typedef long long int64_t;
typedef unsigned long long uint64_t;

#define VXG_INLINE __device__ __forceinline__

// The number of this thread in a launch by vxg_launch_over.
VXG_INLINE int64_t vxg_thread()
{
    return (int64_t)blockIdx.x * blockDim.x + threadIdx.x;
}

template <class T> VXG_INLINE T vxg_clamp(T value, T lowest, T highest)
{
    return value < lowest ? lowest : value > highest ? highest : value;
}

template <class T> struct vxg_traits {
    static constexpr bool is_integer = true, is_signed = (T)-1 < (T)1;
    static constexpr T highest = (T)(~0ull >> (64 - 8 * sizeof(T) + is_signed));
    static constexpr T lowest = is_signed ? (T)(-highest - 1) : 0;
};

template <> struct vxg_traits<float> {
    static constexpr bool is_integer = false, is_signed = true;
    static constexpr float highest = 3.402823466e38f, lowest = -highest;
};

template <> struct vxg_traits<double> {
    static constexpr bool is_integer = false, is_signed = true;
    static constexpr double highest = 1.7976931348623157e308, lowest = -highest;
};

#ifndef VXG_SIM
// A card's conversion from f32 saturates by itself, and takes NaN to 0.
template <class To> VXG_INLINE To vxg_saturate(float value)
{
    int result;
    if constexpr (sizeof(To) == 1 && vxg_traits<To>::is_signed)
        asm("cvt.rzi.sat.s8.f32 %0, %1;" : "=r"(result) : "f"(value));
    else if constexpr (sizeof(To) == 1)
        asm("cvt.rzi.sat.u8.f32 %0, %1;" : "=r"(result) : "f"(value));
    else if constexpr (vxg_traits<To>::is_signed)
        asm("cvt.rzi.sat.s16.f32 %0, %1;" : "=r"(result) : "f"(value));
    else
        asm("cvt.rzi.sat.u16.f32 %0, %1;" : "=r"(result) : "f"(value));
    return (To)result;
}
#endif

// As `cast` does: integers wrap, and a float is truncated and saturates, with NaN becoming 0.
template <class To, class From> VXG_INLINE To vxg_convert(From value)
{
    if constexpr (vxg_traits<To>::is_integer && !vxg_traits<From>::is_integer) {
        constexpr To lowest = vxg_traits<To>::lowest, highest = vxg_traits<To>::highest;
#ifndef VXG_SIM
        if constexpr (sizeof(To) <= 2 && sizeof(From) == 4)
            return vxg_saturate<To>(value);
        if constexpr (sizeof(To) <= 2 && sizeof(From) == 8)
            return value == value ? min(max(__double2int_rz(value), (int)lowest), (int)highest) : 0;
#endif
        return value >= (From)highest  ? highest
               : value > (From)lowest  ? (To)value
               : value <= (From)lowest ? lowest
                                       : (To)0;
    } else {
        return (To)value;
    }
}

#include "norm.cuh"

// N values that start at a multiple of N move in the widest accesses that their size allows.
template <class T, int N, bool ALIGNED> struct vxg_packing {
    static constexpr int bytes = N * sizeof(T), divisor = bytes & -bytes;
    static constexpr int count = (!ALIGNED ? sizeof(T) : divisor < 16 ? divisor : 16) / sizeof(T);
    struct alignas(count * sizeof(T)) packet {
        T values[count];
    };
};

template <int N, bool ALIGNED, class T> VXG_INLINE void vxg_read(const T *memory, T *values)
{
    typedef vxg_packing<T, N, ALIGNED> packing;
#pragma unroll
    for (int first = 0; first < N; first += packing::count) {
        const typename packing::packet moved = *(const typename packing::packet *)(memory + first);
#pragma unroll
        for (int i = 0; i < packing::count; i++)
            values[first + i] = moved.values[i];
    }
}

template <int N, bool ALIGNED, class T> VXG_INLINE void vxg_write(T *memory, const T *values)
{
    typedef vxg_packing<T, N, ALIGNED> packing;
#pragma unroll
    for (int first = 0; first < N; first += packing::count) {
        typename packing::packet moved;
#pragma unroll
        for (int i = 0; i < packing::count; i++)
            moved.values[i] = values[first + i];
        *(typename packing::packet *)(memory + first) = moved;
    }
}

// Starts a line of memory on its way into the L2 cache.
VXG_INLINE void vxg_prefetch([[maybe_unused]] const void *memory)
{
#ifndef VXG_SIM
    asm volatile("prefetch.global.L2 [%0];" ::"l"(memory));
#endif
}

// A program computes N items from number `item` on. The library writes one for each group of fused
// filters; these two serve the views into which nothing is fused.
template <class T, bool ALIGNED> struct vxg_plain_load {
    typedef T result_type;
    static constexpr bool aligned = ALIGNED, reads_one_image = true;
    const T *image0;
    VXG_INLINE void prefetch(int64_t item) const
    {
        vxg_prefetch(image0 + item);
    }
    template <int N, class Given> VXG_INLINE void compute(int64_t item, Given, T *values) const
    {
        vxg_read<N, ALIGNED>(image0 + item, values);
    }
};

template <class T, bool ALIGNED> struct vxg_plain_store {
    typedef T result_type;
    static constexpr int result_components = 1;
    static constexpr bool aligned = ALIGNED;
    T *result;
    template <int N, class Given> VXG_INLINE void compute(int64_t, Given given, T *values) const
    {
#pragma unroll
        for (int i = 0; i < N; i++)
            values[i] = given.at(i, 0);
    }
};

struct vxg_nothing_given {
};

template <class T, class From> struct vxg_given_values {
    const From *values;
    VXG_INLINE T at(int i, int) const
    {
        return vxg_convert<T>(values[i]);
    }
};

// The neighbours that a stencil's program reads, for N voxels along x.
template <class T, int N, int COUNT, class Index> struct vxg_gathered {
    T values[COUNT ? COUNT : 1][N];
    Index first[4]; // the first voxel's index in the whole image

    VXG_INLINE T at(int i, int which) const
    {
        return values[which][i];
    }

    VXG_INLINE int64_t index(int i, int axis) const
    {
        return first[axis] + (axis == 0 ? i : 0);
    }
};

// N samples as they lie in memory. Narrow ones stay packed, since unpacking waits for the load.
template <class T, int N, bool IS_PACKED> struct vxg_fetched {
    typedef T type;
    T words[N];
};

template <class T, int N> struct vxg_fetched<T, N, true> {
    typedef T type;
    uint32_t words[N * sizeof(T) / 4];
};

template <int N, bool ALIGNED, class T> VXG_INLINE auto vxg_fetch(const T *memory)
{
    vxg_fetched<T, N, ALIGNED && sizeof(T) < 4 && N * sizeof(T) % 4 == 0> fetched;
    vxg_read<sizeof fetched / sizeof *fetched.words, ALIGNED>((decltype(+fetched.words))memory,
                                                              fetched.words);
    return fetched;
}

// What vxg_pass_input passes. Offsets count samples, and are multiples of N.
template <class T, class Program> struct vxg_input_port {
    typedef T type;
    Program program;

    template <int N, class To> VXG_INLINE void load(int64_t offset, To *values) const
    {
        T loaded[N];
        program.template compute<N>(offset, vxg_nothing_given(), loaded);
#pragma unroll
        for (int i = 0; i < N; i++)
            values[i] = vxg_convert<To>(loaded[i]);
    }

    // `load` in two halves, so that a kernel can work while the samples are on their way.
    template <int N> VXG_INLINE auto start_load(int64_t offset) const
    {
        if constexpr (Program::reads_one_image) {
            return vxg_fetch<N, Program::aligned>(program.image0 + offset);
        } else {
            vxg_fetched<T, N, false> computed;
            load<N>(offset, computed.words);
            return computed;
        }
    }

    template <int N, class Fetched, class To>
    VXG_INLINE void finish_load(const Fetched &fetched, To *values) const
    {
        alignas(16) typename Fetched::type samples[N];
        memcpy(samples, fetched.words, sizeof samples);
        if constexpr (Program::reads_one_image) {
            vxg_input_port from_samples = *this;
            from_samples.program.image0 = samples;
            from_samples.template load<N>(0, values);
        } else {
#pragma unroll
            for (int i = 0; i < N; i++)
                values[i] = vxg_convert<To>(samples[i]);
        }
    }

    // Hints that this sample and those beside it will be loaded soon.
    VXG_INLINE void prefetch(int64_t offset) const
    {
        program.prefetch(offset);
    }

    VXG_INLINE T load(int64_t offset) const
    {
        T value;
        load<1>(offset, &value);
        return value;
    }
};

// What vxg_pass_output passes.
template <class T, class Program> struct vxg_output_port {
    typedef T type;
    typedef typename Program::result_type result_type;
    static constexpr int result_components = Program::result_components;
    Program program;

    template <int N> VXG_INLINE void write(int64_t item, const result_type *results) const
    {
        vxg_write<N * result_components, Program::aligned>(
            program.result + item * result_components, results);
    }

    // What `store` would write.
    template <class From> VXG_INLINE result_type compute(int64_t offset, From value) const
    {
        result_type result;
        program.template compute<1>(offset, vxg_given_values<T, From>{&value}, &result);
        return result;
    }

    // For a stencil: the neighbours of N voxels from `index` on. It asks for those at each offset
    // by around.load<X, Y, Z, T, COMPONENT>(values).
    template <int N, class Around, class Index>
    VXG_INLINE auto gather(const Around &around, const Index (&index)[4]) const
    {
        vxg_gathered<typename Around::type, N, Program::given_count, Index> row = {
            {}, {index[0], index[1], index[2], index[3]}};
        program.gather(around, row.values);
        return row;
    }

    // Computes and writes the results of those voxels, of which the first has the number `item`.
    template <int N, class Gathered> VXG_INLINE void finish(int64_t item, const Gathered &row) const
    {
        result_type results[N * result_components];
        program.template compute<N>(item, row, results);
        write<N>(item, results);
    }

    template <int N, class From> VXG_INLINE void store(int64_t offset, const From *values) const
    {
        finish<N>(offset, vxg_given_values<T, From>{values});
    }

    template <class From> VXG_INLINE void store(int64_t offset, From value) const
    {
        store<1>(offset, &value);
    }
};

template <bool> struct vxg_condition {
};
template <> struct vxg_condition<true> {
    typedef int type;
};
template <bool CONDITION> using vxg_only_if = typename vxg_condition<CONDITION>::type;

// What vxg_pass_struct passes. A parameter such as float4 needs a copy that is aligned further.
template <int BYTES> struct alignas(8) vxg_struct {
    unsigned char bytes[BYTES];
    template <class T, vxg_only_if<sizeof(T) == BYTES && alignof(T) <= 8> = 0>
    VXG_INLINE operator T &() const // from `const T &`, g++ would not deduce a parameter by value
    {
        return *(T *)bytes;
    }
    template <class T, vxg_only_if<sizeof(T) == BYTES && 8 < alignof(T)> = 0>
    VXG_INLINE operator T() const
    {
        T aligned;
        memcpy((void *)&aligned, bytes, BYTES);
        return aligned;
    }
};
