#!/bin/sh
# Runs the OpenGL example on the first device that EGL finds: Mesa's, where there is no card.
# shellcheck source=tests/support/tap.sh
. "$(dirname "$0")/../support/tap.sh"
example=$(dirname "$VOXGRAFT")/docs/examples/opengl_triangles
# OpenGL's drivers leak. opengl_test.c looks for our own leaks.
export ASAN_OPTIONS=detect_leaks=0 MESA_SHADER_CACHE_DIR="$scratch"

if [ ! -x "$example" ]; then
    echo "1..0 # SKIP this build is without EGL"
    exit
fi
"$example" cpu >/dev/null
if [ $? -eq 77 ]; then
    echo "1..0 # SKIP EGL finds no device"
    exit
fi

# Each differing column has 128 samples that are 204 off, among 4 * 256 * 256.
triangles_are_measured_and_shown_without_allocating() {
    "$example" "$1" >out
    cat out
    transfers=2
    if [ "$1" = cpu ] || grep '^cuda and NVIDIA' out; then transfers=0; fi
    grep '^frame 1: rmse 51\.0000, 128 columns differ, ' out
    for frame in '2: rmse 44.1673, 96' '3: rmse 36.0624, 64' '4: rmse 25.5000, 32' \
        '5: rmse 0.0000, 0'; do
        grep -Fx "frame $frame columns differ, 0 allocations, $transfers transfers" out
    done
}

run_test_on_devices triangles_are_measured_and_shown_without_allocating
end_tests
