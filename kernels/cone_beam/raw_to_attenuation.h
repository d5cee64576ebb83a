/* A pixel's line integral by the law of Beer and Lambert, for the host and the kernel alike. */

typedef struct calibration {
    float flat, dark;  /* stand in for the images that are not given */
    float least;       /* counts above the dark field */
    float least_share; /* of the flat field, if that is less */
} calibration;

/* A dead pixel, whose flat field is no brighter than its dark field, gives 0. */
VXG_INLINE float attenuation(float count, float flat, float dark, const calibration *given)
{
    const float share = given->least_share * (flat - dark);
    const float least = share < given->least ? share : given->least;
    const float arrived = count - dark < least ? least : count - dark;
    return flat <= dark ? 0 : logf((flat - dark) / arrived);
}
