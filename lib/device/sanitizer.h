/* Tells AddressSanitizer, in the builds that have it, about memory that sim manages itself. */
#ifndef DEVICE_SANITIZER_H
#define DEVICE_SANITIZER_H

#if defined(__SANITIZE_ADDRESS__)
#define WITH_ASAN 1
#elif defined(__has_feature)
#if __has_feature(address_sanitizer)
#define WITH_ASAN 1
#endif
#endif

#ifdef WITH_ASAN
#include <sanitizer/asan_interface.h>
#define FORBID_MEMORY(start, bytes) __asan_poison_memory_region(start, bytes)
#define ALLOW_MEMORY(start, bytes) __asan_unpoison_memory_region(start, bytes)
#else
#define FORBID_MEMORY(start, bytes) ((void)(start), (void)(bytes))
#define ALLOW_MEMORY(start, bytes) ((void)(start), (void)(bytes))
#endif

#endif
