/* Takes the place of the cuda device and of NVRTC in a build without the CUDA Toolkit. */
#include "device/device.h"
#include "device/nvrtc.h"

static vxg_status refuse(void)
{
    return vxg_fail(VXG_ERROR_UNSUPPORTED, "this build has no CUDA support: install the CUDA "
                                           "Toolkit, and configure again with --with-cuda");
}

vxg_status cuda_device_open(int ordinal, device **opened)
{
    (void)ordinal;
    *opened = NULL;
    return refuse();
}

vxg_status nvrtc_find(nvrtc_library *library, int newest)
{
    (void)library, (void)newest;
    return refuse();
}

vxg_status nvrtc_compile(const nvrtc_library *library, const char *source, int architecture,
                         text *binary)
{
    (void)library, (void)source, (void)architecture, (void)binary;
    return refuse();
}
