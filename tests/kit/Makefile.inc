check_PROGRAMS += tests/kit/suite
TESTS += tests/kit/suite
tests_kit_suite_CPPFLAGS = $(TEST_CPPFLAGS)
tests_kit_suite_LDADD = $(TEST_LDADD)
tests_kit_suite_SOURCES = \
	docs/examples/plugin.c \
	tests/kit/assertions_test.c \
	tests/kit/battery_test.c \
	tests/kit/checking_test.c \
	tests/kit/faulty.c tests/kit/faulty.h

# -rpath makes Libtool build a shared object although nothing installs it.
check_LTLIBRARIES += docs/examples/plugin.la
docs_examples_plugin_la_LIBADD = libvoxgraft.la
docs_examples_plugin_la_LDFLAGS = -module -avoid-version -rpath $(abs_builddir)

TESTS += tests/kit/plugins.sh
EXTRA_DIST += tests/kit/plugins.sh
