/* Every other function of the fake driver succeeds and does nothing. */
#include "device/cuda_driver.h"

CUresult fake_success(void);
CUresult fake_success(void)
{
    return CUDA_SUCCESS;
}

#define QUOTE(name) #name
#define DEFAULT(name) __asm__(".weak " QUOTE(name) "\n.set " QUOTE(name) ", fake_success");
CUDA_FUNCTIONS(DEFAULT)
