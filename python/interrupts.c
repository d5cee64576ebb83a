/* Lets Ctrl-C cancel an update. Python runs its handler only between its own instructions, so for
 * the length of a call a handler in C stands before it. The package calls these in its main thread.
 */
#include "native.h"

#include <signal.h>

static guarded_call *_Atomic running;
static atomic_int handlers; /* that are under way, in any thread */
static struct sigaction previous;

static void on_interrupt(int number, siginfo_t *details, void *context)
{
    /* Python takes note first, so that it knows when the call returns. */
    if (previous.sa_flags & SA_SIGINFO)
        previous.sa_sigaction(number, details, context);
    else
        previous.sa_handler(number);
    handlers++;
    guarded_call *call = running;
    if (call) {
        call->is_interrupted = true;
        voxgraft.cancel(call->pipeline);
    }
    handlers--;
}

/* False if the signal is ignored or ends the process anyway, or if a call is guarded already. */
static bool guard(guarded_call *call)
{
    if (running || sigaction(SIGINT, NULL, &previous) != 0 || previous.sa_handler == SIG_IGN ||
        previous.sa_handler == SIG_DFL)
        return false;
    struct sigaction ours = previous;
    ours.sa_flags |= SA_SIGINFO;
    ours.sa_sigaction = on_interrupt;
    running = call;
    sigaction(SIGINT, &ours, NULL);
    return true;
}

static void end_guard(void)
{
    sigaction(SIGINT, &previous, NULL);
    running = NULL;
    while (handlers > 0)
        ; /* one of them may still hold the pipeline */
}

/* With a null filter, updates all sinks. */
vxg_status guarded_update(guarded_call *call, vxg_filter *filter)
{
    bool is_guarded = guard(call);
    vxg_status status = voxgraft.update_all(call->pipeline, filter != NULL, &filter);
    if (is_guarded)
        end_guard();
    return status;
}

vxg_status guarded_submit(guarded_call *call, vxg_filter *filter, void *stream)
{
    bool is_guarded = guard(call);
    vxg_status status = voxgraft.submit(filter, stream);
    if (is_guarded)
        end_guard();
    return status;
}

/* This too can take long, if a parameter follows a measurement. */
const vxg_info *guarded_output_info(guarded_call *call, vxg_filter *filter, int output)
{
    bool is_guarded = guard(call);
    const vxg_info *info = voxgraft.output_info(filter, output);
    if (is_guarded)
        end_guard();
    return info;
}
