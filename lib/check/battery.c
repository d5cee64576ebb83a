/* The conformance battery: which trials a filter is put through. */
#include "example.h"
#include "probes.h"

#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <unistd.h>

enum {
    TYPES = 10,
    PAIRS = TYPES * VXG_AXES,
    KERNELS_IN_A_SAMPLE = 3,
    TRIALS_IN_A_SAMPLE = 8,
    THREADS = 3,
    USUAL_PROBES = PROBE_WHOLE | PROBE_SECOND_RUN | PROBE_IN_PLACE | PROBE_REGIONS
};

typedef struct battery {
    const vxg_filter_type *filter;
    vxg_context *reference, *tested;
    vxg_check_extent extent;
    char folder[PATH_CAPACITY / 2];
    int rotation; /* differs from filter to filter, so that samples differ too */
    int variation;
} battery;

static bool is_on(const battery *self, const char *device)
{
    return strcmp(vxg_context_device(self->tested), device) == 0;
}

/* The numbers below PAIRS give each type with each dimension, the usual dimensions first. */
static trial trial_at(const battery *self, int line, int number)
{
    int round = number / TYPES % VXG_AXES, turn = number + self->rotation;
    return (trial){.filter = self->filter,
                   .folder = self->folder,
                   .line = line,
                   .type = (vxg_type)(VXG_U8 + turn * 3 % TYPES),
                   .dimension = round == 0   ? 3
                                : round == 1 ? 2
                                : round == 2 ? 4
                                             : 1};
}

/* Inputs that the filter refuses are passed over. */
static vxg_status try(const battery *self, trial tried, unsigned probes)
{
    if (trial_settle(&tried, self->reference) != VXG_OK)
        return VXG_OK;
    return probe_trial(&tried, self->reference, self->tested, probes);
}

/* In the trial's own shape, or else in the one that every example suits. */
static vxg_status try_some_shape(const battery *self, trial tried, unsigned probes)
{
    if (trial_settle(&tried, self->reference) == VXG_OK)
        return probe_trial(&tried, self->reference, self->tested, probes);
    tried.shape = ODD;
    return try(self, tried, probes);
}

/* The commonest types come first, since they are the ones with fast paths of their own. */
static vxg_status find_first(const battery *self, int line, trial *first)
{
    for (int number = -2; number < PAIRS; number++) {
        *first = trial_at(self, line, number < 0 ? 0 : number);
        if (number < 0)
            first->type = number == -2 ? VXG_F32 : VXG_U8;
        if (trial_settle(first, self->reference) == VXG_OK)
            return VXG_OK;
    }
    /* The refusal of what the descriptor allows says most. */
    for (int number = PAIRS; number-- > 0;) {
        trial each = trial_at(self, line, number);
        if ((!self->filter->types || self->filter->types & VXG_BIT(each.type)) &&
            (!self->filter->dimensions || self->filter->dimensions & VXG_BIT(each.dimension)))
            *first = each;
    }
    trial_settle(first, self->reference);
    return trial_blame(first, kit_blame(VXG_ERROR_ARGUMENT,
                                        "the battery finds no inputs that it accepts, so its "
                                        "descriptor needs an example that works"));
}

static vxg_status try_every_pair(battery *self, int line)
{
    for (int number = 0; number < PAIRS; number++) {
        trial tried = trial_at(self, line, number);
        tried.variation = self->variation++;
        shape chosen = tried.shape = (number + number / TYPES + line) % SHAPE_COUNT;
        TRY(try_some_shape(self, tried, USUAL_PROBES | PROBE_FUSION));
        for (tried.shape = ODD; self->extent == VXG_CHECK_ALL && tried.shape < SHAPE_COUNT;
             tried.shape++)
            if (tried.shape != chosen)
                TRY(try(self, tried, USUAL_PROBES));
    }
    return VXG_OK;
}

static bool may_compile(const battery *self)
{
    return vxg_context_count(self->tested, VXG_COMPILATIONS) < KERNELS_IN_A_SAMPLE;
}

/* Other shapes of the first trial seldom need new kernels; other types and dimensions do. */
static vxg_status try_a_sample(battery *self, trial first)
{
    for (first.shape = THIN; first.shape < SHAPE_COUNT; first.shape++)
        if (may_compile(self) || (first.shape == SWALLOWED && filter_has_radii(self->filter)))
            TRY(try(self, first, PROBE_WHOLE));
    for (int i = 1; i < TRIALS_IN_A_SAMPLE && (i == 1 || may_compile(self)); i++) {
        trial tried = trial_at(self, first.line, i * (TYPES + 1) - self->rotation % 2 * TYPES);
        tried.variation = self->rotation + i;
        tried.shape = i % 2 ? WIDE : ODD;
        TRY(try_some_shape(self, tried, PROBE_WHOLE));
    }
    return VXG_OK;
}

static vxg_status try_line(battery *self, int line)
{
    trial first;
    TRY(find_first(self, line, &first));
    bool takes_all = self->extent == VXG_CHECK_ALL;
    unsigned probes = line == 0 || takes_all || is_on(self, "cpu") ? USUAL_PROBES : PROBE_WHOLE;
    if (is_on(self, "sim") && probes == USUAL_PROBES)
        probes |= takes_all ? PROBE_ALL_FAILURES : PROBE_SOME_FAILURES;
    TRY(probe_trial(&first, self->reference, self->tested, probes));
    if (takes_all || is_on(self, "cpu"))
        return try_every_pair(self, line);
    return line == 0 ? try_a_sample(self, first) : VXG_OK;
}

static bool accepts(const battery *self, vxg_type type)
{
    for (int line = 0; line < example_line_count(self->filter); line++) {
        for (int number = 0; number < PAIRS; number++) {
            trial asked = trial_at(self, line, number);
            if (asked.type == type && trial_settle(&asked, self->reference) == VXG_OK)
                return true;
        }
    }
    return false;
}

static vxg_status check_listed_types(const battery *self)
{
    for (vxg_type type = VXG_U8; type <= VXG_F64; type++)
        if (self->filter->types & VXG_BIT(type) && !accepts(self, type))
            return vxg_fail(VXG_ERROR_ARGUMENT,
                            "%s: its descriptor lists %s, but it accepts no example of that type",
                            self->filter->name, vxg_type_name(type));
    return VXG_OK;
}

static vxg_status run(battery *self)
{
    /* The reference is in the checking mode too, so that a stray store harms nothing. */
    TRY(vxg_context_set(self->reference, VXG_OPTION_CHECK, 1));
    TRY(vxg_context_set(self->reference, VXG_OPTION_THREADS, 1));
    TRY(vxg_context_set(self->reference, VXG_OPTION_FAST_PATHS, 0));
    TRY(vxg_context_set(self->tested, VXG_OPTION_THREADS, THREADS));
    for (const char *letter = self->filter->name; *letter; letter++)
        self->rotation = (self->rotation * 31 + *letter) % 997;
    for (int line = 0; line < example_line_count(self->filter); line++)
        TRY(try_line(self, line));
    return check_listed_types(self);
}

vxg_status vxg_check_filter(const char *name, const char *device, vxg_check_extent extent)
{
    battery self = {.filter = vxg_filter_type_find(name), .extent = extent};
    if (!self.filter)
        return vxg_last_status();
    const char *temporary = getenv("TMPDIR");
    snprintf(self.folder, sizeof self.folder, "%s/voxgraft-check-XXXXXX",
             temporary && *temporary ? temporary : "/tmp");
    if (!mkdtemp(self.folder))
        return vxg_fail(VXG_ERROR_IO, "cannot make the folder %s", self.folder);

    /* A filter without a CPU hook can be held only to itself. */
    bool has_no_cpu_hook =
        self.filter->gpu_generate_data && !self.filter->generate_data && !self.filter->traversal;
    self.tested = vxg_context_new(device);
    if (self.tested) /* or general kernels would hide the special ones */
        vxg_context_set(self.tested, VXG_OPTION_COMPILING, VXG_COMPILE_IN_TURN);
    self.reference = self.tested ? vxg_context_new(has_no_cpu_hook ? device : "cpu") : NULL;
    vxg_status status = self.reference ? run(&self) : vxg_last_status();
    vxg_context_free(self.reference);
    vxg_context_free(self.tested);
    rmdir(self.folder);
    return status;
}
