#!/bin/sh
# Keeps the benchmark's pipelines valid. Their times are not looked at.
# shellcheck source=tests/support/tap.sh
. "$(dirname "$0")/../support/tap.sh"
cases=$(cd "$(dirname "$0")" && pwd)/cases.txt

every_case_runs_on_a_small_image() {
    "$(dirname "$VOXGRAFT")/tests/bench/bench" "$cases" --device cpu --size 12,11,10 >table
    sed -n '/^ct_/d; s/^\([a-z][a-z0-9_]*\) *|.*/\1/p' "$cases" >wanted
    sed '1,/^copy /d; s/ .*//' table | diff wanted -
}

run_test every_case_runs_on_a_small_image
end_tests
