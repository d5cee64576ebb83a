/* Reads and writes at any place in an open file. */
#ifndef IO_DESCRIPTOR_H
#define IO_DESCRIPTOR_H

#include <voxgraft/status.h>

/* Gives fewer bytes only at the end of the file. Several threads share a long read, since its
 * time goes into new pages and copying. */
vxg_status descriptor_read(int descriptor, int64_t offset, void *bytes, size_t count, size_t *got);
/* Any thread may call it. A failure leaves its cause in errno. */
bool descriptor_write(int descriptor, int64_t offset, const void *bytes, size_t count);

#endif
