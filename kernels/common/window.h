/* A box of taps that moves over a piece of output, for the host and the kernels alike. */
enum { ZERO_PAD, ZERO_FLUX_NEUMANN_PAD, PERIODIC_PAD };

typedef struct window {
    int64_t size[4];  /* in taps */
    int64_t start[4]; /* the index in the image of the first tap of the piece's first voxel */
    int64_t image_size[4];
    int64_t input_index[4], input_size[4], output_size[4]; /* of the views */
    int64_t components;
    int64_t boundary;
} window;

/* The position in the input view that lies `step` voxels past `start`, or -1 for a zero. Steps that
 * no voxel of the piece needs give some position within the view. */
VXG_INLINE int64_t window_source(const window *box, int axis, int64_t step)
{
    const int64_t size = box->image_size[axis];
    int64_t index = box->start[axis] + step;
    if (index < 0 || index >= size) {
        if (box->boundary == ZERO_PAD)
            return -1;
        if (box->boundary == PERIODIC_PAD)
            index = index < 0 ? size - 1 - (-index - 1) % size : index % size;
    }
    index -= box->input_index[axis];
    return index < 0 ? 0 : index < box->input_size[axis] ? index : box->input_size[axis] - 1;
}
