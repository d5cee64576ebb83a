// Texture objects on sim. The description is both C and C++.
#ifndef VXG_SIM_TEXTURE
#define VXG_SIM_TEXTURE

// In the order of CUDA's address modes.
enum { vxg_sim_wrap, vxg_sim_clamp, vxg_sim_mirror, vxg_sim_border };

typedef struct vxg_sim_texture {
    const char *voxels;
    long long size[3], pitch; // layers come after the last axis
    int axes;                 // 0 for plain memory, which only tex1Dfetch reads
    int modes[3];
    int components, sample_bytes;
    bool is_float, is_signed, layered, linear, normalized;
} vxg_sim_texture;

#ifdef __cplusplus
typedef unsigned long long cudaTextureObject_t;

inline long long vxg_sim_address(long long index, long long size, int mode)
{
    if (index >= 0 && index < size)
        return index;
    if (mode == vxg_sim_border || mode == vxg_sim_clamp)
        return mode == vxg_sim_border ? -1 : index < 0 ? 0 : size - 1;
    long long period = mode == vxg_sim_mirror ? 2 * size : size;
    long long phase = (index % period + period) % period;
    return phase < size ? phase : period - 1 - phase;
}

inline double vxg_sim_texel(const vxg_sim_texture &texture, const long long *index, int component)
{
    if (index[0] < 0 || index[1] < 0 || index[2] < 0 || component >= texture.components)
        return 0;
    const char *at = texture.voxels + (index[2] * texture.size[1] + index[1]) * texture.pitch +
                     (index[0] * texture.components + component) * texture.sample_bytes;
    if (texture.is_float)
        return *(const float *)at;
    long long bits = 0, top = 1ll << (8 * texture.sample_bytes - 1);
    __builtin_memcpy(&bits, at, texture.sample_bytes);
    return texture.is_signed ? (bits ^ top) - top : bits;
}

// Voxel centres lie at halves, and a card weighs neighbours in steps of 1/256.
inline double vxg_sim_filter(const vxg_sim_texture &texture, const float *position,
                             long long *index, int axis, int component)
{
    if (axis < 0)
        return vxg_sim_texel(texture, index, component);
    long long size = texture.size[axis];
    int mode = texture.modes[axis];
    if (!texture.normalized && mode != vxg_sim_border)
        mode = vxg_sim_clamp;
    double at = position[axis] * (texture.normalized ? size : 1.0) - (texture.linear ? 0.5 : 0);
    at = at != at ? 0 : fmin(fmax(at, -1e15), 1e15);
    long long low = (long long)floor(at);
    double weight = texture.linear ? floor((at - low) * 256 + 0.5) / 256 : 0;
    index[axis] = vxg_sim_address(low, size, mode);
    double value = vxg_sim_filter(texture, position, index, axis - 1, component);
    if (weight == 0)
        return value;
    index[axis] = vxg_sim_address(low + 1, size, mode);
    return (1 - weight) * value +
           weight * vxg_sim_filter(texture, position, index, axis - 1, component);
}

template <class T> auto vxg_sim_element(T vector, int) -> decltype(vector.x);
template <class T> T vxg_sim_element(T scalar, long);

// A card gives nonsense for a read of the wrong kind. Here it traps.
template <class T>
inline T vxg_sim_fetch(cudaTextureObject_t handle, int axes, bool layered, float3 at, int layer)
{
    typedef decltype(vxg_sim_element(T(), 0)) Element;
    const vxg_sim_texture *texture = (const vxg_sim_texture *)handle;
    if (!texture || texture->axes != axes || texture->layered != layered ||
        texture->is_float != (Element(0.5) != 0))
        __trap();
    const float position[3] = {at.x, at.y, at.z};
    long long index[3] = {};
    if (layered || axes == 0)
        index[axes] =
            vxg_sim_address(layer, texture->size[axes], layered ? vxg_sim_clamp : vxg_sim_border);
    T result;
    for (int component = 0; component < int(sizeof(T) / sizeof(Element)); component++) {
        double value = vxg_sim_filter(*texture, position, index, axes - 1, component);
        ((Element *)&result)[component] =
            texture->is_float ? Element(value) : Element((long long)value);
    }
    return result;
}

template <class T> inline T tex1Dfetch(cudaTextureObject_t texture, int x)
{
    return vxg_sim_fetch<T>(texture, 0, false, {}, x);
}
template <class T> inline T tex1D(cudaTextureObject_t texture, float x)
{
    return vxg_sim_fetch<T>(texture, 1, false, {x, 0, 0}, 0);
}
template <class T> inline T tex2D(cudaTextureObject_t texture, float x, float y)
{
    return vxg_sim_fetch<T>(texture, 2, false, {x, y, 0}, 0);
}
template <class T> inline T tex3D(cudaTextureObject_t texture, float x, float y, float z)
{
    return vxg_sim_fetch<T>(texture, 3, false, {x, y, z}, 0);
}
template <class T> inline T tex1DLayered(cudaTextureObject_t texture, float x, int layer)
{
    return vxg_sim_fetch<T>(texture, 1, true, {x, 0, 0}, layer);
}
template <class T> inline T tex2DLayered(cudaTextureObject_t texture, float x, float y, int layer)
{
    return vxg_sim_fetch<T>(texture, 2, true, {x, y, 0}, layer);
}
#endif

#endif
