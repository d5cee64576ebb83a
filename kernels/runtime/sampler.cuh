// What comes before the text of a kernel that uses samplers.
#define VXG_KERNEL_TEXT
#define VXG_AXES 4
enum vxg_type {
    VXG_ANY_TYPE,
    VXG_U8,
    VXG_I8,
    VXG_U16,
    VXG_I16,
    VXG_U32,
    VXG_I32,
    VXG_U64,
    VXG_I64,
    VXG_F32,
    VXG_F64
};

#include "../../lib/include/voxgraft/sampler.h"

// What vxg_pass_sampler passes. With these three known, the compiler drops the other cases.
template <int TYPE, int BORDER, int DIMENSION> struct vxg_fixed_sampler {
    vxg_sampler given;
    VXG_INLINE operator vxg_sampler() const
    {
        vxg_sampler fixed = given;
        fixed.type = (vxg_type)TYPE;
        fixed.border = (vxg_border)BORDER;
        fixed.dimension = DIMENSION;
        return fixed;
    }
};
