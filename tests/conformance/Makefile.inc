check_PROGRAMS += tests/conformance/suite
tests_conformance_suite_CPPFLAGS = $(TEST_CPPFLAGS)
tests_conformance_suite_LDADD = $(TEST_LDADD)
tests_conformance_suite_SOURCES = tests/conformance/conformance_test.c

# Two halves, for `make -j`.
TESTS += tests/conformance/even.sh tests/conformance/odd.sh
EXTRA_DIST += tests/conformance/even.sh tests/conformance/odd.sh
