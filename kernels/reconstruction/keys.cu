// The caller defines `carrier`, the pixel type of 32 or 64 bits that holds the image's values.
#include "relief.h"

template <class In, class Key>
__global__ void encode_keys(const In &in, Key *keys, const key_code &code, int64_t count)
{
    const int64_t i = vxg_thread();
    if (i >= count)
        return;
    const carrier value = in.load(i);
    Key bits;
    memcpy(&bits, &value, sizeof bits);
    keys[i] = encoded(&code, bits);
}

template <class Key, class Out>
__global__ void decode_keys(const Key *keys, const Out &out, const key_code &code, int64_t count)
{
    const int64_t i = vxg_thread();
    if (i >= count)
        return;
    const uint64_t bits = decoded(&code, keys[i]);
    carrier value;
    memcpy(&value, &bits, sizeof value);
    out.store(i, value);
}
