/* Calling an existing .cu file, which launches its own kernels, from gpu_generate_data.
 *
 *     const vxg_view *in = vxg_job_input(job, 0, VXG_F32), *out = vxg_job_output(job, 0, VXG_F32);
 *     void *stream;
 *     if (vxg_cu_begin(job, &stream) == VXG_OK)
 *         launch_blur(in->read, out->write, out->samples, stream);
 *     return vxg_job_status(job);
 *
 * The file is built for "cuda" or for "sim", by the Autoconf macro VOXGRAFT_CU or the CMake
 * function voxgraft_add_cu. */
#ifndef VOXGRAFT_CU_H
#define VOXGRAFT_CU_H

#include <voxgraft/filter.h>

/* From here to the end of the hook, the job's card is current, and CUDA's legacy default stream is
 * ordered with the job's work. An error that CUDA notes in that time fails the job. `stream` gets
 * the job's cudaStream_t, and may be NULL. After VXG_OK, no view of the job is NULL. */
#define vxg_cu_begin(job, stream) vxg_cu_begin_with(job, &vxg_cu_linked_runtime, stream)

/* ---- For that macro, and for the code that the build adds to a .cu file ---- */

/* Each program or plugin has a CUDA runtime of its own, which the build describes here. */
typedef struct vxg_cu_runtime {
    size_t struct_size;
    const char *device;        /* "cuda" or "sim" */
    void (*poll_errors)(void); /* clears the runtime's last error, and reports it */
    VXG_RESERVED(2);
} vxg_cu_runtime;

#ifdef __cplusplus
extern "C" __attribute__((visibility("hidden"))) const vxg_cu_runtime vxg_cu_linked_runtime;
#else
extern __attribute__((visibility("hidden"))) const vxg_cu_runtime vxg_cu_linked_runtime;
#endif

VXG_API vxg_status vxg_cu_begin_with(vxg_job *job, const vxg_cu_runtime *runtime, void **stream);
/* Fails the hook that has called vxg_cu_begin on this thread, if there is one. */
VXG_API void vxg_cu_report_error(const char *message);
/* With VOXGRAFT_CHECK=1, fails the hook that runs on this thread, if there is one, for having
 * called an allocator such as cudaMalloc. */
VXG_API void vxg_cu_report_allocation(const char *function);

#endif
