#!/bin/sh
# What users are told about drivers and cards that will not do, and what profilers see.
# shellcheck source=tests/support/tap.sh
. "$(dirname "$0")/../support/tap.sh"
fake=$(dirname "$VOXGRAFT")/tests/device/fake/.libs/driver.so
mkdir "$scratch/driver"
ln -s "$fake" "$scratch/driver/libcuda.so.1"
export LD_LIBRARY_PATH="$scratch/driver${LD_LIBRARY_PATH:+:$LD_LIBRARY_PATH}"

# is_refused SETTING ADVICE: `cuda` fails with the advice, and `auto` takes the CPU.
is_refused() {
    status=0
    env "$1" "$VOXGRAFT" run --device cuda draw_shepp_logan size=8 2>message || status=$?
    test $status -eq 1
    grep -E "$2" message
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

profilers_see_the_names_of_filters() {
    NVTX_INJECTION64_PATH=$fake "$VOXGRAFT" run --device cpu \
        draw_shepp_logan size=8 ! laplacian ! abs >ranges
    printf '%s\n' 'begin draw_shepp_logan' end 'begin laplacian + abs' end | diff - ranges
}

run_test no_card_is_explained
run_test an_old_driver_is_explained
run_test an_old_card_is_explained
run_test profilers_see_the_names_of_filters
end_tests
