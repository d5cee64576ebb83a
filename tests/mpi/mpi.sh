#!/bin/sh
# voxgraft-mpi and its library, against one process. A job takes long to start, so each does much.
# shellcheck source=tests/support/tap.sh
. "$(dirname "$0")/../support/tap.sh"
# shellcheck source=tests/mpi/mpirun.sh
. "$(dirname "$0")/mpirun.sh"
build=$(dirname "$VOXGRAFT")

if [ ! -x "$VOXGRAFT-mpi" ] || ! has_open_mpi; then
    echo "1..0 # SKIP needs Open MPI"
    exit
fi

make_input() {
    "$VOXGRAFT" run --device cpu draw_shepp_logan size="$1" spacing=4 \
        ! additive_gaussian_noise standard_deviation=0.1 seed=1 ! write "$2" compress="${3:-0}"
}

# same_as_alone RANKS ARGUMENTS: the same files and output, with the pipeline of the file "text".
same_as_alone() {
    ranks=$1
    shift
    mkdir -p alone "on$ranks"
    (cd alone && "$VOXGRAFT" run "$@" -f ../text >printed)
    (cd "on$ranks" && on_ranks "$ranks" "$VOXGRAFT-mpi" run --stats ../stats "$@" -f - <../text >printed)
    diff -r alone "on$ranks"
}

shares() {
    sed -n 's/.*"voxels_written": \([0-9]*\).*/\1/p' stats | xargs
}

pipelines_give_the_same_bits() {
    make_input 64,64,41 in.mha
    cat >text <<'END'
read ../in.mha name=a ! gradient_magnitude ! rescale_intensity ! write two_passes.mha ,
@a ! mean radius=2 ! subtract in1=@a name=b ! flip flip_axes=0,0,1 ! write branches.nrrd compress=1 ,
@b ! statistics
END
    same_as_alone 2 --device "$1"
    test "$(shares)" = "$((2 * 21 * 4096)) $((2 * 20 * 4096))"
    test "$(grep -c sigma on2/printed)" = 1
    limit=--device-memory peak=peak_device_bytes
    [ "$1" != cpu ] || limit=--memory peak=peak_host_bytes
    same_as_alone 3 --device "$1" --threads 1 $limit 500K
    test "$(shares)" = "$((2 * 14 * 4096)) $((2 * 14 * 4096)) $((2 * 13 * 4096))"
    sed -n "/voxels_written/s/.*\"$peak\": \([0-9]*\).*/\1/p" stats |
        awk '$1 > 0 && $1 <= 512000 { within++ } END { exit within != 3 }'
}

whole_image_filters_and_all_kinds_of_file_work() {
    make_input 20,18,11 in.mha
    make_input 9,8,2 thin.mha
    make_input 9,8,200 in.zarr 1
    cat >text <<'END'
read ../in.mha ! mean radius=1 name=a ! total_variation_denoising ! write whole.mhd ,
@a ! smoothing_recursive_gaussian sigma=6 ! permute_axes order=2,0,1 ! write lines.mha ,
@a ! binary_threshold lower_threshold=1 ! connected_component ! write slice%02d.nhdr ,
@a ! forward_difference_gradient ! multiply 9 ! bspline_transform name=bend ,
@a ! resample transform=@bend ! write bent.mha ,
read ../in.zarr ! mean radius=1 ! write store.zarr compress=1 ,
@a ! preview picture.mha , @a ! write big_endian.vtk , @a ! abs ,
read ../thin.mha name=thin ! write fewer_slices_than_ranks.npy , @thin ! normalize
END
    same_as_alone 3 --device cpu
}

a_file_can_replace_its_input() {
    make_input 16,16,9 in.mha
    "$VOXGRAFT" run --device cpu read in.mha ! flip flip_axes=0,0,1 ! write expected.mha
    on_ranks 3 "$VOXGRAFT-mpi" run --device cpu read in.mha ! flip flip_axes=0,0,1 ! write in.mha
    cmp in.mha expected.mha
}

# The phantom's largest value is about 2, and FDK's tolerance is 1e-4 of that.
fdk_agrees_with_one_rank() {
    scan=geometry=orbit:views=24
    "$VOXGRAFT" run --device cpu project_shepp_logan $scan size=32,32 spacing=12 ! write stack.mha
    "$VOXGRAFT" run --device "$1" read stack.mha ! fdk $scan size=20 spacing=12 ! write 1.mha
    for ranks in 2 3; do
        on_ranks $ranks "$VOXGRAFT-mpi" run --device "$1" \
            read stack.mha ! fdk $scan size=20 spacing=12 ! write $ranks.mha
        "$VOXGRAFT" run --device cpu read 1.mha name=a , read $ranks.mha ! compare in1=@a |
            sed 's/.*"maximum_absolute": \([^,]*\),.*/\1/' | awk '$1 <= 2e-4' | grep '^[0-9]'
    done
}

# Only the rank that reads the last slice meets the damage.
a_failure_on_one_rank_is_told_once_and_leaves_nothing() {
    make_input 64,64,6 'in%d.mha' 1
    dd if=/dev/zero of=in5.mha bs=1 seek=500 count=5000 conv=notrunc
    mkdir out
    echo earlier >out/a.mha
    status=0
    on_ranks 3 "$VOXGRAFT-mpi" run --device cpu read 'in%d.mha' name=a ! write out/a.mha , \
        @a ! write 'out/b%d.mha' 2>errors || status=$?
    cat errors
    test $status = 1
    test "$(grep -c '^voxgraft:' errors)" = 1
    grep "^voxgraft: rank 2: .*in5.mha" errors
    test "$(ls -A out) $(cat out/a.mha)" = "a.mha earlier"
}

a_failure_after_the_update_replaces_nothing() {
    make_input 16,16,6 in.mha
    mkdir out
    echo earlier | tee out/a.mhd out/p.mha >out/b0.mha
    status=0
    on_ranks 2 "$VOXGRAFT-mpi" run --device cpu --stats /dev/full read in.mha name=a \
        ! write out/a.mhd , @a ! write 'out/b%d.mha' , @a ! preview out/p.mha || status=$?
    test $status = 1
    test "$(find out -mindepth 1 | wc -l) $(sort -u out/*)" = "3 earlier"
}

wrong_usage_on_one_rank_ends_the_job() {
    status=0
    on_ranks 2 "$VOXGRAFT-mpi" run --device cpu constant size=4,4 : \
        -n 1 "$VOXGRAFT-mpi" run --colour red 2>errors || status=$?
    test $status = 2
    test "$(grep '^voxgraft:' errors | cut -d';' -f1)" = "voxgraft: run has no option --colour"
}

a_killed_rank_leaves_nothing() {
    mkdir out
    # shellcheck disable=SC2016,SC2086 # each rank's shell expands these
    timeout 200 $MPIRUN -n 2 sh -c 'echo $$ >"pid$OMPI_COMM_WORLD_RANK"; exec "$@"' sh \
        "$VOXGRAFT-mpi" run --device cpu --threads 1 --memory 1M constant size=64,64,20000 \
        ! bilateral domain_sigma=3 ! write out/a.mha &
    until [ -n "$(ls -A out)" ]; do
        kill -0 $!
        sleep 0.1
    done
    sleep 0.2
    kill -KILL "$(cat pid0)"
    if wait $!; then false; fi
    test -z "$(ls -A out)"
}

library_survives_failures_and_changes() {
    on_ranks 3 "$build/tests/mpi/library"
    test "$(ls -A)" = out.mha
}

cases_are_dealt_to_the_ranks() {
    mkdir in
    for size in 5 6 7 8 9; do make_input $size,$size,$size "in/a $size.mha"; done
    echo 'read {} name=a ! statistics , @a ! write out/{stem}.nrrd compress=1' >text
    same_as_alone 3 --device cpu --each '../in/*'
    test "$(grep -c '"case"' stats)" = 5

    echo broken >"in/a 6.mha"
    rm "on3/out/a 9.nrrd"
    cd on3
    if on_ranks 2 "$VOXGRAFT-mpi" run --device cpu --each '../in/*' --skip-done -f ../text >printed 2>errors; then false; fi
    test "$(grep -c "case '../in/a 6.mha'\|1 of 2 cases failed" errors)" = 2
    tail -n 1 ../alone/printed | diff - printed
    cmp "out/a 9.nrrd" "../alone/out/a 9.nrrd"
}

example_gives_each_rank_its_share() {
    mean=$("$VOXGRAFT" run --device cpu draw_shepp_logan size=32 spacing=8 origin=-124 \
        ! mean radius=1 ! statistics | sed 's/.*"mean": \([^,]*\),.*/\1/' | awk '{ printf "%.17g", $1 }')
    VOXGRAFT_DEVICE=cpu on_ranks 3 "$build/docs/examples/mpi_shares" | sort >out
    printf "rank %d: %d slices from z = %d, mean $mean\n" 0 11 -124 1 11 -36 2 10 52 | diff - out
}

run_test_on_devices pipelines_give_the_same_bits
run_test whole_image_filters_and_all_kinds_of_file_work
run_test a_file_can_replace_its_input
run_test_on_devices fdk_agrees_with_one_rank
run_test a_failure_on_one_rank_is_told_once_and_leaves_nothing
run_test a_failure_after_the_update_replaces_nothing
run_test wrong_usage_on_one_rank_ends_the_job
run_test a_killed_rank_leaves_nothing
run_test cases_are_dealt_to_the_ranks
run_test library_survives_failures_and_changes
run_test example_gives_each_rank_its_share
end_tests
