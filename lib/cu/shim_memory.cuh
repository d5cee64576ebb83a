// The CUDA runtime's allocations and copies on sim.

// ---- Allocations, which are reported as the wrappers on a card do ----

struct vxg_shim_allocation {
    void *memory;
    vxg_shim_allocation *next;
};
inline vxg_shim_allocation *vxg_shim_allocations;
inline bool vxg_shim_allocations_are_busy;

struct vxg_shim_lock {
    vxg_shim_lock()
    {
        while (__atomic_test_and_set(&vxg_shim_allocations_are_busy, __ATOMIC_ACQUIRE))
            continue;
    }
    ~vxg_shim_lock()
    {
        __atomic_clear(&vxg_shim_allocations_are_busy, __ATOMIC_RELEASE);
    }
};

template <class T> inline cudaError_t vxg_shim_allocate(const char *function, T **to, size_t bytes)
{
    vxg_cu_report_allocation(function);
    void *memory = vxg_private_sim_allocate(bytes ? bytes : 1);
    *to = (T *)memory;
    if (!memory) {
        vxg_cu_report_error("out of memory");
        return vxg_shim_note(VXG_ERROR_MEMORY, cudaErrorMemoryAllocation);
    }
    vxg_shim_lock lock;
    vxg_shim_allocations = new vxg_shim_allocation{memory, vxg_shim_allocations};
    return cudaSuccess;
}

inline cudaError_t cudaFree(void *memory)
{
    vxg_shim_lock lock;
    vxg_shim_allocation **link = &vxg_shim_allocations;
    while (*link && (*link)->memory != memory)
        link = &(*link)->next;
    vxg_shim_allocation *found = *link;
    if (!found)
        return memory ? vxg_shim_refuse("cudaFree of memory that it did not allocate")
                      : cudaSuccess;
    *link = found->next;
    delete found;
    vxg_private_sim_free(memory);
    return cudaSuccess;
}
inline cudaError_t cudaFreeAsync(void *memory, cudaStream_t)
{
    return cudaFree(memory);
}

struct cudaExtent {
    size_t width, height, depth;
};
struct cudaPos {
    size_t x, y, z;
};
struct cudaPitchedPtr {
    void *ptr;
    size_t pitch, xsize, ysize;
};
inline cudaExtent make_cudaExtent(size_t width, size_t height, size_t depth)
{
    return {width, height, depth};
}
inline cudaPos make_cudaPos(size_t x, size_t y, size_t z)
{
    return {x, y, z};
}
inline cudaPitchedPtr make_cudaPitchedPtr(void *memory, size_t pitch, size_t width, size_t height)
{
    return {memory, pitch, width, height};
}

inline size_t vxg_shim_pitch(size_t row_bytes)
{
    return (row_bytes + 511) / 512 * 512;
}
template <class T> inline cudaError_t cudaMalloc(T **to, size_t bytes)
{
    return vxg_shim_allocate(__func__, to, bytes);
}
template <class T> inline cudaError_t cudaMallocAsync(T **to, size_t bytes, cudaStream_t)
{
    return vxg_shim_allocate(__func__, to, bytes);
}
template <class T>
inline cudaError_t cudaMallocPitch(T **to, size_t *pitch, size_t width, size_t height)
{
    *pitch = vxg_shim_pitch(width);
    return vxg_shim_allocate(__func__, to, *pitch * height);
}
inline cudaError_t cudaMalloc3D(cudaPitchedPtr *to, cudaExtent size)
{
    *to = {nullptr, vxg_shim_pitch(size.width), size.width, size.height};
    return vxg_shim_allocate(__func__, &to->ptr, to->pitch * size.height * size.depth);
}
template <class T> inline cudaError_t cudaMallocHost(T **to, size_t bytes)
{
    return (*to = (T *)malloc(bytes)) || !bytes ? cudaSuccess : vxg_shim_refuse("out of memory");
}
inline cudaError_t cudaFreeHost(void *memory)
{
    free(memory);
    return cudaSuccess;
}

// ---- Copies. Each is of a box, whose ends must lie where `kind` says. ----

enum cudaMemcpyKind {
    cudaMemcpyHostToHost,
    cudaMemcpyHostToDevice,
    cudaMemcpyDeviceToHost,
    cudaMemcpyDeviceToDevice,
    cudaMemcpyDefault
};

struct vxg_shim_end {
    const void *start;
    size_t pitch, rows; // rows from slice to slice
    bool is_symbol;     // which lies in the host's memory

    char *row(size_t y, size_t z) const
    {
        return (char *)start + (z * rows + y) * pitch;
    }
    bool fits(cudaExtent box, cudaMemcpyKind kind, cudaMemcpyKind on_device) const
    {
        bool is_held = vxg_private_sim_holds(start, 1);
        if (is_symbol || !start)
            return start;
        if (kind != cudaMemcpyDefault && is_held != bool(kind & on_device))
            return false;
        size_t bytes = row(box.height - 1, box.depth - 1) - row(0, 0) + box.width;
        return !is_held || vxg_private_sim_holds(start, bytes);
    }
};

template <class Work> inline cudaError_t vxg_shim_run(const char *function, Work work)
{
    return vxg_shim_note(vxg_private_sim_run(
        function, [](void *data) { return (*(Work *)data)(); }, &work));
}

// The box's width counts bytes.
inline cudaError_t vxg_shim_copy(const char *function, vxg_shim_end to, vxg_shim_end from,
                                 cudaExtent box, cudaMemcpyKind kind)
{
    if (!box.width || !box.height || !box.depth)
        return cudaSuccess;
    return vxg_shim_run(function, [&] {
        bool source_fits = from.fits(box, kind, cudaMemcpyDeviceToHost);
        if (!source_fits || !to.fits(box, kind, cudaMemcpyHostToDevice))
            return vxg_fail(VXG_ERROR_DEVICE, "its %s is too short, or not where its kind says",
                            source_fits ? "destination" : "source");
        for (size_t z = 0; z < box.depth; z++)
            for (size_t y = 0; y < box.height; y++)
                memmove(to.row(y, z), from.row(y, z), box.width);
        return VXG_OK;
    });
}

inline cudaError_t cudaMemcpy(void *to, const void *from, size_t bytes, cudaMemcpyKind kind,
                              cudaStream_t = 0)
{
    return vxg_shim_copy(__func__, {to, 0, 0, false}, {from, 0, 0, false}, {bytes, 1, 1}, kind);
}
inline cudaError_t cudaMemcpy2D(void *to, size_t to_pitch, const void *from, size_t from_pitch,
                                size_t width, size_t height, cudaMemcpyKind kind, cudaStream_t = 0)
{
    return vxg_shim_copy(__func__, {to, to_pitch, 0, false}, {from, from_pitch, 0, false},
                         {width, height, 1}, kind);
}
inline cudaError_t cudaMemset(void *to, int value, size_t bytes, cudaStream_t = 0)
{
    return vxg_shim_run(__func__, [&] {
        if (bytes && !vxg_private_sim_holds(to, bytes))
            return vxg_fail(VXG_ERROR_DEVICE, "its range does not lie in the device's memory");
        memset(to, value, bytes);
        return VXG_OK;
    });
}

template <class T>
inline cudaError_t cudaMemcpyToSymbol(T &symbol, const void *from, size_t bytes, size_t offset = 0,
                                      cudaMemcpyKind kind = cudaMemcpyHostToDevice,
                                      cudaStream_t = 0)
{
    if (offset > sizeof symbol || bytes > sizeof symbol - offset)
        return vxg_shim_refuse("cudaMemcpyToSymbol writes past the end of its symbol");
    return vxg_shim_copy(__func__, {(const char *)&symbol + offset, 0, 0, true},
                         {from, 0, 0, false}, {bytes, 1, 1}, kind);
}
template <class T>
inline cudaError_t cudaMemcpyFromSymbol(void *to, T &symbol, size_t bytes, size_t offset = 0,
                                        cudaMemcpyKind kind = cudaMemcpyDeviceToHost,
                                        cudaStream_t = 0)
{
    if (offset > sizeof symbol || bytes > sizeof symbol - offset)
        return vxg_shim_refuse("cudaMemcpyFromSymbol reads past the end of its symbol");
    return vxg_shim_copy(__func__, {to, 0, 0, false}, {(const char *)&symbol + offset, 0, 0, true},
                         {bytes, 1, 1}, kind);
}

#define cudaMemcpyAsync cudaMemcpy
#define cudaMemcpy2DAsync cudaMemcpy2D
#define cudaMemsetAsync cudaMemset
#define cudaMemcpyToSymbolAsync cudaMemcpyToSymbol
#define cudaMemcpyFromSymbolAsync cudaMemcpyFromSymbol
