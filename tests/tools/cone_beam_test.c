/* Each command must give what the pipeline that it stands for gives. */
#include "program.h"

#include <stdlib.h>
#include <string.h>

#define ORBIT "geometry=orbit:views=12,sid=60,sdd=90"
#define SCAN "-g orbit:views=12,sid=60,sdd=90 -o got.mha --hardware cpu"
#define GRID "size=9,7,8 spacing=2"

static void make_scan(void)
{
    voxgraft(0, "run project_shepp_logan scale=8 size=15,13 spacing=2 " ORBIT " ! write scan.mha");
}

static void assert_got(const char *pipeline)
{
    assert_holds(
        voxgraft(0, "run --device cpu read got.mha name=got , %s ! compare in1=@got", pipeline),
        "\"maximum_absolute\": 0,");
}

START_TEST(simulatedgeometry_writes_an_orbit)
{
    voxgraft(0,
             "simulatedgeometry -n 4 -f -10 --arc=200 --sid 600 --sdd 0 --proj_iso_x 2.5 -o g.xml");
    const char *xml = read_text("g.xml");
    assert_holds(xml, "<SourceToIsocenterDistance>600</SourceToIsocenterDistance>\n"
                      "    <ProjectionOffsetX>2.5</ProjectionOffsetX>\n  <Projection>\n"
                      "    <GantryAngle>350</GantryAngle>");
    assert_holds(xml, "<GantryAngle>140</GantryAngle>");
    voxgraft(0, "simulatedgeometry -n4 -f-10 -a=200 -oa=b.xml");
    assert_holds(read_text("a=b.xml"), "<GantryAngle>140</GantryAngle>");
    assert_holds(voxgraft(2, "simulatedgeometry -o g.xml"), "needs -n");
    assert_holds(voxgraft(2, "simulatedgeometry -n 3 --sid far -o g.xml"), "'sid=far'");
    assert_holds(voxgraft(1, "simulatedgeometry -n 3 -o no/g.xml"), "no/g.xml");
}
END_TEST

START_TEST(fdk_takes_its_flags)
{
    make_scan();
    voxgraft(0, "fdk -p . -r '^scan.mha' " SCAN " --dimension 9,7,8 --spacing 2 --origin -7 "
                "--hann 0.8 --hannY 0.9 --pad 0.2 --short 40 --nodisplaced --lowmem");
    assert_got("read scan.mha ! fdk " ORBIT " " GRID " origin=-7 hann_cut_frequency=0.8 "
               "hann_cut_frequency_y=0.9 truncation_correction=0.2 angular_gap_threshold=40");
    voxgraft(0, "run draw_shepp_logan " GRID " ! write like.mha");
    voxgraft(0, "fdk -p . -r '^scan.mha' " SCAN " --like like.mha");
    assert_got("read scan.mha ! fdk " ORBIT " " GRID);
    assert_holds(voxgraft(0, "help fdk"), "--hannY");
    assert_holds(voxgraft(0, "help fdk"), "hann_cut_frequency_y");
}
END_TEST

START_TEST(lowmem_reads_a_few_views_at_a_time)
{
    const char *views = _i ? "view.*npy" : "^scan.mha", *grid = "--size 9,7,8 --spacing 2";
    voxgraft(0, "simulatedgeometry -n 104 -o g.xml");
    voxgraft(0, "run --device cpu project_shepp_logan geometry=g.xml size=256,256 ! write %s",
             _i ? "view%d.npy" : "scan.mha");
    const char *common = "-p . --nsort --neworigin -127.5,-127.5 -g g.xml --hardware cpu -v";
    ck_assert(!strstr(voxgraft(0, "fdk -r '%s' %s %s -o a.mha", views, common, grid), "piece"));
    assert_holds(voxgraft(0, "fdk -r '%s' %s %s -o b.mha --lowmem", views, common, grid),
                 " pieces of ");
    const char *found =
        voxgraft(0, "run --device cpu read a.mha name=a , read b.mha ! compare in1=@a");
    assert_holds(found, "{\"rmse\": ");
    ck_assert_double_lt(strtod(strchr(found, ' '), NULL), 1e-4);
}
END_TEST

START_TEST(counts_come_from_a_file_for_each_view)
{
    make_scan();
    voxgraft(0, "run read scan.mha ! expression '1000 * exp(-a / 20) + 9' output_pixel_type=u16 "
                "name=raw ! write raw.mha , @raw ! write view%%d.npy");
    voxgraft(0, "fdk -p . -r 'view.*npy' --newspacing 2,2 --neworigin -14,-12,0 --i0 1009 "
                "--idark 9 " SCAN " --size 9,7,8 --spacing 2");
    assert_got("read raw.mha ! raw_to_attenuation i0=1009 i_dark=9 ! fdk " ORBIT " " GRID);
    assert_holds(voxgraft(1, "fdk -p . -r 'view1.*npy' " SCAN), "3 views, but the geometry has 12");
    assert_holds(voxgraft(1, "fdk -p . -r tif " SCAN), "no file in . matches 'tif'");
    assert_holds(voxgraft(2, "fdk -p . -r '(' " SCAN), "no regular expression");
    assert_holds(voxgraft(2, "fdk -p . " SCAN), "required");
    voxgraft(0, "run constant size=15,13,1 ! write view11.npy");
    assert_holds(voxgraft(1, "fdk -p . -r 'view.*npy' --neworigin -7,-6,0 " SCAN),
                 "differs from view0.npy");
}
END_TEST

START_TEST(files_with_different_grids_are_refused)
{
    make_scan();
    voxgraft(0, "run read scan.mha ! write p%%d.mha");
    voxgraft(0, "run read p7.mha ! change_information output_origin=-11,-12,0 ! write p7.mha");
    assert_holds(voxgraft(1, "fdk -p . -r ^p " SCAN),
                 "p7.mha differs from p0.mha in spacing or origin");
    voxgraft(0,
             "fdk -p . -r ^p --newspacing 2 --neworigin -14,-12 " SCAN " --size 9,7,8 --spacing 2");
    assert_got("read scan.mha ! fdk " ORBIT " " GRID);
}
END_TEST

START_TEST(the_solvers_and_the_projector_take_their_flags)
{
    make_scan();
    voxgraft(0, "sart -p . -r ^scan " SCAN " --size 9,7,8 --spacing 2 -l 0.5 --nprojpersubset 3 "
                "--positivity -f Joseph -b Joseph");
    assert_got("read scan.mha ! sart " ORBIT " " GRID " number_of_iterations=5 lambda=0.5 "
               "number_of_projections_per_subset=3 enforce_positivity=1 "
               "'back_projector=back_projection method=joseph'");
    voxgraft(0, "run read got.mha ! write start.mha");
    voxgraft(0,
             "conjugategradient -p . -r ^scan " SCAN " -i start.mha -m start.mha -w scan.mha -n 2 "
             "--gamma 3 --tikhonov 4");
    assert_got("read start.mha name=x , read scan.mha name=p ! conjugate_gradient " ORBIT
               " in1=@x in2=@p in3=@x number_of_iterations=2 gamma=3 tikhonov=4");
    voxgraft(0, "forwardprojections -i start.mha " SCAN " --size 15,13,1 --spacing 2");
    assert_got("read start.mha ! forward_projection " ORBIT " size=15,13 spacing=2");
}
END_TEST

TESTS(cone_beam_commands)
{
    ADD(simulatedgeometry_writes_an_orbit);
    ADD(fdk_takes_its_flags);
    ADD_LOOP(lowmem_reads_a_few_views_at_a_time, 2);
    ADD(counts_come_from_a_file_for_each_view);
    ADD(files_with_different_grids_are_refused);
    ADD(the_solvers_and_the_projector_take_their_flags);
}
