/* The parts of a NIfTI header that are metadata. */
#ifndef IO_NIFTI_METADATA_H
#define IO_NIFTI_METADATA_H

#include "io/input.h"

#include <voxgraft/metadata.h>

#include <nifti2_io.h>

/* Notes the description, the intent and the forms' codes, where they differ from `usual`: what the
 * image would be written with anyway. */
vxg_status nifti_note_fields(const nifti_2_header *header, const nifti_2_header *usual,
                             vxg_metadata **metadata);
vxg_status nifti_apply_fields(const vxg_metadata *metadata, nifti_2_header *header);

/* Reads on from the header's end, up to the place `end`. A damaged extension ends the list. */
vxg_status nifti_read_extensions(input *from, int64_t end, bool is_swapped,
                                 vxg_metadata **metadata);
/* Adds all that follows the header: the four bytes that announce extensions, and those. */
vxg_status nifti_add_extensions(text *to, const vxg_metadata *metadata);

#endif
