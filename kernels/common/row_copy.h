/* The shape of a launch that copies rows with row_copy.cuh. */
#ifndef KERNELS_ROW_COPY_H
#define KERNELS_ROW_COPY_H

enum { ROW_COPY_RUN = 4 };

typedef struct row_copy_launch {
    int64_t chunks, blocks[3]; /* the chunks of one row */
    int threads[3];
} row_copy_launch;

static inline row_copy_launch row_copy_launch_for(int64_t rows, int64_t bytes_in_a_row)
{
    const int64_t packs = bytes_in_a_row < 16 ? 1 : bytes_in_a_row / 16;
    int lanes = 1;
    while (lanes < 32 && (int64_t)lanes * ROW_COPY_RUN < packs)
        lanes *= 2;
    const int64_t chunks = (packs - 1) / lanes / ROW_COPY_RUN + 1;
    return (row_copy_launch){
        chunks, {(rows * chunks - 1) / (256 / lanes) + 1}, {lanes, 256 / lanes}};
}

#endif
