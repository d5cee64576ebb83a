/* Launching CUDA kernels from gpu_generate_data. Kernel text is compiled on first use, for the
 * types of the arguments given, and cached in memory and on disk. The compiler sees the call, so an
 * argument of the wrong type is an error, and a template kernel needs no explicit types.
 *
 *     vxg_kernel *kernel = vxg_job_kernel(job, source, "negate");
 *     vxg_pass_view(kernel, in);
 *     vxg_pass_view(kernel, out);
 *     vxg_pass_integer(kernel, out->samples);
 *     return vxg_launch_over(kernel, out->samples);
 */
#ifndef VOXGRAFT_KERNEL_H
#define VOXGRAFT_KERNEL_H

#include <voxgraft/registry.h>
#include <voxgraft/sampler.h>
#include <voxgraft/view.h>

/* Kernel text written in place, in a C file. It cannot hold preprocessor lines. */
#define VXG_KERNEL_SOURCE(...) #__VA_ARGS__

/* Code for both processors: compiled here as C, and kept in the string `name` for vxg_include.
 * Mark its functions VXG_INLINE. */
#define VXG_SHARED_SOURCE(name, ...) __VA_ARGS__ static const char name[] = #__VA_ARGS__

typedef struct vxg_kernel vxg_kernel;

/* Begins a call of the __global__ function `name`. A job prepares one call at a time. */
VXG_API vxg_kernel *vxg_job_kernel(vxg_job *job, const char *source, const char *name);

/* A macro and a typedef for the text. Each new value costs a compilation, so give radii and types
 * here, and pass values that a user might drag with a slider as arguments. */
VXG_API void vxg_define(vxg_kernel *kernel, const char *name, int64_t value);
VXG_API void vxg_define_type(vxg_kernel *kernel, const char *name, vxg_type type);
/* Puts more text before the kernel's. It must last until the launch. */
VXG_API void vxg_include(vxg_kernel *kernel, const char *source);

/* For a hook whose kernels are specialised on a radius or a size: whether to launch general ones,
 * whose definitions depend on neither, and which give the same bits. They serve while the special
 * ones are compiled. A hook that asks may be called again in the same job, also as a dry run in
 * which launches do nothing. So from here on it may only take views, scratch and tables, and
 * launch.
 */
VXG_API bool vxg_job_wants_general(vxg_job *job);

/* Arguments, in order; 4000 bytes in all. */
/* A pointer to the view's pixel type, const unless the view can be written. */
VXG_API void vxg_pass_view(vxg_kernel *kernel, const vxg_view *view);
/* Ports: objects with load() and with store(), which convert, and run what is fused into the view.
 */
VXG_API void vxg_pass_input(vxg_kernel *kernel, const vxg_view *view);
VXG_API void vxg_pass_output(vxg_kernel *kernel, const vxg_view *view);
/* In place of vxg_pass_output, for a kernel that runs the stencil of vxg_job_stencil: two ports.
 * The first has compute(), for what that stencil reads, and the second gather() and finish(). */
VXG_API void vxg_pass_stencil(vxg_kernel *kernel, const vxg_view *view);
/* For a parameter of type vxg_sampler, and for a cudaTextureObject_t from vxg_job_texture. */
VXG_API void vxg_pass_sampler(vxg_kernel *kernel, const vxg_view *view, vxg_border border);
VXG_API void vxg_pass_texture(vxg_kernel *kernel, uint64_t texture);
/* These two convert to the type of the kernel's parameter, as C does. But an integer beyond the
 * range of int is an error where the parameter cannot hold it. */
VXG_API void vxg_pass_integer(vxg_kernel *kernel, int64_t value);
VXG_API void vxg_pass_real(vxg_kernel *kernel, double value);
/* A struct of the same size as the kernel's parameter, or an array for one such as int3. */
VXG_API void vxg_pass_struct(vxg_kernel *kernel, const void *value, size_t size);

/* Queues the call, with CUDA's grid and block. Lengths left at 0 count as 1. */
VXG_API vxg_status vxg_launch(vxg_kernel *kernel, const int64_t blocks[3], const int threads[3],
                              size_t shared_bytes);
/* Queues it with at least `count` threads in a row, which vxg_thread() numbers in the kernel. */
VXG_API vxg_status vxg_launch_over(vxg_kernel *kernel, int64_t count);

#endif
