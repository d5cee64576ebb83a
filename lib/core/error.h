/* The calling thread's error message, beyond what <voxgraft/status.h> offers. */
#ifndef CORE_ERROR_H
#define CORE_ERROR_H

#include <voxgraft/status.h>

enum { ERROR_CAPACITY = 2048 };

/* Returns from the calling function unless `call` gives VXG_OK. */
#define TRY(call)                                                                                  \
    do {                                                                                           \
        vxg_status try_status = (call);                                                            \
        if (try_status != VXG_OK)                                                                  \
            return try_status;                                                                     \
    } while (0)

/* Puts a subject and a colon before the message, and returns its status. */
vxg_status error_prefix(const char *format, ...) __attribute__((format(printf, 1, 2)));
vxg_status error_no_memory(void);

/* For a constructor that fails: returns NULL, and notes the message for error_null. */
void *error_no_handle(void);
/* Reports a null argument, with the cause if a constructor has just returned NULL. */
vxg_status error_null(const char *function, const char *argument);

/* A failure kept for later, or for another thread. Only the first one is kept. */
typedef struct saved_error {
    vxg_status status;
    char message[ERROR_CAPACITY];
} saved_error;

/* Keeps the thread's message unless `status` is VXG_OK, and returns `status`. */
vxg_status error_save(saved_error *saved, vxg_status status);
/* Makes the kept failure, if any, the thread's own, and returns its status. */
vxg_status error_restore(const saved_error *saved);

#endif
