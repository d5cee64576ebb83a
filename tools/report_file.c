#include "report_file.h"

#include "command.h"

#include <errno.h>
#include <stdlib.h>
#include <string.h>
#include <sys/stat.h>
#include <unistd.h>

/* Opening /dev/stdout anew would empty a file that the output is redirected to. */
static bool is_standard_output(const char *path)
{
    return strcmp(path, "-") == 0 || strcmp(path, "/dev/stdout") == 0;
}

/* A link in /dev or /proc stands for an open file, which must not be replaced by another. */
static bool is_written_directly(const char *path)
{
    struct stat facts;
    return stat(path, &facts) == 0 &&
           (!S_ISREG(facts.st_mode) || strncmp(path, "/dev/fd/", 8) == 0 ||
            strncmp(path, "/proc/", 6) == 0 || strcmp(path, "/dev/stderr") == 0);
}

static FILE *open_draft(report_file *self)
{
    struct stat earlier;
    bool replaces = stat(self->path, &earlier) == 0;
    if (replaces && access(self->path, W_OK) != 0)
        return NULL;
    char *draft = NULL;
    self->target = replaces ? realpath(self->path, NULL) : strdup(self->path);
    if (!self->target || asprintf(&draft, "%s.%ld.tmp", self->target, (long)getpid()) < 0)
        return NULL;
    FILE *stream = fopen(draft, "wx");
    if (!stream) {
        free(draft);
        return NULL;
    }
    self->draft = draft;
    if (replaces)
        fchmod(fileno(stream), earlier.st_mode & 0777); /* some file systems have no modes */
    return stream;
}

static int end(report_file *self, bool has_worked)
{
    int status = has_worked
                     ? EXIT_SUCCESS
                     : complain(EXIT_FAILURE, "cannot write %s: %s", self->path, strerror(errno));
    if (self->draft)
        unlink(self->draft);
    free(self->draft);
    free(self->target);
    return status;
}

int report_file_open(report_file *self, const char *path)
{
    *self = (report_file){.path = path};
    self->stream = is_standard_output(path)    ? stdout
                   : is_written_directly(path) ? fopen(path, "w")
                                               : open_draft(self);
    return self->stream ? EXIT_SUCCESS : end(self, false);
}

int report_file_close(report_file *self)
{
    if (self->stream == stdout)
        return EXIT_SUCCESS;
    bool is_whole = !ferror(self->stream);
    is_whole &= fclose(self->stream) == 0;
    return end(self, is_whole && (!self->draft || rename(self->draft, self->target) == 0));
}

int report_file_check(const char *path)
{
    if (!path || is_standard_output(path) || is_written_directly(path))
        return EXIT_SUCCESS;
    report_file trial = {.path = path};
    FILE *stream = open_draft(&trial);
    if (stream)
        fclose(stream);
    return end(&trial, stream != NULL);
}
