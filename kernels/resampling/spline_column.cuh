// For a thread whose march keeps its x and y in the input. It remembers the sums along y of four
// slices, and so loads 16 coefficients for each new slice rather than 64 for each voxel.
template <class T> struct spline_column {
    static constexpr int AHEAD = 3; // slices, for prefetching
    const T *image;
    const lookup_axis &along_z;
    const spline_taps x, y;
    real sums[4][4];
    int newest = -LONGEST_AXIS; // the slice of sums[3]

    VXG_INLINE void advance()
    {
        const int last = along_z.last - along_z.first, index = ++newest - along_z.first;
        const coordinate slice = reflected_nearby(index, last) * (coordinate)along_z.stride;
        if (index + AHEAD <= last)
            vxg_prefetch(image + ((index + AHEAD) * (coordinate)along_z.stride + y.offsets[1] +
                                  x.offsets[1]));
        const auto add_slice = [&](auto coefficient) {
#pragma unroll
            for (int i = 0; i < 4; i++) {
#pragma unroll
                for (int older = 0; older < 3; older++)
                    sums[i][older] = sums[i][older + 1];
                sums[i][3] = weighted_taps(
                    y.weights, [&](int tap) { return coefficient(slice + y.offsets[tap], i); });
            }
        };
        // Away from the border, the four taps of a row share an address.
        if (x.offsets[3] == x.offsets[0] + 3)
            add_slice([&](coordinate row, int i) { return (image + (row + x.offsets[0]))[i]; });
        else
            add_slice([&](coordinate row, int i) { return image[row + x.offsets[i]]; });
    }

    VXG_INLINE real value_at(const double *position, const place *at)
    {
        const int wanted = at[2].below + 2;
        for (newest = max(newest, wanted - 4); newest < wanted;)
            advance();
        const spline_taps z = spline_taps_of(position[2], at[2], &along_z);
        return weighted_taps(x.weights, [&](int i) {
            return weighted_taps(z.weights, [&](int tap) { return sums[i][tap]; });
        });
    }
};
