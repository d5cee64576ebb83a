/* Finds the module that reads DICOM through GDCM. */
#ifndef IO_DICOM_LOADER_H
#define IO_DICOM_LOADER_H

#include "io/dicom/module.h"

/* Opens the module on first use, for good. NULL, with a message, if that fails. */
const dicom_module *dicom_load_module(void);

#endif
