/* The calls into HDF5, and images in it. volumes_test.py has the files of other programs. */
#include "io/fixture.h"

#include "core/tasks.h"
#include "io/hdf5/file.h"

#include <signal.h>
#include <stdlib.h>
#include <string.h>
#include <sys/resource.h>

static vxg_status make_bytes(const char *words, text *to)
{
    static const int16_t numbers[] = {1, -2, 3, -4, 5, -6};
    hdf5_file *file = NULL;
    TRY(hdf5_create_in_memory(to, &file));
    TRY(hdf5_write_numbers(file, "/group/0/numbers",
                           &(hdf5_array){.type = VXG_I16, .rank = 2, .size = {2, 3}}, numbers));
    TRY(hdf5_write_numbers(file, "/group/none", &(hdf5_array){.type = VXG_F64, .rank = 1}, NULL));
    TRY(hdf5_write_text(file, "words", words));
    TRY(hdf5_finish(file));
    hdf5_close(file);
    return VXG_OK;
}

START_TEST(hdf5_gives_back_what_was_written)
{
    text content = {0};
    assert_ok(make_bytes("some text", &content));
    put_file("a.h5", content.characters, content.length);
    text_free(&content);
    hdf5_file *file = NULL;
    assert_ok(hdf5_open(test_path("a.h5"), &file));
    path_list paths = {0};
    assert_ok(hdf5_list(file, "/", &paths));
    ck_assert_int_eq(paths.count, 3);
    ck_assert_str_eq(paths.items[0], "group/0/numbers");
    ck_assert(hdf5_has(file, (hdf5_name){"/group/0", NULL}));
    ck_assert(!hdf5_has(file, (hdf5_name){"/group/1/numbers", NULL}));
    ck_assert(!hdf5_has(file, (hdf5_name){"/group", "unit"}));

    double *values = NULL;
    int64_t count = 0;
    assert_ok(hdf5_read_reals(file, (hdf5_name){paths.items[0], NULL}, 6, &values, &count));
    ck_assert_int_eq(count, 6);
    ck_assert_double_eq(values[5], -6);
    free(values);
    assert_ok(hdf5_read_reals(file, (hdf5_name){"group/none", NULL}, 6, &values, &count));
    ck_assert_int_eq(count, 0);
    free(values);
    text words = {0};
    assert_ok(hdf5_read_text(file, (hdf5_name){"words", NULL}, &words));
    ck_assert_str_eq(text_string(&words), "some text");

    assert_fails(hdf5_read_reals(file, (hdf5_name){paths.items[0], NULL}, 5, &values, &count),
                 VXG_ERROR_IO, "over 5 values");
    assert_fails(hdf5_read_reals(file, (hdf5_name){"words", NULL}, 6, &values, &count),
                 VXG_ERROR_IO, "words holds no real numbers");
    assert_fails(hdf5_read_text(file, (hdf5_name){"absent", NULL}, &words), VXG_ERROR_IO, "absent");
    text_free(&words);
    path_list_free(&paths);
    hdf5_close(file);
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

/* Each plane has two chunks, of which the second is a row short. */
static picture tall_picture(void)
{
    vxg_info info = VXG_INFO(.type = VXG_U32, .dimension = 3, .size = {1000, 301, 3});
    uint32_t *voxels = test_memory(vxg_info_bytes(&info));
    for (int64_t i = 0, count = vxg_info_samples(&info); i < count; i++)
        voxels[i] = (uint32_t)(i / 7);
    return (picture){info, voxels};
}

START_TEST(hdf5_compresses_planes_of_several_chunks)
{
    picture image = tall_picture();
    save("a.h5", image, VXG_WRITE_COMPRESSED);
    ck_assert_uint_lt(get_file("a.h5").count, vxg_info_bytes(&image.info) / 4);
    picture got = load("a.h5");
    ck_assert(memcmp(got.voxels, image.voxels, vxg_info_bytes(&image.info)) == 0);
}

START_TEST(hdf5_goes_on_after_a_failed_write)
{
    picture image = tall_picture();
    save("a.h5", flat_picture(3), 0);
    struct rlimit usual;
    getrlimit(RLIMIT_FSIZE, &usual);
    void (*handler)(int) = signal(SIGXFSZ, SIG_IGN);
    const char *path = test_path("a.h5");
    setrlimit(RLIMIT_FSIZE, &(struct rlimit){20000, usual.rlim_max});
    vxg_status status = vxg_file_write(path, &image.info, image.voxels, VXG_WRITE_COMPRESSED);
    setrlimit(RLIMIT_FSIZE, &usual);
    signal(SIGXFSZ, handler);
    assert_fails(status, VXG_ERROR_IO, "cannot write");
    assert_flat("a.h5", 3);
    ck_assert_int_eq(count_files(""), 1);
}

TESTS(hdf5)
{
    ADD_IF(HAVE_HDF5, hdf5_gives_back_what_was_written, 1);
    ADD_IF(HAVE_HDF5, hdf5_serves_several_threads, 1);
    ADD_IF(HAVE_HDF5, hdf5_compresses_planes_of_several_chunks, 1);
    ADD_IF(HAVE_HDF5, hdf5_goes_on_after_a_failed_write, 1);
}
