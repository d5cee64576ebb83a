// What comes before every kernel on sim: CUDA C++ for the host's compiler. It includes no standard
// header, since those take longer to compile than a kernel does. One thread of one block runs at a
// time, so shared memory is static data and every operation is atomic.
#include "dialect_sim_state.cuh"

#define VXG_SIM 1

#define __global__ inline
#define __device__
#define __host__
#define __grid_constant__
#define __forceinline__ inline
#define __noinline__
#define __launch_bounds__(...)
#define __align__(bytes) __attribute__((aligned(bytes)))
#define __builtin_assume(condition) ((void)0)

// Whole .cu files are hosted: they have the C library's headers, and a rewrite of their own.
#ifndef VXG_SIM_HOSTED
#define INFINITY __builtin_inff()
#define NAN __builtin_nanf("")
#define __constant__
#define __shared__ static
#define assert(condition) ((condition) ? (void)0 : __trap())

// CUDA allows alignas after __shared__, where C++ allows only this spelling after static.
template <int bytes> constexpr int vxg_sim_align()
{
    return bytes;
}
template <class T> constexpr int vxg_sim_align()
{
    return alignof(T);
}
#define alignas(...) __attribute__((aligned(vxg_sim_align<__VA_ARGS__>())))

typedef __SIZE_TYPE__ size_t;
typedef __PTRDIFF_TYPE__ ptrdiff_t;
#ifndef NULL
#define NULL nullptr
#endif

#define VXG_SIM_EXPORT __attribute__((visibility("default")))
extern "C" {
VXG_SIM_EXPORT vxg_sim_state vxg_sim_now;
int printf(const char *, ...);
void *memcpy(void *, const void *, size_t) noexcept;
void *memset(void *, int, size_t) noexcept;
}

#define VXG_SIM_LIMITS(name) vxg_sim_limits_##name
#define VXG_ENTRY(name, threads, min_blocks, ...)                                                  \
    extern "C" VXG_SIM_EXPORT const vxg_sim_limits VXG_SIM_LIMITS(name) = {threads,                \
                                                                           sizeof(__VA_ARGS__)};   \
    extern "C" VXG_SIM_EXPORT void name(__VA_ARGS__ const &arguments)
#endif

// The library also rewrites `extern __shared__ T name[]` into a pointer that starts as this.
struct vxg_sim_dynamic_shared {
    template <class T> operator T *() const
    {
        return (T *)vxg_sim_now.shared;
    }
};
#define VXG_DYNAMIC_SHARED(type, name) type *const name = vxg_sim_dynamic_shared()

// Vectors have CUDA's alignment, so that UBSan catches the loads that would fault on a card.
#define VXG_SIM_VECTORS(name, T)                                                                   \
    struct name##1                                                                                 \
    {                                                                                              \
        T x;                                                                                       \
    };                                                                                             \
    struct __align__(2 * sizeof(T)) name##2                                                        \
    {                                                                                              \
        T x, y;                                                                                    \
    };                                                                                             \
    struct name##3                                                                                 \
    {                                                                                              \
        T x, y, z;                                                                                 \
    };                                                                                             \
    struct __align__(sizeof(T) < 4 ? 4 * sizeof(T) : 16) name##4                                   \
    {                                                                                              \
        T x, y, z, w;                                                                              \
    };                                                                                             \
    inline name##1 make_##name##1(T x)                                                             \
    {                                                                                              \
        return {x};                                                                                \
    }                                                                                              \
    inline name##2 make_##name##2(T x, T y)                                                        \
    {                                                                                              \
        return {x, y};                                                                             \
    }                                                                                              \
    inline name##3 make_##name##3(T x, T y, T z)                                                   \
    {                                                                                              \
        return {x, y, z};                                                                          \
    }                                                                                              \
    inline name##4 make_##name##4(T x, T y, T z, T w)                                              \
    {                                                                                              \
        return {x, y, z, w};                                                                       \
    }
VXG_SIM_VECTORS(char, signed char)
VXG_SIM_VECTORS(uchar, unsigned char)
VXG_SIM_VECTORS(short, short)
VXG_SIM_VECTORS(ushort, unsigned short)
VXG_SIM_VECTORS(int, int)
VXG_SIM_VECTORS(uint, unsigned)
VXG_SIM_VECTORS(long, long)
VXG_SIM_VECTORS(ulong, unsigned long)
VXG_SIM_VECTORS(longlong, long long)
VXG_SIM_VECTORS(ulonglong, unsigned long long)
VXG_SIM_VECTORS(float, float)
VXG_SIM_VECTORS(double, double)

struct dim3 {
    unsigned x, y, z;
    constexpr dim3(unsigned x = 1, unsigned y = 1, unsigned z = 1) : x(x), y(y), z(z)
    {
    }
    constexpr dim3(uint3 v) : x(v.x), y(v.y), z(v.z)
    {
    }
    constexpr operator uint3() const
    {
        return {x, y, z};
    }
};

#define threadIdx (*(const uint3 *)&vxg_sim_now.thread)
#define blockIdx (*(const uint3 *)&vxg_sim_now.block)
#define blockDim (*(const dim3 *)&vxg_sim_now.threads)
#define gridDim (*(const dim3 *)&vxg_sim_now.blocks)
constexpr int warpSize = 32;

template <class To, class From> inline To vxg_sim_bits(From from)
{
    To to = To();
    __builtin_memcpy(&to, &from, sizeof to < sizeof from ? sizeof to : sizeof from);
    return to;
}

// Keeps a parameter out of deduction, so that its argument converts as with CUDA's overloads.
template <class T> struct vxg_sim_same {
    typedef T type;
};

#define VXG_SIM_LOAD(name)                                                                         \
    template <class T> inline T name(const T *from)                                                \
    {                                                                                              \
        return *from;                                                                              \
    }
VXG_SIM_LOAD(__ldg)
VXG_SIM_LOAD(__ldca)
VXG_SIM_LOAD(__ldcg)
VXG_SIM_LOAD(__ldcs)
VXG_SIM_LOAD(__ldcv)
VXG_SIM_LOAD(__ldlu)

#define VXG_SIM_STORE(name)                                                                        \
    template <class T> inline void name(T *to, typename vxg_sim_same<T>::type value)               \
    {                                                                                              \
        *to = value;                                                                               \
    }
VXG_SIM_STORE(__stcg)
VXG_SIM_STORE(__stcs)
VXG_SIM_STORE(__stwb)
VXG_SIM_STORE(__stwt)

#include "dialect_sim_math.cuh"

#include "dialect_sim_bits.cuh"
#include "dialect_sim_threads.cuh"
