#include "projection_files.h"

#include <voxgraft/file.h>
#include <voxgraft/filter.h>

#include <dirent.h>
#include <errno.h>
#include <limits.h>
#include <math.h>
#include <regex.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

static struct {
    const char *folder;
    regex_t expression;
    struct dirent **entries;
    int count;
    bool keeps_grids;
} found;

static const char *path_of(int file)
{
    static char path[PATH_MAX + NAME_MAX + 2];
    snprintf(path, sizeof path, "%s/%s", found.folder, found.entries[file]->d_name);
    return path;
}

static vxg_status generate_output_information(vxg_job *job)
{
    vxg_file *first = vxg_file_open(path_of(0));
    if (!first)
        return vxg_last_status();
    vxg_info *stack = vxg_job_output_info(job, 0);
    *stack = *vxg_file_info(first);
    vxg_file_close(first);
    if (stack->dimension > 3)
        return vxg_fail(VXG_ERROR_MISMATCH, "%s has 4 axes", path_of(0));
    stack->dimension = 3;
    stack->size[2] *= found.count;
    return VXG_OK;
}

static vxg_status generate_input_requested_region(vxg_job *job)
{
    vxg_job_take_whole_axis(job, 0);
    return vxg_job_take_whole_axis(job, 1);
}

/* The stack has one grid, the first file's. A hundredth of a pixel allows for rounding. */
static bool has_same_pixels(const vxg_info *own, const vxg_info *all)
{
    for (int axis = 0; axis < 2; axis++) {
        double drift = fabs(own->origin[axis] - all->origin[axis]) +
                       fabs(own->spacing[axis] - all->spacing[axis]) * (double)all->size[axis];
        if (drift > 0.01 * all->spacing[axis])
            return false;
    }
    return true;
}

static vxg_status check_file(int number, const vxg_info *own, const vxg_info *all)
{
    const char *first = found.entries[0]->d_name;
    if (own->type != all->type || own->components != all->components ||
        own->size[0] != all->size[0] || own->size[1] != all->size[1] ||
        own->size[2] != all->size[2] / found.count || own->dimension > 3)
        return vxg_fail(VXG_ERROR_MISMATCH, "%s differs from %s in size or type", path_of(number),
                        first);
    if (found.keeps_grids && !has_same_pixels(own, all))
        return vxg_fail(VXG_ERROR_MISMATCH,
                        "%s differs from %s in spacing or origin: give --newspacing and "
                        "--neworigin, and put a detector's movements into the geometry",
                        path_of(number), first);
    return VXG_OK;
}

/* Reads `count` views of the stack from `view` on, which lie in one file. */
static vxg_status read_views(const vxg_view *stack, int64_t view, int64_t count)
{
    const vxg_info *all = stack->info;
    int64_t in_a_file = all->size[2] / found.count;
    int number = (int)(view / in_a_file);
    vxg_file *file = vxg_file_open(path_of(number));
    if (!file)
        return vxg_last_status();
    const vxg_info *own = vxg_file_info(file);
    char *to = (char *)stack->write + (size_t)vxg_offset(stack, (int64_t[VXG_AXES]){0, 0, view}) *
                                          vxg_type_size(all->type);
    vxg_status status = check_file(number, own, all);
    if (status == VXG_OK)
        status = own->dimension == 3 ? vxg_file_read(file, view % in_a_file, count, to)
                                     : vxg_file_read(file, 0, own->size[own->dimension - 1], to);
    vxg_file_close(file);
    return status;
}

static vxg_status generate_data(vxg_job *job)
{
    const vxg_view *stack = vxg_job_output(job, 0, VXG_ANY_TYPE);
    if (!stack)
        return vxg_job_status(job);
    int64_t in_a_file = stack->info->size[2] / found.count;
    int64_t first = stack->region.index[2], views = stack->region.size[2];
    for (int64_t done = 0, count = 0; done < views; done += count) {
        count = in_a_file - (first + done) % in_a_file;
        count = count < views - done ? count : views - done;
        if (vxg_job_progress(job, (double)done / (double)views) != VXG_OK ||
            read_views(stack, first + done, count) != VXG_OK)
            return vxg_last_status();
    }
    return VXG_OK;
}

static const vxg_filter_type projection_files = {
    .struct_size = sizeof(vxg_filter_type),
    .name = "projection_files",
    .outputs = 1,
    .generate_output_information = generate_output_information,
    .generate_input_requested_region = generate_input_requested_region,
    .generate_data = generate_data,
};

static int matches(const struct dirent *entry)
{
    return entry->d_type != DT_DIR && regexec(&found.expression, entry->d_name, 0, NULL, 0) == 0;
}

vxg_filter *add_projection_files(vxg_pipeline *pipeline, const char *folder, const char *expression,
                                 bool keeps_grids)
{
    found.keeps_grids = keeps_grids;
    found.folder = folder;
    if (regcomp(&found.expression, expression, REG_EXTENDED | REG_NOSUB) != 0) {
        vxg_fail(VXG_ERROR_ARGUMENT, "'%s' is no regular expression: write .* for any text",
                 expression);
        return NULL;
    }
    found.count = scandir(folder, &found.entries, matches, versionsort);
    if (found.count < 0)
        vxg_fail(VXG_ERROR_IO, "cannot list %s: %s", folder, strerror(errno));
    else if (found.count == 0)
        vxg_fail(VXG_ERROR_IO, "no file in %s matches '%s'", folder, expression);
    regfree(&found.expression);
    if (found.count != 1)
        return found.count > 0 ? vxg_add_type(pipeline, &projection_files, NULL) : NULL;
    vxg_filter *reader = vxg_add(pipeline, "read", NULL);
    vxg_set_text(reader, "path", path_of(0));
    return reader;
}

void forget_projection_files(void)
{
    for (int file = 0; file < found.count; file++)
        free(found.entries[file]);
    free((void *)found.entries);
}
