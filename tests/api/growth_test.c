/* What a caller that was built for a later release may pass, and this one must refuse. */
#include "pipeline/toys.h"

#include <voxgraft/dlpack.h>

#define LATER "needs a later Voxgraft"
#define assert_refused(pointer)                                                                    \
    assert_fails((pointer) ? VXG_OK : vxg_last_status(), VXG_ERROR_UNSUPPORTED, LATER)
/* The two ways in which a struct can be newer, by the number of the test's run. */
#define MAKE_NEWER(value)                                                                          \
    (_i ? ((value).struct_size += 8) : ((value).reserved[COUNT((value).reserved) - 1] = 1))

START_TEST(a_newer_info_is_refused)
{
    vxg_info info = VXG_INFO(.type = VXG_U8, .dimension = 1, .size = {3});
    vxg_image *image = owned_image(vxg_image_new(&info));
    info = *vxg_image_info(image);
    ck_assert_ptr_nonnull(owned_image(vxg_image_new(&info)));
    MAKE_NEWER(info);
    assert_refused(vxg_image_new(&info));
    assert_refused(vxg_image_with_info(image, &info));
}
END_TEST

START_TEST(newer_options_views_and_objects_are_refused)
{
    vxg_file_options options = VXG_FILE_OPTIONS();
    MAKE_NEWER(options);
    assert_refused(vxg_file_open_with(test_path("any.mha"), &options));

    vxg_projection views[2] = {VXG_PROJECTION(.source_to_isocenter = 1)};
    views[1] = views[0];
    MAKE_NEWER(views[1]);
    assert_refused(vxg_geometry_new(2, views, 0));

    vxg_object_type type = {.struct_size = sizeof type, .name = "thing"};
    MAKE_NEWER(type);
    assert_refused(vxg_object_new(&type, &type));
}
END_TEST

START_TEST(a_newer_descriptor_is_refused)
{
    vxg_filter_type type = TOY(.expression = "a");
    MAKE_NEWER(type);
    assert_fails(vxg_register(&type), VXG_ERROR_UNSUPPORTED, LATER);

    vxg_parameter parameters[] = {
        {"old", VXG_REAL, .initial = "1"}, {"new", .kind = VXG_REAL}, {0}};
    if (_i)
        parameters[1].flags = 1U << 30;
    else
        parameters[1].reserved[0] = 1;
    assert_fails(vxg_register(&TOY(.expression = "a", .parameters = parameters)),
                 VXG_ERROR_UNSUPPORTED, "toy: new has");
}
END_TEST

START_TEST(unknown_flags_are_refused)
{
    assert_fails(vxg_register(&TOY(.expression = "a", .flags = 1U << 30)), VXG_ERROR_UNSUPPORTED,
                 LATER);
    assert_refused(vxg_image_to_dlpack(IMAGE(VXG_F32, "1", 0), NULL, 1U << 30));
}
END_TEST

TESTS(growth)
{
    ADD_LOOP(a_newer_info_is_refused, 2);
    ADD_LOOP(newer_options_views_and_objects_are_refused, 2);
    ADD_LOOP(a_newer_descriptor_is_refused, 2);
    ADD(unknown_flags_are_refused);
}
