/* Under `ulimit -v` and `ulimit -d`, jobs are streamed, and FFTW fails without aborting. Check runs
 * each test in a process of its own. */
#include "core/machine.h"
#include "fft/host.h"
#include "support/images.h"

#include <sys/resource.h>

enum { MEGABYTE = 1 << 20 };

static void leave_room_for(int resource, int64_t bytes)
{
    struct rlimit limit;
    ck_assert_int_eq(getrlimit(resource, &limit), 0);
    limit.rlim_cur = limit.rlim_max < (rlim_t)1 << 40 ? limit.rlim_max : (rlim_t)1 << 40;
    ck_assert_int_eq(setrlimit(resource, &limit), 0);
    limit.rlim_cur -= (rlim_t)(machine_mappable_bytes() - bytes);
    ck_assert_int_eq(setrlimit(resource, &limit), 0);
}

static const int resources[] = {RLIMIT_AS, RLIMIT_DATA};

/* The image has 64 MB, and so have the stacks of eight threads. */
START_TEST(a_job_streams_within_the_limit)
{
    assert_ok(vxg_context_set(test_context(NULL), VXG_OPTION_THREADS, 16));
    vxg_filter *sum = BUILD("constant 2 size=256,256,256 ! median ! statistics");
    leave_room_for(resources[_i], 40 * (int64_t)MEGABYTE);
    ck_assert(updated_measurement(sum, "sum") == 2 * 256 * 256 * 256);
}
END_TEST

/* A prime length makes FFTW allocate most, both when it plans and when it runs. */
START_TEST(a_transform_fails_until_it_has_room)
{
    enum { POINTS = 131071 };
    fft_shape shape = {VXG_FFT_FORWARD, VXG_F64, 1, true, {POINTS, 1, 1}, 1};
    double *line = test_memory(fft_bytes(&shape, FFT_FROM));
    char *scratch = test_memory(3 * fft_bytes(&shape, FFT_FROM));
    scratch += -(uintptr_t)scratch % 64;
    line[0] = 7;

    host_fft *plan = NULL;
    int64_t room = 0;
    for (; !plan && room < 64 * (int64_t)MEGABYTE; room += MEGABYTE) {
        leave_room_for(resources[_i], room);
        vxg_status status = host_fft_new(&shape, &plan);
        ck_assert_msg(status == VXG_OK || status == VXG_ERROR_MEMORY, "%s", vxg_last_error());
    }
    ck_assert(plan);
    leave_room_for(resources[_i], 0);
    vxg_status status = host_fft_run_alone(plan, line, line, scratch);
    leave_room_for(resources[_i], room);
    assert_fails(status, VXG_ERROR_MEMORY, "FFTW");
    assert_ok(host_fft_run_alone(plan, line, line, scratch));
    ck_assert_double_eq_tol(line[2 * (POINTS - 1)], 7, 1e-9);
    host_fft_free(plan);
}
END_TEST

TESTS(ulimit)
{
#if defined __SANITIZE_ADDRESS__ || defined __SANITIZE_THREAD__
    ADD_SKIPPED(a_job_streams_within_the_limit, "a sanitizer needs more addresses");
    ADD_SKIPPED(a_transform_fails_until_it_has_room, "a sanitizer needs more addresses");
#else
    ADD_LOOP(a_job_streams_within_the_limit, COUNT(resources));
    ADD_LOOP(a_transform_fails_until_it_has_room, COUNT(resources));
#endif
}
