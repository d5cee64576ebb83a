#include "support/images.h"

#include <voxgraft/geometry.h>

#include <float.h>
#include <stdio.h>
#include <string.h>

#define DISTANCES                                                                                  \
    "<SourceToIsocenterDistance>600</SourceToIsocenterDistance>"                                   \
    "<SourceToDetectorDistance>1200</SourceToDetectorDistance>"
#define FILE_OF(body)                                                                              \
    "<RTKThreeDCircularGeometry version=\"3\">\n" body "</RTKThreeDCircularGeometry>"

static vxg_object *read_bytes(const void *bytes, size_t count)
{
    const char *path = test_path("geometry.xml");
    FILE *file = fopen(path, "wb");
    ck_assert(file && fwrite(bytes, 1, count, file) == count && fclose(file) == 0);
    return vxg_geometry_read(path);
}

static vxg_object *read_text(const char *text)
{
    return read_bytes(text, strlen(text));
}

static vxg_status status_of(vxg_object *geometry)
{
    vxg_status status = geometry ? VXG_OK : vxg_last_status();
    vxg_object_unref(geometry);
    return status;
}

static void assert_same_geometry(vxg_object *got, vxg_object *wanted)
{
    ck_assert_msg(got && wanted, "%s", vxg_last_error());
    ck_assert_int_eq(vxg_geometry_count(got), vxg_geometry_count(wanted));
    ck_assert_double_eq(vxg_geometry_detector_radius(got), vxg_geometry_detector_radius(wanted));
    for (int64_t view = 0; view < vxg_geometry_count(got); view++)
        ck_assert_mem_eq(vxg_geometry_projection(got, view), vxg_geometry_projection(wanted, view),
                         sizeof(vxg_projection));
    vxg_object_unref(got);
    vxg_object_unref(wanted);
}

START_TEST(a_written_geometry_reads_back_exactly)
{
    vxg_projection views[300];
    for (int i = 0; i < COUNT(views); i++)
        views[i] = VXG_PROJECTION(.source_to_isocenter = 600 + i / 7.0, .source_to_detector = 1200,
                                  .gantry_angle = i * -1.1, .projection_offset = {i / 3.0, -5},
                                  .out_of_plane_angle = 4, .in_plane_angle = i % 2,
                                  .source_offset = {20, i}, .collimation = {DBL_MAX, i + 1, -3, 9});
    views[1].collimation[0] = 40;
    vxg_object *written = vxg_geometry_new(COUNT(views), views, 900);
    assert_ok(vxg_geometry_write(test_path("scan.xml"), written));
    assert_fails(vxg_geometry_write(test_path("no/scan.xml"), written), VXG_ERROR_IO, "scan.xml");
    assert_same_geometry(vxg_geometry_read(test_path("scan.xml")), written);
}
END_TEST

START_TEST(values_last_until_they_are_given_again)
{
    static const char text[] =
        "\xEF\xBB\xBF<?xml version=\"1.0\"?>\r\n<!DOCTYPE RTKGEOMETRY>\r"
        "<rtkthreedcirculargeometry version=\"2\">" DISTANCES "<Vendor>any</Vendor>\r\n"
        "<PROJECTION><angle>\r\n 10 </angle><sourceoffsetx>+2e0</sourceoffsetx></PROJECTION>"
        "<CollimationUInf>1.79769313486232e+308</CollimationUInf><!-- open -->"
        "<Projection><GantryAngle>-170</GantryAngle></Projection></rtkthreedcirculargeometry>";
    const char *orbit = "orbit:views=2,sid=600,sdd=1200,first_angle=10,source_x=2";
    assert_same_geometry(read_text(text), vxg_geometry_type.from_text(orbit));

    char wide[2 * sizeof text] = "\xFF\xFE";
    for (size_t i = 3; i < sizeof text; i++)
        wide[2 * (i - 2)] = text[i];
    assert_same_geometry(read_bytes(wide, 2 * (sizeof text - 3)),
                         vxg_geometry_type.from_text(orbit));
}
END_TEST

START_TEST(a_matrix_agrees_with_known_values)
{
    assert_same_geometry(
        read_text("<?xml version=\"1.0\" encoding=\"windows-1252\"?><!-- \xB0 -->" FILE_OF(
            DISTANCES "<Projection><GantryAngle>30</GantryAngle><InPlaneAngle>7</InPlaneAngle>"
                      "<OutOfPlaneAngle>4</OutOfPlaneAngle><SourceOffsetX>20</SourceOffsetX>"
                      "<SourceOffsetY>15</SourceOffsetY><ProjectionOffsetX>10</ProjectionOffsetX>"
                      "<ProjectionOffsetY>-5</ProjectionOffsetY><Matrix>"
                      "-1031.5971 -146.5845 595.3322 18000 95.0841 -1189.5492 -127.7960 6000 "
                      "0.4988 -0.0698 0.8639 -600</Matrix></Projection>")),
        vxg_geometry_type.from_text("orbit:views=1,sid=600,sdd=1200,first_angle=30,in_angle=7,"
                                    "out_angle=4,source_x=20,source_y=15,proj_iso_x=10,"
                                    "proj_iso_y=-5"));
}
END_TEST

START_TEST(broken_files_are_refused)
{
    const char *const cases[][2] = {
        {"", "ends too soon"},
        {"<RTKThreeDCircularGeometry version=\"3\">" DISTANCES "<Projection/>", "ends too soon"},
        {FILE_OF("<Projection></Matrix>"), "line 2: broken XML"},
        {"<html/>", "root element is html"},
        {"<RTKThreeDCircularGeometry version=\"1\"/>", "2 or 3, and is 1"},
        {"<RTKThreeDCircularGeometry/>", "is missing"},
        {FILE_OF(DISTANCES), "no Projection"},
        {FILE_OF("<GantryAngle>1,5</GantryAngle>"), "'1,5', which is no number"},
        {FILE_OF("<Matrix>1 2 3</Matrix>"), "12 numbers"},
        {FILE_OF(DISTANCES "<Projection><Matrix>-1200 0 0 0 0 -1200 0 0 0 0 1 -601</Matrix>"
                           "</Projection>"),
         "-601 in row 3, column 4"},
        {formatted(FILE_OF("<Angle>%5000s</Angle>"), "1"), "longer than 4096"},
        {formatted(FILE_OF("%s"), repeated("<a>", 32, "")), "nested over 32 deep"},
        {formatted(FILE_OF("<!--%1100000s-->"), ""), "limit of 1 MiB"},
        {"<!DOCTYPE a [<!ENTITY b \"1\">]>" FILE_OF(""), "must not declare"},
        {formatted(FILE_OF("%s"), repeated("<a/>", 300000, "")), "no Projection"},
    };
    for (int i = 0; i < COUNT(cases); i++) {
        assert_fails(status_of(read_text(cases[i][0])), VXG_ERROR_IO, cases[i][1]);
        ck_assert_ptr_nonnull(strstr(vxg_last_error(), "geometry.xml"));
    }
    assert_fails(status_of(read_text(FILE_OF("<Projection/>"))), VXG_ERROR_ARGUMENT, "is 0");
    assert_fails(status_of(vxg_geometry_read(test_path("none.xml"))), VXG_ERROR_IO, "none.xml");
}
END_TEST

START_TEST(an_orbit_is_regular_and_checked)
{
    vxg_object *orbit = vxg_geometry_type.from_text("orbit:views=4,arc=200,first_angle=300");
    ck_assert_int_eq(vxg_geometry_count(orbit), 4);
    ck_assert_double_eq(vxg_geometry_projection(orbit, 3)->gantry_angle, 90);
    ck_assert_double_eq(vxg_geometry_projection(orbit, 3)->source_to_detector, 1536);
    vxg_object_unref(orbit);

    const char *const cases[][2] = {{"orbit:", "needs views=N"},
                                    {"orbit:views=2.5", "needs views=N"},
                                    {"orbit:views=2,sad=5", "no setting 'sad'"},
                                    {"orbit:views=2,sid", "'sid' needs a finite number"},
                                    {"orbit:views=2x", "'views=2x' needs"},
                                    {"orbit:views=2,sdd=0,rad_cyl=5", "flat detector"}};
    for (int i = 0; i < COUNT(cases); i++)
        assert_fails(status_of(vxg_geometry_type.from_text(cases[i][0])), VXG_ERROR_ARGUMENT,
                     cases[i][1]);
}
END_TEST

TESTS(geometry_file)
{
    const TTest *reading[] = {a_written_geometry_reads_back_exactly,
                              values_last_until_they_are_given_again,
                              a_matrix_agrees_with_known_values, broken_files_are_refused};
    for (int i = 0; i < COUNT(reading); i++) {
        if (HAVE_EXPAT)
            ADD(reading[i]);
        else
            ADD_SKIPPED(reading[i], "built without expat");
    }
    ADD(an_orbit_is_regular_and_checked);
}
