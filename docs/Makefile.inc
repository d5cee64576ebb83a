EXTRA_DIST += docs/devices.md docs/formats.md
