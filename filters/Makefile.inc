noinst_LTLIBRARIES += filters/libfilters.la
LIBRARY_PARTS += filters/libfilters.la
filters_libfilters_la_CPPFLAGS = $(AM_CPPFLAGS) -I$(srcdir)/filters -I$(srcdir)
filters_libfilters_la_CFLAGS = $(LIBRARY_CFLAGS)
filters_libfilters_la_SOURCES = \
	filters/family.h \
	filters/filters.c \
	filters/hooks.h \
	filters/list.h \
	filters/tiling.c filters/tiling.h \
	filters/vectors.c filters/vectors.h

filters_libfilters_la_SOURCES += \
	filters/cone_beam/back_projection.c \
	filters/cone_beam/conjugate_gradient.c \
	filters/cone_beam/displaced_detector.c \
	filters/cone_beam/fdk.c \
	filters/cone_beam/fdk_weight_projection.c \
	filters/cone_beam/fft_ramp.c \
	filters/cone_beam/field_of_view.c \
	filters/cone_beam/forward_projection.c \
	filters/cone_beam/joseph.c filters/cone_beam/joseph.h \
	filters/cone_beam/parker_short_scan.c \
	filters/cone_beam/project_shepp_logan.c \
	filters/cone_beam/ramp.c filters/cone_beam/ramp.h \
	filters/cone_beam/raw_to_attenuation.c \
	filters/cone_beam/rays.c filters/cone_beam/rays.h \
	filters/cone_beam/sart.c \
	filters/cone_beam/scan.c filters/cone_beam/scan.h \
	filters/cone_beam/solver.c filters/cone_beam/solver.h \
	filters/cone_beam/voxel_driven.c filters/cone_beam/voxel_driven.h \
	filters/cone_beam/voxel_driven_host.c \
	filters/cone_beam/weighting.c filters/cone_beam/weighting.h

filters_libfilters_la_SOURCES += \
	filters/derivatives/backward_difference_divergence.c \
	filters/derivatives/derivative.c \
	filters/derivatives/derivatives.h \
	filters/derivatives/forward_difference_gradient.c \
	filters/derivatives/gradient.c \
	filters/derivatives/gradient_magnitude.c \
	filters/derivatives/laplacian.c \
	filters/derivatives/recursive_gradient.c

filters_libfilters_la_SOURCES += \
	filters/diffusion/diffusion.c \
	filters/diffusion/iteration.h \
	filters/diffusion/iteration_device.c \
	filters/diffusion/iteration_host.c \
	filters/diffusion/rows.h \
	filters/diffusion/rows_f32.c \
	filters/diffusion/rows_f64.c \
	filters/diffusion/rows_in_any_precision.h

filters_libfilters_la_SOURCES += \
	filters/distance/canny_edge_detection.c \
	filters/distance/label_overlay.c \
	filters/distance/signed_maurer_distance_map.c \
	filters/distance/transform.h \
	filters/distance/transform_device.c \
	filters/distance/transform_host.c

filters_libfilters_la_SOURCES += \
	filters/fourier/fft_convolution.c \
	filters/fourier/padded.h \
	filters/fourier/padded_device.c \
	filters/fourier/padded_host.c

filters_libfilters_la_SOURCES += \
	filters/grid/bin_shrink.c \
	filters/grid/block_reduction.c filters/grid/block_reduction.h \
	filters/grid/change_information.c \
	filters/grid/crop.c \
	filters/grid/geometry.c filters/grid/geometry.h \
	filters/grid/join_series.c \
	filters/grid/mapped.c filters/grid/mapped.h \
	filters/grid/pad.c \
	filters/grid/paste.c \
	filters/grid/projection.c \
	filters/grid/reorder.c \
	filters/grid/shrink.c \
	filters/grid/strided_copy.c filters/grid/strided_copy.h

filters_libfilters_la_SOURCES += \
	filters/io/preview.c \
	filters/io/read.c \
	filters/io/write.c

filters_libfilters_la_SOURCES += \
	filters/labels/binary_fillhole.c \
	filters/labels/components.h \
	filters/labels/components_device.c \
	filters/labels/components_host.c \
	filters/labels/connected_component.c \
	filters/labels/connected_threshold.c \
	filters/labels/connectivity.c filters/labels/connectivity.h \
	filters/labels/relabel.h \
	filters/labels/relabel_component.c \
	filters/labels/relabel_device.c \
	filters/labels/relabel_host.c

filters_libfilters_la_SOURCES += \
	filters/measurement/bins.c filters/measurement/bins.h \
	filters/measurement/compare.c \
	filters/measurement/finite_range.c \
	filters/measurement/histogram.c \
	filters/measurement/histogram_matching.c \
	filters/measurement/label_statistics.c \
	filters/measurement/labels.h \
	filters/measurement/labels_device.c \
	filters/measurement/labels_host.c \
	filters/measurement/otsu_threshold.c \
	filters/measurement/reduction.c filters/measurement/reduction.h \
	filters/measurement/runs.c filters/measurement/runs.h \
	filters/measurement/statistics.c \
	filters/measurement/summaries.h

filters_libfilters_la_SOURCES += \
	filters/pointwise/arithmetic.c \
	filters/pointwise/components.c \
	filters/pointwise/conversion.c \
	filters/pointwise/expression.c \
	filters/pointwise/functions.c \
	filters/pointwise/intensity.c \
	filters/pointwise/interval.h \
	filters/pointwise/noise.c \
	filters/pointwise/selection.c \
	filters/pointwise/threshold.c

filters_libfilters_la_SOURCES += \
	filters/rank/dilation.c filters/rank/dilation.h \
	filters/rank/dilation_lines.c \
	filters/rank/dilation_passes.c \
	filters/rank/element.c filters/rank/element.h \
	filters/rank/foreground.h \
	filters/rank/median.c \
	filters/rank/median_tiles.c filters/rank/median_tiles.h \
	filters/rank/morphology.c \
	filters/rank/network.c filters/rank/network.h \
	filters/rank/network_device.c \
	filters/rank/network_host.c \
	filters/rank/network_selection.c \
	filters/rank/rank.c filters/rank/rank.h

filters_libfilters_la_SOURCES += \
	filters/resampling/lookup.c filters/resampling/lookup.h \
	filters/resampling/lookup_host.c \
	filters/resampling/resample.c \
	filters/resampling/spline_prefilter.c \
	filters/resampling/strip.c filters/resampling/strip.h \
	filters/resampling/strip_singles.c \
	filters/resampling/transform.c filters/resampling/transform.h \
	filters/resampling/transform_classes.c \
	filters/resampling/transform_file.c

filters_libfilters_la_SOURCES += \
	filters/smoothing/bilateral.c \
	filters/smoothing/convolution.c \
	filters/smoothing/convolving.c filters/smoothing/convolving.h \
	filters/smoothing/direction.h \
	filters/smoothing/discrete_gaussian.c \
	filters/smoothing/mean.c \
	filters/smoothing/picture.c filters/smoothing/picture.h \
	filters/smoothing/recursive.c filters/smoothing/recursive.h \
	filters/smoothing/recursive_gaussian.c \
	filters/smoothing/separable.c filters/smoothing/separable.h \
	filters/smoothing/separable_device.c \
	filters/smoothing/separable_host.c \
	filters/smoothing/total_variation_denoising.c \
	filters/smoothing/weighted_sum.c filters/smoothing/weighted_sum.h \
	filters/smoothing/window.c filters/smoothing/window.h

filters_libfilters_la_SOURCES += \
	filters/sources/constant.c \
	filters/sources/draw_shepp_logan.c \
	filters/sources/ellipsoids.c filters/sources/ellipsoids.h \
	filters/sources/source_grid.h
