/* A write that fails or is killed leaves the earlier image. */
#include "io/fixture.h"

#include <errno.h>
#include <fcntl.h>
#include <signal.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <sys/resource.h>
#include <sys/stat.h>
#include <sys/syscall.h>
#include <sys/wait.h>
#include <unistd.h>

static const char *const NAMES[] = {
    "a.mhd",     "a.nhdr",   "a.mha", "a.nrrd", "a.vtk", "a.npy", "a%d.mha", "a.zarr",
#if HAVE_NIFTI
    "a.hdr",     "a.nii.gz",
#endif
#if HAVE_TIFF
    "a.tif",
#endif
#if HAVE_PNG
    "a%02d.png",
#endif
#if HAVE_JPEG
    "a%02d.jpg",
#endif
};

/* The library is part of this program, so its renames and links come here. */
static int renames_before_fault = -1;
static enum { FAILS_ONCE, FAILS_FOR_GOOD, KILLS, STOPS } fault;
static bool has_hard_links = true;

int rename(const char *old, const char *new)
{
    if (renames_before_fault < 0 || renames_before_fault-- > 0)
        return renameat(AT_FDCWD, old, AT_FDCWD, new);
    if (fault == KILLS || fault == STOPS) {
        raise(fault == KILLS ? SIGKILL : SIGSTOP);
        return renameat(AT_FDCWD, old, AT_FDCWD, new);
    }
    renames_before_fault = fault == FAILS_FOR_GOOD ? 0 : -1;
    errno = EIO;
    return -1;
}

int link(const char *from, const char *to)
{
    errno = EPERM;
    return has_hard_links ? linkat(AT_FDCWD, from, AT_FDCWD, to, 0) : -1;
}

/* File systems without hard links mostly cannot exchange either. */
int renameat2(int oldfd, const char *old, int newfd, const char *new, unsigned flags)
{
    errno = EINVAL;
    return has_hard_links ? (int)syscall(SYS_renameat2, oldfd, old, newfd, new, flags) : -1;
}

static picture large_picture(void)
{
    picture image = {.info = VXG_INFO(.type = VXG_U8, .dimension = 3, .size = {200, 200, 3})};
    uint8_t *voxels = image.voxels = test_memory(vxg_info_bytes(&image.info));
    for (uint32_t i = 0, noise = 1; i < vxg_info_bytes(&image.info); i++)
        voxels[i] = (uint8_t)((noise = noise * 1664525 + 1013904223) >> 24);
    return image;
}

START_TEST(a_full_disk_is_an_error_and_loses_nothing)
{
    save(NAMES[_i], flat_picture(1), 0);
    picture earlier = load(NAMES[_i]), image = large_picture();
    int files = count_files("");
    const char *path = test_path(NAMES[_i]);
    struct rlimit usual;
    ck_assert(getrlimit(RLIMIT_FSIZE, &usual) == 0);
    signal(SIGXFSZ, SIG_IGN);
    setrlimit(RLIMIT_FSIZE, &(struct rlimit){10000, usual.rlim_max});
    vxg_status status = vxg_file_write(path, &image.info, image.voxels, 0);
    setrlimit(RLIMIT_FSIZE, &usual);
    assert_fails(status, VXG_ERROR_IO, strerror(EFBIG));
    assert_same_voxels(load(NAMES[_i]), earlier);
    ck_assert_int_eq(count_files(""), files);
}

/* Replaces an image, a table and a second image together, and adds a new file. */
static vxg_status replace_several(const char *name, int value)
{
    const char *const images[] = {name, "second.mhd"};
    picture image = flat_picture(value);
    vxg_transaction *files = vxg_transaction_new();
    for (int i = 0; i < COUNT(images); i++) {
        vxg_writer *writer = vxg_writer_new(test_path(images[i]), &image.info, 0, NULL);
        assert_ok(vxg_writer_write(writer, 0, FLAT_SLICES, image.voxels));
        assert_ok(vxg_transaction_add(files, writer));
    }
    assert_ok(vxg_transaction_add_bytes(files, test_path("table"), image.voxels, 1));
    assert_ok(vxg_transaction_add_bytes(files, test_path(formatted("new%d", value)), "", 0));
    vxg_status status = vxg_transaction_commit(files);
    vxg_transaction_free(files);
    return status;
}

START_TEST(a_failed_rename_leaves_all_earlier_files)
{
    const char *name = NAMES[_i / 2];
    has_hard_links = _i % 2;
    assert_ok(replace_several(name, 1));
    picture earlier = load(name);
    int files = count_files(""), step = 0;
    for (; renames_before_fault = step, replace_several(name, 2) != VXG_OK; step++) {
        assert_fails(vxg_last_status(), VXG_ERROR_IO, strerror(EIO));
        assert_same_voxels(load(name), earlier);
        assert_flat("second.mhd", 1);
        ck_assert_int_eq(get_file("table").at[0], 1);
        ck_assert_int_eq(count_files(""), files);
    }
    ck_assert(step >= 6 && renames_before_fault == 0);
    ck_assert_int_eq(load(name).info.size[0], 2);
    ck_assert_int_eq(count_files(""), files + 1);
}

static void run_in_folder(const char *command)
{
    ck_assert(chdir(test_path("")) == 0 && system(command) == 0);
}

/* What the manual says to do after a kill. */
static void remove_temporary_files(void)
{
    run_in_folder("rm -rf .voxgraft-*");
}

static void restore_earlier_files(void)
{
    run_in_folder("for f in voxgraft-earlier-*/*; do [ ! -e $f ] || [ $f -ef ${f#*/} ] || "
                  "mv $f .; done; rm -rf voxgraft-earlier-*");
}

static const char *const SEVERAL_FILES[] = {
    "a.mhd", "a.nhdr",  "a%d.mha", "a%d.mhd",
#if HAVE_NIFTI
    "a.hdr", "a%d.img",
#endif
};
enum { HEADERS_THAT_NAME_THEIR_DATA = 2 };

START_TEST(files_that_cannot_be_put_back_are_kept)
{
    save(SEVERAL_FILES[_i], flat_picture(1), 0);
    fault = FAILS_FOR_GOOD;
    renames_before_fault = 2;
    assert_fails(try_save(SEVERAL_FILES[_i], flat_picture(2)), VXG_ERROR_IO, "voxgraft-earlier-");
    restore_earlier_files();
    assert_flat(SEVERAL_FILES[_i], 1);
}

static pid_t start_saving(const char *name, int value, int renames)
{
    pid_t child = fork();
    if (child == 0) {
        renames_before_fault = renames;
        _exit(try_save(name, flat_picture(value)));
    }
    return child;
}

/* Whether the fault has killed or stopped the child. Otherwise it has succeeded. */
static bool meets_fault(pid_t child)
{
    int outcome = 0;
    ck_assert(waitpid(child, &outcome, WUNTRACED) == child);
    ck_assert(!WIFEXITED(outcome) || WEXITSTATUS(outcome) == 0);
    return !WIFEXITED(outcome);
}

START_TEST(a_kill_never_mixes_two_images_or_loses_the_earlier)
{
    const char *name = SEVERAL_FILES[_i / 2];
    has_hard_links = _i % 2;
    bool stays_readable = _i / 2 < HEADERS_THAT_NAME_THEIR_DATA && has_hard_links;
    fault = KILLS;
    int step = 0;
    for (; save(name, flat_picture(1), 0), meets_fault(start_saving(name, 2, step)); step++) {
        remove_temporary_files();
        if (step == 0 || stays_readable)
            assert_flat(name, step == 0 ? 1 : 2);
        else
            ck_assert_msg(try_open(name) == VXG_ERROR_IO, "%s opens at step %d", name, step);
        restore_earlier_files();
        assert_flat(name, 1);
    }
    ck_assert_int_ge(step, 3);
}

START_TEST(a_kill_leaves_a_whole_store)
{
    has_hard_links = _i;
    fault = KILLS;
    int step = 0;
    for (; save("a.zarr", flat_picture(1), 0), meets_fault(start_saving("a.zarr", 2, step));
         step++) {
        remove_temporary_files();
        if (!has_hard_links)
            restore_earlier_files();
        assert_flat("a.zarr", has_hard_links && step > 0 ? 2 : 1);
    }
    ck_assert_int_ge(step, 2);
}

START_TEST(a_store_that_cannot_be_put_back_is_kept)
{
    save("a.zarr", flat_picture(1), 0);
    has_hard_links = false;
    fault = FAILS_FOR_GOOD;
    renames_before_fault = 2;
    assert_fails(try_save("a.zarr", flat_picture(2)), VXG_ERROR_IO, "voxgraft-earlier-");
    restore_earlier_files();
    assert_flat("a.zarr", 1);
}

START_TEST(a_killed_new_series_is_not_taken_for_a_shorter_one)
{
    fault = KILLS;
    ck_assert(meets_fault(start_saving("a%d.mha", 1, FLAT_SLICES - 1)));
    assert_fails(try_open("a%d.mha"), VXG_ERROR_IO, "empty");
    save("a%d.mha", flat_picture(2), 0);
    assert_flat("a%d.mha", 2);
}

/* The first is stopped between its renames. The second has time to overtake it, if it may. */
START_TEST(two_writers_take_turns)
{
    const char *name = SEVERAL_FILES[_i];
    fault = STOPS;
    save(name, flat_picture(1), 0);
    int files = count_files("");
    pid_t first = start_saving(name, 2, 2);
    ck_assert(meets_fault(first));
    pid_t second = start_saving(name, 3, -1);
    usleep(100000);
    kill(first, SIGCONT);
    ck_assert(!meets_fault(first) && !meets_fault(second));
    assert_flat(name, 3);
    ck_assert_int_eq(count_files(""), files);
}

START_TEST(two_results_cannot_share_a_file)
{
    put_text("table", "earlier");
    ck_assert(symlink("table", test_path("link")) == 0);
    vxg_transaction *files = vxg_transaction_new();
    assert_ok(vxg_transaction_add_bytes(files, test_path("table"), "one", 3));
    assert_ok(vxg_transaction_add_bytes(files, test_path("link"), "two", 3));
    assert_fails(vxg_transaction_commit(files), VXG_ERROR_ARGUMENT, "written twice");
    ck_assert_str_eq(get_file("table").at, "earlier");

    assert_ok(vxg_transaction_add_bytes(files, test_path("link"), "three", 5));
    assert_ok(vxg_transaction_commit(files));
    vxg_transaction_free(files);
    ck_assert_str_eq(get_file("table").at, "three");
    ck_assert_int_eq(count_files(""), 2);
}

START_TEST(a_hard_link_keeps_the_earlier_image)
{
    save("a.mha", flat_picture(1), 0);
    ck_assert(link(test_path("a.mha"), test_path("snapshot.mha")) == 0);
    save("a.mha", flat_picture(2), 0);
    assert_flat("a.mha", 2);
    assert_flat("snapshot.mha", 1);
}

START_TEST(replacing_leaves_no_further_files)
{
    save(NAMES[_i], flat_picture(1), 0);
    int files = count_files("");
    assert_ok(try_save(NAMES[_i], large_picture()));
    ck_assert_int_eq(count_files(""), files);
    ck_assert_int_eq(load(NAMES[_i]).info.size[0], 200);
}

START_TEST(keeps_links_and_permissions)
{
    save("target.mha", make_picture(VXG_U8, 3, 1), 0);
    ck_assert(chmod(test_path("target.mha"), 0640) == 0);
    ck_assert(symlink("target.mha", test_path("link.mha")) == 0);
    assert_ok(try_save("link.mha", large_picture()));
    struct stat facts;
    ck_assert(stat(test_path("target.mha"), &facts) == 0 && (facts.st_mode & 0777) == 0640);
    assert_same_voxels(load("target.mha"), large_picture());
}

TESTS(replacing)
{
    ADD_LOOP(a_full_disk_is_an_error_and_loses_nothing, COUNT(NAMES));
    ADD_LOOP(a_failed_rename_leaves_all_earlier_files, 2 * COUNT(NAMES));
    ADD_LOOP(files_that_cannot_be_put_back_are_kept, COUNT(SEVERAL_FILES));
    ADD_LOOP(a_kill_never_mixes_two_images_or_loses_the_earlier, 2 * COUNT(SEVERAL_FILES));
    ADD_LOOP(a_kill_leaves_a_whole_store, 2);
    ADD(a_store_that_cannot_be_put_back_is_kept);
    ADD(a_killed_new_series_is_not_taken_for_a_shorter_one);
    ADD_LOOP(two_writers_take_turns, COUNT(SEVERAL_FILES));
    ADD(two_results_cannot_share_a_file);
    ADD(a_hard_link_keeps_the_earlier_image);
    ADD_LOOP(replacing_leaves_no_further_files, COUNT(NAMES));
    ADD(keeps_links_and_permissions);
}
