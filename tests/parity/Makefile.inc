TESTS += tests/parity/metrics_test.py
EXTRA_DIST += tests/parity/metrics_test.py

TESTS += tests/parity/cases_test.py tests/parity/defaults_test.py
EXTRA_DIST += tests/parity/README.md tests/parity/cases tests/parity/cases_test.py \
	tests/parity/defaults_test.py tests/parity/twins.py

TESTS += tests/parity/initializers_test.py tests/parity/transforms_test.py
EXTRA_DIST += tests/parity/initializers_test.py tests/parity/transforms_test.py
