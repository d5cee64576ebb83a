/* The parts of the simulated card. Its memory and its processor belong to the process, as a real
 * card's do, and one lock in sim.c guards them: only the compiler is called without it. */
#ifndef DEVICE_SIM_H
#define DEVICE_SIM_H

#include "core/text.h"
#include "device/device.h"
#include "kernels/runtime/dialect_sim_state.cuh"

/* A NaN as f32, as f64 when repeated, and an unlikely integer. */
#define SIM_POISON UINT64_C(0x7ffda5c37ffda5c3)

enum { SIM_MOST_THREADS = 1024 };

/* sim.c. Both count as a call that may be made to fail. */
vxg_status sim_may_fail(device *self, const char *call);
/* Does the stream's queued work and then `function`, with the card locked and its memory exposed.
 */
vxg_status sim_run_now(device *self, device_stream *stream, const char *call,
                       vxg_status (*function)(void *data), void *data);
/* For .cu files, whose launches and memory pass by the device's functions. */
vxg_status sim_check_launch(const device_launch *launch, vxg_sim_limits limits);
void *sim_allocate_uncounted(size_t bytes);
void sim_release_uncounted(void *memory);

/* sim_fft.c */
vxg_status sim_plan_fft(device *self, const fft_shape *shape, device_fft **plan);
void sim_free_fft(device *self, device_fft *plan);
vxg_status sim_run_fft(device *self, device_stream *stream, device_fft *plan, void *from, void *to,
                       void *work);

/* sim_texture.c */
vxg_status sim_make_texture(device *self, const texture_shape *shape, device_texture **texture);
void sim_free_texture(device *self, device_texture *texture);
vxg_status sim_fill_texture(device *self, device_stream *stream, device_texture *texture,
                            const void *voxels);

/* sim_memory.c */
vxg_status sim_memory_allocate(size_t bytes, void **memory);
/* Gives the size that it had. */
size_t sim_memory_release(void *memory);
/* Whether the range lies in one live allocation. The second fails unless it does. */
bool sim_memory_holds(const void *memory, size_t bytes);
vxg_status sim_memory_check(const void *memory, size_t bytes);
/* The host can touch the card's memory only while it is exposed. */
void sim_memory_expose(bool exposed);
/* Fails if something was written in the padding after an allocation. */
vxg_status sim_memory_check_ends(void);
void sim_poison(void *memory, size_t bytes);

vxg_status sim_memory_lock(const void *host, size_t bytes, bool *ours);
void sim_memory_unlock(const void *host);
bool sim_memory_is_locked(const void *host, size_t bytes);

/* sim_compiler.c */
typedef struct sim_program {
    void *library;
    void (*entry)(const void *arguments);
    vxg_sim_state *state;
    vxg_sim_limits limits;
    size_t shared_room; /* for dynamic shared memory */
} sim_program;

vxg_status sim_find_compiler(void);
vxg_status sim_program_load(sim_program *program, const char *source, const char *entry);
void sim_program_unload(sim_program *program);

/* sim_nvrtc.c: if $VOXGRAFT_SIM_NVRTC names an architecture, compiles for that too. Gives the
 * dynamic shared memory that its cards, or else an H100, have for the kernel. */
vxg_status sim_check_with_nvrtc(const char *source, const char *entry, size_t *shared_room);

/* sim_rewrite.c: adds the source, with the declarations changed that no macro can turn into C++. */
void sim_rewrite(text *to, const char *source);

/* sim_blocks.c */
vxg_status sim_run_blocks(const sim_program *program, const device_launch *launch);

#endif
