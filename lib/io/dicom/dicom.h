/* What the writer of DICOM needs of its reader. */
#ifndef IO_DICOM_DICOM_H
#define IO_DICOM_DICOM_H

#include "io/dicom/stack.h"

/* NULL if the file is of another format. */
const dicom_stack *dicom_stack_of(const vxg_file *file);

#endif
