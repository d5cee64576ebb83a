// A block stages the box of f32 coefficients that it needs in shared memory, in bricks of 4 x 4 x
// 2, a coefficient to a bank. Wherever a voxel's 64 taps lie, they cover each bank twice. Each lane
// of a warp goes through them in an order of its own, so that no two lanes ever meet in a bank.
struct spline_box {
    float *bricks;
    int low[3];   // the index of its corner
    int pitch[3]; // from a brick to the next
    int turn[3];  // where in a brick this thread's order starts

    static constexpr int BRICK = 32;

    // Where the taps are, counted from the corner. A brick holds y, then z, then x.
    VXG_INLINE int offset_along(int axis, int index) const
    {
        return axis == 2 ? (index >> 1) * BRICK + (index & 1) * 4
                         : (index >> 2) * pitch[axis] + (index & 3) * (axis ? 1 : 8);
    }

    // The block's voxels start at `corner`, and this thread's at `index`. Its order follows from
    // that index in the whole output, so a piece has the same bits.
    VXG_INLINE spline_box(const float *image, const resampling_plan &plan, const int *corner,
                          const double *index)
        : turn{(int)index[0], (int)index[0] >> 2, (int)index[1]}
    {
        VXG_DYNAMIC_SHARED(float, shared);
        bricks = shared;
        const int tile[3] = {TILE_X, TILE_Y, plan.run};
        int size[3];
#pragma unroll
        for (int axis = 0; axis < 3; axis++) {
            const double *row = plan.to_input[axis];
            const lookup_axis &along = plan.input[axis];
            int ends[2];
#pragma unroll
            for (int end = 0; end < 2; end++) {
                double there[3];
#pragma unroll
                for (int k = 0; k < 3; k++)
                    there[k] = corner[k] + ((row[k] < 0) == end ? 0 : tile[k] - 1);
                ends[end] = place_of(position_along(row, there[0], there[1], there[2])).below;
            }
            low[axis] = vxg_clamp(ends[0], along.first - 1, along.last + 1) - 1;
            size[axis] = vxg_clamp(ends[1], along.first - 2, along.last) + 3 - low[axis];
        }
        pitch[0] = (size[2] + 1) / 2 * BRICK;
        pitch[1] = (size[0] + 3) / 4 * pitch[0];
        if (min(size[0], min(size[1], size[2])) >= 4)
            stage(image, plan.input, size);
        __syncthreads();
    }

    // A thread takes four rows at one x, in every other slice.
    VXG_INLINE void stage(const float *image, const lookup_axis *axes, const int *size) const
    {
        const auto in_image = [&](int axis, int index) {
            const lookup_axis &along = axes[axis];
            return reflected_nearby(low[axis] - along.first + index, along.last - along.first) *
                   (coordinate)along.stride;
        };
        const unsigned tasks = 2 * size[0] * ((size[1] + 3) / 4);
        for (unsigned task = threadIdx.x; task < tasks; task += TILE_X * TILE_Y) {
            const int x = task / 2 % size[0], y = task / 2 / size[0] * 4;
            coordinate rows[4];
#pragma unroll
            for (int i = 0; i < 4; i++)
                rows[i] = in_image(0, x) + in_image(1, y + i);
            float *to =
                bricks + offset_along(0, x) + offset_along(1, y) + offset_along(2, task % 2);
#pragma unroll 4
            for (int pair = 0; pair < pitch[0] / BRICK; pair++) {
                const coordinate slice = in_image(2, 2 * pair + task % 2);
                const float four[4] = {image[rows[0] + slice], image[rows[1] + slice],
                                       image[rows[2] + slice], image[rows[3] + slice]};
                vxg_write<4, true>(to + pair * BRICK, four);
            }
        }
    }

    // Six times spline_weights, in half the instructions.
    static VXG_INLINE void scaled_weights(float t, float *weights)
    {
        const float s = 1 - t;
        weights[0] = s * s * s;
        weights[1] = fmaf(t * t, fmaf(t, 3, -6), 4);
        weights[2] = fmaf(s * s, fmaf(s, 3, -6), 4);
        weights[3] = t * t * t;
    }

    VXG_INLINE float value_at(const double *position, const place *at) const
    {
        unsigned bytes[3][4];
        float weights[3][4];
#pragma unroll
        for (int axis = 0; axis < 3; axis++) {
            // Taps are taken by their place in a brick. Along z, two more lie one brick further.
            const int mask = axis == 2 ? 1 : 3, first = at[axis].below - 1;
            const int skew = (turn[axis] - first) & mask;
            float plain[4], halfway[4];
            scaled_weights(fraction_of(position[axis], at[axis]), plain);
#pragma unroll
            for (int i = 0; i < 4; i++)
                halfway[i] = skew & 1 ? plain[axis == 2 ? i ^ 1 : (i + 1) % 4] : plain[i];
#pragma unroll
            for (int i = 0; i < 4; i++) {
                const int in_brick = (turn[axis] - low[axis] + i) & mask;
                const int brick_start = (first - low[axis] + mask - in_brick) & ~mask;
                bytes[axis][i] = brick_start * (axis == 2 ? 2 * BRICK : pitch[axis]) +
                                 4 * offset_along(axis, in_brick);
                weights[axis][i] = skew & 2 ? halfway[i ^ 2] : halfway[i];
            }
        }
        const auto sum = [&](int axis, auto term) {
            float total = weights[axis][0] * term(0);
#pragma unroll
            for (int i = 1; i < 4; i++)
                total = fmaf(weights[axis][i], term(i), total);
            return total;
        };
        return (1.f / 216) * sum(0, [&](int x) {
                   return sum(1, [&](int y) {
                       return sum(2, [&](int z) {
                           const char *row = (const char *)bricks + bytes[2][z % 2] + bytes[1][y];
                           return ((const float *)(row + bytes[0][x]))[z / 2 * BRICK];
                       });
                   });
               });
    }
};
