// The CUDA runtime's arrays and texture objects on sim.

enum cudaChannelFormatKind {
    cudaChannelFormatKindSigned,
    cudaChannelFormatKindUnsigned,
    cudaChannelFormatKindFloat
};
struct cudaChannelFormatDesc {
    int x, y, z, w;
    cudaChannelFormatKind f;
};

inline cudaChannelFormatDesc cudaCreateChannelDesc(int x, int y, int z, int w,
                                                   cudaChannelFormatKind kind)
{
    return {x, y, z, w, kind};
}
template <class T> inline cudaChannelFormatDesc cudaCreateChannelDesc()
{
    typedef decltype(vxg_sim_element(T(), 0)) Element;
    int bits = 8 * sizeof(Element), count = sizeof(T) / sizeof(Element);
    return {bits, count > 1 ? bits : 0, count > 2 ? bits : 0, count > 3 ? bits : 0,
            std::is_floating_point<Element>::value ? cudaChannelFormatKindFloat
            : std::is_signed<Element>::value       ? cudaChannelFormatKindSigned
                                                   : cudaChannelFormatKindUnsigned};
}
inline size_t vxg_shim_texel_bytes(const cudaChannelFormatDesc &format)
{
    return (format.x + format.y + format.z + format.w) / 8;
}

// ---- Arrays ----

enum { cudaArrayDefault, cudaArrayLayered };

typedef struct cudaArray {
    char *voxels;
    cudaChannelFormatDesc format;
    cudaExtent size; // at least 1, with layers after the last axis
    int axes;
    bool layered;

    size_t pitch() const
    {
        return size.width * vxg_shim_texel_bytes(format);
    }
} * cudaArray_t;

inline cudaError_t vxg_shim_allocate_array(const char *function, cudaArray_t *to,
                                           const cudaChannelFormatDesc *format, cudaExtent size,
                                           unsigned flags)
{
    bool layered = flags & cudaArrayLayered;
    int axes = !size.height ? 1 : !size.depth || layered ? 2 : 3;
    size_t depth = size.depth ? size.depth : 1;
    size =
        axes == 1 ? cudaExtent{size.width, depth, 1} : cudaExtent{size.width, size.height, depth};
    cudaArray made = {nullptr, *format, size, axes, layered};
    cudaError_t error =
        vxg_shim_allocate(function, &made.voxels, made.pitch() * size.height * size.depth);
    *to = error ? nullptr : new cudaArray(made);
    return error;
}
inline cudaError_t cudaMalloc3DArray(cudaArray_t *to, const cudaChannelFormatDesc *format,
                                     cudaExtent size, unsigned flags = 0)
{
    return vxg_shim_allocate_array(__func__, to, format, size, flags);
}
inline cudaError_t cudaMallocArray(cudaArray_t *to, const cudaChannelFormatDesc *format,
                                   size_t width, size_t height = 0, unsigned flags = 0)
{
    return vxg_shim_allocate_array(__func__, to, format, {width, height, 0}, flags);
}
inline cudaError_t cudaFreeArray(cudaArray_t array)
{
    cudaError_t error = array ? cudaFree(array->voxels) : cudaSuccess;
    delete array;
    return error;
}

struct cudaMemcpy3DParms {
    cudaArray_t srcArray;
    cudaPos srcPos;
    cudaPitchedPtr srcPtr;
    cudaArray_t dstArray;
    cudaPos dstPos;
    cudaPitchedPtr dstPtr;
    cudaExtent extent;
    cudaMemcpyKind kind;
};

inline vxg_shim_end vxg_shim_corner(cudaArray_t array, cudaPitchedPtr memory, cudaPos at)
{
    vxg_shim_end end = {memory.ptr, memory.pitch, memory.ysize, false};
    if (array)
        end = {array->voxels, array->pitch(), array->axes == 1 ? 1 : array->size.height, false};
    end.start = end.row(at.y, at.z) + at.x * (array ? vxg_shim_texel_bytes(array->format) : 1);
    return end;
}
inline cudaError_t cudaMemcpy3D(const cudaMemcpy3DParms *copy, cudaStream_t = 0)
{
    cudaExtent box = copy->extent;
    if (cudaArray_t array = copy->dstArray ? copy->dstArray : copy->srcArray)
        box.width *= vxg_shim_texel_bytes(array->format);
    return vxg_shim_copy(__func__, vxg_shim_corner(copy->dstArray, copy->dstPtr, copy->dstPos),
                         vxg_shim_corner(copy->srcArray, copy->srcPtr, copy->srcPos), box,
                         copy->kind);
}
inline cudaError_t cudaMemcpy2DToArray(cudaArray_t to, size_t x_bytes, size_t y, const void *from,
                                       size_t pitch, size_t width, size_t height,
                                       cudaMemcpyKind kind, cudaStream_t = 0)
{
    return vxg_shim_copy(__func__, {to->voxels + y * to->pitch() + x_bytes, to->pitch(), 0, false},
                         {from, pitch, 0, false}, {width, height, 1}, kind);
}
#define cudaMemcpy3DAsync cudaMemcpy3D
#define cudaMemcpy2DToArrayAsync cudaMemcpy2DToArray

// ---- Texture objects ----

enum cudaResourceType {
    cudaResourceTypeArray,
    cudaResourceTypeLinear = 2,
    cudaResourceTypePitch2D
};
enum cudaTextureAddressMode {
    cudaAddressModeWrap,
    cudaAddressModeClamp,
    cudaAddressModeMirror,
    cudaAddressModeBorder
};
enum cudaTextureFilterMode { cudaFilterModePoint, cudaFilterModeLinear };
enum cudaTextureReadMode { cudaReadModeElementType };

struct cudaResourceDesc {
    cudaResourceType resType;
    union {
        struct {
            cudaArray_t array;
        } array;
        struct {
            void *devPtr;
            cudaChannelFormatDesc desc;
            size_t sizeInBytes;
        } linear;
        struct {
            void *devPtr;
            cudaChannelFormatDesc desc;
            size_t width, height, pitchInBytes;
        } pitch2D;
    } res;
};

struct cudaTextureDesc {
    cudaTextureAddressMode addressMode[3];
    cudaTextureFilterMode filterMode;
    cudaTextureReadMode readMode;
    int normalizedCoords;
};

inline cudaError_t cudaCreateTextureObject(cudaTextureObject_t *to,
                                           const cudaResourceDesc *resource,
                                           const cudaTextureDesc *reading, const void *)
{
    *to = 0;
    const auto &line = resource->res.linear;
    const auto &sheet = resource->res.pitch2D;
    cudaArray source =
        resource->resType == cudaResourceTypeArray ? *resource->res.array.array
        : resource->resType == cudaResourceTypeLinear
            ? cudaArray{(char *)line.devPtr, line.desc, {line.sizeInBytes, 1, 1}, 0, false}
            : cudaArray{(char *)sheet.devPtr, sheet.desc, {sheet.width, sheet.height, 1}, 2, false};
    size_t texel = vxg_shim_texel_bytes(source.format);
    size_t pitch = resource->resType == cudaResourceTypePitch2D ? sheet.pitchInBytes : 0;
    bool is_float = source.format.f == cudaChannelFormatKindFloat;
    if (!texel || source.format.x > 32 || (is_float && source.format.x != 32) || pitch % 32)
        return vxg_shim_refuse("a texture's format is unknown, or its pitch no multiple of 32");
    if (source.axes == 0)
        source.size.width /= texel;

    vxg_sim_texture made = {};
    made.voxels = source.voxels;
    made.size[0] = source.size.width;
    made.size[1] = source.size.height;
    made.size[2] = source.size.depth;
    made.pitch = pitch ? pitch : source.pitch();
    made.axes = source.axes;
    for (int axis = 0; axis < 3; axis++)
        made.modes[axis] = reading->addressMode[axis];
    made.sample_bytes = source.format.x / 8;
    made.components = 8 * texel / source.format.x;
    made.is_float = is_float;
    made.is_signed = source.format.f == cudaChannelFormatKindSigned;
    made.layered = source.layered;
    made.linear = reading->filterMode == cudaFilterModeLinear;
    made.normalized = reading->normalizedCoords;
    *to = (cudaTextureObject_t) new vxg_sim_texture(made);
    return cudaSuccess;
}
inline cudaError_t cudaDestroyTextureObject(cudaTextureObject_t texture)
{
    delete (vxg_sim_texture *)texture;
    return cudaSuccess;
}
