# The engine's parts share one program, and the toy filters in it.
check_PROGRAMS += tests/pipeline/suite
TESTS += tests/pipeline/suite
tests_pipeline_suite_CPPFLAGS = $(TEST_CPPFLAGS)
tests_pipeline_suite_LDADD = $(TEST_LDADD)
tests_pipeline_suite_SOURCES = \
	tests/api/growth_test.c \
	tests/expression/language_test.c \
	tests/interop/dlpack_test.c \
	tests/job/cancellation_test.c \
	tests/job/composite_test.c \
	tests/job/host_test.c \
	tests/job/lending_test.c \
	tests/job/misuse_test.c \
	tests/job/variants_test.c \
	tests/memory/allocation_test.c \
	tests/memory/failure_test.c \
	tests/memory/image_test.c \
	tests/memory/transfer_test.c \
	tests/pipeline/binding_test.c \
	tests/pipeline/building_test.c \
	tests/pipeline/following_test.c \
	tests/pipeline/fusion_test.c \
	tests/pipeline/metadata_test.c \
	tests/pipeline/model.c tests/pipeline/model.h \
	tests/pipeline/object_test.c \
	tests/pipeline/property_test.c \
	tests/pipeline/table_test.c \
	tests/pipeline/replay_test.c \
	tests/pipeline/submit_test.c \
	tests/pipeline/toys.c tests/pipeline/toys.h \
	tests/pipeline/two_stencils_test.c \
	tests/pipeline/update_test.c \
	tests/streaming/budget.h \
	tests/streaming/measuring_test.c \
	tests/streaming/overlap_test.c \
	tests/streaming/pieces_test.c \
	tests/streaming/random_test.c \
	tests/transform/transform_test.c
