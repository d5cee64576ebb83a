#include "io/dicom/isolation.h"

#include <errno.h>
#include <limits.h>
#include <signal.h>
#include <stdio.h>
#include <stdlib.h>
#include <sys/resource.h>
#include <sys/socket.h>
#include <sys/syscall.h>
#include <sys/wait.h>
#include <unistd.h>

/* The child's end of the socket. */
enum { CHILD_SOCKET = STDIN_FILENO };

typedef struct order {
    size_t file_bytes, bytes;
    char path[PATH_MAX];
} order;

/* The samples follow if it succeeded. */
typedef struct reply {
    bool succeeded;
    char message[DICOM_MESSAGE];
} reply;

static bool transfer(int socket, void *bytes, size_t count, bool sends)
{
    for (char *at = bytes; count > 0;) {
        ssize_t step = sends ? send(socket, at, count, MSG_NOSIGNAL) : recv(socket, at, count, 0);
        if (step < 0 && errno == EINTR)
            continue;
        if (step <= 0)
            return false;
        at += step;
        count -= (size_t)step;
    }
    return true;
}

/* The child keeps none of the program's files open, runs none of its handlers and dumps no core. */
static void leave_program_behind(int socket)
{
    dup2(socket, CHILD_SOCKET);
    close(STDOUT_FILENO);
    close(STDERR_FILENO);
#ifdef SYS_close_range
    syscall(SYS_close_range, CHILD_SOCKET + 1, UINT_MAX, 0);
#endif
    sigset_t all;
    sigfillset(&all);
    sigprocmask(SIG_SETMASK, &all, NULL);
    signal(SIGABRT, SIG_DFL);
    setrlimit(RLIMIT_CORE, &(struct rlimit){0, 0});
}

static void serve(const dicom_module *module)
{
    order wanted;
    for (bool goes_on = true; goes_on && transfer(CHILD_SOCKET, &wanted, sizeof wanted, false);) {
        reply answer = {.message = "out of host memory"};
        void *samples = malloc(wanted.bytes);
        answer.succeeded = samples && module->decode(wanted.path, wanted.file_bytes, samples,
                                                     wanted.bytes, answer.message);
        goes_on = transfer(CHILD_SOCKET, &answer, sizeof answer, true) && answer.succeeded &&
                  transfer(CHILD_SOCKET, samples, wanted.bytes, true);
        free(samples);
    }
}

static bool start(isolated_decoder *self, const dicom_module *module)
{
    int ends[2];
    if (socketpair(AF_UNIX, SOCK_STREAM | SOCK_CLOEXEC, 0, ends) != 0)
        return false;
    pid_t child = fork();
    if (child == 0) {
        close(ends[0]);
        leave_program_behind(ends[1]);
        serve(module);
        _exit(EXIT_SUCCESS);
    }
    close(ends[1]);
    if (child < 0)
        close(ends[0]);
    else
        *self = (isolated_decoder){child, getpid(), ends[0]};
    return child > 0;
}

void isolated_stop(isolated_decoder *self)
{
    if (!self->child)
        return;
    if (self->parent == getpid()) {
        shutdown(self->socket, SHUT_RDWR);
        while (waitpid(self->child, NULL, 0) < 0 && errno == EINTR)
            continue;
    }
    close(self->socket);
    self->child = 0;
}

vxg_status isolated_decode(isolated_decoder *self, const dicom_module *module, const char *path,
                           size_t file_bytes, void *samples, size_t bytes)
{
    if (self->parent != getpid()) /* the program has forked, and the child serves the original */
        isolated_stop(self);
    order wanted = {.file_bytes = file_bytes, .bytes = bytes};
    snprintf(wanted.path, sizeof wanted.path, "%s", path);
    reply answer = {0};
    if (!self->child && !start(self, module))
        answer.succeeded = module->decode(path, file_bytes, samples, bytes, answer.message);
    else if (!transfer(self->socket, &wanted, sizeof wanted, true) ||
             !transfer(self->socket, &answer, sizeof answer, false) ||
             (answer.succeeded && !transfer(self->socket, samples, bytes, false)))
        answer = (reply){.message = "the compressed pixels are damaged, and GDCM crashed on them"};
    if (answer.succeeded)
        return VXG_OK;
    isolated_stop(self);
    return vxg_fail(VXG_ERROR_IO, "%s", answer.message);
}
