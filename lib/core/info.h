/* Checking and comparing types and grids. */
#ifndef CORE_INFO_H
#define CORE_INFO_H

#include <voxgraft/view.h>

/* Copies an info that someone filled in, supplies its defaults, tidies the unused axes and checks
 * it. Afterwards no product of its sizes overflows. `from` may be `to`. */
vxg_status info_accept(vxg_info *to, const vxg_info *from);

bool info_equal(const vxg_info *a, const vxg_info *b);
/* Fails, naming what differs, unless the grids agree within float32 round-off. */
vxg_status info_require_same_grid(const vxg_info *a, const vxg_info *b);
/* Whether the grids agree so, and the numbers of components too. It leaves no message. */
bool info_keeps_metadata(const vxg_info *from, const vxg_info *to);
/* The grid of a region alone: no voxel moves in space. */
vxg_info info_of_region(const vxg_info *whole, const vxg_region *region);
/* The inverse of the direction times the spacing. */
void info_point_to_index(const vxg_info *info, double matrix[VXG_AXES][VXG_AXES]);
size_t info_voxel_bytes(const vxg_info *info);
/* Other libraries and most files have no type for complex integers, and get their parts. */
bool info_has_complex_floats(const vxg_info *info);

/* For messages: "512 x 512 x 133", and "i16 512 x 512 x 133" or "3 x f32 640 x 480". */
typedef struct info_text {
    char text[160];
} info_text;

info_text info_format_size(int dimension, const int64_t *size);
info_text info_format(const vxg_info *info);

#endif
