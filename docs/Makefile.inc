EXTRA_DIST += docs/devices.md
EXTRA_DIST += docs/expressions.md
EXTRA_DIST += docs/formats.md
