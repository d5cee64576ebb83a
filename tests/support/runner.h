/* What every test program shares: main(), skips and a scratch folder.
 *
 * A file lists its tests in a TESTS block, and the program runs the blocks of all its files:
 *
 *     TESTS(number)
 *     {
 *         ADD(parses_exactly);
 *         ADD_FOR_DEVICES(gives_known_answers);
 *     }
 */
#ifndef TESTS_RUNNER_H
#define TESTS_RUNNER_H

#include <check.h>
#include <voxgraft/status.h>

#define TESTS(name)                                                                                \
    static void add_##name##_tests(void);                                                          \
    __attribute__((constructor)) static void list_##name##_tests(void)                             \
    {                                                                                              \
        runner_list(#name, add_##name##_tests);                                                    \
    }                                                                                              \
    static void add_##name##_tests(void)

/* With a count, the test runs that many times, with Check's _i counting from 0. */
#define ADD(test) runner_add(test, NULL, 1)
#define ADD_LOOP(test, count) runner_add(test, NULL, count)
/* Once for each device named, which test_device() gives. A device that is missing here is a skip.
 */
#define ADD_ON(devices, test, count) runner_add(test, devices, count)
#define ADD_FOR_DEVICES(test) ADD_ON("cpu sim cuda", test, 1)
#define ADD_SKIPPED(test, reason) runner_skip(test, reason)

/* Check writes to a file for each assertion that holds, which is too slow in a loop over voxels. */
#define _mark_point runner_mark_point /* NOLINT(bugprone-reserved-identifier) */

#define COUNT(array) ((int)(sizeof(array) / sizeof *(array)))

#define assert_ok(call) ck_assert_msg((call) == VXG_OK, "%s failed: %s", #call, vxg_last_error())
/* The call must fail with `status`, and its message must hold `words`. */
#define assert_fails(call, status, words)                                                          \
    runner_check_failure(call, status, words, __FILE__, __LINE__)

const char *test_device(void);
/* Whether `make check-full` is running. */
bool test_is_full(void);
/* A path in a folder that is the running test's own. Valid until the test ends. */
const char *test_path(const char *name);
/* These two write a file in that folder. */
void put_file(const char *name, const void *content, size_t count);
void put_text(const char *name, const char *content);

void runner_mark_point(const char *file, int line);
void runner_list(const char *name, void (*add_tests)(void));
void runner_add(const TTest *test, const char *devices, int count);
void runner_skip(const TTest *test, const char *reason);
void runner_check_failure(vxg_status got, vxg_status wanted, const char *words, const char *file,
                          int line);

#endif
