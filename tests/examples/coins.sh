#!/bin/sh
# Runs the example of docs/measuring-labels.md.
# shellcheck source=tests/support/tap.sh
. "$(dirname "$0")/../support/tap.sh"
page=$(cd "$(dirname "$0")/../../docs" && pwd)/measuring-labels.md

# Runs the page's Nth shell block, on a device.
run_block() {
    awk -v wanted="$1" 'inside && /^```/ { exit } inside; /^```sh$/ { inside = ++seen == wanted }' \
        "$page" | sed 's/^voxgraft run/& --stats stats.json/' |
        PATH=$(dirname "$VOXGRAFT"):$PATH VOXGRAFT_DEVICE=$2 sh -e
}

# Each coin's centre tells its cell and side, and so the radius that it was drawn with. Where two
# overlap, the smaller loses up to a pixel of it.
each_coin_has_its_radius_after_one_upload() {
    run_block 1 cpu
    run_block 2 "$1"
    awk -F, 'NR == 1 { for (i = 1; i <= NF; i++) column[$i] = i; next }
        {
            x = 2 * $column["centroid_x"]; k = int(x / 90) + 4 * int($column["centroid_y"] / 30)
            drawn = x % 90 < 45 ? 17 + 4 * sin(5 * k) : 13 + 3 * cos(7 * k)
            error = $column["equivalent_spherical_radius"] - drawn / 2
            right += error > -0.6 && error < 0.3
        }
        END { print right " of " NR - 1 }' coins.csv | grep -x '32 of 32'
    "$VOXGRAFT" run --device cpu read coins.png ! expression 'a[0] != a[1] || a[1] != a[2]' \
        ! statistics | grep "\"sum\": $(awk -F, 'NR > 1 { sum += $2 } END { print sum }' coins.csv)}"
    [ "$1" = cpu ] || grep '"uploads": 1, "downloads": 1,' stats.json
}

if grep -q '^#define HAVE_PNG 1' "$(dirname "$VOXGRAFT")/config.h"; then
    run_test_on_devices each_coin_has_its_radius_after_one_upload
else
    skip_test each_coin_has_its_radius_after_one_upload "built without libpng"
fi
end_tests
