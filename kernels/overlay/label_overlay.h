/* Tinting a voxel by its label, for the host and the kernel alike. */
typedef struct overlay {
    uint64_t background;
    double transparency;
    int64_t colours;
    bool has_background; /* whether a label can have that value */
} overlay;

/* `tints` has the red, green and blue of each colour, already multiplied by the opacity. */
VXG_INLINE void tint_voxel(const overlay *how, const double *tints, double grey, uint64_t label,
                           double *rgb)
{
    if (label == how->background && how->has_background) {
        rgb[0] = rgb[1] = rgb[2] = grey;
        return;
    }
    /* A narrow division is several times as fast. */
    const uint64_t colour =
        label >> 32 ? label % (uint64_t)how->colours : (uint32_t)label % (uint32_t)how->colours;
    for (int channel = 0; channel < 3; channel++)
        rgb[channel] = tints[3 * colour + channel] + how->transparency * grey;
}
