/* What an image is, apart from its voxels: pixel type and grid. */
#ifndef VOXGRAFT_INFO_H
#define VOXGRAFT_INFO_H

#include <voxgraft/status.h>

#define VXG_AXES 4

typedef enum vxg_type {
    VXG_ANY_TYPE = 0,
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
} vxg_type;

VXG_API const char *vxg_type_name(vxg_type type); /* "u8" to "f64" */
VXG_API size_t vxg_type_size(vxg_type type);
VXG_API bool vxg_type_is_integer(vxg_type type);
/* The finite range. The largest 64-bit integers round up to a power of two. */
VXG_API double vxg_type_lowest(vxg_type type);
VXG_API double vxg_type_highest(vxg_type type);

/* What the components of a voxel are. */
typedef enum vxg_component_kind {
    VXG_KIND_VECTOR = 0,      /* any list of values, and also a single one */
    VXG_KIND_COMPLEX,         /* the real and the imaginary part */
    VXG_KIND_COLOUR,          /* red, green, blue, and perhaps alpha */
    VXG_KIND_SYMMETRIC_TENSOR /* the upper triangle by rows, as in xx xy xz yy yz zz; 3, 6 or 10 */
} vxg_component_kind;

/* "vector", "complex", "colour" or "symmetric_tensor"; NULL for no kind. */
VXG_API const char *vxg_kind_name(vxg_component_kind kind);
VXG_API bool vxg_kind_fits(vxg_component_kind kind, int64_t components);

/* The voxel with index i is centred at origin + direction * (spacing * i), in LPS millimetres.
 * Voxels are packed with x fastest, and the components of a voxel lie side by side.
 * In an info that the library gives, axes beyond `dimension` have size 1 and spacing 1. */
typedef struct vxg_info {
    size_t struct_size;
    vxg_type type;
    int dimension;      /* 1 to 4 */
    int64_t components; /* 0 means 1 */
    int64_t size[VXG_AXES];
    double spacing[VXG_AXES]; /* all 0 means 1 */
    double origin[VXG_AXES];
    double direction[VXG_AXES][VXG_AXES]; /* [row][column]; column k is axis k; all 0: identity */
    vxg_component_kind kind; /* one that does not fit the components counts as a vector */
    VXG_RESERVED(3);
} vxg_info;

/* vxg_info info = VXG_INFO(.type = VXG_U16, .dimension = 2, .size = {640, 480}); */
#define VXG_INFO(...) ((vxg_info){.struct_size = sizeof(vxg_info), __VA_ARGS__})

VXG_API int64_t vxg_info_samples(const vxg_info *info); /* voxels times components */
VXG_API size_t vxg_info_bytes(const vxg_info *info);

#endif
