/* Writes PNG. libpng would filter and deflate on one thread, and the rest is four simple chunks. */
#ifndef IO_PNG_WRITE_H
#define IO_PNG_WRITE_H

#include "io/format.h"

vxg_status png_check_write(const write_request *request);
vxg_status png_lay_out(const write_request *request, file_layout *layout);

#endif
