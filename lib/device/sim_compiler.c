/* Turns kernel text into a shared object with the host's C++ compiler, and opens it. */
#include "core/error.h"
#include "core/list.h"
#include "core/lock.h"
#include "device/cache.h"
#include "device/diagnostics.h"
#include "device/sim.h"
#include "kernels/runtime/dialect_sim.cuh.h"
#include "kernels/runtime/dialect_sim_texture.cuh.h"

#include <dlfcn.h>
#include <errno.h>
#include <fcntl.h>
#include <spawn.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <sys/wait.h>
#include <unistd.h>

/* Kernels cast pointers freely, as nvcc lets them. Linking the C++ library would only cost time. */
static const char options[] =
    "-std=c++17 -O1 -w -pipe -shared -fPIC -fvisibility=hidden "
    "-ffp-contract=off -fno-math-errno -fno-strict-aliasing -fsigned-char "
    "-fno-exceptions -fno-rtti -fno-threadsafe-statics -nostdinc -nostdlib";

static const char *compiler(void)
{
    static const char *const variables[] = {"VOXGRAFT_CXX", "CXX"};
    for (size_t i = 0; i < sizeof variables / sizeof *variables; i++) {
        const char *value = getenv(variables[i]);
        if (value && value[strspn(value, " \t")])
            return value;
    }
    return "c++";
}

static void add_command(text *command)
{
    text_printf(command, "%s %s", compiler(), options);
    if (*SANITIZER_FLAGS)
        text_add(command, " -g1 -fno-omit-frame-pointer " SANITIZER_FLAGS);
#ifdef __x86_64__
    if (__builtin_cpu_supports("fma")) /* or fmaf and floorf would be calls */
        text_add(command, " -mfma");
#endif
}

/* Looks where a shell would for the program that `word` starts with. */
static bool find_program(const char *word, char path[PATH_MAX])
{
    int length = (int)strcspn(word, " \t");
    snprintf(path, PATH_MAX, "%.*s", length, word);
    if (strchr(path, '/'))
        return access(path, X_OK) == 0;
    const char *folders = getenv("PATH");
    for (folders = folders ? folders : "/bin:/usr/bin"; *(folders += strspn(folders, ":"));) {
        int folder_length = (int)strcspn(folders, ":");
        snprintf(path, PATH_MAX, "%.*s/%.*s", folder_length, folders, length, word);
        if (access(path, X_OK) == 0)
            return true;
        folders += folder_length;
    }
    return false;
}

vxg_status sim_find_compiler(void)
{
    char path[PATH_MAX];
    if (find_program(compiler() + strspn(compiler(), " \t"), path))
        return VXG_OK;
    return vxg_fail(VXG_ERROR_UNSUPPORTED,
                    "the sim device needs a C++ compiler, and '%s' was not found: install g++, or "
                    "name another in VOXGRAFT_CXX",
                    compiler());
}

static hash key_of(const text *command, const text *unit)
{
    hash key = {0};
    hash_add_string(&key, text_string(command));
    hash_add_string(&key, text_string(unit));
    /* Any word may be the compiler, as in "ccache g++". */
    for (const char *word = compiler(); *(word += strspn(word, " \t"));) {
        char path[PATH_MAX];
        if (find_program(word, path))
            hash_add_file_version(&key, path);
        word += strcspn(word, " \t");
    }
    return key;
}

typedef struct workshop {
    char folder[PATH_MAX - 16], source[PATH_MAX], object[PATH_MAX], log[PATH_MAX];
} workshop;

static vxg_status open_workshop(workshop *shop)
{
    const char *temporary = getenv("TMPDIR");
    temporary = temporary && *temporary ? temporary : "/tmp";
    snprintf(shop->folder, sizeof shop->folder, "%s/voxgraft-sim-XXXXXX", temporary);
    if (!mkdtemp(shop->folder))
        return vxg_fail(VXG_ERROR_DEVICE, "cannot make a folder in %s to compile in: %s", temporary,
                        strerror(errno));
    snprintf(shop->source, sizeof shop->source, "%s/kernel.cc", shop->folder);
    snprintf(shop->object, sizeof shop->object, "%s/kernel.so", shop->folder);
    snprintf(shop->log, sizeof shop->log, "%s/log", shop->folder);
    return VXG_OK;
}

static void close_workshop(const workshop *shop)
{
    unlink(shop->source);
    unlink(shop->object);
    unlink(shop->log);
    rmdir(shop->folder);
}

static vxg_status write_source(const workshop *shop, const text *unit)
{
    int file = open(shop->source, O_WRONLY | O_CREAT | O_CLOEXEC, 0600);
    bool written = file >= 0 && file_write_all(file, text_string(unit), unit->length);
    if (file >= 0 && close(file) == 0 && written)
        return VXG_OK;
    return vxg_fail(VXG_ERROR_DEVICE, "cannot write %s: %s", shop->source, strerror(errno));
}

static vxg_status run(char *const *words, const char *log)
{
    posix_spawn_file_actions_t actions;
    if (posix_spawn_file_actions_init(&actions) != 0)
        return error_no_memory();
    pid_t child;
    int failure =
        posix_spawn_file_actions_addopen(&actions, STDERR_FILENO, log, O_WRONLY | O_CREAT, 0600);
    if (!failure)
        failure = posix_spawn_file_actions_adddup2(&actions, STDERR_FILENO, STDOUT_FILENO);
    if (!failure)
        failure = posix_spawnp(&child, words[0], &actions, NULL, words, environ);
    posix_spawn_file_actions_destroy(&actions);
    if (failure)
        return vxg_fail(VXG_ERROR_DEVICE, "cannot run %s: %s", words[0], strerror(failure));
    while (waitpid(child, NULL, 0) < 0 && errno == EINTR)
        continue;
    return VXG_OK;
}

/* Splits `command` in place. */
static vxg_status run_compiler(workshop *shop, text *command)
{
    char *const last[] = {shop->source, "-o", shop->object, "-lm", "-lgcc", NULL};
    LIST(char *) words = {0};
    vxg_status status = VXG_OK;
    char *rest = command->characters;
    for (char *word; status == VXG_OK && (word = strtok_r(rest, " \t", &rest));)
        status = LIST_ADD(words, word);
    for (size_t i = 0; status == VXG_OK && i < sizeof last / sizeof *last; i++)
        status = LIST_ADD(words, last[i]);
    if (status == VXG_OK)
        status = run(words.items, shop->log);
    free(words.items);
    return status;
}

/* Success shows in the object, since a program that ignores SIGCHLD never learns an exit status. */
static vxg_status build(sim_program *program, text *command, const text *unit,
                        const cache_entry *entry)
{
    workshop shop;
    TRY(open_workshop(&shop));
    text output = {0};
    vxg_status status = write_source(&shop, unit);
    if (status == VXG_OK)
        status = run_compiler(&shop, command);
    if (status == VXG_OK && !file_read_all(shop.object, &output)) {
        file_read_all(shop.log, &output);
        status = fail_to_compile(compiler(), text_string(&output));
    }
    if (status == VXG_OK) {
        /* The cache's copy stays on disk, where debuggers and sanitizers look for symbols. */
        if (cache_store(entry, &output))
            program->library = library_open(entry->path, RTLD_NOW);
        if (!program->library && !(program->library = library_open(shop.object, RTLD_NOW)))
            status = vxg_fail(VXG_ERROR_DEVICE, "cannot load the kernel: %s", dlerror());
    }
    text_free(&output);
    close_workshop(&shop);
    return status;
}

static vxg_status open_library(sim_program *program, const char *source)
{
    text command = {0}, unit = {0}, cached = {0};
    add_command(&command);
    text_printf(&unit, "%s%s\n#line 1 \"kernel\"\n", dialect_sim_cuh,
                strstr(source, "cudaTextureObject_t") ? dialect_sim_texture_cuh : "");
    sim_rewrite(&unit, source);
    vxg_status status = command.failed || unit.failed ? error_no_memory() : VXG_OK;
    if (status == VXG_OK) {
        cache_entry entry;
        cache_locate(&entry, key_of(&command, &unit), "so");
        if (cache_load(&entry, &cached))
            program->library = library_open(entry.path, RTLD_NOW);
        if (!program->library)
            status = build(program, &command, &unit, &entry);
    }
    text_free(&command);
    text_free(&unit);
    text_free(&cached);
    return status;
}

static vxg_status find_entry(sim_program *program, const char *entry)
{
    text name = {0};
    text_printf(&name, "vxg_sim_limits_%s", entry);
    TRY(text_status(&name));
    const vxg_sim_limits *limits = dlsym(program->library, text_string(&name));
    text_free(&name);
    if (!limits)
        return vxg_fail(VXG_ERROR_DEVICE, "the kernel has no entry '%s'", entry);
    program->limits = *limits;
    program->entry = (void (*)(const void *))dlsym(program->library, entry);
    program->state = dlsym(program->library, "vxg_sim_now");
    if (limits->argument_bytes > DEVICE_ARGUMENT_BYTES)
        return vxg_fail(VXG_ERROR_DEVICE, "the kernel's arguments take %u bytes; the limit is %d",
                        limits->argument_bytes, DEVICE_ARGUMENT_BYTES);
    return VXG_OK;
}

vxg_status sim_program_load(sim_program *program, const char *source, const char *entry)
{
    *program = (sim_program){0};
    TRY(sim_check_with_nvrtc(source, entry, &program->shared_room));
    TRY(open_library(program, source));
    vxg_status status = find_entry(program, entry);
    if (status != VXG_OK)
        sim_program_unload(program);
    return status;
}

void sim_program_unload(sim_program *program)
{
    library_close(program->library);
}
