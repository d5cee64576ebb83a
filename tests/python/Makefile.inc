TESTS += tests/python/package_test.py
EXTRA_DIST += tests/python/package_test.py tests/python/helpers.py tests/python/runner.py \
	tests/python/cuda_cases.py tests/python/filter_cases.py tests/python/kernel_cases.py \
	tests/python/conversion_cases.py tests/python/dicom_cases.py tests/python/driver_cases.py \
	tests/python/interrupt_cases.py tests/python/lazy_cases.py tests/python/pipeline_cases.py \
	tests/python/mirror_cases.py tests/python/sharing_cases.py tests/python/transform_cases.py \
	tests/python/kind_cases.py tests/python/metadata_cases.py tests/python/register_cases.py
