#include "ramp.h"

#include <math.h>
#include <stdlib.h>

enum { LONGEST_LINE = 1 << 15 };
typedef enum window { HANN, COSINE, HAMMING, RAM_LAK, SHEPP_LOGAN, WINDOW_COUNT } window;

void line_filter_free(line_filter *filter)
{
    free(filter->response);
    free(filter->fading);
    filter->response = filter->fading = NULL;
    filter->padded = filter->before = filter->extended = 0;
}

/* Lines are padded to the first power of two that is twice their length, as RTK's are without FFTW.
 */
static vxg_status begin_design(line_filter *filter, int64_t length)
{
    line_filter_free(filter);
    if (length > LONGEST_LINE)
        return vxg_fail(VXG_ERROR_UNSUPPORTED, "a line of %lld pixels is over the limit of %d",
                        (long long)length, LONGEST_LINE);
    for (filter->padded = 2; filter->padded < 2 * length;)
        filter->padded *= 2;
    filter->response = calloc((size_t)filter->padded / 2 + 1, sizeof(double));
    filter->fading = calloc((size_t)length, sizeof(double));
    return filter->response && filter->fading ? VXG_OK
                                              : vxg_fail(VXG_ERROR_MEMORY, "out of host memory");
}

static void apply_window(line_filter *filter, window shape, double cut)
{
    int64_t bins = filter->padded / 2 + 1;
    double end = floor((double)bins * fmin(cut, 1) + 0.5);
    for (int64_t bin = 0; bin < bins; bin++) {
        double angle = bin < (int64_t)end ? M_PI * (double)bin / end : 0;
        const double factors[WINDOW_COUNT] = {(1 + cos(angle)) / 2, cos(angle / 2),
                                              0.54 + 0.46 * cos(angle), 1,
                                              angle > 0 ? sin(angle / 2) / (angle / 2) : 1};
        filter->response[bin] *= bin < (int64_t)end ? factors[shape] : 0;
    }
}

/* The transform of the band-limited ramp's samples. Sampling |f| instead would shift the densities.
 */
static vxg_status transform_ramp(line_filter *filter, double spacing)
{
    int64_t padded = filter->padded;
    double *cosines = calloc((size_t)padded, sizeof *cosines);
    if (!cosines)
        return vxg_fail(VXG_ERROR_MEMORY, "out of host memory");
    for (int64_t i = 0; i < padded; i++)
        cosines[i] = cos(2 * M_PI * (double)i / (double)padded);
    for (int64_t tap = 1; tap < padded / 2; tap += 2) {
        double weight = 2 / (M_PI * M_PI * (double)(tap * tap));
        for (int64_t bin = 0; bin <= padded / 2; bin++)
            filter->response[bin] -= weight * cosines[(bin * tap) & (padded - 1)];
    }
    for (int64_t bin = 0; bin <= padded / 2; bin++)
        filter->response[bin] = (filter->response[bin] + 0.25) / spacing / (double)padded;
    free(cosines);
    return VXG_OK;
}

vxg_status design_row_filter(vxg_job *job, const vxg_info *stack, line_filter *filter)
{
    static const char *const cuts[WINDOW_COUNT] = {"hann_cut_frequency", "cosine_cut_frequency",
                                                   "hamming_frequency", "ram_lak_cut_frequency",
                                                   "shepp_logan_cut_frequency"};
    int64_t width = stack->size[0];
    if (begin_design(filter, width) != VXG_OK ||
        transform_ramp(filter, stack->spacing[0]) != VXG_OK)
        return vxg_last_status();
    window shape = HANN;
    while (shape < WINDOW_COUNT && vxg_job_real(job, cuts[shape]) == 0)
        shape++;
    if (shape < WINDOW_COUNT)
        apply_window(filter, shape, vxg_job_real(job, cuts[shape]));

    /* The fading ends at `extent`, so an extent of 1 corrects nothing. */
    int64_t extent = (int64_t)(vxg_job_real(job, "truncation_correction") * (double)width);
    filter->before = (filter->padded - width) / 2;
    filter->extended = extent < 2 ? 0 : smaller(smaller(extent, filter->before), width - 1);
    for (int64_t beyond = 1; beyond <= filter->extended; beyond++)
        filter->fading[beyond] =
            pow(sin(M_PI * (double)(extent - beyond) / (double)(2 * extent - 2)), 0.75);
    return VXG_OK;
}

vxg_status design_column_filter(vxg_job *job, const vxg_info *stack, line_filter *filter)
{
    double cut = vxg_job_real(job, "hann_cut_frequency_y");
    line_filter_free(filter);
    if (cut == 0)
        return VXG_OK;
    if (begin_design(filter, stack->size[1]) != VXG_OK)
        return vxg_last_status();
    for (int64_t bin = 0; bin <= filter->padded / 2; bin++)
        filter->response[bin] = 1 / (double)filter->padded;
    apply_window(filter, HANN, cut);
    return VXG_OK;
}
