#include "io/dicom/loader.h"

#include "io/modules.h"

const dicom_module *dicom_load_module(void)
{
    static const dicom_module *_Atomic loaded;
    const dicom_module *module = loaded;
    if (!module && (module = module_load(DICOM_MODULE_FILE, MODULE_SYMBOL(DICOM_MODULE_SYMBOL),
                                         "DICOM", "GDCM (libgdcm-dev)")))
        loaded = module;
    return module;
}
