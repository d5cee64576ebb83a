/* What device.h promises of every device. */
#include "device/fixture.h"

#include "core/threads.h"

#include <pthread.h>
#include <stdlib.h>
#include <string.h>
#include <sys/mman.h>

static unsigned char *noise(size_t bytes, uint32_t seed)
{
    unsigned char *made = malloc(bytes);
    ck_assert_ptr_nonnull(made);
    for (size_t i = 0; i < bytes; i++)
        made[i] = (unsigned char)((seed = seed * 1664525 + 1013904223) >> 24);
    return made;
}

static const size_t sizes[] = {1, 8, 64 << 10, (64 << 10) + 1, (3 << 20) + 5, (53 << 20) + 77};

START_TEST(carries_pageable_memory_both_ways)
{
    size_t bytes = sizes[_i];
    open_gpu();
    char *first = gpu_memory(bytes + 3), *second = gpu_memory(bytes);
    ck_assert_uint_eq((uintptr_t)first % 256, 0);
    unsigned char *wanted = noise(bytes, 1), *host = noise(bytes, 1);
    assert_ok(CALL(upload, stream, first + 3, host, bytes, false));
    memset(host, 0, bytes); /* the upload has read it by now */
    assert_ok(CALL(copy, stream, second, first + 3, bytes));
    assert_ok(CALL(upload, stream, first + 3, host, bytes, false));
    assert_ok(CALL(download, stream, host, second, bytes, false));
    ck_assert(memcmp(host, wanted, bytes) == 0);
    close_gpu();
    free(wanted);
    free(host);
}
END_TEST

START_TEST(carries_locked_memory_both_ways)
{
    enum { BYTES = 100001 };
    open_gpu();
    unsigned char *host = noise(2 * BYTES, 2), first = host[0], back = 0;
    void *memory = gpu_memory(BYTES);
    bool ours;
    assert_ok(CALL(lock, host, 2 * BYTES, &ours));
    ck_assert(ours);
    assert_ok(CALL(lock, host + BYTES, BYTES, &ours));
    ck_assert(!ours);
    assert_ok(CALL(upload, stream, memory, host, BYTES, true));
    assert_ok(CALL(download, stream, host + BYTES, memory, BYTES, true));
    assert_ok(CALL(wait, stream));
    ck_assert(memcmp(host, host + BYTES, BYTES) == 0);

    /* Memory that is locked but not said to be must still be read at once. */
    assert_ok(CALL(upload, stream, memory, host, 1, false));
    host[0]++;
    assert_ok(CALL(download, stream, &back, memory, 1, false));
    ck_assert_int_eq(back, first);
    CALL(unlock, host);
    close_gpu();
    free(host);
}
END_TEST

START_TEST(locks_read_only_memory)
{
    enum { BYTES = 1 << 20 };
    open_gpu();
    char *pages = mmap(NULL, BYTES, PROT_READ | PROT_WRITE, MAP_PRIVATE | MAP_ANONYMOUS, -1, 0);
    char *memory = gpu_memory(BYTES), back = 0;
    pages[BYTES - 1] = 7;
    ck_assert_int_eq(mprotect(pages, BYTES, PROT_READ), 0);
    bool ours;
    assert_ok(CALL(lock, pages, BYTES, &ours));
    assert_ok(CALL(upload, stream, memory, pages, BYTES, true));
    assert_ok(CALL(download, stream, &back, memory + BYTES - 1, 1, false));
    ck_assert_int_eq(back, 7);
    if (ours)
        CALL(unlock, pages);
    close_gpu();
}
END_TEST

START_TEST(passes_a_table_among_the_arguments)
{
    struct {
        int *out;
        int table[1000];
    } arguments;
    int back[1000];
    open_gpu();
    arguments.out = gpu_memory(sizeof back);
    for (int i = 0; i < 1000; i++)
        arguments.table[i] = 3 * i;
    device_kernel *kernel;
    assert_ok(CALL(compile,
                   "struct Arguments { int *out; int table[1000]; };\n"
                   "template <class T> __global__ void look_up(T *out, const int *table)\n"
                   "{ out[threadIdx.x] = table[999 - threadIdx.x]; }\n"
                   "VXG_ENTRY(go, 1000, 1, Arguments) { look_up(arguments.out, arguments.table); }",
                   "go", &kernel));
    assert_ok(load(kernel));
    device_launch shape = ROW(1, 1000);
    shape.arguments = &arguments;
    shape.argument_bytes = sizeof arguments;
    assert_ok(CALL(launch, stream, kernel, &shape));
    memset(arguments.table, 0, sizeof arguments.table);
    assert_ok(CALL(download, stream, back, arguments.out, sizeof back, false));
    for (int i = 0; i < 1000; i++)
        ck_assert_int_eq(back[i], 3 * (999 - i));

    shape.threads[0] = 1024;
    assert_fails(CALL(launch, stream, kernel, &shape), VXG_ERROR_DEVICE, "launch");
    CALL(free_kernel, kernel);
    close_gpu();
}
END_TEST

START_TEST(refuses_what_a_card_cannot_do)
{
    static const device_launch shapes[] = {
        {.blocks = {1, 65536, 1}, .threads = {1, 1, 1}},
        {.blocks = {0, 1, 1}, .threads = {1, 1, 1}},
        {.blocks = {1, 1, 1}, .threads = {1, 1, 65}},
        {.blocks = {1, 1, 1}, .threads = {33, 32, 1}},
        {.blocks = {1, 1, 1}, .threads = {1, 1, 1}, .shared_bytes = 1 << 20},
    };
    open_gpu();
    void *memory;
    device_kernel *kernel = compile(COUNTING_KERNEL);
    for (int i = 0; i < COUNT(shapes); i++)
        assert_fails(launch(kernel, shapes[i], NULL), VXG_ERROR_DEVICE, "launch");
    assert_fails(CALL(allocate, (size_t)1 << 44, &memory), VXG_ERROR_MEMORY, "17592186044416");
    assert_fails(try_compile("__global__ void kernel(int *out)\n{ *out = misspelt; }", &kernel),
                 VXG_ERROR_DEVICE, "misspelt");
    vxg_status status = CALL(compile, "", "absent", &kernel);
    assert_fails(status == VXG_OK ? load(kernel) : status, VXG_ERROR_DEVICE, "no entry 'absent'");
    if (kernel)
        CALL(free_kernel, kernel);
    assert_ok(CALL(wait, stream));
    close_gpu();
}
END_TEST

START_TEST(is_lost_after_a_trap)
{
    open_gpu();
    device_kernel *kernel = compile("__global__ void kernel(int *) { __syncthreads(); __trap(); }");
    assert_ok(launch(kernel, ROW(2, 64), NULL));
    ck_assert_int_eq(CALL(wait, stream), VXG_ERROR_DEVICE_LOST);
    ck_assert_int_eq(launch(kernel, ROW(2, 64), NULL), VXG_ERROR_DEVICE_LOST);
    close_gpu();
}
END_TEST

enum { STREAMS = 4, ROUNDS = 20, INTEGERS = 100000 };

typedef struct {
    device_kernel *kernel;
    void *memory[STREAMS];
    int counted[STREAMS];
} counting;

static bool count_in_own_stream(void *data, int64_t task, int worker)
{
    (void)worker;
    counting *all = data;
    void *memory = all->memory[task];
    device_launch shape = ROW(2, 50);
    shape.arguments = &memory;
    shape.argument_bytes = sizeof memory;
    device_stream *own;
    /* One thread adopts the legacy default stream. */
    if (CALL(open_stream, task == 0, NULL, &own) != VXG_OK)
        return false;
    int *host = calloc(INTEGERS, sizeof *host);
    host[0] = (int)task;
    for (int round = 0; round < ROUNDS; round++) {
        size_t bytes = (round % 2 ? INTEGERS : 1) * sizeof *host;
        if (CALL(upload, own, memory, host, bytes, false) != VXG_OK ||
            CALL(launch, own, all->kernel, &shape) != VXG_OK ||
            CALL(download, own, host, memory, bytes, false) != VXG_OK)
            break;
    }
    all->counted[task] = host[0];
    free(host);
    CALL(close_stream, own);
    return true;
}

START_TEST(serves_several_threads)
{
    open_gpu();
    counting all = {.kernel = compile(COUNTING_KERNEL)};
    for (int i = 0; i < STREAMS; i++)
        all.memory[i] = gpu_memory(INTEGERS * sizeof(int));
    threads_run(STREAMS, STREAMS, count_in_own_stream, &all);
    for (int i = 0; i < STREAMS; i++)
        ck_assert_int_eq(all.counted[i], i + 100 * ROUNDS);
    close_gpu();
}
END_TEST

typedef struct {
    device_kernel *kernel;
    void *memory;
    int host;
} relay;

static void *queue_slow_step(void *data)
{
    relay *all = data;
    assert_ok(launch(all->kernel, ROW(1, 1), all->memory));
    assert_ok(CALL(download, stream, &all->host, all->memory, sizeof all->host, true));
    return NULL;
}

static void *wait_for_step(void *data)
{
    (void)data;
    assert_ok(CALL(wait, stream));
    return NULL;
}

/* This thread does one half, and another the other. With _i, that one has ended by the wait. */
START_TEST(waits_for_the_per_thread_stream_of_another_thread)
{
    open_gpu();
    CALL(close_stream, stream);
    assert_ok(CALL(open_stream, true, (void *)2, &stream));
    relay all = {compile("__global__ void kernel(int *out) {"
                         "for (long long start = clock64(); clock64() - start < 200000000;) {}"
                         "*out = 7; }"),
                 gpu_memory(sizeof(int)), 0};
    bool ours;
    assert_ok(CALL(lock, &all.host, sizeof all.host, &ours));
    if (!_i)
        queue_slow_step(&all);
    pthread_t other;
    ck_assert_int_eq(pthread_create(&other, NULL, _i ? queue_slow_step : wait_for_step, &all), 0);
    pthread_join(other, NULL);
    if (_i)
        wait_for_step(&all);
    ck_assert_int_eq(all.host, 7);
    CALL(unlock, &all.host);
    close_gpu();
}
END_TEST

START_TEST(says_why_a_gpu_is_missing)
{
    ck_assert_int_eq(cuda_device_open(9999, &gpu), VXG_ERROR_UNSUPPORTED);
    ck_assert_ptr_null(gpu);
    const char *message = vxg_last_error();
    ck_assert_msg(strstr(message, "CUDA") || strstr(message, "driver"), "%s", message);
}
END_TEST

TESTS(device)
{
    ADD_ON("sim cuda", carries_pageable_memory_both_ways, COUNT(sizes));
    ADD_ON("sim cuda", carries_locked_memory_both_ways, 1);
    ADD_ON("sim cuda", locks_read_only_memory, 1);
    ADD_ON("sim cuda", passes_a_table_among_the_arguments, 1);
    ADD_ON("sim cuda", refuses_what_a_card_cannot_do, 1);
    ADD_ON("sim cuda", is_lost_after_a_trap, 1);
    ADD_ON("sim cuda", serves_several_threads, 1);
    ADD_ON("cuda", waits_for_the_per_thread_stream_of_another_thread, 2);
    ADD(says_why_a_gpu_is_missing);
}
