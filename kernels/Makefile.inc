# Kernel files become strings in the library: C code includes "kernels/NAME.cu.h".
# KERNEL_FILES are embedded; KERNEL_INCLUDES are what they include.
KERNEL_FILES += \
	kernels/bilateral.cu \
	kernels/bin_counts.cu \
	kernels/bins.cu \
	kernels/block_reduction.cu \
	kernels/call_checks.cuh \
	kernels/canny.cu \
	kernels/compare.cu \
	kernels/connectivity.cu \
	kernels/convolution.cu \
	kernels/convolution_sum.cu \
	kernels/crop.cu \
	kernels/dialect_cuda.cuh \
	kernels/dialect_sim.cuh \
	kernels/dialect_sim_texture.cuh \
	kernels/diffusion.cu \
	kernels/diffusion_decay.cu \
	kernels/dilation_lines.cu \
	kernels/dilation_passes.cu \
	kernels/distance.cu \
	kernels/field_of_view.cu \
	kernels/finite_range.cu \
	kernels/joseph.cu \
	kernels/label_overlay.cu \
	kernels/label_statistics.cu \
	kernels/median_tiles.cu \
	kernels/mirror_decay.cu \
	kernels/noise.cu \
	kernels/padded.cu \
	kernels/picture.cu \
	kernels/pointwise.cu \
	kernels/prelude.cuh \
	kernels/project_shepp_logan.cu \
	kernels/ramp_lines.cu \
	kernels/rank_network.cu \
	kernels/raw_to_attenuation.cu \
	kernels/recursive.cu \
	kernels/relabel.cu \
	kernels/relabel_sort.cu \
	kernels/resampling.cu \
	kernels/sampler.cuh \
	kernels/sart.cu \
	kernels/separable_axis.cu \
	kernels/separable_tile.cu \
	kernels/shepp_logan.cu \
	kernels/spline_prefilter.cu \
	kernels/statistics.cu \
	kernels/stencil.cu \
	kernels/strided_copy.cu \
	kernels/total_variation.cu \
	kernels/view_weights.cu \
	kernels/voxel_driven.cu

KERNEL_INCLUDES += \
	kernels/bilateral.h \
	kernels/bins.h \
	kernels/block_reduction.h \
	kernels/block_scan.cuh \
	kernels/block_sum.cuh \
	kernels/canny.h \
	kernels/compare.h \
	kernels/convolution.h \
	kernels/dialect_sim_bits.cuh \
	kernels/dialect_sim_math.cuh \
	kernels/dialect_sim_state.cuh \
	kernels/dialect_sim_threads.cuh \
	kernels/diffusion.h \
	kernels/diffusion_step.h \
	kernels/dilation_lines.h \
	kernels/dilation_pass.h \
	kernels/distance.h \
	kernels/field_of_view.h \
	kernels/finish.h \
	kernels/finite_range.h \
	kernels/joseph.h \
	kernels/label_overlay.h \
	kernels/label_statistics.h \
	kernels/median_tile.h \
	kernels/mirror_decay.h \
	kernels/noise.h \
	kernels/operations.h \
	kernels/padded.h \
	kernels/project_shepp_logan.h \
	kernels/ramp_lines.h \
	kernels/rank_keys.cuh \
	kernels/rank_window.h \
	kernels/raw_to_attenuation.h \
	kernels/ray.h \
	kernels/recursive.h \
	kernels/reduction.cuh \
	kernels/relabel.h \
	kernels/resampling.h \
	kernels/resampling_plan.h \
	kernels/row_copy.cuh kernels/row_copy.h \
	kernels/run_forest.h \
	kernels/run_graph.h \
	kernels/run_links.h \
	kernels/sart.h \
	kernels/separable_pass.h \
	kernels/shepp_logan.h \
	kernels/statistics.h \
	kernels/stencil_grid.h \
	kernels/store_runs.cuh \
	kernels/stretches.cuh kernels/stretches.h \
	kernels/strided_copy.h \
	kernels/total_variation.h \
	kernels/view_weights.h \
	kernels/voxel_driven.h \
	kernels/warp_store.cuh \
	kernels/window.h \
	lib/include/voxgraft/sampler.h

EMBEDDED_KERNELS = $(KERNEL_FILES:=.h)
BUILT_SOURCES = $(EMBEDDED_KERNELS)
CLEANFILES += $(EMBEDDED_KERNELS)
EXTRA_DIST += $(KERNEL_FILES) $(KERNEL_INCLUDES)

$(EMBEDDED_KERNELS): $(KERNEL_FILES) $(KERNEL_INCLUDES) build-aux/embed
	$(AM_V_GEN)$(MKDIR_P) $(@D) && file=$@ && \
	$(srcdir)/build-aux/embed $(srcdir)/$${file%.h} > $@.new && \
	{ cmp -s $@.new $@ && rm $@.new || mv $@.new $@; }
