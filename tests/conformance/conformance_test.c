/* Puts every registered filter through the battery. $VOXGRAFT_TEST_SHARD, such as "0/2", takes a
 * share of the filters, and $VOXGRAFT_TEST_FILTERS, such as "cast median", only those named. */
#include "core/threads.h"
#include "support/runner.h"

#include <voxgraft/check.h>

#include <stdatomic.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <sys/mman.h>
#include <sys/wait.h>
#include <unistd.h>

enum { MOST_WORKERS = 16 };

static bool is_named(const char *names, const char *name)
{
    size_t length = strlen(name);
    for (const char *at = names; (at = strstr(at, name)); at++)
        if ((at == names || at[-1] == ' ') && (!at[length] || at[length] == ' '))
            return true;
    return false;
}

static bool is_chosen(int index)
{
    const char *names = getenv("VOXGRAFT_TEST_FILTERS"), *shard = getenv("VOXGRAFT_TEST_SHARD");
    char *slash = NULL;
    long own = shard ? strtol(shard, &slash, 10) : 0;
    long count = slash && *slash == '/' ? strtol(slash + 1, NULL, 10) : 1;
    return (count < 1 || index % count == own) &&
           (!names || is_named(names, vxg_filter_type_at(index)->name));
}

static vxg_status check_filter(const char *name)
{
    return vxg_check_filter(name, test_device(), test_is_full() ? VXG_CHECK_ALL : VXG_CHECK_SAMPLE);
}

static const char *current_name;

START_TEST(conforms)
{
    vxg_assert_ok(check_filter(current_name));
}
END_TEST

/* CUDA is slow to start, so a few processes share the filters out among themselves. */
typedef struct queue {
    atomic_int next, passed;
    const char *in_hand[MOST_WORKERS];
} queue;

static void work(queue *shared, int worker)
{
    vxg_context *keeps_cuda_started = vxg_context_new("cuda");
    vxg_status status = VXG_OK;
    for (int index;
         status != VXG_ERROR_DEVICE_LOST && vxg_filter_type_at(index = shared->next++);) {
        if (!is_chosen(index))
            continue;
        shared->in_hand[worker] = vxg_filter_type_at(index)->name;
        status = check_filter(shared->in_hand[worker]);
        shared->in_hand[worker] = NULL;
        shared->passed += status == VXG_OK;
        if (status != VXG_OK)
            printf("# %s\n", vxg_last_error());
    }
    vxg_context_free(keeps_cuda_started);
}

START_TEST(all_filters_conform)
{
    queue *shared =
        mmap(NULL, sizeof *shared, PROT_READ | PROT_WRITE, MAP_SHARED | MAP_ANONYMOUS, -1, 0);
    ck_assert(shared != MAP_FAILED);
    int chosen = 0;
    for (int index = 0; vxg_filter_type_at(index); index++)
        chosen += is_chosen(index);
    /* Without Check's forks this process has started CUDA, and so its children cannot. */
    const char *forks = getenv("CK_FORK");
    bool works_alone = forks && strcmp(forks, "no") == 0;
    if (works_alone)
        work(shared, 0);
    for (int i = 0; !works_alone && i < MOST_WORKERS && i < threads_available() && i < chosen;
         i++) {
        if (fork() == 0) {
            work(shared, i);
            _exit(0);
        }
    }
    while (wait(NULL) > 0)
        ;
    for (int i = 0; i < MOST_WORKERS; i++)
        if (shared->in_hand[i])
            printf("# %s: the process crashed\n", shared->in_hand[i]);
    printf("# %d of %d filters conform\n", shared->passed, chosen);
    ck_assert_int_eq(shared->passed, chosen);
}
END_TEST

TESTS(conformance)
{
    for (int index = 0; vxg_filter_type_at(index); index++) {
        TTest named = *conforms;
        named.name = current_name = vxg_filter_type_at(index)->name;
        if (is_chosen(index))
            ADD_ON("cpu sim", &named, 1);
    }
    ADD_ON("cuda", all_filters_conform, 1);
}
