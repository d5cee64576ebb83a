/* Runs each test through Check and reports it in TAP. Arguments select tests by part of their name,
 * and $VOXGRAFT_TEST_DEVICES, such as "cpu sim", limits the devices. */
#include "support/runner.h"

#include "core/list.h"
#include "device/device.h"
#include "support/images.h"

#include <ftw.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <sys/stat.h>
#include <sys/wait.h>
#include <unistd.h>

enum { SECONDS_FOR_A_TEST = 600, MOST_FILES = 128, REMEMBERED_MARKS = 16 };

static struct {
    const char *name;
    void (*add_tests)(void);
} files[MOST_FILES];
static int file_count, reported, failed;
static char **selection;
static const char *current_file, *current_device;
static char scratch[256];
static LIST(char *) paths;

void runner_list(const char *name, void (*add_tests)(void))
{
    if (file_count == MOST_FILES)
        abort();
    files[file_count].name = name;
    files[file_count++].add_tests = add_tests;
}

const char *test_device(void)
{
    return current_device;
}

bool test_is_full(void)
{
    return getenv("VOXGRAFT_TEST_FULL") != NULL;
}

const char *test_path(const char *name)
{
    char *path = NULL;
    ck_assert(asprintf(&path, "%s/%s", scratch, name) > 0);
    assert_ok(LIST_ADD(paths, path));
    return path;
}

void put_file(const char *name, const void *content, size_t count)
{
    FILE *stream = fopen(test_path(name), "wb");
    ck_assert(stream && fwrite(content, 1, count, stream) == count && fclose(stream) == 0);
}

void put_text(const char *name, const char *content)
{
    put_file(name, content, strlen(content));
}

void runner_check_failure(vxg_status got, vxg_status wanted, const char *words, const char *file,
                          int line)
{
    ck_assert_msg(got == wanted && strstr(vxg_last_error(), words),
                  "%s:%d: expected status %d with \"%s\", got %d with \"%s\"", file, line, wanted,
                  words, got, got == VXG_OK ? "" : vxg_last_error());
}

#undef _mark_point
/* Leaves out places that were marked lately, so a crash in a loop is still reported at that loop.
 */
void runner_mark_point(const char *file, int line)
{
    static _Thread_local struct {
        const char *file;
        int line;
    } recent[REMEMBERED_MARKS];
    static _Thread_local unsigned marks;
    for (int i = 0; i < REMEMBERED_MARKS; i++)
        if (recent[i].line == line && recent[i].file == file)
            return;
    recent[marks % REMEMBERED_MARKS].file = file;
    recent[marks++ % REMEMBERED_MARKS].line = line;
    _mark_point(file, line);
}

/* In a child, since CUDA cannot be used after a fork by a process that has used it. */
static bool device_is_present(const char *kind)
{
    static int known[2]; /* sim, cuda: 0 until asked */
    if (strcmp(kind, "cpu") == 0)
        return true;
    int *answer = &known[strcmp(kind, "cuda") == 0];
    if (!*answer) {
        int status = 1;
        pid_t child = fork();
        if (child == 0) {
            device *opened;
            _exit(answer == known ? sim_device_open(&opened) : cuda_device_open(0, &opened));
        }
        waitpid(child, &status, 0);
        *answer = status == 0 ? 1 : -1;
    }
    return *answer > 0;
}

static int remove_entry(const char *path, const struct stat *about, int kind, struct FTW *walk)
{
    (void)about, (void)kind, (void)walk;
    return remove(path);
}

/* Each round of a loop starts without the files of the one before. */
static void empty_scratch(void)
{
    nftw(scratch, remove_entry, 16, FTW_DEPTH | FTW_PHYS);
    ck_assert(mkdir(scratch, 0700) == 0);
}

static void run(const TTest *test, int count, const char *title)
{
    const char *temporary = getenv("TMPDIR");
    snprintf(scratch, sizeof scratch, "%s/voxgraft-test-XXXXXX", temporary ? temporary : "/tmp");
    if (!mkdtemp(scratch)) {
        printf("Bail out! Cannot make %s\n", scratch);
        exit(1);
    }
    Suite *suite = suite_create(current_file);
    TCase *cases = tcase_create(title);
    tcase_set_timeout(cases, SECONDS_FOR_A_TEST);
    tcase_add_checked_fixture(cases, empty_scratch, free_test_images);
    tcase_add_loop_test(cases, test, 0, count);
    suite_add_tcase(suite, cases);
    SRunner *runner = srunner_create(suite);
    srunner_run_all(runner, CK_SILENT);

    int failures = srunner_ntests_failed(runner);
    bool passed = failures == 0 && srunner_ntests_run(runner) > 0;
    TestResult **results = srunner_failures(runner);
    printf("%s %d - %s\n", passed ? "ok" : "not ok", ++reported, title);
    for (int i = 0; i < failures; i++)
        printf("# %s:%d: %s\n", tr_lfile(results[i]), tr_lno(results[i]), tr_msg(results[i]));
    failed += !passed;
    free(results);
    srunner_free(runner);
    nftw(scratch, remove_entry, 16, FTW_DEPTH | FTW_PHYS);
}

static void run_or_skip(const TTest *test, const char *kind, int count, const char *skip_reason)
{
    char title[256];
    snprintf(title, sizeof title, "%s: %s%s%s", current_file, test->name, kind ? " on " : "",
             kind ? kind : "");
    bool selected = !*selection;
    for (char **word = selection; *word; word++)
        selected |= strstr(title, *word) != NULL;
    const char *devices = getenv("VOXGRAFT_TEST_DEVICES");
    if (!selected || (devices && !strstr(devices, kind ? kind : "cpu")))
        return;
    if (kind && !device_is_present(kind))
        skip_reason = "no such device here";
    current_device = kind;
    /* Without forks, CUDA need only start once. */
    static vxg_context *keeps_cuda_started;
    const char *forks = getenv("CK_FORK");
    if (!skip_reason && !keeps_cuda_started && kind && strcmp(kind, "cuda") == 0 && forks &&
        strcmp(forks, "no") == 0)
        keeps_cuda_started = vxg_context_new(kind);
    if (skip_reason)
        printf("ok %d - %s # SKIP %s\n", ++reported, title, skip_reason);
    else
        run(test, count, title);
}

void runner_add(const TTest *test, const char *devices, int count)
{
    static const char *const all[] = {"cpu", "sim", "cuda"};
    if (!devices)
        run_or_skip(test, NULL, count, NULL);
    for (int i = 0; devices && i < COUNT(all); i++)
        if (strstr(devices, all[i]))
            run_or_skip(test, all[i], count, NULL);
}

void runner_skip(const TTest *test, const char *reason)
{
    run_or_skip(test, NULL, 0, reason);
}

int main(int argc, char **argv)
{
    (void)argc;
    setvbuf(stdout, NULL, _IOLBF, 0);
    selection = argv + 1;
    for (int i = 0; i < file_count; i++) {
        current_file = files[i].name;
        files[i].add_tests();
    }
    printf("1..%d\n", reported);
    return failed != 0;
}
