/* Names the data file of a .mhd or .nhdr header, without taking one that is not the header's own.
 *
 * The names for scan.mhd are scan.raw, then scan.mhd.raw, scan.mhd.2.raw and so on. They lie beside
 * the header itself, wherever a link to it may be. All strings given back are new. */
#ifndef IO_DATA_FILES_H
#define IO_DATA_FILES_H

#include "io/commit.h"

#include <sys/types.h>

/* The files that the headers of one folder name, kept for the next image there. Starts zeroed. */
typedef struct header_survey {
    char *folder;
    LIST(ino_t) named; /* sorted, and once for each header */
} header_survey;

void survey_free(header_survey *survey);

/* The data file of the header that is there now, if it has one of those names; or NULL. */
vxg_status data_file_find(const char *header, char **earlier);
/* Whether another header in its folder names that file too. */
vxg_status data_file_is_shared(header_survey *survey, const char *header, const char *earlier,
                               bool *is_shared);
/* The first name that is free or is `replaceable`, which may be NULL. NULL if there is none. */
vxg_status data_file_choose(const commit *pending, const char *header, const char *extension,
                            const char *replaceable, char **chosen);
/* What the header has to say, for every reader to open that file. */
char *data_file_spelling(const char *data);

#endif
