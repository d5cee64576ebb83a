/* CUDA's side of OpenGL buffers. Mapping goes through the legacy default stream. */
#include "core/error.h"
#include "device/cuda_device.h"

vxg_status cuda_register_opengl(device *self, unsigned name, device_graphics **registered)
{
    CUgraphicsResource resource = NULL;
    CUresult result = ON_CARD(self, cuda_driver.cuGraphicsGLRegisterBuffer(
                                        &resource, name, CU_GRAPHICS_REGISTER_FLAGS_NONE));
    *registered = result == CUDA_SUCCESS ? (device_graphics *)resource : NULL;
    bool out_of_reach = result == CUDA_ERROR_INVALID_GRAPHICS_CONTEXT ||
                        result == CUDA_ERROR_OPERATING_SYSTEM || result == CUDA_ERROR_NOT_SUPPORTED;
    return out_of_reach ? VXG_OK : cuda_status(result, "share an OpenGL buffer");
}

void cuda_unregister_graphics(device *self, device_graphics *registered)
{
    GIVE_BACK(self, cuda_driver.cuGraphicsUnregisterResource((CUgraphicsResource)registered));
}

/* The wait is for pipelines on non-blocking streams, which the legacy one does not hold back. */
static CUresult map(CUgraphicsResource resource, size_t bytes, CUdeviceptr *address)
{
    size_t mapped_bytes = 0;
    CUDA_TRY(cuda_driver.cuGraphicsMapResources(1, &resource, CU_STREAM_LEGACY));
    CUresult result =
        cuda_driver.cuGraphicsResourceGetMappedPointer(address, &mapped_bytes, resource);
    if (result == CUDA_SUCCESS && mapped_bytes < bytes)
        result = CUDA_ERROR_MAP_FAILED;
    if (result == CUDA_SUCCESS)
        result = cuda_driver.cuStreamSynchronize(CU_STREAM_LEGACY);
    if (result != CUDA_SUCCESS)
        cuda_driver.cuGraphicsUnmapResources(1, &resource, CU_STREAM_LEGACY);
    return result;
}

vxg_status cuda_map_graphics(device *self, device_graphics *registered, size_t bytes, void **memory)
{
    CUdeviceptr address = 0;
    TRY(cuda_status(ON_CARD(self, map((CUgraphicsResource)registered, bytes, &address)),
                    "map an OpenGL buffer"));
    *memory = (void *)address;
    return VXG_OK;
}

vxg_status cuda_unmap_graphics(device *self, device_graphics *registered)
{
    CUgraphicsResource resource = (CUgraphicsResource)registered;
    return cuda_status(
        ON_CARD(self, cuda_driver.cuGraphicsUnmapResources(1, &resource, CU_STREAM_LEGACY)),
        "unmap an OpenGL buffer");
}
