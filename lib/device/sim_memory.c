/* The simulated card's address space. Each allocation ends near a page that is never mapped, and
 * all are protected between bouts of work, so that stray accesses fault. */
#include "core/list.h"
#include "device/sanitizer.h"
#include "device/sim.h"

#include <stdlib.h>
#include <string.h>
#include <sys/mman.h>
#include <unistd.h>

enum { ALIGNMENT = 256, GUARD_BYTES = 64 << 10, PADDING = 0xe7 };

typedef struct range {
    char *start;
    size_t bytes;
} range;

typedef LIST(range) range_list;

static range_list allocations, locks;

static size_t round_up(size_t value, size_t step)
{
    return (value + step - 1) / step * step;
}

static bool holds(range outer, const void *start, size_t bytes)
{
    size_t offset = (uintptr_t)start - (uintptr_t)outer.start;
    return offset <= outer.bytes && bytes <= outer.bytes - offset;
}

static bool any_holds(const range_list *list, const void *start, size_t bytes)
{
    for (int i = 0; i < list->count; i++)
        if (holds(list->items[i], start, bytes))
            return true;
    return false;
}

static range take(range_list *list, const void *start)
{
    for (int i = 0; i < list->count; i++) {
        range found = list->items[i];
        if (found.start == start) {
            list->items[i] = list->items[--list->count];
            return found;
        }
    }
    return (range){0};
}

static range padding_of(range memory)
{
    return (range){memory.start + memory.bytes, round_up(memory.bytes, ALIGNMENT) - memory.bytes};
}

static range pages_of(range memory)
{
    size_t padded = round_up(memory.bytes, ALIGNMENT);
    size_t bytes = round_up(padded, (size_t)getpagesize());
    return (range){memory.start + padded - bytes, bytes};
}

static void unmap(range pages)
{
    ALLOW_MEMORY(pages.start, pages.bytes);
    munmap(pages.start - GUARD_BYTES, GUARD_BYTES + pages.bytes + GUARD_BYTES);
}

void sim_poison(void *memory, size_t bytes)
{
    const uint64_t pattern = SIM_POISON;
    char *next = memory;
    for (; bytes >= sizeof pattern; bytes -= sizeof pattern, next += sizeof pattern)
        memcpy(next, &pattern, sizeof pattern);
    memcpy(next, &pattern, bytes);
}

static vxg_status no_room(size_t bytes)
{
    return vxg_fail(VXG_ERROR_MEMORY, "the host has no room for %zu bytes of simulated memory",
                    bytes);
}

vxg_status sim_memory_allocate(size_t bytes, void **memory)
{
    /* Poisoning touches every page, so a size that is granted must really be there. */
    size_t page = (size_t)getpagesize();
    if (bytes / page >= (size_t)sysconf(_SC_PHYS_PAGES))
        return no_room(bytes);
    range pages = {.bytes = round_up(bytes, page)};
    char *mapping = mmap(NULL, GUARD_BYTES + pages.bytes + GUARD_BYTES, PROT_NONE,
                         MAP_PRIVATE | MAP_ANONYMOUS, -1, 0);
    if (mapping == MAP_FAILED)
        return no_room(bytes);
    pages.start = mapping + GUARD_BYTES;
    range made = {pages.start + pages.bytes - round_up(bytes, ALIGNMENT), bytes};
    if (mprotect(pages.start, pages.bytes, PROT_READ | PROT_WRITE) != 0 ||
        LIST_ADD(allocations, made) != VXG_OK) {
        munmap(mapping, GUARD_BYTES + pages.bytes + GUARD_BYTES);
        return no_room(bytes);
    }
    range padding = padding_of(made);
    sim_poison(pages.start, pages.bytes);
    memset(padding.start, PADDING, padding.bytes);
    FORBID_MEMORY(pages.start, (size_t)(made.start - pages.start));
    FORBID_MEMORY(padding.start, padding.bytes);
    mprotect(pages.start, pages.bytes, PROT_NONE);
    *memory = made.start;
    return VXG_OK;
}

size_t sim_memory_release(void *memory)
{
    range found = take(&allocations, memory);
    if (found.start)
        unmap(pages_of(found));
    return found.bytes;
}

bool sim_memory_holds(const void *memory, size_t bytes)
{
    return any_holds(&allocations, memory, bytes);
}

vxg_status sim_memory_check(const void *memory, size_t bytes)
{
    if (sim_memory_holds(memory, bytes))
        return VXG_OK;
    return vxg_fail(VXG_ERROR_DEVICE, "%zu bytes at %p do not lie in an allocation of the device",
                    bytes, memory);
}

void sim_memory_expose(bool exposed)
{
    for (int i = 0; i < allocations.count; i++) {
        range pages = pages_of(allocations.items[i]);
        mprotect(pages.start, pages.bytes, exposed ? PROT_READ | PROT_WRITE : PROT_NONE);
    }
}

/* Mends what it finds, so that only the kernel at fault is blamed. */
__attribute__((no_sanitize_address)) vxg_status sim_memory_check_ends(void)
{
    vxg_status status = VXG_OK;
    for (int i = 0; i < allocations.count; i++) {
        range padding = padding_of(allocations.items[i]);
        volatile unsigned char *bytes = (unsigned char *)padding.start;
        for (size_t at = 0; at < padding.bytes; at++)
            if (bytes[at] != PADDING) {
                bytes[at] = PADDING;
                status =
                    vxg_fail(VXG_ERROR_DEVICE, "it wrote past the end of a buffer of %zu bytes",
                             allocations.items[i].bytes);
            }
    }
    return status;
}

bool sim_memory_is_locked(const void *host, size_t bytes)
{
    return any_holds(&locks, host, bytes);
}

vxg_status sim_memory_lock(const void *host, size_t bytes, bool *ours)
{
    *ours = false;
    if (sim_memory_is_locked(host, bytes))
        return VXG_OK;
    vxg_status status = LIST_ADD(locks, (range){(char *)host, bytes});
    *ours = status == VXG_OK;
    return status;
}

void sim_memory_unlock(const void *host)
{
    take(&locks, host);
}
