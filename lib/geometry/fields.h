/* A view's numbers, by their names in RTK's files and programs, in the order that files have. */
#ifndef GEOMETRY_FIELDS_H
#define GEOMETRY_FIELDS_H

#include <voxgraft/geometry.h>

#include <float.h>

#define ROOT_ELEMENT "RTKThreeDCircularGeometry"
#define RADIUS_ELEMENT "RadiusCylindricalDetector"

enum { MOST_VIEWS = 1 << 24, FIELD_COUNT = 13, GANTRY_ANGLE = 0 };

#define FIELD(member) offsetof(vxg_projection, member)
static const struct {
    const char *element, *flag;
    size_t offset;
    double initial;
} view_fields[FIELD_COUNT] = {
    {"GantryAngle", "first_angle", FIELD(gantry_angle), 0},
    {"SourceToIsocenterDistance", "sid", FIELD(source_to_isocenter), 0},
    {"SourceToDetectorDistance", "sdd", FIELD(source_to_detector), 0},
    {"SourceOffsetX", "source_x", FIELD(source_offset[0]), 0},
    {"SourceOffsetY", "source_y", FIELD(source_offset[1]), 0},
    {"ProjectionOffsetX", "proj_iso_x", FIELD(projection_offset[0]), 0},
    {"ProjectionOffsetY", "proj_iso_y", FIELD(projection_offset[1]), 0},
    {"InPlaneAngle", "in_angle", FIELD(in_plane_angle), 0},
    {"OutOfPlaneAngle", "out_angle", FIELD(out_of_plane_angle), 0},
    {"CollimationUInf", NULL, FIELD(collimation[0]), DBL_MAX},
    {"CollimationUSup", NULL, FIELD(collimation[1]), DBL_MAX},
    {"CollimationVInf", NULL, FIELD(collimation[2]), DBL_MAX},
    {"CollimationVSup", NULL, FIELD(collimation[3]), DBL_MAX},
};
#undef FIELD

static inline double *view_field(vxg_projection *view, int field)
{
    return (double *)((char *)view + view_fields[field].offset);
}

/* The object type's from_text. */
vxg_object *geometry_from_text(const char *spelling);

#endif
