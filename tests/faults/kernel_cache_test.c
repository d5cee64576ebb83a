/* The cache of kernels and its threads, on a device whose compiler takes no time but may be held.
 */
#include "memory/kernels.h"
#include "support/runner.h"

#include <semaphore.h>
#include <stdlib.h>
#include <string.h>
#include <sys/wait.h>
#include <unistd.h>

static atomic_int existing, running;
static sem_t has_begun, may_end;

static vxg_status compile(device *self, const char *source, const char *entry,
                          device_kernel **kernel)
{
    (void)self, (void)entry;
    if (strcmp(source, "wrong") == 0)
        return vxg_fail(VXG_ERROR_DEVICE, "it is wrong");
    running++;
    if (*source)
        sem_post(&has_begun);
    if (strcmp(source, "held") == 0)
        sem_wait(&may_end);
    if (strcmp(source, "slow") == 0)
        usleep(20000);
    *kernel = malloc(1);
    existing++;
    running--;
    return VXG_OK;
}

static void free_kernel(device *self, device_kernel *kernel)
{
    (void)self;
    free(kernel);
    existing--;
}

static const device_functions functions = {.compile = compile, .free_kernel = free_kernel};
static device mock = {.functions = &functions};
static kernel_cache cache;

static void open_cache(void)
{
    cache = (kernel_cache){0};
    kernel_cache_init(&cache);
    sem_init(&has_begun, 0, 0);
    sem_init(&may_end, 0, 0);
}

static void close_cache(void)
{
    kernel_cache_free(&cache);
    ck_assert_int_eq(existing + running, 0);
}

static cached_kernel *add(uint64_t key, const char *words)
{
    cached_kernel *added = kernel_cache_add(&cache, &mock, (hash){.low = key}, 0, words, "");
    ck_assert_ptr_nonnull(added);
    return added;
}

static bool has(uint64_t key)
{
    cached_kernel *found = kernel_cache_find(&cache, (hash){.low = key});
    cached_kernel_release(found);
    return found;
}

static cached_kernel *begun(uint64_t key, const char *words, bool is_urgent)
{
    cached_kernel *added = add(key, words);
    compilation_schedule(&added->work, is_urgent, 4);
    sem_wait(&has_begun);
    return added;
}

START_TEST(drops_the_kernels_that_were_unused_for_longest)
{
    open_cache();
    assert_ok(cached_kernel_load(add(0, ""))); /* stays retained */
    for (uint64_t key = 1; key < 3 * (uint64_t)MOST_KERNELS; key++) {
        cached_kernel *added = add(key, "");
        assert_ok(cached_kernel_load(added));
        cached_kernel_release(added);
        ck_assert(has(1) && existing <= MOST_KERNELS);
    }
    ck_assert(has(0) && !has(2) && existing > MOST_KERNELS / 2);
    close_cache();
}
END_TEST

START_TEST(forgets_a_kernel_that_does_not_compile)
{
    open_cache();
    cached_kernel *wrong = add(1, "wrong");
    compilation_schedule(&wrong->work, true, 4);
    assert_fails(cached_kernel_load(wrong), VXG_ERROR_DEVICE, "it is wrong");
    ck_assert(!has(1));
    close_cache();
}
END_TEST

START_TEST(urgent_kernels_pass_those_of_a_slider)
{
    open_cache();
    begun(1, "held", false);
    begun(2, "held", false);
    cached_kernel *first = add(3, ""), *last = first;
    for (uint64_t key = 4; key < 100; last = add(key++, ""))
        compilation_schedule(&last->work, false, 4);
    compilation_schedule(&last->work, false, 4);
    ck_assert(first->work.state == UNSCHEDULED && last->work.state == SCHEDULED);
    begun(100, "held", true);
    ck_assert_int_eq(running, 3);
    assert_ok(cached_kernel_load(first));
    for (int i = 0; i < 3; i++)
        sem_post(&may_end);
    close_cache();
}
END_TEST

START_TEST(a_fork_leaves_no_kernel_half_compiled)
{
    open_cache();
    cached_kernel *kernels[] = {begun(1, "slow", false), begun(2, "slow", false), add(3, "slow")};
    compilation_schedule(&kernels[2]->work, false, 4);
    int status = 1;
    if (fork() == 0) {
        status = running;
        for (int i = 0; i < COUNT(kernels); i++)
            status |= (int)cached_kernel_load(kernels[i]);
        _exit(status);
    }
    ck_assert(wait(&status) > 0 && status == 0);
    close_cache();
}
END_TEST

static void report_running(void)
{
    _exit(running);
}

START_TEST(exit_waits_before_the_compilers_own_handlers_run)
{
    int status = 1;
    if (fork() == 0) {
        open_cache();
        begun(1, "slow", false);
        atexit(report_running);
        exit(1);
    }
    ck_assert(wait(&status) > 0 && status == 0);
}
END_TEST

TESTS(compiler_threads)
{
    ADD(drops_the_kernels_that_were_unused_for_longest);
    ADD(forgets_a_kernel_that_does_not_compile);
    ADD(urgent_kernels_pass_those_of_a_slider);
    ADD(a_fork_leaves_no_kernel_half_compiled);
    ADD(exit_waits_before_the_compilers_own_handlers_run);
}
