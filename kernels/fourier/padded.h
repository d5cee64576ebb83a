/* The arrays that convolutions transform in place, for the host and the kernels alike. The
 * including file includes window.h and defines `real`. */

enum { PADDED_CHUNK = 1024 };

typedef struct padded_grid {
    int64_t size[3], pitch; /* in points; a row has room for its spectrum */
    /* A box of the image lies in the array from `corner` on. Along with `box.start` and
     * `box.size`, that is its place in the image, which it may reach beyond. */
    window box;
    int64_t corner[3];
    int64_t
        repeats; /* whether the rest of the array repeats the box, or carries on with the image */
} padded_grid;

/* The position in the input view of a point of the array, or -1 for a zero. */
VXG_INLINE int64_t padded_source(const padded_grid *grid, int axis, int64_t point)
{
    const int64_t size = grid->box.size[axis];
    int64_t step = point - grid->corner[axis];
    if (grid->repeats && (step < 0 || step >= size))
        step = (step % size + size) % size;
    return window_source(&grid->box, axis, step);
}

/* The samples from `first` to `end` of a row. Each takes a warp, or one turn of a loop. */
typedef struct chunk {
    int64_t first, end, y, z;
} chunk;

VXG_INLINE int64_t chunks_in_a_row(int64_t width)
{
    return (width + PADDED_CHUNK - 1) / PADDED_CHUNK;
}

VXG_INLINE chunk chunk_number(int64_t number, int64_t width, int64_t height)
{
    const int64_t row = number / chunks_in_a_row(width), z = row / height;
    const int64_t first = (number - row * chunks_in_a_row(width)) * PADDED_CHUNK;
    const chunk found = {first, first + PADDED_CHUNK < width ? first + PADDED_CHUNK : width,
                         row - z * height, z};
    return found;
}

/* Where the chunk's row starts in the input view, or -1 for a row of zeros. */
VXG_INLINE int64_t source_row(const padded_grid *grid, chunk at)
{
    const int64_t y = padded_source(grid, 1, at.y), z = padded_source(grid, 2, at.z);
    return y < 0 || z < 0 ? -1 : (z * grid->box.input_size[1] + y) * grid->box.input_size[0];
}

/* The part of a chunk that is a plain copy of the input view's row. */
VXG_INLINE chunk copied_part(const padded_grid *grid, chunk at)
{
    const window *box = &grid->box;
    const int64_t view = grid->corner[0] + box->input_index[0] - box->start[0];
    const int64_t view_end = view + box->input_size[0], box_end = grid->corner[0] + box->size[0];
    const int64_t first = view > grid->corner[0] ? view : grid->corner[0];
    const int64_t end = view_end < box_end ? view_end : box_end;
    at.first = first < at.first ? at.first : first < at.end ? first : at.end;
    at.end = end < at.first ? at.first : end < at.end ? end : at.end;
    return at;
}

/* A box of the array that becomes the piece of output. */
typedef struct padded_result {
    int64_t size[3], offset, pitch, slice;
} padded_result;

/* Multiplies one complex number of a spectrum by the kernel's, or by its conjugate. */
VXG_INLINE void apply_transfer(real *spectrum, const real *transfer, real factor, bool conjugates)
{
    const real a = spectrum[0], b = spectrum[1];
    const real c = transfer[0] * factor, d = transfer[1] * (conjugates ? -factor : factor);
    spectrum[0] = a * c - b * d;
    spectrum[1] = a * d + b * c;
}
