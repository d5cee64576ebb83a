/* What the host and the kernel know of a pass over a worklist. */

enum { WORKLIST_PARTS = 4, WORKLIST_TOTALS = 4 };

/* The head of a list in memory. Its entries follow, part after part, and then one spare word. */
typedef struct worklist {
    uint64_t counts[WORKLIST_PARTS];
} worklist;

VXG_INLINE uint64_t *entries_of(worklist *list)
{
    return (uint64_t *)(list + 1);
}

VXG_INLINE int64_t start_of_part(const worklist *list, int part)
{
    uint64_t start = 0;
    for (int before = 0; before < part; before++)
        start += list->counts[before];
    return (int64_t)start;
}

/* Neither kind depends on the order of the items. The maxima are at least 0. */
typedef struct worklist_totals {
    uint64_t sums[WORKLIST_TOTALS];
    float maxima[WORKLIST_TOTALS];
} worklist_totals;

typedef struct worklist_pass {
    int64_t items;           /* how many there are, or with a list at most */
    const worklist *list;    /* if not NULL, the items are its entries... */
    int first_part, parts;   /* ...in these parts */
    worklist *found;         /* the list that the rule appends to, if any... */
    int found_part;          /* ...in this part, which is its last so far */
    worklist_totals *totals; /* to which the rule's are added, if not NULL */
} worklist_pass;
