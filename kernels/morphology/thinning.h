/* Thinning, on a mask that has a bit for each voxel. A word of zeros follows each row, a row of
 * them each slice, and a slice of them lies at either end, so every voxel has all its neighbours.
 */
#include "../common/steps.h"

#ifndef VXG_UNROLLED
#define VXG_UNROLLED _Pragma("unroll")
#endif

typedef struct thinning {
    samples in, out;
    uint64_t *mask, *other;     /* each at its first voxel */
    uint64_t *last_change;      /* the last round that removed a voxel */
    int64_t size[3];            /* in voxels */
    int64_t bytes[3], words[3]; /* the size in bytes without the zeros, and in words with them */
    int64_t round;
    int turn, parity;
} thinning;

/* ---- Packing, of a byte for each item ---- */

/* Gives how many voxels the byte has. */
VXG_INLINE int find_byte(const thinning *self, int64_t item, int64_t *voxel, uint8_t **byte)
{
    int64_t index[3];
    find_index(self->bytes, item, index);
    *voxel = (index[2] * self->size[1] + index[1]) * self->size[0] + 8 * index[0];
    *byte = (uint8_t *)(self->mask + (index[2] * self->words[1] + index[1]) * self->words[0]) +
            index[0];
    return (int)least_of(8, self->size[0] - 8 * index[0]);
}

VXG_INLINE void pack_mask(const thinning *self, int64_t item)
{
    int64_t voxel;
    uint8_t *byte, bits = 0;
    const int count = find_byte(self, item, &voxel, &byte);
    for (int i = 0; i < count; i++)
        bits |= (uint8_t)((bits_at(self->in, voxel + i) != 0) << i);
    *byte = bits;
}

VXG_INLINE void unpack_mask(const thinning *self, int64_t item)
{
    int64_t voxel;
    uint8_t *byte;
    const int count = find_byte(self, item, &voxel, &byte), bits = *byte;
    for (int i = 0; i < count; i++)
        put_bits(self->out, voxel + i, (uint64_t)(bits >> i & 1));
}

/* ---- Pictures: Gonzalez and Woods, "Digital Image Processing", in ITK's four turns ---- */

/* The neighbours of a word's pixels along x. Beyond the border the edge pixel repeats. */
VXG_INLINE uint64_t west_of(const uint64_t *word, int64_t x)
{
    return word[0] << 1 | (x == 0 ? word[0] & 1 : word[-1] >> 63);
}

VXG_INLINE uint64_t east_of(const uint64_t *word, uint64_t last_pixel)
{
    return word[0] >> 1 | word[1] << 63 | (word[0] & last_pixel);
}

/* From `mask` to `other`. A pixel goes if its neighbours are one run of 2 to 6, and it is open to
 * the turn's side. */
VXG_INLINE void peel_pixels(const thinning *self, int64_t item)
{
    const uint64_t *here = self->mask + item;
    if (!*here) {
        self->other[item] = 0;
        return;
    }
    int64_t index[3];
    find_index(self->words, item, index);
    const uint64_t last = (uint64_t)(index[0] == self->words[0] - 2) << (self->size[0] - 1) % 64;
    const uint64_t *above = index[1] > 0 ? here - self->words[0] : here;
    const uint64_t *below = index[1] + 1 < self->size[1] ? here + self->words[0] : here;
    const uint64_t ring[8] = {
        *above, east_of(above, last),     east_of(here, last),     east_of(below, last),
        *below, west_of(below, index[0]), west_of(here, index[0]), west_of(above, index[0])};
    uint64_t one_run = 0, more_runs = 0, two_set = 0, two_clear = 0;
    VXG_UNROLLED for (int i = 0; i < 8; i++)
    {
        const uint64_t next = ring[(i + 1) % 8];
        more_runs |= one_run & next & ~ring[i];
        one_run |= next & ~ring[i];
        two_set |= ring[i] & next;
        two_clear |= ~(ring[i] | next);
    }
    const uint64_t closed = self->turn == 0   ? ring[2] & ring[4]
                            : self->turn == 1 ? ring[0] | ring[6]
                            : self->turn == 2 ? ring[0] & ring[6]
                                              : ring[2] | ring[4];
    const uint64_t removed = *here & two_set & two_clear & ~more_runs & ~closed;
    self->other[item] = *here & ~removed;
    if (removed)
        atomic_raise(self->last_change, (uint64_t)self->round);
}

/* ---- Volumes: Palagyi and others, "A sequential 3D thinning algorithm and its medical
 * applications", IPMI 2001. A cube is the 27 voxels around one, with the bit x + 3 y + 9 z. ---- */

enum { CUBE = 0x7ffffff, CENTRE = 1 << 13, FACES = 0x415410, CORNERS = 0x5140145 };
enum { FIRST_X = 0x1249249, FIRST_Y = 0x1c0e07, FIRST_Z = 0x1ff };

/* Adds the neighbours along the axis whose lowest layer is `first`. */
VXG_INLINE uint32_t widen(uint32_t cube, uint32_t first, int step)
{
    return cube | (cube << step & ~first & CUBE) | (cube & ~first) >> step;
}

/* The part of `within` that is joined to the lowest voxel of `seeds`. */
VXG_INLINE uint32_t flood(uint32_t seeds, uint32_t within, bool is_fully_connected)
{
    uint32_t part = seeds & (0 - seeds);
    for (uint32_t before = 0; part != before; part &= within) {
        before = part;
        part = widen(part, FIRST_X, 1);
        part |= widen(is_fully_connected ? part : before, FIRST_Y, 3);
        part |= widen(is_fully_connected ? part : before, FIRST_Z, 9);
    }
    return part;
}

/* The centre may go if it ends no line and is simple, by the test of Bertrand and Malandain (1994):
 * it touches one part of the object, and one of the background. It must have an open face. */
VXG_INLINE bool is_removable(uint32_t cube)
{
    const uint32_t object = cube & ~(uint32_t)CENTRE, open = ~cube & FACES;
    return (object & (object - 1)) != 0 && flood(object, object, true) == object &&
           (flood(open, ~cube & CUBE & ~(uint32_t)CORNERS, false) & FACES) == open;
}

VXG_INLINE uint32_t cube_at(const thinning *self, int64_t word, int bit)
{
    uint32_t cube = 0;
    VXG_UNROLLED for (int row = 0; row < 9; row++)
    {
        const uint64_t *at =
            self->mask + word + ((row / 3 - 1) * self->words[1] + row % 3 - 1) * self->words[0];
        const uint64_t own = atomic_read(at);
        const uint64_t three = bit == 0    ? own << 1 | atomic_read(at - 1) >> 63
                               : bit == 63 ? own >> 62 | atomic_read(at + 1) << 2
                                           : own >> (bit - 1);
        cube |= (uint32_t)(three & 7) << 3 * row;
    }
    return cube;
}

VXG_INLINE uint64_t removable_among(const thinning *self, int64_t word, uint64_t voxels)
{
    for (uint64_t left = voxels; left; left &= left - 1)
        if (!is_removable(cube_at(self, word, LOWEST_BIT(left))))
            voxels ^= left & (0 - left);
    return voxels;
}

/* Marks in `other` what may go of the voxels that are open to the turn's side, one of six. */
VXG_INLINE void mark_voxels(const thinning *self, int64_t item)
{
    const uint64_t *here = self->mask + item;
    const int64_t step = self->words[0] * (self->turn < 4 ? 1 : self->words[1]);
    const uint64_t beside = self->turn == 0   ? west_of(here, 1)
                            : self->turn == 1 ? east_of(here, 0)
                                              : here[self->turn % 2 ? step : -step];
    self->other[item] = removable_among(self, item, *here & ~beside);
}

/* Removes the marked voxels that still may go, of those whose indices have the three bits of
 * `parity`. No two of them touch, so their order does not matter. An item is a word of such a row.
 */
VXG_INLINE void peel_voxels(const thinning *self, int64_t item)
{
    const int64_t y = self->parity >> 1 & 1, z = self->parity >> 2;
    const int64_t size[3] = {self->words[0] - 1, (self->size[1] + 1 - y) / 2, 0};
    int64_t index[3];
    find_index(size, item, index);
    const int64_t word =
        ((2 * index[2] + z) * self->words[1] + 2 * index[1] + y) * self->words[0] + index[0];
    const uint64_t removed = removable_among(
        self, word, self->other[word] & 0x5555555555555555ULL << (self->parity & 1));
    if (removed) {
        atomic_write(self->mask + word, atomic_read(self->mask + word) & ~removed);
        atomic_raise(self->last_change, (uint64_t)self->round);
    }
}

#define THINNING_STEPS(STEP)                                                                       \
    STEP(pack_mask) STEP(unpack_mask) STEP(peel_pixels) STEP(mark_voxels) STEP(peel_voxels)
DEFINE_STEPS(thinning, THINNING_STEPS)
