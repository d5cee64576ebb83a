#include "support/images.h"

#include <voxgraft/filter.h>

#include <stdio.h>

static vxg_context *context;
static vxg_pipeline *pipeline;
static char last_label[64];

/* The source `pair` has two outputs of one voxel: its value, and ten times that. */
static vxg_status pair_information(vxg_job *job)
{
    for (int i = 0; i < 2; i++)
        *vxg_job_output_info(job, i) = VXG_INFO(.type = VXG_F64, .dimension = 1, .size = {1});
    return VXG_OK;
}

static vxg_status pair_data(vxg_job *job)
{
    snprintf(last_label, sizeof last_label, "%s", vxg_job_text(job, "label"));
    for (int i = 0; i < 2; i++) {
        const vxg_view *out = vxg_job_output(job, i, VXG_F64);
        if (out)
            *(double *)out->write = vxg_job_real(job, "value") * (i ? 10 : 1);
    }
    return vxg_job_status(job);
}

static const vxg_filter_type pair = {
    .struct_size = sizeof pair,
    .name = "pair",
    .help = "a value and its tenfold",
    .outputs = 2,
    .parameters =
        (const vxg_parameter[]){
            {.name = "value", .kind = VXG_REAL, .initial = "1", .help = "the first output"},
            {.name = "label", .kind = VXG_TEXT, .initial = "none", .help = "noted when it runs"},
            {0},
        },
    .generate_output_information = pair_information,
    .generate_data = pair_data,
};

static void begin(void)
{
    if (!vxg_filter_type_find("pair"))
        assert_ok(vxg_register(&pair));
    context = vxg_context_new("cpu");
    pipeline = vxg_pipeline_new(context);
    ck_assert_ptr_nonnull(pipeline);
}

static void end(void)
{
    vxg_pipeline_free(pipeline);
    vxg_context_free(context);
}

static double voxel_of(const char *name)
{
    vxg_filter *filter = vxg_find(pipeline, name);
    assert_ok(vxg_update(filter));
    const double *voxel = vxg_image_read(vxg_output(filter, 0), VXG_F64);
    ck_assert_ptr_nonnull(voxel);
    return *voxel;
}

static const struct {
    const char *text;
    double result;
} pipelines[] = {
    {"pair name=out", 1},
    {"pair -3 name=out", -3},
    {"pair name=out label=x 4", 4},
    {"pair value=3 ! shift_scale shift=1 scale=2 ! shift_scale 5 name=out", 13},
    {"pair 3 name=a , pair 10 ! subtract in1=@a name=out", 7},
    {"pair 3 name=a , pair 10 name=b , subtract in1=@b in0=@a name=out", -7},
    {"pair 3 name=a , @a ! shift_scale 1 ! subtract in1=@a name=out", 1},
    {"pair 3 name=a , @a.1 ! subtract in1=@a.0 name=out", 27},
    {"pair 3 name=a ! subtract in1=@a.1 name=out", -27},
    {"@a ! subtract in1=@b name=out , pair 5 name=a , pair 2 name=b", 3},
    {"pair 3 name=a ! compare in1=@a.1 name=c , @a ! shift_scale shift=@c.rmse name=out", 30},
    {"pair ! shift_scale @c.rmse name=out , pair name=a ! compare in1=@a.1 name=c", 10},
    {"# twice\npair '2' \\\n '!' shift_scale scale=\"2\" name=out # four", 4},
};

START_TEST(builds_what_the_text_says)
{
    begin();
    assert_ok(vxg_parse(pipeline, pipelines[_i].text));
    ck_assert_double_eq(voxel_of("out"), pipelines[_i].result);
    end();
}
END_TEST

START_TEST(a_given_word_is_never_split)
{
    begin();
    const char *words[] = {"pair", "label=a=b 'c' # ! ,", "name=out"};
    assert_ok(vxg_parse_words(pipeline, COUNT(words), words));
    voxel_of("out");
    ck_assert_str_eq(last_label, "a=b 'c' # ! ,");
    end();
}
END_TEST

START_TEST(later_text_sees_earlier_filters)
{
    begin();
    assert_ok(vxg_set_name(vxg_add(pipeline, "pair", NULL), "source"));
    assert_ok(vxg_parse(pipeline, "@source ! shift_scale 1 name=two"));
    assert_ok(vxg_parse(pipeline, "@source.1 ! subtract in1=@two name=out"));
    ck_assert_double_eq(voxel_of("out"), 8);
    end();
}
END_TEST

static const char *const errors[][2] = {
    {" # nothing", "no filters"},
    {"pair !", "line 1, column 6: a filter must follow '!'"},
    {"pair ,", "a filter must follow ','"},
    {"! pair", "expected a filter, not '!'"},
    {"pair ! , pair", "column 8: expected a filter, not ','"},
    {"pair\n  ! shift_scal", "line 2, column 5"},
    {"pair ! shift_scal", "shift_scale"},
    {"pair valeu=2", "value"},
    {"pair\r\nvalue=two", "line 2, column 1"},
    {"pair 1 cast f32", "'cast' is a word too many"},
    {"pair value=1 value=2", "value is given twice"},
    {"pair ! abs cast", "no parameter to take 'cast'"},
    {"'pair ! cast f32'", "is one word"},
    {"pair ! subtract @kept", "as in in1=@kept"},
    {"pair ! subtract in1=kept", "after an @"},
    {"pair ! subtract in0=@kept", "in0 is given twice"},
    {"@kept ! subtract in0=@kept", "in0 is given twice"},
    {"@kept ! subtract in2=@kept", "column 18"},
    {"@kept.2 ! cast f32", "column 1:"},
    {"@kept", "! and a filter must follow"},
    {"pair ! @kept", "can only start a chain"},
    {"pair name=mask ! subtract in1=@musk", "did you mean 'mask'"},
    {"@a ! cast f32", "give one name=a"},
    {"read @x.mha", "write ./@x.mha"},
    {"@kept ! subtract in1=@kept.rmse", "must be an output's number"},
    {"@kept ! shift_scale shift=@kept", "name a measurement"},
    {"@kept ! shift_scale shift=@kept.mean", "column 21: shift_scale: pair measures nothing"},
    {"pair name=kept", "kept"},
    {"@b ! cast f32 name=a ! cast f64 name=b", "cycle"},
    {"pair label='open", "never closed"},
};

START_TEST(an_error_is_explained_and_has_no_effect)
{
    begin();
    assert_ok(vxg_parse(pipeline, "pair 7 name=kept"));
    assert_fails(vxg_parse(pipeline, errors[_i][0]), VXG_ERROR_ARGUMENT, errors[_i][1]);
    ck_assert_ptr_null(vxg_filter_at(pipeline, 1));
    ck_assert(vxg_is_sink(vxg_find(pipeline, "kept")));

    ck_assert_int_eq(vxg_parse(pipeline, "a_later_error"), VXG_ERROR_ARGUMENT);
    assert_fails(vxg_update_all(pipeline, 0, NULL), VXG_ERROR_ARGUMENT, errors[_i][1]);
    vxg_pipeline_clear_error(pipeline);
    ck_assert_double_eq(voxel_of("kept"), 7);
    end();
}
END_TEST

START_TEST(bad_arguments_are_refused)
{
    begin();
    const char *words[] = {"pair", "!", "nonsense", NULL};
    assert_fails(vxg_parse_words(pipeline, 3, words), VXG_ERROR_ARGUMENT, "word 3");
    assert_fails(vxg_parse_words(pipeline, 4, words), VXG_ERROR_ARGUMENT, "null");
    assert_fails(vxg_parse_words(pipeline, 1, NULL), VXG_ERROR_ARGUMENT, "null");
    assert_fails(vxg_parse_words(pipeline, -1, words), VXG_ERROR_ARGUMENT, "count");
    assert_fails(vxg_parse_words(NULL, 1, words), VXG_ERROR_ARGUMENT, "pipeline is null");
    assert_fails(vxg_parse(pipeline, NULL), VXG_ERROR_ARGUMENT, "text is null");
    assert_fails(vxg_parse(NULL, "pair"), VXG_ERROR_ARGUMENT, "pipeline is null");
    end();
}
END_TEST

START_TEST(text_past_the_limits_is_refused)
{
    enum { MIB = 1 << 20, WORDS = 65536 };
    begin();
    const char *comment = repeated("#", 1023, "\n");
    const char *text = repeated(comment, 16 * MIB / 1024, " ");
    assert_fails(vxg_parse(pipeline, text), VXG_ERROR_ARGUMENT, "limit of 16 MiB");
    assert_fails(vxg_parse(pipeline, repeated("pair , ", WORDS / 2, "pair")), VXG_ERROR_ARGUMENT,
                 "over 65536 words");
    const char **words = test_memory((WORDS + 1) * sizeof *words);
    for (int i = 0; i <= WORDS; i++)
        words[i] = i % 2 ? "," : "pair";
    assert_fails(vxg_parse_words(pipeline, WORDS + 1, words), VXG_ERROR_ARGUMENT,
                 "over 65536 words");
    ck_assert_ptr_null(vxg_filter_at(pipeline, 0));

    assert_ok(vxg_parse(pipeline, repeated("pair , ", WORDS / 2 - 1, "pair 3")));
    ck_assert_ptr_nonnull(vxg_filter_at(pipeline, WORDS / 2 - 1));
    end();
}
END_TEST

TESTS(parse)
{
    ADD_LOOP(builds_what_the_text_says, COUNT(pipelines));
    ADD(a_given_word_is_never_split);
    ADD(later_text_sees_earlier_filters);
    ADD_LOOP(an_error_is_explained_and_has_no_effect, COUNT(errors));
    ADD(bad_arguments_are_refused);
    ADD(text_past_the_limits_is_refused);
}
