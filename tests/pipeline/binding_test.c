/* Outputs that go to the caller's memory. */
#include "pipeline/toys.h"

static vxg_image *wrapped(const char *shape, float *memory)
{
    vxg_info info = shape_info(VXG_F32, shape);
    return owned_image(vxg_image_wrap(&info, memory, NULL, NULL));
}

START_TEST(an_output_arrives_in_host_memory_frame_after_frame)
{
    bool is_locked = _i % 2;
    static float in[2], out[2];
    vxg_image *frame = wrapped("2", in), *picture = wrapped("2", out);
    if (is_locked) {
        assert_ok(vxg_image_lock(frame, test_context(NULL)));
        assert_ok(vxg_image_lock(picture, test_context(NULL)));
    }
    vxg_filter *last = BUILD(
        _i < 2 ? "increment ! reverse" : "reverse ! triple ! shift_scale shift=3 scale=0.5", frame);
    assert_ok(vxg_bind_output(last, 0, picture));
    for (int number = 1; number <= 4; number++) {
        in[0] = (float)number;
        assert_ok(vxg_image_modified(frame));
        assert_ok(vxg_start(pipeline_of(last), 0, NULL));
        assert_ok(vxg_wait(pipeline_of(last)));
        ck_assert(out[1] == (float)(number + 1) * (_i < 2 ? 1 : 1.5F));
        ck_assert_ptr_eq(vxg_output(last, 0), picture);
        ck_assert(counted(last, VXG_UPLOADS) == on_device() &&
                  counted(last, VXG_DOWNLOADS) == on_device());
        ck_assert(number == 1 || allocations(last) == 0);
    }
}
END_TEST

START_TEST(an_output_is_computed_where_it_is_bound)
{
    vxg_context *context = test_context(NULL);
    vxg_image *source = IMAGE(VXG_F32, "2", 1, 2), *owner = IMAGE(VXG_F32, "2", 0, 0);
    ck_assert(vxg_image_read_device(source, context, VXG_F32));
    void *memory = vxg_image_edit_device(owner, context, VXG_F32);
    vxg_filter *last = BUILD(_i ? "host_increment" : "increment", source);
    assert_ok(vxg_bind_output(
        last, 0,
        owned_image(vxg_image_wrap_device(context, vxg_image_info(owner), memory, NULL, NULL))));
    assert_ok(vxg_update(last));
    ck_assert_int_eq(allocations(last), _i && on_device());
    ck_assert_int_eq(counted(last, VXG_UPLOADS) + counted(last, VXG_DOWNLOADS), _i && on_device());
    assert_values(owner, 2, 3);
}
END_TEST

START_TEST(slices_of_a_stack_are_filled_in_turn)
{
    vxg_context *context = test_context(NULL);
    vxg_image *owner = IMAGE(VXG_F32, "2x3", 9, 9, 9, 9, 9, 9), *stack = owner;
    if (_i == 1)
        assert_ok(vxg_image_lock(stack, context));
    if (_i == 2)
        stack = owned_image(vxg_image_wrap_device(context, vxg_image_info(owner),
                                                  vxg_image_edit_device(owner, context, VXG_F32),
                                                  NULL, NULL));
    vxg_filter *last = BUILD("increment", IMAGE(VXG_F32, "1", 0));
    for (int slice = 0; slice < 3; slice += 2) {
        assert_ok(vxg_set_image(named(last, "in0"), IMAGE(VXG_F32, "2", slice, 10 + slice)));
        assert_ok(vxg_bind_output(last, 0, owned_image(vxg_image_slices(stack, slice, 1))));
        assert_ok(vxg_update(last));
    }
    assert_values(stack, 1, 11, 9, 9, 3, 13);
}
END_TEST

START_TEST(regions_fill_the_slices_of_one_image)
{
    vxg_image *whole = IMAGE(VXG_F32, "2x2", 0, 0, 0, 0);
    vxg_filter *last = BUILD("increment", IMAGE(VXG_F32, "2x2", 1, 2, 3, 4));
    for (int slice = 0; slice < 2; slice++) {
        assert_ok(vxg_bind_output(last, 0, owned_image(vxg_image_slices(whole, slice, 1))));
        assert_ok(vxg_update_region(last, (int64_t[]){0, slice}, (int64_t[]){2, 1}));
    }
    assert_values(whole, 2, 3, 4, 5);
}
END_TEST

START_TEST(two_outputs_bound_to_one_stack_are_not_computed_again)
{
    vxg_image *stack = IMAGE(VXG_F32, "1x2", 0, 0);
    vxg_filter *last = BUILD("increment name=first ! increment", IMAGE(VXG_F32, "1", 1));
    assert_ok(vxg_bind_output(named(last, "first"), 0, owned_image(vxg_image_slices(stack, 0, 1))));
    assert_ok(vxg_bind_output(last, 0, owned_image(vxg_image_slices(stack, 1, 1))));
    assert_ok(vxg_update(last));
    assert_values(stack, 2, 3);
    assert_ok(vxg_update(last));
    ck_assert_int_eq(counted(last, VXG_FILTERS_RUN) + counted(last, VXG_DOWNLOADS), 0);
}
END_TEST

START_TEST(rebinding_fills_the_new_image_and_lets_go_of_the_old)
{
    static float first[1], second[1];
    vxg_filter *last = BUILD("increment name=middle ! increment", IMAGE(VXG_F32, "1", 1));
    vxg_filter *middle = named(last, "middle");
    assert_ok(vxg_bind_output(middle, 0, wrapped("1", first)));
    assert_values(updated_output(last), 3);
    ck_assert(first[0] == 2);

    assert_ok(vxg_bind_output(middle, 0, wrapped("1", second)));
    first[0] = -1;
    assert_ok(vxg_update(last));
    ck_assert(first[0] == -1 && second[0] == 2);

    assert_ok(vxg_bind_output(middle, 0, NULL));
    second[0] = -1;
    assert_ok(vxg_modified(last));
    assert_values(updated_output(last), 3);
    ck_assert(second[0] == -1);
}
END_TEST

START_TEST(a_bound_image_that_was_changed_is_filled_again)
{
    vxg_image *bound = IMAGE(VXG_F32, "1", 0);
    vxg_filter *last = BUILD("increment", IMAGE(VXG_F32, "1", 1));
    assert_ok(vxg_bind_output(last, 0, bound));
    assert_ok(vxg_update(last));
    *(float *)vxg_image_edit(bound, VXG_F32) = 50;
    assert_values(updated_output(last), 2);
}
END_TEST

START_TEST(a_bound_image_feeds_another_pipeline)
{
    vxg_image *between = IMAGE(VXG_F32, "1", 0), *source = IMAGE(VXG_F32, "1", 1);
    vxg_filter *first = BUILD("increment", source), *second = BUILD("increment", between);
    assert_ok(vxg_bind_output(first, 0, between));
    for (int value = 1; value < 4; value++) {
        *(float *)vxg_image_edit(source, VXG_F32) = (float)value;
        assert_ok(vxg_update(first));
        assert_values(updated_output(second), value + 2);
    }
}
END_TEST

START_TEST(what_a_composite_hands_on_stays_out_of_bound_memory)
{
    vxg_image *source = IMAGE(VXG_F32, "1", 1), *bound = IMAGE(VXG_F32, "1", 0);
    vxg_filter *last = BUILD("increment name=kept ! pass_through", source);
    assert_ok(vxg_keep(named(last, "kept"), true));
    assert_ok(vxg_bind_output(last, 0, bound));
    assert_ok(vxg_update(last));
    vxg_image *retained = owned_image(vxg_image_ref(vxg_output(named(last, "kept"), 0)));
    *(float *)vxg_image_edit(source, VXG_F32) = 5;
    assert_values(updated_output(last), 6);
    assert_values(retained, 2);
}
END_TEST

START_TEST(a_bound_image_must_fit_and_be_no_input)
{
    vxg_image *source = IMAGE(VXG_F32, "2", 1, 2);
    vxg_filter *last = BUILD("increment", source);
    assert_ok(vxg_bind_output(last, 0, IMAGE(VXG_F32, "1", 0)));
    assert_fails(vxg_update(last), VXG_ERROR_MISMATCH, "the image bound to it is f32 1");
    assert_ok(vxg_bind_output(last, 0, IMAGE(VXG_I32, "2", 0, 0)));
    assert_fails(vxg_update(last), VXG_ERROR_MISMATCH, "the image bound to it is i32 2");
    assert_ok(vxg_bind_output(last, 0, source));
    assert_fails(vxg_update(last), VXG_ERROR_ARGUMENT, "also an input");
    assert_values(source, 1, 2);

    float memory[4] = {0};
    last = BUILD("reverse", wrapped("2", memory));
    assert_ok(vxg_bind_output(last, 0, wrapped("2", memory + 1)));
    assert_fails(vxg_update(last), VXG_ERROR_ARGUMENT, "also an input");
    assert_ok(vxg_bind_output(last, 0, wrapped("2", memory + 2)));
    assert_ok(vxg_update(last));
}
END_TEST

START_TEST(two_outputs_cannot_be_bound_to_the_same_voxels)
{
    vxg_image *bound = IMAGE(VXG_F32, "2", 0, 0);
    vxg_filter *last = BUILD("increment name=first ! reverse", IMAGE(VXG_F32, "2", 1, 2));
    assert_ok(vxg_bind_output(named(last, "first"), 0, bound));
    assert_ok(vxg_bind_output(last, 0, bound));
    assert_fails(vxg_update(last), VXG_ERROR_ARGUMENT, "another output");
}
END_TEST

TESTS(binding)
{
    ADD_ON("cpu sim cuda", an_output_arrives_in_host_memory_frame_after_frame, 4);
    ADD_ON("cpu sim cuda", an_output_is_computed_where_it_is_bound, 2);
    ADD_ON("cpu sim cuda", slices_of_a_stack_are_filled_in_turn, 3);
    ADD_FOR_DEVICES(regions_fill_the_slices_of_one_image);
    ADD_FOR_DEVICES(two_outputs_bound_to_one_stack_are_not_computed_again);
    ADD_FOR_DEVICES(rebinding_fills_the_new_image_and_lets_go_of_the_old);
    ADD_FOR_DEVICES(a_bound_image_that_was_changed_is_filled_again);
    ADD_FOR_DEVICES(a_bound_image_feeds_another_pipeline);
    ADD(what_a_composite_hands_on_stays_out_of_bound_memory);
    ADD(a_bound_image_must_fit_and_be_no_input);
    ADD(two_outputs_cannot_be_bound_to_the_same_voxels);
}
