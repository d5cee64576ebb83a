/* Where voxels fall on the detector in a batch of views, for the host and the kernel alike. */
enum { VIEWS_IN_A_BATCH = 48 };

/* For a voxel's index in the piece, rows 0 and 1 over row 2 give the pixel's continuous index.
 * Row 2 is the voxel's distance from the source, where the isocentre's is 1. */
typedef struct view_matrix {
    float rows[3][4];
    float foot[2]; /* on a cylinder: (u, v) of the ray along the normal */
} view_matrix;

typedef struct view_batch {
    int64_t volume_size[3];
    int64_t first_slice; /* of the stack's view that holds the batch */
    int32_t count, width, height;
    int32_t adds; /* to what the volume holds */
    /* On a cylinder, the matrices give (u, v) on the flat detector, from the foot, in place of the
     * index, and `to_index` then gives that. */
    float radius, to_index[2][3];
    view_matrix views[VIEWS_IN_A_BATCH];
} view_batch;

typedef struct detector_point {
    float a, b;
    float magnification; /* relative to the isocentre's; 0 for a voxel that is not before the source
                          */
} detector_point;

VXG_INLINE float along_row(const float row[4], float x, float y, float z)
{
    return fmaf(row[1], y, fmaf(row[0], x, fmaf(row[2], z, row[3])));
}

VXG_INLINE detector_point project_voxel(const view_matrix *view, float x, float y, float z)
{
    const float depth = along_row(view->rows[2], x, y, z), inverse = depth > 1e-6F ? 1 / depth : 0;
    const detector_point point = {along_row(view->rows[0], x, y, z) * inverse,
                                  along_row(view->rows[1], x, y, z) * inverse, inverse};
    return point;
}

VXG_INLINE detector_point onto_cylinder(const view_batch *batch, const view_matrix *view,
                                        detector_point flat)
{
    const float slope = flat.a / batch->radius;
    const float u = batch->radius * atanf(slope) + view->foot[0];
    const float v = flat.b / sqrtf(1 + slope * slope) + view->foot[1];
    flat.a = batch->to_index[0][0] * u + batch->to_index[0][1] * v + batch->to_index[0][2];
    flat.b = batch->to_index[1][0] * u + batch->to_index[1][1] * v + batch->to_index[1][2];
    return flat;
}

/* Pixels beyond the detector count as 0, so a voxel takes something within one pixel of it. */
VXG_INLINE bool is_on_detector(const view_batch *batch, detector_point point)
{
    return point.magnification > 0 && point.a > -1 && point.a < (float)batch->width &&
           point.b > -1 && point.b < (float)batch->height;
}
