#include "vectors.h"

#include <string.h>

/* A block's rows stay in the cache whatever the pitch. */
enum { BLOCK = 8 };

INLINED void transpose_items(char *to, int64_t to_pitch, const char *from, int64_t from_pitch,
                             int64_t rows, int64_t columns, int64_t size)
{
    for (int64_t column = 0; column < columns; column++)
#pragma GCC unroll 8
        for (int64_t row = 0; row < rows; row++)
            memcpy(to + column * to_pitch + row * size, from + row * from_pitch + column * size,
                   (size_t)size);
}

INLINED void transpose_four_words(char *to, int64_t to_pitch, const char *from, int64_t from_pitch)
{
    four_words rows[4];
#pragma GCC unroll 4
    for (int i = 0; i < 4; i++)
        memcpy(&rows[i], from + i * from_pitch, sizeof *rows);
    const four_words a = SHUFFLED(rows[0], rows[1], 0, 4, 1, 5);
    const four_words b = SHUFFLED(rows[2], rows[3], 0, 4, 1, 5);
    const four_words c = SHUFFLED(rows[0], rows[1], 2, 6, 3, 7);
    const four_words d = SHUFFLED(rows[2], rows[3], 2, 6, 3, 7);
    const four_words columns[4] = {SHUFFLED(a, b, 0, 1, 4, 5), SHUFFLED(a, b, 2, 3, 6, 7),
                                   SHUFFLED(c, d, 0, 1, 4, 5), SHUFFLED(c, d, 2, 3, 6, 7)};
#pragma GCC unroll 4
    for (int i = 0; i < 4; i++)
        memcpy(to + i * to_pitch, &columns[i], sizeof *columns);
}

INLINED void transpose_blocks(char *to, int64_t to_pitch, const char *from, int64_t from_pitch,
                              int64_t rows, int64_t columns, int64_t size)
{
    const int64_t whole_rows = rows / BLOCK * BLOCK, whole_columns = columns / BLOCK * BLOCK;
    for (int64_t column = 0; column < whole_columns; column += BLOCK) {
        for (int64_t row = 0; row < whole_rows; row += BLOCK) {
            char *target = to + column * to_pitch + row * size;
            const char *source = from + row * from_pitch + column * size;
            if (size != 4)
                transpose_items(target, to_pitch, source, from_pitch, BLOCK, BLOCK, size);
            for (int64_t x = 0; size == 4 && x < BLOCK; x += 4)
                for (int64_t y = 0; y < BLOCK; y += 4)
                    transpose_four_words(target + x * to_pitch + y * size, to_pitch,
                                         source + y * from_pitch + x * size, from_pitch);
        }
    }
    if (whole_columns < columns)
        transpose_items(to + whole_columns * to_pitch, to_pitch, from + whole_columns * size,
                        from_pitch, whole_rows, columns - whole_columns, size);
    if (whole_rows < rows)
        transpose_items(to + whole_rows * size, to_pitch, from + whole_rows * from_pitch,
                        from_pitch, rows - whole_rows, columns, size);
}

void transpose(char *to, int64_t to_pitch, const char *from, int64_t from_pitch, int64_t rows,
               int64_t columns, int64_t size)
{
    if (size == 1)
        transpose_blocks(to, to_pitch, from, from_pitch, rows, columns, 1);
    else if (size == 2)
        transpose_blocks(to, to_pitch, from, from_pitch, rows, columns, 2);
    else if (size == 3)
        transpose_blocks(to, to_pitch, from, from_pitch, rows, columns, 3);
    else if (size == 4)
        transpose_blocks(to, to_pitch, from, from_pitch, rows, columns, 4);
    else if (size == 8)
        transpose_blocks(to, to_pitch, from, from_pitch, rows, columns, 8);
    else
        transpose_items(to, to_pitch, from, from_pitch, rows, columns, size);
}
