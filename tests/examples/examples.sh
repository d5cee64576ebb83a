#!/bin/sh
# Runs the programs of docs/examples and of the README.
# shellcheck source=tests/support/tap.sh
. "$(dirname "$0")/../support/tap.sh"
examples=$(dirname "$VOXGRAFT")/docs/examples
docs=$(cd "$(dirname "$0")/../../docs" && pwd)

demo_allocates_only_in_its_first_update() {
    "$examples/demo" "$1" 32 >out
    cat out
    grep "^Running on $1" out
    awk '$1 == "first" && $3 + $4 > 0' out | grep .
    awk '$1 == "second" && $3 + $4 + $5 == 0' out | grep .
    [ "$1" = cpu ] || awk '$1 == "second" && $6 == 1 && $7 > 0' out | grep .
    test -s "$(sed -n 's/^Saved a slice as //p' out)"
}

# The square covers a sixteenth of the frame, so the rmse is a quarter of its 400 levels a frame.
acquisition_loop_follows_the_frames_without_allocating() {
    "$examples/acquisition_loop" "$1" >out
    cat out
    grep '^frame 1: rmse 100, brightness 50, ' out
    for frame in 2 3 4 5; do
        grep -x "frame $frame: rmse $((100 * frame)), brightness $((50 * frame)), 0 allocations" out
    done
}

story_gradient_equals_the_built_in_filter() {
    "$examples/story_gradient" "$1" >out
    cat out
    grep "^$1: axis_differences" out
    grep -x 'The largest difference is 0\.' out
}

readme_program_writes_a_gradient() {
    VOXGRAFT_DEVICE=$1 "$examples/readme"
    "$VOXGRAFT" info --json gradient.mha >out
    cat out
    grep '"type": "f32", "components": 3, "dimension": 3' out
    grep '"minimum": -0\.[0-9]*, "maximum": 0\.[0-9]*' out
}

cone_beam_page_reconstructs_the_phantom() {
    PATH=$(dirname "$VOXGRAFT"):$PATH
    awk 'inside && /^```/ { exit } inside; /^```sh$/ { inside = 1 }' "$docs/cone-beam.md" | sh -e
    test -s volume.png
    # The middle of the brain has the density 1.02.
    voxgraft run read volume.mha ! region_of_interest index=60,70,50 size=8 ! statistics >out
    grep -E '"mean": 1\.0(1[5-9]|2[0-4])' out
}

man_page_has_every_command_option_and_filter() {
    sed 's/\\-/-/g' "$(dirname "$VOXGRAFT")/docs/voxgraft.1" >page
    grep -x '.B -p, --path FOLDER' page
    for command in $("$VOXGRAFT" help | sed -n '/^Examples/q; s/^  \([a-z][^ ]*\) .*/\1/p'); do
        awk -v name="$command" '/^\.S[SH] / { is_in = $3 == name } is_in' page >section
        test -s section
        for option in $("$VOXGRAFT" help "$command" | sed -n 's/^  \(-[^ ]*\) .*/\1/p'); do
            grep -E "^\.B $option( |\$)" section
        done
    done
    "$VOXGRAFT" list | awk '{ print ".B " $1 }' >filters
    test -z "$(grep -vxFf page filters)"
}

run_test man_page_has_every_command_option_and_filter
run_test_on_devices demo_allocates_only_in_its_first_update
run_test_on_devices acquisition_loop_follows_the_frames_without_allocating
run_test_on_devices story_gradient_equals_the_built_in_filter
run_test_on_devices readme_program_writes_a_gradient
if [ "$(grep -cE '^#define HAVE_(EXPAT|PNG) 1' "$(dirname "$VOXGRAFT")/config.h")" = 2 ]; then
    run_test cone_beam_page_reconstructs_the_phantom
else
    skip_test cone_beam_page_reconstructs_the_phantom "built without expat or libpng"
fi
end_tests
