/* Runs a plan in a team, whose members each compute a share of the slices.
 *
 * A member works alone on its share, whole or streamed as its own memory allows. Members meet only
 * between such runs, at points that follow from the pipeline and from votes: to gather an image
 * that all need whole (gathering.c), and to open and commit files (files.c). */
#ifndef SHARING_SHARING_H
#define SHARING_SHARING_H

#include "plan/update.h"

/* Plans and runs the update's measurer, or else its requests. */
vxg_status run_shared(update *current, double share);

#endif
