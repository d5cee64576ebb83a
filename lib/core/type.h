/* The ten pixel types, as lists for instantiation. */
#ifndef CORE_TYPE_H
#define CORE_TYPE_H

#include <voxgraft/info.h>

#include <float.h>

enum { TYPE_COUNT = VXG_F64 + 1 };

/* X(enumerator, C type, lowest, highest) */
#define INTEGER_TYPES(X)                                                                           \
    X(VXG_U8, uint8_t, 0, UINT8_MAX)                                                               \
    X(VXG_I8, int8_t, INT8_MIN, INT8_MAX)                                                          \
    X(VXG_U16, uint16_t, 0, UINT16_MAX)                                                            \
    X(VXG_I16, int16_t, INT16_MIN, INT16_MAX)                                                      \
    X(VXG_U32, uint32_t, 0, UINT32_MAX)                                                            \
    X(VXG_I32, int32_t, INT32_MIN, INT32_MAX)                                                      \
    X(VXG_U64, uint64_t, 0, UINT64_MAX)                                                            \
    X(VXG_I64, int64_t, INT64_MIN, INT64_MAX)
#define FLOAT_TYPES(X)                                                                             \
    X(VXG_F32, float, -FLT_MAX, FLT_MAX)                                                           \
    X(VXG_F64, double, -DBL_MAX, DBL_MAX)

bool type_is_valid(vxg_type type);

#endif
