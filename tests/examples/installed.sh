#!/bin/sh
# Uses an installed Voxgraft as the README says. `make installcheck` gives it the places.
# shellcheck source=tests/support/tap.sh
. "$(dirname "$0")/../support/tap.sh"
# shellcheck source=tests/mpi/mpirun.sh
. "$(dirname "$0")/../mpi/mpirun.sh"
tests=$(cd "$(dirname "$0")/.." && pwd)
export LD_LIBRARY_PATH="$LIBDIR${LD_LIBRARY_PATH:+:$LD_LIBRARY_PATH}" VOXGRAFT_DEVICE=cpu

compile() {
    # shellcheck disable=SC2046,SC2086 # these are lists of words
    $COMPILER "$@" $($PKG_CONFIG --cflags --libs voxgraft)
}

readme_program_builds_with_pkg_config() {
    compile -o example "$README_PROGRAM"
    ./example
    "$BINDIR/voxgraft" info --json gradient.mha | grep '"components": 3'
}

the_manual_is_installed() {
    grep '^.SS voxgraft run' "$MANDIR/man1/voxgraft.1"
    test -s "$DOCDIR/README.md"
    test -s "$DOCDIR/NEWS.md"
    test -s "$DOCDIR/docs/concepts.md"
}

each_header_stands_alone() {
    for header in "$($PKG_CONFIG --variable=includedir voxgraft)"/voxgraft/*.h; do
        [ "$(basename "$header")" != mpi.h ] || continue # it has flags of its own
        ! grep -q "^/\* A part of <" "$header" || continue
        echo "#include <voxgraft/$(basename "$header")>" >alone.c
        compile -c alone.c
    done
}

library_exports_only_its_own_names() {
    nm -D --defined-only "$LIBDIR/libvoxgraft.so" >names
    grep -w vxg_update names
    test -z "$(awk '$3 !~ /^((_ZGV[a-zA-Z0-9]*_)?vxg_|VOXGRAFT_[0-9]|_[^Z])/' names)"
}

mpi_example_builds_with_pkg_config() {
    # shellcheck disable=SC2046,SC2086 # these are lists of words
    $COMPILER -o example "$tests/../docs/examples/mpi_shares.c" \
        $($PKG_CONFIG --cflags --libs voxgraft-mpi)
    on_ranks 2 ./example | grep '^rank 1: 16 slices'
    test "$(ldd "$LIBDIR/libvoxgraft.so" | grep -c libmpi)" = 0
}

new_filter_passes_its_tests_and_runs_as_a_plugin() {
    "$BINDIR/voxgraft" new-filter crisp
    cd crisp
    autoreconf --install
    ./configure --quiet CFLAGS='-O1 -Wextra -Werror'
    VERBOSE=1 make check
    grep -x ':test-result: PASS' test-cpu.trs
    "$BINDIR/voxgraft" devices | grep '^sim  *not available' ||
        grep -x ':test-result: PASS' test-sim.trs
    "$BINDIR/voxgraft" run draw_shepp_logan size=8 ! write a.mha
    "$BINDIR/voxgraft" run --plugin crisp.so --explain \
        read a.mha ! shift_scale 1 ! crisp ! cast f64 | grep 'shift_scale + crisp + cast'
}

run_test readme_program_builds_with_pkg_config
run_test the_manual_is_installed
run_test each_header_stands_alone
run_test library_exports_only_its_own_names
if $PKG_CONFIG --exists voxgraft-mpi && has_open_mpi; then
    run_test mpi_example_builds_with_pkg_config
else
    skip_test mpi_example_builds_with_pkg_config "needs Open MPI"
fi
run_test new_filter_passes_its_tests_and_runs_as_a_plugin
end_tests
