// CUDA's intrinsics for conversions and for bits on sim.

// A card saturates. A NaN gives 0 from a float to 32 bits, and otherwise the top bit alone.
template <class T, class Real> inline T vxg_sim_saturate(Real whole)
{
    constexpr T top = T(1ull << (8 * sizeof(T) - 1)), least = top < 0 ? top : 0, most = ~least;
    if (whole != whole)
        return sizeof(T) == 4 && sizeof(Real) == 4 ? 0 : top;
    return whole <= Real(least) ? least : whole >= Real(most) ? most : T(whole);
}
#define VXG_SIM_CONVERT(Real, name, T)                                                             \
    inline T __##Real##2##name##_rn(Real x)                                                        \
    {                                                                                              \
        return vxg_sim_saturate<T>(rint(x));                                                       \
    }                                                                                              \
    inline T __##Real##2##name##_rz(Real x)                                                        \
    {                                                                                              \
        return vxg_sim_saturate<T>(trunc(x));                                                      \
    }                                                                                              \
    inline T __##Real##2##name##_rd(Real x)                                                        \
    {                                                                                              \
        return vxg_sim_saturate<T>(floor(x));                                                      \
    }                                                                                              \
    inline T __##Real##2##name##_ru(Real x)                                                        \
    {                                                                                              \
        return vxg_sim_saturate<T>(ceil(x));                                                       \
    }                                                                                              \
    inline Real __##name##2##Real##_rn(T x)                                                        \
    {                                                                                              \
        return Real(x);                                                                            \
    }
VXG_SIM_CONVERT(float, int, int)
VXG_SIM_CONVERT(float, uint, unsigned)
VXG_SIM_CONVERT(float, ll, long long)
VXG_SIM_CONVERT(float, ull, unsigned long long)
VXG_SIM_CONVERT(double, int, int)
VXG_SIM_CONVERT(double, uint, unsigned)
VXG_SIM_CONVERT(double, ll, long long)
VXG_SIM_CONVERT(double, ull, unsigned long long)
inline float __double2float_rn(double x)
{
    return float(x);
}
inline float __double2float_rd(double x)
{
    return float(x) > x ? nextafterf(x, -INFINITY) : float(x);
}
inline float __double2float_ru(double x)
{
    return -__double2float_rd(-x);
}
inline float __double2float_rz(double x)
{
    return x < 0 ? __double2float_ru(x) : __double2float_rd(x);
}

inline int __float_as_int(float x)
{
    return __builtin_bit_cast(int, x);
}
inline unsigned __float_as_uint(float x)
{
    return __builtin_bit_cast(unsigned, x);
}
inline float __int_as_float(int x)
{
    return __builtin_bit_cast(float, x);
}
inline float __uint_as_float(unsigned x)
{
    return __builtin_bit_cast(float, x);
}
inline long long __double_as_longlong(double x)
{
    return __builtin_bit_cast(long long, x);
}
inline double __longlong_as_double(long long x)
{
    return __builtin_bit_cast(double, x);
}
inline unsigned long long vxg_sim_join(unsigned low, unsigned high)
{
    return (unsigned long long)high << 32 | low;
}
inline int __double2hiint(double x)
{
    return __double_as_longlong(x) >> 32;
}
inline int __double2loint(double x)
{
    return __double_as_longlong(x);
}
inline double __hiloint2double(int high, int low)
{
    return __longlong_as_double(vxg_sim_join(low, high));
}

inline int __popc(unsigned x)
{
    return __builtin_popcount(x);
}
inline int __popcll(unsigned long long x)
{
    return __builtin_popcountll(x);
}
inline int __clz(int x)
{
    return x ? __builtin_clz(x) : 32;
}
inline int __clzll(long long x)
{
    return x ? __builtin_clzll(x) : 64;
}
inline int __ffs(int x)
{
    return __builtin_ffs(x);
}
inline int __ffsll(long long x)
{
    return __builtin_ffsll(x);
}
inline unsigned __brev(unsigned x)
{
    x = (x & 0x55555555) << 1 | (x >> 1 & 0x55555555);
    x = (x & 0x33333333) << 2 | (x >> 2 & 0x33333333);
    return __builtin_bswap32((x & 0x0f0f0f0f) << 4 | (x >> 4 & 0x0f0f0f0f));
}
inline unsigned long long __brevll(unsigned long long x)
{
    return vxg_sim_join(__brev(x >> 32), __brev(x));
}
inline unsigned __byte_perm(unsigned low, unsigned high, unsigned selectors)
{
    unsigned result = 0;
    for (int i = 0; i < 4; i++)
        result |= (vxg_sim_join(low, high) >> 8 * (selectors >> 4 * i & 7) & 255) << 8 * i;
    return result;
}
inline unsigned __funnelshift_lc(unsigned low, unsigned high, unsigned by)
{
    return vxg_sim_join(low, high) << min(by, 32u) >> 32;
}
inline unsigned __funnelshift_rc(unsigned low, unsigned high, unsigned by)
{
    return vxg_sim_join(low, high) >> min(by, 32u);
}
inline unsigned __funnelshift_l(unsigned low, unsigned high, unsigned by)
{
    return __funnelshift_lc(low, high, by % 32);
}
inline unsigned __funnelshift_r(unsigned low, unsigned high, unsigned by)
{
    return __funnelshift_rc(low, high, by % 32);
}
inline int __mulhi(int a, int b)
{
    return (long long)a * b >> 32;
}
inline unsigned __umulhi(unsigned a, unsigned b)
{
    return (unsigned long long)a * b >> 32;
}
inline long long __mul64hi(long long a, long long b)
{
    return (__int128)a * b >> 64;
}
inline unsigned long long __umul64hi(unsigned long long a, unsigned long long b)
{
    return (unsigned __int128)a * b >> 64;
}
inline unsigned __umul24(unsigned a, unsigned b)
{
    return (a & 0xffffff) * (b & 0xffffff);
}
inline int __mul24(int a, int b)
{
    return (long long)(int(a * 256u) >> 8) * (int(b * 256u) >> 8);
}
inline unsigned __sad(int a, int b, unsigned sum)
{
    return sum + max(a, b) - min(a, b);
}
inline unsigned __usad(unsigned a, unsigned b, unsigned sum)
{
    return sum + max(a, b) - min(a, b);
}

// Operations on the halves or bytes of a word. As templates they cost little until they are used.
#define VXG_SIM_PACKED(name, Part, formula)                                                        \
    template <int bits = 8 * sizeof(Part)> inline unsigned name(unsigned left, unsigned right)     \
    {                                                                                              \
        unsigned result = 0;                                                                       \
        for (int shift = 0; shift < 32; shift += bits) {                                           \
            int a = (Part)(left >> shift), b = (Part)(right >> shift);                             \
            result |= (unsigned(formula) & ((1u << bits) - 1)) << shift;                           \
        }                                                                                          \
        return result;                                                                             \
    }
#define VXG_SIM_PACKED_UNSIGNED(name, formula)                                                     \
    VXG_SIM_PACKED(name##2, unsigned short, formula)                                               \
    VXG_SIM_PACKED(name##4, unsigned char, formula)
#define VXG_SIM_PACKED_BOTH(name, formula)                                                         \
    VXG_SIM_PACKED_UNSIGNED(name##u, formula)                                                      \
    VXG_SIM_PACKED(name##s2, short, formula)                                                       \
    VXG_SIM_PACKED(name##s4, signed char, formula)
VXG_SIM_PACKED_BOTH(__vmin, a < b ? a : b)
VXG_SIM_PACKED_BOTH(__vmax, a > b ? a : b)
VXG_SIM_PACKED_BOTH(__vabsdiff, a > b ? a - b : b - a)
VXG_SIM_PACKED_BOTH(__vcmplt, -(a < b))
VXG_SIM_PACKED_BOTH(__vcmple, -(a <= b))
VXG_SIM_PACKED_BOTH(__vcmpgt, -(a > b))
VXG_SIM_PACKED_BOTH(__vcmpge, -(a >= b))
VXG_SIM_PACKED_UNSIGNED(__vcmpeq, -(a == b))
VXG_SIM_PACKED_UNSIGNED(__vcmpne, -(a != b))
VXG_SIM_PACKED_UNSIGNED(__vadd, a + b)
VXG_SIM_PACKED_UNSIGNED(__vsub, a - b)
