/* Tables, as an outside filter makes them. */
#include "pipeline/toys.h"

/* Hands on its input, and lists the places of its samples that are above 0. */
static vxg_status list_positives(vxg_job *job)
{
    const vxg_view *in = vxg_job_input(job, 0, VXG_F32);
    int64_t rows = 0;
    for (int64_t i = 0; in && i < in->samples; i++)
        rows += ((const float *)in->read)[i] > 0;
    const vxg_view *places = vxg_job_column(job, "place", VXG_U16, rows);
    for (int64_t i = 0, row = 0; in && places && i < in->samples; i++)
        if (((const float *)in->read)[i] > 0)
            ((uint16_t *)places->write)[row++] = (uint16_t)i;
    return vxg_graft_image(job, 0, vxg_job_input_image(job, 0));
}

static const vxg_filter_type positives = {.struct_size = sizeof(vxg_filter_type),
                                          .name = "positives",
                                          .inputs = 1,
                                          .outputs = 1,
                                          .flags = VXG_MAKES_TABLE,
                                          .generate_data = list_positives};

static vxg_status list_on_the_side(vxg_job *job)
{
    vxg_add_type(vxg_job_pipeline(job), &positives, vxg_job_source(job, 0));
    return vxg_graft(job, 0, vxg_job_source(job, 0), 0);
}

START_TEST(a_table_follows_its_input_and_may_be_empty)
{
    vxg_image *source = IMAGE(VXG_F32, "3", 1, -1, 2);
    vxg_filter *last = append(
        BUILD("cast f32", source),
        _i ? TOY(.flags = VXG_MAKES_TABLE, .generate_pipeline = list_on_the_side) : positives);
    ck_assert_ptr_null(vxg_columns(last));
    assert_fails(vxg_last_status(), VXG_ERROR_ARGUMENT, "no table yet");
    assert_samples(updated_column(last, "place"), uint16_t, 0, 2);

    float *voxels = vxg_image_edit(source, VXG_F32);
    voxels[0] = voxels[2] = 0;
    assert_ok(vxg_update(last));
    const vxg_column *columns = vxg_columns(last);
    ck_assert_str_eq(columns[0].name, "place");
    ck_assert(columns[0].rows == 0 && !columns[1].name);
}
END_TEST

START_TEST(a_composite_in_mid_pipeline_makes_its_table_on_the_side)
{
    vxg_image *source = IMAGE(VXG_F32, "3", 1, -1, 2);
    vxg_filter *input = BUILD("cast f32", source);
    vxg_filter *middle =
        append(input, TOY(.flags = VXG_MAKES_TABLE, .generate_pipeline = list_on_the_side));
    vxg_filter *last = vxg_add(pipeline_of(input), "abs", middle);
    assert_values(updated_output(last), 1, 1, 2);
    const vxg_column *places = vxg_column_find(middle, "place", VXG_U16);
    ck_assert(places && places->rows == 2);
    assert_ok(vxg_update(last));
    ck_assert_int_eq(counted(input, VXG_FILTERS_RUN), 0);

    ((float *)vxg_image_edit(source, VXG_F32))[1] = 3;
    assert_ok(vxg_update(last));
    places = vxg_column_find(middle, "place", VXG_U16);
    ck_assert(places && places->rows == 3);
}
END_TEST

START_TEST(a_wrong_name_or_type_is_an_error)
{
    vxg_filter *first = BUILD("cast f32", IMAGE(VXG_F32, "1", 1)), *last = append(first, positives);
    assert_ok(vxg_update(last));
    ck_assert_ptr_null(vxg_column_find(last, "plaec", VXG_U16));
    assert_fails(vxg_last_status(), VXG_ERROR_ARGUMENT, "the nearest is place");
    ck_assert_ptr_null(vxg_column_find(last, "place", VXG_F64));
    assert_fails(vxg_last_status(), VXG_ERROR_MISMATCH, "u16, not f64");
    ck_assert_ptr_null(vxg_columns(first));
    assert_fails(vxg_last_status(), VXG_ERROR_ARGUMENT, "makes no table");
}
END_TEST

static vxg_status repeat_a_name(vxg_job *job)
{
    vxg_job_column(job, "place", VXG_U16, 1);
    return list_positives(job);
}

static vxg_status differ_in_length(vxg_job *job)
{
    vxg_job_column(job, "other", VXG_U16, 2);
    return list_positives(job);
}

static vxg_status make_no_column(vxg_job *job)
{
    return vxg_graft_image(job, 0, vxg_job_input_image(job, 0));
}

START_TEST(a_hook_s_misuse_is_an_error)
{
    static const struct {
        unsigned flags;
        vxg_hook *hook;
        const char *words;
    } cases[] = {{0, list_positives, "VXG_MAKES_TABLE"},
                 {VXG_MAKES_TABLE, repeat_a_name, "a name of its own"},
                 {VXG_MAKES_TABLE, differ_in_length, "differ in length"},
                 {VXG_MAKES_TABLE, make_no_column, "never asked"}};
    vxg_filter *last = append(BUILD("cast f32", IMAGE(VXG_F32, "1", 1)),
                              TOY(.flags = cases[_i].flags, .generate_data = cases[_i].hook));
    assert_fails(vxg_update(last), VXG_ERROR_ARGUMENT, cases[_i].words);
    ck_assert_ptr_null(vxg_columns(last));
}
END_TEST

TESTS(table)
{
    ADD_LOOP(a_table_follows_its_input_and_may_be_empty, 2);
    ADD_FOR_DEVICES(a_composite_in_mid_pipeline_makes_its_table_on_the_side);
    ADD(a_wrong_name_or_type_is_an_error);
    ADD_LOOP(a_hook_s_misuse_is_an_error, 4);
}
