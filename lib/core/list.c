#include "core/list.h"

#include "core/error.h"

#include <limits.h>
#include <stdlib.h>
#include <string.h>

bool list_make_room(void *items, int *capacity, int count, size_t item_size)
{
    if (count <= *capacity)
        return true;
    void *array = NULL;
    memcpy(&array, items, sizeof array);
    array = count < INT_MAX / 4 ? realloc(array, (size_t)(2 * count + 2) * item_size) : NULL;
    if (!array) {
        error_no_memory();
        return false;
    }
    memcpy(items, &array, sizeof array);
    *capacity = 2 * count + 2;
    return true;
}
