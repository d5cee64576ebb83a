/* A batch of an image's rows or columns, and their padded copies, for the host and kernels alike.
 */
typedef struct ramp_lines {
    int64_t length, stride; /* of a line in the image */
    int64_t first, count;   /* the batch's lines that the image has; the rest are zeros */
    int64_t padded, pitch;  /* the length of a copy, and the distance between two */
    int64_t before;         /* the padding before the data */
    int64_t extended;       /* how far the truncation correction reaches into the padding */
} ramp_lines;

VXG_INLINE int64_t start_of_line(const ramp_lines *lines, int64_t in_batch)
{
    const int64_t line = lines->first + in_batch;
    if (lines->stride == 1)
        return line * lines->length;
    return line / lines->stride * lines->stride * lines->length + line % lines->stride;
}

/* Beyond the line, its mirror image through the end fades out (Ohnesorge et al., Med. Phys. 27,
 * 2000). As in RTK, the left side pivots on the second sample. */
VXG_INLINE float padded_sample(const ramp_lines *lines, const float *line, const float *fading,
                               int64_t place)
{
    const int64_t at = place - lines->before, last = lines->length - 1;
    if (at >= 0 && at <= last)
        return line[at * lines->stride];
    const int64_t beyond = at < 0 ? -at : at - last;
    if (beyond > lines->extended)
        return 0;
    const int64_t pivot = at < 0 ? 1 : last, mirrored = at < 0 ? beyond : last - beyond;
    return fading[beyond] * (2 * line[pivot * lines->stride] - line[mirrored * lines->stride]);
}
