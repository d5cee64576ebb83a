/* Moving samples between the ten pixel types, as `cast` does: integers wrap, and a float is
 * truncated and saturates, with NaN becoming 0. kernels/runtime/prelude.cuh has the same rule. */
#ifndef CORE_CONVERT_H
#define CORE_CONVERT_H

#include <voxgraft/info.h>

void convert_samples(vxg_type to_type, void *to, vxg_type from_type, const void *from,
                     int64_t count);
/* Copies samples of `size` bytes. Strides count samples; a `from_stride` of 0 repeats one. */
void copy_samples(size_t size, void *to, int64_t to_stride, const void *from, int64_t from_stride,
                  int64_t count);

enum { MOST_INTERLEAVED = 4 };

/* Makes `count` voxels from a list of samples for each component. */
void interleave_samples(size_t size, void *to, const void *const *from, int components,
                        int64_t count);
/* Gives the entry of `table` for each key, an unsigned integer of 1 or 2 bytes. */
void look_up_samples(size_t size, void *to, const void *table, size_t key_size, const void *keys,
                     int64_t count);

enum { CACHE_LINE = 64 };

/* A memcpy into an image that is too large for the cache. It spares the memory the reading of what
 * is about to be overwritten. Other threads see the bytes once this one has released a lock. */
void stream_bytes(void *to, const void *from, size_t bytes);

#endif
