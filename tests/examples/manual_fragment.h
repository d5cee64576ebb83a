/* What the manual's fragments of C take for granted. manual_test.py compiles each after this. */
#include <voxgraft/algorithms.h>
#include <voxgraft/body.h>
#include <voxgraft/builtin.h>
#include <voxgraft/cu.h>
#include <voxgraft/dlpack.h>
#include <voxgraft/fft.h>
#include <voxgraft/filter.h>
#include <voxgraft/opengl.h>
#include <voxgraft/point_map.h>
#include <voxgraft/voxgraft.h>

#include <stdio.h>

extern vxg_context *context;
extern vxg_pipeline *p, *pipeline;
extern vxg_filter *read, *statistics, *regions;
extern vxg_image *result, *target;
extern vxg_info info;
extern vxg_job *job;
extern const vxg_view *in;
extern int64_t rows;
extern double center[3];
extern unsigned pixel_buffer;
extern void *their_stream;
typedef struct DLManagedTensorVersioned { /* as far as they use DLPack's own header */
    void (*deleter)(struct DLManagedTensorVersioned *self);
} DLManagedTensorVersioned;
extern DLManagedTensorVersioned *theirs;

#ifdef VOXGRAFT_MPI_H
extern MPI_Comm communicator;
#endif

void (*eglGetProcAddress(const char *name))(void);
bool draw_and_read_pixels(void);
void launch_blur(const float *from, float *to, int64_t count, void *stream);
