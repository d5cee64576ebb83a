/* Image files. The filters `read` and `write` are built on these functions. */
#ifndef VOXGRAFT_FILE_H
#define VOXGRAFT_FILE_H

#include <voxgraft/info.h>

typedef struct vxg_file vxg_file;

/* Reads the header, and refuses one that promises more than the file can hold. */
VXG_API vxg_file *vxg_file_open(const char *path);
VXG_API void vxg_file_close(vxg_file *file);

VXG_API const vxg_info *vxg_file_info(const vxg_file *file);
/* Reads `count` consecutive slices along the last axis into packed host memory. */
VXG_API vxg_status vxg_file_read(vxg_file *file, int64_t first, int64_t count, void *voxels);
/* Whether the file, or one that its header names, was rewritten or removed since it was opened. */
VXG_API bool vxg_file_changed(const vxg_file *file);

enum { VXG_WRITE_COMPRESSED = 1 << 0 };

/* Whether the format that the extension names can hold such an image at this path. */
VXG_API vxg_status vxg_file_check_write(const char *path, const vxg_info *info, unsigned flags);
/* Replaces what is at `path` only once the new image is complete. */
VXG_API vxg_status vxg_file_write(const char *path, const vxg_info *info, const void *voxels,
                                  unsigned flags);

#endif
