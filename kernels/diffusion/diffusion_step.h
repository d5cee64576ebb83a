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

/* A face conducts 2^(decay |scale gradient|^2). The scale is a power of two that keeps those
 * squares in range. A decay of 0 means that nothing flows at all. */
typedef struct conductance {
    double decay, scale, inverse_scale;
    double is_out_of_range; /* the first try was, and has left a new scale for the second */
} conductance;

typedef enum measuring_turn { FIRST_TRY, SECOND_TRY, LATER_TURN } measuring_turn;

typedef struct conductance_rule {
    double parameter, voxels;
    double largest_real, rescale; /* the latter brings any gradient's square into range */
    int64_t turn;
} conductance_rule;

/* For curvature flow and for measuring, which use only the scale. */
VXG_INLINE conductance plain_conductance(double scale)
{
    const conductance made = {1, scale, 1, 0};
    return made;
}

/* The scale at which to sum the squares in this turn, or 0 if it is not needed. */
VXG_INLINE double measuring_scale(const conductance *self, int64_t turn)
{
    return turn == FIRST_TRY ? 1 : turn == LATER_TURN || self->is_out_of_range ? self->scale : 0;
}

/* `squares` is the sum of |scale gradient|^2 over the image. */
VXG_INLINE void settle_conductance(conductance *self, const conductance_rule *rule, double squares)
{
    const double scale = measuring_scale(self, rule->turn), most = rule->rescale;
    const bool overflows = squares > rule->largest_real;
    if (scale == 0)
        return;
    self->is_out_of_range =
        rule->turn == FIRST_TRY && (overflows || squares < sqrt(1 / rule->largest_real));
    if (self->is_out_of_range) {
        self->scale = overflows ? 1 / most : most;
        return;
    }
    /* ITK's constant under the root suits gradients of about 1 and more. */
    const double mean = squares / rule->voxels;
    const bool is_usual = mean == 0 || (mean > 0x1p-20 && mean < 0x1p60);
    self->scale = is_usual ? scale : fmin(fmax(ldexp(scale, -ilogb(mean) / 2), 1 / most), most);
    const double log2_of_e = 1.4426950408889634, change = self->scale / scale;
    const double decay =
        -log2_of_e / (2 * rule->parameter * rule->parameter * (mean * change * change));
    self->inverse_scale = 1 / self->scale;
    self->decay = decay < -rule->largest_real ? 0 : decay;
}
