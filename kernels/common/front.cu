// A launch is one round. A block takes listed tiles, with a thread for each voxel, applies the rule
// in shared memory until nothing changes, and lists the neighbours behind the faces that changed.
// It may meanwhile miss what another block writes beside it, but that block then lists it again.
//
// The caller defines the types `pixel`, `value`, `input` and the unsigned `position`, the function
// rule::apply, INPUTS with a bit for each, ON_KEYS, DIMENSION, NEIGHBOURS, and SIDE_0 to SIDE_3.
#include "front.h"

#define FOR_AXES(axis) VXG_UNROLLED for (int axis = 0; axis < DIMENSION; axis++)
// Other blocks hide a tile's wait for memory. A rule on keys needs few registers.
#define VXG_MIN_BLOCKS (NEIGHBOURS > 8 ? 2 : ON_KEYS && sizeof(value) < 8 ? 4 : 3)

// The limit on steps lets the host cancel even a rule that never comes to rest.
enum { MOST_STEPS = 1024, UNFINISHED = 1 << 8 };
// Where only faces make neighbours, the two colours of a checkerboard can take turns (red-black
// Gauss-Seidel). News travels as fast for half the arithmetic, of which a rule on keys has little.
constexpr bool TAKES_TURNS = !ON_KEYS && NEIGHBOURS == 2 * DIMENSION;
enum { THREADS_OF_A_COLOUR = SIDE_0 * SIDE_1 * SIDE_2 * SIDE_3 / 2 };

VXG_INLINE constexpr int side(int axis)
{
    return axis == 0 ? SIDE_0 : axis == 1 ? SIDE_1 : axis == 2 ? SIDE_2 : SIDE_3;
}

// Of a tile with its halo. A warp spans x and the last axis, and its rows lie in different banks.
VXG_INLINE constexpr int pitch(int axis)
{
    constexpr int row = SIDE_0 + 2, plane = row * (SIDE_1 + 2) + (DIMENSION == 3 ? 4 : 0);
    return axis == 0 ? 1 : axis == 1 ? row : axis == 2 ? plane : plane * (SIDE_2 + 2);
}

template <class T> VXG_INLINE uint64_t bits_in(T sample)
{
    uint64_t bits = 0;
    memcpy(&bits, &sample, sizeof sample);
    return bits;
}

template <class T> VXG_INLINE T sample_of(uint64_t bits)
{
    T sample;
    memcpy(&sample, &bits, sizeof sample);
    return sample;
}

template <class To, class From> VXG_INLINE To for_rule(const front_grid &grid, From sample)
{
    return ON_KEYS ? (To)key_of(&grid.order, bits_in(vxg_convert<pixel>(sample)))
                   : vxg_convert<To>(sample);
}

VXG_INLINE position tile_along(const front_lists &work, position entry, int axis)
{
    return (entry & ~(~(position)0 << work.shifts[axis + 1])) >> work.shifts[axis];
}

// A thread for each neighbour, and one for the tile itself. `faces` has two bits for each axis.
VXG_INLINE void wake(const front_grid &grid, const front_lists &work, uint64_t round,
                     position entry, int faces)
{
    const bool is_self = threadIdx.x == NEIGHBOURS;
    bool wakes = !is_self || faces & UNFINISHED;
    position tile = 0, stride = 1, woken = 0;
    FOR_AXES (axis) {
        const int step = is_self ? 0 : neighbour_step(threadIdx.x, NEIGHBOURS, DIMENSION, axis);
        const position along = tile_along(work, entry, axis) + step;
        wakes &= along < (position)grid.tiles[axis];
        wakes &= step == 0 || faces >> (2 * axis + (step > 0)) & 1;
        woken |= along << work.shifts[axis];
        tile += along * stride;
        stride *= grid.tiles[axis];
    }
    if (wakes && atomicExch(&work.rounds[tile], round) != round)
        work.lists[round % 2][atomicAdd(&work.counts[round % COUNTS], 1ull)] = woken;
}

template <class... Inputs>
__global__ void relax_tiles(const front_grid &grid, const front_lists &work, uint64_t round,
                            pixel *values, const Inputs &...inputs)
{
    // Each step reads one copy and writes the other, unless colours take turns in the first.
    __shared__ value cells[2][pitch(DIMENSION - 1) * (side(DIMENSION - 1) + 2)];
    __shared__ int changed_faces;
    const position count = work.counts[round % COUNTS];
    if (blockIdx.x == 0 && threadIdx.x == 0)
        work.counts[(round + 2) % COUNTS] = 0;

    int place[DIMENSION], outwards[DIMENSION], cell = 0, faces = 0;
    const int colour = threadIdx.x / THREADS_OF_A_COLOUR;
    unsigned rest = threadIdx.x, parity = colour;
    FOR_AXES (turn) {
        const int axis = turn == 0 ? 0 : DIMENSION - turn;
        const int places = side(axis) / (TAKES_TURNS && axis == 0 ? 2 : 1);
        place[axis] = rest % places;
        rest /= places;
        parity += axis > 0 ? place[axis] : 0;
    }
    if (TAKES_TURNS)
        place[0] = 2 * place[0] + parity % 2;
    FOR_AXES (axis) {
        outwards[axis] = (place[axis] == side(axis) - 1) - (place[axis] == 0);
        cell += (place[axis] + 1) * pitch(axis);
        faces |= (outwards[axis] != 0) << (2 * axis + (outwards[axis] > 0));
    }
    for (position listed = blockIdx.x; listed < count; listed += gridDim.x) {
        const position entry = work.lists[round % 2][listed];
        position voxel = 0, stride[DIMENSION + 1] = {1};
        int outside = 0, halo_outside = 0; // a bit for each axis
        FOR_AXES (axis) {
            const position index = tile_along(work, entry, axis) * side(axis) + place[axis];
            outside |= (index >= (position)grid.size[axis]) << axis;
            halo_outside |= (index + outwards[axis] >= (position)grid.size[axis]) << axis;
            voxel += index * stride[axis];
            stride[axis + 1] = stride[axis] * grid.size[axis];
        }
        // A thread loads its voxel, and those that lie outwards from it along some of the axes.
        // With no step along one, that repeats another load, which is cheaper than a branch.
        const auto for_loads = [&](auto use) {
#pragma unroll
            for (int axes = 0; axes < 1 << DIMENSION; axes++) {
                position from = voxel;
                int to = cell;
                FOR_AXES (axis) {
                    from += (axes >> axis & 1) * outwards[axis] * stride[axis];
                    to += (axes >> axis & 1) * outwards[axis] * pitch(axis);
                }
                if (NEIGHBOURS > 2 * DIMENSION || (axes & (axes - 1)) == 0)
                    use(axes, !(outside & ~axes) && !(halo_outside & axes), from, to);
            }
        };
        pixel loaded[1 << DIMENSION];
        for_loads([&](int axes, bool is_inside, position from, int) {
            loaded[axes] = values[is_inside ? from : 0];
        });
        int which = 0;
        const input in[] = {INPUTS >> which++ & 1
                                ? for_rule<input>(grid, inputs.load(outside ? 0 : voxel))
                                : (input)0 ...};
        for_loads([&](int axes, bool is_inside, position, int to) {
            const value own = for_rule<value>(grid, loaded[axes]);
            cells[0][to] = cells[1][to] = is_inside ? own : sample_of<value>(grid.outside);
        });
        __syncthreads();
        if (threadIdx.x == 0)
            changed_faces = 0;

        const value first = cells[0][cell];
        value self = first;
        const auto relax = [&](int from, int to) {
            value around[NEIGHBOURS];
#pragma unroll
            for (int k = 0; k < NEIGHBOURS; k++) {
                int at = cell;
                FOR_AXES (axis)
                    at += neighbour_step(k, NEIGHBOURS, DIMENSION, axis) * pitch(axis);
                around[k] = cells[from][at];
            }
            const value before = self, after = rule::apply(self, around, in, grid.spacing,
                                                           grid.parameters, DIMENSION, NEIGHBOURS);
            cells[to][cell] = self = outside ? before : after;
            return bits_in(self) != bits_in(before);
        };
        int steps = 0;
        if constexpr (TAKES_TURNS) {
            int quiet = 0;
            for (; quiet < 2 && steps < MOST_STEPS; steps++)
                quiet = __syncthreads_or(colour == steps % 2 && relax(0, 0)) ? 0 : quiet + 1;
            if (quiet == steps)
                continue;
        } else {
            const auto changes = [&](int copy) { return __syncthreads_or(relax(copy, !copy)); };
            if (!changes(0))
                continue;
            while (changes(1) && changes(0) && (steps += 2) < MOST_STEPS)
                continue;
        }

        const bool has_changed = bits_in(self) != bits_in(first);
        if (has_changed)
            values[voxel] = ON_KEYS ? sample_of<pixel>(bits_of(&grid.order, self)) : (pixel)self;
        if (const int news = (has_changed ? faces : 0) | (steps == MOST_STEPS ? UNFINISHED : 0))
            atomicOr(&changed_faces, news);
        __syncthreads();
        if (threadIdx.x <= NEIGHBOURS)
            wake(grid, work, round + 1, entry, changed_faces);
    }
}
