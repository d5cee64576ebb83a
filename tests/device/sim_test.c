/* The bugs that sim is there to show. */
#include "device/fixture.h"

#include <fcntl.h>
#include <math.h>
#include <stdlib.h>
#include <string.h>
#include <sys/wait.h>
#include <unistd.h>

static void assert_poisoned(const void *memory)
{
    union {
        float floats[6];
        double doubles[3];
    } back;
    assert_ok(CALL(download, stream, &back, memory, sizeof back, false));
    for (int i = 0; i < 6; i++)
        ck_assert(isnan(back.floats[i]) && isnan(back.doubles[i / 2]));
}

START_TEST(poisons_new_recycled_and_shared_memory)
{
    static const double zeros[3];
    open_gpu();
    void *memory = gpu_memory(sizeof zeros);
    assert_poisoned(memory);
    assert_ok(CALL(upload, stream, memory, zeros, sizeof zeros, false));
    CALL(poison, stream, memory, sizeof zeros);
    assert_poisoned(memory);

    device_launch shape = ROW(3, 1);
    shape.shared_bytes = sizeof(double);
    assert_ok(launch(compile(SOURCE(__global__ void kernel(double *out) {
                         VXG_DYNAMIC_SHARED(double, slot);
                         out[blockIdx.x] = *slot;
                         *slot = 1;
                     })),
                     shape, memory));
    assert_poisoned(memory);
    close_gpu();
}
END_TEST

START_TEST(defers_work_until_a_wait)
{
    int host[2] = {1, 0};
    bool ours;
    open_gpu();
    void *memory = gpu_memory(sizeof(int));
    assert_ok(CALL(lock, host, sizeof host, &ours));
    assert_ok(CALL(upload, stream, memory, &host[0], sizeof(int), true));
    assert_ok(CALL(download, stream, &host[1], memory, sizeof(int), true));
    host[0] = 2;
    ck_assert_int_eq(host[1], 0);
    assert_ok(CALL(wait, stream));
    ck_assert_int_eq(host[1], 2);

    assert_ok(CALL(download, stream, &host[1], memory, sizeof(int), true));
    CALL(unlock, host);
    assert_fails(CALL(wait, stream), VXG_ERROR_DEVICE, "not page-locked");
    close_gpu();
}
END_TEST

START_TEST(queues_only_so_many_launches)
{
    int host = -1;
    bool ours;
    open_gpu();
    void *memory = gpu_memory(sizeof host);
    device_kernel *kernel = compile(COUNTING_KERNEL);
    assert_ok(CALL(lock, &host, sizeof host, &ours));
    assert_ok(CALL(upload, stream, memory, &(int){7}, sizeof host, false));
    assert_ok(CALL(download, stream, &host, memory, sizeof host, true));
    for (int i = 0; i <= MOST_QUEUED_LAUNCHES; i++) {
        ck_assert_int_eq(host, -1);
        assert_ok(launch(kernel, ROW(1, 1), memory));
    }
    ck_assert_int_eq(host, 7);
    assert_ok(CALL(download, stream, &host, memory, sizeof host, false));
    ck_assert_int_eq(host, 7 + MOST_QUEUED_LAUNCHES + 1);
    CALL(unlock, &host);
    close_gpu();
}
END_TEST

START_TEST(checks_the_ranges_of_transfers)
{
    char host[16] = {0};
    void *gone;
    open_gpu();
    char *memory = gpu_memory(10);
    assert_fails(CALL(upload, stream, memory + 1, host, 10, false), VXG_ERROR_DEVICE, "allocation");
    assert_fails(CALL(download, stream, host, host + 8, 1, false), VXG_ERROR_DEVICE, "allocation");
    assert_fails(CALL(copy, stream, memory, memory + 4, 5), VXG_ERROR_DEVICE, "overlap");
    assert_ok(CALL(allocate, 10, &gone));
    assert_ok(CALL(copy, stream, gone, memory, 10));
    CALL(release, gone);
    assert_fails(CALL(wait, stream), VXG_ERROR_DEVICE, "allocation");
    close_gpu();
}
END_TEST

/* Gives whether a child came to grief, by a signal or a sanitizer's report. */
static bool is_fatal(void (*deed)(void *), void *data)
{
    int status;
    pid_t child = fork();
    if (child == 0) {
        dup2(open(test_path("report"), O_WRONLY | O_CREAT, 0600), STDERR_FILENO);
        deed(data);
        _exit(0);
    }
    ck_assert_int_eq(waitpid(child, &status, 0), child);
    return status != 0;
}

static void touch(void *memory)
{
    *(volatile char *)memory = 1;
}

START_TEST(keeps_the_host_out_of_its_memory)
{
    char host = 0;
    open_gpu();
    void *memory = gpu_memory(1);
    ck_assert(!is_fatal(touch, &host));
    ck_assert(is_fatal(touch, memory));
    assert_ok(CALL(download, stream, &host, memory, 1, false));
    ck_assert(is_fatal(touch, memory));
    close_gpu();
}
END_TEST

static device_kernel *storing;

static void store_a_vector(void *at)
{
    if (launch(storing, ROW(1, 1), at) != VXG_OK || CALL(wait, stream) != VXG_OK)
        _exit(1);
}

START_TEST(catches_stray_stores)
{
    open_gpu();
    storing = compile("__global__ void kernel(int4 *out) { *out = make_int4(1, 2, 3, 4); }");
    char *memory = gpu_memory(40);
    ck_assert(!is_fatal(store_a_vector, memory + 16));
    ck_assert(is_fatal(store_a_vector, memory + 32));
    ck_assert(is_fatal(store_a_vector, memory + 256));
    if (*SANITIZER_FLAGS) {
        ck_assert(is_fatal(store_a_vector, memory - 16));
        ck_assert(is_fatal(store_a_vector, memory + 4));
    }
    close_gpu();
}
END_TEST

START_TEST(reports_a_deadlock_and_goes_on)
{
    int count;
    open_gpu();
    device_kernel *kernel = compile(SOURCE(__global__ void kernel(int *) {
        if (threadIdx.x % 2)
            __syncthreads();
        else
            __syncwarp(blockDim.x > 1 ? ~0u : 2u);
    }));
    assert_ok(launch(kernel, ROW(1, 64), NULL));
    assert_fails(CALL(wait, stream), VXG_ERROR_DEVICE, "deadlock");
    assert_ok(launch(kernel, ROW(1, 1), NULL));
    assert_fails(CALL(wait, stream), VXG_ERROR_DEVICE, "lane 0 is not in the mask");
    run_kernel(COUNTING_KERNEL, ROW(3, 70), &count, sizeof count);
    ck_assert_int_eq(count, 210);
    close_gpu();
}
END_TEST

enum { CALLS = 9 };

/* Counts a call, which must fail if its turn has come, and then succeed when it is made again. */
#define CALL_TWICE_IF_NEEDED(call)                                                                 \
    do {                                                                                           \
        vxg_status status = (call);                                                                \
        if (++made == failing) {                                                                   \
            assert_fails(status, made == 1 ? VXG_ERROR_MEMORY : VXG_ERROR_DEVICE,                  \
                         "simulated failure");                                                     \
            status = (call);                                                                       \
        }                                                                                          \
        assert_ok(status);                                                                         \
    } while (0)

START_TEST(fails_the_nth_call_once)
{
    int failing = _i + 1, made = 0, value = 5;
    void *memory;
    bool ours;
    device_stream *other;
    device_kernel *kernel;
    open_gpu();
    CALL(simulate, SIM_FAILING_CALL, failing);
    CALL_TWICE_IF_NEEDED(CALL(allocate, 8, &memory));
    CALL(poison, stream, memory, 8);
    CALL_TWICE_IF_NEEDED(CALL(lock, &value, sizeof value, &ours));
    CALL_TWICE_IF_NEEDED(CALL(open_stream, false, NULL, &other));
    CALL_TWICE_IF_NEEDED(try_compile(COUNTING_KERNEL, &kernel));
    CALL_TWICE_IF_NEEDED(CALL(upload, stream, memory, &value, 4, true));
    CALL_TWICE_IF_NEEDED(launch(kernel, ROW(1, 2), memory));
    CALL_TWICE_IF_NEEDED(CALL(copy, stream, (int *)memory + 1, memory, 4));
    CALL_TWICE_IF_NEEDED(CALL(download, stream, &value, (int *)memory + 1, 4, true));
    CALL_TWICE_IF_NEEDED(CALL(wait, stream));
    ck_assert_int_eq(value, failing == CALLS ? 5 : 7); /* a failed wait drops the work */
    CALL(close_stream, other);
    CALL(unlock, &value);
    CALL(release, memory);
    close_gpu();
}
END_TEST

START_TEST(has_the_memory_that_it_is_given)
{
    void *memory, *more;
    open_gpu();
    CALL(simulate, SIM_CAPACITY, 1000);
    assert_ok(CALL(allocate, 600, &memory));
    assert_fails(CALL(allocate, 401, &more), VXG_ERROR_MEMORY, "600 of 1000");
    CALL(release, memory);
    gpu_memory(1000);
    close_gpu();
}
END_TEST

START_TEST(needs_a_compiler)
{
    setenv("VOXGRAFT_CXX", "no-such-compiler -O2", 1);
    assert_fails(sim_device_open(&gpu), VXG_ERROR_UNSUPPORTED, "no-such-compiler");
}
END_TEST

START_TEST(asks_nvrtc_too)
{
    static const char source[] = "__global__ void kernel(int *out) { *out = VXG_SIM; }";
    device_kernel *kernel;
    open_gpu();
    unsetenv("VOXGRAFT_SIM_NVRTC");
    assert_ok(try_compile(source, &kernel));
    setenv("VOXGRAFT_SIM_NVRTC", "sm_75", 1);
    assert_fails(try_compile(source, &kernel), VXG_ERROR_DEVICE, "NVRTC cannot compile");
    setenv("VOXGRAFT_SIM_NVRTC", "sm_1", 1);
    assert_fails(try_compile(source, &kernel), VXG_ERROR_UNSUPPORTED, "sm_1");
    setenv("VOXGRAFT_SIM_NVRTC", "75", 1);
    assert_fails(try_compile(source, &kernel), VXG_ERROR_ARGUMENT, "such as sm_75");
    close_gpu();
}
END_TEST

START_TEST(has_the_shared_memory_of_the_architecture)
{
    static const struct {
        const char *name;
        size_t kibibytes;
    } cards[] = {{"sm_75", 64}, {"sm_86", 99}, {"sm_90", 227}};
    setenv("VOXGRAFT_SIM_NVRTC", cards[_i].name, 1);
    open_gpu();
    device_kernel *kernel = compile(SOURCE(__global__ void kernel(int *out) {
        __shared__ volatile int fixed[1000];
        fixed[threadIdx.x] = 1;
        *out = fixed[blockIdx.x];
    }));
    void *out = gpu_memory(sizeof(int));
    device_launch shape = ROW(1, 1);
    shape.shared_bytes = (cards[_i].kibibytes << 10) - 1000 * sizeof(int);
    assert_ok(launch(kernel, shape, out));
    shape.shared_bytes++;
    assert_fails(launch(kernel, shape, out), VXG_ERROR_DEVICE, "bytes of shared memory");
    close_gpu();
}
END_TEST

TESTS(sim)
{
    ADD_ON("sim", poisons_new_recycled_and_shared_memory, 1);
    ADD_ON("sim", defers_work_until_a_wait, 1);
    ADD_ON("sim", queues_only_so_many_launches, 1);
    ADD_ON("sim", checks_the_ranges_of_transfers, 1);
    ADD_ON("sim", keeps_the_host_out_of_its_memory, 1);
    ADD_ON("sim", catches_stray_stores, 1);
    ADD_ON("sim", reports_a_deadlock_and_goes_on, 1);
    ADD_ON("sim", fails_the_nth_call_once, CALLS);
    ADD_ON("sim", has_the_memory_that_it_is_given, 1);
    ADD(needs_a_compiler);
    if (have_nvrtc()) {
        ADD_ON("sim", asks_nvrtc_too, 1);
        ADD_ON("sim", has_the_shared_memory_of_the_architecture, 3);
    } else {
        ADD_SKIPPED(asks_nvrtc_too, "needs the CUDA Toolkit");
        ADD_SKIPPED(has_the_shared_memory_of_the_architecture, "needs the CUDA Toolkit");
    }
}
