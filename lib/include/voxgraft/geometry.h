/* A cone-beam scanner's circular geometry, as RTK defines it: an object for the parameter
 * `geometry`. Lengths are in millimetres and angles in degrees. The isocentre is the origin, and y
 * the axis of rotation. docs/cone-beam.md has the frames. */
#ifndef VOXGRAFT_GEOMETRY_H
#define VOXGRAFT_GEOMETRY_H

#include <voxgraft/object.h>

/* One view. */
typedef struct vxg_projection {
    size_t struct_size;
    double source_to_isocenter;
    double source_to_detector; /* 0 for parallel rays, in all views or in none */
    double gantry_angle;
    double projection_offset[2];
    double out_of_plane_angle, in_plane_angle;
    double source_offset[2];
    double collimation[4]; /* the jaws U-, U+, V-, V+; all 0 means open */
} vxg_projection;

#define VXG_PROJECTION(...) ((vxg_projection){.struct_size = sizeof(vxg_projection), __VA_ARGS__})

/* For the descriptors of filters that take a geometry. */
VXG_API const vxg_object_type vxg_geometry_type;

/* `detector_radius` is 0 for a flat detector. */
VXG_API vxg_object *vxg_geometry_new(int64_t count, const vxg_projection *views,
                                     double detector_radius);

/* These give 0 or NULL if the object is no geometry, or lacks the view. */
VXG_API int64_t vxg_geometry_count(const vxg_object *geometry);
VXG_API double vxg_geometry_detector_radius(const vxg_object *geometry);
/* Its angles lie in [0, 360), and open jaws are at DBL_MAX. */
VXG_API const vxg_projection *vxg_geometry_view(const vxg_object *geometry, int64_t view);

/* Takes a world point into the view's frame, where the source is at (source_offset, distance). */
VXG_API void vxg_projection_rotation(const vxg_projection *view, double rotation[3][3]);
/* RTK's matrix: it takes (x, y, z, 1) to a multiple of the flat detector's (u, v, 1). */
VXG_API void vxg_projection_matrix(const vxg_projection *view, double matrix[3][4]);

#endif
