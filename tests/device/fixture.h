/* A device and a stream, opened without a context above them. */
#ifndef TESTS_DEVICE_FIXTURE_H
#define TESTS_DEVICE_FIXTURE_H

#include "device/device.h"
#include "support/runner.h"

#define SOURCE(...) #__VA_ARGS__
#define COUNTING_KERNEL "__global__ void kernel(int *out) { atomicAdd(out, 1); }"
#define CALL(function, ...) gpu->functions->function(gpu, __VA_ARGS__)

extern device *gpu;
extern device_stream *stream;

/* Opens the device of the running test, or sim if it has none. */
void open_gpu(void);
/* Gives back what the functions below made, too. */
void close_gpu(void);
void *gpu_memory(size_t bytes);

/* `source` has a function kernel(out), whose parameter may be any pointer. */
vxg_status try_compile(const char *source, device_kernel **kernel);
vxg_status load(device_kernel *kernel);
device_kernel *compile(const char *source);
vxg_status launch(device_kernel *kernel, device_launch shape, void *out);
/* Compiles, launches on zeroed memory, and downloads it. */
void run_kernel(const char *source, device_launch shape, void *result, size_t bytes);

#define ROW(block_count, thread_count)                                                             \
    ((device_launch){.blocks = {block_count, 1, 1}, .threads = {thread_count, 1, 1}})

bool have_nvrtc(void);

#endif
