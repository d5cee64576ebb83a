/* Runs the program that $VOXGRAFT names, in the test's own folder. */
#ifndef TESTS_PROGRAM_H
#define TESTS_PROGRAM_H

#include "support/runner.h"

#include <voxgraft/voxgraft.h>

#include <sys/types.h>

/* The arguments are read by a shell. Standard output and error go to the files "out" and "err". */
pid_t program_start(const char *arguments);
/* The exit status; fails the test if a signal ended the program. */
int program_wait(pid_t program);

/* Runs it, requires that status, and returns standard output for 0 and standard error otherwise. */
const char *voxgraft(int status, const char *format, ...) __attribute__((format(printf, 2, 3)));

/* Valid until the next call of either this or voxgraft(). */
const char *read_text(const char *name);
/* An image with one axis. */
void write_row(const char *name, vxg_type type, int count, const void *samples);

#define assert_holds(text, words) check_holds(text, words, __FILE__, __LINE__)
void check_holds(const char *text, const char *words, const char *file, int line);

#endif
