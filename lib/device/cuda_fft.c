/* cuFFT, opened at run time. Its header is declared here, since a small Toolkit lacks it. */
#include "core/error.h"
#include "core/lock.h"
#include "device/cuda_device.h"
#include "device/toolkit.h"

#include <dlfcn.h>
#include <stdlib.h>

/* Each function gives 0, or the number of a failure. */
#define CUFFT_FUNCTIONS(X)                                                                         \
    X(cufftCreate, int *plan)                                                                      \
    X(cufftDestroy, int plan)                                                                      \
    X(cufftSetAutoAllocation, int plan, int allocates)                                             \
    X(cufftMakePlanMany64, int plan, int axes, long long *size, long long *from_size,              \
      long long from_stride, long long from_distance, long long *to_size, long long to_stride,     \
      long long to_distance, int type, long long batch, size_t *work_bytes)                        \
    X(cufftSetWorkArea, int plan, void *work)                                                      \
    X(cufftSetStream, int plan, CUstream stream)                                                   \
    X(cufftXtExec, int plan, void *from, void *to, int sign)

enum {
    CUFFT_NO_MEMORY = 2,
    CUFFT_INTERNAL_ERROR = 5,
    CUFFT_BAD_SIZE = 8,
    CUFFT_NOT_SUPPORTED = 16
};
enum { CUFFT_DOUBLE = 0x40, CUFFT_C2C = 0x29, CUFFT_R2C, CUFFT_C2R = 0x2c };

typedef struct cuda_fft {
    device_fft base;
    int handle, sign;
    bool is_made;
#define DECLARE(name, ...) int (*(name))(__VA_ARGS__);
    CUFFT_FUNCTIONS(DECLARE)
#undef DECLARE
} cuda_fft;

static vxg_status load(const cuda_device *cuda, cuda_fft *plan)
{
    /* The cuFFT of a Toolkit has a major version that is one less. */
    int version = cuda->nvrtc.major - 1;
    char path[PATH_MAX];
    void *library = toolkit_find("cufft", version, path) ? library_open(path, RTLD_LAZY) : NULL;
    bool loaded = library != NULL;
#define LOAD(name, ...)                                                                            \
    loaded = loaded && (plan->name = (int (*)(__VA_ARGS__))dlsym(library, #name));
    CUFFT_FUNCTIONS(LOAD)
#undef LOAD
    if (loaded)
        return VXG_OK;
    const char *cause = dlerror();
    vxg_fail(
        VXG_ERROR_UNSUPPORTED,
        "Fourier transforms on a GPU need libcufft.so.%d (%s): install the whole CUDA Toolkit, or "
        "set CUDA_HOME to its folder",
        version, cause ? cause : "not found");
    return VXG_ERROR_UNSUPPORTED;
}

/* cuFFT keeps quiet about a fault of earlier work, which the driver knows. */
static vxg_status status_of(device *self, CUresult result, int failure, const char *action)
{
    TRY(cuda_status(result, action));
    if (!failure)
        return VXG_OK;
    TRY(cuda_status(ON_CARD(self, cuda_driver.cuStreamSynchronize(CU_STREAM_LEGACY)), action));
    /* It takes a card without room for its own code for an internal error. */
    enum { SCANT_ROOM = 64 << 20 };
    if (failure == CUFFT_NO_MEMORY ||
        (failure == CUFFT_INTERNAL_ERROR && self->functions->room(self) < SCANT_ROOM))
        return vxg_fail(VXG_ERROR_MEMORY, "out of device memory: cuFFT cannot %s" FULL_CARD_ADVICE,
                        action);
    if (failure == CUFFT_BAD_SIZE || failure == CUFFT_NOT_SUPPORTED)
        return vxg_fail(VXG_ERROR_UNSUPPORTED,
                        "cuFFT cannot %s of this size: pad it to lengths with small prime factors, "
                        "or use the cpu device",
                        action);
    return vxg_fail(VXG_ERROR_DEVICE, "cuFFT cannot %s: error %d", action, failure);
}

/* Its default layout is that of <voxgraft/fft.h>, with the axes in the other order. */
static int make(cuda_fft *plan, const fft_shape *shape)
{
    long long size[3];
    for (int axis = 0; axis < shape->axes; axis++)
        size[shape->axes - 1 - axis] = shape->size[axis];
    int type = fft_is_real(shape, FFT_FROM) ? CUFFT_R2C
               : fft_is_real(shape, FFT_TO) ? CUFFT_C2R
                                            : CUFFT_C2C;
    type += shape->type == VXG_F64 ? CUFFT_DOUBLE : 0;
    plan->sign = shape->kind == VXG_FFT_FORWARD || shape->kind == VXG_FFT_REAL_FORWARD ? -1 : 1;

    int failure = plan->cufftCreate(&plan->handle);
    plan->is_made = !failure;
    if (!failure)
        failure = plan->cufftSetAutoAllocation(plan->handle, false);
    if (!failure)
        failure = plan->cufftMakePlanMany64(plan->handle, shape->axes, size, NULL, 1, 0, NULL, 1, 0,
                                            type, shape->batch, &plan->base.work_bytes);
    return failure;
}

void cuda_free_fft(device *self, device_fft *plan)
{
    const cuda_fft *own = (cuda_fft *)plan;
    if (own->is_made)
        GIVE_BACK(self, own->cufftDestroy(own->handle));
    free(plan);
}

vxg_status cuda_plan_fft(device *self, const fft_shape *shape, device_fft **plan)
{
    cuda_fft *made = calloc(1, sizeof *made);
    if (!made)
        return error_no_memory();
    vxg_status status = load((cuda_device *)self, made);
    if (status == VXG_OK) {
        int failure = 0;
        CUresult result = ON_CARD(self, (failure = make(made, shape), CUDA_SUCCESS));
        status = status_of(self, result, failure, "plan a transform");
    }
    if (status == VXG_OK)
        *plan = &made->base;
    else
        cuda_free_fft(self, &made->base);
    return status;
}

static int run(const cuda_fft *plan, CUstream stream, void *from, void *to, void *work)
{
    int failure = plan->cufftSetStream(plan->handle, stream);
    if (!failure && work)
        failure = plan->cufftSetWorkArea(plan->handle, work);
    return failure ? failure : plan->cufftXtExec(plan->handle, from, to, plan->sign);
}

vxg_status cuda_run_fft(device *self, device_stream *stream, device_fft *plan, void *from, void *to,
                        void *work)
{
    int failure = 0;
    CUresult result = ON_CARD(
        self, (failure = run((cuda_fft *)plan, handle_of(stream), from, to, work), CUDA_SUCCESS));
    return status_of(self, result, failure, "run a transform");
}
