#include "command.h"

#include "ranks.h"

#include <ctype.h>
#include <errno.h>
#include <limits.h>
#include <stdarg.h>
#include <stdlib.h>
#include <string.h>

int complain(int exit_status, const char *format, ...)
{
    fputs("voxgraft: ", complaints());
    va_list arguments;
    va_start(arguments, format);
    vfprintf(complaints(), format, arguments);
    va_end(arguments);
    fputc('\n', complaints());
    return exit_status;
}

int report_failure(void)
{
    return complain(EXIT_FAILURE, "%s", vxg_last_error());
}

int report_refusal(void)
{
    report_failure();
    return vxg_last_status() == VXG_ERROR_ARGUMENT ? EXIT_USAGE : EXIT_FAILURE;
}

int parse_flag(const option *self, const char *value)
{
    (void)value;
    *(bool *)self->target = true;
    return EXIT_SUCCESS;
}

int parse_text(const option *self, const char *value)
{
    *(const char **)self->target = value;
    return EXIT_SUCCESS;
}

static int parse_integer(const option *self, const char *value, int least)
{
    char *end = NULL;
    long long number = strtoll(value, &end, 10);
    if (end == value || *end || number < least || number > INT_MAX)
        return complain(EXIT_USAGE, "%s takes a whole number from %d to %d, not '%s'", self->name,
                        least, INT_MAX, value);
    *(int *)self->target = (int)number;
    return EXIT_SUCCESS;
}

int parse_count(const option *self, const char *value)
{
    return parse_integer(self, value, 0);
}

int parse_positive_count(const option *self, const char *value)
{
    return parse_integer(self, value, 1);
}

int parse_bytes(const option *self, const char *value)
{
    static const char units[] = "KMGT";
    char *end = NULL;
    double bytes = isdigit((unsigned char)*value) ? strtod(value, &end) : -1;
    const char *unit = end && *end ? strchr(units, toupper((unsigned char)*end)) : NULL;
    if (unit) {
        bytes *= (double)(1LL << (10 * (unit - units + 1)));
        end += end[1] == 'i' ? 2 : 1;
    }
    if (!end || (*end && strcmp(end, "B") != 0) || (bytes > 0 && bytes < 1) || bytes >= 0x1p63)
        return complain(EXIT_USAGE, "%s takes a size such as 64M or 1.5G, not '%s'", self->name,
                        value);
    *(int64_t *)self->target = (int64_t)bytes;
    return EXIT_SUCCESS;
}

int parse_plugin(const option *self, const char *value)
{
    (void)self;
    return vxg_load_plugin(value) == VXG_OK ? EXIT_SUCCESS : report_refusal();
}

const command *find_command(const char *name)
{
    for (const command *const *each = commands; *each; each++)
        if (strcmp((*each)->name, name) == 0)
            return *each;
    return NULL;
}

/* The value of an option of one letter may follow it at once, as in -n360. */
static size_t name_length(const char *word)
{
    return word[0] == '-' && word[1] && word[1] != '-' ? 2 : strcspn(word, "=");
}

static const option *find_option(const command *self, const char *word)
{
    size_t length = name_length(word);
    for (const option *each = self->options; each && each->name; each++) {
        for (const char *name = each->name; *name; name += strspn(name, ", ")) {
            size_t own = strcspn(name, ",");
            if (own == length && strncmp(name, word, length) == 0)
                return each;
            name += own;
        }
    }
    return NULL;
}

/* Reads "--flag", "--name=value", "--name value" or "-nvalue", and leaves `*at` on the last word
 * used. */
static int take_option(const option *self, int count, char **words, int *at)
{
    const char *rest = words[*at] + name_length(words[*at]);
    if (*rest && !self->value)
        return complain(EXIT_USAGE, "%s takes no value", self->name);
    if (*rest || !self->value)
        return self->parse(self, *rest ? rest + (*rest == '=') : NULL);
    if (*at + 1 == count)
        return complain(EXIT_USAGE, "%s needs a value: %s %s", self->name, self->name, self->value);
    return self->parse(self, words[++*at]);
}

int execute(const command *self, int count, char **words)
{
    int operands = 0;
    bool options_ended = false;
    for (int i = 0; i < count; i++) {
        const char *word = words[i];
        const option *known = find_option(self, word);
        /* After the first operand, a word such as -1000 or -floor(a) is a parameter's value. */
        bool is_name = known && name_length(word) == strcspn(word, "=");
        bool is_option = is_name || strncmp(word, "--", 2) == 0 || (*word == '-' && !operands);
        if (options_ended || !is_option) {
            words[operands++] = words[i];
        } else if (strcmp(word, "--") == 0) {
            options_ended = true;
        } else if (strcmp(word, "--help") == 0 || strcmp(word, "-h") == 0) {
            print_command_help(self);
            return EXIT_SUCCESS;
        } else if (!known) {
            return complain(EXIT_USAGE, "%s has no option %s; see 'voxgraft help %s'", self->name,
                            word, self->name);
        } else {
            int status = take_option(known, count, words, &i);
            if (status != EXIT_SUCCESS)
                return status;
        }
    }
    if (operands && !self->operands)
        return complain(EXIT_USAGE, "%s takes no arguments, but got '%s'", self->name, words[0]);
    return self->is_shared || is_first_rank() ? self->run(operands, words) : EXIT_SUCCESS;
}

vxg_status flush_output(void)
{
    if (fflush(stdout) == 0 && !ferror(stdout))
        return VXG_OK;
    clearerr(stdout);
    return vxg_fail(VXG_ERROR_IO, "cannot write to standard output: %s", strerror(errno));
}

vxg_status fail_no_memory(void)
{
    return vxg_fail(VXG_ERROR_MEMORY, "out of host memory");
}

vxg_status memory_stream_open(memory_stream *self)
{
    *self = (memory_stream){0};
    self->stream = open_memstream(&self->text, &self->length);
    return self->stream ? VXG_OK : fail_no_memory();
}

char *memory_stream_close(memory_stream *self, vxg_status status)
{
    bool is_whole = self->stream && !ferror(self->stream);
    is_whole &= self->stream && fclose(self->stream) == 0;
    if (status == VXG_OK && is_whole)
        return self->text;
    if (status == VXG_OK)
        fail_no_memory();
    free(self->text);
    return NULL;
}
