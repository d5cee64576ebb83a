/* Loaded through LD_PRELOAD, this hides the libraries whose names contain $FAKE_MISSING. */
#include <dlfcn.h>
#include <fcntl.h>
#include <stdlib.h>
#include <string.h>
#include <unistd.h>

static const char *unless_hidden(const char *path)
{
    const char *missing = getenv("FAKE_MISSING");
    return missing && path && strstr(path, missing) ? "/nowhere" : path;
}

int access(const char *name, int type)
{
    return faccessat(AT_FDCWD, unless_hidden(name), type, 0);
}

void *dlopen(const char *file, int mode)
{
    return ((__typeof__(dlopen) *)dlsym(RTLD_NEXT, "dlopen"))(unless_hidden(file), mode);
}
