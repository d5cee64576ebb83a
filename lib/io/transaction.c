#include "io/transaction.h"

#include "core/error.h"
#include "io/writer.h"

#include <stdlib.h>
#include <string.h>

typedef struct written_stamp {
    char *path;
    hash version;
} written_stamp;

/* An image or a file of bytes. Each transaction that it has been in keeps a reference. */
typedef struct entry {
    int references;
    const vxg_transaction *holder; /* the one that is to commit it; NULL once that is decided */

    vxg_writer *writer;
    char *path;   /* of the bytes, */
    output *file; /* which are in this temporary file, */
    text bytes;   /* or wait here for a device or a pipe */

    bool is_committed;
    LIST(written_stamp) stamps;
} entry;

struct vxg_transaction {
    LIST(entry *) entries;
};

vxg_transaction *vxg_transaction_new(void)
{
    vxg_transaction *self = calloc(1, sizeof *self);
    if (self)
        return self;
    error_no_memory();
    return error_no_handle();
}

static void settle(entry *each)
{
    vxg_writer_free(each->writer);
    output_free(each->file);
    text_free(&each->bytes);
    each->writer = NULL;
    each->file = NULL;
    each->holder = NULL;
}

static void entry_free(entry *each)
{
    settle(each);
    for (int i = 0; i < each->stamps.count; i++)
        free(each->stamps.items[i].path);
    free(each->stamps.items);
    free(each->path);
    free(each);
}

static void let_go(vxg_transaction *self)
{
    for (int i = 0; i < self->entries.count; i++) {
        entry *each = self->entries.items[i];
        if (each->holder == self)
            settle(each);
        if (--each->references == 0)
            entry_free(each);
    }
    self->entries.count = 0;
}

void vxg_transaction_free(vxg_transaction *transaction)
{
    if (!transaction)
        return;
    let_go(transaction);
    free((void *)transaction->entries.items);
    free(transaction);
}

/* Takes the entry over, and adds it unless `status` is a failure. */
static vxg_status add_entry(vxg_transaction *self, entry *fresh, vxg_status status)
{
    fresh->references = 1;
    fresh->holder = self;
    if (status == VXG_OK)
        status = LIST_ADD(self->entries, fresh);
    if (status != VXG_OK)
        entry_free(fresh);
    return status;
}

vxg_status vxg_transaction_add(vxg_transaction *transaction, vxg_writer *writer)
{
    entry *fresh = transaction ? calloc(1, sizeof *fresh) : NULL;
    if (!fresh) {
        vxg_writer_free(writer);
        return transaction ? error_no_memory() : error_null(__func__, "transaction");
    }
    fresh->writer = writer;
    return add_entry(transaction, fresh, writer_finish(writer, __func__));
}

static vxg_status keep_bytes(entry *fresh, const char *path, const void *bytes, size_t count)
{
    if (!(fresh->path = strdup(path)))
        return error_no_memory();
    TRY(output_check(path));
    if (output_is_direct(path)) {
        text_add_bytes(&fresh->bytes, bytes, count);
        return text_status(&fresh->bytes);
    }
    TRY(output_open(path, &fresh->file));
    TRY(output_write(fresh->file, bytes, count));
    return output_finish(fresh->file);
}

vxg_status vxg_transaction_add_bytes(vxg_transaction *transaction, const char *path,
                                     const void *bytes, size_t count)
{
    if (!transaction || !path || !bytes)
        return error_null(__func__, !transaction ? "transaction" : path ? "bytes" : "path");
    entry *fresh = calloc(1, sizeof *fresh);
    return fresh ? add_entry(transaction, fresh, keep_bytes(fresh, path, bytes, count))
                 : error_no_memory();
}

static vxg_status write_bytes(output *to, const void *data)
{
    const text *bytes = data;
    return output_write(to, text_string(bytes), bytes->length);
}

/* A device or a pipe cannot be put back and may keep us waiting, so it comes before the locks. */
static vxg_status prepare(entry *each, folder_locks *locks)
{
    if (each->writer)
        return writer_add_locks(each->writer, locks);
    return each->file ? VXG_OK : commit_one_file(each->path, write_bytes, &each->bytes);
}

static vxg_status place(entry *each, placement *into)
{
    const commit *files = &into->files;
    int first = files->steps.count;
    if (each->writer)
        TRY(writer_place(each->writer, into));
    if (each->file)
        TRY(commit_add_output(&into->files, each->path, each->file, NULL));
    for (int i = first; i < files->steps.count; i++) {
        TRY(LIST_ADD(each->stamps, (written_stamp){0}));
        if (!(each->stamps.items[i - first].path = strdup(files->steps.items[i].path)))
            return error_no_memory();
    }
    return VXG_OK;
}

static vxg_status commit_all(const vxg_transaction *self, folder_locks *locks, placement *files)
{
    entry **entries = self->entries.items;
    for (int i = 0; i < self->entries.count; i++)
        if (entries[i]->holder == self)
            TRY(prepare(entries[i], locks));
    locks_acquire(locks);
    for (int i = 0; i < self->entries.count; i++)
        if (entries[i]->holder == self)
            TRY(place(entries[i], files));
    TRY(commit_run(&files->files));
    for (int i = 0; i < self->entries.count; i++) {
        entry *each = entries[i];
        if (each->holder != self)
            continue;
        each->is_committed = true;
        for (int k = 0; k < each->stamps.count; k++)
            each->stamps.items[k].version = path_version(each->stamps.items[k].path);
    }
    return VXG_OK;
}

vxg_status vxg_transaction_commit(vxg_transaction *transaction)
{
    if (!transaction)
        return error_null(__func__, "transaction");
    folder_locks locks = {0};
    placement files = {0};
    vxg_status status = commit_all(transaction, &locks, &files);
    placement_free(&files);
    locks_release(&locks);
    let_go(transaction);
    return status;
}

vxg_status transaction_hand_over(vxg_transaction *from, vxg_transaction *to)
{
    if (!list_make_room((void *)&to->entries.items, &to->entries.capacity,
                        to->entries.count + from->entries.count, sizeof(entry *)))
        return VXG_ERROR_MEMORY;
    for (int i = 0; i < from->entries.count; i++) {
        entry *each = from->entries.items[i];
        if (each->holder != from)
            continue;
        each->holder = to;
        each->references++;
        to->entries.items[to->entries.count++] = each;
    }
    return VXG_OK;
}

bool transaction_is_pending(const vxg_transaction *self)
{
    for (int i = 0; self && i < self->entries.count; i++)
        if (self->entries.items[i]->holder == self)
            return true;
    return false;
}

static bool is_in_place(const entry *each)
{
    for (int i = 0; each->is_committed && i < each->stamps.count; i++)
        if (!hash_equal(each->stamps.items[i].version, path_version(each->stamps.items[i].path)))
            return false;
    return each->is_committed;
}

bool transaction_is_outdated(const vxg_transaction *self)
{
    for (int i = 0; self && i < self->entries.count; i++)
        if (!self->entries.items[i]->holder && !is_in_place(self->entries.items[i]))
            return true;
    return false;
}
