/* A fork beside busy threads leaves a child that works. */
#include "core/lock.h"
#include "support/images.h"

#include <signal.h>
#include <stdatomic.h>
#include <sys/wait.h>
#include <unistd.h>

enum { BUSY_THREADS = 3, FORKS = 25, SECONDS_FOR_A_CHILD = 60 };

/* Check's assertions are not for children, or for several threads. */
static bool holds_in_a_child(bool (*claim)(void))
{
    pid_t child = fork();
    if (child == 0) {
        signal(SIGALRM, SIG_DFL);
        alarm(SECONDS_FOR_A_CHILD);
        _exit(!claim());
    }
    int status = -1;
    return child > 0 && waitpid(child, &status, 0) == child && status == 0;
}

static pthread_mutex_t outer = PTHREAD_MUTEX_INITIALIZER, inner = PTHREAD_MUTEX_INITIALIZER;
static atomic_int changes;

static void *change_slowly(void *unused)
{
    lock_take(&outer);
    changes++;
    usleep(50000);
    lock_take(&inner); /* with the fork waiting */
    changes++;
    lock_release(&inner);
    lock_release(&outer);
    return unused;
}

static bool the_change_is_whole(void)
{
    return changes == 2 && lock_try(&outer);
}

START_TEST(a_fork_waits_for_a_lock)
{
    pthread_t thread;
    ck_assert_int_eq(pthread_create(&thread, NULL, change_slowly, NULL), 0);
    while (changes == 0)
        usleep(100);
    ck_assert(holds_in_a_child(the_change_is_whole));
    pthread_join(thread, NULL);
}
END_TEST

static vxg_context *context;
static vxg_image *source;
static atomic_bool is_over;

/* Takes the locks of the registry, the context, a shared buffer and the device. Each width needs a
 * new plan from FFTW. */
static bool computes_right(int width)
{
    vxg_pipeline *pipeline = vxg_pipeline_new(context);
    vxg_filter *piece = vxg_add(pipeline, "region_of_interest", vxg_add_image(pipeline, source));
    vxg_set_integers(piece, "size", 2, (int64_t[]){width, 8});
    vxg_filter *sum = vxg_add(pipeline, "fft_convolution", piece);
    vxg_parse(pipeline, "constant 1 size=3,3 dimension=2 name=kernel");
    vxg_connect(sum, 1, vxg_find(pipeline, "kernel"), 0);
    const float *sums =
        vxg_update(sum) == VXG_OK ? vxg_image_read(vxg_output(sum, 0), VXG_F32) : NULL;
    bool is_right = sums && sums[width + 1] > 17.99 && sums[width + 1] < 18.01;
    vxg_pipeline_free(pipeline);
    vxg_context_trim(context);
    return is_right;
}

static void *keep_busy(void *unused)
{
    for (int round = 0; !is_over; round++)
        computes_right(10 + round % 50);
    return unused;
}

static bool the_library_works(void)
{
    return computes_right(33);
}

START_TEST(the_child_of_busy_threads_computes)
{
    context = test_context(NULL);
    source = random_image_between(shape_info(VXG_F32, "60x8"), 1, 2, 2);
    ck_assert_msg(the_library_works(), "%s", vxg_last_error());
    pthread_t threads[BUSY_THREADS];
    for (int i = 0; i < BUSY_THREADS; i++)
        ck_assert_int_eq(pthread_create(&threads[i], NULL, keep_busy, NULL), 0);
    int working = 0;
    while (working < FORKS && holds_in_a_child(the_library_works))
        working++;
    is_over = true;
    for (int i = 0; i < BUSY_THREADS; i++)
        pthread_join(threads[i], NULL);
    ck_assert_int_eq(working, FORKS);
}
END_TEST

TESTS(fork)
{
    ADD(a_fork_waits_for_a_lock);
#ifdef __SANITIZE_ADDRESS__
    ADD_SKIPPED(the_child_of_busy_threads_computes, "ASan's own locks are not safe from a fork");
#else
    ADD_ON("cpu sim", the_child_of_busy_threads_computes, 1);
#endif
}
