# What docs/compatibility.md promises.
check_PROGRAMS += tests/api/filters
tests_api_filters_LDADD = libvoxgraft.la
tests_api_filters_LDFLAGS = -no-install

TESTS += tests/api/surface_test.py tests/api/stored.sh
AM_TESTS_ENVIRONMENT += export API_CC='$(CC)';
EXTRA_DIST += tests/api/surface.py tests/api/surface.txt tests/api/surface_test.py \
	tests/api/stored.sh tests/api/stored

record-api: all
	$(MAKE) $(AM_MAKEFLAGS) tests/api/filters$(EXEEXT)
	$(AM_TESTS_ENVIRONMENT) python3 $(srcdir)/tests/api/surface_test.py --record
