/* One page of a TIFF file, whatever its strips, tiles, planes, palette and orientation. */
#ifndef IO_TIFF_PAGE_H
#define IO_TIFF_PAGE_H

#include <voxgraft/info.h>

#include <tiffio.h>

/* An open file, and what libtiff last complained of. It must not move. */
typedef struct tiff_handle {
    TIFF *tiff;
    int file; /* which of the image's */
    char complaint[256];
    bool lost_a_tag;      /* its value lies past the end of the file */
    bool ignores_palette; /* pages give their indices */
} tiff_handle;

/* Takes the descriptor over. One below 0 passes on the failure that gave it. */
vxg_status tiff_open(tiff_handle *handle, int descriptor, const char *path, const char *mode);
void tiff_close(tiff_handle *handle);
vxg_status tiff_failure(tiff_handle *handle, const char *what);

/* Lasts until another page becomes the current one. */
typedef struct tiff_page {
    vxg_info info; /* as it is shown */
    uint32_t width, height;
    uint32_t block_width, block_height; /* a strip or a tile */
    uint16_t bits, samples, photometric, orientation, compression;
    bool is_planar;
    bool is_half;  /* its u16 are the bits of half floats */
    bool is_plain; /* its strips are the image's rows as they are */
    const uint16_t *palette[3];
} tiff_page;

/* Where a range of the shown rows goes. */
typedef struct tiff_rows {
    int64_t first, count;
    char *voxels;
    size_t voxel_bytes; /* more than the page's where other pages hold further components */
} tiff_rows;

/* These work on the current page. */
vxg_status tiff_directory_check(tiff_handle *handle, int64_t file_size);
vxg_status tiff_page_describe(tiff_handle *handle, tiff_page *page);
vxg_status tiff_page_check(tiff_handle *handle, const tiff_page *page, int64_t file_size);
vxg_status tiff_page_read(tiff_handle *handle, const tiff_page *page, const tiff_rows *rows);

#endif
