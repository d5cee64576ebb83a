// Runs a body on each voxel. A thread computes BODY_WIDTH voxels along x in each of BODY_DEPTH rows
// along the axis BODY_MARCH. If it BODY_IS_GENERAL, those are 1, 1 and 0, and a thread goes through
// the launch's own shape voxel by voxel. The order is the same, and so are the bits of totals.

// With a small radius, it first loads its voxels and all around them into registers, in wide loads
// that are in flight together. The compiler drops those that the body never reads.
struct register_tile {
    static VXG_INLINE constexpr int radius(int axis)
    {
        return vxg_pick(axis, BODY_RADIUS);
    }
    static VXG_INLINE constexpr int extent(int axis)
    {
        return 2 * radius(axis) + (axis == 0 ? BODY_WIDTH : axis == BODY_MARCH ? BODY_DEPTH : 1);
    }

    static constexpr int ROWS =
        (2 * vxg_pick(1, BODY_RADIUS) + (BODY_MARCH == 1 ? BODY_DEPTH : 1)) *
        (2 * vxg_pick(2, BODY_RADIUS) + (BODY_MARCH == 2 ? BODY_DEPTH : 1)) *
        (2 * vxg_pick(3, BODY_RADIUS) + 1);
    static constexpr int ROW = 2 * vxg_pick(0, BODY_RADIUS) + BODY_WIDTH;
    real reals[vxg_at_least_one(VXG_FIRST_PLANE(BODY_READ, 8, BODY_INPUT_COMPONENTS))][ROWS][ROW];
    int64_t integers[vxg_at_least_one(
        VXG_FIRST_PLANE(BODY_READ_AS_INTEGERS, 8, BODY_INPUT_COMPONENTS))][ROWS][ROW];

    template <int K, class T>
    VXG_INLINE void put(int row, int x, int component, bool is_zero, T value)
    {
        if constexpr (vxg_has(BODY_READ, K))
            reals[VXG_FIRST_PLANE(BODY_READ, K, BODY_INPUT_COMPONENTS) + component][row][x] =
                is_zero ? 0 : (real)value;
        if constexpr (vxg_has(BODY_READ_AS_INTEGERS, K))
            integers[VXG_FIRST_PLANE(BODY_READ_AS_INTEGERS, K, BODY_INPUT_COMPONENTS) + component]
                    [row][x] = is_zero ? 0 : vxg_convert<int64_t>(value);
    }

    template <int K, class Port>
    VXG_INLINE void load(const Port &port, const body_launch &launch, const body_view &view,
                         const coordinate *first)
    {
        constexpr int C = vxg_pick(K, BODY_INPUT_COMPONENTS), RX = vxg_pick(0, BODY_RADIUS);
        constexpr bool REACHES = vxg_has(BODY_REACHING, K);
#pragma unroll
        for (int row = 0; row < ROWS; row++) {
            const int steps[VXG_AXES] = {0, row % extent(1) - radius(1),
                                         row / extent(1) % extent(2) - radius(2),
                                         row / (extent(1) * extent(2)) - radius(3)};
            coordinate index[VXG_AXES];
            bool is_zero = false, is_margin = false;
#pragma unroll
            for (int axis = 1; axis < VXG_AXES; axis++) {
                index[axis] = first[axis] + steps[axis];
                is_zero |= vxg_is_zero(launch, axis, index[axis]);
                is_margin |= steps[axis] < 0 || steps[axis] >= extent(axis) - 2 * radius(axis);
            }
            if (BODY_PREFETCHES && REACHES && !is_margin) {
                const coordinate later[VXG_AXES] = {0, index[1], index[2] + BODY_DEPTH + 1,
                                                    index[3]};
                port.prefetch(
                    (vxg_row_in(launch, view, later) + first[0] - (coordinate)view.index[0]) * C);
            }
            if (is_margin && !REACHES)
                continue;
            const coordinate start = vxg_row_in(launch, view, index);
            typename Port::type packet[BODY_WIDTH * C];
            port.template load<BODY_WIDTH * C>((start + first[0] - (coordinate)view.index[0]) * C,
                                               packet);
#pragma unroll
            for (int i = 0; i < BODY_WIDTH * C; i++)
                put<K>(row, RX + i / C, i % C, is_zero, packet[i]);
#pragma unroll
            for (int i = 0; i < (REACHES ? 2 * RX * C : 0); i++) {
                const int x = i / C < RX ? i / C : i / C + BODY_WIDTH;
                const coordinate at = first[0] + x - RX;
                put<K>(row, x, i % C, is_zero || vxg_is_zero(launch, 0, at),
                       port.load((start + vxg_place_in(launch, view, 0, at)) * C + i % C));
            }
        }
    }

    template <class T, class Voxel>
    VXG_INLINE T read(const Voxel &voxel, int input, vxg_step step, int component) const
    {
        int row = 0;
#pragma unroll
        for (int axis = VXG_AXES - 1; axis > 0; axis--)
            row = row * extent(axis) + radius(axis) + voxel.in_tile[axis] + step.along[axis];
        const int x = radius(0) + voxel.in_tile[0] + step.along[0];
        if constexpr (vxg_traits<T>::is_integer)
            return vxg_has(BODY_READ_AS_INTEGERS, input)
                       ? integers[VXG_FIRST_PLANE(BODY_READ_AS_INTEGERS, input,
                                                  BODY_INPUT_COMPONENTS) +
                                  component][row][x]
                       : 0;
        else
            return vxg_has(BODY_READ, input)
                       ? reals[VXG_FIRST_PLANE(BODY_READ, input, BODY_INPUT_COMPONENTS) + component]
                              [row][x]
                       : 0;
    }
};

// Otherwise each read is a load, which mostly finds its value in the cache.
template <class Ports> struct cached_neighbours {
    const vxg_views &views;
    Ports for_each_port;

    template <class T, class Voxel>
    VXG_INLINE T read(const Voxel &voxel, int input, vxg_step step, int component) const
    {
        coordinate index[VXG_AXES];
        bool is_zero = false;
#pragma unroll
        for (int axis = 0; axis < VXG_AXES; axis++) {
            index[axis] = voxel.index[axis] + step.along[axis];
            is_zero |= vxg_is_zero(voxel.launch, axis, index[axis]);
        }
        T value = 0;
        for_each_port([&](int which, const auto &port) {
            if (which != input)
                return;
            const body_view &view = views.of[vxg_pick(which, BODY_VIEW_OF)];
            const coordinate at = vxg_row_in(voxel.launch, view, index) +
                                  vxg_place_in(voxel.launch, view, 0, index[0]);
            value =
                vxg_convert<T>(port.load(at * vxg_pick(which, BODY_INPUT_COMPONENTS) + component));
        });
        return is_zero ? 0 : value;
    }
};

template <class Ports>
VXG_INLINE cached_neighbours<Ports> cached(const vxg_views &views, Ports ports)
{
    return {views, ports};
}

struct thread_shape {
    int width, depth, march;
};

// The thread's first voxel in the piece. Blocks are numbered with x fastest.
VXG_INLINE void locate_thread(const body_launch &launch, thread_shape shape, coordinate *position)
{
    unsigned tile = blockIdx.x;
#pragma unroll
    for (int axis = 0; axis < BODY_DIMENSION; axis++) {
        const unsigned tiles = (unsigned)launch.tiles[axis];
        coordinate thread = axis == BODY_DIMENSION - 1 ? tile : tile % tiles;
        tile /= tiles;
        if (axis == shape.march)
            thread *= (coordinate)launch.repeats;
        if (axis == 0)
            thread = (thread * blockDim.x + threadIdx.x) * shape.width;
        if (axis == 1)
            thread = thread * blockDim.y + threadIdx.y;
        position[axis] = axis == shape.march ? thread * shape.depth : thread;
    }
}

constexpr int NEAR_INPUTS = BODY_READ | BODY_READ_AS_INTEGERS;

template <class Body, class Neighbours, class... Ports>
VXG_INLINE void compute_tile(const body_launch &launch, const vxg_images &images,
                             const Body &call_body, const Neighbours &neighbours,
                             const coordinate *position, unsigned long long *failure,
                             unsigned long long *bins, vxg_totals *totals, const Ports &...ports)
{
    const auto inputs = VXG_SAMPLED_INPUTS;
    const bool is_whole_warp =
        !BODY_IS_GENERAL &&
        position[0] + (32 - (int)threadIdx.x % 32) * BODY_WIDTH <= (coordinate)launch.size[0];
#pragma unroll
    for (int row = 0; row < BODY_DEPTH; row++) {
        const bool is_valid =
            row == 0 || position[BODY_MARCH] + row < (coordinate)launch.size[BODY_MARCH];
        coordinate at[VXG_AXES], first = 0;
#pragma unroll
        for (int axis = VXG_AXES - 1; axis >= 0; axis--) {
            at[axis] = position[axis] + (axis == BODY_MARCH && is_valid ? row : 0);
            if (axis < BODY_DIMENSION)
                first = first * (coordinate)launch.size[axis] + at[axis];
        }
        vxg_results results[BODY_WIDTH];
#pragma unroll
        for (int x = 0; x < BODY_WIDTH; x++) {
            vxg_voxel<Neighbours, decltype(inputs)> voxel = {launch,  images, neighbours, inputs,
                                                             failure, bins,   totals};
#pragma unroll
            for (int axis = 0; axis < BODY_DIMENSION; axis++) {
                voxel.in_tile[axis] = axis == 0 ? x : axis == BODY_MARCH ? row : 0;
                voxel.index[axis] = (coordinate)launch.index[axis] + at[axis] + (axis == 0 ? x : 0);
            }
            voxel.is_valid = is_valid;
            call_body(voxel);
            results[x] = voxel.results;
        }
        if (is_valid)
            vxg_for_each<BODY_STORED>([&](auto k) {
                constexpr int K = decltype(k)::value;
                vxg_store_results<K, BODY_WIDTH>(VXG_OUTPUT_PORT(K), first, is_whole_warp, results);
            });
    }
}

template <class... Ports>
__global__ void body(const body_launch &launch, const vxg_views &views, const vxg_images &images,
                     const vxg_parameters &parameters, uint64_t *failure, uint64_t *partials,
                     const Ports &...ports)
{
    const int thread = threadIdx.y * blockDim.x + threadIdx.x;
    const body_partials &layout = launch.partials;
    VXG_DYNAMIC_SHARED(unsigned long long, shared_bins);
    unsigned long long *bins = (unsigned long long *)partials;
    if constexpr (BODY_HAS_BINS)
        bins += blockIdx.x / (unsigned)(layout.chunks_in_a_row * layout.slots_in_a_chunk) *
                layout.row_words;
    if constexpr (BODY_SHARED_BINS) {
        for (int bin = thread; bin < layout.bins; bin += BODY_THREADS)
            shared_bins[bin] = 0;
        __syncthreads();
    }
    vxg_totals totals;
    const auto call_body = vxg_bind_body(parameters);

    coordinate position[VXG_AXES] = {};
    const thread_shape shape =
        BODY_IS_GENERAL ? thread_shape{(int)launch.width, (int)launch.depth, (int)launch.march}
                        : thread_shape{BODY_WIDTH, BODY_DEPTH, BODY_MARCH};
    locate_thread(launch, shape, position);
#pragma unroll 1
    for (int repeat = 0; repeat < (BODY_ACCUMULATES ? (int)launch.repeats : 1); repeat++) {
        bool is_inside = true;
        coordinate first[VXG_AXES] = {};
#pragma unroll
        for (int axis = 0; axis < BODY_DIMENSION; axis++) {
            is_inside &= position[axis] < (coordinate)launch.size[axis];
            first[axis] = (coordinate)launch.index[axis] + position[axis];
        }
        if (!is_inside)
            break;
#if BODY_IN_REGISTERS
        register_tile neighbours;
        vxg_for_each<NEAR_INPUTS>([&](auto k) {
            constexpr int K = decltype(k)::value;
            neighbours.template load<K>(VXG_INPUT_PORT(K), launch,
                                        views.of[vxg_pick(K, BODY_VIEW_OF)], first);
        });
#else
        const auto neighbours = cached(views, [&](auto visit) {
            vxg_for_each<NEAR_INPUTS>(
                [&](auto k) { visit(k.value, VXG_INPUT_PORT(decltype(k)::value)); });
        });
#endif
#pragma unroll 1
        for (int voxel = 0; voxel < (BODY_IS_GENERAL ? shape.width * shape.depth : 1); voxel++) {
            coordinate at[VXG_AXES];
#pragma unroll
            for (int axis = 0; axis < VXG_AXES; axis++) {
                at[axis] = position[axis] + (axis == 0 ? voxel % shape.width : 0) +
                           (axis == shape.march ? voxel / shape.width : 0);
                is_inside &= !BODY_IS_GENERAL || at[axis] < (coordinate)launch.size[axis];
            }
            if (is_inside)
                compute_tile(launch, images, call_body, neighbours, at,
                             (unsigned long long *)failure, BODY_SHARED_BINS ? shared_bins : bins,
                             &totals, ports...);
        }
#pragma unroll
        for (int axis = 0; axis < 3; axis++)
            if (axis == shape.march)
                position[axis] += axis == 0   ? blockDim.x * shape.width
                                  : axis == 1 ? blockDim.y * shape.depth
                                              : shape.depth;
    }

    if constexpr (BODY_SHARED_BINS) {
        __syncthreads();
        for (int bin = thread; bin < layout.bins; bin += BODY_THREADS)
            if (shared_bins[bin])
                atomicAdd(bins + bin, shared_bins[bin]);
    }
    if constexpr (BODY_TOTALS > 0 && BODY_ACCUMULATES)
        if (vxg_merge_block<BODY_THREADS>(totals.finish()))
#pragma unroll
            for (int total = 0; total < BODY_TOTALS; total++)
                ((double *)partials)[body_slot_offset(&layout, blockIdx.x, BODY_TOTALS) + total] =
                    totals.wide[total];
}
