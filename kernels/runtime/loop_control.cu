// Ends an iteration. The one that stops the loop copies the variables to the results, so it does
// not matter how many more the host has queued before it looks.
#include "loop_control.h"

template <class T>
VXG_INLINE int64_t copy_words(char *to, const char *from, int64_t done, int64_t bytes)
{
    const int64_t count =
        ((uint64_t)to | (uint64_t)from) % sizeof(T) ? 0 : (bytes - done) / (int64_t)sizeof(T);
#pragma unroll 4
    for (int64_t i = vxg_thread(); i < count; i += (int64_t)gridDim.x * blockDim.x)
        ((T *)(to + done))[i] = ((const T *)(from + done))[i];
    return done + count * (int64_t)sizeof(T);
}

__global__ void end_iteration(const loop_control &control, uint64_t *words, uint64_t *failure)
{
    loop_record *record = (loop_record *)words;
    loop_state state = control.is_first ? loop_state{} : record->states[1 - control.turn];
    if (!state.has_stopped) {
        if (vxg_thread() < control.report_count)
            record->history[state.iterations % LOOP_HISTORY][vxg_thread()] =
                *control.reports[vxg_thread()];
        state.has_failed = failure && *failure;
        state.has_stopped = ++state.iterations == control.most_iterations || state.has_failed ||
                            (control.tolerance != 0 && *control.reports[0] < control.tolerance);
        for (int i = 0; state.has_stopped && i < control.result_count; i++) {
            const int64_t done =
                copy_words<uint4>(control.results[i], control.variables[i], 0, control.bytes[i]);
            copy_words<char>(control.results[i], control.variables[i], done, control.bytes[i]);
        }
    } else if (failure && !state.has_failed && vxg_thread() == 0) {
        failure[0] = failure[1] = 0; // of an iteration that does not count
    }
    if (vxg_thread() == 0)
        record->states[control.turn] = state;
}
