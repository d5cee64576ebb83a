EXTRA_DIST += docs/devices.md
