#!/bin/sh
# --plugin and new-filter. `make installcheck` builds the new project.
# shellcheck source=tests/support/tap.sh
. "$(dirname "$0")/../support/tap.sh"
build=$(dirname "$VOXGRAFT")
headers=$(cd "$(dirname "$0")/../../lib/include" && pwd)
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

objects_are_printed_as_json() {
    cat >giver.c <<'END'
#include <voxgraft/filter.h>
static vxg_status give(vxg_job *job)
{
    vxg_object *parts[] = {vxg_transform_translation(2, (double[]){1, 0.5}),
                           vxg_transform_new("bspline", 2, 0, NULL, 10,
                                             (double[]){4, 4, 0, 0, 1, 1, 1, 0, 0, 1})};
    vxg_job_give(job, "chain", vxg_transform_chain(2, parts));
    vxg_object_unref(parts[0]);
    vxg_object_unref(parts[1]);
    vxg_job_give(job, "scan", vxg_geometry_type.from_text("orbit:views=2"));
    return vxg_job_give(job, "note", vxg_text_new(vxg_job_text(job, "note")));
}
static const vxg_filter_type giver = {
    sizeof giver, "giver", .generate_data = give,
    .parameters = (const vxg_parameter[]){{"note", VXG_TEXT}, {0}},
    .objects = (const vxg_object_output[]){
        {"note", &vxg_text_type}, {"chain", &vxg_transform_type}, {"scan", &vxg_geometry_type}, {0}}};
VXG_PLUGIN(&giver);
END
    cc -shared -fPIC -I"$headers" -o giver.so giver.c
    "$VOXGRAFT" run --device cpu --plugin giver.so giver "$(printf 'a "b"\\\n\303\251')" name=g , \
        project_shepp_logan geometry=@g size=3,3 ! write stack.mha >out
    cat out
    grep -F '{"note": "a \"b\"\\\né", "chain": {"kind": "composite", "dimension": 2, "parts": [{' out
    grep -F '"parameters": [1, 0.5], "fixed_parameters": []}, {"kind": "bspline", "dimension": 2, "fixed' out
    grep -F '"source_to_detector": 1536, "gantry_angle": 180, ' out
    "$VOXGRAFT" info --json stack.mha | grep -F '"size": [3, 3, 2]'
    fails 1 'note is not UTF-8' run --device cpu --plugin giver.so giver "$(printf '\351')"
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
run_test objects_are_printed_as_json
run_test bad_plugins_are_refused
run_test new_filter_writes_a_project
run_test new_filter_refuses_bad_names_and_overwrites_nothing
end_tests
