#include "device/fixture.h"

#include "core/list.h"
#include "core/text.h"
#include "device/nvrtc.h"

#include <stdlib.h>
#include <string.h>

device *gpu;
device_stream *stream;
static LIST(void *) buffers, kernels;

bool have_nvrtc(void)
{
    nvrtc_library library;
    return nvrtc_find(&library, NVRTC_NEWEST) == VXG_OK;
}

void open_gpu(void)
{
    bool real = test_device() && strcmp(test_device(), "cuda") == 0;
    assert_ok(real ? cuda_device_open(0, &gpu) : sim_device_open(&gpu));
    assert_ok(CALL(open_stream, false, NULL, &stream));
}

void close_gpu(void)
{
    CALL(close_stream, stream);
    while (buffers.count)
        CALL(release, buffers.items[--buffers.count]);
    while (kernels.count)
        CALL(free_kernel, kernels.items[--kernels.count]);
    gpu->functions->close(gpu);
}

void *gpu_memory(size_t bytes)
{
    void *memory;
    assert_ok(CALL(allocate, bytes, &memory));
    assert_ok(LIST_ADD(buffers, memory));
    return memory;
}

vxg_status load(device_kernel *kernel)
{
    return gpu->functions->load ? CALL(load, kernel) : VXG_OK;
}

vxg_status try_compile(const char *source, device_kernel **kernel)
{
    text whole = {0};
    text_printf(
        &whole, "%s\n%s", source,
        "struct Any { void *at; template <class T> operator T *() const { return (T *)at; } };\n"
        "VXG_ENTRY(entry, 1024, 0, Any) { kernel(arguments); }\n");
    vxg_status status = CALL(compile, text_string(&whole), "entry", kernel);
    text_free(&whole);
    if (status != VXG_OK)
        return status;
    assert_ok(LIST_ADD(kernels, *kernel));
    return load(*kernel);
}

device_kernel *compile(const char *source)
{
    device_kernel *kernel;
    assert_ok(try_compile(source, &kernel));
    return kernel;
}

vxg_status launch(device_kernel *kernel, device_launch shape, void *out)
{
    shape.arguments = &out;
    shape.argument_bytes = sizeof out;
    return CALL(launch, stream, kernel, &shape);
}

void run_kernel(const char *source, device_launch shape, void *result, size_t bytes)
{
    void *out = gpu_memory(bytes);
    memset(result, 0, bytes);
    assert_ok(CALL(upload, stream, out, result, bytes, false));
    assert_ok(launch(compile(source), shape, out));
    assert_ok(CALL(download, stream, result, out, bytes, false));
}
