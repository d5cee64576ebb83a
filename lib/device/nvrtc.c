#include "device/nvrtc.h"

#include "core/error.h"
#include "core/lock.h"
#include "device/cache.h"
#include "device/diagnostics.h"
#include "device/toolkit.h"
#include "kernels/runtime/dialect_cuda.cuh.h"

#include <dlfcn.h>
#include <nvrtc.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

#define NVRTC_FUNCTIONS(X)                                                                         \
    X(nvrtcVersion)                                                                                \
    X(nvrtcGetErrorString)                                                                         \
    X(nvrtcCreateProgram)                                                                          \
    X(nvrtcDestroyProgram)                                                                         \
    X(nvrtcCompileProgram)                                                                         \
    X(nvrtcGetProgramLogSize)                                                                      \
    X(nvrtcGetProgramLog)                                                                          \
    X(nvrtcGetNumSupportedArchs)                                                                   \
    X(nvrtcGetSupportedArchs)                                                                      \
    X(nvrtcGetPTXSize)                                                                             \
    X(nvrtcGetPTX)                                                                                 \
    X(nvrtcGetCUBINSize)                                                                           \
    X(nvrtcGetCUBIN)

typedef struct nvrtc_functions {
    int major, minor;
#define DECLARE(name) __typeof__(name) *(name);
    NVRTC_FUNCTIONS(DECLARE)
#undef DECLARE
} nvrtc_functions;

/* The last one turns off NVRTC's own cache, for which it would start the driver. */
#define OPTIONS "--fmad=false", "-std=c++17", "-lineinfo", "-default-device", "-w", "-no-cache"

vxg_status nvrtc_find(nvrtc_library *library, int newest)
{
    newest = newest < NVRTC_NEWEST ? newest : NVRTC_NEWEST;
    for (library->major = newest; library->major >= NVRTC_OLDEST; library->major--)
        if (toolkit_find_in_chosen("nvrtc", library->major, library->path))
            return VXG_OK;
    for (library->major = newest; library->major >= NVRTC_OLDEST; library->major--)
        if (toolkit_find("nvrtc", library->major, library->path))
            return VXG_OK;
    library->major = NVRTC_NEWEST;
    if (newest < NVRTC_NEWEST && toolkit_find("nvrtc", NVRTC_NEWEST, library->path))
        return vxg_fail(VXG_ERROR_UNSUPPORTED,
                        "the NVIDIA driver is too old for %s: update it, or set CUDA_HOME to a "
                        "CUDA %d Toolkit",
                        library->path, newest);
    return vxg_fail(
        VXG_ERROR_UNSUPPORTED,
        "CUDA's kernel compiler libnvrtc.so.%d was not found: install the CUDA Toolkit, "
        "or set CUDA_HOME to its folder",
        newest);
}

/* NVRTC opens this by its name alone, which fails in a folder that the loader does not search. */
static void load_builtins(const nvrtc_library *library, const nvrtc_functions *nvrtc)
{
    const char *slash = strrchr(library->path, '/');
    if (!slash)
        return;
    char path[PATH_MAX];
    snprintf(path, sizeof path, "%.*s/libnvrtc-builtins.so.%d.%d", (int)(slash - library->path),
             library->path, nvrtc->major, nvrtc->minor);
    (void)library_open(path, RTLD_LAZY);
}

/* It stays loaded, so only the first call is slow. */
static vxg_status load(const nvrtc_library *library, nvrtc_functions *nvrtc)
{
    void *handle = library_open(library->path, RTLD_LAZY);
    bool loaded = handle != NULL;
#define LOAD(name) loaded = loaded && (nvrtc->name = (__typeof__(name) *)dlsym(handle, #name));
    NVRTC_FUNCTIONS(LOAD)
#undef LOAD
    if (!loaded) {
        vxg_fail(
            VXG_ERROR_UNSUPPORTED,
            "cannot load NVRTC (%s): install the CUDA Toolkit again, or set CUDA_HOME to another",
            dlerror());
        return VXG_ERROR_UNSUPPORTED;
    }
    nvrtc->nvrtcVersion(&nvrtc->major, &nvrtc->minor);
    load_builtins(library, nvrtc);
    return VXG_OK;
}

static vxg_status fetch(nvrtcProgram program, nvrtcResult (*get_size)(nvrtcProgram, size_t *),
                        nvrtcResult (*get)(nvrtcProgram, char *), text *to)
{
    size_t bytes = 0;
    text_clear(to);
    if (get_size(program, &bytes) != NVRTC_SUCCESS || bytes == 0)
        return VXG_OK;
    char *content = malloc(bytes);
    if (!content)
        return error_no_memory();
    if (get(program, content) == NVRTC_SUCCESS)
        text_add_bytes(to, content, bytes);
    free(content);
    return text_status(to);
}

/* The newest architecture that it knows and that is no newer than `wanted`, or 0. */
static int nearest_known(const nvrtc_functions *nvrtc, int wanted)
{
    enum { MOST_ARCHITECTURES = 256 };
    int known[MOST_ARCHITECTURES], count = 0, nearest = 0;
    if (nvrtc->nvrtcGetNumSupportedArchs(&count) != NVRTC_SUCCESS || count > MOST_ARCHITECTURES ||
        nvrtc->nvrtcGetSupportedArchs(known) != NVRTC_SUCCESS)
        return wanted;
    for (int i = 0; i < count; i++)
        nearest = known[i] <= wanted && known[i] > nearest ? known[i] : nearest;
    return nearest;
}

/* On failure, `code` may be left with the compiler's messages. */
static vxg_status run(const nvrtc_functions *nvrtc, const text *unit, int architecture, bool as_ptx,
                      text *code)
{
    char target[32];
    snprintf(target, sizeof target, "-arch=%s_%d", as_ptx ? "compute" : "sm", architecture);
    const char *const options[] = {target, OPTIONS};
    bool has_own_cache = nvrtc->major > 12 || nvrtc->minor >= 9;
    int option_count = (int)(sizeof options / sizeof *options) - !has_own_cache;
    nvrtcProgram program;
    nvrtcResult result =
        nvrtc->nvrtcCreateProgram(&program, text_string(unit), "kernel", 0, NULL, NULL);
    if (result != NVRTC_SUCCESS)
        return fail_to_compile("NVRTC", nvrtc->nvrtcGetErrorString(result));
    result = nvrtc->nvrtcCompileProgram(program, option_count, options);
    vxg_status status =
        result != NVRTC_SUCCESS
            ? fetch(program, nvrtc->nvrtcGetProgramLogSize, nvrtc->nvrtcGetProgramLog, code)
        : as_ptx ? fetch(program, nvrtc->nvrtcGetPTXSize, nvrtc->nvrtcGetPTX, code)
                 : fetch(program, nvrtc->nvrtcGetCUBINSize, nvrtc->nvrtcGetCUBIN, code);
    nvrtc->nvrtcDestroyProgram(&program);
    TRY(status);
    if (result == NVRTC_ERROR_OUT_OF_MEMORY)
        return error_no_memory();
    if (result == NVRTC_ERROR_BUILTIN_OPERATION_FAILURE)
        return vxg_fail(VXG_ERROR_UNSUPPORTED,
                        "NVRTC needs libnvrtc-builtins.so.%d.%d beside it: install the CUDA "
                        "Toolkit again, or set CUDA_HOME to another",
                        nvrtc->major, nvrtc->minor);
    if (result != NVRTC_SUCCESS)
        return fail_to_compile("NVRTC", code->length > 1 ? text_string(code)
                                                         : nvrtc->nvrtcGetErrorString(result));
    return code->length ? VXG_OK : fail_to_compile("NVRTC", "it gives no code");
}

/* The driver translates the PTX of an older architecture for a card that NVRTC does not know. */
static vxg_status compile(const nvrtc_library *library, const text *unit, int architecture,
                          text *binary)
{
    nvrtc_functions nvrtc = {0};
    TRY(load(library, &nvrtc));
    int known = nearest_known(&nvrtc, architecture);
    if (!known)
        return vxg_fail(VXG_ERROR_UNSUPPORTED,
                        "%s makes no code for sm_%d: set CUDA_HOME to a CUDA Toolkit that supports "
                        "this GPU",
                        library->path, architecture);
    return run(&nvrtc, unit, known, known != architecture, binary);
}

vxg_status nvrtc_compile(const nvrtc_library *library, const char *source, int architecture,
                         text *binary)
{
    text unit = {0};
    text_printf(&unit, "%s\n#line 1 \"kernel\"\n%s", dialect_cuda_cuh, source);
    TRY(text_status(&unit));

    static const char *const options[] = {OPTIONS};
    hash key = {0};
    hash_add_file_version(&key, library->path);
    hash_add_string(&key, text_string(&unit));
    hash_add_integer(&key, (uint64_t)architecture);
    for (size_t i = 0; i < sizeof options / sizeof *options; i++)
        hash_add_string(&key, options[i]);
    cache_entry entry;
    cache_locate(&entry, key, "cubin");
    vxg_status status = VXG_OK;
    if (!cache_load(&entry, binary)) {
        fork_block(); /* NVRTC has locks of its own */
        status = compile(library, &unit, architecture, binary);
        fork_unblock();
        if (status == VXG_OK)
            cache_store(&entry, binary);
    }
    text_free(&unit);
    return status;
}
