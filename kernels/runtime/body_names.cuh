// What a body's text may use on the device. It comes last, so that its names disturb nothing else.
#define IN(...) vxg_voxel_.template read<real>(__VA_ARGS__)
#define IN_INTEGER(...) vxg_voxel_.template read<int64_t>(__VA_ARGS__)
#define OUT(...) vxg_voxel_.write(__VA_ARGS__)
#define OUT_INTEGER(...) vxg_voxel_.write_integer(__VA_ARGS__)

#define DIMENSION BODY_DIMENSION
#define STEP(axis)                                                                                 \
    vxg_step((axis) == 0, (axis) == 1 && DIMENSION > 1, (axis) == 2 && DIMENSION > 2,              \
             (axis) == 3 && DIMENSION > 3)
#define FOR_AXES(axis) _Pragma("unroll") for (int axis = 0; axis < DIMENSION; axis++)
#define FOR_SIDES(side) _Pragma("unroll") for (int side = -1; side <= 1; side += 2)
#define FOR_FIRST(i, count) _Pragma("unroll") for (int i = 0; i < (count); i++)
#define FOR_CORNERS(corner) FOR_FIRST (corner, 1 << DIMENSION)
#define TO_CORNER(corner)                                                                          \
    vxg_step(1 & (corner), 1 & (corner) >> 1, 1 & (corner) >> 2, 1 & (corner) >> 3)
#if BODY_IN_REGISTERS
#define RADIUS(axis) vxg_pick(axis, BODY_RADIUS)
#define VXG_FOR_OFFSETS(offset, axis)                                                              \
    _Pragma("unroll") for (int offset = -RADIUS(axis); offset <= RADIUS(axis); offset++)
#else
#define RADIUS(axis) ((axis) < DIMENSION ? (int)vxg_voxel_.launch.grid.radius[axis] : 0)
#define VXG_FOR_OFFSETS(offset, axis)                                                              \
    for (int offset = -RADIUS(axis); offset <= RADIUS(axis); offset++)
#endif
#define FOR_NEIGHBOURS(step)                                                                       \
    VXG_FOR_OFFSETS(vxg_dt, 3)                                                                     \
    VXG_FOR_OFFSETS(vxg_dz, 2)                                                                     \
    VXG_FOR_OFFSETS(vxg_dy, 1)                                                                     \
    VXG_FOR_OFFSETS(vxg_dx, 0) if (const vxg_step step(vxg_dx, vxg_dy, vxg_dz, vxg_dt); true)
#define OFFSET(axis) ((axis) == 0 ? vxg_dx : (axis) == 1 ? vxg_dy : (axis) == 2 ? vxg_dz : vxg_dt)

#define SIZE(axis) (vxg_voxel_.launch.grid.size[axis])
#define SPACING(axis) ((real)vxg_voxel_.launch.grid.spacing[axis])
#define DIRECTION(row, column) ((real)vxg_voxel_.launch.grid.direction[row][column])
#define INDEX(axis) ((int64_t)vxg_voxel_.index[axis])
#define POINT(axis) vxg_voxel_.point(axis)

#define COMPONENTS(input) vxg_pick(input, BODY_INPUT_COMPONENTS)
#define INPUT_SIZE(input, axis) (vxg_voxel_.image(input).size[axis])
#define AT(...) vxg_voxel_.at(__VA_ARGS__)
#define ENTRY(...) vxg_voxel_.entry(__VA_ARGS__)
#define SAMPLE(...) vxg_voxel_.sample(__VA_ARGS__)
#define INTERPOLATE(...) vxg_voxel_.interpolate(__VA_ARGS__)
#define POSITION_IN(input, point, axis)                                                            \
    vxg_body_position(&vxg_voxel_.image(input), DIMENSION, point, axis)

#define VXG_ADD_TO_TOTAL(how, ...) vxg_voxel_.totals->how(vxg_voxel_.is_valid, __VA_ARGS__)
#define SUM(total, value) VXG_ADD_TO_TOTAL(sum, total, value)
#define MINIMUM(total, value) VXG_ADD_TO_TOTAL(lower, total, VXG_AS_REAL(value, value))
#define MAXIMUM(total, value) VXG_ADD_TO_TOTAL(raise, total, VXG_AS_REAL(value, value))
#define MOMENTS(total, value) VXG_ADD_TO_TOTAL(moments, total, value)
#define ADD_TO_BIN(bin, weight) vxg_voxel_.add_to_bin(bin, weight)

#define STATE(number) (vxg_voxel_.state[number])
#define KEPT(number) (vxg_voxel_.kept[number])
#define PASS (vxg_voxel_.pass)
#define POSITION INDEX(BODY_AXIS)
#define LENGTH SIZE(BODY_AXIS)

#define REQUIRE(condition, message)                                                                \
    vxg_voxel_.template require<vxg_message_hash(message)>(condition)

// As in <voxgraft/maths.h>: floats give a float, and all else a double.
template <class T> struct vxg_real_for {
    typedef double type;
};
template <> struct vxg_real_for<float> {
    typedef float type;
};

// These have no branch, which would keep neighbouring voxels from sharing their arithmetic.
#ifdef VXG_SIM
#define VXG_APPROXIMATE(instruction, x, exact) x = exact
#else
#define VXG_APPROXIMATE(instruction, x, exact) asm(instruction ".approx.ftz.f32 %0, %0;" : "+f"(x))
#endif
#define VXG_DEFINE_FAST(name, instruction)                                                         \
    template <class T> VXG_INLINE T vxg_fast_##name(T x)                                           \
    {                                                                                              \
        if constexpr (sizeof x == sizeof(double))                                                  \
            x = name(x);                                                                           \
        else                                                                                       \
            VXG_APPROXIMATE(instruction, x, name(x));                                              \
        return x;                                                                                  \
    }
VXG_DEFINE_FAST(exp2, "ex2")
VXG_DEFINE_FAST(sqrt, "sqrt")
VXG_DEFINE_FAST(rsqrt, "rsqrt")
VXG_INLINE float vxg_fast_divide(float x, float y)
{
    VXG_APPROXIMATE("rcp", y, 1 / y);
    return x * y;
}
VXG_INLINE double vxg_fast_divide(double x, double y)
{
#ifdef VXG_SIM
    return x / y;
#else
    double inverse;
    asm("rcp.approx.ftz.f64 %0, %1;" : "=d"(inverse) : "d"(y));
    const double error = fma(-y, inverse, 1.0);
    return x * fma(fma(error, error, error), inverse, inverse);
#endif
}
#define fast_exp2(x) vxg_fast_exp2(VXG_AS_REAL(x, x))
#define fast_sqrt(x) vxg_fast_sqrt(VXG_AS_REAL(x, x))
#define fast_rsqrt(x) vxg_fast_rsqrt(VXG_AS_REAL(x, x))
#define fast_divide(x, y) VXG_OF_TWO(vxg_fast_divide, x, y)
#define VXG_AS_REAL(x, like) ((typename vxg_real_for<decltype((like) + 0)>::type)(x))
#define VXG_OF_TWO(name, x, y) name(VXG_AS_REAL(x, (x) + (y)), VXG_AS_REAL(y, (x) + (y)))
#define pow(x, y) VXG_OF_TWO(pow, x, y)
#define atan2(y, x) VXG_OF_TWO(atan2, y, x)
#define hypot(x, y) VXG_OF_TWO(hypot, x, y)
#define fmod(x, y) VXG_OF_TWO(fmod, x, y)
#define copysign(x, y) VXG_OF_TWO(copysign, x, y)
#define fmin(x, y) VXG_OF_TWO(fmin, x, y)
#define fmax(x, y) VXG_OF_TWO(fmax, x, y)
#define fma(x, y, z)                                                                               \
    fma(VXG_AS_REAL(x, (x) + (y) + (z)), VXG_AS_REAL(y, (x) + (y) + (z)),                          \
        VXG_AS_REAL(z, (x) + (y) + (z)))
#define sqrt(x) sqrt(VXG_AS_REAL(x, x))
#define rsqrt(x) rsqrt(VXG_AS_REAL(x, x))
#define fabs(x) fabs(VXG_AS_REAL(x, x))
#define floor(x) floor(VXG_AS_REAL(x, x))
#define ceil(x) ceil(VXG_AS_REAL(x, x))
#define trunc(x) trunc(VXG_AS_REAL(x, x))
#define round(x) round(VXG_AS_REAL(x, x))
#define rint(x) rint(VXG_AS_REAL(x, x))
#define exp(x) exp(VXG_AS_REAL(x, x))
#define exp2(x) exp2(VXG_AS_REAL(x, x))
#define expm1(x) expm1(VXG_AS_REAL(x, x))
#define log(x) log(VXG_AS_REAL(x, x))
#define log2(x) log2(VXG_AS_REAL(x, x))
#define log10(x) log10(VXG_AS_REAL(x, x))
#define log1p(x) log1p(VXG_AS_REAL(x, x))
#define sin(x) sin(VXG_AS_REAL(x, x))
#define cos(x) cos(VXG_AS_REAL(x, x))
#define tan(x) tan(VXG_AS_REAL(x, x))
#define asin(x) asin(VXG_AS_REAL(x, x))
#define acos(x) acos(VXG_AS_REAL(x, x))
#define atan(x) atan(VXG_AS_REAL(x, x))
#define tanh(x) tanh(VXG_AS_REAL(x, x))
#define cbrt(x) cbrt(VXG_AS_REAL(x, x))
#define erf(x) erf(VXG_AS_REAL(x, x))
#define erfc(x) erfc(VXG_AS_REAL(x, x))
