/* How much memory this process may use, and how to get it in bulk. */
#ifndef CORE_MACHINE_H
#define CORE_MACHINE_H

#include <stddef.h>
#include <stdint.h>

/* The machine's memory, or most of the allowance of a container or batch job if that is less. */
int64_t machine_memory(void);

/* What `ulimit -v` and `ulimit -d` still let the process map, or INT64_MAX if neither is set. They
 * count libraries, stacks and untouched pages too. */
int64_t machine_mappable_bytes(void);

/* The lowest memory limit of a process's control groups and their ancestors, or INT64_MAX.
 * `membership` is its /proc/PID/cgroup, and `root` is where the groups are mounted. */
int64_t machine_group_limit(const char *membership, const char *root);

/* Aligned to a cache line, and if there is much of it, in huge pages, which cost far fewer page
 * faults. Free it. NULL if there is none. */
void *machine_allocate(size_t bytes);

#endif
