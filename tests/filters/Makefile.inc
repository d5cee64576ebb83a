check_PROGRAMS += tests/filters/suite
TESTS += tests/filters/suite
tests_filters_suite_CPPFLAGS = $(TEST_CPPFLAGS)
tests_filters_suite_LDADD = $(TEST_LDADD)
tests_filters_suite_SOURCES =

tests_filters_suite_SOURCES += \
	tests/filters/cone_beam/fdk_test.c \
	tests/filters/cone_beam/field_of_view_test.c \
	tests/filters/cone_beam/geometry_file_test.c \
	tests/filters/cone_beam/inner_product.h \
	tests/filters/cone_beam/projectors_test.c \
	tests/filters/cone_beam/raw_to_attenuation_test.c \
	tests/filters/cone_beam/solvers_test.c \
	tests/filters/smoothing/total_variation_test.c

tests_filters_suite_SOURCES += \
	tests/filters/derivatives/gradient_test.c \
	tests/filters/measurement/compare_test.c \
	tests/filters/pointwise/binary_threshold_test.c \
	tests/filters/pointwise/components_test.c \
	tests/filters/pointwise/conversion_test.c \
	tests/filters/pointwise/subtract_test.c \
	tests/filters/smoothing/discrete_gaussian_test.c \
	tests/filters/sources/draw_shepp_logan_test.c

tests_filters_suite_SOURCES += \
	tests/filters/measurement/histogram_test.c \
	tests/filters/measurement/label_statistics_test.c \
	tests/filters/measurement/statistics_test.c \
	tests/filters/pointwise/arithmetic_test.c \
	tests/filters/pointwise/expression_test.c \
	tests/filters/pointwise/functions_test.c \
	tests/filters/pointwise/intensity_test.c \
	tests/filters/pointwise/noise_test.c \
	tests/filters/pointwise/selection_test.c \
	tests/filters/sources/constant_test.c

tests_filters_suite_SOURCES += \
	tests/filters/distance/canny_test.c \
	tests/filters/distance/distance_map_test.c \
	tests/filters/distance/label_overlay_test.c \
	tests/filters/rank/contour_test.c

tests_filters_suite_SOURCES += \
	tests/filters/grid/block_reduction_test.c \
	tests/filters/grid/combining_test.c \
	tests/filters/grid/mapped_test.c \
	tests/filters/resampling/resample_test.c

tests_filters_suite_SOURCES += \
	tests/filters/labels/connectivity_test.c \
	tests/filters/labels/relabel_test.c \
	tests/filters/labels/run_graph_test.c

tests_filters_suite_SOURCES += \
	tests/filters/iterative/diffusion_test.c \
	tests/filters/iterative/fourier_test.c \
	tests/filters/iterative/loops_test.c

tests_filters_suite_SOURCES += \
	tests/filters/rank/median_test.c \
	tests/filters/rank/morphology_test.c \
	tests/filters/rank/windows.c tests/filters/rank/windows.h

tests_filters_suite_SOURCES += \
	tests/filters/derivatives/differences_test.c \
	tests/filters/smoothing/bilateral_test.c \
	tests/filters/smoothing/convolution_test.c \
	tests/filters/smoothing/direct.c tests/filters/smoothing/direct.h \
	tests/filters/smoothing/recursive_test.c \
	tests/filters/smoothing/separable_test.c

tests_filters_suite_SOURCES += tests/filters/shapes_test.c
