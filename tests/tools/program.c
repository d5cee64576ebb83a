#include "tools/program.h"

#include <signal.h>
#include <stdarg.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <sys/wait.h>
#include <unistd.h>

pid_t program_start(const char *arguments)
{
    ck_assert_msg(getenv("VOXGRAFT"), "set VOXGRAFT to the program's absolute path");
    char command[2048];
    snprintf(command, sizeof command, "exec \"$VOXGRAFT\" >out 2>err %s", arguments);
    const char *folder = test_path(".");
    pid_t program = fork();
    if (program == 0) {
        signal(SIGINT, SIG_DFL); /* a shell's background jobs inherit SIG_IGN */
        if (chdir(folder) == 0)
            execl("/bin/sh", "sh", "-c", command, (char *)NULL);
        _exit(127);
    }
    ck_assert_int_gt(program, 0);
    return program;
}

int program_wait(pid_t program)
{
    int status = 0;
    ck_assert_int_eq(waitpid(program, &status, 0), program);
    ck_assert_msg(WIFEXITED(status), "signal %d: %.1500s", WTERMSIG(status), read_text("err"));
    return WEXITSTATUS(status);
}

const char *voxgraft(int status, const char *format, ...)
{
    char arguments[1024];
    va_list values;
    va_start(values, format);
    vsnprintf(arguments, sizeof arguments, format, values);
    va_end(values);

    int got = program_wait(program_start(arguments));
    const char *errors = read_text("err");
    /* A sanitizer's report also ends the program with status 1. */
    bool is_clean =
        status ? !strstr(errors, "Sanitizer") && !strstr(errors, "runtime error") : !*errors;
    ck_assert_msg(got == status && is_clean, "voxgraft %s: status %d, expected %d: %.1500s",
                  arguments, got, status, errors);
    return status ? errors : read_text("out");
}

const char *read_text(const char *name)
{
    static char text[1 << 16];
    FILE *file = fopen(test_path(name), "rb");
    ck_assert_msg(file, "there is no file %s", name);
    text[fread(text, 1, sizeof text - 1, file)] = '\0';
    fclose(file);
    return text;
}

void write_row(const char *name, vxg_type type, int count, const void *samples)
{
    vxg_info info = VXG_INFO(.type = type, .dimension = 1, .size = {count});
    assert_ok(vxg_file_write(test_path(name), &info, samples, 0));
}

void check_holds(const char *text, const char *words, const char *file, int line)
{
    ck_assert_msg(strstr(text, words), "%s:%d: no \"%s\" in \"%.1500s\"", file, line, words, text);
}
