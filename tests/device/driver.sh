#!/bin/sh
# What users are told about drivers and cards that will not do, and what profilers see.
# shellcheck source=tests/support/tap.sh
. "$(dirname "$0")/../support/tap.sh"
fake=$(dirname "$VOXGRAFT")/tests/device/fake/.libs/driver.so
mkdir "$scratch/driver"
ln -s "$fake" "$scratch/driver/libcuda.so.1"
export LD_LIBRARY_PATH="$scratch/driver${LD_LIBRARY_PATH:+:$LD_LIBRARY_PATH}"

# fails SETTING ADVICE [WORD...]: a pipeline on `cuda` fails with the advice.
fails() {
    setting=$1 advice=$2 status=0
    shift 2
    env "$setting" "$VOXGRAFT" run --device cuda draw_shepp_logan size=64 "$@" 2>message || status=$?
    test $status -eq 1
    grep -E "$advice" message
}

# is_refused SETTING ADVICE: `cuda` fails with the advice, and `auto` takes the CPU.
is_refused() {
    fails "$1" "$2"
    env "$1" "$VOXGRAFT" run --device auto --explain draw_shepp_logan size=8 | grep '^cpu: draw'
}

no_card_is_explained() {
    is_refused FAKE_CARDS=0 'check that nvidia-smi lists a GPU'
}

an_old_driver_is_explained() {
    is_refused FAKE_CUDA_VERSION=11080 'update it to version 525 or later'
}

an_old_card_is_explained() {
    is_refused FAKE_ARCHITECTURE=70 'too old: use a GPU of sm_75 or later, or the cpu device'
}

a_half_updated_driver_is_explained() {
    is_refused FAKE_START_ERROR=803 'restart the machine'
}

a_card_that_others_hold_is_explained() {
    is_refused FAKE_OPEN_ERROR=2 "nvidia-smi what holds the GPU's memory"
    is_refused FAKE_OPEN_ERROR=46 'compute mode'
}

a_want_of_memory_is_blamed_on_the_right_side() {
    fails FAKE_LARGEST_BLOCK=100 "out of device memory.*nvidia-smi what holds the GPU's memory"
    fails FAKE_LOCK_ERROR=2 'the host has too little memory' ! write out.mha
}

missing_libraries_are_explained() {
    export LD_PRELOAD="$fake"
    is_refused FAKE_MISSING=libnvrtc 'libnvrtc.so.13 was not found: install the CUDA Toolkit'
    "$VOXGRAFT" run --device cpu draw_shepp_logan size=4 ! write kernel.mha
    fails FAKE_MISSING=libcufft 'need libcufft.so.*install the whole CUDA Toolkit' \
        ! fft_convolution in1=@kernel , read kernel.mha name=kernel
}

# The build's own Toolkit may have a newer one.
the_compiler_in_cuda_home_comes_first() {
    mkdir lib
    touch lib/libnvrtc.so.12
    fails CUDA_HOME="$PWD" "cannot load NVRTC .$PWD/lib/libnvrtc.so.12.*set CUDA_HOME to another"
}

a_card_newer_than_the_compiler_gets_ptx() {
    FAKE_ARCHITECTURE=990 VOXGRAFT_CACHE=cache "$VOXGRAFT" run --device cuda draw_shepp_logan size=8
    grep -a '^\.target sm_' cache/*
}

a_card_with_scattered_memory_gets_pieces() {
    FAKE_LARGEST_BLOCK=200000 "$VOXGRAFT" run --device cuda --explain \
        draw_shepp_logan size=64 ! write out.mha | grep pieces
    test "$(wc -c <out.mha)" -gt $((64 * 64 * 64 * 4))
}

# An illegal address, a fault contained by the card, and the end of an MPS client.
a_fault_ends_streaming_and_leaves_no_file() {
    for error in 700 226 810; do
        fails FAKE_WAIT_ERROR=$error 'cannot use the GPU again' ! write out.mha --device-memory 200K
        test "$(ls -A)" = message
    done
}

profilers_see_the_names_of_filters() {
    NVTX_INJECTION64_PATH=$fake "$VOXGRAFT" run --device cpu \
        draw_shepp_logan size=8 ! laplacian ! abs >ranges
    printf '%s\n' 'begin draw_shepp_logan' end 'begin laplacian + abs' end | diff - ranges
}

run_test no_card_is_explained
run_test an_old_driver_is_explained
run_test an_old_card_is_explained
run_test a_half_updated_driver_is_explained
run_test a_card_that_others_hold_is_explained
run_test a_want_of_memory_is_blamed_on_the_right_side
if ldd "$fake" | grep -q 'lib[at]san'; then
    skip_test missing_libraries_are_explained "a sanitizer must be loaded first"
else
    run_test missing_libraries_are_explained
fi
run_test the_compiler_in_cuda_home_comes_first
run_test a_card_newer_than_the_compiler_gets_ptx
run_test a_card_with_scattered_memory_gets_pieces
run_test a_fault_ends_streaming_and_leaves_no_file
run_test profilers_see_the_names_of_filters
end_tests
