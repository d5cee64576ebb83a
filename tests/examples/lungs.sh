#!/bin/sh
# Runs both forms of the example in docs/segmenting.md on a made-up chest.
# shellcheck source=tests/support/tap.sh
. "$(dirname "$0")/../support/tap.sh"
lungs=$(dirname "$VOXGRAFT")/docs/examples/lungs
page=$(cd "$(dirname "$0")/../../docs" && pwd)/segmenting.md

# The lungs are ellipsoids of 1056 and 704 ml. The airways add 6 ml, and leave through the top. A
# vessel and a nodule lie inside and count; a bubble in the gut and the air around the body, which
# is larger than the lungs and lies in two parts, do not.
make_chest() {
    "$VOXGRAFT" run --device cpu constant size=72,56,50 spacing=4,4,5 ! expression \
        'p = (index - size / 2) * spacing; x = p[0]; y = p[1]; z = p[2];
        body = square(x / 150) + square(y / 90) < 1;
        right = sum(square((p - [-70, 0, 10]) / [45, 70, 80])) < 1;
        left = sum(square((p - [70, 0, 10]) / [35, 60, 80])) < 1;
        airways = y == 0 && abs(x) < 50 && abs(z - 10) < 6 || y == 0 && x == 0 && z > 10;
        bubble = sum(square(p - [0, 0, -90])) < 625;
        vessel = abs(x + 70) < 4 && abs(y) < 6;
        nodule = sum(square(p - [70, 0, 10])) < 400;
        !body || airways || bubble ? -1000 : (left || right) && !vessel && !nodule ? -850 : 40' \
        output_pixel_type=i16 ! additive_gaussian_noise standard_deviation=20 ! write chest.mha
}

# Runs the page's Nth shell block, on a device.
run_block() {
    awk -v wanted="$1" 'inside && /^```/ { exit } inside; /^```sh$/ { inside = ++seen == wanted }' \
        "$page" | sed 's/^voxgraft run/& --stats stats.json/' |
        PATH=$(dirname "$VOXGRAFT"):$PATH VOXGRAFT_DEVICE=$2 sh -e
}

# FILE INDEX: the sum of the voxel's components.
value_at() {
    "$VOXGRAFT" run --device cpu read "$1" ! region_of_interest index="$2" size=1 ! statistics |
        sed 's/.*"sum": \(.*\)}/\1/'
}

both_forms_find_the_lungs_with_one_upload() {
    make_chest
    run_block 1 "$1" >page.out
    "$lungs" chest.mha mask.mha picture.png "$1" >program.out
    cat page.out program.out
    awk '$2 == "ml" && $1 > 1750 && $1 < 1785' page.out | grep .
    grep -x "$(grep ' ml$' page.out)" program.out
    cmp lungs.mha mask.mha
    cmp lungs.png picture.png

    # The nodule is tinted: 0.7 of its grey, which is near 189, and 0.3 of a green of 205.
    [ "$(value_at lungs.mha 53,28,27)" = 1 ]
    "$VOXGRAFT" run --device cpu read lungs.png ! expression 'a[1] - a[0]' ! write green.mha
    [ "$(value_at green.mha 380,200)" -ge 61 ]
    [ "$(value_at green.mha 256,380)" = 0 ]

    [ "$1" != cpu ] || return 0
    grep '"uploads": 1, "downloads": 2,' stats.json
    # Two bytes a voxel go up. One comes down, and three for each pixel of a slice.
    grep -x "uploads: 1 ($((2 * 72 * 56 * 50)) bytes), downloads: 2 ($((72 * 50 * (56 + 3))) bytes)" \
        program.out
}

a_body_without_lungs_has_no_volume() {
    "$VOXGRAFT" run --device cpu constant 40 size=9 output_pixel_type=i16 ! write chest.mha
    run_block 1 cpu | grep -x '0 ml'
    "$lungs" chest.mha mask.mha picture.png cpu | grep -x '0 ml'
}

# Within 5 mm of a voxel lie itself and 80 others, when they are 2 mm apart.
the_margin_is_in_millimetres() {
    "$VOXGRAFT" run --device cpu constant size=9 spacing=2 ! expression 'sum(abs(index - 4)) == 0' \
        output_pixel_type=u8 ! write lungs.mha
    run_block 3 cpu
    "$VOXGRAFT" run --device cpu read margin.mha ! statistics | grep '"sum": 81}'
}

if grep -q '^#define HAVE_PNG 1' "$(dirname "$VOXGRAFT")/config.h"; then
    run_test_on_devices both_forms_find_the_lungs_with_one_upload
    run_test a_body_without_lungs_has_no_volume
else
    skip_test both_forms_find_the_lungs_with_one_upload "built without libpng"
fi
run_test the_margin_is_in_millimetres
end_tests
