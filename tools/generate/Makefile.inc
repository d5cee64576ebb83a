# The typed header and the filter reference come from the library that was just built.
noinst_PROGRAMS += tools/generate/generate
tools_generate_generate_SOURCES = \
	tools/describe.c tools/describe.h \
	tools/generate/generate.h \
	tools/generate/header.c \
	tools/generate/main.c \
	tools/generate/reference.c
tools_generate_generate_LDADD = libvoxgraft.la
tools_generate_generate_LDFLAGS = -no-install

BUILTIN_HEADER = lib/include/voxgraft/builtin.h
CLEANFILES += $(BUILTIN_HEADER) docs/filters.md

$(BUILTIN_HEADER): tools/generate/generate$(EXEEXT)
	$(AM_V_GEN)$(MKDIR_P) $(@D) && tools/generate/generate header > $@.new && mv $@.new $@

docs/filters.md: tools/generate/generate$(EXEEXT)
	$(AM_V_GEN)$(MKDIR_P) $(@D) && tools/generate/generate reference > $@.new && mv $@.new $@

if !CROSS_COMPILING
nodist_pkginclude_HEADERS = $(BUILTIN_HEADER)
nodist_doc_DATA = docs/filters.md
endif
