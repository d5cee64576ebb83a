#include "io/dicom/rle.h"

#include "io/samples.h"

enum { HEADER_BYTES = 64, MOST_SEGMENTS = 15, NO_RUN = 128 };

/* PackBits: a byte says how many of the next ones to copy, or how often to repeat the next one. */
static bool unpack(const unsigned char *from, const unsigned char *end, size_t pixels,
                   unsigned char *to, size_t stride)
{
    for (size_t done = 0; done < pixels;) {
        if (from == end)
            return false;
        size_t code = *from++;
        if (code == NO_RUN)
            continue;
        bool repeats = code > NO_RUN;
        size_t run = repeats ? 257 - code : code + 1, taken = repeats ? 1 : run;
        if (taken > (size_t)(end - from))
            return false;
        for (size_t i = 0; i < run && done < pixels; i++)
            to[stride * done++] = from[repeats ? 0 : i];
        from += taken;
    }
    return true;
}

/* A segment holds one byte of one component of all pixels, and the highest byte comes first. */
bool rle_decode(const unsigned char *frame, size_t bytes, size_t pixels, size_t components,
                size_t size, unsigned char *samples)
{
    size_t segments = components * size;
    if (bytes < HEADER_BYTES || segments > MOST_SEGMENTS || little_endian_u32(frame) != segments)
        return false;
    for (size_t i = 0; i < segments; i++) {
        size_t start = little_endian_u32(frame + 4 * (i + 1));
        size_t end = i + 1 < segments ? little_endian_u32(frame + 4 * (i + 2)) : bytes;
        size_t place = HOST_IS_BIG_ENDIAN ? i : i / size * size + size - 1 - i % size;
        if (start > end || end > bytes ||
            !unpack(frame + start, frame + end, pixels, samples + place, segments))
            return false;
    }
    return true;
}
