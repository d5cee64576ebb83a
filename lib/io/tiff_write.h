/* The TIFF format's hooks for writing. */
#ifndef IO_TIFF_WRITE_H
#define IO_TIFF_WRITE_H

#include "io/format.h"

/* It is "true" for an image whose components were read from pages of their own. */
#define HYPERSTACK_KEY "tiff_hyperstack"

bool tiff_is_named_ome(const char *path);
vxg_status tiff_check_write(const write_request *request);
vxg_status tiff_lay_out(const write_request *request, file_layout *layout);
/* Appends the first page's description, if it needs one. `stack` has the sizes of the pages. */
void tiff_describe(const write_request *request, const vxg_info *stack, text *to);

#endif
