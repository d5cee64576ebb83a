/* A cancellation reaches into a hook's tasks, and into the files that it reads and writes. */
#include "pipeline/toys.h"

#include <voxgraft/file.h>

static const char *const names[] = {"a.nii.gz", "a.mha", "a.tif"};

static struct {
    vxg_pipeline *pipeline;
    vxg_file *file;
    vxg_image *image;
    const char *path;
    void *voxels;
} given;

static vxg_status cancel_and_work(vxg_job *job)
{
    ck_assert(!vxg_job_is_cancelled(job));
    vxg_cancel(given.pipeline);
    ck_assert(vxg_job_is_cancelled(job));
    assert_fails(vxg_file_write(given.path, vxg_image_info(given.image), given.voxels, 0),
                 VXG_ERROR_CANCELLED, "cancelled");
    return vxg_file_read(given.file, 0, 4, given.voxels);
}

START_TEST(a_hook_stops_in_the_middle_of_a_file)
{
    vxg_info info = shape_info(VXG_U8, "256x256x4");
    given.image = random_image(info, 1);
    given.path = test_path(names[_i]);
    given.voxels = test_memory(vxg_info_bytes(&info));
    assert_ok(vxg_file_write(given.path, &info, vxg_image_read(given.image, VXG_U8), 0));
    given.file = vxg_file_open(given.path);

    vxg_filter *first = BUILD("abs", given.image);
    given.pipeline = pipeline_of(first);
    assert_fails(vxg_update(append(first, TOY(.generate_data = cancel_and_work))),
                 VXG_ERROR_CANCELLED, "cancelled");
    assert_ok(vxg_file_read(given.file, 0, 4, given.voxels));
    assert_same(image_of_samples(info, given.voxels), given.image);
    vxg_file_close(given.file);
}
END_TEST

TESTS(cancellation)
{
    ADD_LOOP(a_hook_stops_in_the_middle_of_a_file, COUNT(names));
}
