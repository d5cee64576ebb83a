/* The lines of a NRRD header that are metadata: "key:=value", and the fields that say what the
 * values mean. */
#ifndef IO_NRRD_METADATA_H
#define IO_NRRD_METADATA_H

#include "core/text.h"
#include "io/fields.h"

#include <voxgraft/info.h>
#include <voxgraft/metadata.h>

/* Reads "(x, y, z)", and gives what follows, or NULL. */
const char *nrrd_parse_vector(const char *at, int length, double *vector);
void nrrd_add_vector(text *to, int length, const double *vector);

bool nrrd_is_key_line(const char *line);
/* Changes the line. */
vxg_status nrrd_read_key(char *line, vxg_metadata **metadata);
/* These two come after the keys, and after the info's components. `name` may be NULL. */
vxg_status nrrd_read_kind(const char *name, vxg_info *info, vxg_metadata **metadata);
/* `mirrors` says whether x and y are turned around on the way from the file's space to LPS. */
vxg_status nrrd_read_fields(const field_list *fields, int space, const bool mirrors[2],
                            const vxg_info *info, vxg_metadata **metadata);

/* 5 where there is a measurement frame, and else 4. */
int nrrd_version(const vxg_metadata *metadata);
const char *nrrd_kind_name(const vxg_info *info, const vxg_metadata *metadata);
/* Adds whole lines. */
vxg_status nrrd_add_metadata(text *to, const vxg_info *info, const vxg_metadata *metadata);

#endif
