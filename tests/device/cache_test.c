#include "device/fixture.h"

#include "device/cache.h"
#include "device/nvrtc.h"

#include <dlfcn.h>
#include <fcntl.h>
#include <glob.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <sys/stat.h>
#include <sys/wait.h>
#include <unistd.h>

static void count_to_six(void)
{
    int count;
    open_gpu();
    run_kernel(COUNTING_KERNEL, ROW(2, 3), &count, sizeof count);
    ck_assert_int_eq(count, 6);
    close_gpu();
}

static void use_own_cache(void)
{
    setenv("VOXGRAFT_CACHE", test_path("new/cache"), 1);
    unsetenv("VOXGRAFT_SIM_NVRTC");
}

static int open_the_only_entry(void)
{
    glob_t found;
    ck_assert_int_eq(glob(test_path("new/cache/*"), 0, NULL, &found), 0);
    ck_assert_uint_eq(found.gl_pathc, 1);
    int file = open(found.gl_pathv[0], O_RDWR);
    globfree(&found);
    return file;
}

START_TEST(follows_the_environment)
{
    static const char *const cases[][3] = {{"VOXGRAFT_CACHE", "/own", "/own/0"},
                                           {"XDG_CACHE_HOME", "/xdg", "/xdg/voxgraft/0"},
                                           {"HOME", "/home", "/home/.cache/voxgraft/0"}};
    cache_entry entry;
    for (int i = 0; i < COUNT(cases); i++)
        setenv(cases[i][0], cases[i][1], 1);
    for (int i = 0; i < COUNT(cases); i++) {
        cache_locate(&entry, (hash){0}, "so");
        ck_assert_ptr_eq(strstr(entry.path, cases[i][2]), entry.path);
        setenv(cases[i][0], "", 1);
    }
    cache_locate(&entry, (hash){0}, "so");
    ck_assert(!cache_store(&entry, &(text){0}));
}
END_TEST

START_TEST(replaces_a_damaged_entry)
{
    use_own_cache();
    count_to_six();
    int file = open_the_only_entry();
    off_t size = lseek(file, 0, SEEK_END);
    if (_i == 0)
        ck_assert_int_eq(ftruncate(file, size / 2), 0);
    else
        ck_assert_int_eq(pwrite(file, "damage", 6, size / 2), 6);
    close(file);
    count_to_six();
    char middle[6];
    file = open_the_only_entry();
    ck_assert_int_eq(pread(file, middle, 6, size / 2), 6);
    ck_assert(memcmp(middle, "damage", 6) != 0);
    close(file);
}
END_TEST

START_TEST(does_without_a_folder_to_write_in)
{
    close(creat(test_path("new"), 0600)); /* a file in the way stops even root */
    use_own_cache();
    count_to_six();
}
END_TEST

START_TEST(serves_several_processes)
{
    use_own_cache();
    for (int i = 0; i < 3; i++)
        if (fork() == 0) {
            count_to_six();
            _exit(0);
        }
    for (int i = 0, status; i < 3; i++)
        ck_assert(wait(&status) > 0 && status == 0);
    close(open_the_only_entry());
}
END_TEST

START_TEST(stays_within_its_limit)
{
    use_own_cache();
    setenv("VOXGRAFT_CACHE_MIB", "1", 1);
    text content = {0}, found = {0};
    text_printf(&content, "%*s", 200 << 10, "");
    cache_entry entries[8];
    for (int i = 0; i < COUNT(entries); i++) {
        cache_locate(&entries[i], (hash){.low = (uint64_t)i}, "cubin");
        ck_assert(cache_store(&entries[i], &content));
        const struct timespec long_ago[2] = {{.tv_sec = i}, {.tv_sec = i}};
        ck_assert_int_eq(utimensat(AT_FDCWD, entries[i].path, long_ago, 0), 0);
        ck_assert(cache_load(&entries[0], &found));
        if (i == 0)
            put_file("new/cache/notes.cubin", content.characters, content.length);
    }
    for (int i = 0; i < COUNT(entries); i++)
        ck_assert_int_eq(access(entries[i].path, F_OK) == 0, i == 0 || i > 4);
    ck_assert_int_eq(access(test_path("new/cache/notes.cubin"), F_OK), 0);
    text_free(&content);
    text_free(&found);
}
END_TEST

static void write_compiler(const char *comment)
{
    FILE *script = fdopen(creat(test_path("compiler"), 0700), "w");
    fprintf(script, "#!/bin/sh\n# %s\necho >> '%s'\nexec c++ \"$@\"\n", comment, test_path("runs"));
    fclose(script);
    setenv("VOXGRAFT_CXX", test_path("compiler"), 1);
}

START_TEST(runs_each_compiler_once)
{
    use_own_cache();
    text runs = {0};
    for (size_t version = 1; version <= 2; version++) {
        write_compiler(version == 1 ? "old" : "newer");
        count_to_six();
        count_to_six();
        ck_assert(file_read_all(test_path("runs"), &runs));
        ck_assert_uint_eq(runs.length, version);
    }
    text_free(&runs);
}
END_TEST

START_TEST(spares_loading_nvrtc)
{
    static const char source[] = "VXG_ENTRY(entry, 32, 0, int *) { *arguments = 1; }";
    nvrtc_library library;
    text binary = {0};
    int status;
    use_own_cache();
    assert_ok(nvrtc_find(&library, NVRTC_NEWEST));
    if (fork() == 0)
        _exit(nvrtc_compile(&library, source, 75, &binary));
    ck_assert(wait(&status) > 0 && status == 0);
    void *before = dlopen(library.path, RTLD_LAZY | RTLD_NOLOAD);
    assert_ok(nvrtc_compile(&library, source, 75, &binary));
    ck_assert(memcmp(text_string(&binary), "\177ELF", 4) == 0);
    ck_assert_ptr_eq(dlopen(library.path, RTLD_LAZY | RTLD_NOLOAD), before);
    text_free(&binary);
}
END_TEST

TESTS(cache)
{
    ADD(follows_the_environment);
    ADD_ON("sim cuda", replaces_a_damaged_entry, 2);
    ADD_ON("sim cuda", does_without_a_folder_to_write_in, 1);
    ADD_ON("sim cuda", serves_several_processes, 1);
    ADD(stays_within_its_limit);
    ADD_ON("sim", runs_each_compiler_once, 1);
    if (have_nvrtc())
        ADD(spares_loading_nvrtc);
    else
        ADD_SKIPPED(spares_loading_nvrtc, "needs the CUDA Toolkit");
}
