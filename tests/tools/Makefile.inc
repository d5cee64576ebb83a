check_PROGRAMS += tests/tools/suite
TESTS += tests/tools/suite
tests_tools_suite_CPPFLAGS = $(TEST_CPPFLAGS)
tests_tools_suite_LDADD = $(TEST_LDADD)
tests_tools_suite_SOURCES = \
	tests/tools/commands_test.c \
	tests/tools/cone_beam_test.c \
	tests/tools/each_test.c \
	tests/tools/program.c tests/tools/program.h \
	tests/tools/register_test.c \
	tests/tools/run_test.c

check_PROGRAMS += tests/tools/generate/suite
TESTS += tests/tools/generate/suite
tests_tools_generate_suite_CPPFLAGS = $(TEST_CPPFLAGS) -Ilib/include \
	-DFILTER_REFERENCE='"$(abs_builddir)/docs/filters.md"'
tests_tools_generate_suite_LDADD = $(TEST_LDADD)
tests_tools_generate_suite_SOURCES = tests/tools/generate/builtin_test.c
$(tests_tools_generate_suite_OBJECTS): $(BUILTIN_HEADER) docs/filters.md
