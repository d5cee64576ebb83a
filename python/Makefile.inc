# pip builds the package, through backend.py.
EXTRA_DIST += docs/python.md python/backend.py python/capsules.c python/direct.c \
	python/interrupts.c python/native.h python/pyproject.toml \
	python/voxgraft/__init__.py \
	python/voxgraft/_calls.py \
	python/voxgraft/_conversion.py \
	python/voxgraft/_descriptors.py \
	python/voxgraft/_device.py \
	python/voxgraft/_direct.py \
	python/voxgraft/_functions.py \
	python/voxgraft/_geometry.py \
	python/voxgraft/_graph.py \
	python/voxgraft/_image.py \
	python/voxgraft/_interrupts.py \
	python/voxgraft/_kernel.py \
	python/voxgraft/_library.py \
	python/voxgraft/_locks.py \
	python/voxgraft/_metadata.py \
	python/voxgraft/_objects.py \
	python/voxgraft/_operators.py \
	python/voxgraft/_owners.py \
	python/voxgraft/_pipeline.py \
	python/voxgraft/_reading.py \
	python/voxgraft/_series.py \
	python/voxgraft/_sharing.py \
	python/voxgraft/_simpleitk.py \
	python/voxgraft/_streams.py \
	python/voxgraft/_tensors.py \
	python/voxgraft/_transform.py \
	python/voxgraft/_voxels.py \
	python/voxgraft/_vtk.py \
	python/voxgraft/errors.py \
	python/voxgraft/filters.py \
	python/voxgraft/py.typed

# The tests in tests/python run these.
EXTRA_DIST += docs/examples/opencl_gaussian.py docs/examples/opencv_kernel.py \
	docs/examples/vtk_kernel.py
