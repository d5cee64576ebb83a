# After `configure CC=clang --enable-fuzzers`:
#     make fuzz FUZZERS="image pipeline" FUZZ_OPTIONS=-max_total_time=600
FUZZERS = image pipeline expression transform geometry deflate
FUZZ_OPTIONS = -seed=1 -runs=5000 -max_total_time=10
EXTRA_DIST += tests/fuzz/run

# One archive, since the engine and the list of filters need each other.
EXTRA_LTLIBRARIES = tests/fuzz/libwhole.la
tests_fuzz_libwhole_la_SOURCES =
tests_fuzz_libwhole_la_LIBADD = $(LIBRARY_PARTS)

EXTRA_PROGRAMS += tests/fuzz/fuzz
tests_fuzz_fuzz_CPPFLAGS = $(TEST_CPPFLAGS) $(FORMAT_CFLAGS)
tests_fuzz_fuzz_LDFLAGS = -fsanitize=fuzzer
tests_fuzz_fuzz_LDADD = tests/fuzz/libwhole.la
tests_fuzz_fuzz_SOURCES = \
	lib/io/dicom/rle.c lib/io/dicom/siemens.c \
	tests/fuzz/deflate.c \
	tests/fuzz/expression.c \
	tests/fuzz/fuzz.c tests/fuzz/fuzz.h \
	tests/fuzz/geometry.c \
	tests/fuzz/image.c \
	tests/fuzz/pipeline.c \
	tests/fuzz/transform.c

fuzz: $(BUILT_SOURCES)
	$(MAKE) $(AM_MAKEFLAGS) tests/fuzz/fuzz
	$(srcdir)/tests/fuzz/run $(abs_builddir)/tests/fuzz/fuzz fuzzing "$(FUZZ_OPTIONS)" $(FUZZERS)

.PHONY: fuzz
