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
    VXG_RESERVED(4);
} vxg_projection;

#define VXG_PROJECTION(...) ((vxg_projection){.struct_size = sizeof(vxg_projection), __VA_ARGS__})

/* For the descriptors of filters that take a geometry. As text, a geometry is the path of an XML
 * file, or a regular orbit such as "orbit:views=180,arc=200,sid=600,sdd=1200". Its settings are
 * `views` and those of RTK's programs: first_angle, arc (360), sid (1000), sdd (1536), proj_iso_x,
 * proj_iso_y, source_x, source_y, in_angle, out_angle and rad_cyl. */
VXG_API const vxg_object_type vxg_geometry_type;

/* `detector_radius` is 0 for a flat detector. */
VXG_API vxg_object *vxg_geometry_new(int64_t count, const vxg_projection *views,
                                     double detector_radius);

/* RTK's XML file. A view's Matrix is checked if it has one. Writing replaces the file only once
 * the new one is complete. */
VXG_API vxg_object *vxg_geometry_read(const char *path);
VXG_API vxg_status vxg_geometry_write(const char *path, const vxg_object *geometry);

/* These give 0 or NULL if the object is no geometry, or lacks the view. */
VXG_API int64_t vxg_geometry_count(const vxg_object *geometry);
VXG_API double vxg_geometry_detector_radius(const vxg_object *geometry);
/* Its angles lie in [0, 360), and open jaws are at DBL_MAX. */
VXG_API const vxg_projection *vxg_geometry_projection(const vxg_object *geometry, int64_t view);

/* Takes a world point into the view's frame, where the source is at (source_offset, distance). */
VXG_API void vxg_projection_rotation(const vxg_projection *view, double rotation[3][3]);
/* RTK's matrix: it takes (x, y, z, 1) to a multiple of the flat detector's (u, v, 1). */
VXG_API void vxg_projection_matrix(const vxg_projection *view, double matrix[3][4]);

#endif
