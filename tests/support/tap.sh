#!/bin/sh
# Sourced by tests in shell, which it makes report in TAP. A test is a function that runs under
# `set -e`, in an empty folder of its own.

scratch=$(mktemp -d "${TMPDIR:-/tmp}/voxgraft-test-XXXXXX")
trap 'rm -rf "$scratch"' EXIT
tests_reported=0
tests_failed=0
unset MAKEFLAGS MFLAGS # a project that a test builds must not inherit our make's variables

# run_test FUNCTION [DEVICE]
run_test() {
    tests_reported=$((tests_reported + 1))
    mkdir "$scratch/$tests_reported"
    (
        set -ex
        cd "$scratch/$tests_reported"
        "$@"
    ) >"$scratch/log" 2>&1
    # shellcheck disable=SC2181 # inside an `if`, the test's `set -e` would be ignored
    if [ $? -eq 0 ]; then
        echo "ok $tests_reported - $1${2:+ on $2}"
    else
        echo "not ok $tests_reported - $1${2:+ on $2}"
        sed 's/^/# /' "$scratch/log"
        tests_failed=$((tests_failed + 1))
    fi
}

# skip_test TITLE REASON
skip_test() {
    tests_reported=$((tests_reported + 1))
    echo "ok $tests_reported - $1 # SKIP $2"
}

# Runs a test once for each device, which is its argument. One that is missing here is a skip.
run_test_on_devices() {
    [ -f "$scratch/devices" ] || "$VOXGRAFT" devices >"$scratch/devices" || exit 1
    for device in ${VOXGRAFT_TEST_DEVICES:-cpu sim cuda}; do
        if grep -q "^$device  *not available" "$scratch/devices"; then
            skip_test "$1 on $device" "no such device here"
        else
            run_test "$1" "$device"
        fi
    done
}

end_tests() {
    echo "1..$tests_reported"
    [ "$tests_failed" -eq 0 ]
}
