/* What the host and the kernels of the diffusion filters share, whatever their precision. */

typedef enum diffusion_scheme {
    UNCHANGED,
    CURVATURE_FLOW,
    GRADIENT_DIFFUSION,
    CURVATURE_DIFFUSION
} diffusion_scheme;

typedef struct diffusion_step {
    double rate[3]; /* 1 / spacing */
    double time;
} diffusion_step;

/* A face conducts 2^(decay |gradient|^2). `weight` is 2 conductance^2 / voxels, and `squares` the
 * sum of |gradient|^2 over the image. A decay of 0 means that nothing flows at all. */
VXG_INLINE double decay_for(double squares, double weight, double largest_real)
{
    const double log2_of_e = 1.4426950408889634, decay = -log2_of_e / (weight * squares);
    return squares > largest_real ? NAN : decay < -largest_real ? 0 : decay;
}
