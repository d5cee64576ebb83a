#!/bin/sh
# Sourced by tests that start ranks. They stay on this machine, and may outnumber its cores.

# Open MPI never frees some of its memory.
export ASAN_OPTIONS="${ASAN_OPTIONS:+$ASAN_OPTIONS:}detect_leaks=0"
MPIRUN='mpirun --allow-run-as-root --oversubscribe --mca btl self,vader --mca oob_tcp_if_include lo'

has_open_mpi() {
    mpirun --version 2>/dev/null | grep -q 'Open MPI'
}

# on_ranks COUNT PROGRAM...
on_ranks() {
    # shellcheck disable=SC2086 # it is a list of words
    timeout 200 $MPIRUN --mca odls_base_sigkill_timeout 0 -n "$@"
}
