#include "io/commit.h"

#include "core/error.h"
#include "io/folders.h"
#include "io/input.h"
#include "io/permissions.h"

#include <errno.h>
#include <fcntl.h>
#include <search.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <sys/stat.h>
#include <unistd.h>

/* ---- Collecting the steps ---- */

static int compare_targets(const void *a, const void *b)
{
    return strcmp(a, b);
}

bool commit_has_target(const commit *self, const char *target)
{
    return tfind(target, &self->targets, compare_targets) != NULL;
}

static void discard(char **file)
{
    if (*file)
        unlink(*file);
    free(*file);
    *file = NULL;
}

static vxg_status copy_file(const char *path, output *to)
{
    input *from = input_open(path);
    vxg_status status = from ? VXG_OK : vxg_last_status();
    char block[1 << 16];
    for (size_t count = sizeof block; status == VXG_OK && count == sizeof block;) {
        status = input_read_some(from, block, sizeof block, &count);
        if (status == VXG_OK)
            status = output_write(to, block, count);
    }
    input_close(from);
    return status;
}

/* A link may lead to another file system, which no rename can reach. */
static vxg_status bring_beside_target(commit_step *step)
{
    size_t folder = (size_t)(path_name(step->target) - step->target);
    if (strncmp(step->temporary, step->target, folder) == 0 &&
        strncmp(step->temporary + folder, TEMPORARY_PREFIX, strlen(TEMPORARY_PREFIX)) == 0)
        return VXG_OK;
    output *copy = NULL;
    vxg_status status = output_open(step->path, &copy);
    if (status == VXG_OK)
        status = copy_file(step->temporary, copy);
    if (status == VXG_OK) {
        discard(&step->temporary);
        status = output_take_file(copy, &step->temporary);
    }
    output_free(copy);
    return status;
}

static vxg_status claim_target(commit *self, commit_step *step, const char *path, const char *model)
{
    model = path_exists(path) ? path : model;
    if (!(step->path = strdup(path)) || (model && !(step->model = strdup(model))))
        return error_no_memory();
    if (!(step->target = path_resolve(path)))
        return vxg_last_status();
    if (commit_has_target(self, step->target))
        return vxg_fail(
            VXG_ERROR_ARGUMENT,
            "'%s' is written twice, so one result would be lost: give each its own name", path);
    return tsearch(step->target, &self->targets, compare_targets) ? VXG_OK : error_no_memory();
}

vxg_status commit_add(commit *self, const char *path, char *temporary, const char *model)
{
    if (LIST_ADD(self->steps, (commit_step){.temporary = temporary}) != VXG_OK) {
        discard(&temporary);
        return VXG_ERROR_MEMORY;
    }
    commit_step *step = &self->steps.items[self->steps.count - 1];
    TRY(output_check_regular(path));
    TRY(claim_target(self, step, path, model));
    return bring_beside_target(step);
}

vxg_status commit_add_folder(commit *self, const char *path, const char *temporary,
                             const char *model)
{
    TRY(LIST_ADD(self->steps, (commit_step){.is_folder = true}));
    commit_step *step = &self->steps.items[self->steps.count - 1];
    if (!(step->temporary = path_printf("%s", temporary)) ||
        (model && !(step->file_model = path_printf("%s/%s", path, model))))
        return VXG_ERROR_MEMORY;
    return claim_target(self, step, path, NULL);
}

vxg_status commit_add_output(commit *self, const char *path, output *from, const char *model)
{
    char *temporary = NULL;
    TRY(output_take_file(from, &temporary));
    return temporary ? commit_add(self, path, temporary, model) : VXG_OK;
}

vxg_status commit_guard(commit *self, output *guard)
{
    commit_step *step = &self->steps.items[self->steps.count - 1];
    step->is_guarded = true;
    return output_take_file(guard, &step->guard);
}

/* ---- Before the first rename ---- */

/* File times advance in ticks of some milliseconds. With a time between two ticks, a change by
 * another program shows even if it comes at once. */
static void set_time_apart(int descriptor)
{
    struct stat facts;
    if (fstat(descriptor, &facts) == 0 && ++facts.st_mtim.tv_nsec < 1000000000)
        futimens(descriptor, (struct timespec[]){{.tv_nsec = UTIME_OMIT}, facts.st_mtim});
}

/* Many small files reach the disk much sooner if all are on their way before the first wait. */
static void start_flushing(const char *temporary)
{
    int descriptor = open(temporary, O_RDONLY | O_CLOEXEC | O_NOFOLLOW);
    if (descriptor < 0)
        return;
    sync_file_range(descriptor, 0, 0, SYNC_FILE_RANGE_WRITE);
    close(descriptor);
}

/* An earlier file gives way only to one that has reached the disk. */
static vxg_status make_ready(const commit_step *step, const char *temporary, const char *model)
{
    int descriptor = open(temporary, O_RDONLY | O_CLOEXEC | O_NOFOLLOW);
    if (descriptor < 0)
        return system_failure("cannot write", step->path);
    bool is_flushed = !step->model || fdatasync(descriptor) == 0 || errno == EINVAL;
    vxg_status status = is_flushed ? VXG_OK : system_failure("cannot write", step->path);
    set_time_apart(descriptor);
    if (model)
        permissions_copy(model, descriptor);
    close(descriptor);
    return status;
}

static vxg_status start_flushing_entry(const char *path, bool is_folder, void *step)
{
    (void)step;
    if (!is_folder)
        start_flushing(path);
    return VXG_OK;
}

static vxg_status make_entry_ready(const char *path, bool is_folder, void *data)
{
    const commit_step *step = data;
    return make_ready(step, path, is_folder ? step->model : step->file_model);
}

static vxg_status make_folder_ready(const commit *self, commit_step *step)
{
    size_t length = strlen(step->target);
    for (int i = 0; i < self->steps.count; i++) {
        const commit_step *other = &self->steps.items[i];
        if (strncmp(other->target, step->target, length) == 0 && other->target[length] == '/')
            return vxg_fail(VXG_ERROR_ARGUMENT,
                            "'%s' would be lost, since it is written into '%s', which is replaced",
                            other->path, step->path);
    }
    if (!step->model)
        return make_ready(step, step->temporary, NULL);
    TRY(folder_walk(step->temporary, start_flushing_entry, NULL));
    return folder_walk(step->temporary, make_entry_ready, step);
}

static const char *backup_folder_for(commit *self, const char *target)
{
    path_list *folders = &self->backup_folders;
    int length = (int)(path_name(target) - target);
    for (int i = folders->count - 1; i >= 0; i--)
        if (path_name(folders->items[i]) - folders->items[i] == length &&
            strncmp(folders->items[i], target, (size_t)length) == 0)
            return folders->items[i];
    if (path_list_take(folders, path_printf("%.*svoxgraft-earlier-XXXXXX", length, target)) !=
        VXG_OK)
        return NULL;
    const char *folder = mkdtemp(folders->items[folders->count - 1]);
    if (!folder) {
        system_failure("cannot write", target);
        free(folders->items[--folders->count]);
    }
    return folder;
}

static vxg_status copy_to_backup(const commit_step *step)
{
    output *copy = NULL;
    vxg_status status = output_open_named(step->path, step->backup, &copy);
    if (status == VXG_OK)
        status = copy_file(step->target, copy);
    if (status == VXG_OK) {
        permissions_copy(step->target, output_descriptor(copy));
        status = output_finish(copy);
    }
    output_free(copy);
    return status;
}

/* Without hard links, as on FAT, put_in_place moves the file. A guarded one must never be missing,
 * and is only a header or a slice, so it is copied. */
static vxg_status back_up(commit *self, commit_step *step)
{
    if (!path_exists(step->target))
        return VXG_OK;
    const char *folder = backup_folder_for(self, step->target);
    if (!folder || !(step->backup = path_printf("%s/%s", folder, path_name(step->target))))
        return vxg_last_status();
    if (step->is_folder)
        return VXG_OK;
    return link(step->target, step->backup) == 0 || !step->is_guarded ? VXG_OK
                                                                      : copy_to_backup(step);
}

static vxg_status prepare(commit *self)
{
    commit_step *steps = self->steps.items;
    int count = self->steps.count;
    for (int i = 0; i < count; i++)
        if (steps[i].model)
            start_flushing(steps[i].temporary);
    for (int i = 0; i < count; i++) {
        TRY(steps[i].is_folder ? make_folder_ready(self, &steps[i])
                               : make_ready(&steps[i], steps[i].temporary, steps[i].model));
        if (steps[i].guard)
            TRY(make_ready(&steps[i], steps[i].guard, steps[i].model));
    }
    for (int i = 0; i < count && (count > 1 || steps->guard || steps->is_folder); i++)
        TRY(back_up(self, &steps[i]));
    return VXG_OK;
}

/* ---- Renaming ---- */

static vxg_status put_in_place(commit_step *step, char **temporary)
{
    if (step->backup && !path_exists(step->backup)) {
        if (rename(step->target, step->backup) != 0)
            return system_failure("cannot write", step->path);
        step->is_touched = true;
    }
    if (rename(*temporary, step->target) != 0)
        return system_failure("cannot write", step->path);
    step->is_touched = true;
    free(*temporary);
    *temporary = NULL;
    return VXG_OK;
}

static bool exchange(const char *a, const char *b)
{
    return renameat2(AT_FDCWD, a, AT_FDCWD, b, RENAME_EXCHANGE) == 0;
}

/* No rename replaces a folder that has files. An exchange keeps the path in use at every moment,
 * and is made from beside the backup, where a failure or a kill does not lose the earlier one. */
static vxg_status exchange_folder(commit_step *step, int index, bool *is_done)
{
    char *beside = path_printf("%.*s" TEMPORARY_PREFIX "%d",
                               (int)(path_name(step->backup) - step->backup), step->backup, index);
    if (!beside)
        return VXG_ERROR_MEMORY;
    if (rename(step->temporary, beside) != 0) {
        vxg_status status = system_failure("cannot write", step->path);
        free(beside);
        return status;
    }
    free(step->temporary);
    step->temporary = beside;
    step->is_touched = *is_done = exchange(beside, step->target);
    if (!*is_done || rename(beside, step->backup) == 0)
        return VXG_OK;
    step->temporary = step->backup;
    step->backup = beside;
    return system_failure("cannot write", step->path);
}

/* The name in `temporary` is kept, for a rollback to move the new folder to. */
static vxg_status put_folder_in_place(commit_step *step, int index)
{
    bool is_done = false;
    if (step->backup)
        TRY(exchange_folder(step, index, &is_done));
    if (is_done)
        return VXG_OK;
    if (step->backup && rename(step->target, step->backup) != 0)
        return system_failure("cannot write", step->path);
    step->is_touched = step->backup != NULL;
    if (rename(step->temporary, step->target) != 0)
        return system_failure("cannot write", step->path);
    step->is_touched = true;
    return VXG_OK;
}

static bool put_back(const commit_step *step)
{
    if (!step->is_folder)
        return (step->backup ? rename(step->backup, step->target) : unlink(step->target)) == 0;
    if (step->backup && exchange(step->backup, step->target))
        return true;
    return (!path_exists(step->target) || rename(step->target, step->temporary) == 0) &&
           (!step->backup || rename(step->backup, step->target) == 0);
}

static vxg_status rename_all(commit *self)
{
    commit_step *steps = self->steps.items;
    for (int i = 0; i < self->steps.count; i++)
        if (steps[i].is_guarded)
            TRY(put_in_place(&steps[i], &steps[i].guard));
    for (int guarded = false; guarded <= true; guarded++)
        for (int i = 0; i < self->steps.count; i++)
            if (steps[i].is_guarded == guarded)
                TRY(steps[i].is_folder ? put_folder_in_place(&steps[i], i)
                                       : put_in_place(&steps[i], &steps[i].temporary));
    return VXG_OK;
}

/* It stops at a failure, so that the guards stay. */
static void roll_back(commit *self)
{
    for (int guarded = false; guarded <= true; guarded++) {
        for (int i = self->steps.count - 1; i >= 0 && !self->is_stuck; i--) {
            const commit_step *step = &self->steps.items[i];
            if (step->is_touched && step->is_guarded == guarded)
                self->is_stuck = !put_back(step);
        }
    }
}

static void remove_files(const commit *self, const path_list *paths)
{
    for (int i = 0; i < paths->count; i++)
        if (!commit_has_target(self, paths->items[i]))
            unlink(paths->items[i]);
}

vxg_status commit_run(commit *self)
{
    TRY(prepare(self));
    vxg_status status = rename_all(self);
    if (status == VXG_OK)
        remove_files(self, &self->obsolete);
    else
        roll_back(self);
    if (self->is_stuck && self->backup_folders.count > 0)
        return error_prefix("the earlier files are now in '%s'", self->backup_folders.items[0]);
    return status;
}

static void keep_target(void *target)
{
    (void)target;
}

void commit_free(commit *self)
{
    for (int i = 0; i < self->steps.count; i++) {
        const commit_step *step = &self->steps.items[i];
        if (step->is_folder && step->temporary)
            folder_remove(step->temporary);
        if (step->is_folder && step->backup && !self->is_stuck)
            folder_remove(step->backup);
    }
    if (!self->is_stuck) {
        remove_files(self, &self->helpers);
        for (int i = 0; i < self->steps.count; i++)
            discard(&self->steps.items[i].backup);
        for (int i = 0; i < self->backup_folders.count; i++)
            rmdir(self->backup_folders.items[i]);
    }
    tdestroy(self->targets, keep_target);
    for (int i = 0; i < self->steps.count; i++) {
        commit_step *step = &self->steps.items[i];
        discard(&step->temporary);
        discard(&step->guard);
        free(step->backup);
        free(step->file_model);
        free(step->model);
        free(step->target);
        free(step->path);
    }
    free(self->steps.items);
    path_list_free(&self->backup_folders);
    path_list_free(&self->obsolete);
    path_list_free(&self->helpers);
}

vxg_status commit_one_file(const char *path, output_filler *fill, const void *data)
{
    output *to = NULL;
    commit alone = {0};
    vxg_status status = output_open(path, &to);
    if (status == VXG_OK)
        status = fill(to, data);
    if (status == VXG_OK)
        status = commit_add_output(&alone, path, to, NULL);
    if (status == VXG_OK)
        status = commit_run(&alone);
    commit_free(&alone);
    output_free(to);
    return status;
}
