#!/bin/sh
# Runs the suite that watches the calls to the driver, with the fake one in the real one's place.
# shellcheck source=tests/support/tap.sh
. "$(dirname "$0")/../support/tap.sh"
built=$(dirname "$VOXGRAFT")/tests/device
ln -s "$built/fake/.libs/driver.so" "$scratch/libcuda.so.1"
LD_LIBRARY_PATH="$scratch${LD_LIBRARY_PATH:+:$LD_LIBRARY_PATH}" "$built/order" "$@"
