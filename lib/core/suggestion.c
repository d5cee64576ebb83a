#include "core/suggestion.h"

#include <stdio.h>
#include <string.h>

/* A name that only holds the wanted word ranks behind every near whole name. */
enum { LONGEST_COMPARED = 64, AS_A_PART = 1000, FOR_EACH_EDIT = 100 };

static char lower(char letter)
{
    return letter >= 'A' && letter <= 'Z' ? (char)(letter - 'A' + 'a') : letter;
}

typedef struct letters {
    char of[LONGEST_COMPARED];
    size_t count;
} letters;

static letters letters_of(const char *name)
{
    letters found = {.count = 0};
    for (; *name && found.count < LONGEST_COMPARED; name++)
        if (*name != '_')
            found.of[found.count++] = lower(*name);
    return found;
}

bool is_spelling_of(const char *spelling, const char *name)
{
    const letters a = letters_of(spelling), b = letters_of(name);
    return a.count == b.count && memcmp(a.of, b.of, a.count) == 0;
}

static size_t least(size_t a, size_t b)
{
    return a < b ? a : b;
}

/* Swapping two neighbours counts as one edit. */
static size_t edit_distance(const letters *a, const letters *b, bool to_any_part)
{
    size_t rows[3][LONGEST_COMPARED + 1];
    for (size_t j = 0; j <= b->count; j++)
        rows[0][j] = to_any_part ? 0 : j;
    for (size_t i = 1; i <= a->count; i++) {
        size_t *row = rows[i % 3], *last = rows[(i + 2) % 3], *before = rows[(i + 1) % 3];
        row[0] = i;
        for (size_t j = 1; j <= b->count; j++) {
            row[j] =
                least(last[j - 1] + (a->of[i - 1] != b->of[j - 1]), 1 + least(last[j], row[j - 1]));
            if (i > 1 && j > 1 && a->of[i - 1] == b->of[j - 2] && a->of[i - 2] == b->of[j - 1])
                row[j] = least(row[j], before[j - 2] + 1);
        }
    }
    const size_t *row = rows[a->count % 3];
    size_t distance = row[b->count];
    for (size_t j = 0; to_any_part && j < b->count; j++)
        distance = least(distance, row[j]);
    return distance;
}

/* A few letters lie inside many names by chance, but "n4" does mean a name that starts with it. */
static bool is_first_word(const letters *word, const char *name)
{
    return word->count > 1 && strcspn(name, "_") == word->count &&
           memcmp(word->of, name, word->count) == 0;
}

void suggestion_consider(suggestion *self, const char *candidate)
{
    if (self->known < MOST_SUGGESTED)
        self->first[self->known] = candidate;
    self->known++;
    const letters wanted = letters_of(self->wanted), known = letters_of(candidate);
    size_t distance = edit_distance(&wanted, &known, false);
    if (distance > least((wanted.count + 1) / 4, 4)) {
        /* "gausian" is nearer to "discrete_gaussian" than its many edits say. */
        size_t to_part = edit_distance(&wanted, &known, true);
        if (wanted.count < 4 ? !is_first_word(&wanted, candidate) : to_part > wanted.count / 6)
            return;
        distance += AS_A_PART + FOR_EACH_EDIT * to_part;
    }
    int place = self->count < MOST_SUGGESTED ? self->count++ : MOST_SUGGESTED;
    for (; place > 0 && self->distances[place - 1] > distance; place--) {
        if (place < MOST_SUGGESTED) {
            self->nearest[place] = self->nearest[place - 1];
            self->distances[place] = self->distances[place - 1];
        }
    }
    if (place < MOST_SUGGESTED) {
        self->nearest[place] = candidate;
        self->distances[place] = distance;
    }
}

static const char *listed(suggestion *self, const char *start, const char *const *names, int count)
{
    for (int i = 0; i < count; i++) {
        size_t length = i ? strlen(self->hint) : 0;
        const char *before = i == 0 ? start : i == count - 1 ? " and " : ", ";
        snprintf(self->hint + length, sizeof self->hint - length, "%s%s", before, names[i]);
    }
    return count ? self->hint : "";
}

const char *suggestion_hint(suggestion *self)
{
    if (self->count > 1 && self->distances[0] >= AS_A_PART)
        return listed(self, "; the nearest are ", self->nearest, self->count);
    if (self->count > 0)
        return listed(self, "; the nearest is ", self->nearest, 1);
    return listed(self, self->known == 1 ? "; there is only " : "; there are ", self->first,
                  self->known <= MOST_SUGGESTED ? self->known : 0);
}
