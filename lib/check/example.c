#include "example.h"

#include <string.h>

span span_of(const char *text)
{
    return (span){text ? text : "", text ? (int)strlen(text) : 0};
}

int span_part_count(span whole, char separator)
{
    int count = 1;
    for (int i = 0; i + 1 < whole.length; i++)
        count += whole.start[i] == separator;
    return count;
}

span span_part(span whole, char separator, int number)
{
    int start = 0, length = 0;
    for (number %= span_part_count(whole, separator); number > 0; start++)
        number -= whole.start[start] == separator;
    while (start + length < whole.length && whole.start[start + length] != separator)
        length++;
    return (span){whole.start + start, length};
}

int example_line_count(const vxg_filter_type *type)
{
    return span_part_count(span_of(type->example), '\n');
}

span example_line(const vxg_filter_type *type, int number)
{
    return span_part(span_of(type->example), '\n', number);
}

/* Takes the first word off `rest`. Its length is 0 at the end. */
static span take_word(span *rest)
{
    const char *at = rest->start, *end = at + rest->length;
    while (at < end && *at == ' ')
        at++;
    const char *start = at;
    for (char quote = 0; at < end && (quote || *at != ' '); at++) {
        if (*at == quote)
            quote = 0;
        else if (!quote && (*at == '"' || *at == '\''))
            quote = *at;
    }
    *rest = (span){at, (int)(end - at)};
    return (span){start, (int)(at - start)};
}

span example_value(const vxg_filter_type *type, span line, const char *key)
{
    const char *first = type->parameters ? type->parameters->name : NULL;
    int key_length = (int)strlen(key);
    for (span word; (word = take_word(&line)).length > 0;) {
        if (word.length == 1 && (*word.start == ',' || *word.start == '!'))
            break;
        if (word.length > key_length && memcmp(word.start, key, (size_t)key_length) == 0 &&
            word.start[key_length] == '=')
            return (span){word.start + key_length + 1, word.length - key_length - 1};
        if (first && strcmp(first, key) == 0 && !memchr(word.start, '=', (size_t)word.length))
            return word;
    }
    return (span){0};
}
