#include "support/images.h"

#include <stdlib.h>

START_TEST(orders_by_size_and_then_by_label)
{
    vxg_image *in = IMAGE(VXG_I16, "5x2", 3, 0, -2, 9, 0, 700, 700, -2, 700, 1);
    assert_values(RUN("relabel_component", in), 4, 0, 2, 5, 0, 1, 1, 2, 1, 3);
    assert_values(RUN("relabel_component sort_by_object_size=0", in), 3, 0, 1, 4, 0, 5, 5, 1, 5, 2);
    vxg_filter *large = BUILD("relabel_component minimum_object_size=2", in);
    assert_values(updated_output(large), 0, 0, 2, 0, 0, 1, 1, 2, 1, 0);
    ck_assert_double_eq(updated_measurement(large, "number_of_objects"), 2);
    ck_assert_double_eq(updated_measurement(large, "original_number_of_objects"), 5);
    assert_values(updated_column(large, "original_label"), 700, -2);
    assert_values(updated_column(large, "size_of_objects_in_pixels"), 3, 2);

    vxg_filter *empty = BUILD("relabel_component", IMAGE(VXG_I16, "2", 0, 0));
    assert_values(updated_output(empty), 0, 0);
    ck_assert_double_eq(updated_measurement(empty, "original_number_of_objects"), 0);
    assert_values(RUN("relabel_component", IMAGE(VXG_I16, "2", -7, -7)), 1, 1);
    assert_fails(TRY_RUN("relabel_component", IMAGE(VXG_F32, "1", 1)), VXG_ERROR_MISMATCH, "f32");
}
END_TEST

START_TEST(refuses_more_labels_than_the_type_holds)
{
    int8_t labels[128], wanted[128];
    for (int i = 0; i < 128; i++) {
        labels[i] = (int8_t)(i - 128);
        wanted[i] = (int8_t)((i + 1) % 128);
    }
    vxg_image *in = image_of_samples(shape_info(VXG_I8, "128"), labels);
    vxg_filter *built = BUILD("relabel_component", in);
    assert_fails(vxg_update(built), VXG_ERROR_UNSUPPORTED, "128 labels, and i8 numbers only 127");
    ((int8_t *)vxg_image_edit(in, VXG_I8))[127] = 0;
    require_samples(updated_output(built), wanted, sizeof wanted, HERE);
    ck_assert_double_eq(updated_measurement(built, "number_of_objects"), 127);
    ck_assert_int_eq(vxg_pipeline_count(pipeline_of(built), VXG_FILTERS_RUN), 0);
}
END_TEST

typedef struct object {
    uint64_t label, size;
    int number;
} object;

static int by_size_and_label(const void *one, const void *other)
{
    const object *a = one, *b = other;
    return a->size != b->size ? (a->size > b->size ? -1 : 1) : a->label < b->label ? -1 : 1;
}

/* Low numbers are the most frequent. Their labels are `number * factor`, which wraps. */
static void check_objects(const char *shape, int count, uint64_t factor)
{
    vxg_info info = shape_info(VXG_U64, shape);
    size_t bytes = vxg_info_bytes(&info), voxels = bytes / sizeof(uint64_t);
    uint64_t *labels = test_memory(bytes), *wanted = test_memory(bytes), state = 5;
    object *objects = test_memory((size_t)count * sizeof *objects);
    for (size_t i = 0, number = 0; i < voxels; i++) {
        if (random_next(&state) % 3 == 0) {
            uint64_t limit = 1 + random_next(&state) % (uint64_t)count;
            number = random_next(&state) % limit;
        }
        labels[i] = number * factor;
        wanted[i] = number;
        objects[number] = (object){labels[i], objects[number].size + 1, (int)number};
    }
    qsort(objects + 1, (size_t)count - 1, sizeof *objects, by_size_and_label);
    uint64_t *ranks = test_memory((size_t)count * sizeof *ranks);
    for (int rank = 1; rank < count && objects[rank].size >= 2; rank++)
        ranks[objects[rank].number] = (uint64_t)rank;
    for (size_t i = 0; i < voxels; i++)
        wanted[i] = ranks[wanted[i]];
    require_samples(RUN("relabel_component minimum_object_size=2", image_of_samples(info, labels)),
                    wanted, bytes, shape);
}

START_TEST(orders_labels_of_any_value)
{
    check_objects("7x5x3x2", 60, UINT64_MAX);
    check_objects("67x51", 900, (uint64_t)1 << 53);
    /* This is large enough to have its corners counted. */
    check_objects("129x65x33", 1500, 0x5851F42D4C957F2D);
    if (test_is_full())
        check_objects("1000003", 300000, 1);
}
END_TEST

START_TEST(allocates_nothing_for_more_labels)
{
    vxg_info info = shape_info(VXG_U64, "600x500");
    vxg_image *in = random_image_between(info, 1, 1, 1);
    vxg_filter *built = BUILD("relabel_component", in);
    ck_assert_double_eq(updated_measurement(built, "number_of_objects"), 1);
    uint64_t *labels = vxg_image_edit(in, VXG_U64);
    for (int i = 0; i < 5000; i++)
        labels[i * 60] = 2 + (uint64_t)i;
    ck_assert_double_eq(updated_measurement(built, "number_of_objects"), 5001);
    ck_assert_int_eq(vxg_pipeline_count(pipeline_of(built), VXG_DEVICE_ALLOCATIONS), 0);
    ck_assert_int_eq(vxg_pipeline_count(pipeline_of(built), VXG_DOWNLOADS), 0);
}
END_TEST

TESTS(relabel)
{
    ADD_FOR_DEVICES(orders_by_size_and_then_by_label);
    ADD_FOR_DEVICES(refuses_more_labels_than_the_type_holds);
    ADD_FOR_DEVICES(orders_labels_of_any_value);
    ADD_ON("sim cuda", allocates_nothing_for_more_labels, 1);
}
