#include "io/base64.h"

#include <string.h>

static const char DIGITS[] = "ABCDEFGHIJKLMNOPQRSTUVWXYZabcdefghijklmnopqrstuvwxyz0123456789+/";

void base64_encode(text *to, const void *bytes, size_t count)
{
    const unsigned char *from = bytes;
    for (size_t done = 0; done < count; done += 3) {
        uint32_t bits = 0;
        for (size_t i = done; i < done + 3; i++)
            bits = bits << 8 | (i < count ? from[i] : 0);
        char group[4] = {'=', '=', '=', '='};
        for (size_t i = 0; i < 4 && done + i <= count; i++)
            group[i] = DIGITS[bits >> (18 - 6 * i) & 63];
        text_add_bytes(to, group, sizeof group);
    }
}

bool base64_decode(text *to, const char *string)
{
    uint32_t bits = 0;
    for (int held = 0; *string && *string != '='; string++) {
        const char *digit = strchr(DIGITS, *string);
        if (!digit)
            return false;
        bits = (bits & 0xff) << 6 | (uint32_t)(digit - DIGITS);
        held += 6;
        if (held >= 8) {
            held -= 8;
            text_add_bytes(to, &(char){(char)(bits >> held)}, 1);
        }
    }
    return string[strspn(string, "=")] == '\0';
}
