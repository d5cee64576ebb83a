# Kernel files become strings in the library: C code includes "kernels/NAME.cu.h".
# KERNEL_FILES are embedded; KERNEL_INCLUDES are what they include.
KERNEL_FILES += kernels/dialect_cuda.cuh kernels/dialect_sim.cuh
KERNEL_INCLUDES += kernels/dialect_sim_bits.cuh kernels/dialect_sim_math.cuh \
	kernels/dialect_sim_state.cuh kernels/dialect_sim_threads.cuh

KERNEL_FILES += kernels/call_checks.cuh kernels/dialect_sim_texture.cuh kernels/sampler.cuh
KERNEL_INCLUDES += lib/include/voxgraft/sampler.h

KERNEL_FILES += kernels/prelude.cuh kernels/crop.cu kernels/pointwise.cu kernels/stencil.cu
KERNEL_INCLUDES += kernels/operations.h kernels/stencil_grid.h kernels/warp_store.cuh

KERNEL_FILES += kernels/compare.cu kernels/statistics.cu
KERNEL_INCLUDES += kernels/compare.h kernels/reduction.cuh kernels/statistics.h
KERNEL_INCLUDES += kernels/stretches.cuh kernels/stretches.h
KERNEL_FILES += kernels/bin_counts.cu kernels/bins.cu kernels/finite_range.cu
KERNEL_INCLUDES += kernels/bins.h kernels/finite_range.h
KERNEL_FILES += kernels/label_statistics.cu
KERNEL_INCLUDES += kernels/label_statistics.h

KERNEL_FILES += kernels/joseph.cu kernels/project_shepp_logan.cu kernels/total_variation.cu
KERNEL_INCLUDES += kernels/joseph.h kernels/project_shepp_logan.h kernels/ray.h \
	kernels/total_variation.h
KERNEL_FILES += kernels/field_of_view.cu kernels/raw_to_attenuation.cu kernels/sart.cu
KERNEL_INCLUDES += kernels/field_of_view.h kernels/raw_to_attenuation.h kernels/sart.h

KERNEL_FILES += kernels/connectivity.cu kernels/relabel.cu kernels/relabel_sort.cu
KERNEL_INCLUDES += kernels/block_scan.cuh kernels/relabel.h kernels/run_forest.h kernels/run_graph.h \
	kernels/run_links.h

KERNEL_FILES += kernels/diffusion.cu kernels/diffusion_decay.cu kernels/padded.cu
KERNEL_INCLUDES += kernels/block_sum.cuh kernels/diffusion.h kernels/diffusion_step.h \
	kernels/padded.h

KERNEL_FILES += kernels/canny.cu kernels/distance.cu kernels/label_overlay.cu
KERNEL_INCLUDES += kernels/canny.h kernels/distance.h kernels/label_overlay.h

KERNEL_FILES += kernels/noise.cu
KERNEL_INCLUDES += kernels/noise.h

KERNEL_FILES += kernels/block_reduction.cu kernels/mirror_decay.cu kernels/strided_copy.cu
KERNEL_INCLUDES += kernels/block_reduction.h kernels/mirror_decay.h kernels/strided_copy.h

KERNEL_FILES += kernels/resampling.cu kernels/spline_prefilter.cu
KERNEL_INCLUDES += kernels/resampling.h kernels/resampling_plan.h

KERNEL_INCLUDES += kernels/compare.h

KERNEL_FILES += kernels/dilation_passes.cu kernels/median_tiles.cu kernels/rank_network.cu
KERNEL_INCLUDES += kernels/dilation_pass.h kernels/median_tile.h kernels/rank_keys.cuh \
	kernels/rank_window.h

KERNEL_FILES += kernels/ramp_lines.cu kernels/view_weights.cu kernels/voxel_driven.cu
KERNEL_INCLUDES += kernels/ramp_lines.h kernels/view_weights.h kernels/voxel_driven.h

KERNEL_FILES += kernels/separable_axis.cu kernels/separable_tile.cu
KERNEL_INCLUDES += kernels/finish.h kernels/separable_pass.h

KERNEL_FILES += kernels/bilateral.cu kernels/convolution.cu kernels/convolution_sum.cu \
	kernels/recursive.cu
KERNEL_INCLUDES += kernels/bilateral.h kernels/convolution.h kernels/recursive.h kernels/window.h

KERNEL_FILES += kernels/shepp_logan.cu
KERNEL_INCLUDES += kernels/shepp_logan.h

KERNEL_FILES += kernels/dilation_lines.cu kernels/picture.cu
KERNEL_INCLUDES += kernels/dilation_lines.h kernels/row_copy.cuh kernels/row_copy.h \
	kernels/store_runs.cuh

EMBEDDED_KERNELS = $(KERNEL_FILES:=.h)
BUILT_SOURCES = $(EMBEDDED_KERNELS)
CLEANFILES += $(EMBEDDED_KERNELS)
EXTRA_DIST += $(KERNEL_FILES) $(KERNEL_INCLUDES)

$(EMBEDDED_KERNELS): $(KERNEL_FILES) $(KERNEL_INCLUDES) build-aux/embed
	$(AM_V_GEN)$(MKDIR_P) $(@D) && file=$@ && \
	$(srcdir)/build-aux/embed $(srcdir)/$${file%.h} > $@.new && \
	{ cmp -s $@.new $@ && rm $@.new || mv $@.new $@; }
