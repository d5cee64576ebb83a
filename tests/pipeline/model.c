#include "pipeline/model.h"

#define DETAIL(in, blur, out)                                                                      \
    "@" in " ! discrete_gaussian name=" blur " , @" in " ! subtract in1=@" blur                    \
    " ! shift_scale scale=2 name=" out

const node_kind node_kinds[] = {
    {"image", 0, 1, .grafts = true},
    {"shift_scale", 1, 1, true, false, "shift", {"0", "-2.5", "7"}, .can_follow = true},
    {"shift_scale", 1, 1, true, false, "scale", {"1", "0.3", "-2"}, .can_follow = true},
    {"subtract", 2, 1, .is_cheap = true},
    {"subtract", 2, 1, .is_cheap = true},
    {"cast", 1, 1, false, false, "output_pixel_type", .choices = {"f32", "i16", "f64"}},
    {"cast", 1, 1, false, false, "output_pixel_type", .choices = {"f32", "u8", "i32"}},
    {"binary_threshold", 1, 1, false, false, "lower_threshold", .choices = {"0", "20", "-9"}},
    {"compose", 2, 1, .is_cheap = false},
    {"vector_index_selection_cast", 1, 1, false, false, "index", .choices = {"0", "1", "1"}},
    {"gradient_magnitude", 1, 1, false, false, "use_image_spacing", .choices = {"1", "0", "1"}},
    {"forward_difference_gradient", 1, 1, .is_cheap = false},
    {"discrete_gaussian", 1, 1, false, false, "variance", .choices = {"0.3", "1", "0"}},
    {"compare", 2, 0, true, .measurement = "maximum_absolute"},
    {"increment", 1, 1, .is_cheap = true},
    {"host_increment", 1, 1, .is_cheap = true},
    {"split", 1, 2, .is_cheap = true},
    {"reverse", 1, 1, .is_cheap = true},
    {"gauge", 1, 1, true, .measurement = "first"},
    {"relabel", 1, 1, true, true, "origin", .choices = {"0", "0", "4"}},
    {"repeat", 1, 1, true, false, "count", .choices = {"1", "2", "3"}},
    {"pass_through", 1, 1, true, true, .spelled_out = ""},
    {"triple", 1, 1, true,
     .spelled_out = "@in0 ! shift_scale scale=-1 name=negative , "
                    "@in0 ! shift_scale scale=2 ! subtract in1=@negative"},
    {"lift", 1, 1, true, .measurement = "first",
     .spelled_out = "@in0 ! gauge name=it ! shift_scale shift=@it.first"},
    {"detail",
     1,
     1,
     false,
     false,
     "variance",
     {"0.3", "1", "0"},
     .spelled_out = DETAIL("in0", "it", "out")},
    {"detail_twice",
     1,
     1,
     false,
     false,
     "variance",
     {"0.3", "1", "0"},
     .spelled_out = DETAIL("in0", "it", "once") " , " DETAIL("once", "blur", "out")},
};
const int node_kind_count = COUNT(node_kinds);

vxg_image *copy_of(vxg_image *image)
{
    const void *voxels = vxg_image_read(image, VXG_ANY_TYPE);
    ck_assert_msg(voxels, "%s", vxg_last_error());
    return image_of_samples(*vxg_image_info(image), voxels);
}

bool depends_on(const node *nodes, int later, int earlier)
{
    if (later <= earlier)
        return later == earlier;
    bool depends = depends_on(nodes, nodes[later].follows, earlier);
    for (int input = 0; input < nodes[later].kind->inputs; input++)
        depends |= depends_on(nodes, nodes[later].inputs[input], earlier);
    return depends;
}

static void run_alone(vxg_pipeline *alone, const node *nodes, node *self)
{
    const node_kind *kind = self->kind;
    for (int input = 0; input < kind->inputs; input++) {
        vxg_image *image = nodes[self->inputs[input]].expected[self->input_outputs[input]];
        vxg_set_name(vxg_add_image(alone, image), input ? "in1" : "in0");
    }
    const char *plain =
        formatted("@in0 ! %s name=it %s", kind->name, kind->inputs > 1 ? "in1=@in1" : "");
    if (!kind->spelled_out || *kind->spelled_out)
        assert_ok(vxg_parse(alone, kind->spelled_out ? kind->spelled_out : plain));
    vxg_filter *last = NULL;
    for (int i = 0; vxg_filter_at(alone, i); i++)
        vxg_keep(last = vxg_filter_at(alone, i), true);
    if (self->follows != NO_NODE)
        vxg_set_real(vxg_find(alone, "it"), kind->parameter, nodes[self->follows].measured);
    else if (kind->parameter)
        vxg_set_text(vxg_find(alone, "it"), kind->parameter, kind->choices[self->choice]);

    self->is_valid = vxg_update(last) == VXG_OK;
    for (int output = 0; self->is_valid && output < kind->outputs; output++)
        self->expected[output] = copy_of(vxg_output(last, output));
    if (self->is_valid && kind->measurement)
        assert_ok(vxg_measurement(vxg_find(alone, "it"), kind->measurement, &self->measured));
}

void evaluate_node(node *nodes, int which)
{
    node *self = &nodes[which];
    self->is_valid = self->follows == NO_NODE || nodes[self->follows].is_valid;
    for (int input = 0; input < self->kind->inputs; input++)
        self->is_valid &= nodes[self->inputs[input]].is_valid;
    if (self->image) {
        self->expected[0] = copy_of(self->image);
    } else if (self->is_valid) {
        assert_ok(vxg_context_set(test_context("cpu"), VXG_OPTION_FUSION, 0));
        vxg_pipeline *alone = vxg_pipeline_new(test_context("cpu"));
        run_alone(alone, nodes, self);
        vxg_pipeline_free(alone);
    }
}
