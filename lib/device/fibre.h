/* Stacks that take turns on one thread. */
#ifndef DEVICE_FIBRE_H
#define DEVICE_FIBRE_H

#include <stdbool.h>
#include <stddef.h>

#if defined(__x86_64__) && defined(__LP64__) && defined(__ELF__) && !defined(PORTABLE_FIBRES)
#define FAST_FIBRES 1
#else
#include <ucontext.h>
#endif

/* A zeroed fibre stands for the thread's own stack. A fibre must not be moved. */
typedef struct fibre {
#ifdef FAST_FIBRES
    void *stack_pointer;
#else
    ucontext_t context;
#endif
    char *mapping;
    const void *stack;
    size_t stack_bytes;
    void (*run)(void);
} fibre;

/* `run` begins at the first switch to the fibre, and never returns. False means no memory. */
bool fibre_create(fibre *self, void (*run)(void));
void fibre_destroy(fibre *self);
/* Returns when some fibre switches back to `from`. Only one thread at a time may use fibres. */
void fibre_switch(fibre *from, fibre *to);

#endif
