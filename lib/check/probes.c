#include "probes.h"

#include "outcome.h"

#include <inttypes.h>
#include <stdio.h>

typedef vxg_status probe(rig *used, const outcome *wanted);

static vxg_status gives_the_same(rig *used, const outcome *wanted)
{
    TRY(vxg_update(used->last));
    TRY(outcome_check(used, wanted));
    return rig_check_inputs(used);
}

static vxg_status allocates_once(rig *used, const outcome *wanted)
{
    TRY(vxg_update(used->last));
    /* The third run may repeat the second's launches. */
    for (int run = 2; run <= 3; run++) {
        for (int input = 0; input < used->trial->input_count; input++)
            TRY(vxg_image_modified(used->inputs[input]));
        TRY(vxg_modified(used->filter));
        TRY(gives_the_same(used, wanted));
        TRY(vxg_check_count(used->pipeline, VXG_DEVICE_ALLOCATIONS, 0));
        TRY(vxg_check_count(used->pipeline, VXG_HOST_ALLOCATIONS, 0));
    }
    return VXG_OK;
}

/* The region starts and ends at these quarters of each axis. */
static vxg_status gives_a_region(rig *used, const outcome *wanted, int64_t start, int64_t end)
{
    const vxg_info *info = vxg_image_info(wanted->images[0]);
    int64_t index[VXG_AXES], size[VXG_AXES];
    for (int axis = 0; axis < VXG_AXES; axis++) {
        index[axis] = info->size[axis] * start / 4;
        size[axis] = (info->size[axis] * end + 3) / 4 - index[axis];
    }
    TRY(vxg_update_region(used->last, index, size));
    return outcome_check_region(used, wanted, index, size);
}

static vxg_status gives_the_middle(rig *used, const outcome *wanted)
{
    return gives_a_region(used, wanted, 1, 2);
}

static vxg_status gives_a_corner(rig *used, const outcome *wanted)
{
    return gives_a_region(used, wanted, 3, 4);
}

/* Some probes run without the checking mode, whose guard zones would hide a stray load. */
static const struct {
    unsigned flag;
    const char *title;
    probe *run;
    setting around;
    bool is_checked;
} table[] = {
    {PROBE_WHOLE, "against the CPU's result", gives_the_same, ALONE, true},
    {PROBE_SECOND_RUN, "in a second run", allocates_once, ALONE, false},
    {PROBE_IN_PLACE, "when it may work in place", gives_the_same, AFTER_COPIES, true},
    {PROBE_REGIONS, "a region in the middle, against the whole", gives_the_middle, ALONE, true},
    {PROBE_REGIONS, "a region in the far corner, against the whole", gives_a_corner, ALONE, false},
    {PROBE_FUSION, "between pointwise filters", gives_the_same, BETWEEN_EXPRESSIONS, true},
};

static vxg_status survives_failure(rig *used, vxg_context *context, const outcome *wanted,
                                   int64_t call, bool *failed)
{
    TRY(vxg_context_set(context, VXG_OPTION_SIM_FAIL_CALL, call));
    *failed = vxg_update(used->last) != VXG_OK;
    TRY(vxg_context_set(context, VXG_OPTION_SIM_FAIL_CALL, 0));
    return kit_blame(gives_the_same(used, wanted), *failed ? "the retry" : "the update hid it");
}

/* A failed allocation is tried again when
 * there is idle memory, so only several successes in a row show that the last call has passed. */
static vxg_status survives_failures(const trial *tried, vxg_context *context, const outcome *wanted,
                                    bool takes_all)
{
    enum { CALLS_IN_A_SAMPLE = 24, SUCCESSES_AT_THE_END = 4 };
    TRY(vxg_context_set(context, VXG_OPTION_CHECK, 0));
    vxg_context_trim(context);
    int64_t held = vxg_context_count(context, VXG_DEVICE_BYTES);
    for (int64_t call = 1, successes = 0; successes < SUCCESSES_AT_THE_END;
         call += takes_all || call < CALLS_IN_A_SAMPLE ? 1 : call / 2) {
        rig used;
        bool failed = false;
        vxg_status status = rig_open(&used, tried, context, AFTER_COPIES);
        if (status == VXG_OK)
            status = survives_failure(&used, context, wanted, call, &failed);
        rig_close(&used);
        vxg_context_trim(context);
        if (status == VXG_OK && vxg_context_count(context, VXG_DEVICE_BYTES) != held)
            status = vxg_fail(VXG_ERROR_MEMORY, "device memory has leaked");
        phrase title;
        snprintf(title.text, sizeof title.text, "when device call %" PRId64 " fails", call);
        TRY(kit_blame(status, title.text));
        successes = failed ? 0 : successes + 1;
    }
    return VXG_OK;
}

static vxg_status run_probes(const trial *tried, vxg_context *context, const outcome *wanted,
                             unsigned probes)
{
    if (tried->filter->outputs == 0)
        probes &= ~(unsigned)PROBE_REGIONS;
    for (size_t i = 0; i < sizeof table / sizeof *table; i++) {
        if (!(probes & table[i].flag))
            continue;
        TRY(vxg_context_set(context, VXG_OPTION_CHECK, table[i].is_checked));
        rig used;
        vxg_status status = rig_open(&used, tried, context, table[i].around);
        if (status == VXG_OK)
            status = table[i].run(&used, wanted);
        rig_close(&used);
        TRY(kit_blame(status, table[i].title));
    }
    if (probes & (PROBE_SOME_FAILURES | PROBE_ALL_FAILURES))
        return survives_failures(tried, context, wanted, probes & PROBE_ALL_FAILURES);
    return VXG_OK;
}

static vxg_status probe_against_reference(const trial *tried, vxg_context *reference,
                                          vxg_context *tested, unsigned probes)
{
    outcome wanted;
    wanted.image_count = 0;
    rig used;
    vxg_status status = rig_open(&used, tried, reference, ALONE);
    if (status == VXG_OK)
        status = vxg_update(used.last);
    if (status == VXG_OK)
        status = outcome_take(&wanted, &used);
    rig_close(&used);
    if (kit_blame(status, vxg_context_device(reference)) == VXG_OK)
        status = kit_blame(run_probes(tried, tested, &wanted, probes), vxg_context_device(tested));
    outcome_free(&wanted);
    return status;
}

vxg_status probe_trial(const trial *tried, vxg_context *reference, vxg_context *tested,
                       unsigned probes)
{
    vxg_image *originals[VXG_MAX_INPUTS];
    int count = 0;
    while (count < tried->input_count && (originals[count] = trial_make_input(tried, count)))
        count++;
    trial prepared = *tried;
    prepared.originals = originals;
    vxg_status status = count < tried->input_count
                            ? vxg_last_status()
                            : probe_against_reference(&prepared, reference, tested, probes);
    while (count > 0)
        vxg_image_unref(originals[--count]);
    return trial_blame(tried, status);
}
