/* Refuses what a caller built for a later release asks for. docs/compatibility.md has the rules. */
#ifndef CORE_COMPATIBILITY_H
#define CORE_COMPATIBILITY_H

#include <voxgraft/status.h>

/* Each takes the name of what it checks, for the message. */
vxg_status check_struct_size(const char *what, size_t given, size_t own);
vxg_status check_reserved(const char *what, const uint64_t *reserved, size_t bytes);
vxg_status check_flags(const char *what, unsigned flags, unsigned known);

#define CHECK_RESERVED(what, given) check_reserved(what, (given)->reserved, sizeof(given)->reserved)
/* For a struct that starts with its size, and ends with VXG_RESERVED. */
#define CHECK_STRUCT(what, given)                                                                  \
    (check_struct_size(what, (given)->struct_size, sizeof *(given)) == VXG_OK                      \
         ? CHECK_RESERVED(what, given)                                                             \
         : vxg_last_status())

#endif
