#!/bin/sh
# Opens what users of earlier releases have stored.
# shellcheck source=tests/support/tap.sh
. "$(dirname "$0")/../support/tap.sh"
stored=$(cd "$(dirname "$0")/stored" && pwd)
export VOXGRAFT_DEVICE=cpu

pipeline_of_0_1_runs() {
    "$VOXGRAFT" run -f "$stored/pipeline-0.1.txt"
    test "$(tail -c 8 'the result.mha' | od -An -tu1 | xargs)" = '18 16 14 12 18 16 14 12'
}

expressions_of_0_1_hold() {
    "$VOXGRAFT" run -f "$stored/expressions-0.1.txt" | grep -F '"minimum": 12, "maximum": 12}'
}

geometry_of_0_1_is_its_orbit() {
    orbit=orbit:views=3,first_angle=10,arc=210,sid=600,sdd=1100,proj_iso_x=4,proj_iso_y=-5
    orbit=$orbit,source_x=6,source_y=-7,in_angle=8,out_angle=9,rad_cyl=1000
    project='project_shepp_logan size=9,7,3 spacing=40,40,1'
    # shellcheck disable=SC2086 # a list of words
    "$VOXGRAFT" run $project geometry=$orbit name=wanted , \
        $project geometry="$stored/geometry-0.1.xml" ! compare in1=@wanted , \
        @wanted ! minimum_maximum >found
    grep -F '"maximum_absolute": 0,' found
    grep -E '"maximum": [1-9]' found
}

# Usage: holds_the_ramp FILE [FILTER...]. compare also checks the grid, which some formats lack.
holds_the_ramp() {
    file=$1 && shift
    "$VOXGRAFT" run constant size=3,2,2 spacing=0.5,2,4 origin=-1,8,3 \
        ! expression 'index[0] + 10 * index[1] + 100 * index[2]' output_pixel_type=u16 name=wanted , \
        read "$stored/images-0.1/$file" "$@" ! compare in1=@wanted | grep -F '"maximum_absolute": 0,'
}

is_built_with() {
    grep -q "^#define HAVE_$1 1" "$(dirname "$VOXGRAFT")/config.h"
}

images_of_0_1_open() {
    for file in a.mha b.mhd c.nrrd d.nhdr g.vtk k.mha; do
        holds_the_ramp $file
    done
    holds_the_ramp i.npy ! change_information output_spacing=0.5,2,4 output_origin=-1,8,3
}

nifti_tiff_and_png_of_0_1_open() {
    holds_the_ramp e.nii
    holds_the_ramp f.nii.gz
    holds_the_ramp h.tif ! change_information output_origin=-1,8,3
    holds_the_ramp j%d.png ! change_information output_spacing=0.5,2,4 output_origin=-1,8,3
}

run_test images_of_0_1_open
if is_built_with NIFTI && is_built_with TIFF && is_built_with PNG; then
    run_test nifti_tiff_and_png_of_0_1_open
else
    skip_test nifti_tiff_and_png_of_0_1_open "built without one of their libraries"
fi
run_test pipeline_of_0_1_runs
run_test expressions_of_0_1_hold
if is_built_with EXPAT; then
    run_test geometry_of_0_1_is_its_orbit
else
    skip_test geometry_of_0_1_is_its_orbit "built without expat"
fi
end_tests
