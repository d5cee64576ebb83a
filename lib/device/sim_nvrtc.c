/* Holds sim's kernels to a real architecture: to its compiler, and to its shared memory. */
#include "core/error.h"
#include "device/nvrtc.h"
#include "device/sim.h"

#include <elf.h>
#include <stdlib.h>
#include <string.h>

enum { HOPPER = 90, RESERVED_BYTES = 1 << 10 };

static size_t shared_bytes_of_a_block(int architecture)
{
    if (architecture < 80)
        return 64 << 10;
    if (architecture == 80 || architecture == 87)
        return 163 << 10;
    return architecture >= HOPPER && architecture < 120 ? 227 << 10 : 99 << 10;
}

static Elf64_Shdr section_at(const char *cubin, const Elf64_Ehdr *file, size_t index)
{
    Elf64_Shdr section;
    memcpy(&section, cubin + file->e_shoff + index * file->e_shentsize, sizeof section);
    return section;
}

/* A cubin has a section of that size. PTX does not tell. */
static size_t static_shared_bytes(const char *cubin, const char *entry, int architecture)
{
    static const char prefix[] = ".nv.shared.";
    if (strncmp(cubin, ELFMAG, SELFMAG) != 0)
        return 0;
    Elf64_Ehdr file;
    memcpy(&file, cubin, sizeof file);
    const char *names = cubin + section_at(cubin, &file, file.e_shstrndx).sh_offset;
    size_t reserved = architecture >= HOPPER ? RESERVED_BYTES : 0; /* the driver's, on top */
    for (size_t i = 0; i < file.e_shnum; i++) {
        Elf64_Shdr section = section_at(cubin, &file, i);
        const char *name = names + section.sh_name;
        if (strncmp(name, prefix, strlen(prefix)) == 0 && strcmp(name + strlen(prefix), entry) == 0)
            return section.sh_size > reserved ? section.sh_size - reserved : 0;
    }
    return 0;
}

vxg_status sim_check_with_nvrtc(const char *source, const char *entry, size_t *shared_room)
{
    *shared_room = vxg_sim_shared_capacity;
    const char *name = getenv("VOXGRAFT_SIM_NVRTC");
    if (!name || !*name)
        return VXG_OK;
    size_t digits = strncmp(name, "sm_", 3) == 0 ? strspn(name + 3, "0123456789") : 0;
    if (digits < 1 || digits > 4 || name[3 + digits])
        return vxg_fail(VXG_ERROR_ARGUMENT,
                        "VOXGRAFT_SIM_NVRTC is \"%s\", and no architecture such as sm_75", name);
    int architecture = (int)strtol(name + 3, NULL, 10);
    nvrtc_library library;
    if (nvrtc_find(&library, NVRTC_NEWEST) != VXG_OK)
        return error_prefix("VOXGRAFT_SIM_NVRTC is set");
    text binary = {0};
    vxg_status status = nvrtc_compile(&library, source, architecture, &binary);
    if (status == VXG_OK)
        *shared_room = shared_bytes_of_a_block(architecture) -
                       static_shared_bytes(text_string(&binary), entry, architecture);
    text_free(&binary);
    return status;
}
