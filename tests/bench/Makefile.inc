# `make bench BENCH="--device cpu gaussian"` passes options and words on.
noinst_PROGRAMS += tests/bench/bench
tests_bench_bench_SOURCES = tests/bench/bench.c tests/bench/timing.h
tests_bench_bench_LDADD = libvoxgraft.la
EXTRA_DIST += tests/bench/cases.txt

bench: all
	tests/bench/bench $(srcdir)/tests/bench/cases.txt $(BENCH)

.PHONY: bench

noinst_PROGRAMS += tests/bench/latency
tests_bench_latency_SOURCES = tests/bench/latency.c tests/bench/timing.h
tests_bench_latency_LDADD = libvoxgraft.la
