/* A program that runs for days must not grow. */
#include "faults/heap.h"
#include "support/images.h"

enum { UPDATES = 10000, SETTLING_UPDATES = 2000 };

static void raise_to(int64_t *peak, int64_t value)
{
    *peak = value > *peak ? value : *peak;
}

START_TEST(memory_stays_flat_while_parameters_and_shapes_change)
{
    vxg_context *context = test_context(NULL);
    vxg_filter *last = BUILD("shift_scale name=shift ! rescale_intensity name=range ! "
                             "gradient_magnitude ! binary_threshold name=cut",
                             IMAGE(VXG_F32, "1x1", 0));
    vxg_pipeline *pipeline = pipeline_of(last);
    uint64_t state = 1;
    int64_t host[2] = {0}, device[2] = {0}; /* the peaks while settling, and later */
    for (int update = 0; update < UPDATES; update++) {
        int64_t width = 4 * (int64_t)(2 + random_next(&state) % 8);
        int64_t height = 3 + (int64_t)(random_next(&state) % 8);
        if (update % 3 == 0) {
            vxg_image *frame =
                vxg_image_new(&VXG_INFO(.type = VXG_F32, .dimension = 2, .size = {width, height}));
            vxg_set_image(vxg_find(pipeline, "in0"), frame);
            vxg_image_unref(frame);
        }
        vxg_set_real(vxg_find(pipeline, "cut"), "lower_threshold", (double)height);
        if (update % 2 == 0)
            vxg_set_real(vxg_find(pipeline, "range"), "output_maximum", update + 1);
        if (vxg_update(last) != VXG_OK || !vxg_image_read(vxg_output(last, 0), VXG_U8))
            ck_abort_msg("update %d: %s", update, vxg_last_error());
        raise_to(&host[update >= SETTLING_UPDATES], heap_bytes());
        raise_to(&device[update >= SETTLING_UPDATES], vxg_context_count(context, VXG_DEVICE_BYTES));
    }
    /* Which shapes meet in the pool is a matter of chance. Two bytes an update would exceed this.
     */
    enum { SLACK = 12000 };
    ck_assert_int_le(host[1], host[0] + SLACK);
    ck_assert_int_le(device[1], device[0] + SLACK);
}
END_TEST

TESTS(endurance)
{
    ADD_ON(test_is_full() ? "cpu sim cuda" : "cpu cuda",
           memory_stays_flat_while_parameters_and_shapes_change, 1);
}
