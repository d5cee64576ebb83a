/* Objects that filters give, and parameters that follow them or a table's column. */
#include "streaming/budget.h"

static void unref_image(void *image)
{
    vxg_image_unref(image);
}

static const vxg_object_type box_type = {sizeof box_type, "box", .free_data = unref_image};

static vxg_status pack(vxg_job *job)
{
    vxg_image *image = vxg_job_input_image(job, 0);
    vxg_job_give(job, "box", vxg_object_new(&box_type, image ? vxg_image_ref(image) : NULL));
    int64_t length = vxg_job_input_info(job, 0)->size[0];
    vxg_job_give(job, "length", vxg_text_new(formatted("%d", (int)length)));
    return vxg_job_give(job, "formula", vxg_text_new("a * 10"));
}

static vxg_status pack_inside(vxg_job *job)
{
    vxg_add(vxg_job_pipeline(job), "pack", vxg_job_source(job, 0));
    return vxg_job_status(job);
}

static vxg_status unpack(vxg_job *job)
{
    void *image = (void *)vxg_object_data(vxg_job_object(job, "box"), &box_type);
    return vxg_graft(job, 0, vxg_add_image(vxg_job_pipeline(job), image), 0);
}

static const vxg_object_output packed[] = {
    {"box", &box_type}, {"length", &vxg_text_type}, {"formula", &vxg_text_type}, {0}};
static const vxg_parameter takes_box[] = {{"box", VXG_OBJECT, .object_type = &box_type}, {0}};
static const vxg_filter_type toys[] = {
    {sizeof *toys, "pack", .inputs = 1, .objects = packed, .generate_data = pack,
     .gpu_generate_data = pack, .flags = VXG_REPEATABLE},
    {sizeof *toys, "pack_inside", .inputs = 1, .objects = packed, .generate_pipeline = pack_inside},
    {sizeof *toys, "unpack", .outputs = 1, .parameters = takes_box, .generate_pipeline = unpack}};

static const char *packer(int which)
{
    for (int i = 0; i < COUNT(toys); i++)
        assert_ok(vxg_register(&toys[i]));
    return toys[which].name;
}

START_TEST(an_object_carries_an_image_without_a_transfer)
{
    vxg_image *source = IMAGE(VXG_F32, "3", 1, 2, 3);
    vxg_filter *last =
        BUILD(formatted("increment ! %s name=p , unpack box=@p ! increment", packer(_i)), source);
    for (int run = 0; run < 4; run++) {
        *(float *)vxg_image_edit(source, VXG_F32) = (float)run;
        assert_ok(vxg_update(last));
        ck_assert_int_eq(counted(last, VXG_DOWNLOADS), 0);
        ck_assert(run < 3 || allocations(last) == 0);
        assert_values(vxg_output(last, 0), run + 2, 4, 5);
    }
    assert_ok(vxg_update(last));
    ck_assert_int_eq(counted(last, VXG_FILTERS_RUN), 0);

    vxg_object *retained = vxg_object_ref(vxg_output_object(named(last, "p"), "box"));
    *(float *)vxg_image_edit(source, VXG_F32) = 50;
    assert_values(updated_output(last), 52, 4, 5);
    assert_values((vxg_image *)vxg_object_data(retained, &box_type), 4, 3, 4);

    assert_ok(vxg_set_object(vxg_filter_at(pipeline_of(last), 3), "box", retained));
    vxg_object_unref(retained);
    ck_assert(vxg_is_sink(named(last, "p")));
    assert_values(updated_output(last), 5, 4, 5);
}
END_TEST

START_TEST(text_sets_text_and_numbers)
{
    vxg_filter *last = BUILD(formatted("%s name=p , @in0 ! expression formula=@p.formula ! "
                                       "shift_scale shift=@p.length",
                                       packer(_i)),
                             IMAGE(VXG_F32, "3", 1, 2, 3));
    ck_assert_ptr_null(vxg_output_object(named(last, "p"), "length"));
    assert_values(updated_output(last), 13, 23, 33);
    assert_ok(vxg_set_image(named(last, "in0"), IMAGE(VXG_F32, "2", 1, 2)));
    assert_values(updated_output(last), 12, 22);
    ck_assert_str_eq(vxg_object_data(vxg_output_object(named(last, "p"), "length"), &vxg_text_type),
                     "2");
}
END_TEST

START_TEST(a_list_follows_a_column)
{
    vxg_image *labels = IMAGE(VXG_U8, "5", 7, 7, 7, 9, 9);
    vxg_filter *last =
        BUILD("label_statistics name=t , constant size=@t.count origin=@t.label", labels);
    const vxg_info *made = vxg_image_info(updated_output(last));
    ck_assert(made->size[0] == 3 && made->size[1] == 2 && made->origin[1] == 9);
    *(uint8_t *)vxg_image_edit(labels, VXG_U8) = 9;
    ck_assert_int_eq(vxg_image_info(updated_output(last))->size[1], 3);
}
END_TEST

START_TEST(an_object_is_made_under_a_limit_and_after_a_failure)
{
    vxg_image *source = random_image(shape_info(VXG_F32, "64x64x64"), 1);
    vxg_filter *last = BUILD(formatted("increment ! %s name=p , unpack box=@p ! increment ! "
                                       "statistics",
                                       packer(0)),
                             source);
    double wanted = updated_measurement(
        build_pipeline("cpu", "increment ! increment ! statistics", unlimited_copy(source), NULL),
        "sum");
    set_limit(1000);
    assert_fails(vxg_update(last), VXG_ERROR_MEMORY, "memory");
    set_limit(1900 << 10);
    assert_ok(vxg_modified(named(last, "in0")));
    ck_assert_double_eq(updated_measurement(last, "sum"), wanted);
}
END_TEST

START_TEST(what_cannot_be_followed_is_refused)
{
    static const char *const cases[][2] = {
        {"pack name=p , @in0 ! expression formula=@p", "pack gives more than one text: name one"},
        {"pack name=p , unpack box=@p.length", "pack gives no box \"length\"; there is only box"},
        {"pack name=p , @in0 ! resample transform=@p", "pack gives no transform"},
        {"pack name=p , @in0 ! shift_scale shift=@p.formula", "\"a * 10\" is not a number"},
        {"statistics name=p , unpack box=@p.mean", "box cannot follow a measurement"},
        {"histogram name=p , @in0 ! shift_scale shift=@p.count", "shift is no list"},
        {"histogram name=p , constant size=@p.cuont", "the nearest is count"},
        {"histogram name=p , constant size=@p.count", "size"}};
    packer(0);
    for (int i = 0; i < COUNT(cases); i++)
        assert_fails(TRY_RUN(cases[i][0], IMAGE(VXG_F32, "3", 1, 2, 3)), VXG_ERROR_ARGUMENT,
                     cases[i][1]);
}
END_TEST

static vxg_status give_text(vxg_job *job)
{
    return vxg_job_give(job, "result", vxg_text_new("text"));
}

static vxg_status update_giver(const vxg_object_output *objects)
{
    vxg_filter_type type = TOY(.objects = objects, .generate_data = give_text);
    type.outputs = 0;
    return vxg_update(append(BUILD("cast f32", IMAGE(VXG_F32, "1", 1)), type));
}

START_TEST(a_hook_gives_what_its_descriptor_lists)
{
    static const vxg_object_output lists[][3] = {{{"result", &vxg_text_type}},
                                                 {{"result", &vxg_text_type}, {"more", &box_type}},
                                                 {{"result", &box_type}},
                                                 {{"results", &box_type}},
                                                 {{"result", &box_type}, {"result", &box_type}}};
    assert_ok(update_giver(lists[0]));
    assert_fails(update_giver(lists[1]), VXG_ERROR_ARGUMENT, "never gave more");
    assert_fails(update_giver(lists[2]), VXG_ERROR_MISMATCH, "is a text, not a box");
    assert_fails(update_giver(lists[3]), VXG_ERROR_ARGUMENT, "the nearest is results");
    assert_fails(vxg_register(&TOY(.objects = lists[4], .generate_data = give_text)),
                 VXG_ERROR_ARGUMENT, "a name of its own");
}
END_TEST

TESTS(objects)
{
    ADD_ON("cpu sim cuda", an_object_carries_an_image_without_a_transfer, 2);
    ADD_ON("cpu sim cuda", text_sets_text_and_numbers, 2);
    ADD_FOR_DEVICES(a_list_follows_a_column);
    ADD_FOR_DEVICES(an_object_is_made_under_a_limit_and_after_a_failure);
    ADD(what_cannot_be_followed_is_refused);
    ADD(a_hook_gives_what_its_descriptor_lists);
}
