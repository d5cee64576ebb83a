#include "io/transaction.h"

#include "core/error.h"
#include "io/writer.h"

#include <stdlib.h>
#include <string.h>

/* Each transaction that it has been in keeps a reference. */
typedef struct entry {
    int references;
    const vxg_transaction *holder; /* the one that is to commit it; NULL once that is decided */
    char *path;
    vxg_writer *writer;
    text bytes;
    bool is_committed;
    hash version;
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
    text_free(&each->bytes);
    each->writer = NULL;
    each->holder = NULL;
}

void vxg_transaction_free(vxg_transaction *transaction)
{
    if (!transaction)
        return;
    for (int i = 0; i < transaction->entries.count; i++) {
        entry *each = transaction->entries.items[i];
        if (each->holder == transaction)
            settle(each);
        if (--each->references == 0) {
            free(each->path);
            free(each);
        }
    }
    free((void *)transaction->entries.items);
    free(transaction);
}

static entry *add_entry(vxg_transaction *self, const char *path)
{
    entry *fresh = calloc(1, sizeof *fresh);
    char *copy = strdup(path);
    if (fresh && copy && LIST_ADD(self->entries, fresh) == VXG_OK) {
        *fresh = (entry){.references = 1, .holder = self, .path = copy};
        return fresh;
    }
    free(copy);
    free(fresh);
    return NULL;
}

vxg_status vxg_transaction_add(vxg_transaction *transaction, vxg_writer *writer)
{
    entry *fresh = transaction && writer ? add_entry(transaction, writer_path(writer)) : NULL;
    if (fresh) {
        fresh->writer = writer;
        return VXG_OK;
    }
    vxg_writer_free(writer);
    return transaction && writer ? error_no_memory()
                                 : error_null(__func__, writer ? "transaction" : "writer");
}

vxg_status vxg_transaction_add_bytes(vxg_transaction *transaction, const char *path,
                                     const void *bytes, size_t count)
{
    if (!transaction || !path || !bytes)
        return error_null(__func__, !transaction ? "transaction" : path ? "bytes" : "path");
    TRY(output_check(path));
    entry *fresh = add_entry(transaction, path);
    if (!fresh)
        return error_no_memory();
    text_add_bytes(&fresh->bytes, bytes, count);
    return text_status(&fresh->bytes);
}

static vxg_status fill(output *to, const void *data)
{
    const text *bytes = data;
    return output_write(to, text_string(bytes), bytes->length);
}

vxg_status vxg_transaction_commit(vxg_transaction *transaction)
{
    if (!transaction)
        return error_null(__func__, "transaction");
    vxg_status status = VXG_OK;
    for (int i = 0; i < transaction->entries.count; i++) {
        entry *each = transaction->entries.items[i];
        if (each->holder != transaction)
            continue;
        if (status == VXG_OK)
            status = each->writer ? vxg_writer_commit(each->writer)
                                  : output_replace(each->path, fill, &each->bytes);
        each->is_committed = status == VXG_OK;
        each->version = path_version(each->path);
        settle(each);
    }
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

bool transaction_is_outdated(const vxg_transaction *self)
{
    for (int i = 0; self && i < self->entries.count; i++) {
        const entry *each = self->entries.items[i];
        if (!each->holder &&
            (!each->is_committed || !hash_equal(each->version, path_version(each->path))))
            return true;
    }
    return false;
}
