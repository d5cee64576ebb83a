#!/bin/sh
# Builds itk_test.cpp against the installed ITK, without optimising, and runs its tests.
# shellcheck source=tests/support/tap.sh
. "$(dirname "$0")/../support/tap.sh"
here=$(cd "$(dirname "$0")" && pwd)
library=$(dirname "$VOXGRAFT")/.libs
program=$scratch/itk_test

if [ -z "${ITK_COMPILER:-}" ]; then
    echo "1..0 # SKIP this build is without ITK"
    exit
fi

header_compiles_with_itk() {
    # shellcheck disable=SC2086 # these are lists of words
    $ITK_COMPILER -O0 -I"$here/../../lib/include" -o "$program" "$here/itk_test.cpp" \
        -L"$library" -Wl,-rpath,"$library" -lvoxgraft $ITK_LIBS
}

geometry_and_voxels_go_both_ways() { "$program" geometry_and_voxels_go_both_ways; }
each_side_keeps_the_other_alive() { "$program" each_side_keeps_the_other_alive; }
errors_throw() { "$program" errors_throw; }
writes_in_itk_are_not_lost() { "$program" writes_in_itk_are_not_lost "$1"; }

# The variance is one voxel squared, for which ITK's kernel has 0.4668 in its middle.
example_finds_the_smoothed_peak() {
    "$program" example "$1" >out
    cat out
    grep -x 'The peak of 101\.7[0-9]* is at \[105, 106, 104\]' out
}

run_test header_compiles_with_itk
run_test geometry_and_voxels_go_both_ways
run_test each_side_keeps_the_other_alive
run_test errors_throw
run_test_on_devices writes_in_itk_are_not_lost
run_test_on_devices example_finds_the_smoothed_peak
end_tests
