/* A part of <voxgraft/body.h> that kernels share: the sums behind a vxg_moments. They are taken
 * about a pivot that lies among the values, so a large mean cancels nothing. */
#ifndef VOXGRAFT_BODY_MOMENTS_H
#define VOXGRAFT_BODY_MOMENTS_H

/* The words of a vxg_moments. The last two sum value - pivot. */
enum { VXG_BODY_COUNT, VXG_BODY_PIVOT, VXG_BODY_SQUARES, VXG_BODY_DEVIATIONS, VXG_BODY_WORDS };

/* Under a condition, GCC makes vector code only of words that have an address each. */
VXG_BODY_INLINE void vxg_body_add_moments(double *count, double *pivot, double *squares,
                                          double *deviations, double value)
{
    const double known = *pivot, chosen = *count == 0 ? value : known;
    if (*count == 0)
        *pivot = value;
    *count += 1;
    *squares += (value - chosen) * (value - chosen);
    *deviations += value - chosen;
}

/* Moves the other's sums to this one's pivot, and adds them. The words lie `step` apart. */
VXG_BODY_INLINE void vxg_body_merge_moments(double *own, const double *other, int64_t step)
{
    const double count = other[VXG_BODY_COUNT], given = other[VXG_BODY_PIVOT * step];
    const double pivot = own[VXG_BODY_COUNT] == 0 ? given : own[VXG_BODY_PIVOT * step];
    const double shift = count == 0 ? 0 : given - pivot, before = other[VXG_BODY_DEVIATIONS * step];
    const double after = before + count * shift;
    own[VXG_BODY_COUNT] += count;
    own[VXG_BODY_PIVOT * step] = pivot;
    own[VXG_BODY_SQUARES * step] += other[VXG_BODY_SQUARES * step] + shift * (before + after);
    own[VXG_BODY_DEVIATIONS * step] += after;
}

/* A first value may be an outlier, which costs more digits the more values follow. So many values
 * take their mean as pivot. Few keep theirs, with which the sums of integers are exact. */
VXG_BODY_INLINE void vxg_body_centre_moments(double *own)
{
    if (own[VXG_BODY_COUNT] < 4096)
        return;
    double centred[VXG_BODY_WORDS] = {
        1, own[VXG_BODY_PIVOT] + own[VXG_BODY_DEVIATIONS] / own[VXG_BODY_COUNT], 0, 0};
    vxg_body_merge_moments(centred, own, 1);
    for (int word = VXG_BODY_PIVOT; word < VXG_BODY_WORDS; word++)
        own[word] = centred[word];
}

/* Leaves the count, the mean and the sum of the squared distances from it. */
VXG_BODY_INLINE void vxg_body_finish_moments(double *own)
{
    const double shift = own[VXG_BODY_COUNT] ? own[VXG_BODY_DEVIATIONS] / own[VXG_BODY_COUNT] : 0;
    const double squares = own[VXG_BODY_SQUARES] - own[VXG_BODY_DEVIATIONS] * shift;
    own[VXG_BODY_PIVOT] += shift;
    own[VXG_BODY_SQUARES] = squares < 0 ? 0 : squares;
}

#endif
