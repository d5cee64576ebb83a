/* Geometry files: read, used, and written back. */
#include "fuzz/fuzz.h"

static void add_seeds(void)
{
    const vxg_projection views[] = {
        VXG_PROJECTION(.source_to_isocenter = 60, .source_to_detector = 90, .in_plane_angle = 3),
        VXG_PROJECTION(.source_to_isocenter = 60, .source_to_detector = 90, .gantry_angle = 120,
                       .projection_offset = {1, 2}, .source_offset = {3, 4},
                       .out_of_plane_angle = 5, .collimation = {9, 9, 9, 9})};
    vxg_object *geometry = vxg_geometry_new(2, views, 80);
    require(vxg_geometry_write("x.xml", geometry) == VXG_OK, "a geometry is written");
    vxg_object_unref(geometry);
    add_seed("", "x.xml");
    add_seed("<RTKThreeDCircularGeometry version=\"3\">"
             "<SourceToIsocenterDistance>60</SourceToIsocenterDistance>"
             "<SourceToDetectorDistance>90</SourceToDetectorDistance>"
             "<Projection><GantryAngle>0</GantryAngle></Projection>"
             "<Projection><GantryAngle>120</GantryAngle></Projection>"
             "<Projection><ProjectionOffsetX>1</ProjectionOffsetX><GantryAngle>240</GantryAngle>"
             "</Projection></RTKThreeDCircularGeometry>",
             NULL);
}

static void project(vxg_object *geometry, const char *text)
{
    vxg_pipeline *pipeline = pipeline_with_sources(VXG_F32, 3, 1);
    vxg_parse(pipeline, text);
    vxg_set_object(vxg_find(pipeline, "it"), "geometry", geometry);
    is_accepted(vxg_update(vxg_find(pipeline, "it")) == VXG_OK);
    vxg_pipeline_free(pipeline);
}

static void try_input(char *input, size_t size)
{
    put_file("x.xml", input, size);
    vxg_object *geometry = vxg_geometry_read("x.xml");
    if (!is_accepted(geometry))
        return;
    project(geometry, "@a ! forward_projection name=it size=3,3");
    project(geometry, "@a ! change_information output_origin=-2,-1.5,0 ! fdk name=it size=3");
    if (is_accepted(vxg_geometry_write("y.xml", geometry) == VXG_OK)) {
        vxg_object *again = vxg_geometry_read("y.xml");
        require(vxg_geometry_count(again) == vxg_geometry_count(geometry),
                "a geometry that was written opens whole");
        vxg_object_unref(again);
    }
    vxg_object_unref(geometry);
}

const fuzzer geometry_fuzzer = {"geometry", add_seeds, try_input};
