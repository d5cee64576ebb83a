// Runs a body along lines. A thread has one line, and loads BATCH of its voxels at a time, so that
// these loads are in flight together although each voxel waits for the one before.
constexpr int BATCH = 8, NEAR_INPUTS = BODY_READ | BODY_READ_AS_INTEGERS;

struct line_voxel {
    real reals[vxg_at_least_one(VXG_FIRST_PLANE(BODY_READ, 8, BODY_INPUT_COMPONENTS))];
    int64_t integers[vxg_at_least_one(
        VXG_FIRST_PLANE(BODY_READ_AS_INTEGERS, 8, BODY_INPUT_COMPONENTS))];
    real kept[vxg_at_least_one(BODY_KEPT)];

    template <int K, class Port> VXG_INLINE void load(const Port &port, coordinate voxel)
    {
        constexpr int C = vxg_pick(K, BODY_INPUT_COMPONENTS);
#pragma unroll
        for (int component = 0; component < C; component++) {
            const auto value = port.load(voxel * C + component);
            if constexpr (vxg_has(BODY_READ, K))
                reals[VXG_FIRST_PLANE(BODY_READ, K, BODY_INPUT_COMPONENTS) + component] =
                    (real)value;
            if constexpr (vxg_has(BODY_READ_AS_INTEGERS, K))
                integers[VXG_FIRST_PLANE(BODY_READ_AS_INTEGERS, K, BODY_INPUT_COMPONENTS) +
                         component] = vxg_convert<int64_t>(value);
        }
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
    real state[BODY_STATES] = {};

#pragma unroll
    for (int pass = 0; pass < BODY_PASSES; pass++) {
#pragma unroll 1
        for (coordinate done = 0; done < length; done += BATCH) {
            line_voxel batch[BATCH];
#pragma unroll
            for (int i = 0; i < BATCH; i++) {
                const coordinate step = min(done + i, length - 1);
                index[BODY_AXIS] = pass % 2 ? length - 1 - step : step;
                vxg_for_each<NEAR_INPUTS>([&](auto k) {
                    constexpr int K = decltype(k)::value;
                    const body_view &view = views.of[vxg_pick(K, BODY_VIEW_OF)];
                    batch[i].template load<K>(VXG_INPUT_PORT(K), vxg_row_in(launch, view, index) +
                                                                     index[0] -
                                                                     (coordinate)view.index[0]);
                });
#pragma unroll
                for (int number = 0; number < BODY_KEPT; number++)
                    batch[i].kept[number] =
                        pass ? kept[((int64_t)number * length + index[BODY_AXIS]) * lines + line]
                             : 0;
            }
#pragma unroll
            for (int i = 0; i < BATCH; i++) {
                if (done + i >= length)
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
                vxg_call_body(voxel, parameters);
#pragma unroll
                for (int number = 0; number < (pass < BODY_PASSES - 1 ? BODY_KEPT : 0); number++)
                    kept[((int64_t)number * length + position) * lines + line] =
                        batch[i].kept[number];
                if (pass == BODY_PASSES - 1 && (!BODY_PROJECTS || done + i == length - 1))
                    vxg_for_each<BODY_STORED>([&](auto k) {
                        constexpr int K = decltype(k)::value;
                        vxg_store_results<K, 1>(VXG_OUTPUT_PORT(K),
                                                BODY_PROJECTS ? line : first + position * stride,
                                                false, &voxel.results);
                    });
            }
        }
    }
}
