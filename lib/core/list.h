/* Growing arrays of any element type. */
#ifndef CORE_LIST_H
#define CORE_LIST_H

#include <voxgraft/status.h>

/* Starts zeroed. free() its items. */
#define LIST(T)                                                                                    \
    struct {                                                                                       \
        T *items;                                                                                  \
        int count, capacity;                                                                       \
    }

/* Appends the value given after the list, and yields a status. */
#define LIST_ADD(list, ...)                                                                        \
    (list_make_room(&(list).items, &(list).capacity, (list).count + 1, sizeof *(list).items)       \
         ? ((list).items[(list).count] = (__VA_ARGS__), (list).count++, VXG_OK)                    \
         : VXG_ERROR_MEMORY)

/* `items` points to the array's pointer. Leaves a message when it fails. */
bool list_make_room(void *items, int *capacity, int count, size_t item_size);

#endif
