#include "text/words.h"

#include "core/error.h"

#include <stdlib.h>
#include <string.h>

/* Finding names and cycles takes time with the square of the number of words. */
enum { LONGEST_TEXT = 16 << 20, MOST_WORDS = 1 << 16 };

typedef struct scanner {
    const char *next;
    int line, column;
    char *output;
} scanner;

static const char byte_order_mark[] = u8"\ufeff";

/* Beyond ASCII: what editors, web pages and word processors put in place of a space. */
static const char *const blanks[] = {
    " ",        "\t",       "\v",       "\f",       u8"\u00a0",      u8"\u1680",
    u8"\u2000", u8"\u2001", u8"\u2002", u8"\u2003", u8"\u2004",      u8"\u2005",
    u8"\u2006", u8"\u2007", u8"\u2008", u8"\u2009", u8"\u200a",      u8"\u200b",
    u8"\u202f", u8"\u205f", u8"\u2060", u8"\u3000", byte_order_mark, NULL};
static const char *const line_ends[] = {"\n",       "\r\n",     "\r", "\xc2\x85",
                                        u8"\u2028", u8"\u2029", NULL};

/* The length of the first of `options` that `text` starts with, or 0. */
static size_t match(const char *text, const char *const *options)
{
    for (; *options; options++)
        if (**options == *text && strncmp(text, *options, strlen(*options)) == 0)
            return strlen(*options);
    return 0;
}

static bool at_space(const scanner *s)
{
    return match(s->next, blanks) || match(s->next, line_ends);
}

/* Passes one line end, which it returns as '\n', or else one byte. */
static char take(scanner *s)
{
    size_t line_end = match(s->next, line_ends);
    if (line_end) {
        s->next += line_end;
        s->line++;
        s->column = 1;
        return '\n';
    }
    bool continues_character = (*s->next & 0xc0) == 0x80;
    s->column += !continues_character;
    return *s->next++;
}

static void skip_to(scanner *s, const char *end)
{
    while (s->next < end)
        take(s);
}

/* Passes a backslash that ends its line. Nobody can see blanks after it, so they are allowed. */
static bool skip_continuation(scanner *s)
{
    if (*s->next != '\\')
        return false;
    const char *end = s->next + 1;
    while (match(end, blanks))
        end += match(end, blanks);
    if (*end && !match(end, line_ends))
        return false;
    skip_to(s, end + match(end, line_ends));
    return true;
}

static void skip_spaces_and_comments(scanner *s)
{
    for (;;) {
        if (*s->next == '#')
            while (*s->next && take(s) != '\n')
                continue;
        else if (at_space(s))
            skip_to(s, s->next + match(s->next, blanks) + match(s->next, line_ends));
        else if (!skip_continuation(s))
            return;
    }
}

static vxg_status read_quoted(scanner *s)
{
    scanner start = *s;
    char quote = take(s);
    while (*s->next != quote) {
        if (!*s->next)
            return vxg_fail(VXG_ERROR_ARGUMENT, "line %d, column %d: this %c is never closed",
                            start.line, start.column, quote);
        if (quote == '"' && skip_continuation(s))
            continue;
        if (quote == '"' && *s->next == '\\' && strchr("\"\\$`", s->next[1]))
            take(s);
        *s->output++ = take(s);
    }
    take(s);
    return VXG_OK;
}

static vxg_status read_word(scanner *s)
{
    while (*s->next && !at_space(s)) {
        if (*s->next == '"' || *s->next == '\'') {
            TRY(read_quoted(s));
        } else if (!skip_continuation(s)) {
            if (*s->next == '\\')
                take(s);
            *s->output++ = take(s);
        }
    }
    *s->output++ = '\0';
    return VXG_OK;
}

vxg_status words_add(word_list *words, word next)
{
    if (words->list.count == MOST_WORDS)
        return vxg_fail(VXG_ERROR_ARGUMENT, "the pipeline has over %d words", MOST_WORDS);
    return LIST_ADD(words->list, next);
}

vxg_status words_split(word_list *words, const char *source)
{
    if (strncmp(source, byte_order_mark, strlen(byte_order_mark)) == 0)
        source += strlen(byte_order_mark);
    size_t length = strnlen(source, LONGEST_TEXT + 1);
    if (length > LONGEST_TEXT)
        return vxg_fail(VXG_ERROR_ARGUMENT,
                        "the pipeline's text is longer than the limit of %d MiB",
                        LONGEST_TEXT >> 20);
    /* Enough, since a word's terminator takes the place of the space after it. */
    words->storage = malloc(length + 1);
    if (!words->storage)
        return error_no_memory();

    scanner s = {.next = source, .line = 1, .column = 1, .output = words->storage};
    for (skip_spaces_and_comments(&s); *s.next; skip_spaces_and_comments(&s)) {
        TRY(words_add(words, (word){s.output, s.line, s.column}));
        TRY(read_word(&s));
    }
    return VXG_OK;
}

void words_free(word_list *words)
{
    free(words->list.items);
    free(words->storage);
    *words = (word_list){0};
}

vxg_status words_blame(const word_list *words, int index)
{
    const word *culprit = &words->list.items[index];
    if (culprit->line)
        return error_prefix("line %d, column %d", culprit->line, culprit->column);
    return error_prefix("word %d", index + 1);
}
