#!/bin/sh
# --plugin and new-filter. `make installcheck` builds the new project.
# shellcheck source=tests/support/tap.sh
. "$(dirname "$0")/../support/tap.sh"
build=$(dirname "$VOXGRAFT")
plugin=$build/docs/examples/.libs/plugin.so

# fails STATUS WORDS ARGUMENT...
fails() {
    wanted=$1 words=$2 status=0
    shift 2
    "$VOXGRAFT" "$@" 2>err || status=$?
    cat err
    [ "$status" -eq "$wanted" ]
    grep -F "$words" err
}

plugin_shows_in_list_and_help() {
    cp "$plugin" here.so
    "$VOXGRAFT" list --plugin here.so --plugin here.so | grep '^high_pass  *Subtracts a blurred'
    "$VOXGRAFT" help add_scaled --plugin="$plugin" | grep 'add_scaled weight=0.25'
    fails 2 'unknown filter' help add_scaled
}

plugin_runs_and_fuses() {
    "$VOXGRAFT" run --device "$1" --plugin "$plugin" --explain \
        draw_shepp_logan size=8 spacing=20 name=a ! shift_scale scale=3 name=thrice , \
        @a ! add_scaled in1=@a weight=2 ! cast f64 ! compare in1=@thrice >out
    cat out
    grep "^$1: .*add_scaled + cast" out
    grep '"maximum_absolute": 0,' out
}

bad_plugins_are_refused() {
    echo text >text.so
    cp "$plugin" rival.so
    fails 1 'cannot load the plugin missing.so' list --plugin missing.so
    fails 1 'cannot load the plugin text.so' run --plugin text.so draw_shepp_logan
    fails 2 'no VXG_PLUGIN list' list --plugin "$build/.libs/libvoxgraft.so"
    fails 2 'add_scaled exists already' list --plugin "$plugin" --plugin rival.so
}

new_filter_writes_a_project() {
    "$VOXGRAFT" new-filter my_edge2 | grep 'make check'
    grep '\.name = "my_edge2"' my_edge2/my_edge2.c
    [ "$(wc -l <my_edge2/my_edge2.c)" -lt 100 ]
    [ -z "$(grep -r NAME my_edge2 || true)" ]
}

new_filter_refuses_bad_names_and_overwrites_nothing() {
    mkdir mine
    echo precious >mine/mine.c
    fails 1 'File exists' new-filter mine
    grep precious mine/mine.c
    fails 2 'exists already' new-filter cast
    fails 2 'takes one name' new-filter
    for name in '' 2d _a My a-b ../a; do
        fails 2 'starts with a letter' new-filter "$name"
    done
}

run_test plugin_shows_in_list_and_help
run_test_on_devices plugin_runs_and_fuses
run_test bad_plugins_are_refused
run_test new_filter_writes_a_project
run_test new_filter_refuses_bad_names_and_overwrites_nothing
end_tests
