/* An NVIDIA card, in its primary context, which is the one that the CUDA runtime uses too. */
#include "core/error.h"
#include "device/cuda_device.h"

#include <stdio.h>
#include <stdlib.h>
#include <string.h>

enum { OLDEST_ARCHITECTURE = 75 };

static vxg_status cuda_allocate(device *self, size_t bytes, void **memory)
{
    CUdeviceptr address = 0;
    CUresult result = ON_CARD(self, cuda_driver.cuMemAlloc(&address, bytes ? bytes : 1));
    *memory = result == CUDA_SUCCESS ? (void *)address : NULL;
    if (result == CUDA_ERROR_OUT_OF_MEMORY)
        return vxg_fail(VXG_ERROR_MEMORY,
                        "out of device memory: %zu bytes are wanted on %s" FULL_CARD_ADVICE, bytes,
                        self->description);
    return cuda_status(result, "allocate memory");
}

static void cuda_release(device *self, void *memory)
{
    GIVE_BACK(self, cuda_driver.cuMemFree((CUdeviceptr)memory));
}

/* The driver needs some memory itself, for code, stacks and cuFFT's tables. If it does not answer,
 * allocating will tell. */
static size_t cuda_room(device *self)
{
    size_t unused = 0, total = 0, reserve = (size_t)256 << 20;
    if (ON_CARD(self, cuda_driver.cuMemGetInfo(&unused, &total)) != CUDA_SUCCESS)
        return SIZE_MAX / 4;
    return unused > 2 * reserve ? unused - reserve : unused / 2;
}

static size_t cuda_limit_staging(device *self, size_t most)
{
    size_t bytes = 0;
    (void)ON_CARD(self, staging_limit(&((cuda_device *)self)->staging, most, &bytes));
    return bytes;
}

/* For calls whose want of memory is the host's, not the card's. */
static vxg_status locking_status(CUresult result, const char *action)
{
    if (result != CUDA_ERROR_OUT_OF_MEMORY)
        return cuda_status(result, action);
    return vxg_fail(VXG_ERROR_MEMORY,
                    "CUDA cannot %s: the host has too little memory that can be page-locked; free "
                    "some, or set a limit on memory",
                    action);
}

static CUresult lock_unless_locked(char *host, size_t bytes, bool *ours)
{
    if (bytes == 0 || (cuda_is_locked(host) && cuda_is_locked(host + bytes - 1)))
        return CUDA_SUCCESS;
    unsigned flags = CU_MEMHOSTREGISTER_PORTABLE;
    CUresult result = cuda_driver.cuMemHostRegister(host, bytes, flags);
    /* Pages that are mapped read-only need a flag, and only the driver's refusal shows them. */
    if (result != CUDA_SUCCESS && result != CUDA_ERROR_OUT_OF_MEMORY &&
        result != CUDA_ERROR_HOST_MEMORY_ALREADY_REGISTERED)
        result = cuda_driver.cuMemHostRegister(host, bytes, flags | CU_MEMHOSTREGISTER_READ_ONLY);
    *ours = result == CUDA_SUCCESS;
    /* Where the system cannot lock such pages, the driver stages their transfers itself. */
    return result == CUDA_ERROR_NOT_SUPPORTED ? CUDA_SUCCESS : result;
}

static vxg_status cuda_lock(device *self, void *host, size_t bytes, bool *ours)
{
    *ours = false;
    return locking_status(ON_CARD(self, lock_unless_locked(host, bytes, ours)), "page-lock memory");
}

static void cuda_unlock(device *self, void *host)
{
    GIVE_BACK(self, cuda_driver.cuMemHostUnregister(host));
}

static vxg_status cuda_upload(device *self, device_stream *stream, void *to, const void *from,
                              size_t bytes, bool locked)
{
    cuda_staging *staging = &((cuda_device *)self)->staging;
    CUdeviceptr address = (CUdeviceptr)to;
    CUstream queue = handle_of(stream);
    return locking_status(
        ON_CARD(self, locked ? cuda_driver.cuMemcpyHtoDAsync(address, from, bytes, queue)
                             : staging_upload(staging, queue, address, from, bytes)),
        "upload");
}

static vxg_status cuda_download(device *self, device_stream *stream, void *to, const void *from,
                                size_t bytes, bool locked)
{
    cuda_staging *staging = &((cuda_device *)self)->staging;
    CUdeviceptr address = (CUdeviceptr)from;
    CUstream queue = handle_of(stream);
    return locking_status(
        ON_CARD(self, locked ? cuda_driver.cuMemcpyDtoHAsync(to, address, bytes, queue)
                             : staging_download(staging, queue, to, address, bytes)),
        "download");
}

static vxg_status cuda_copy(device *self, device_stream *stream, void *to, const void *from,
                            size_t bytes)
{
    return cuda_status(
        ON_CARD(self, cuda_driver.cuMemcpyDtoDAsync((CUdeviceptr)to, (CUdeviceptr)from, bytes,
                                                    handle_of(stream))),
        "copy on the device");
}

static CUresult load_kernel(const cuda_device *cuda, cuda_kernel *kernel)
{
    CUmodule module = kernel->module;
    if (!module)
        CUDA_TRY(cuda_driver.cuModuleLoadData(&module, kernel->binary.characters));
    kernel->module = module;
    CUDA_TRY(
        cuda_driver.cuModuleGetFunction(&kernel->function, module, text_string(&kernel->entry)));
    /* A launch gets more than 48 KiB of shared memory only if its kernel has asked before. */
    int static_bytes;
    CUDA_TRY(cuda_driver.cuFuncGetAttribute(&static_bytes, CU_FUNC_ATTRIBUTE_SHARED_SIZE_BYTES,
                                            kernel->function));
    return cuda_driver.cuFuncSetAttribute(kernel->function,
                                          CU_FUNC_ATTRIBUTE_MAX_DYNAMIC_SHARED_SIZE_BYTES,
                                          cuda->most_shared_bytes - static_bytes);
}

static vxg_status cuda_load(device *self, device_kernel *kernel)
{
    cuda_kernel *own = (cuda_kernel *)kernel;
    CUresult result = ON_CARD(self, load_kernel((cuda_device *)self, own));
    if (result == CUDA_ERROR_NOT_FOUND)
        return vxg_fail(VXG_ERROR_DEVICE, "the kernel has no entry '%s'", text_string(&own->entry));
    if (result == CUDA_SUCCESS)
        text_free(&own->binary);
    return cuda_status(result, "load a kernel");
}

static void cuda_free_kernel(device *self, device_kernel *kernel)
{
    cuda_kernel *own = (cuda_kernel *)kernel;
    if (own->module)
        GIVE_BACK(self, cuda_driver.cuModuleUnload(own->module));
    text_free(&own->binary);
    text_free(&own->entry);
    free(own);
}

static vxg_status cuda_compile(device *self, const char *source, const char *entry,
                               device_kernel **kernel)
{
    const cuda_device *cuda = (cuda_device *)self;
    *kernel = NULL;
    cuda_kernel *made = calloc(1, sizeof *made);
    if (!made)
        return error_no_memory();
    text_add(&made->entry, entry);
    vxg_status status = text_status(&made->entry);
    if (status == VXG_OK)
        status = nvrtc_compile(&cuda->nvrtc, source, cuda->architecture, &made->binary);
    if (status == VXG_OK)
        *kernel = (device_kernel *)made;
    else
        cuda_free_kernel(self, (device_kernel *)made);
    return status;
}

static vxg_status cuda_launch(device *self, device_stream *stream, device_kernel *kernel,
                              const device_launch *launch)
{
    /* The driver reads the whole parameter, with any padding that the caller left off its end. */
    _Alignas(16) char arguments[DEVICE_ARGUMENT_BYTES];
    if (launch->argument_bytes > sizeof arguments || launch->shared_bytes > UINT_MAX)
        return vxg_fail(VXG_ERROR_DEVICE,
                        "cannot launch with %zu bytes of arguments and %zu of shared memory",
                        launch->argument_bytes, launch->shared_bytes);
    if (launch->argument_bytes)
        memcpy(arguments, launch->arguments, launch->argument_bytes);
    TRY(cuda_pace(self, stream, 1));
    void *parameters[] = {arguments};
    const unsigned *blocks = launch->blocks, *threads = launch->threads;
    CUresult result =
        ON_CARD(self, cuda_driver.cuLaunchKernel(((cuda_kernel *)kernel)->function, blocks[0],
                                                 blocks[1], blocks[2], threads[0], threads[1],
                                                 threads[2], (unsigned)launch->shared_bytes,
                                                 handle_of(stream), parameters, NULL));
    if (result == CUDA_SUCCESS)
        return VXG_OK;
    char action[192];
    snprintf(action, sizeof action,
             "launch %ux%ux%u blocks of %ux%ux%u threads with %zu bytes of shared memory",
             blocks[0], blocks[1], blocks[2], threads[0], threads[1], threads[2],
             launch->shared_bytes);
    return cuda_status(result, action);
}

static bool cuda_is_inherited(const device *self)
{
    (void)self;
    return cuda_driver_is_inherited();
}

static void cuda_close(device *self)
{
    cuda_device *cuda = (cuda_device *)self;
    GIVE_BACK(self, staging_close(&cuda->staging));
    if (!cuda_driver_is_inherited())
        cuda_driver.cuDevicePrimaryCtxRelease(cuda->card);
    free(cuda);
}

static const device_functions card_functions = {
    .close = cuda_close,
    .allocate = cuda_allocate,
    .release = cuda_release,
    .room = cuda_room,
    .limit_staging = cuda_limit_staging,
    .lock = cuda_lock,
    .unlock = cuda_unlock,
    .open_stream = cuda_open_stream,
    .close_stream = cuda_close_stream,
    .share_stream = cuda_share_stream,
    .reclaim_stream = cuda_reclaim_stream,
    .upload = cuda_upload,
    .download = cuda_download,
    .copy = cuda_copy,
    .compile = cuda_compile,
    .load = cuda_load,
    .free_kernel = cuda_free_kernel,
    .launch = cuda_launch,
    .make_graph = cuda_make_graph,
    .free_graph = cuda_free_graph,
    .run_graph = cuda_run_graph,
    .plan_fft = cuda_plan_fft,
    .free_fft = cuda_free_fft,
    .run_fft = cuda_run_fft,
    .register_opengl = cuda_register_opengl,
    .unregister_graphics = cuda_unregister_graphics,
    .map_graphics = cuda_map_graphics,
    .unmap_graphics = cuda_unmap_graphics,
    .make_texture = cuda_make_texture,
    .free_texture = cuda_free_texture,
    .fill_texture = cuda_fill_texture,
    .wait = cuda_wait,
    .wait_for_all = cuda_wait_for_all,
    .follow_all = cuda_follow_all,
    .order_streams = cuda_order_handles,
    .is_inherited = cuda_is_inherited,
};

static CUresult describe(cuda_device *cuda, int ordinal)
{
    char name[96];
    size_t bytes;
    int major, minor;
    CUDA_TRY(cuda_driver.cuDeviceGet(&cuda->card, ordinal));
    CUDA_TRY(cuda_driver.cuDeviceGetName(name, sizeof name, cuda->card));
    CUDA_TRY(cuda_driver.cuDeviceTotalMem(&bytes, cuda->card));
    CUDA_TRY(cuda_driver.cuDeviceGetAttribute(&major, CU_DEVICE_ATTRIBUTE_COMPUTE_CAPABILITY_MAJOR,
                                              cuda->card));
    CUDA_TRY(cuda_driver.cuDeviceGetAttribute(&minor, CU_DEVICE_ATTRIBUTE_COMPUTE_CAPABILITY_MINOR,
                                              cuda->card));
    CUDA_TRY(cuda_driver.cuDeviceGetAttribute(&cuda->most_shared_bytes,
                                              CU_DEVICE_ATTRIBUTE_MAX_SHARED_MEMORY_PER_BLOCK_OPTIN,
                                              cuda->card));
    cuda->architecture = 10 * major + minor;
    snprintf(cuda->base.description, sizeof cuda->base.description, "%s (%zu GiB, sm_%d)", name,
             (bytes + (1 << 29)) >> 30, cuda->architecture);
    return CUDA_SUCCESS;
}

static vxg_status open_card(cuda_device *cuda, int ordinal)
{
    int newest_cuda, count = 0;
    TRY(cuda_driver_start(&newest_cuda));
    TRY(cuda_status(cuda_driver.cuDeviceGetCount(&count), "count the GPUs"));
    if (ordinal < 0 || ordinal >= count)
        return vxg_fail(VXG_ERROR_UNSUPPORTED,
                        "there is no GPU number %d: CUDA sees %d, numbered from 0", ordinal, count);
    TRY(cuda_status(describe(cuda, ordinal), "describe the GPU"));
    if (cuda->architecture < OLDEST_ARCHITECTURE)
        return vxg_fail(VXG_ERROR_UNSUPPORTED,
                        "%s is too old: use a GPU of sm_%d or later, or the cpu device",
                        cuda->base.description, OLDEST_ARCHITECTURE);
    TRY(nvrtc_find(&cuda->nvrtc, newest_cuda));
    TRY(cuda_status(cuda_driver.cuDevicePrimaryCtxRetain(&cuda->context, cuda->card),
                    "open the GPU"));
    staging_open(&cuda->staging, cuda->card, cuda->context);
    return VXG_OK;
}

vxg_status cuda_device_open(int ordinal, device **opened)
{
    *opened = NULL;
    cuda_device *cuda = calloc(1, sizeof *cuda);
    if (!cuda)
        return error_no_memory();
    cuda->base = (device){.functions = &card_functions, .kind = "cuda", .ordinal = ordinal};
    vxg_status status = open_card(cuda, ordinal);
    if (status == VXG_OK)
        *opened = &cuda->base;
    else
        free(cuda);
    return status;
}
