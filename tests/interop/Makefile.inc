tests_pipeline_suite_SOURCES += tests/interop/opengl_test.c

TESTS += tests/interop/itk.sh tests/interop/opengl.sh
EXTRA_DIST += tests/interop/itk.sh tests/interop/itk_test.cpp tests/interop/opengl.sh

if HAVE_ITK
AM_TESTS_ENVIRONMENT += export ITK_LIBS='$(ITK_LIBS)' \
	ITK_COMPILER='$(CXX) -Wall -Wextra -Werror $(SANITIZER_FLAGS) $(ITK_CFLAGS)';
endif
