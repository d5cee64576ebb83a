# Kernel files become strings in the library: C code includes "kernels/FAMILY/NAME.cu.h".
# KERNEL_FILES are embedded; KERNEL_INCLUDES are what they include.
EMBEDDED_KERNELS = $(KERNEL_FILES:=.h)
BUILT_SOURCES = kernels/embedded.stamp
CLEANFILES += kernels/embedded.stamp $(EMBEDDED_KERNELS)
EXTRA_DIST += $(KERNEL_FILES) $(KERNEL_INCLUDES)

# A header whose text is the same keeps its time, so that its users are not compiled again.
$(EMBEDDED_KERNELS): kernels/embedded.stamp ;
kernels/embedded.stamp: $(KERNEL_FILES) $(KERNEL_INCLUDES) $(pkginclude_HEADERS) build-aux/embed
	$(AM_V_GEN)for file in $(KERNEL_FILES); do \
		$(MKDIR_P) $${file%/*} && $(srcdir)/build-aux/embed $(srcdir)/$$file >$$file.new && \
		{ cmp -s $$file.new $$file.h && rm $$file.new || mv $$file.new $$file.h; } || exit; \
	done; touch $@
