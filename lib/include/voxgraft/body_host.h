/* A part of <voxgraft/body.h>: how a body becomes functions for the host. Use none of these names.
 * Plugins hold the structs' layouts and the enumerators' values, so those stay as they are. */
#ifndef VOXGRAFT_BODY_HOST_H
#define VOXGRAFT_BODY_HOST_H

#include <voxgraft/maths.h>
#include <voxgraft/sampler.h>

/* A body is compiled for speed, and with the bits of a kernel, whatever the flags of its file. With
 * VXG_BODY_QUICK_BUILD it has the same bits, but no vector code, which is slow to compile. */
#if (defined(__SANITIZE_ADDRESS__) || defined(__SANITIZE_THREAD__)) &&                             \
    !defined(VXG_BODY_QUICK_BUILD)
#define VXG_BODY_QUICK_BUILD
#endif
#if defined(__clang__)
#pragma clang diagnostic ignored "-Wpass-failed" /* not every body can become vector code */
#define VXG_BODY_FAST
#define VXG_BODY_PLAIN
#define VXG_BODY_EXACT _Pragma("clang fp contract(off)")
#define VXG_BODY_UNROLL
#define VXG_BODY_LANES _Pragma("clang loop vectorize(assume_safety)")
#else
#define VXG_BODY_PLAIN                                                                             \
    __attribute__((                                                                                \
        optimize("Og", "fp-contract=off", "no-var-tracking-assignments", "no-var-tracking")))
#ifdef VXG_BODY_QUICK_BUILD
#define VXG_BODY_FAST VXG_BODY_PLAIN
#define VXG_BODY_UNROLL
#else
/* The passes that are switched off would tangle branches that could have become masks. */
#define VXG_BODY_FAST                                                                              \
    __attribute__((optimize("O3", "no-trapping-math", "fp-contract=off", "no-thread-jumps",        \
                            "no-split-loops", "no-split-paths", "no-tree-pre", "no-tree-sink",     \
                            "no-var-tracking-assignments", "no-var-tracking")))
#define VXG_BODY_UNROLL _Pragma("GCC unroll 16")
#endif
#define VXG_BODY_EXACT
#define VXG_BODY_LANES _Pragma("GCC ivdep")
#endif
#define VXG_BODY_INLINE static inline __attribute__((always_inline)) VXG_BODY_FAST
#define VXG_BODY_OFFSET int64_t
/* GCC would not inline a function that has other options than the body, nor then make vector code.
 */
#undef VXG_INLINE
#define VXG_INLINE static inline __attribute__((always_inline))

#include <voxgraft/body_moments.h>
#include <voxgraft/body_sampling.h>

enum { VXG_BODY_IMAGES = 8, VXG_BODY_PARAMETERS = 16 };
/* A call computes up to VXG_BODY_WIDTH voxels, the lanes, in whole vectors. Components, totals and
 * states each have a row of lanes, VXG_BODY_PITCH apart. */
enum { VXG_BODY_WIDTH = 512, VXG_BODY_VECTOR = 16, VXG_BODY_PITCH = 528 };

typedef union vxg_body_value {
    float f32;
    double f64;
    int64_t integer;
    void *table;
} vxg_body_value;

typedef struct vxg_body_images {
    vxg_body_image of[VXG_BODY_IMAGES];
} vxg_body_images;

typedef struct vxg_body_row {
    vxg_body_grid grid;
    vxg_body_value values[VXG_BODY_PARAMETERS];
    int dimension, count;
    int lane_axis; /* 0, except for lines along x */
    int pass;
    int64_t position, length;
    int64_t index[VXG_AXES];
    int64_t step[VXG_AXES], component_step; /* of the inputs */
    int components[VXG_BODY_IMAGES];
    const void *in[VXG_BODY_IMAGES], *integers[VXG_BODY_IMAGES];
    void *out[VXG_BODY_IMAGES], *state, *kept;
    double *totals;
    const char **failures;
    int64_t *bins, bin_count;
    double bin_scale, largest_weight;
    bool shares_bins; /* with other threads */
    const vxg_body_images *images;
    struct vxg_body_checker *checker;
} vxg_body_row;

typedef void vxg_body_function(const vxg_body_row *row);

/* The two that take vectors serve two and three dimensions, or any if the body does not ask. */
enum { VXG_BODY_CHECKED, VXG_BODY_PORTABLE, VXG_BODY_AVX2, VXG_BODY_AVX512, VXG_BODY_FORMS };

typedef struct vxg_body {
    const char *name, *parameters, *text, *file;
    int line;
    vxg_body_function *f32[VXG_BODY_FORMS], *f64[VXG_BODY_FORMS]; /* a finish has only f64[0] */
    VXG_RESERVED(4);
} vxg_body;

/* ---- Access ---- */

typedef enum vxg_body_access {
    VXG_BODY_IN,
    VXG_BODY_IN_INTEGER,
    VXG_BODY_OUT,
    VXG_BODY_OUT_INTEGER,
    VXG_BODY_SUM,
    VXG_BODY_MINIMUM,
    VXG_BODY_MAXIMUM,
    VXG_BODY_STATE,
    VXG_BODY_KEPT,
    VXG_BODY_ANYWHERE,
    VXG_BODY_MOMENTS
} vxg_body_access;

/* In the checked form, where a step has 16 bits for each axis: the place of lane 0, or for
 * VXG_BODY_ANYWHERE the image. After a fault, which it notes, harmless memory. */
VXG_API void *vxg_body_check(const vxg_body_row *row, vxg_body_access access, int which,
                             int64_t step, int64_t element, int line);

#define VXG_BODY_PLACE(T, access, which, step, element, unchecked)                                 \
    (vxg_checks ? (T *)vxg_body_check(vxg_row, access, which, step, element, __LINE__)             \
                : (T *)unchecked)
#define VXG_BODY_READ(T, access, rows, input, step, component, ...)                                \
    (VXG_BODY_PLACE(const T, access, input, step, component,                                       \
                    vxg_row->rows[input] + (step) +                                                \
                        (component)*vxg_row->component_step)[vxg_lane])
#define VXG_BODY_CELL(T, access, rows, which, number)                                              \
    (VXG_BODY_PLACE(T, access, which, 0, number, rows + (number)*VXG_BODY_PITCH) + vxg_lane)
#define VXG_BODY_TOTAL(access, total) VXG_BODY_CELL(double, access, vxg_row->totals, 0, total)
#define VXG_BODY_WORD(total, word)                                                                 \
    (VXG_BODY_PLACE(double, VXG_BODY_MOMENTS, word, 0, total,                                      \
                    vxg_row->totals + ((total) + (word)) * VXG_BODY_PITCH) +                       \
     vxg_lane)

#define VXG_BODY_THIRD(first, second, third, ...) third
#define VXG_BODY_WRITE(T, access, output, ...)                                                     \
    VXG_BODY_THIRD(__VA_ARGS__, VXG_BODY_WRITE_COMPONENT, VXG_BODY_WRITE_FIRST, )                  \
    (T, access, output, __VA_ARGS__)
#define VXG_BODY_WRITE_FIRST(T, access, output, value)                                             \
    VXG_BODY_WRITE_COMPONENT(T, access, output, 0, value)
#define VXG_BODY_WRITE_COMPONENT(T, access, output, component, value)                              \
    ((void)(*VXG_BODY_CELL(T, access, vxg_row->out[output], output, component) = (T)(value)))

VXG_BODY_DEFINE_SAMPLING(VXG_BODY_INLINE, f, float, const float *)
VXG_BODY_DEFINE_SAMPLING(VXG_BODY_INLINE, , double, const double *)

#define VXG_BODY_LOOK_UP(function, input, where, component, ...)                                   \
    __extension__({                                                                                \
        const vxg_body_image *vxg_image_ = VXG_BODY_PLACE(                                         \
            const vxg_body_image, VXG_BODY_ANYWHERE, input, 0, component, &vxg_images->of[input]); \
        VXG_MATHS_PICK(function, (real)0)                                                          \
        ((const real *)vxg_image_->voxels, vxg_image_, vxg_dimension, where,                       \
         vxg_checks && !vxg_image_->size[0] ? 0 : (component));                                    \
    })

/* The lanes that fill up the last vector repeat the last voxel's index. */
#define VXG_BODY_LANE(axis)                                                                        \
    ((axis) != vxg_lane_axis ? 0 : vxg_lane < vxg_row->count ? vxg_lane : vxg_row->count - 1)
#define VXG_BODY_POINT(axis)                                                                       \
    vxg_body_point(vxg_row, vxg_dimension, VXG_BODY_LANE(0), VXG_BODY_LANE(1), axis)

VXG_BODY_INLINE double vxg_body_point(const vxg_body_row *row, int dimension, int x, int y,
                                      int axis)
{
    double point = row->grid.origin[axis];
    VXG_BODY_UNROLL for (int along = dimension - 1; along >= 0; along--) point +=
        row->grid.to_point[axis][along] * ((double)row->index[along] + (along == 0   ? x
                                                                        : along == 1 ? y
                                                                                     : 0));
    return point;
}

#define VXG_BODY_FOR_NEIGHBOURS(step)                                                              \
    VXG_BODY_FOR_OFFSETS(vxg_dt, 3)                                                                \
    VXG_BODY_FOR_OFFSETS(vxg_dz, 2)                                                                \
    VXG_BODY_FOR_OFFSETS(vxg_dy, 1)                                                                \
    VXG_BODY_FOR_OFFSETS(vxg_dx, 0)                                                                \
    for (vxg_step step = vxg_dx + vxg_dy * STEP(1) + vxg_dz * STEP(2) + vxg_dt * STEP(3),          \
                  vxg_once = 1;                                                                    \
         vxg_once; vxg_once = 0)
#define VXG_BODY_FOR_OFFSETS(offset, axis)                                                         \
    for (int offset = -RADIUS(axis); offset <= RADIUS(axis); offset++)

VXG_BODY_INLINE void vxg_body_lower(double *lowest, double value)
{
    *lowest = value < *lowest ? value : *lowest;
}

VXG_BODY_INLINE void vxg_body_raise(double *highest, double value)
{
    *highest = value > *highest ? value : *highest;
}

VXG_BODY_INLINE void vxg_body_add_to_bin(const vxg_body_row *row, int lane, int64_t bin,
                                         double weight)
{
    if (lane >= row->count || bin < 0 || bin >= row->bin_count)
        return;
    if (!(fabs(weight) <= row->largest_weight))
        row->failures[lane] = VXG_BODY_HEAVY_WEIGHT;
    else if (row->shares_bins)
        __atomic_fetch_add(row->bins + bin, (int64_t)rint(weight * row->bin_scale),
                           __ATOMIC_RELAXED);
    else /* volatile, because lanes may meet in a bin, and must not be added as a vector */
        ((volatile int64_t *)row->bins)[bin] += (int64_t)rint(weight * row->bin_scale);
}

/* ---- Parameters ---- */

/* The type of a function that takes the declaration tells what is declared. */
#define VXG_BODY_DECLARE(number, declaration)                                                      \
    declaration = _Generic((void (*)(declaration))0, void (*)(float)                               \
                           : vxg_row->values[number].f32, void (*)(double)                         \
                           : vxg_row->values[number].f64, void (*)(int)                            \
                           : (int)vxg_row->values[number].integer, void (*)(int64_t)               \
                           : vxg_row->values[number].integer, void (*)(bool)                       \
                           : vxg_row->values[number].integer != 0, default                         \
                           : vxg_row->values[number].table);
/* clang-format off */
#define VXG_BODY_DECLARE_0(one, ...) VXG_BODY_DECLARE(0, one) __VA_OPT__(VXG_BODY_DECLARE_1(__VA_ARGS__))
#define VXG_BODY_DECLARE_1(one, ...) VXG_BODY_DECLARE(1, one) __VA_OPT__(VXG_BODY_DECLARE_2(__VA_ARGS__))
#define VXG_BODY_DECLARE_2(one, ...) VXG_BODY_DECLARE(2, one) __VA_OPT__(VXG_BODY_DECLARE_3(__VA_ARGS__))
#define VXG_BODY_DECLARE_3(one, ...) VXG_BODY_DECLARE(3, one) __VA_OPT__(VXG_BODY_DECLARE_4(__VA_ARGS__))
#define VXG_BODY_DECLARE_4(one, ...) VXG_BODY_DECLARE(4, one) __VA_OPT__(VXG_BODY_DECLARE_5(__VA_ARGS__))
#define VXG_BODY_DECLARE_5(one, ...) VXG_BODY_DECLARE(5, one) __VA_OPT__(VXG_BODY_DECLARE_6(__VA_ARGS__))
#define VXG_BODY_DECLARE_6(one, ...) VXG_BODY_DECLARE(6, one) __VA_OPT__(VXG_BODY_DECLARE_7(__VA_ARGS__))
#define VXG_BODY_DECLARE_7(one, ...) VXG_BODY_DECLARE(7, one) __VA_OPT__(VXG_BODY_DECLARE_8(__VA_ARGS__))
#define VXG_BODY_DECLARE_8(one, ...) VXG_BODY_DECLARE(8, one) __VA_OPT__(VXG_BODY_DECLARE_9(__VA_ARGS__))
#define VXG_BODY_DECLARE_9(one, ...) VXG_BODY_DECLARE(9, one) __VA_OPT__(VXG_BODY_DECLARE_10(__VA_ARGS__))
#define VXG_BODY_DECLARE_10(one, ...) VXG_BODY_DECLARE(10, one) __VA_OPT__(VXG_BODY_DECLARE_11(__VA_ARGS__))
#define VXG_BODY_DECLARE_11(one, ...) VXG_BODY_DECLARE(11, one) __VA_OPT__(VXG_BODY_DECLARE_12(__VA_ARGS__))
#define VXG_BODY_DECLARE_12(one, ...) VXG_BODY_DECLARE(12, one) __VA_OPT__(VXG_BODY_DECLARE_13(__VA_ARGS__))
#define VXG_BODY_DECLARE_13(one, ...) VXG_BODY_DECLARE(13, one) __VA_OPT__(VXG_BODY_DECLARE_14(__VA_ARGS__))
#define VXG_BODY_DECLARE_14(one, ...) VXG_BODY_DECLARE(14, one) __VA_OPT__(VXG_BODY_DECLARE_15(__VA_ARGS__))
#define VXG_BODY_DECLARE_15(one) VXG_BODY_DECLARE(15, one)
/* clang-format on */
#define VXG_BODY_DECLARE_ALL(...) __VA_OPT__(VXG_BODY_DECLARE_0(__VA_ARGS__))

/* ---- The functions ---- */

#define VXG_BODY_MENTIONS(text, word) (__builtin_strstr(text, word) != 0)

/* A body that has none of these words is the same in every dimension, and is compiled for one. */
#define VXG_BODY_COUNTS_AXES(text)                                                                 \
    (VXG_BODY_MENTIONS(text, "DIMENSION") || VXG_BODY_MENTIONS(text, "FOR_AXES") ||                \
     VXG_BODY_MENTIONS(text, "FOR_NEIGHBOURS") || VXG_BODY_MENTIONS(text, "STEP") ||               \
     VXG_BODY_MENTIONS(text, "RADIUS") || VXG_BODY_MENTIONS(text, "POINT") ||                      \
     VXG_BODY_MENTIONS(text, "POSITION_IN") || VXG_BODY_MENTIONS(text, "AT(") ||                   \
     VXG_BODY_MENTIONS(text, "AT (") || VXG_BODY_MENTIONS(text, "SAMPLE") ||                       \
     VXG_BODY_MENTIONS(text, "INTERPOLATE") || VXG_BODY_MENTIONS(text, "_CORNER"))

#define VXG_BODY_ROW_LOOP(name, text, dimension, radius, checks)                                   \
    VXG_BODY_LANES for (int vxg_lane = 0; vxg_lane < (checks ? vxg_row.count : vxg_lanes);         \
                        vxg_lane++)                                                                \
        name(&vxg_row, &vxg_images, dimension, radius, checks,                                     \
             VXG_BODY_MENTIONS(text, "STATE") || VXG_BODY_MENTIONS(text, "KEPT")                   \
                 ? vxg_row.lane_axis                                                               \
                 : 0,                                                                              \
             vxg_lane);

/* With copies that no store can reach, the compiler keeps their values out of the loop. */
#define VXG_BODY_FUNCTION(attributes, name, text, ...)                                             \
    static attributes void name(const vxg_body_row *vxg_given)                                     \
    {                                                                                              \
        const vxg_body_row vxg_row = *vxg_given;                                                   \
        const vxg_body_images vxg_images = *vxg_given->images;                                     \
        const int vxg_lanes = (vxg_row.count + VXG_BODY_VECTOR - 1) & -VXG_BODY_VECTOR;            \
        __VA_ARGS__                                                                                \
    }

/* A loop over neighbours becomes vector code only if its length is known. */
#define VXG_BODY_VECTOR_LOOP(name, text, dimension)                                                \
    if (VXG_BODY_MENTIONS(text, "FOR_NEIGHBOURS") && vxg_row.grid.radius[0] == 1 &&                \
        vxg_row.grid.radius[1] == 1 && (dimension < 3 || vxg_row.grid.radius[2] == 1)) {           \
        VXG_BODY_ROW_LOOP(name, text, dimension, 1, false)                                         \
    } else {                                                                                       \
        VXG_BODY_ROW_LOOP(name, text, dimension, 0, false)                                         \
    }

#define VXG_BODY_ANY_LOOP(name, text)                                                              \
    if (vxg_row.dimension < 1 || vxg_row.dimension > VXG_AXES)                                     \
        __builtin_unreachable();                                                                   \
    VXG_BODY_ROW_LOOP(name, text, vxg_row.dimension, 0, false)
#define VXG_BODY_USUAL_LOOPS(name, text)                                                           \
    if (!VXG_BODY_COUNTS_AXES(text) || vxg_row.dimension == 3) {                                   \
        VXG_BODY_VECTOR_LOOP(name, text, 3)                                                        \
    } else {                                                                                       \
        VXG_BODY_VECTOR_LOOP(name, text, 2)                                                        \
    }

#if defined(__x86_64__) || defined(VXG_BODY_QUICK_BUILD)
#define VXG_BODY_PORTABLE_LOOPS VXG_BODY_ANY_LOOP
#define VXG_BODY_PORTABLE_F32(name, text)                                                          \
    VXG_BODY_FUNCTION(VXG_BODY_PLAIN, name##_portable, text, VXG_BODY_ANY_LOOP(name, text))
#else
#define VXG_BODY_PORTABLE_F32(name, text)                                                          \
    VXG_BODY_FUNCTION(VXG_BODY_FAST, name##_portable, text, VXG_BODY_USUAL_LOOPS(name, text))
#define VXG_BODY_PORTABLE_LOOPS(name, text)                                                        \
    if (!VXG_BODY_COUNTS_AXES(text) || vxg_row.dimension == 2 || vxg_row.dimension == 3) {         \
        VXG_BODY_USUAL_LOOPS(name, text)                                                           \
    } else {                                                                                       \
        VXG_BODY_ANY_LOOP(name, text)                                                              \
    }
#endif

#if defined(__x86_64__) && !defined(VXG_BODY_QUICK_BUILD)
/* GCC gathers only when it is tuned for a processor that does so quickly. */
#define VXG_BODY_FOR_AVX2 __attribute__((target("avx2,fma,tune=skylake")))
#ifdef __clang__
#define VXG_BODY_FOR_AVX512 __attribute__((target("avx512f,avx512dq,avx512vl,avx512bw,fma")))
#else
#define VXG_BODY_FOR_AVX512                                                                        \
    __attribute__((target(                                                                         \
        "avx512f,avx512dq,avx512vl,avx512bw,fma,tune=icelake-server,prefer-vector-width=512")))
#endif
/* Pictures are small, so the wider vectors are worth their time to compile only for volumes. */
#define VXG_BODY_VECTOR_FUNCTIONS(name, text)                                                      \
    VXG_BODY_FUNCTION(VXG_BODY_FOR_AVX2 VXG_BODY_FAST __attribute__((noinline)), name##_avx2,      \
                      text, VXG_BODY_USUAL_LOOPS(name, text))                                      \
    VXG_BODY_FUNCTION(                                                                             \
        VXG_BODY_FOR_AVX512 VXG_BODY_FAST, name##_avx512, text,                                    \
        if (VXG_BODY_COUNTS_AXES(text) && vxg_row.dimension == 2) {                                \
            name##_avx2(vxg_given);                                                                \
        } else {VXG_BODY_VECTOR_LOOP(name, text, 3)})
#define VXG_BODY_FORMS_OF(name)                                                                    \
    {                                                                                              \
        name##_checked, name##_portable, name##_avx2, name##_avx512                                \
    }
#else
#define VXG_BODY_VECTOR_FUNCTIONS(name, text)
#define VXG_BODY_FORMS_OF(name)                                                                    \
    {                                                                                              \
        name##_checked, name##_portable                                                            \
    }
#endif

#define VXG_BODY_PORTABLE_ANY(name, text)                                                          \
    VXG_BODY_FUNCTION(VXG_BODY_FAST, name##_portable, text, VXG_BODY_PORTABLE_LOOPS(name, text))

#define VXG_BODY_IN_PRECISION(T, portable, name, text, parameters, ...)                            \
    VXG_BODY_INLINE void name(const vxg_body_row *vxg_row, const vxg_body_images *vxg_images,      \
                              int vxg_dimension, int vxg_radius, bool vxg_checks,                  \
                              int vxg_lane_axis, int vxg_lane)                                     \
    {                                                                                              \
        VXG_BODY_EXACT typedef T real __attribute__((unused));                                     \
        (void)vxg_row, (void)vxg_images, (void)vxg_dimension, (void)vxg_radius, (void)vxg_checks,  \
            (void)vxg_lane_axis, (void)vxg_lane;                                                   \
        VXG_BODY_DECLARE_ALL parameters __VA_ARGS__                                                \
    }                                                                                              \
    VXG_BODY_FUNCTION(VXG_BODY_PLAIN, name##_checked, text,                                        \
                      VXG_BODY_ROW_LOOP(name, text, vxg_row.dimension, 0, true))                   \
    VXG_BODY_PORTABLE_##portable(name, text) VXG_BODY_VECTOR_FUNCTIONS(name, text)

#define VXG_BODY_DEFINE(name, parameter_text, text, parameters, ...)                               \
    VXG_BODY_IN_PRECISION(float, ANY, name##_f32, text, parameters, __VA_ARGS__)                   \
    VXG_BODY_IN_PRECISION(double, ANY, name##_f64, text, parameters, __VA_ARGS__)                  \
    static const vxg_body name = {#name,                                                           \
                                  parameter_text,                                                  \
                                  text,                                                            \
                                  __FILE__,                                                        \
                                  __LINE__,                                                        \
                                  VXG_BODY_FORMS_OF(name##_f32),                                   \
                                  VXG_BODY_FORMS_OF(name##_f64),                                   \
                                  {0}}

#define VXG_BODY_DEFINE_F32(name, parameter_text, text, parameters, ...)                           \
    VXG_BODY_IN_PRECISION(float, F32, name##_f32, text, parameters, __VA_ARGS__)                   \
    static const vxg_body name = {                                                                 \
        #name, parameter_text, text, __FILE__, __LINE__, VXG_BODY_FORMS_OF(name##_f32), {0}, {0}}

#define VXG_BODY_DEFINE_FINISH(name, parameter_text, text, parameters, ...)                        \
    static VXG_BODY_PLAIN void name##_f64(const vxg_body_row *vxg_row)                             \
    {                                                                                              \
        VXG_BODY_EXACT typedef double real __attribute__((unused));                                \
        const int vxg_lane __attribute__((unused)) = 0;                                            \
        VXG_BODY_DECLARE_ALL parameters __VA_ARGS__                                                \
    }                                                                                              \
    static const vxg_body name = {#name, parameter_text, text, __FILE__, __LINE__,                 \
                                  {0},   {name##_f64},   {0}}

#endif
