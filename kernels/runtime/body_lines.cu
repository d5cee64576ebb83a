// Runs a body along lines. A thread has one line, and loads BATCH of its voxels at a time, so that
// these loads are in flight together although each voxel waits for the one before. Along x, it
// moves BODY_WIDTH of them in one access.
constexpr int BATCH = 8, NEAR_INPUTS = BODY_READ | BODY_READ_AS_INTEGERS;

struct line_voxel {
    real reals[vxg_at_least_one(VXG_FIRST_PLANE(BODY_READ, 8, BODY_INPUT_COMPONENTS))];
    int64_t integers[vxg_at_least_one(
        VXG_FIRST_PLANE(BODY_READ_AS_INTEGERS, 8, BODY_INPUT_COMPONENTS))];
    real kept[vxg_at_least_one(BODY_KEPT)];

    template <int K, class T> VXG_INLINE void put(int component, T value)
    {
        if constexpr (vxg_has(BODY_READ, K))
            reals[VXG_FIRST_PLANE(BODY_READ, K, BODY_INPUT_COMPONENTS) + component] = (real)value;
        if constexpr (vxg_has(BODY_READ_AS_INTEGERS, K))
            integers[VXG_FIRST_PLANE(BODY_READ_AS_INTEGERS, K, BODY_INPUT_COMPONENTS) + component] =
                vxg_convert<int64_t>(value);
    }

    template <class T, class Voxel>
    VXG_INLINE T read(const Voxel &, int input, vxg_step, int component) const
    {
        if constexpr (vxg_traits<T>::is_integer)
            return vxg_has(BODY_READ_AS_INTEGERS, input)
                       ? integers[VXG_FIRST_PLANE(BODY_READ_AS_INTEGERS, input,
                                                  BODY_INPUT_COMPONENTS) +
                                  component]
                       : 0;
        else
            return vxg_has(BODY_READ, input)
                       ? reals[VXG_FIRST_PLANE(BODY_READ, input, BODY_INPUT_COMPONENTS) + component]
                       : 0;
    }
};

// Where a packet's voxel comes in the order of a pass, and the reverse.
VXG_INLINE constexpr int in_order(int pass, int x)
{
    return pass % 2 ? BODY_WIDTH - 1 - x : x;
}

template <int K, class Port>
VXG_INLINE void load_packet(const Port &port, coordinate voxel, int pass, line_voxel *to)
{
    constexpr int C = vxg_pick(K, BODY_INPUT_COMPONENTS);
    typename Port::type packet[BODY_WIDTH * C];
    port.template load<BODY_WIDTH * C>(voxel * C, packet);
#pragma unroll
    for (int i = 0; i < BODY_WIDTH * C; i++)
        to[in_order(pass, i / C)].template put<K>(i % C, packet[i]);
}

// `kept` has, for each number and position, a value for each line.
template <class... Ports>
__global__ void body(const body_launch &launch, const vxg_views &views, const vxg_images &images,
                     const vxg_parameters &parameters, uint64_t *failure, real *kept,
                     const Ports &...ports)
{
    const coordinate line = (coordinate)vxg_thread(), length = (coordinate)launch.size[BODY_AXIS];
    coordinate index[VXG_AXES] = {}, lines = 1, stride = 1, first = 0, whole = 1;
#pragma unroll
    for (int axis = 0; axis < BODY_DIMENSION; axis++) {
        const coordinate size = (coordinate)launch.size[axis],
                         at = axis == BODY_AXIS ? 0 : line / lines % size;
        index[axis] = (coordinate)launch.index[axis] + at;
        first += at * whole;
        stride = axis == BODY_AXIS ? whole : stride;
        lines *= axis == BODY_AXIS ? 1 : size;
        whole *= size;
    }
    if (vxg_thread() >= lines)
        return;
    const auto inputs = VXG_SAMPLED_INPUTS;
    const auto call_body = vxg_bind_body(parameters);
    real state[BODY_STATES] = {};

#pragma unroll
    for (int pass = 0; pass < BODY_PASSES; pass++) {
#pragma unroll 1
        for (coordinate done = 0; done < length; done += BATCH) {
            line_voxel batch[BATCH];
#pragma unroll
            for (int i = 0; i < BATCH; i += BODY_WIDTH) {
                const coordinate step = min(done + i, length - BODY_WIDTH);
                index[BODY_AXIS] = pass % 2 ? length - BODY_WIDTH - step : step;
                vxg_for_each<NEAR_INPUTS>([&](auto k) {
                    constexpr int K = decltype(k)::value;
                    const body_view &view = views.of[vxg_pick(K, BODY_VIEW_OF)];
                    load_packet<K>(VXG_INPUT_PORT(K),
                                   vxg_row_in(launch, view, index) + index[0] -
                                       (coordinate)view.index[0],
                                   pass, batch + i);
                });
#pragma unroll
                for (int j = 0; j < BODY_KEPT * BODY_WIDTH; j++) {
                    const int number = j / BODY_WIDTH, x = j % BODY_WIDTH;
                    batch[i + in_order(pass, x)].kept[number] =
                        pass
                            ? kept[((int64_t)number * length + index[BODY_AXIS] + x) * lines + line]
                            : 0;
                }
            }
            vxg_results results[BODY_WIDTH];
#pragma unroll
            for (int i = 0; i < BATCH; i++) {
                if (i % BODY_WIDTH == 0 && done + i >= length)
                    break;
                const coordinate position = pass % 2 ? length - 1 - done - i : done + i;
                vxg_voxel<line_voxel, decltype(inputs)> voxel = {launch, images, batch[i], inputs,
                                                                 (unsigned long long *)failure};
#pragma unroll
                for (int axis = 0; axis < BODY_DIMENSION; axis++)
                    voxel.index[axis] = axis == BODY_AXIS ? position : index[axis];
                voxel.is_valid = true;
                voxel.state = state;
                voxel.kept = batch[i].kept;
                voxel.pass = pass;
                call_body(voxel);
#pragma unroll
                for (int number = 0; number < (pass < BODY_PASSES - 1 ? BODY_KEPT : 0); number++)
                    kept[((int64_t)number * length + position) * lines + line] =
                        batch[i].kept[number];
                results[BODY_PROJECTS ? 0 : in_order(pass, i % BODY_WIDTH)] = voxel.results;
                const coordinate start = position - in_order(pass, BODY_WIDTH - 1);
                if (pass == BODY_PASSES - 1 &&
                    (BODY_PROJECTS ? done + i == length - 1 : i % BODY_WIDTH == BODY_WIDTH - 1))
                    vxg_for_each<BODY_STORED>([&](auto k) {
                        constexpr int K = decltype(k)::value;
                        vxg_store_results<K, BODY_PROJECTS ? 1 : BODY_WIDTH>(
                            VXG_OUTPUT_PORT(K), BODY_PROJECTS ? line : first + start * stride,
                            false, results);
                    });
            }
        }
    }
}
