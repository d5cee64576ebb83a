/* A write that fails or is killed leaves the earlier image. */
#include "io/fixture.h"

#include <errno.h>
#include <fcntl.h>
#include <signal.h>
#include <stdio.h>
#include <string.h>
#include <sys/resource.h>
#include <sys/stat.h>
#include <sys/wait.h>
#include <unistd.h>

static const char *const NAMES[] = {
    "a.mhd",     "a.nhdr",   "a.mha", "a.nrrd", "a.vtk", "a.npy", "a%d.mha",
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
enum { HEADERS_THAT_NAME_THEIR_DATA = 2 };

/* The library is part of this program, so its renames come here. */
static int renames_before_fault = -1;
static bool fault_kills;

int rename(const char *old, const char *new)
{
    if (renames_before_fault < 0 || renames_before_fault-- > 0)
        return renameat(AT_FDCWD, old, AT_FDCWD, new);
    if (fault_kills)
        raise(SIGKILL);
    errno = EIO;
    return -1;
}

static picture large_picture(void)
{
    picture image = {.info = VXG_INFO(.type = VXG_U8, .dimension = 3, .size = {200, 200, 3})};
    uint8_t *voxels = image.voxels = test_memory(vxg_info_bytes(&image.info));
    for (uint32_t i = 0, noise = 1; i < vxg_info_bytes(&image.info); i++)
        voxels[i] = (uint8_t)((noise = noise * 1664525 + 1013904223) >> 24);
    return image;
}

static vxg_status write_large(const char *name)
{
    picture image = large_picture();
    return vxg_file_write(test_path(name), &image.info, image.voxels, 0);
}

START_TEST(a_full_disk_is_an_error_and_loses_nothing)
{
    save(NAMES[_i], make_picture(VXG_U8, 3, 1), 0);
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

START_TEST(a_failed_rename_leaves_the_image_that_the_status_says)
{
    picture earlier = make_picture(VXG_U8, 3, 1);
    for (int step = 0; step < 3 && !strchr(NAMES[_i], '%'); step++) {
        save(NAMES[_i], earlier, 0);
        renames_before_fault = step;
        vxg_status status = write_large(NAMES[_i]);
        renames_before_fault = -1;
        ck_assert(step > 0 || status == VXG_ERROR_IO);
        assert_same_voxels(load(NAMES[_i]), status == VXG_OK ? large_picture() : earlier);
    }
}

START_TEST(a_kill_never_parts_a_header_from_its_data)
{
    picture earlier = make_picture(VXG_U8, 3, 1);
    for (int step = 0; step < 3; step++) {
        save(NAMES[_i], earlier, 0);
        pid_t child = fork();
        if (child == 0) {
            renames_before_fault = step;
            fault_kills = true;
            _exit(write_large(NAMES[_i]));
        }
        int outcome = 0;
        ck_assert(waitpid(child, &outcome, 0) == child && WIFSIGNALED(outcome));
        assert_same_voxels(load(NAMES[_i]), step == 0 ? earlier : large_picture());
    }
}

START_TEST(replacing_leaves_no_further_files)
{
    save(NAMES[_i], make_picture(VXG_U8, 3, 1), 0);
    int files = count_files("");
    assert_ok(write_large(NAMES[_i]));
    ck_assert_int_eq(count_files(""), files);
    ck_assert_int_eq(load(NAMES[_i]).info.size[0], 200);
}

START_TEST(keeps_links_and_permissions)
{
    save("target.mha", make_picture(VXG_U8, 3, 1), 0);
    ck_assert(chmod(test_path("target.mha"), 0640) == 0);
    ck_assert(symlink("target.mha", test_path("link.mha")) == 0);
    assert_ok(write_large("link.mha"));
    struct stat facts;
    ck_assert(stat(test_path("target.mha"), &facts) == 0 && (facts.st_mode & 0777) == 0640);
    assert_same_voxels(load("target.mha"), large_picture());
}

TESTS(replacing)
{
    ADD_LOOP(a_full_disk_is_an_error_and_loses_nothing, COUNT(NAMES));
    ADD_LOOP(a_failed_rename_leaves_the_image_that_the_status_says, COUNT(NAMES));
    ADD_LOOP(a_kill_never_parts_a_header_from_its_data, HEADERS_THAT_NAME_THEIR_DATA);
    ADD_LOOP(replacing_leaves_no_further_files, COUNT(NAMES));
    ADD(keeps_links_and_permissions);
}
