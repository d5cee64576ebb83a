/* What every iterative filter promises. */
#include "support/images.h"

static const char *const filters[] = {"curvature_flow", "gradient_anisotropic_diffusion",
                                      "curvature_anisotropic_diffusion",
                                      "richardson_lucy_deconvolution in1=@in1"};

static vxg_filter *loop(int filter, int iterations, const char *shape)
{
    return BUILD(formatted("%s number_of_iterations=%d", filters[filter], iterations),
                 random_image_between(shape_info(VXG_F32, shape), 1, 1, 100),
                 random_image_between(shape_info(VXG_F32, "3x2x3"), 2, 0, 1));
}

/* Allocations, transfers and plans so far. */
static int64_t expenses(void)
{
    static const vxg_counter counters[] = {VXG_DEVICE_ALLOCATIONS, VXG_HOST_ALLOCATIONS,
                                           VXG_UPLOADS, VXG_DOWNLOADS, VXG_FFT_PLANS};
    int64_t sum = 0;
    for (int i = 0; i < COUNT(counters); i++)
        sum += vxg_context_count(test_context(NULL), counters[i]);
    return sum;
}

typedef struct watcher {
    vxg_pipeline *cancelled; /* half way, unless NULL */
    int reports;
    double last;
    int64_t early_expenses, late_expenses;
} watcher;

static void watch(void *user, double fraction)
{
    watcher *self = user;
    self->reports++;
    self->last = fraction;
    if (fraction < 0.2)
        self->early_expenses = expenses();
    if (fraction < 0.95)
        self->late_expenses = expenses();
    if (fraction > 0.5 && self->cancelled)
        vxg_cancel(self->cancelled);
}

START_TEST(later_iterations_allocate_and_transfer_nothing)
{
    vxg_filter *filter = loop(_i, 20, "9x8x7");
    watcher watching = {0};
    vxg_set_progress(pipeline_of(filter), watch, &watching);
    assert_ok(vxg_update(filter));
    ck_assert_int_gt(watching.early_expenses, 0);
    ck_assert_int_eq(watching.late_expenses, watching.early_expenses);
    ck_assert_int_ge(watching.reports, 20);
}
END_TEST

START_TEST(can_be_cancelled_and_run_again)
{
    vxg_filter *filter = loop(_i, 20, "9x8x7");
    watcher watching = {.cancelled = pipeline_of(filter)};
    vxg_set_progress(pipeline_of(filter), watch, &watching);
    assert_fails(vxg_update(filter), VXG_ERROR_CANCELLED, "cancelled");
    ck_assert_double_lt(watching.last, 0.6);
    watching.cancelled = NULL;
    assert_same(updated_output(filter), updated_output(loop(_i, 20, "9x8x7")));
}
END_TEST

START_TEST(the_number_of_threads_changes_no_bit)
{
    assert_ok(vxg_context_set(test_context(NULL), VXG_OPTION_THREADS, 1));
    vxg_image *alone = updated_output(loop(_i, 2, "71x60x50"));
    assert_ok(vxg_context_set(test_context(NULL), VXG_OPTION_THREADS, 5));
    assert_same(updated_output(loop(_i, 2, "71x60x50")), alone);
}
END_TEST

TESTS(loops)
{
    ADD_ON("cpu sim cuda", later_iterations_allocate_and_transfer_nothing, COUNT(filters));
    ADD_ON("cpu sim cuda", can_be_cancelled_and_run_again, COUNT(filters));
    ADD_ON("cpu cuda", the_number_of_threads_changes_no_bit, COUNT(filters));
}
