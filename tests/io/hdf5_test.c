/* The calls into HDF5. */
#include "io/fixture.h"

#include "core/tasks.h"
#include "io/hdf5/file.h"

#include <stdio.h>
#include <stdlib.h>

static vxg_status make_bytes(const char *words, text *to)
{
    static const int16_t numbers[] = {1, -2, 3, -4, 5, -6};
    hdf5_file *file = NULL;
    TRY(hdf5_create(&file));
    TRY(hdf5_write_numbers(file, "/group/0/numbers",
                           &(hdf5_array){.type = VXG_I16, .rank = 2, .size = {2, 3}}, numbers));
    TRY(hdf5_write_numbers(file, "/group/none", &(hdf5_array){.type = VXG_F64, .rank = 1}, NULL));
    TRY(hdf5_write_text(file, "words", words));
    TRY(hdf5_bytes(file, to));
    hdf5_close(file);
    return VXG_OK;
}

static void save_sample(const char *name, size_t missing_bytes)
{
    text content = {0};
    assert_ok(make_bytes("some text", &content));
    put_file(name, content.characters, content.length - missing_bytes);
    text_free(&content);
}

START_TEST(hdf5_gives_back_what_was_written)
{
    save_sample("a.h5", 0);
    hdf5_file *file = NULL;
    assert_ok(hdf5_open(test_path("a.h5"), &file));
    path_list paths = {0};
    assert_ok(hdf5_list(file, &paths));
    ck_assert_int_eq(paths.count, 3);
    ck_assert_str_eq(paths.items[0], "group/0/numbers");
    ck_assert(hdf5_has(file, (hdf5_name){"/group/0", NULL}));
    ck_assert(!hdf5_has(file, (hdf5_name){"/group/1/numbers", NULL}));
    ck_assert(!hdf5_has(file, (hdf5_name){"/group", "unit"}));

    double *values = NULL;
    int64_t count = 0;
    assert_ok(hdf5_read_reals(file, (hdf5_name){paths.items[0], NULL}, &values, &count));
    ck_assert_int_eq(count, 6);
    ck_assert_double_eq(values[5], -6);
    free(values);
    assert_ok(hdf5_read_reals(file, (hdf5_name){"group/none", NULL}, &values, &count));
    ck_assert_int_eq(count, 0);
    free(values);
    text words = {0};
    assert_ok(hdf5_read_text(file, (hdf5_name){"words", NULL}, &words));
    ck_assert_str_eq(text_string(&words), "some text");

    assert_fails(hdf5_read_reals(file, (hdf5_name){"words", NULL}, &values, &count), VXG_ERROR_IO,
                 "words holds no numbers");
    assert_fails(hdf5_read_text(file, (hdf5_name){"absent", NULL}, &words), VXG_ERROR_IO, "absent");
    text_free(&words);
    path_list_free(&paths);
    hdf5_close(file);
}

START_TEST(hdf5_refuses_a_cut_file)
{
    save_sample("a.h5", 1);
    hdf5_file *file = NULL;
    assert_fails(hdf5_open(test_path("a.h5"), &file), VXG_ERROR_IO, "truncated file");
}

static vxg_status make_one(void *contents, int64_t task, int worker)
{
    (void)worker;
    return make_bytes("the same", (text *)contents + task);
}

START_TEST(hdf5_serves_several_threads)
{
    enum { COUNT = 32 };
    text contents[COUNT] = {0};
    assert_ok(tasks_run(4, COUNT, (task_steps){.first = make_one}, contents));
    for (int i = COUNT - 1; i >= 0; i--) {
        ck_assert_int_eq(contents[i].length, contents[0].length);
        ck_assert_mem_eq(contents[i].characters, contents[0].characters, contents[0].length);
        text_free(&contents[i]);
    }
}

TESTS(hdf5)
{
    ADD_IF(HAVE_HDF5, hdf5_gives_back_what_was_written, 1);
    ADD_IF(HAVE_HDF5, hdf5_refuses_a_cut_file, 1);
    ADD_IF(HAVE_HDF5, hdf5_serves_several_threads, 1);
}
