/* A pixel's line integral by the law of Beer and Lambert, for the host and the kernel alike. */

typedef struct calibration {
    float flat, dark; /* stand in for the images that are not given */
    float least;      /* counts above the dark field */
} calibration;

/* A dead pixel, whose flat field is no brighter than its dark field, gives 0. */
VXG_INLINE float attenuation(float count, float flat, float dark, float least)
{
    const float arrived = count - dark < least ? least : count - dark;
    return flat <= dark ? 0 : logf((flat - dark) / arrived);
}
