#include "io/dicom/siemens.h"

#include "io/samples.h"

#include <string.h>

/* An entry has a name, a multiplicity, two types, a number of values and a mark. A value has four
 * words, of which the second is its length, and text that is padded to a word. */
enum { NAME_BYTES = 64, COUNT_AT = 76, ENTRY_BYTES = 84, LENGTH_AT = 4, VALUE_BYTES = 16 };

static void append(char *values, size_t room, const char *value, size_t length)
{
    size_t used = strlen(values);
    length = strnlen(value, length);
    if (length == 0 || used + length + 2 > room)
        return;
    memcpy(values + used, value, length);
    memcpy(values + used + length, " ", 2);
}

void csa_find(const unsigned char *header, size_t bytes, const char *name, char *values,
              size_t room)
{
    *values = '\0';
    /* The older form has no signature, and adds the first entry's count to each length. */
    bool is_old = bytes < 4 || memcmp(header, "SV10", 4) != 0;
    size_t first = is_old ? 8 : 16;
    for (size_t at = first; at + ENTRY_BYTES <= bytes;) {
        bool is_wanted = strncmp((const char *)header + at, name, NAME_BYTES) == 0;
        uint32_t count = little_endian_u32(header + at + COUNT_AT);
        for (at += ENTRY_BYTES; count > 0 && at + VALUE_BYTES <= bytes; count--) {
            size_t length = is_old ? little_endian_u32(header + at) -
                                         little_endian_u32(header + first + COUNT_AT)
                                   : little_endian_u32(header + at + LENGTH_AT);
            at += VALUE_BYTES;
            if (length > bytes - at)
                return;
            if (is_wanted)
                append(values, room, (const char *)header + at, length);
            at += (length + 3) / 4 * 4;
        }
        if (is_wanted)
            return;
    }
}
