#!/bin/sh
# Keeps the cases of the program `huge` true, on a small image.
# shellcheck source=tests/support/tap.sh
. "$(dirname "$0")/../support/tap.sh"
huge=$(dirname "$VOXGRAFT")/tests/bench/huge
export VOXGRAFT_DEVICE=cpu

every_family_meets_its_definition() {
    TMPDIR=$PWD "$huge" --size 101,97,89
}

run_test every_family_meets_its_definition
end_tests
