/* Moving samples between the ten pixel types, as `cast` does: integers wrap, and a float is
 * truncated and saturates, with NaN becoming 0. kernels/prelude.cuh has the same rule. */
#ifndef CORE_CONVERT_H
#define CORE_CONVERT_H

#include <voxgraft/info.h>

void convert_samples(vxg_type to_type, void *to, vxg_type from_type, const void *from,
                     int64_t count);
/* Copies samples of `size` bytes. Strides count samples; a `from_stride` of 0 repeats one. */
void copy_samples(size_t size, void *to, int64_t to_stride, const void *from, int64_t from_stride,
                  int64_t count);

#endif
