# `make bench BENCH="--device cpu gaussian"` passes options and words on.
BENCH_RUNS = tests/bench/runs.c tests/bench/runs.h tests/bench/timing.h
noinst_PROGRAMS += tests/bench/bench tests/bench/shapes
tests_bench_bench_SOURCES = tests/bench/bench.c tests/bench/bodies.c tests/bench/bodies.h $(BENCH_RUNS)
tests_bench_bench_LDADD = tests/algorithms/libtoys.la libvoxgraft.la
noinst_LTLIBRARIES += tests/algorithms/libtoys.la
tests_algorithms_libtoys_la_SOURCES = tests/algorithms/toys.c tests/algorithms/toys.h
tests_bench_shapes_SOURCES = tests/bench/shapes.c $(BENCH_RUNS)
tests_bench_shapes_LDADD = libvoxgraft.la
EXTRA_DIST += tests/bench/algorithms.txt tests/bench/cases.txt tests/bench/shapes.txt

bench: all
	tests/bench/bench $(srcdir)/tests/bench/cases.txt $(BENCH)

noinst_PROGRAMS += tests/bench/every_filter
tests_bench_every_filter_SOURCES = tests/bench/every_filter.c $(BENCH_RUNS)
tests_bench_every_filter_LDADD = lib/check/libkit.la libvoxgraft.la -lm
bench-every: all
	tests/bench/every_filter $(BENCH)

EXTRA_DIST += tests/bench/every_twin.py
bench-every-simpleitk: all
	PATH="$(abs_builddir)/venv/bin:$$PATH" python3 $(srcdir)/tests/bench/every_twin.py \
		tests/bench/every_filter $(BENCH)

EXTRA_DIST += tests/bench/beside_simpleitk.py
bench-simpleitk: all
	python3 $(srcdir)/tests/bench/beside_simpleitk.py tests/bench/bench \
		$(srcdir)/tests/bench/cases.txt $(BENCH)

EXTRA_DIST += tests/bench/jobs.py
bench-jobs: all
	python3 $(srcdir)/tests/bench/jobs.py ./voxgraft $(BENCH)

bench-algorithms: all
	tests/bench/bench $(srcdir)/tests/bench/algorithms.txt --size 256,256,256 $(BENCH)

EXTRA_DIST += tests/bench/floods.txt
bench-floods: all
	tests/bench/bench $(srcdir)/tests/bench/floods.txt --size 256,256,256 $(BENCH)

EXTRA_DIST += tests/bench/labels.txt
.PHONY: bench-labels
bench-labels: all
	tests/bench/bench $(srcdir)/tests/bench/labels.txt --size 256,256,256 $(BENCH)

bench-shapes: all
	tests/bench/shapes $(srcdir)/tests/bench/shapes.txt $(BENCH)

if HAVE_NPP
EXTRA_PROGRAMS += tests/bench/npp
CLEANFILES += tests/bench/npp
tests_bench_npp_SOURCES = tests/bench/npp.c $(BENCH_RUNS)
tests_bench_npp_CFLAGS = $(AM_CFLAGS) $(CUDA_CPPFLAGS) -idirafter $(NPP_HOME)/include
tests_bench_npp_LDFLAGS = -L$(NPP_HOME)/lib -L$(NPP_HOME)/lib64 -L$(CUDA_TOOLKIT)/lib64 \
	-R$(NPP_HOME)/lib -R$(NPP_HOME)/lib64 -R$(CUDA_TOOLKIT)/lib64
tests_bench_npp_LDADD = libvoxgraft.la -lnppidei -lnppif -lnppig -lnppim -lnppist -lnppitc -lnppc \
	-lcudart

bench-npp: tests/bench/npp
	tests/bench/npp $(BENCH)
endif

TESTS += tests/bench/chart.sh
EXTRA_DIST += tests/bench/draw_chart.py tests/bench/chart.sh
chart:
	python3 $(srcdir)/tests/bench/draw_chart.py $(srcdir)/docs/performance.md > chart.new
	mv chart.new $(srcdir)/docs/performance.svg

.PHONY: bench-every bench-every-simpleitk
.PHONY: chart bench bench-algorithms bench-floods bench-jobs bench-simpleitk bench-shapes bench-npp

noinst_PROGRAMS += tests/bench/latency
tests_bench_latency_SOURCES = tests/bench/latency.c tests/bench/timing.h
tests_bench_latency_LDADD = libvoxgraft.la

noinst_PROGRAMS += tests/bench/huge
tests_bench_huge_SOURCES = tests/bench/huge.c tests/bench/huge.h tests/bench/huge_cases.c \
	$(BENCH_RUNS)
tests_bench_huge_LDADD = libvoxgraft.la -lm
TESTS += tests/bench/huge.sh tests/bench/cases.sh
EXTRA_DIST += tests/bench/huge.sh tests/bench/cases.sh

noinst_PROGRAMS += tests/bench/streaming
tests_bench_streaming_SOURCES = tests/bench/streaming.c tests/bench/timing.h
tests_bench_streaming_LDADD = libvoxgraft.la

EXTRA_DIST += tests/bench/level_sets.txt
bench-level-sets: all
	tests/bench/bench $(srcdir)/tests/bench/level_sets.txt --size 256,256,256 $(BENCH)
