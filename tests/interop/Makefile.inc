tests_pipeline_suite_SOURCES += tests/interop/opengl_test.c

TESTS += tests/interop/opengl.sh
EXTRA_DIST += tests/interop/opengl.sh
