// What comes before every kernel on a real card. A kernel becomes a device function, so that the
// generated entry can call it, and the compiler checks the call.
#undef __global__
#define __global__ __device__ __forceinline__
#undef __launch_bounds__
#define __launch_bounds__(...)

// The compiler ignores a request for more blocks than a multiprocessor holds, so it is cut down.
constexpr int vxg_resident_blocks(int threads, int wanted)
{
    constexpr bool is_large = __CUDA_ARCH__ == 800 || __CUDA_ARCH__ == 900 ||
                              __CUDA_ARCH__ == 1000 || __CUDA_ARCH__ == 1030;
    constexpr int warps = is_large              ? 64
                          : __CUDA_ARCH__ < 800 ? 32
                                                : 48,
                  blocks = is_large ? 32 : 16;
    const int fitting = warps / ((threads + 31) / 32), most = fitting < blocks ? fitting : blocks;
    return wanted < most ? wanted : most;
}

// As a grid constant, a table among the arguments can be indexed without a copy for each thread.
#define VXG_ENTRY(name, threads, min_blocks, ...)                                                  \
    static_assert(sizeof(__VA_ARGS__) <= 4096, "the arguments are too large");                     \
    extern "C" __attribute__((global))                                                             \
    __attribute__((launch_bounds(threads, vxg_resident_blocks(threads, min_blocks)))) void         \
    name(__grid_constant__ __VA_ARGS__ const arguments)

// One array under every name, since a template cannot declare it with several types.
extern __shared__ __align__(16) unsigned char dynamic_shared_memory_[];
#define VXG_DYNAMIC_SHARED(type, name)                                                             \
    type *const name = reinterpret_cast<type *>(dynamic_shared_memory_)

#undef INFINITY
#define INFINITY ((float)__INFINITY__)
#undef NAN
#define NAN ((float)__NAN__)
