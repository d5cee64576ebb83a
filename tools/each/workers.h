/* Threads that each run one case after another, so that one reads while its neighbours compute and
 * write. They share a context, and take only as many cases at a time as its memory holds. */
#ifndef TOOLS_EACH_WORKERS_H
#define TOOLS_EACH_WORKERS_H

#include "one_case.h"

typedef struct workers workers;

/* They take every `step`th case from `first` on. NULL, with a message, if the device fails. */
workers *workers_start(const each_request *request, const path_templates *paths,
                       const string_list *cases, int first, int step);
/* Gives the outcome of the next of those cases, or after a short wait returns false. */
bool workers_take(workers *self, case_outcome *outcome);
/* How much has been computed of the cases that were not taken yet, in cases. */
double workers_progress(workers *self);
/* Cancels what is running, and abandons what was not taken. */
void workers_end(workers *self);

#endif
