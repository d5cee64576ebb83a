/* The dictionary, and its way through filters. */
#include "pipeline/toys.h"

static vxg_image *labelled(vxg_image *image, const char *key, const char *value)
{
    vxg_metadata *metadata = vxg_metadata_ref(vxg_image_metadata(image));
    assert_ok(vxg_metadata_set(&metadata, key, value));
    vxg_image *view = owned_image(vxg_image_with_metadata(image, metadata));
    vxg_metadata_unref(metadata);
    return view;
}

static vxg_image *liver(void)
{
    return labelled(random_image(shape_info(VXG_F32, "6x5"), 1), "organ", "liver");
}

static const char *listed(const vxg_metadata *metadata)
{
    const char *list = "";
    for (int i = 0; i < vxg_metadata_count(metadata); i++)
        list = formatted("%s%s=%s;", list, vxg_metadata_key(metadata, i),
                         vxg_metadata_value(metadata, i));
    return list;
}

#define assert_keys(image, wanted) ck_assert_str_eq(listed(vxg_image_metadata(image)), wanted)

START_TEST(keys_keep_their_order_and_a_shared_dictionary_never_changes)
{
    vxg_metadata *own = NULL;
    assert_ok(vxg_metadata_set(&own, "b", "1"));
    assert_ok(vxg_metadata_set(&own, "a", ""));
    vxg_metadata *shared = vxg_metadata_ref(own);
    assert_ok(vxg_metadata_set(&own, "b", "2"));
    assert_ok(vxg_metadata_set(&own, "B", vxg_metadata_get(own, "b")));
    ck_assert_str_eq(listed(own), "b=2;a=;B=2;");
    ck_assert_str_eq(listed(shared), "b=1;a=;");
    ck_assert(!vxg_metadata_get(own, "c") && !vxg_metadata_get(NULL, "a"));
    ck_assert(!vxg_metadata_key(own, 3) && !vxg_metadata_value(own, -1));
    assert_fails(vxg_metadata_set(&own, "", "x"), VXG_ERROR_ARGUMENT, "cannot be empty");
    assert_fails(vxg_metadata_set(&own, "a", NULL), VXG_ERROR_ARGUMENT, "the value");
    vxg_metadata_unref(shared);
    vxg_metadata_unref(own);
}
END_TEST

START_TEST(patterns_pick_among_many_keys)
{
    vxg_metadata *all = NULL, *some = NULL;
    for (int i = 0; i < 1000; i++)
        assert_ok(vxg_metadata_set(&all, formatted("Frame%d_Time", i), formatted("%d", i)));
    assert_ok(vxg_metadata_copy(&some, all, "*e*99*Time*"));
    ck_assert_int_eq(vxg_metadata_count(some), 19);
    assert_ok(vxg_metadata_remove(&all, "Frame1*"));
    assert_ok(vxg_metadata_remove(&all, "Frame2"));
    ck_assert_int_eq(vxg_metadata_count(all), 1000 - 111);
    ck_assert_str_eq(vxg_metadata_get(all, "Frame777_Time"), "777");
    assert_ok(vxg_metadata_remove(&all, "*"));
    ck_assert_ptr_null(all);
    vxg_metadata_unref(some);
}
END_TEST

START_TEST(metadata_passes_where_grid_and_components_stay)
{
    static const char *const keeping[] = {"cast u8 ! shift_scale shift=1",
                                          "fft_convolution in1=@in0", "curvature_flow", "resample",
                                          "change_information"};
    static const char *const dropping[] = {"shrink 2", "gradient", "gradient ! vector_magnitude",
                                           "change_information output_origin=1,0",
                                           "change_information output_spacing=2"};
    assert_keys(RUN(keeping[_i], liver()), "organ=liver;");
    assert_keys(RUN(dropping[_i], liver()), "");
}
END_TEST

START_TEST(only_input_0_counts_and_a_part_has_none)
{
    vxg_image *plain = random_image(shape_info(VXG_F32, "6x5"), 2);
    assert_keys(RUN("add in1=@in1", plain, liver()), "");
    vxg_filter *last = BUILD("abs", liver());
    assert_ok(vxg_update_region(last, (int64_t[]){0, 1}, (int64_t[]){6, 2}));
    assert_keys(vxg_output(last, 0), "");
    assert_keys(updated_output(last), "organ=liver;");
    assert_keys(owned_image(vxg_image_slices(liver(), 1, 2)), "");
    assert_keys(owned_image(vxg_image_with_info(liver(), vxg_image_info(plain))), "organ=liver;");
}
END_TEST

START_TEST(filters_set_copy_and_remove_keys)
{
    vxg_image *other = labelled(labelled(IMAGE(VXG_U8, "1", 0), "ab", "1"), "c", "2");
    assert_keys(RUN("set_metadata organ value='left lung' ! set_metadata x value=1", liver()),
                "organ=left lung;x=1;");
    assert_keys(RUN("shrink 2 ! copy_metadata in1=@in0", liver()), "organ=liver;");
    assert_keys(RUN("copy_metadata a* in1=@in1", liver(), other), "organ=liver;ab=1;");
    assert_keys(RUN("copy_metadata in1=@in1 ! remove_metadata c,o*", liver(), other), "ab=1;");
    assert_keys(RUN("remove_metadata", liver()), "");
    assert_fails(TRY_RUN("set_metadata key= value=1", other), VXG_ERROR_ARGUMENT, "empty");
}
END_TEST

START_TEST(each_frame_has_its_own_and_retained_results_keep_theirs)
{
    vxg_filter *last = BUILD("abs ! set_metadata step value=abs ! square", liver());
    vxg_image *first = updated_output(last);
    ck_assert(!on_device() || counted(last, VXG_LAUNCHES) == 1);
    vxg_filter *source = vxg_find(pipeline_of(last), "in0");
    assert_ok(vxg_set_image(source, labelled(liver(), "organ", "spleen")));
    const vxg_metadata *ahead = NULL;
    assert_ok(vxg_output_metadata(last, 0, &ahead));
    ck_assert_str_eq(listed(ahead), "organ=spleen;step=abs;");
    assert_ok(vxg_update(last));
    assert_keys(vxg_output(last, 0), "organ=spleen;step=abs;");
    assert_keys(first, "organ=liver;step=abs;");
    assert_ok(vxg_set_image(source, liver()));
    assert_keys(updated_output(last), "organ=liver;step=abs;");
    ck_assert_int_eq(allocations(last), 0);
}
END_TEST

TESTS(metadata)
{
    ADD(keys_keep_their_order_and_a_shared_dictionary_never_changes);
    ADD(patterns_pick_among_many_keys);
    ADD_LOOP(metadata_passes_where_grid_and_components_stay, 5);
    ADD(only_input_0_counts_and_a_part_has_none);
    ADD(filters_set_copy_and_remove_keys);
    ADD_FOR_DEVICES(each_frame_has_its_own_and_retained_results_keep_theirs);
}
