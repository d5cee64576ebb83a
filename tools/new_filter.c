/* `voxgraft new-filter`: writes out the project in tools/scaffold, under the filter's name. */
#include "command.h"

#include <errno.h>
#include <stdlib.h>
#include <string.h>
#include <sys/stat.h>
#include <unistd.h>

/* Automake's names grow from it, and must fit in a file's name. */
enum { LONGEST_NAME = 64 };

static const struct template
{
    const char *name, *text;
}
templates[] = {
#include "tools/scaffold.h"
};

enum { TEMPLATE_COUNT = sizeof templates / sizeof *templates };

typedef struct path {
    char text[3 * LONGEST_NAME];
} path;

static path path_of(const struct template *file, const char *name)
{
    static const char mark[] = "NAME";
    bool is_named = strncmp(file->name, mark, strlen(mark)) == 0;
    path made;
    snprintf(made.text, sizeof made.text, "%s/%s%s", name, is_named ? name : "",
             file->name + (is_named ? strlen(mark) : 0));
    return made;
}

static bool write_file(const struct template *file, const char *name)
{
    static const char mark[] = "@NAME@";
    FILE *to = fopen(path_of(file, name).text, "wx");
    if (!to)
        return false;
    const char *rest = file->text;
    for (const char *found; (found = strstr(rest, mark)); rest = found + strlen(mark))
        fprintf(to, "%.*s%s", (int)(found - rest), rest, name);
    fputs(rest, to);
    bool failed = ferror(to);
    return fclose(to) == 0 && !failed;
}

static int write_project(const char *name)
{
    if (mkdir(name, 0777) != 0)
        return complain(EXIT_FAILURE, "cannot make the folder %s: %s", name, strerror(errno));
    for (int i = 0; i < TEMPLATE_COUNT; i++) {
        if (write_file(&templates[i], name))
            continue;
        const char *cause = strerror(errno);
        complain(EXIT_FAILURE, "cannot write %s: %s", path_of(&templates[i], name).text, cause);
        for (; i >= 0; i--)
            remove(path_of(&templates[i], name).text);
        rmdir(name);
        return EXIT_FAILURE;
    }
    printf("The filter is %s/%s.c. To build, test and use it:\n\n"
           "  cd %s\n"
           "  autoreconf -i && ./configure && make check\n"
           "  voxgraft help --plugin %s.so %s\n",
           name, name, name, name, name);
    return EXIT_SUCCESS;
}

static int new_filter(int count, char **words)
{
    if (count != 1)
        return complain(EXIT_USAGE, "new-filter takes one name, such as my_filter");
    const char *name = words[0];
    size_t length = strspn(name, "abcdefghijklmnopqrstuvwxyz0123456789_");
    if (*name < 'a' || name[length] || length > LONGEST_NAME)
        return complain(EXIT_USAGE,
                        "a filter's name starts with a letter and has up to %d small letters, "
                        "digits and _, unlike '%s'",
                        LONGEST_NAME, name);
    if (vxg_filter_type_find(name))
        return complain(EXIT_USAGE, "a filter named %s exists already", name);
    return write_project(name);
}

const command new_filter_command = {
    .name = "new-filter",
    .operands = "NAME",
    .help = "start a project with a working filter and its tests",
    .run = new_filter,
};
