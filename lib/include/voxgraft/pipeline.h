/* Composing and updating pipelines. A pipeline belongs to one thread at a time.
 *
 * An error in building is returned at once and also remembered, so that checking the update alone
 * is enough. A failure at run time is not remembered: mend its cause and update again. */
#ifndef VOXGRAFT_PIPELINE_H
#define VOXGRAFT_PIPELINE_H

#include <voxgraft/file.h>
#include <voxgraft/image.h>
#include <voxgraft/object.h>
#include <voxgraft/registry.h>

typedef struct vxg_pipeline vxg_pipeline;
typedef struct vxg_filter vxg_filter;

VXG_API vxg_pipeline *vxg_pipeline_new(vxg_context *context);
/* Frees its filters too. */
VXG_API void vxg_pipeline_free(vxg_pipeline *pipeline);
/* For a pipeline that is set aside between calls. It lets go of its results and of its sources'
 * images, and other pipelines may take its idle memory. Its parameters and plans stay. */
VXG_API vxg_status vxg_pipeline_release(vxg_pipeline *pipeline);
/* Forgets a remembered error. The call that made it had no effect. */
VXG_API void vxg_pipeline_clear_error(vxg_pipeline *pipeline);

/* ---- Building ---- */

/* Adds a filter. Output 0 of `input`, unless that is NULL, feeds its input 0. */
VXG_API vxg_filter *vxg_add(vxg_pipeline *pipeline, const char *type_name, vxg_filter *input);
/* Adds a source that retains `image`. It may be NULL until vxg_set_image gives one. */
VXG_API vxg_filter *vxg_add_image(vxg_pipeline *pipeline, vxg_image *image);
/* Swaps such a source's image. With the same type and grid, nothing is planned or allocated anew.
 */
VXG_API vxg_status vxg_set_image(vxg_filter *source, vxg_image *image);
/* Feeds input number `input` of `filter` from output number `output` of `from`. */
VXG_API vxg_status vxg_connect(vxg_filter *filter, int input, vxg_filter *from, int output);
/* Frees a filter that nothing reads, such as one whose parameters were refused. */
VXG_API vxg_status vxg_remove(vxg_filter *filter);

/* Adds the filters of a text such as "read ct.mha ! cast f32 ! write out.mha", or of its words. */
VXG_API vxg_status vxg_parse(vxg_pipeline *pipeline, const char *text);
VXG_API vxg_status vxg_parse_words(vxg_pipeline *pipeline, int count, const char *const *words);
/* The same, but `setter` is called in place of vxg_set_text for each parameter's value. It can so
 * fill in placeholders with text that is never parsed. */
typedef vxg_status vxg_setter(void *user, vxg_filter *filter, const char *parameter,
                              const char *text);
VXG_API vxg_status vxg_parse_with(vxg_pipeline *pipeline, const char *text, vxg_setter *setter,
                                  void *user);
VXG_API vxg_status vxg_parse_words_with(vxg_pipeline *pipeline, int count, const char *const *words,
                                        vxg_setter *setter, void *user);

/* A name is unique in its pipeline, and appears in messages. */
VXG_API vxg_status vxg_set_name(vxg_filter *filter, const char *name);
VXG_API vxg_filter *vxg_find(const vxg_pipeline *pipeline, const char *name);
/* The filters in the order they were added; NULL past the last. */
VXG_API vxg_filter *vxg_filter_at(const vxg_pipeline *pipeline, int index);
VXG_API const vxg_filter_type *vxg_filter_type_of(const vxg_filter *filter);
/* Whether nothing reads the filter's outputs, or follows its results. */
VXG_API bool vxg_is_sink(const vxg_filter *filter);

/* ---- Parameters. Setting the value that one already has changes nothing. ---- */

/* Sets a parameter of any kind from its spelling on the command line. */
VXG_API vxg_status vxg_set_text(vxg_filter *filter, const char *parameter, const char *text);
VXG_API vxg_status vxg_set_real(vxg_filter *filter, const char *parameter, double value);
/* Also for booleans and pixel types. */
VXG_API vxg_status vxg_set_integer(vxg_filter *filter, const char *parameter, int64_t value);
VXG_API vxg_status vxg_set_reals(vxg_filter *filter, const char *parameter, int count,
                                 const double *values);
VXG_API vxg_status vxg_set_integers(vxg_filter *filter, const char *parameter, int count,
                                    const int64_t *values);
VXG_API vxg_status vxg_set_object(vxg_filter *filter, const char *parameter, vxg_object *object);
/* Makes the parameter follow a result of another filter, until it is set again: a number follows a
 * measurement, a list a table's column, and an object one of its type. All but objects can follow
 * text. `measurement` names the result, and NULL stands for the only object that fits. */
VXG_API vxg_status vxg_set_measured(vxg_filter *filter, const char *parameter, vxg_filter *from,
                                    const char *measurement);
/* Makes the filter, and all that depends on it, run again at the next update. */
VXG_API vxg_status vxg_modified(vxg_filter *filter);

/* ---- Updating. Only what has changed runs, and what must be recomputed for that. ---- */

VXG_API vxg_status vxg_update(vxg_filter *filter);
/* Computes only `size` voxels from `index` on; both have a value for each axis of the output.
 * The result is an image of that size, with its origin at `index`. */
VXG_API vxg_status vxg_update_region(vxg_filter *filter, const int64_t *index, const int64_t *size);
/* One update for `count` filters, which shares their common work. With 0, for all sinks. */
VXG_API vxg_status vxg_update_all(vxg_pipeline *pipeline, int count, vxg_filter *const *filters);

/* vxg_update_all in two halves. vxg_start does the host's share of the work and queues the
 * device's. Leave wrapped and bound memory alone until vxg_wait, which returns the outcome. */
VXG_API vxg_status vxg_start(vxg_pipeline *pipeline, int count, vxg_filter *const *filters);
VXG_API vxg_status vxg_wait(vxg_pipeline *pipeline);

/* vxg_update, as if it were a launch in `stream`, a cudaStream_t: it follows the work that is
 * queued there, and later work there follows it. It waits only for what the host needs, such as a
 * measurement. The library's functions wait for an unfinished result when they need it. */
VXG_API vxg_status vxg_submit(vxg_filter *filter, void *stream);

/* Ends the running update early, with VXG_ERROR_CANCELLED. Safe in any thread or signal handler. */
VXG_API void vxg_cancel(vxg_pipeline *pipeline);
/* Called in the updating thread, with a fraction that rises to 1. */
typedef void vxg_progress(void *user, double fraction);
VXG_API vxg_status vxg_set_progress(vxg_pipeline *pipeline, vxg_progress *progress, void *user);
/* Has an iterative filter tell the measurements of each iteration, counting from 0. The calls come
 * in order, from the updating thread, and from a device in bunches. NULL ends that. */
typedef void vxg_watcher(void *user, int64_t iteration, int count, const char *const *names,
                         const double *values);
VXG_API vxg_status vxg_set_watcher(vxg_filter *filter, vxg_watcher *watcher, void *user);
/* Runs on the caller's cudaStream_t in place of the pipeline's own stream. */
VXG_API vxg_status vxg_set_stream(vxg_pipeline *pipeline, void *stream);
/* Makes each update that succeeds add its files to `transaction`, for the caller to commit. The
 * pipeline only borrows it, during updates. With NULL, updates commit their files themselves. */
VXG_API vxg_status vxg_set_transaction(vxg_pipeline *pipeline, vxg_transaction *transaction);

/* ---- Results ---- */

/* The type and grid that an output will have. Reads headers, but computes nothing unless a
 * parameter follows a measurement. Borrowed until the next update. */
VXG_API const vxg_info *vxg_output_info(vxg_filter *filter, int output);
/* Likewise its metadata. An image that is bound to the output keeps its own. */
VXG_API vxg_status vxg_output_metadata(vxg_filter *filter, int output,
                                       const vxg_metadata **metadata);
/* The output of a filter that was updated or is kept. Borrowed until the next update;
 * vxg_image_ref retains it, and a retained image never changes. */
VXG_API vxg_image *vxg_output(vxg_filter *filter, int output);
/* Keeps the outputs of a filter in mid-pipeline, whose buffers would be reused otherwise. */
VXG_API vxg_status vxg_keep(vxg_filter *filter, bool keep);
/* Makes updates put an output into `image`, which must have its type and size. NULL unbinds. */
VXG_API vxg_status vxg_bind_output(vxg_filter *filter, int output, vxg_image *image);
VXG_API vxg_status vxg_measurement(vxg_filter *filter, const char *name, double *value);
/* An object that the filter gives; with a null name, its only one. Borrowed until the next update;
 * vxg_object_ref retains it. */
VXG_API vxg_object *vxg_output_object(vxg_filter *filter, const char *name);

/* A column of the table that a filter with VXG_MAKES_TABLE makes. Borrowed until the next update.
 */
typedef struct vxg_column {
    const char *name;
    vxg_type type;
    int64_t rows;
    const void *values; /* on the host */
} vxg_column;

/* Fails if the column has another type than `type`, unless that is VXG_ANY_TYPE. */
VXG_API const vxg_column *vxg_column_find(vxg_filter *filter, const char *name, vxg_type type);
/* All the columns, and then a zeroed entry. */
VXG_API const vxg_column *vxg_columns(vxg_filter *filter);

/* ---- What the last update did ---- */

/* Where the filter last ran: "cpu", "cuda" or "sim". NULL if it has not. */
VXG_API const char *vxg_filter_device(const vxg_filter *filter);
VXG_API int64_t vxg_pipeline_count(const vxg_pipeline *pipeline, vxg_counter counter);
/* A line for each step: placement, fused filters, buffers, transfers. Borrowed until the next. */
VXG_API const char *vxg_explain(vxg_pipeline *pipeline);

#endif
