#include "io/placing.h"

#include "core/error.h"

#include <stdlib.h>
#include <string.h>
#include <sys/stat.h>
#include <unistd.h>

void placement_free(placement *self)
{
    commit_free(&self->files);
    survey_free(&self->survey);
}

static vxg_status check_places(const write_request *request, const file_layout *layout)
{
    if (!layout->header_path)
        return output_check(request->path);
    TRY(output_check_regular(layout->header_path));
    return layout->data_path ? output_check_regular(layout->data_path) : VXG_OK;
}

vxg_status placing_check(const write_request *request)
{
    const file_format *format = format_for_writing(request->path);
    if (!format)
        return vxg_last_status();
    if (format->check_write)
        TRY(format->check_write(request));
    file_layout layout;
    vxg_status status = layout_make(request, &layout);
    if (status == VXG_OK)
        status = check_places(request, &layout);
    layout_free(&layout);
    return status;
}

char *placing_voxel_path(const write_request *request, const file_layout *layout)
{
    char *earlier = NULL;
    if (layout->data_extension && data_file_find(request->path, &earlier) != VXG_OK)
        return NULL;
    return earlier ? earlier
                   : path_printf("%s", layout->data_path ? layout->data_path : request->path);
}

/* One image on its way into a commit. */
typedef struct image_files {
    commit *pending;
    const write_request *request;
    file_layout layout;
    image_part part;
    const char *model;
    char *temporary; /* the voxels, until they are added */
    int64_t data_bytes;
    char *earlier, *chosen, *spare; /* data files that a header names */
} image_files;

static vxg_status add_voxels(image_files *self, const char *path, const char *model)
{
    struct stat facts;
    if (stat(self->temporary, &facts) != 0)
        return system_failure("cannot write", path);
    self->data_bytes = facts.st_size;
    char *temporary = self->temporary;
    self->temporary = NULL;
    return commit_add(self->pending, path, temporary, model);
}

/* `data` is NULL if the header does not name its data file. */
static vxg_status write_header(const image_files *self, const char *data, output **to)
{
    TRY(output_open(self->layout.header_path, to));
    char *spelling = data ? data_file_spelling(data) : NULL;
    if (data && !spelling)
        return VXG_ERROR_MEMORY;
    vxg_status status = self->layout.write_header(*to, self->request, spelling, self->data_bytes);
    free(spelling);
    return status;
}

static vxg_status add_header(image_files *self, const char *model)
{
    output *header = NULL;
    vxg_status status = write_header(self, self->chosen, &header);
    if (status == VXG_OK)
        status = commit_add_output(self->pending, self->layout.header_path, header, model);
    output_free(header);
    return status;
}

/* With a spare name for the new voxels, the guard is a header that names it, and the image can be
 * read at every moment. Otherwise it is an empty file, which every reader refuses. */
static vxg_status add_guard(image_files *self, const char *path)
{
    output *guard = NULL;
    vxg_status status =
        self->spare ? write_header(self, self->spare, &guard) : output_open(path, &guard);
    if (status == VXG_OK)
        status = commit_guard(self->pending, guard);
    output_free(guard);
    return status;
}

static const char *first_there(const char *path, const char *otherwise)
{
    return path_exists(path) ? path : otherwise;
}

static vxg_status add_single_file(image_files *self)
{
    TRY(add_voxels(self, self->request->path, self->model));
    return self->part == FIRST_SLICE ? add_guard(self, self->request->path) : VXG_OK;
}

static vxg_status add_fixed_pair(image_files *self)
{
    const char *header = self->layout.header_path, *data = self->layout.data_path;
    TRY(add_voxels(self, data, first_there(header, self->model)));
    if (self->part == FIRST_SLICE) /* the pattern may name either of the two */
        TRY(add_guard(self, data));
    TRY(add_header(self, first_there(data, self->model)));
    return self->part == LATER_SLICE ? VXG_OK : add_guard(self, header);
}

/* Gives the new voxels a second name, where the file system allows it. */
static vxg_status link_spare(image_files *self)
{
    commit *pending = self->pending;
    const char *voxels = pending->steps.items[pending->steps.count - 1].temporary;
    TRY(data_file_choose(pending, self->request->path, self->layout.data_extension, NULL,
                         &self->spare));
    if (self->spare && link(voxels, self->spare) != 0) {
        free(self->spare);
        self->spare = NULL;
    }
    if (!self->spare || path_list_take(&pending->helpers, path_printf("%s", self->spare)) == VXG_OK)
        return VXG_OK;
    unlink(self->spare);
    return VXG_ERROR_MEMORY;
}

static vxg_status add_named_pair(image_files *self, header_survey *survey)
{
    const char *header = self->request->path;
    bool is_shared = false;
    TRY(data_file_find(header, &self->earlier));
    if (self->earlier)
        TRY(data_file_is_shared(survey, header, self->earlier, &is_shared));
    const char *own = is_shared ? NULL : self->earlier;
    TRY(data_file_choose(self->pending, header, self->layout.data_extension, own, &self->chosen));
    if (!self->chosen)
        return vxg_fail(VXG_ERROR_IO, "all names for its data file are taken");
    TRY(add_voxels(self, self->chosen,
                   self->earlier ? self->earlier : first_there(header, self->model)));

    bool replaces_data = own && strcmp(own, self->chosen) == 0;
    if (own && !replaces_data && access(own, W_OK) == 0)
        TRY(path_list_take(&self->pending->obsolete, path_printf("%s", own)));
    if (replaces_data && self->part == WHOLE_IMAGE)
        TRY(link_spare(self));
    TRY(add_header(self, self->model));
    bool needs_guard = self->part == WHOLE_IMAGE ? replaces_data : self->part == FIRST_SLICE;
    return needs_guard ? add_guard(self, header) : VXG_OK;
}

vxg_status placing_add(placement *self, const write_request *request, image_part part,
                       char *temporary, const char *model)
{
    image_files image = {&self->files, request, .part = part, .model = model};
    image.temporary = temporary;
    vxg_status status = layout_make(request, &image.layout);
    if (status == VXG_OK)
        status = image.layout.data_extension ? add_named_pair(&image, &self->survey)
                 : image.layout.data_path    ? add_fixed_pair(&image)
                                             : add_single_file(&image);
    if (image.temporary)
        unlink(image.temporary);
    free(image.temporary);
    free(image.earlier);
    free(image.chosen);
    free(image.spare);
    layout_free(&image.layout);
    return status;
}
