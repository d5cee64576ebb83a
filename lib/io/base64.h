/* Any bytes as text, by RFC 4648. */
#ifndef IO_BASE64_H
#define IO_BASE64_H

#include "core/text.h"

void base64_encode(text *to, const void *bytes, size_t count);
/* False if the string has other characters. */
bool base64_decode(text *to, const char *string);

#endif
