#include "io/hdf5/slices.h"

#include "core/cancellation.h"
#include "core/error.h"
#include "core/region.h"

#include <stdlib.h>
#include <string.h>

/* A read of this much is short enough to be cancelled soon. */
enum { STEP_BYTES = 64 << 20 };

static int64_t slice_bytes(const slice_reader *self)
{
    const hdf5_array *array = &self->array;
    return array->count / array->size[0] * (int64_t)vxg_type_size(array->type) *
           (array->is_complex ? 2 : 1);
}

/* Rows count along the second axis. */
static vxg_status read_box(const slice_reader *self, hdf5_file *file, int64_t first, int64_t count,
                           int64_t first_row, int64_t rows, char *voxels)
{
    int64_t start[HDF5_MOST_AXES] = {first, first_row}, size[HDF5_MOST_AXES] = {count, rows};
    memcpy(size + 2, self->array.size + 2, sizeof size - 2 * sizeof *size);
    TRY(cancellation_check());
    return hdf5_read_voxels(file, start, size, voxels);
}

static int64_t place_in_scratch(const slice_reader *self, int64_t slice)
{
    return slice % (2 * self->storage.chunk[0]) * slice_bytes(self);
}

/* `strip` has room for one row of chunks. */
static vxg_status decode_strips(slice_reader *self, hdf5_file *file, int64_t first, int64_t count,
                                char *strip)
{
    int64_t height = self->array.size[1], row_bytes = slice_bytes(self) / height;
    for (int64_t row = 0, rows = 0; row < height; row += rows) {
        rows = min_i64(self->storage.chunk[1], height - row);
        TRY(read_box(self, file, first, count, row, rows, strip));
        for (int64_t i = 0; i < count; i++)
            TRY(output_write_at(self->scratch, place_in_scratch(self, first + i) + row * row_bytes,
                                strip + i * rows * row_bytes, (size_t)(rows * row_bytes)));
    }
    return VXG_OK;
}

static vxg_status hold_layer(slice_reader *self, hdf5_file *file, int64_t layer)
{
    int64_t first = layer * self->storage.chunk[0], height = self->array.size[1];
    int64_t count = min_i64(self->storage.chunk[0], self->array.size[0] - first);
    if (self->layer_ends[layer % 2] == first + count)
        return VXG_OK;
    self->layer_ends[layer % 2] = first + count;
    char *strip = malloc(
        (size_t)(slice_bytes(self) / height * min_i64(self->storage.chunk[1], height) * count));
    vxg_status status = strip ? decode_strips(self, file, first, count, strip) : error_no_memory();
    free(strip);
    return status;
}

/* The first piece may be the only one. Without room for the file, each is decoded by itself. */
static vxg_status read_within_layer(slice_reader *self, hdf5_file *file, int64_t first,
                                    int64_t count, char *voxels)
{
    if (++self->pieces_read == 2)
        self->scratch = output_try_temporary();
    if (self->scratch && hold_layer(self, file, first / self->storage.chunk[0]) == VXG_OK)
        return output_read_at(self->scratch, place_in_scratch(self, first), voxels,
                              (size_t)(count * slice_bytes(self)));
    output_free(self->scratch);
    self->scratch = NULL;
    return read_box(self, file, first, count, 0, self->array.size[1], voxels);
}

vxg_status slices_read(slice_reader *self, hdf5_file *file, int64_t first, int64_t count,
                       char *voxels)
{
    const hdf5_array *array = &self->array;
    int64_t layer = self->storage.is_filtered && array->rank > 1 ? self->storage.chunk[0] : 1;
    int64_t step = divide_up(STEP_BYTES / slice_bytes(self) + 1, layer) * layer;
    for (int64_t at = first, end = first + count, run = 0; at < end; at += run) {
        char *to = voxels + (at - first) * slice_bytes(self);
        int64_t whole = at % layer              ? 0
                        : end == array->size[0] ? end - at
                                                : (end - at) / layer * layer;
        run = whole ? min_i64(whole, step) : min_i64(layer - at % layer, end - at);
        TRY(whole ? read_box(self, file, at, run, 0, array->size[1], to)
                  : read_within_layer(self, file, at, run, to));
    }
    return VXG_OK;
}

void slices_forget(slice_reader *self)
{
    output_free(self->scratch);
    *self = (slice_reader){.array = self->array, .storage = self->storage};
}
