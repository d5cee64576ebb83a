/* The filters read, write and preview. */
#include "io/fixture.h"

#include <voxgraft/voxgraft.h>

#include <math.h>
#include <stdio.h>
#include <string.h>
#include <sys/resource.h>
#include <unistd.h>

static vxg_context *context;
static vxg_pipeline *pipeline;

/* Paths in the text are relative to the test's folder. Gives the last filter. */
static vxg_filter *build(const char *words)
{
    ck_assert(chdir(test_path("")) == 0);
    context = context ? context : vxg_context_new("cpu");
    vxg_pipeline_free(pipeline);
    pipeline = vxg_pipeline_new(context);
    assert_ok(vxg_parse(pipeline, words));
    int last = 0;
    while (vxg_filter_at(pipeline, last + 1))
        last++;
    return vxg_filter_at(pipeline, last);
}

static picture output_of(vxg_filter *filter)
{
    vxg_image *image = vxg_output(filter, 0);
    ck_assert_msg(image, "%s", vxg_last_error());
    return (picture){*vxg_image_info(image), (void *)vxg_image_read(image, VXG_ANY_TYPE)};
}

START_TEST(read_gives_any_box)
{
    static const int64_t index[] = {1, 2, 1, 1}, size[] = {3, 2, 2, 1};
    int dimension = _i + 1;
    picture image = make_picture(VXG_U16, dimension, 2);
    save("a.mha", image, VXG_WRITE_COMPRESSED);
    vxg_filter *read = build("read a.mha");
    assert_ok(vxg_update_region(read, index, size));
    picture box = output_of(read);
    ck_assert_mem_eq(box.info.size, size, (size_t)dimension * sizeof *size);
    for (int64_t i = 0; i < vxg_info_samples(&box.info) / 2; i++) {
        int64_t rest = i, voxel = 0, stride = 1;
        for (int axis = 0; axis < dimension; axis++) {
            voxel += (index[axis] + rest % size[axis]) * stride;
            rest /= size[axis];
            stride *= image.info.size[axis];
        }
        ck_assert_mem_eq((uint16_t *)box.voxels + 2 * i, (uint16_t *)image.voxels + 2 * voxel, 4);
    }
}

static void put_row(const char *voxels)
{
    save("a.mhd",
         (picture){VXG_INFO(.type = VXG_U8, .dimension = 1, .size = {(int64_t)strlen(voxels)}),
                   (void *)voxels},
         0);
}

START_TEST(read_follows_a_rewritten_file)
{
    vxg_filter *write = build("read a.mhd ! write b.nrrd");
    assert_fails(vxg_update(write), VXG_ERROR_IO, "a.mhd");
    put_row("ab");
    assert_ok(vxg_update(write));
    put_text("a.raw", "cd");
    assert_ok(vxg_update(write));
    ck_assert_mem_eq(load("b.nrrd").voxels, "cd", 2);
    put_row("longer");
    assert_ok(vxg_update(write));
    ck_assert_mem_eq(load("b.nrrd").voxels, "longer", 6);

    vxg_file *written = vxg_file_open("b.nrrd");
    assert_ok(vxg_update(write));
    ck_assert(!vxg_file_changed(written));
    vxg_file_close(written);
}

START_TEST(an_update_reads_files_before_it_replaces_them)
{
    put_row("ab");
    build("read a.mhd ! cast u16 ! write a.mhd , read a.mhd ! write b.mha");
    assert_ok(vxg_update_all(pipeline, 0, NULL));
    ck_assert_mem_eq(load("a.mhd").voxels, ((uint16_t[]){'a', 'b'}), 4);
    ck_assert_mem_eq(load("b.mha").voxels, "ab", 2);
}

static void cancel_late(void *user, double fraction)
{
    (void)user;
    if (fraction > 0.7)
        vxg_cancel(pipeline);
}

START_TEST(a_failed_update_replaces_no_file)
{
    put_row("ab");
    build("read a.mhd name=a ! shift_scale 1 ! write a.mhd , "
          "@a ! gradient_anisotropic_diffusion ! write b.mha");
    assert_ok(vxg_set_progress(pipeline, cancel_late, NULL));
    assert_fails(vxg_update_all(pipeline, 0, NULL), VXG_ERROR_CANCELLED, "cancelled");
    ck_assert_mem_eq(load("a.mhd").voxels, "ab", 2);
    ck_assert_int_eq(count_files(""), 2);

    assert_ok(vxg_set_progress(pipeline, NULL, NULL));
    assert_ok(vxg_update_all(pipeline, 0, NULL));
    ck_assert_mem_eq(load("a.mhd").voxels, "bc", 2);
}

START_TEST(a_failed_update_replaces_no_preview)
{
    put_row("ab");
    put_text("p.mha", "earlier");
    build("read a.mhd name=a ! preview p.mha , @a ! gradient_anisotropic_diffusion ! write b.mha");
    assert_ok(vxg_set_progress(pipeline, cancel_late, NULL));
    assert_fails(vxg_update_all(pipeline, 0, NULL), VXG_ERROR_CANCELLED, "cancelled");
    ck_assert_str_eq(get_file("p.mha").at, "earlier");

    assert_ok(vxg_set_progress(pipeline, NULL, NULL));
    assert_ok(vxg_update_all(pipeline, 0, NULL));
    ck_assert_int_eq(load("p.mha").info.size[0], 512);
}

static const struct {
    const char *words, *file;
} OUTPUTS[] = {
    {"write a.mha", "a.mha"},
    {"preview a.mha", "a.mha"},
    {"write a.mhd", "a.raw"},
    {"write a%d.mha", "a2.mha"},
};

START_TEST(an_output_that_was_moved_or_changed_is_written_again)
{
    const char *file = OUTPUTS[_i].file;
    vxg_filter *sink = build(formatted("constant 1 size=4,4,4 ! %s", OUTPUTS[_i].words));
    assert_ok(vxg_update(sink));
    bytes first = get_file(file);
    assert_ok(vxg_update(sink));
    ck_assert_int_eq(vxg_pipeline_count(pipeline, VXG_FILTERS_RUN), 0);

    ck_assert(rename(file, "moved") == 0);
    assert_ok(vxg_update(sink));
    ck_assert_mem_eq(get_file(file).at, first.at, first.count);
    put_file(file, test_memory(first.count), first.count);
    assert_ok(vxg_update(sink));
    ck_assert_mem_eq(get_file(file).at, first.at, first.count);
}

START_TEST(the_caller_may_commit_the_files_of_an_update)
{
    put_row("ab");
    build("read a.mhd name=a ! shift_scale 1 ! write a.mhd , @a ! preview p.mha");
    vxg_transaction *abandoned = vxg_transaction_new(), *committed = vxg_transaction_new();
    assert_ok(vxg_set_transaction(pipeline, abandoned));
    assert_ok(vxg_update_all(pipeline, 0, NULL));
    vxg_transaction_free(abandoned);
    ck_assert_int_eq(count_files(""), 2);

    assert_ok(vxg_set_transaction(pipeline, committed));
    assert_ok(vxg_update_all(pipeline, 0, NULL));
    build("constant"); /* the files outlive their pipeline */
    assert_ok(vxg_transaction_add_bytes(committed, "notes.txt", "text", 4));
    ck_assert_mem_eq(load("a.mhd").voxels, "ab", 2);
    assert_ok(vxg_transaction_commit(committed));
    vxg_transaction_free(committed);
    ck_assert_mem_eq(load("a.mhd").voxels, "bc", 2);
    ck_assert_str_eq(get_file("notes.txt").at, "text");
    ck_assert_int_eq(count_files(""), 4);
}

START_TEST(two_writes_to_one_file_are_refused)
{
    build("constant 1 size=2,2 ! write a.mha , constant 2 size=2,2 ! write ./a.mha");
    assert_fails(vxg_update_all(pipeline, 0, NULL), VXG_ERROR_ARGUMENT, "written twice");
    ck_assert_int_eq(count_files(""), 0);
}

/* Each descriptor is the lowest that is free, so a further open file shows. */
static int lowest_free_descriptor(void)
{
    int descriptor = dup(STDIN_FILENO);
    close(descriptor);
    return descriptor;
}

START_TEST(a_pipeline_holds_no_file_open_between_updates)
{
    const char *name = _i ? "a.tif" : "a.mha";
    save(name, flat_picture(2), 0);
    vxg_filter *read = build(formatted("read %s", name));
    int usual = lowest_free_descriptor();
    ck_assert(vxg_output_info(read, 0));
    ck_assert_int_eq(lowest_free_descriptor(), usual);
    assert_ok(vxg_update_region(read, (int64_t[]){0, 0, 1}, (int64_t[]){1, 1, 1}));
    ck_assert_int_eq(lowest_free_descriptor(), usual);
    assert_ok(vxg_update(read));
    ck_assert_int_eq(lowest_free_descriptor(), usual);
    assert_same_voxels(output_of(read), flat_picture(2));
}

START_TEST(an_update_reads_more_files_than_may_be_open)
{
    save("a.mha", flat_picture(1), 0);
    build(repeated("read a.mha , ", 100, "read a.mha"));
    struct rlimit usual;
    ck_assert(getrlimit(RLIMIT_NOFILE, &usual) == 0);
    setrlimit(RLIMIT_NOFILE, &(struct rlimit){50, usual.rlim_max});
    vxg_status status = vxg_update_all(pipeline, 0, NULL);
    setrlimit(RLIMIT_NOFILE, &usual);
    assert_ok(status);
}

/* Among these limits are some at which the attempt in one piece writes, and then runs short. */
START_TEST(numbered_files_are_read_as_they_were_under_any_limit)
{
    enum { VOXELS = 32 * 32 * 32 };
    int successes = 0;
    for (int64_t limit = 4 * VOXELS; limit < 16 * VOXELS; limit += VOXELS / 2) {
        assert_ok(vxg_update(
            build("constant constant=1 size=32,32,32 output_pixel_type=u8 ! write w%d.mha")));
        build("read w%d.mha name=a ! shift_scale scale=0 ! write w%d.mha , "
              "@a ! signed_maurer_distance_map ! write z.mha , @a ! write copy.mha");
        assert_ok(vxg_context_set(context, VXG_OPTION_THREADS, 1));
        assert_ok(vxg_context_set(context, VXG_OPTION_MEMORY, limit));
        bool has_worked = vxg_update_all(pipeline, 0, NULL) == VXG_OK;
        assert_ok(vxg_context_set(context, VXG_OPTION_MEMORY, 0));
        ck_assert_int_eq(*(uint8_t *)load("w0.mha").voxels, !has_worked);
        ck_assert(!has_worked || *(uint8_t *)load("copy.mha").voxels == 1);
        successes += has_worked;
    }
    ck_assert_int_gt(successes, 0);
}

START_TEST(a_large_write_can_be_cancelled)
{
    vxg_filter *write = build("constant size=256,256,400 output_pixel_type=u8 ! write a.mha");
    assert_ok(vxg_set_progress(pipeline, cancel_late, NULL));
    assert_fails(vxg_update(write), VXG_ERROR_CANCELLED, "cancelled");
    ck_assert(!vxg_filter_device(write));
    ck_assert_int_eq(count_files(""), 0);
}

START_TEST(two_detached_headers_keep_their_own_voxels)
{
    const char *const texts[] = {
        "read a.mhd ! shift_scale 1 ! write a.nhdr",
        "read a.mhd name=a ! shift_scale 1 ! write a.nhdr , @a ! write a.mhd"};
    for (int round = 0; round < 2; round++) {
        put_row("ab");
        build(texts[_i]);
        assert_ok(vxg_update_all(pipeline, 0, NULL));
        ck_assert_mem_eq(load("a.mhd").voxels, "ab", 2);
        ck_assert_mem_eq(load("a.nhdr").voxels, "bc", 2);
        ck_assert_int_eq(count_files(""), 4);
    }
}

START_TEST(a_shortage_names_the_filter_that_needs_whole_images)
{
    save("k.mha", make_picture(VXG_F32, 3, 1), 0);
    assert_ok(vxg_update(build("constant size=64,64,64 ! write a.mha")));
    vxg_filter *write = build("read k.mha name=k , read a.mha "
                              "! convolution in1=@k boundary_condition=periodic_pad ! write b.mha");
    assert_ok(vxg_context_set(context, VXG_OPTION_MEMORY, 1 << 19));
    assert_fails(vxg_update(write), VXG_ERROR_MEMORY, "convolution: out of host memory");
    assert_ok(vxg_context_set(context, VXG_OPTION_MEMORY, 0));
}

START_TEST(new_voxels_are_not_read_by_an_old_header)
{
    char voxels[2];
    put_row("ab");
    vxg_file *file = vxg_file_open(test_path("a.mhd"));
    put_row("longer");
    assert_fails(vxg_file_read(file, 0, 1, voxels), VXG_ERROR_IO, "has changed");
    vxg_file_close(file);
}

START_TEST(read_takes_a_layout_and_a_grid)
{
    put_text("s1.bin", "x\1\2\3\4");
    put_text("s2.bin", "x\5\6\7\10");
    put_text("s3.bin", "left out");
    vxg_filter *read =
        build("read s%d.bin numbers=1,2 size=1,1 pixel_type=u16 components=2 header_size=1 "
              "big_endian=1 spacing=0.5 origin=1,2,3 direction=0,1,0,-1,0,0,0,0,1");
    assert_ok(vxg_update(read));
    picture got = output_of(read);
    assert_same_grid(&got.info,
                     &VXG_INFO(.type = VXG_U16, .dimension = 3, .components = 2, .size = {1, 1, 2},
                               .spacing = {0.5, 0.5, 0.5}, .origin = {1, 2, 3},
                               .direction = {{0, 1, 0}, {-1, 0, 0}, {0, 0, 1}}),
                     1e-12);
    ck_assert_mem_eq(got.voxels, ((uint16_t[]){0x102, 0x304, 0x506, 0x708}), 8);
    assert_fails(vxg_update(build("read s1.bin size=5")), VXG_ERROR_ARGUMENT, "pixel_type");
    assert_fails(vxg_update(build("read s1.bin size=5 pixel_type=u8 spacing=1,2")),
                 VXG_ERROR_ARGUMENT, "spacing");
    assert_fails(vxg_update(build("read s1.bin series=1")), VXG_ERROR_ARGUMENT, "DICOM");
}

START_TEST(write_refuses_before_any_work)
{
    save("a.mha", make_picture(VXG_U8, 4, 1), 0);
    assert_fails(vxg_update(build("read a.mha ! write b.vtk")), VXG_ERROR_MISMATCH, "3 dimensions");
    ck_assert(!vxg_filter_device(vxg_filter_at(pipeline, 0)));
}

START_TEST(preview_shows_the_middle_slices_to_scale)
{
    int16_t voxels[2][3][4];
    for (int i = 0; i < 24; i++)
        voxels[i / 12][i / 4 % 3][i % 4] =
            (int16_t)(1000 + 100 * (i / 12) + 10 * (i / 4 % 3) + i % 4);
    save("a.mha",
         (picture){
             VXG_INFO(.type = VXG_I16, .dimension = 3, .size = {4, 3, 2}, .spacing = {1, 1, 2}),
             voxels},
         0);
    assert_ok(vxg_update(
        build("read a.mha ! preview p.mha size=4 window_minimum=1000 window_maximum=1255")));
    static const uint8_t wanted[4][11] = {
        {100, 101, 102, 103, 110, 111, 112, 113, 102, 112, 122},
        {110, 111, 112, 113, 110, 111, 112, 113, 102, 112, 122},
        {120, 121, 122, 123, 10, 11, 12, 13, 2, 12, 22},
        {0, 0, 0, 0, 10, 11, 12, 13, 2, 12, 22},
    };
    picture got = load("p.mha");
    ck_assert(got.info.size[0] == 11 && got.info.size[1] == 4);
    ck_assert_mem_eq(got.voxels, wanted, sizeof wanted);
    assert_fails(vxg_update(build("read a.mha ! preview p.mha window_minimum=2 window_maximum=1")),
                 VXG_ERROR_ARGUMENT, "below");
}

START_TEST(preview_finds_a_window_despite_outliers)
{
    float voxels[400];
    for (int i = 0; i < COUNT(voxels); i++)
        voxels[i] = (float)(i % 3 * 50 - 50);
    voxels[3] = 1e30F;
    voxels[4] = NAN;
    save("a.mha", (picture){VXG_INFO(.type = VXG_F32, .dimension = 2, .size = {20, 20}), voxels},
         0);
    assert_ok(vxg_update(build("read a.mha ! preview p.mha size=20")));
    ck_assert_mem_eq(load("p.mha").voxels, ((uint8_t[]){0, 128, 255, 255, 0}), 5);
}

START_TEST(preview_streams_beside_a_write)
{
    enum { LIMIT = 1 << 19 };
    static const char *const shapes[] = {"400003", "701x601", "67x71x89", "31x29x23x21"};
    vxg_image *image = random_image(shape_info(VXG_I16, shapes[_i]), 1);
    picture source = {*vxg_image_info(image), (void *)vxg_image_read(image, VXG_I16)};
    save("a.mha", source, 0);
    assert_ok(vxg_update(build("read a.mha ! preview whole.mha size=40")));
    build("read a.mha name=a ! cast f32 ! write a.mha , @a ! preview pieces.mha size=40");
    assert_ok(vxg_context_set(context, VXG_OPTION_MEMORY, LIMIT));
    vxg_status status = vxg_update_all(pipeline, 0, NULL);
    assert_ok(vxg_context_set(context, VXG_OPTION_MEMORY, 0));
    assert_ok(status);
    assert_same_voxels(load("pieces.mha"), load("whole.mha"));
}

START_TEST(preview_shows_colours_and_lengths)
{
    vxg_info info = VXG_INFO(.type = VXG_U8, .dimension = 1, .components = 4, .size = {1});
    save("a.mha", (picture){info, (uint8_t[]){3, 4, 0, 12}}, 0);
    assert_ok(vxg_update(build("read a.mha ! preview p.mha size=1")));
    ck_assert_mem_eq(load("p.mha").voxels, ((uint8_t[]){3, 4, 0}), 3);
    info.type = VXG_I8;
    save("a.mha", (picture){info, (int8_t[]){3, -4, 0, 12}}, 0);
    assert_ok(
        vxg_update(build("read a.mha ! preview p.mha size=1 window_minimum=0 window_maximum=255")));
    ck_assert_int_eq(*(uint8_t *)load("p.mha").voxels, 13);
}

TESTS(filters)
{
    ADD_LOOP(read_gives_any_box, VXG_AXES);
    ADD(read_follows_a_rewritten_file);
    ADD(an_update_reads_files_before_it_replaces_them);
    ADD(a_failed_update_replaces_no_file);
    ADD(a_failed_update_replaces_no_preview);
    ADD_LOOP(an_output_that_was_moved_or_changed_is_written_again, COUNT(OUTPUTS));
    ADD(the_caller_may_commit_the_files_of_an_update);
    ADD(two_writes_to_one_file_are_refused);
    ADD_LOOP(a_pipeline_holds_no_file_open_between_updates, 1 + HAVE_TIFF);
    ADD(an_update_reads_more_files_than_may_be_open);
    ADD(numbered_files_are_read_as_they_were_under_any_limit);
    ADD(a_large_write_can_be_cancelled);
    ADD_LOOP(two_detached_headers_keep_their_own_voxels, 2);
    ADD(a_shortage_names_the_filter_that_needs_whole_images);
    ADD(new_voxels_are_not_read_by_an_old_header);
    ADD(read_takes_a_layout_and_a_grid);
    ADD(write_refuses_before_any_work);
    ADD(preview_shows_the_middle_slices_to_scale);
    ADD(preview_finds_a_window_despite_outliers);
    ADD_LOOP(preview_streams_beside_a_write, VXG_AXES);
    ADD(preview_shows_colours_and_lengths);
}
