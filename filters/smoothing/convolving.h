/* What the filters that take a kernel image as in1 share. For a kernel k of length K, a convolution
 * makes out(i) the sum of k(j) u(i + floor(K / 2) - j). The kernel's geometry is ignored. */
#ifndef FILTERS_CONVOLVING_H
#define FILTERS_CONVOLVING_H

#include "window.h"

#define CONVOLUTION_PARAMETERS                                                                     \
    {"normalize", VXG_BOOLEAN, .initial = "0",                                                     \
     .help = "Divides the kernel by its sum, which must not be 0."},                               \
        {"boundary_condition",                                                                     \
         VXG_CHOICE,                                                                               \
         0,                                                                                        \
         "zero_flux_neumann_pad",                                                                  \
         "zero_pad|zero_flux_neumann_pad|periodic_pad",                                            \
         .help = "What lies beyond the border: zeros, the edge voxel, or the image again."},       \
    {                                                                                              \
        "output_region_mode", VXG_CHOICE, 0, "same", "same|valid",                                 \
            .help = "Keeps the input's grid, or only the voxels whose taps all lie inside it."     \
    }

/* Ends an example's first line, which the benchmark times on large inputs. */
#define SMALL_KERNEL                                                                               \
    "in1=@kernel , @in1 ! region_of_interest size=3 ! "                                            \
    "expression a+sum(index)+90/(1+9*sum(square(index-1))) name=kernel"

/* The two hooks for the geometry. */
vxg_status convolved_information(vxg_job *job);
vxg_status request_under_kernel(vxg_job *job);

/* For generate_pipeline: in1. With `normalize`, a kernel that sums to 0 fails the update. */
vxg_filter *add_checked_kernel(vxg_job *job);
/* There too: runs a step that has in0, that kernel and the filter's own parameters. */
vxg_status graft_convolving_step(vxg_job *job, const vxg_filter_type *type);

/* How far a voxel's first tap lies in the input before its own index in the output. */
void taps_before(vxg_job *job, int64_t before[VXG_AXES]);

/* Both give the same bits. `sum` is one f32 or f64. */
typedef void kernel_summing(vxg_job *job, const vxg_view *kernel, const vxg_view *sum);
kernel_summing sum_kernel_on_host, sum_kernel_on_device;

#endif
