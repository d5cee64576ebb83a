/* DICOM's run-length encoding, which GDCM gets wrong for colours of more than 8 bits. */
#ifndef IO_DICOM_RLE_H
#define IO_DICOM_RLE_H

#include <stdbool.h>
#include <stddef.h>

#ifdef __cplusplus
extern "C" {
#endif

/* Decodes a frame into interleaved samples of `size` bytes. False if it is damaged. */
bool rle_decode(const unsigned char *frame, size_t bytes, size_t pixels, size_t components,
                size_t size, unsigned char *samples);

#ifdef __cplusplus
}
#endif

#endif
