#include "front.h"

// The first two rounds take the two colours of a chessboard. Tiles wake the other colour through
// their faces, so they go on taking turns, and each sees its neighbours' latest values.
__global__ void list_tiles(const front_grid &grid, const front_lists &work, int64_t count)
{
    const int64_t tile = vxg_thread();
    int64_t entry = 0, rest = tile, pair = tile & ~1, round = tile & 1;
    for (int axis = 0; axis < 4; axis++) {
        entry |= rest % grid.tiles[axis] << work.shifts[axis];
        round ^= pair % grid.tiles[axis] & (tile / 2 < count / 2);
        rest /= grid.tiles[axis];
        pair /= grid.tiles[axis];
    }
    if (tile < count) {
        work.lists[round][tile / 2] = entry;
        work.rounds[tile] = round;
    }
    if (tile < 2)
        work.counts[tile] = (count + 1 - tile) / 2;
}
