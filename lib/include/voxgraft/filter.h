/* Writing a filter. Each hook gets a job, which lends it everything: a filter never allocates
 * device memory, transfers an image or waits for the device.
 *
 * A job remembers its first failure, and the hook then fails whatever it returns. Calls that take a
 * job, a view or a kernel accept the NULL that an earlier call gave, so a hook checks only the
 * pointers that it follows itself. What a job lends lasts until the hook returns. */
#ifndef VOXGRAFT_FILTER_H
#define VOXGRAFT_FILTER_H

#include <voxgraft/fft.h>
#include <voxgraft/file.h>
#include <voxgraft/kernel.h>
#include <voxgraft/view.h>
#include <voxgraft/voxgraft.h>

VXG_API vxg_status vxg_job_status(const vxg_job *job);
/* The `state_size` bytes that this instance of the filter keeps between hooks and updates. */
VXG_API void *vxg_job_state(vxg_job *job);

/* ---- Parameters, already checked against the descriptor ---- */

/* How many values the parameter has: 0 if it is optional and unset. */
VXG_API int vxg_job_count(vxg_job *job, const char *parameter);
VXG_API double vxg_job_real(vxg_job *job, const char *parameter);
/* Also gives a boolean, a pixel type, or the position of a choice in its range. */
VXG_API int64_t vxg_job_integer(vxg_job *job, const char *parameter);
/* The parameter must have `count` values, or one, which is repeated. */
VXG_API vxg_status vxg_job_reals(vxg_job *job, const char *parameter, int count, double *values);
VXG_API vxg_status vxg_job_integers(vxg_job *job, const char *parameter, int count,
                                    int64_t *values);
/* The same as samples of a pixel type: truncated, saturated, and exact for 64-bit integers. */
VXG_API vxg_status vxg_job_samples(vxg_job *job, const char *parameter, vxg_type type, int count,
                                   void *values);
/* These two give NULL for an optional parameter that is unset. */
VXG_API const char *vxg_job_text(vxg_job *job, const char *parameter);
VXG_API vxg_object *vxg_job_object(vxg_job *job, const char *parameter);
/* For generate_output_information, before it reads a parameter only to check it. True while the
 * value is a measurement that is still on the device: skip the check, and the hook runs again
 * later. Reading such a value without asking first makes every update wait for it. */
VXG_API bool vxg_job_is_pending(vxg_job *job, const char *parameter);

/* ---- Types and grids, in any hook ---- */

/* One more than the number of the last connected input. */
VXG_API int vxg_job_inputs(const vxg_job *job);
/* NULL for an optional input that is not connected. */
VXG_API const vxg_info *vxg_job_input_info(const vxg_job *job, int input);
/* Only generate_output_information may change it. */
VXG_API vxg_info *vxg_job_output_info(vxg_job *job, int output);
/* An output has the metadata of input 0 if it keeps that input's grid and components, and else
 * none. generate_output_information can give it other metadata, of which this takes a reference. */
VXG_API const vxg_metadata *vxg_job_input_metadata(vxg_job *job, int input);
VXG_API vxg_status vxg_job_set_metadata(vxg_job *job, int output, const vxg_metadata *metadata);
/* In generate_output_information: gives the expression, when it depends on the inputs. */
VXG_API vxg_status vxg_job_set_expression(vxg_job *job, const char *expression);
/* In generate_output_information of a filter without outputs that takes slabs: it will give input 0
 * to vxg_job_writer. This checks that it can, and lets MPI ranks each write their share. */
VXG_API vxg_status vxg_job_will_write(vxg_job *job, const char *path, unsigned flags);
/* The first writes the input's metadata, and this one the options'. Whatever else they point to
 * must last until the hook runs again, as the text and objects of parameters do. */
VXG_API vxg_status vxg_job_will_write_with(vxg_job *job, const char *path,
                                           const vxg_write_options *options);

/* ---- In generate_input_requested_region. An input that is not mentioned is taken whole. ---- */

/* The piece of output to be computed. */
VXG_API const vxg_region *vxg_job_region(const vxg_job *job);
/* Widens that piece to the whole image along an axis, for a filter that computes whole lines. */
VXG_API vxg_status vxg_job_take_whole_axis(vxg_job *job, int axis);
/* Asks for the part of `region` that lies inside the input. */
VXG_API vxg_status vxg_job_request(vxg_job *job, int input, const vxg_region *region);
/* Asks for the piece of output, widened by a radius for each of the input's axes. NULL is 0. */
VXG_API vxg_status vxg_job_request_around(vxg_job *job, int input, const int64_t *radius);
/* Lets the data hooks get input 0 in several calls where memory is short: see vxg_job_slab. Not for
 * a filter with measurements or VXG_FUSES. */
VXG_API vxg_status vxg_job_take_slabs(vxg_job *job);
/* For a filter with VXG_FUSES and one output: lets a stencil expression that reads this output run
 * in gpu_generate_data, if it reaches no further than `radius`. See vxg_job_stencil. */
VXG_API vxg_status vxg_job_take_stencil(vxg_job *job, const int64_t radius[VXG_AXES]);

/* ---- In generate_data, views are on the host; in gpu_generate_data, on the device ---- */

/* Which of the two runs, for a function that serves as both. False in other hooks. */
VXG_API bool vxg_job_on_device(const vxg_job *job);

/* Exactly the requested region, to read. `type` is what the hook expects, or VXG_ANY_TYPE. */
VXG_API const vxg_view *vxg_job_input(vxg_job *job, int input, vxg_type type);
/* Exactly the piece to be computed. Its contents are undefined: write every sample. */
VXG_API const vxg_view *vxg_job_output(vxg_job *job, int output, vxg_type type);
/* An output that starts with an input's voxels, to read and write. It is the input's own buffer if
 * nothing else needs that, and a copy otherwise. */
VXG_API const vxg_view *vxg_job_in_place(vxg_job *job, int input, int output, vxg_type type);
/* `count` samples to read and write, with undefined contents. */
VXG_API const vxg_view *vxg_job_scratch(vxg_job *job, vxg_type type, int64_t count);
/* A read-only copy of `count` values from the host, such as a filter's taps, converted to `type`.
 */
VXG_API const vxg_view *vxg_job_table(vxg_job *job, vxg_type type, int64_t count,
                                      vxg_type values_type, const void *values);
/* An f64 to write for each of the descriptor's measurements. */
VXG_API const vxg_view *vxg_job_measurements(vxg_job *job);
/* For a filter with VXG_MAKES_TABLE: the next column of its table, to write. All have as many rows.
 */
VXG_API const vxg_view *vxg_job_column(vxg_job *job, const char *name, vxg_type type, int64_t rows);
/* Gives one of the descriptor's objects. It takes over the reference, even when it fails. */
VXG_API vxg_status vxg_job_give(vxg_job *job, const char *name, vxg_object *object);

/* A filter that takes slabs gets the requested region of input 0 in one call or in several, by
 * slices along its last axis in rising order. Other inputs are there in the first call alone. After
 * that call, an output's view holds what the one before left in it. */
typedef struct vxg_slab {
    int64_t first, count; /* the slices of this call */
    bool is_first, is_last;
} vxg_slab;

VXG_API vxg_slab vxg_job_slab(const vxg_job *job);
/* After vxg_job_will_write: takes the slab's slices, by vxg_writer_write. The engine commits the
 * file once the whole update has succeeded. */
VXG_API vxg_writer *vxg_job_writer(vxg_job *job);
/* A whole generate_data that does so. It writes in the background while more voxels are computed
 * or downloaded. */
VXG_API vxg_status vxg_job_write_input(vxg_job *job);
/* For any other file of a filter without outputs or measurements. Add it here, and the engine
 * commits it likewise. */
VXG_API vxg_transaction *vxg_job_transaction(vxg_job *job);

/* A stencil that was taken. It reads a scalar image over the region of the hook's output, beyond
 * which the nearest voxel stands in. */
typedef struct vxg_stencil {
    vxg_type type; /* that it reads */
    int64_t radius[VXG_AXES];
    vxg_region region; /* of its results */
} vxg_stencil;

/* NULL if there is none. A kernel runs it by vxg_pass_stencil. If the hook stores its output as
 * usual instead, the engine runs it afterwards. */
VXG_API const vxg_stencil *vxg_job_stencil(vxg_job *job);

/* Flags of a texture. */
enum {
    VXG_TEXTURE_LINEAR = 1 << 0,    /* for f32; it weighs neighbours in steps of only 1/256 */
    VXG_TEXTURE_LAYERED = 1 << 1,   /* the last axis counts layers */
    VXG_TEXTURE_NORMALIZED = 1 << 2 /* coordinates run from 0 to 1; mirror and periodic need it */
};

/* In gpu_generate_data: a cudaTextureObject_t over a copy of the view, whose first voxel is centred
 * at 0.5. The view has up to 3 axes, and 1, 2 or 4 components of up to 32 bits. An input is copied
 * only when it has changed, and any other view at each call. Samplers need no copy, and are exact.
 */
VXG_API uint64_t vxg_job_texture(vxg_job *job, const vxg_view *view, vxg_border border,
                                 unsigned flags);

/* Runs tasks 0 to count - 1 on the CPU threads, reporting progress and heeding cancellation. Each
 * thread has `scratch_size` bytes of its own. Tasks may use views, but not the job. */
typedef void vxg_task(void *data, int64_t task, void *scratch);
VXG_API vxg_status vxg_job_parallel(vxg_job *job, int64_t count, size_t scratch_size,
                                    vxg_task *task, void *data);
/* The one call on the job that a task may make. A long task should return when it is true. */
VXG_API bool vxg_job_is_cancelled(const vxg_job *job);
/* How many threads share those tasks. It may decide how work is cut up, but never a result. */
VXG_API int vxg_job_threads(const vxg_job *job);
/* For long loops. Returns VXG_ERROR_CANCELLED when the hook should stop. */
VXG_API vxg_status vxg_job_progress(vxg_job *job, double fraction);
/* For work in several passes: the two above then report on this part of it, between 0 and 1. */
VXG_API vxg_status vxg_job_stage(vxg_job *job, double from, double to);

/* ---- Filters made of filters ---- */

/* The inner pipeline. In generate_pipeline it is empty, and the engine plans its filters together
 * with the outer ones. For data hooks it lasts from run to run, and they update it. They build it
 * whenever it is empty; or generate_output_information does, which always gets an empty one, and
 * can have its faults found before any work with vxg_output_info. */
VXG_API vxg_pipeline *vxg_job_pipeline(vxg_job *job);
/* A source in the inner pipeline that stands for an input. Each run of a data hook asks anew. */
VXG_API vxg_filter *vxg_job_source(vxg_job *job, int input);
/* Adds a filter that need not be registered, such as a step that only this filter uses. */
VXG_API vxg_filter *vxg_add_type(vxg_pipeline *pipeline, const vxg_filter_type *type,
                                 vxg_filter *input);
/* Gives an inner filter's parameter the value of one of this filter's, unless that is unset. */
VXG_API vxg_status vxg_job_forward(vxg_job *job, const char *parameter, vxg_filter *inner,
                                   const char *inner_parameter);
/* Makes an output of an inner filter this filter's own output, without a copy. */
VXG_API vxg_status vxg_graft(vxg_job *job, int output, vxg_filter *inner, int inner_output);

/* In data hooks: an input's requested region as an image, and an image's voxels as an output.
 * Neither copies or transfers. The image must have the type and sample count of the piece. */
VXG_API vxg_image *vxg_job_input_image(vxg_job *job, int input);
VXG_API vxg_status vxg_graft_image(vxg_job *job, int output, vxg_image *image);
/* A read-only view of any image, such as an inner result. It lasts until the next call, so a loop
 * holds no more than two. */
VXG_API const vxg_view *vxg_job_view(vxg_job *job, vxg_image *image, vxg_type type);
/* A view to read and write, of an image of the caller's that no other filter of the update uses.
 * Other copies become stale, as after vxg_image_edit. */
VXG_API const vxg_view *vxg_job_edit(vxg_job *job, vxg_image *image);

#endif
