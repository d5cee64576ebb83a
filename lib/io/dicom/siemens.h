/* Siemens' CSA header: a private DICOM element that holds named lists of text. */
#ifndef IO_DICOM_SIEMENS_H
#define IO_DICOM_SIEMENS_H

#include <stddef.h>

#ifdef __cplusplus
extern "C" {
#endif

/* Joins the values of an entry with blanks, as far as they fit in `room`, which is not 0. That
 * leaves no text if the header is damaged or lacks the entry. */
void csa_find(const unsigned char *header, size_t bytes, const char *name, char *values,
              size_t room);

#ifdef __cplusplus
}
#endif

#endif
