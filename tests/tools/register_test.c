#include "program.h"

#include <unistd.h>

#define PAIR "register --device cpu --fixed fixed.mha --moving moving.mha "
#define SAME "\"maximum_absolute\": 0,"

static void make_pair(void)
{
    voxgraft(0, "run constant size=40,37 name=grid ! expression 'sin(index[0] / 3) * cos(index[1] "
                "/ 4)' name=f ! write fixed.mha "
                ", @f ! change_information output_origin=1,-1 ! write moving.mha , @grid ! "
                "expression 'index[0] > 5' ! write mask.mha");
}

START_TEST(writes_what_the_filter_gives)
{
    make_pair();
    assert_holds(
        voxgraft(
            0, PAIR
            "--fixed-mask mask.mha --moving-mask mask.mha --stages rigid,deformable --metric "
            "correlation "
            "--stiffness 2 --iterations 2 --starts 1 --repeat 2 --stats - --output-course c.csv "
            "--output-transform t.tfm --output-inverse i.tfm --output-field u.mha --output-image "
            "w.mha"),
        "},\n  {\"ms\"");
    assert_holds(read_text("c.csv"), "stage,level,value\n0,0,");
    assert_holds(read_text("i.tfm"), "DisplacementFieldTransform");
    assert_holds(voxgraft(0, "run --device cpu read w.mha name=w , read moving.mha ! resample "
                             "t.tfm in1=@w ! compare in1=@w"),
                 SAME);
    assert_holds(
        voxgraft(0,
                 "run --device cpu read u.mha name=u , read moving.mha name=m , read mask.mha "
                 "name=k , read fixed.mha "
                 "! register rigid,deformable in1=@m in2=@k in3=@k metric=correlation stiffness=2 "
                 "number_of_iterations=2 number_of_starts=1 name=fit , @fit.1 ! compare in1=@u"),
        SAME);
    voxgraft(0,
             PAIR "--initial t.tfm --stages deformable --iterations 1 --output-transform more.tfm");
    assert_holds(read_text("more.tfm"), "#Transform 3\n");
}
END_TEST

START_TEST(refuses_wrong_usage_and_leaves_no_file)
{
    make_pair();
    assert_holds(voxgraft(2, "register --fixed fixed.mha"), "--moving");
    assert_holds(voxgraft(2, PAIR), "ask for a result");
    assert_holds(voxgraft(2, PAIR "--metric best --output-image w.mha"), "local_correlation");
    assert_holds(voxgraft(2, PAIR "--output-course c.txt"), ".csv or .json");
    assert_holds(voxgraft(1, PAIR "--output-image w.mha --output-transform no/t.tfm"), "no/t.tfm");
    assert_holds(
        voxgraft(1, PAIR "--stages deformable --output-image w.mha --output-transform t.png"),
        "t.png");
    ck_assert(access("w.mha", F_OK) != 0);

    /* The empty mask would stop the registration, so these come before it. */
    voxgraft(0, "run read fixed.mha ! expression 0 ! write empty.mha");
    assert_holds(voxgraft(1, PAIR "--fixed-mask empty.mha --output-inverse t.nii"), "t.nii");
    assert_holds(voxgraft(1, PAIR "--fixed-mask empty.mha --output-field f.png"), "f.png");
}
END_TEST

TESTS(register_command)
{
    ADD(writes_what_the_filter_gives);
    ADD(refuses_wrong_usage_and_leaves_no_file);
}
