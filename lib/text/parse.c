/* Builds filters from a pipeline's words:
 *
 *     pipeline = chain { "," chain }
 *     chain    = ( filter | "@" reference "!" filter ) { "!" filter }
 *     filter   = type { key "=" value | value }
 *
 * References are followed last, so that they may name a filter further on. */
#include "core/error.h"
#include "core/suggestion.h"
#include "core/text.h"
#include "pipeline/building.h"
#include "text/words.h"

#include <voxgraft/pipeline.h>

#include <stdlib.h>
#include <string.h>

#define REFUSE(...) vxg_fail(VXG_ERROR_ARGUMENT, __VA_ARGS__)

static const char separator_hint[] = "put ! or , between filters, with a space on each side";

/* One word after a filter's type, or the "@a" that starts a chain, which stands for "in0=@a". */
typedef struct setting {
    vxg_filter *filter;
    char *key;
    const char *value;
    int word;
} setting;

typedef struct parser {
    vxg_pipeline *pipeline;
    const word_list *words;
    vxg_setter *setter;
    void *user;
    int at; /* the word in hand, which an error is blamed on */
    LIST(setting) settings;
} parser;

/* NULL past the last word. */
static const char *peek(const parser *p, int ahead)
{
    int index = p->at + ahead;
    return index < p->words->list.count ? p->words->list.items[index].text : NULL;
}

static bool is(const char *string, const char *wanted)
{
    return string && strcmp(string, wanted) == 0;
}

static bool is_separator(const char *string)
{
    return is(string, "!") || is(string, ",");
}

/* The value of a string of digits, or -1. */
static int small_number(const char *string)
{
    size_t digits = strspn(string, "0123456789");
    return digits > 0 && digits < 10 && !string[digits] ? (int)strtol(string, NULL, 10) : -1;
}

/* 1 for "in1", and -1 for a key that names no input. */
static int input_number(const char *key)
{
    return strncmp(key, "in", 2) == 0 ? small_number(key + 2) : -1;
}

static const char *type_name(const vxg_filter *filter)
{
    return vxg_filter_type_of(filter)->name;
}

/* ---- Filters and their settings ---- */

/* Notes the word in hand as a setting, and returns it. NULL on failure. */
static const setting *note(parser *p, vxg_filter *filter, const char *key, size_t key_length,
                           const char *value)
{
    setting noted = {filter, strndup(key, key_length), value, p->at};
    if (!noted.key || LIST_ADD(p->settings, noted) != VXG_OK) {
        free(noted.key);
        error_no_memory();
        return NULL;
    }
    return &p->settings.items[p->settings.count - 1];
}

static bool repeats_a_key(const parser *p, const setting *last)
{
    for (const setting *s = last; s > p->settings.items && s[-1].filter == last->filter; s--)
        if (is(s[-1].key, last->key))
            return true;
    return false;
}

static vxg_status parse_setting(parser *p, vxg_filter *filter, bool is_fed)
{
    const vxg_filter_type *type = vxg_filter_type_of(filter);
    const char *string = peek(p, 0);
    const char *first = type->parameters ? type->parameters[0].name : NULL;
    size_t key_length = identifier_length(string);
    bool has_key = key_length > 0 && string[key_length] == '=';

    if (!has_key && *string == '@' && !strchr(string, '.'))
        return REFUSE("%s: say which input %s feeds, as in in1=%s", type->name, string, string);
    if (!has_key && !first)
        return REFUSE("%s has no parameter to take '%s'; %s", type->name, string, separator_hint);
    const setting *s = has_key ? note(p, filter, string, key_length, string + key_length + 1)
                               : note(p, filter, first, strlen(first), string);
    if (!s)
        return vxg_last_status();
    if (repeats_a_key(p, s) && !has_key)
        return REFUSE("%s already has its %s, so '%s' is a word too many; %s", type->name, s->key,
                      string, separator_hint);
    if (repeats_a_key(p, s) || (is_fed && input_number(s->key) == 0))
        return REFUSE("%s: %s is given twice", type->name, s->key);

    if (is(s->key, "name"))
        return vxg_set_name(filter, s->value);
    if (*s->value == '@')
        return VXG_OK;
    if (input_number(s->key) >= 0)
        return REFUSE("%s: %s takes another filter's name after an @, not '%s'", type->name, s->key,
                      s->value);
    return p->setter ? p->setter(p->user, filter, s->key, s->value)
                     : vxg_set_text(filter, s->key, s->value);
}

/* Passes the "!" or "," in hand. */
static vxg_status pass_separator(parser *p)
{
    if (!peek(p, 1))
        return REFUSE("a filter must follow '%s'", peek(p, 0));
    p->at++;
    return VXG_OK;
}

static vxg_status check_filter_word(const char *string)
{
    if (is_separator(string))
        return REFUSE("expected a filter, not '%s'", string);
    if (*string == '@')
        return REFUSE("%s can only start a chain, so put a , before it", string);
    if (strpbrk(string, " !,"))
        return REFUSE("'%s' is one word; %s, and quote only values", string, separator_hint);
    return VXG_OK;
}

static vxg_status parse_chain(parser *p)
{
    const char *reference = *peek(p, 0) == '@' ? peek(p, 0) : NULL;
    if (reference) {
        if (!is(peek(p, 1), "!"))
            return REFUSE("%s starts a chain, so ! and a filter must follow it", reference);
        if (!note(p, NULL, "in0", 3, reference))
            return vxg_last_status();
        p->at++;
        TRY(pass_separator(p));
    }
    for (vxg_filter *previous = NULL;;) {
        TRY(check_filter_word(peek(p, 0)));
        vxg_filter *filter = vxg_add(p->pipeline, peek(p, 0), previous);
        if (!filter)
            return vxg_last_status();
        if (reference && !previous)
            p->settings.items[p->settings.count - 1].filter = filter;
        for (p->at++; peek(p, 0) && !is_separator(peek(p, 0)); p->at++)
            TRY(parse_setting(p, filter, previous != NULL));
        if (!is(peek(p, 0), "!"))
            return VXG_OK;
        TRY(pass_separator(p));
        previous = filter;
    }
}

/* ---- References ---- */

static vxg_status unknown_name(const parser *p, const setting *s, const char *name)
{
    if (is(s->key, "path"))
        return REFUSE("no filter has the name '%s'; for a file, write ./%s", name, s->value);
    suggestion best = {.wanted = name};
    for (int i = 0; i < p->settings.count; i++)
        if (is(p->settings.items[i].key, "name"))
            suggestion_consider(&best, p->settings.items[i].value);
    if (best.count)
        return REFUSE("no filter has the name '%s'; did you mean '%s'?", name, best.nearest[0]);
    return REFUSE("no filter has the name '%s'; give one name=%s", name, name);
}

/* `part` is what follows the dot in "@a.1", "@stats.mean" or "@fit.inverse", or NULL. */
static vxg_status attach(const setting *s, vxg_filter *from, const char *part)
{
    int input = input_number(s->key), output = part ? small_number(part) : 0;
    if (input >= 0 && output < 0)
        return REFUSE("%s: an input takes an image, so '%s' in %s must be an output's number",
                      type_name(s->filter), part, s->value);
    if (input >= 0)
        return vxg_connect(s->filter, input, from, output);
    if (output >= 0 && (part || !vxg_filter_type_of(from)->objects))
        return REFUSE("%s: %s is an image, which only in0, in1 and so on can take; for %s, name a "
                      "measurement, as in @stats.mean",
                      type_name(s->filter), s->value, s->key);
    return vxg_set_measured(s->filter, s->key, from, part);
}

static vxg_status follow_reference(const parser *p, const setting *s)
{
    const char *start = s->value + 1, *dot = strchr(start, '.');
    char *name = strndup(start, strcspn(start, "."));
    if (!name)
        return error_no_memory();
    vxg_filter *from = vxg_find(p->pipeline, name);
    vxg_status status = from ? attach(s, from, dot ? dot + 1 : NULL) : unknown_name(p, s, name);
    free(name);
    return status;
}

/* ---- The whole ---- */

static vxg_status parse_pipeline(parser *p)
{
    TRY(parse_chain(p));
    while (peek(p, 0)) {
        TRY(pass_separator(p));
        TRY(parse_chain(p));
    }
    for (int i = 0; i < p->settings.count; i++) {
        const setting *s = &p->settings.items[i];
        p->at = s->word;
        if (*s->value == '@' && !is(s->key, "name"))
            TRY(follow_reference(p, s));
    }
    return VXG_OK;
}

/* Adds all the filters, or none. */
static vxg_status build(vxg_pipeline *pipeline, const word_list *words, vxg_setter *setter,
                        void *user)
{
    if (words->list.count == 0)
        return REFUSE("the pipeline has no filters");
    int earlier_filters = 0;
    while (vxg_filter_at(pipeline, earlier_filters))
        earlier_filters++;

    parser p = {.pipeline = pipeline, .words = words, .setter = setter, .user = user};
    vxg_status status = parse_pipeline(&p);
    if (status != VXG_OK) {
        words_blame(words, p.at);
        pipeline_truncate(pipeline, earlier_filters);
    }
    for (int i = 0; i < p.settings.count; i++)
        free(p.settings.items[i].key);
    free(p.settings.items);
    return status;
}

/* `status` tells how getting the words went. Frees them. */
static vxg_status finish(vxg_pipeline *pipeline, word_list *words, vxg_status status,
                         vxg_setter *setter, void *user)
{
    bool had_error = pipeline_has_sticky_error(pipeline);
    if (status == VXG_OK)
        status = build(pipeline, words, setter, user);
    /* What the pipeline has noted meanwhile lacks the word's place. */
    if (!had_error)
        vxg_pipeline_clear_error(pipeline);
    words_free(words);
    return status == VXG_OK ? VXG_OK : pipeline_remember(pipeline, status);
}

vxg_status vxg_parse(vxg_pipeline *pipeline, const char *pipeline_text)
{
    return vxg_parse_with(pipeline, pipeline_text, NULL, NULL);
}

vxg_status vxg_parse_with(vxg_pipeline *pipeline, const char *pipeline_text, vxg_setter *setter,
                          void *user)
{
    if (!pipeline)
        return error_null("vxg_parse", "pipeline");
    word_list words = {0};
    vxg_status status =
        pipeline_text ? words_split(&words, pipeline_text) : error_null("vxg_parse", "text");
    return finish(pipeline, &words, status, setter, user);
}

static vxg_status collect(word_list *words, int count, const char *const *texts)
{
    if (count < 0)
        return REFUSE("vxg_parse_words: count is %d", count);
    for (int i = 0; i < count; i++) {
        if (!texts || !texts[i])
            return error_null("vxg_parse_words", "a word");
        TRY(words_add(words, (word){.text = texts[i]}));
    }
    return VXG_OK;
}

vxg_status vxg_parse_words(vxg_pipeline *pipeline, int count, const char *const *words)
{
    return vxg_parse_words_with(pipeline, count, words, NULL, NULL);
}

vxg_status vxg_parse_words_with(vxg_pipeline *pipeline, int count, const char *const *words,
                                vxg_setter *setter, void *user)
{
    if (!pipeline)
        return error_null("vxg_parse_words", "pipeline");
    word_list list = {0};
    return finish(pipeline, &list, collect(&list, count, words), setter, user);
}
