/* Random graphs, edits and updates must give the bits that the naive evaluator gives.
 * $VOXGRAFT_TEST_SEEDS, such as "5000" or "4711-4712", replaces the seeds of every case. */
#include "core/info.h"
#include "pipeline/model.h"

#include <inttypes.h>
#include <math.h>
#include <stdlib.h>
#include <string.h>

enum { RETAINED = 3, FRAMES = 5 };

/* A model, and the real pipeline that is kept in step with it. */
typedef struct trial {
    uint64_t random;
    bool is_cheap; /* keeps to a handful of kernels, so that a device can take many seeds */
    const char *where;
    vxg_info grid;
    int count;
    node nodes[MOST_NODES];

    vxg_context *context;
    vxg_pipeline *pipeline;
    vxg_filter *filters[MOST_NODES];
    bool is_kept[MOST_NODES];
    vxg_image *bound[MOST_NODES];
    vxg_image *retained[RETAINED], *retained_values[RETAINED];
    int reports_until_cancelling;
} trial;

typedef struct order {
    int count, targets[MOST_NODES];
    bool has_region;
    int64_t index[VXG_AXES], size[VXG_AXES];
} order;

#define require(self, condition)                                                                   \
    ck_assert_msg(condition, "%s: not so that %s; the last error was: %s\n%s", (self)->where,      \
                  #condition, vxg_last_error(), vxg_explain((self)->pipeline))

static int below(trial *self, int64_t limit)
{
    uint64_t bits = random_next(&self->random);
    return limit > 0 ? (int)(bits % (uint64_t)limit) : 0;
}

/* ---- Graphs ---- */

static vxg_image *random_source(trial *self, vxg_type type)
{
    vxg_info info = self->grid;
    info.type = type;
    vxg_image *image = random_image_between(info, random_next(&self->random), 0, 99);
    if (below(self, 4) == 0)
        assert_ok(vxg_image_lock(image, self->context));
    return image;
}

static vxg_type random_type(trial *self)
{
    return self->is_cheap || below(self, 3) ? VXG_F32 : (vxg_type)(VXG_U8 + below(self, 10));
}

/* Mostly a close one, which makes long chains. */
static void choose_input(trial *self, int which, int input)
{
    node *reader = &self->nodes[which];
    int from;
    do
        from = which - 1 - below(self, below(self, 2) || which < 2 ? which : 2);
    while (self->nodes[from].kind->outputs == 0);
    reader->inputs[input] = from;
    reader->input_outputs[input] = below(self, self->nodes[from].kind->outputs);
}

static void choose_parameter(trial *self, int which)
{
    node *chosen = &self->nodes[which];
    chosen->choice = below(self, CHOICES);
    chosen->follows = NO_NODE;
    for (int earlier = 0; chosen->kind->can_follow && earlier < which; earlier++)
        if (self->nodes[earlier].kind->measurement && below(self, 2))
            chosen->follows = earlier;
}

static void configure_filter(trial *self, int which)
{
    const node *wanted = &self->nodes[which];
    vxg_filter *filter = self->filters[which];
    for (int input = 0; input < wanted->kind->inputs; input++)
        assert_ok(vxg_connect(filter, input, self->filters[wanted->inputs[input]],
                              wanted->input_outputs[input]));
    if (wanted->image)
        assert_ok(vxg_set_image(filter, wanted->image));
    else if (wanted->follows != NO_NODE)
        assert_ok(vxg_set_measured(filter, wanted->kind->parameter, self->filters[wanted->follows],
                                   self->nodes[wanted->follows].kind->measurement));
    else if (wanted->kind->parameter)
        assert_ok(
            vxg_set_text(filter, wanted->kind->parameter, wanted->kind->choices[wanted->choice]));
}

static void add_node(trial *self)
{
    int which = self->count++;
    node *added = &self->nodes[which];
    do {
        *added = (node){.kind = &node_kinds[which ? below(self, node_kind_count) : 0]};
        if (added->kind == node_kinds)
            added->image = random_source(self, random_type(self));
        for (int input = 0; input < added->kind->inputs; input++)
            choose_input(self, which, input);
        choose_parameter(self, which);
        if (added->image || added->kind->is_cheap || !self->is_cheap)
            evaluate_node(self->nodes, which);
    } while (!added->is_valid);
    self->filters[which] = added->image ? vxg_add_image(self->pipeline, NULL)
                                        : vxg_add(self->pipeline, added->kind->name, NULL);
    configure_filter(self, which);
}

static void bind(trial *self, int which, vxg_image *image)
{
    self->bound[which] = image;
    assert_ok(vxg_bind_output(self->filters[which], 0, image));
}

/* Brings both sides up to date with a node. Returns whether all of the graph can be computed. */
static bool apply(trial *self, int changed)
{
    bool is_valid = true;
    configure_filter(self, changed);
    for (int which = changed; which < self->count; which++) {
        if (!depends_on(self->nodes, which, changed))
            continue;
        evaluate_node(self->nodes, which);
        is_valid &= self->nodes[which].is_valid;
        if (!self->bound[which] || !self->nodes[which].is_valid)
            continue;
        const vxg_info *has = vxg_image_info(self->bound[which]);
        if (!info_equal(has, vxg_image_info(self->nodes[which].expected[0])))
            bind(self, which, NULL);
    }
    return is_valid;
}

/* ---- Updates ---- */

static void count_down_to_cancelling(void *user, double fraction)
{
    trial *self = user;
    if (fraction < 1 && --self->reports_until_cancelling == 0)
        vxg_cancel(self->pipeline);
}

static order random_order(trial *self)
{
    order made = {.count = below(self, 3) ? 1 : 1 + below(self, 3)};
    for (int i = 0; i < made.count; i++)
        made.targets[i] = self->count - 1 - below(self, below(self, 2) ? self->count : 2);
    int first = made.targets[0];
    made.has_region = made.count == 1 && self->nodes[first].kind->outputs > 0 &&
                      !self->bound[first] && below(self, 2);
    for (int axis = 0; axis < self->grid.dimension; axis++) {
        bool is_whole = below(self, 2);
        made.index[axis] = is_whole ? 0 : below(self, self->grid.size[axis]);
        int64_t most = self->grid.size[axis] - made.index[axis];
        made.size[axis] = is_whole ? most : 1 + below(self, most);
    }
    return made;
}

static vxg_status carry_out(trial *self, const order *wanted)
{
    vxg_filter *targets[MOST_NODES];
    for (int i = 0; i < wanted->count; i++)
        targets[i] = self->filters[wanted->targets[i]];
    if (wanted->has_region)
        return vxg_update_region(targets[0], wanted->index, wanted->size);
    vxg_start(self->pipeline, wanted->count, targets);
    return vxg_wait(self->pipeline);
}

static bool may_lie_in_callers_memory(const trial *self, int which)
{
    const node *one = &self->nodes[which];
    return one->image || self->bound[which] ||
           (one->kind->grafts && may_lie_in_callers_memory(self, one->inputs[0]));
}

static void check_node(trial *self, int which, const order *region)
{
    const node *model = &self->nodes[which];
    const char *where = formatted("%s, node %d, %s", self->where, which, model->kind->name);
    for (int output = 0; output < model->kind->outputs; output++) {
        vxg_image *got = vxg_output(self->filters[which], output),
                  *wanted = model->expected[output];
        require(self, got && (output > 0 || !self->bound[which] || got == self->bound[which]));
        if (region)
            wanted = region_of(wanted, region->index, region->size);
        if (!may_lie_in_callers_memory(self, which) && below(self, 4) == 0) {
            /* Left unread, so that a copy on the host cannot hide a change on the device. */
            int slot = below(self, RETAINED);
            if (self->retained[slot])
                require_images(self->retained[slot], self->retained_values[slot], -1,
                               formatted("%s, a retained image", self->where));
            vxg_image_unref(self->retained[slot]);
            self->retained[slot] = vxg_image_ref(got);
            self->retained_values[slot] = wanted;
        } else {
            require_images(got, wanted, -1, where);
        }
    }
    if (model->kind->measurement) {
        double value = 0;
        require(self, !vxg_measurement(self->filters[which], model->kind->measurement, &value));
        require(self, value == model->measured || (isnan(value) && isnan(model->measured)));
    }
}

static void check_results(trial *self, const order *done)
{
    for (int which = 0; which < self->count; which++) {
        bool is_target = false, is_upstream = false;
        for (int i = 0; i < done->count; i++) {
            is_target |= done->targets[i] == which;
            is_upstream |= depends_on(self->nodes, done->targets[i], which);
        }
        if (is_target || (is_upstream && self->is_kept[which] && !done->has_region))
            check_node(self, which, done->has_region ? done : NULL);
        else if (is_upstream && self->bound[which])
            require_images(self->bound[which], self->nodes[which].expected[0], -1, self->where);
    }
}

/* A cancellation or a failure may come too late to matter. If not, the retry must work. */
static vxg_status carry_out_with_mishap(trial *self, const order *wanted)
{
    bool fails = strcmp(vxg_context_device(self->context), "sim") == 0 && below(self, 4);
    if (fails)
        assert_ok(vxg_context_set(self->context, VXG_OPTION_SIM_FAIL_CALL, 1 + below(self, 12)));
    else
        self->reports_until_cancelling = 1 + below(self, below(self, 2) ? 4 : 60);
    vxg_status status = carry_out(self, wanted);
    if (fails)
        assert_ok(vxg_context_set(self->context, VXG_OPTION_SIM_FAIL_CALL, 0));
    self->reports_until_cancelling = 0;
    require(self, status == VXG_OK || fails || status == VXG_ERROR_CANCELLED);
    return status == VXG_OK ? status : carry_out(self, wanted);
}

static void check_steady_state(trial *self, const order *wanted)
{
    require(self, carry_out(self, wanted) == VXG_OK);
    require(self, vxg_pipeline_count(self->pipeline, VXG_FILTERS_RUN) == 0);
    for (int round = 0; round < 2; round++) {
        for (int which = 0; which < self->count; which++)
            if (self->nodes[which].image)
                assert_ok(vxg_image_modified(self->nodes[which].image));
        require(self, carry_out(self, wanted) == VXG_OK);
    }
    require(self, vxg_pipeline_count(self->pipeline, VXG_DEVICE_ALLOCATIONS) == 0);
    require(self, vxg_pipeline_count(self->pipeline, VXG_HOST_ALLOCATIONS) == 0);
}

static void update_and_check(trial *self)
{
    order wanted = random_order(self);
    bool is_valid = true;
    for (int i = 0; i < wanted.count; i++)
        is_valid &= self->nodes[wanted.targets[i]].is_valid;
    bool has_mishap = is_valid && below(self, 3) == 0;
    vxg_status status =
        has_mishap ? carry_out_with_mishap(self, &wanted) : carry_out(self, &wanted);
    require(self, (status == VXG_OK) == is_valid);
    if (is_valid && below(self, 6) == 0)
        check_steady_state(self, &wanted);
    if (is_valid)
        check_results(self, &wanted);
}

/* ---- Edits ---- */

static void edit_voxels(trial *self, vxg_image *image)
{
    vxg_type type = vxg_image_info(image)->type;
    memcpy(vxg_image_edit(image, type), vxg_image_read(random_source(self, type), type),
           vxg_info_bytes(vxg_image_info(image)));
}

/* An edit that breaks the graph is tried, and then taken back. */
static void edit_node(trial *self, int which)
{
    node *edited = &self->nodes[which], before = *edited;
    if (edited->image && below(self, 2)) {
        edit_voxels(self, edited->image);
    } else if (edited->image) {
        edited->image = random_source(self, random_type(self));
    } else if (edited->kind->parameter && below(self, 3)) {
        choose_parameter(self, which);
    } else {
        choose_input(self, which, below(self, edited->kind->inputs));
    }
    if (apply(self, which))
        return;
    update_and_check(self);
    *edited = before;
    require(self, apply(self, which));
}

static void edit_binding(trial *self, int which)
{
    if (self->nodes[which].kind->outputs == 0)
        return;
    const vxg_info *info = vxg_image_info(self->nodes[which].expected[0]);
    if (self->bound[which] && below(self, 3) == 0) {
        memset(vxg_image_edit(self->bound[which], VXG_ANY_TYPE), 1, vxg_info_bytes(info));
        return;
    }
    vxg_image *image = below(self, 3) ? owned_image(vxg_image_new(info)) : NULL;
    int home = image ? below(self, 3) : 0;
    if (home == 1)
        assert_ok(vxg_image_lock(image, self->context));
    if (home == 2) {
        void *memory = vxg_image_edit_device(image, self->context, VXG_ANY_TYPE);
        image = owned_image(vxg_image_wrap_device(self->context, info, memory, NULL, NULL));
    }
    bind(self, which, image);
}

static void edit(trial *self)
{
    int which = below(self, self->count), action = below(self, 16);
    if (action < 7)
        edit_node(self, action < 2 ? 0 : which);
    else if (action < 9)
        edit_binding(self, which);
    else if (action < 11)
        assert_ok(vxg_keep(self->filters[which], self->is_kept[which] ^= !below(self, 2)));
    else if (action == 11)
        assert_ok(vxg_modified(self->filters[which]));
    else if (action == 12)
        assert_ok(
            vxg_context_set(self->context, VXG_OPTION_FUSION, !self->is_cheap && below(self, 4)));
    else if (action == 13)
        vxg_context_trim(self->context);
    else if (action == 14 && self->count < MOST_NODES)
        add_node(self);
}

/* ---- Acquisition loops, in which a device repeats its launches ---- */

/* Returns whether all of the graph can be computed. */
static bool next_frame(trial *self, unsigned edited, unsigned swapped)
{
    for (int which = 0; which < self->count; which++) {
        node *source = &self->nodes[which];
        if (!source->image || !(edited & VXG_BIT(which)))
            continue;
        if (swapped & VXG_BIT(which))
            source->image = random_source(self, vxg_image_info(source->image)->type);
        else
            edit_voxels(self, source->image);
        apply(self, which);
    }
    bool is_valid = true;
    for (int which = 0; which < self->count; which++)
        is_valid &= self->nodes[which].is_valid;
    return is_valid;
}

static void run_frames(trial *self)
{
    order orders[] = {{.count = 1, .targets = {below(self, self->count)}}, random_order(self)};
    unsigned edited = 1U | (unsigned)below(self, 1 << MOST_NODES),
             swapped = (unsigned)below(self, 1 << MOST_NODES);
    int first = below(self, COUNT(orders));
    for (int frame = 0; frame < FRAMES && next_frame(self, edited, swapped); frame++)
        for (const order *wanted = orders + first; wanted < orders + COUNT(orders); wanted++) {
            require(self, carry_out(self, wanted) == VXG_OK);
            if (frame >= FRAMES - 2)
                check_results(self, wanted);
        }
}

static void run_trial(vxg_context *context, uint64_t seed, bool is_cheap, int steps)
{
    trial self = {.random = seed, .is_cheap = is_cheap, .context = context, .where = ""};
    self.grid = VXG_INFO(.dimension = 1 + below(&self, VXG_AXES));
    for (int axis = 0; axis < self.grid.dimension; axis++) {
        self.grid.size[axis] = 1 + below(&self, axis == 0 ? 12 : 6 - axis);
        self.grid.spacing[axis] = 0.75 + 0.25 * below(&self, 3);
    }
    assert_ok(vxg_context_set(context, VXG_OPTION_FUSION, !is_cheap));
    self.pipeline = vxg_pipeline_new(context);
    assert_ok(vxg_set_progress(self.pipeline, count_down_to_cancelling, &self));
    for (int count = 3 + below(&self, MOST_NODES - 4); count > 0; count--)
        add_node(&self);

    for (int step = 0; step < steps; step++) {
        self.where = formatted("seed %" PRIu64 ", step %d", seed, step);
        update_and_check(&self);
        if (on_device() && below(&self, 6) == 0)
            run_frames(&self);
        for (int edits = below(&self, 4); edits > 0; edits--)
            edit(&self);
    }
    vxg_pipeline_free(self.pipeline);
    for (int slot = 0; slot < RETAINED; slot++) {
        if (self.retained[slot])
            require_images(self.retained[slot], self.retained_values[slot], -1, self.where);
        vxg_image_unref(self.retained[slot]);
    }
}

static void run_trials(uint64_t end, bool is_cheap, int steps)
{
    uint64_t seed = 0;
    char *chosen = getenv("VOXGRAFT_TEST_SEEDS");
    if (chosen && strchr(chosen, '-'))
        seed = strtoull(chosen, NULL, 10);
    if (chosen)
        end = strtoull(strchr(chosen, '-') ? strchr(chosen, '-') + 1 : chosen, NULL, 10);
    else if (test_is_full())
        end *= 10;
    vxg_context *context = vxg_context_new(test_device());
    for (; seed < end; seed++) {
        run_trial(context, seed, is_cheap, steps);
        free_test_images();
        vxg_context_trim(context);
        ck_assert_int_eq(vxg_context_count(context, VXG_DEVICE_BYTES), 0);
        ck_assert_int_eq(vxg_context_count(context, VXG_HOST_BYTES), 0);
    }
    vxg_context_free(context);
}

START_TEST(random_graphs_agree_with_a_naive_evaluator)
{
    if (on_device())
        run_trials(2, false, 5);
    else
        run_trials(60, false, 24);
}
END_TEST

START_TEST(random_graphs_of_few_kernels_agree_with_a_naive_evaluator)
{
    run_trials(40, true, 24);
}
END_TEST

TESTS(property)
{
    ADD_FOR_DEVICES(random_graphs_agree_with_a_naive_evaluator);
    ADD_ON("sim cuda", random_graphs_of_few_kernels_agree_with_a_naive_evaluator, 1);
}
