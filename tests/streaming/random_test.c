/* Random pipelines under random limits give the bits that they give in one piece. */
#include "streaming/budget.h"

#include <voxgraft/file.h>

enum { SIDE = 32, VOLUME = SIDE * SIDE * SIDE * 4, MOST_FILTERS = 7 };

/* Each keeps the type and the grid. A %d takes the number of an earlier filter. */
static const char *const cut_freely[] = {
    "mean radius=1",
    "shift_scale shift=1",
    "subtract in1=@f%d",
    "flip flip_axes=0,0,1 ! " REGRID,
    "permute_axes order=2,0,1 ! " REGRID,
    "crop lower_boundary_crop_size=1,0,9 ! constant_pad pad_upper_bound=1,0,9 ! " REGRID,
    "paste in1=@f%d source_size=20,20,9 source_index=3,4,20 destination_index=5,6,2",
    "rescale_intensity",
};
static const char *const needing_more[] = {"reverse", "host_increment", "split", "repeat count=2",
                                           "recursive_gaussian sigma=2 direction=2"};

typedef struct trial {
    uint64_t random;
    const char *text;
    int filters;
    bool needs_more;
} trial;

static int below(trial *self, int count)
{
    return (int)(random_next(&self->random) >> 33) % count;
}

/* Filter 0 is the source. */
static void make_text(trial *self)
{
    self->filters = 1 + below(self, MOST_FILTERS);
    self->text = "";
    for (int i = 1; i <= self->filters; i++) {
        bool needs_more = below(self, 8) == 0;
        const char *form = needs_more ? needing_more[below(self, COUNT(needing_more))]
                                      : cut_freely[below(self, COUNT(cut_freely))];
        const char *slot = strstr(form, "%d");
        if (slot)
            form = formatted("%.*s%d%s", (int)(slot - form), form, below(self, i), slot + 2);
        int from = below(self, 4) ? i - 1 : below(self, i);
        self->text = formatted("%s , @f%d ! %s name=f%d", self->text, from, form, i);
        self->needs_more |= needs_more;
    }
}

static vxg_image *wanted_of(const trial *self, vxg_image *source, int filter)
{
    return whole_result(
        formatted("@in0 ! " REGRID " name=f0 %s , @f%d ! " REGRID, self->text, filter), source);
}

static vxg_filter *build(trial *self, vxg_image *source)
{
    const char *path = test_path("in.mha");
    if (below(self, 2)) {
        assert_ok(vxg_file_write(path, vxg_image_info(source), vxg_image_read(source, VXG_F32), 0));
        return BUILD(formatted("read %s name=f0 %s", path, self->text));
    }
    if (below(self, 2))
        assert_ok(vxg_image_lock(source, test_context(NULL)));
    return BUILD(formatted("@in0 ! " REGRID " name=f0 %s", self->text), source);
}

/* Returns whether it ran in pieces. */
static bool try_seed(uint64_t seed)
{
    trial self = {.random = seed};
    make_text(&self);
    vxg_image *source = random_image(shape_info(VXG_F32, "32x32x32"), seed);
    vxg_filter *last = build(&self, source);
    vxg_image *bound = bind_new_image(last, source);
    int written = below(&self, self.filters + 1);
    vxg_filter *write = vxg_add(pipeline_of(last), "write", named(last, formatted("f%d", written)));
    vxg_set_text(write, "path", test_path("out.mha"));

    bool binds_twice = written < self.filters && seed % 3 == 0;
    vxg_image *middle =
        binds_twice ? bind_new_image(named(last, formatted("f%d", written)), source) : NULL;

    int64_t limit = VOLUME / 2 + below(&self, 3 * VOLUME);
    set_limit(limit);
    set_option(VXG_OPTION_FUSION, below(&self, 2) && (!on_device() || test_is_full()));
    const char *where = formatted("seed %d, limit %d: %s", (int)seed, (int)limit, self.text);
    vxg_status status = vxg_update_all(pipeline_of(last), 2, (vxg_filter *[]){last, write});
    ck_assert_msg(peak_of(last) <= limit, "%s", where);
    bool was_cut = explains(last, " pieces of ");
    if (status == VXG_ERROR_MEMORY && (self.needs_more || limit < 5 * VOLUME / 2)) {
        set_limit(0);
        was_cut = false;
        status = vxg_update_all(pipeline_of(last), 2, (vxg_filter *[]){last, write});
    }
    ck_assert_msg(status == VXG_OK, "%s: %s", where, vxg_last_error());
    require_images(bound, wanted_of(&self, source, self.filters), -1, where);
    vxg_image *wanted = wanted_of(&self, source, written);
    require_images(image_in(test_path("out.mha")), wanted, -1, where);
    if (middle)
        require_images(middle, wanted, -1, where);
    return was_cut;
}

START_TEST(limits_change_no_bit)
{
    int trials = (on_device() ? 12 : 100) * (test_is_full() ? 10 : 1), cut = 0;
    for (int seed = 1; seed <= trials; seed++) {
        cut += try_seed((uint64_t)seed);
        free_test_images();
    }
    ck_assert_int_gt(cut, trials / 3);
}
END_TEST

TESTS(random_limits)
{
    ADD_FOR_DEVICES(limits_change_no_bit);
}
