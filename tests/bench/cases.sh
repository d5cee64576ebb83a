#!/bin/sh
# Keeps the benchmark's pipelines valid. Their times are not looked at.
# shellcheck source=tests/support/tap.sh
. "$(dirname "$0")/../support/tap.sh"
folder=$(cd "$(dirname "$0")" && pwd)

run_cases() {
    cases=$folder/$1
    "$(dirname "$VOXGRAFT")/tests/bench/bench" "$cases" --device cpu --size 12,11,10 >table
    sed -n '/^ct_/d; s/^\([a-z][a-z0-9_]*\) *|.*/\1/p' "$cases" >wanted
    sed '1,/^copy /d; s/ .*//' table | diff wanted -
}

every_case_runs_on_a_small_image() {
    run_cases cases.txt
    run_cases algorithms.txt
    run_cases floods.txt
    run_cases labels.txt
}

every_filter_is_timed() {
    "$(dirname "$VOXGRAFT")/tests/bench/every_filter" --device cpu --side 16 >table
    "$VOXGRAFT" list | sed 's/ .*//' >wanted
    sed '1,/^plain_copy /d; s/ .*//' table | diff wanted -
}

run_test every_filter_is_timed
run_test every_case_runs_on_a_small_image
end_tests
