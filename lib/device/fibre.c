#include "device/fibre.h"

#include "device/sanitizer.h"

#include <sys/mman.h>

/* A thread on a card may have 512 KiB of local memory. Pages cost nothing until they are used. */
enum { GUARD_BYTES = 64 << 10, STACK_BYTES = 640 << 10 };

static fibre *leaving, *entering;

static void arrive(void *sanitizer_stack)
{
#ifdef WITH_ASAN
    __sanitizer_finish_switch_fiber(sanitizer_stack, &leaving->stack, &leaving->stack_bytes);
#endif
    (void)sanitizer_stack;
}

static void begin(void)
{
    arrive(NULL);
    entering->run();
}

#ifdef FAST_FIBRES

/* swapcontext would make a system call at each switch, to save the signal mask. */
void fibre_swap_stacks(void **save, void *restore);
__asm__(".pushsection .text\n"
        ".globl fibre_swap_stacks\n"
        ".hidden fibre_swap_stacks\n"
        ".type fibre_swap_stacks, @function\n"
        "fibre_swap_stacks:\n"
        "  push %rbp; push %rbx; push %r12; push %r13; push %r14; push %r15\n"
        "  mov %rsp, (%rdi)\n"
        "  mov %rsi, %rsp\n"
        "  pop %r15; pop %r14; pop %r13; pop %r12; pop %rbx; pop %rbp\n"
        "  ret\n"
        ".size fibre_swap_stacks, . - fibre_swap_stacks\n"
        ".popsection");

static void prepare(fibre *self, char *stack)
{
    /* Stacks that all began at the same place in a page would fight over a few cache sets. */
    static size_t created;
    size_t stagger = created++ % 61 * 320;
    struct first_frame {
        void *registers[6];
        void (*resume)(void);
        void *no_caller;
    } *frame = (struct first_frame *)(stack + STACK_BYTES - stagger) - 1;
    *frame = (struct first_frame){.resume = begin};
    self->stack_pointer = frame;
}

static void swap(fibre *from, fibre *to)
{
    fibre_swap_stacks(&from->stack_pointer, to->stack_pointer);
}

#else

static void prepare(fibre *self, char *stack)
{
    getcontext(&self->context);
    self->context.uc_stack = (stack_t){.ss_sp = stack, .ss_size = STACK_BYTES};
    self->context.uc_link = NULL;
    makecontext(&self->context, begin, 0);
}

static void swap(fibre *from, fibre *to)
{
    swapcontext(&from->context, &to->context);
}

#endif

bool fibre_create(fibre *self, void (*run)(void))
{
    char *mapping = mmap(NULL, GUARD_BYTES + STACK_BYTES, PROT_READ | PROT_WRITE,
                         MAP_PRIVATE | MAP_ANONYMOUS | MAP_NORESERVE | MAP_STACK, -1, 0);
    if (mapping == MAP_FAILED)
        return false;
    mprotect(mapping, GUARD_BYTES, PROT_NONE);
    *self = (fibre){
        .mapping = mapping, .stack = mapping + GUARD_BYTES, .stack_bytes = STACK_BYTES, .run = run};
    prepare(self, mapping + GUARD_BYTES);
    return true;
}

void fibre_destroy(fibre *self)
{
    ALLOW_MEMORY(self->mapping + GUARD_BYTES, STACK_BYTES);
    munmap(self->mapping, GUARD_BYTES + STACK_BYTES);
}

void fibre_switch(fibre *from, fibre *to)
{
    void *sanitizer_stack = NULL;
    leaving = from;
    entering = to;
#ifdef WITH_ASAN
    __sanitizer_start_switch_fiber(&sanitizer_stack, to->stack, to->stack_bytes);
#endif
    swap(from, to);
    arrive(sanitizer_stack);
}
