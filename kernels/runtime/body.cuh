// The device's side of <voxgraft/body.h>. The library has defined the settings, which begin with
// BODY_; a setting for each input or output is a list of eight. <voxgraft/sampler.h> is there too.
#define VXG_BODY_INLINE VXG_INLINE
#define VXG_BODY_OFFSET coordinate
#define VXG_BODY_UNROLL _Pragma("unroll")
#include "../../lib/include/voxgraft/body_moments.h"
#include "../../lib/include/voxgraft/body_sampling.h"
#include "../common/warp_store.cuh"
#include "body_launch.h"

VXG_BODY_DEFINE_SAMPLING(template <class Voxels> VXG_INLINE, , real, const Voxels &)

typedef int vxg_sum, vxg_sums, vxg_minimum, vxg_maximum, vxg_moments;

// ---- Settings ----

template <class... Rest> VXG_INLINE constexpr int vxg_pick(int which, int first, Rest... rest)
{
    if constexpr (sizeof...(Rest) == 0)
        return which == 0 ? first : 0;
    else
        return which == 0 ? first : vxg_pick(which - 1, rest...);
}

VXG_INLINE constexpr bool vxg_has(long long set, int which)
{
    return set >> which & 1;
}

VXG_INLINE constexpr int vxg_at_least_one(int count)
{
    return count ? count : 1;
}

// The components of the images in a set lie one after another. Where are those of `which`?
#define VXG_FIRST_PLANE(set, which, ...) vxg_first_plane(set, which, __VA_ARGS__)
template <class... Components>
VXG_INLINE constexpr int vxg_first_plane(int set, int which, Components... components)
{
    int plane = 0, image = 0;
    ((plane += image < which && vxg_has(set, image) ? components : 0, image++), ...);
    return plane;
}

template <int VALUE> struct vxg_constant {
    static constexpr int value = VALUE;
};

// Calls visit(vxg_constant<K>()) for each image K in a set.
template <int SET, int K = 0, class Visit> VXG_INLINE void vxg_for_each(Visit &&visit)
{
    if constexpr (vxg_has(SET, K))
        visit(vxg_constant<K>());
    if constexpr (SET >> K > 1)
        vxg_for_each<SET, K + 1>(visit);
}

template <int K, class First, class... Rest>
VXG_INLINE const auto &vxg_port(const First &first, const Rest &...rest)
{
    if constexpr (K == 0)
        return first;
    else
        return vxg_port<K - 1>(rest...);
}

// ---- Steps and borders ----

struct vxg_step {
    int along[VXG_AXES];
    VXG_INLINE vxg_step(int x = 0, int y = 0, int z = 0, int t = 0) : along{x, y, z, t}
    {
    }
    friend VXG_INLINE vxg_step operator+(vxg_step a, vxg_step b)
    {
        return {a.along[0] + b.along[0], a.along[1] + b.along[1], a.along[2] + b.along[2],
                a.along[3] + b.along[3]};
    }
    friend VXG_INLINE vxg_step operator*(vxg_step a, int n)
    {
        return {a.along[0] * n, a.along[1] * n, a.along[2] * n, a.along[3] * n};
    }
    friend VXG_INLINE vxg_step operator*(int n, vxg_step a)
    {
        return a * n;
    }
    friend VXG_INLINE vxg_step operator-(vxg_step a, vxg_step b)
    {
        return a + b * -1;
    }
    friend VXG_INLINE bool operator==(vxg_step a, vxg_step b)
    {
        return a.along[0] == b.along[0] && a.along[1] == b.along[1] && a.along[2] == b.along[2] &&
               a.along[3] == b.along[3];
    }
    friend VXG_INLINE bool operator!=(vxg_step a, vxg_step b)
    {
        return !(a == b);
    }
    VXG_INLINE vxg_step operator-() const
    {
        return *this * -1;
    }
    VXG_INLINE vxg_step &operator+=(vxg_step b)
    {
        return *this = *this + b;
    }
    VXG_INLINE vxg_step &operator-=(vxg_step b)
    {
        return *this = *this - b;
    }
};

struct vxg_views {
    body_view of[BODY_VIEWS];
};

struct vxg_images {
    vxg_body_image of[vxg_at_least_one(BODY_SAMPLED_COUNT)];
};

// The place in a view that stands for an index of the image. Beyond a border of zeros it is any.
VXG_INLINE coordinate vxg_place_in(const body_launch &launch, const body_view &view, int axis,
                                   coordinate index)
{
    const coordinate size = (coordinate)launch.grid.size[axis];
    if (BODY_BORDER >= VXG_BORDER_MIRROR && (index < 0 || index >= size)) {
        const coordinate period = BODY_BORDER == VXG_BORDER_MIRROR ? 2 * size : size;
        const coordinate phase = (index % period + period) % period;
        index = phase < size ? phase : period - 1 - phase;
    }
    return max(min(index - (coordinate)view.index[axis], (coordinate)view.size[axis] - 1),
               (coordinate)0);
}

VXG_INLINE bool vxg_is_zero(const body_launch &launch, int axis, coordinate index)
{
    return BODY_BORDER == VXG_BORDER_ZERO && axis < BODY_DIMENSION &&
           (index < 0 || index >= (coordinate)launch.grid.size[axis]);
}

// The number in a view of the first voxel of the row that stands for an index.
VXG_INLINE coordinate vxg_row_in(const body_launch &launch, const body_view &view,
                                 const coordinate *index)
{
    coordinate row = 0;
#pragma unroll
    for (int axis = BODY_DIMENSION - 1; axis > 0; axis--)
        row =
            (row + vxg_place_in(launch, view, axis, index[axis])) * (coordinate)view.size[axis - 1];
    return row;
}

#include "body_totals.cuh"

// ---- One voxel ----

constexpr int REAL_OUTPUTS = BODY_WRITTEN & ~BODY_WRITTEN_AS_INTEGERS;
constexpr int REAL_OUTPUT_PLANES = VXG_FIRST_PLANE(REAL_OUTPUTS, 8, BODY_OUTPUT_COMPONENTS);
constexpr int INTEGER_OUTPUT_PLANES =
    VXG_FIRST_PLANE(BODY_WRITTEN_AS_INTEGERS, 8, BODY_OUTPUT_COMPONENTS);

struct vxg_results {
    real reals[vxg_at_least_one(REAL_OUTPUT_PLANES)];
    int64_t integers[vxg_at_least_one(INTEGER_OUTPUT_PLANES)];
};

// Stores COUNT voxels in a row of output K.
template <int K, int COUNT, class Port>
VXG_INLINE void vxg_store_results(const Port &port, int64_t voxel, bool is_whole_warp,
                                  const vxg_results *results)
{
    constexpr int C = vxg_pick(K, BODY_OUTPUT_COMPONENTS), N = COUNT * C;
    constexpr bool IS_INTEGER = vxg_has(BODY_WRITTEN_AS_INTEGERS, K);
    constexpr int FIRST = VXG_FIRST_PLANE(IS_INTEGER ? BODY_WRITTEN_AS_INTEGERS : REAL_OUTPUTS, K,
                                          BODY_OUTPUT_COMPONENTS);
    typename Port::type values[N];
#pragma unroll
    for (int i = 0; i < N; i++) {
        if constexpr (IS_INTEGER)
            values[i] = vxg_convert<typename Port::type>(results[i / C].integers[FIRST + i % C]);
        else
            values[i] = vxg_convert<typename Port::type>(results[i / C].reals[FIRST + i % C]);
    }
    typename Port::result_type fused[N * Port::result_components];
    port.program.template compute<N>(
        voxel * C, vxg_given_values<typename Port::type, typename Port::type>{values}, fused);
    // Each kind of staged store takes shared memory of its own, and there is room for one.
    write_items<N>(port, voxel * C, is_whole_warp && K == 0, fused);
}

template <class Port> struct vxg_reals_of {
    const Port &port;
    VXG_INLINE real operator[](int64_t offset) const
    {
        return (real)port.load(offset);
    }
};

VXG_INLINE constexpr uint32_t vxg_message_hash(const char *message)
{
    uint32_t hash = 1;
    while (*message)
        hash = BODY_MESSAGE_HASH(hash, *message++);
    return hash;
}

// `neighbours` has read<T>(voxel, input, step, component), and `inputs` calls visit(K, its port)
// for each input that is read anywhere.
template <class Neighbours, class Inputs> struct vxg_voxel {
    const body_launch &launch;
    const vxg_images &images;
    const Neighbours &neighbours;
    const Inputs &inputs;
    unsigned long long *failure, *bins;
    vxg_totals *totals;
    coordinate index[VXG_AXES];
    int in_tile[VXG_AXES];
    bool is_valid; // a voxel past the end is computed like the last one, and has no effect
    vxg_results results;
    real *state, *kept;
    int pass;

    template <class T> VXG_INLINE T read(int input, vxg_step step = 0, int component = 0) const
    {
        return neighbours.template read<T>(*this, input, step, component);
    }

    template <class T> VXG_INLINE void write(int output, int component, T value)
    {
        results.reals[VXG_FIRST_PLANE(REAL_OUTPUTS, output, BODY_OUTPUT_COMPONENTS) + component] =
            (real)value;
    }

    template <class T> VXG_INLINE void write(int output, T value)
    {
        write(output, 0, value);
    }

    VXG_INLINE void write_integer(int output, int component, int64_t value)
    {
        results.integers[VXG_FIRST_PLANE(BODY_WRITTEN_AS_INTEGERS, output, BODY_OUTPUT_COMPONENTS) +
                         component] = value;
    }

    VXG_INLINE void write_integer(int output, int64_t value)
    {
        write_integer(output, 0, value);
    }

    VXG_INLINE double point(int axis) const
    {
        double sum = launch.grid.origin[axis];
#pragma unroll
        for (int along = BODY_DIMENSION - 1; along >= 0; along--)
            sum += launch.grid.to_point[axis][along] * (double)index[along];
        return sum;
    }

    VXG_INLINE const vxg_body_image &image(int input) const
    {
        return images.of[VXG_FIRST_PLANE(BODY_SAMPLED, input, 1, 1, 1, 1, 1, 1, 1, 1)];
    }

    VXG_INLINE real at(int input, const int64_t *where, int component = 0) const
    {
        real value = 0;
        inputs([&](int which, const auto &voxels) {
            if (which == input)
                value = vxg_body_at(voxels, &image(which), BODY_DIMENSION, where, component);
        });
        return value;
    }

    VXG_INLINE real entry(int input, int number, int component = 0) const
    {
        real value = 0;
        inputs([&](int which, const auto &voxels) {
            if (which == input)
                value = vxg_body_entry(voxels, &image(which), 1, number, component);
        });
        return value;
    }

    VXG_INLINE vxg_sampled sample(int input, const double *where, int component = 0) const
    {
        vxg_sampled found = {};
        inputs([&](int which, const auto &voxels) {
            if (which == input)
                found = vxg_body_sample(voxels, &image(which), BODY_DIMENSION, where, component);
        });
        return found;
    }

    VXG_INLINE vxg_sampled interpolate(int input, const real *where, int component = 0) const
    {
        vxg_sampled found = {};
        inputs([&](int which, const auto &voxels) {
            if (which == input)
                found =
                    vxg_body_interpolate(voxels, &image(which), BODY_DIMENSION, where, component);
        });
        return found;
    }

    // The first body that fails is the one to report.
    template <uint32_t MESSAGE> VXG_INLINE void require(bool holds)
    {
        if (holds || !is_valid)
            return;
        const unsigned long long before = atomicCAS(failure, 0, launch.body);
        if (before == 0 || before == launch.body)
            atomicMax(failure + 1, (unsigned long long)MESSAGE);
    }

    // Shared memory adds words of 32 bits natively, so there the carry goes by hand.
    VXG_INLINE void add_to_bin(int64_t bin, double weight)
    {
        if (!BODY_HAS_BINS || !is_valid || bin < 0 || bin >= launch.partials.bins)
            return;
        const bool fits = fabs(weight) <= launch.partials.largest_weight;
        require<vxg_message_hash(VXG_BODY_HEAVY_WEIGHT)>(fits);
        const unsigned long long amount =
            fits ? (long long)rint(weight * launch.partials.bin_scale) : 0;
        if constexpr (BODY_SHARED_BINS) {
            unsigned *words = (unsigned *)(bins + bin);
            const unsigned low = (unsigned)amount, before = low ? atomicAdd(words, low) : 0;
            const unsigned high = (unsigned)(amount >> 32) + (before + low < low);
            if (high)
                atomicAdd(words + 1, high);
        } else {
            atomicAdd(bins + bin, amount);
        }
    }
};

// For vxg_voxel: the ports are those of the inputs in use, and then those of the outputs.
#define VXG_INPUT_PORT(K) vxg_port<VXG_FIRST_PLANE(BODY_USED, K, 1, 1, 1, 1, 1, 1, 1, 1)>(ports...)
#define VXG_OUTPUT_PORT(K)                                                                         \
    vxg_port<VXG_FIRST_PLANE(BODY_USED, 8, 1, 1, 1, 1, 1, 1, 1, 1) +                               \
             VXG_FIRST_PLANE(BODY_STORED, K, 1, 1, 1, 1, 1, 1, 1, 1)>(ports...)

template <class Port> VXG_INLINE vxg_reals_of<Port> vxg_as_reals(const Port &port)
{
    return {port};
}

#define VXG_SAMPLED_INPUTS                                                                         \
    [&](auto visit) {                                                                              \
        vxg_for_each<BODY_SAMPLED>(                                                                \
            [&](auto k) { visit(k.value, vxg_as_reals(VXG_INPUT_PORT(decltype(k)::value))); });    \
    }
