#!/bin/sh
# Builds the two ports against an installed Voxgraft, as docs/porting.md says. `make installcheck`
# gives it the places.
# shellcheck source=tests/support/tap.sh
. "$(dirname "$0")/../support/tap.sh"
examples=$(cd "$(dirname "$0")/../../docs/examples" && pwd)
export LD_LIBRARY_PATH="$LIBDIR${LD_LIBRARY_PATH:+:$LD_LIBRARY_PATH}"
export VOXGRAFT_CHECK=1 VOXGRAFT_CACHE="$scratch/cache"
voxgraft=$BINDIR/voxgraft

# agrees_with_cpu DEVICE PLUGIN TOLERANCE WORDS...: the words continue a chain after `head`.
agrees_with_cpu() {
    device=$1 plugin=$2 tolerance=$3
    shift 3
    if "$voxgraft" devices | grep "^$device  *not available"; then
        "$voxgraft" list --plugin "$plugin" | grep -w "$1"
        return
    fi
    for place in cpu "$device"; do
        "$voxgraft" run --device "$place" --plugin "$plugin" --stats stats.json \
            draw_shepp_logan size=16 spacing=16 name=head ! compose in1=@head in2=@head name=field , \
            @head ! "$@" ! write "$place.mha"
    done
    grep "\"$1\", \"device\": \"$device\"" stats.json
    "$voxgraft" run read cpu.mha name=a , read "$device.mha" ! compare in1=@a |
        sed 's/.*"maximum_absolute": \([^,]*\),.*/\1/' >difference
    awk -v most="$tolerance" '{ fits = $1 <= most } END { exit !fits }' difference
}

warps_agree_with_cpu() {
    agrees_with_cpu sim "$1/warp_sim.so" 0.02 texture_warp in1=@field
    [ "$NVCC" = no ] || agrees_with_cpu cuda "$1/warp_cuda.so" 0.02 texture_warp in1=@field
}

laplacian_builds_by_one_command() {
    # shellcheck disable=SC2046,SC2086 # these are lists of words
    $COMPILER -shared -fPIC -o laplacian.so "$examples/laplacian.c" \
        $($PKG_CONFIG --cflags --libs voxgraft)
    agrees_with_cpu sim ./laplacian.so 0 ported_laplacian
}

warp_builds_with_autotools() {
    cp "$examples"/texture_warp/* .
    autoreconf --install
    ./configure --quiet NVCCFLAGS=-arch=sm_75 CXXFLAGS=-O0
    make
    warps_agree_with_cpu .libs
}

warp_builds_with_cmake() {
    [ "$NVCC" = no ] || export CUDACXX="$NVCC"
    cmake -S "$examples/texture_warp" -B . -DVoxgraft_DIR="$LIBDIR/cmake/Voxgraft"
    cmake --build .
    warps_agree_with_cpu .
}

# run_test_with PROGRAM FUNCTION
run_test_with() {
    if command -v "$1" >/dev/null; then
        run_test "$2"
    else
        tests_reported=$((tests_reported + 1))
        echo "ok $tests_reported - $2 # SKIP $1 is not installed"
    fi
}

run_test laplacian_builds_by_one_command
run_test_with autoreconf warp_builds_with_autotools
run_test_with cmake warp_builds_with_cmake
end_tests
