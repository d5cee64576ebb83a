/* Writes an image as a new DICOM series or segmentation. The headers depend on all the voxels and
 * share their UIDs, so the voxels wait in a scratch file, and one process makes the files. */
#include "core/error.h"
#include "core/info.h"
#include "io/dicom/dicom.h"
#include "io/dicom/encoding.h"
#include "io/dicom/loader.h"
#include "io/pattern.h"
#include "io/writer.h"

#include <math.h>
#include <stdlib.h>
#include <string.h>

typedef struct dicom_writer {
    write_request request; /* with its own copy of the description */
    char *description;
    vxg_file *reference;
    output *voxels;
    bool is_guest;

    /* Numbered files, as if all volumes were one; or else a single file. */
    write_request flattened;
    void *numbered;
    output *file;
} dicom_writer;

static bool is_numbered(const write_request *request)
{
    return request->info.dimension > 2 && is_pattern(request->path);
}

static write_request flatten(const write_request *request)
{
    write_request flat = *request;
    flat.info.dimension = 3;
    flat.info.size[2] *= flat.info.size[3];
    flat.info.size[3] = 1;
    return flat;
}

/* ---- Checking ---- */

static vxg_status check_grid(const vxg_info *info)
{
    if (info->size[0] > UINT16_MAX || info->size[1] > UINT16_MAX)
        return vxg_fail(VXG_ERROR_MISMATCH, "DICOM holds up to %d pixels a side, not %s",
                        UINT16_MAX, info_format(info).text);
    double shear = 0, lengths[2] = {0}, turn = fabs(info->direction[3][3] - 1);
    for (int row = 0; row < 3; row++) {
        shear += info->direction[row][0] * info->direction[row][1];
        for (int axis = 0; axis < 2; axis++)
            lengths[axis] += pow(info->direction[row][axis], 2);
        turn += fabs(info->direction[row][3]) + fabs(info->direction[3][row]);
    }
    if (fabs(shear) > 1e-3 || fabs(lengths[0] - 1) > 1e-4 || fabs(lengths[1] - 1) > 1e-4 ||
        turn > 1e-6)
        return vxg_fail(VXG_ERROR_MISMATCH,
                        "DICOM cannot hold sheared slices, or a fourth axis that is turned");
    return VXG_OK;
}

static vxg_status check_segmentation(const write_request *request)
{
    const vxg_info *info = &request->info;
    if ((unsigned)request->options.segmentation > VXG_SEGMENTATION_LABEL_MAP)
        return vxg_fail(VXG_ERROR_ARGUMENT, "%d is no kind of segmentation",
                        (int)request->options.segmentation);
    if (is_numbered(request))
        return vxg_fail(VXG_ERROR_ARGUMENT, "a segmentation is one file, so its name has no %%d");
    if (!vxg_type_is_integer(info->type) || info->size[3] > 1)
        return vxg_fail(VXG_ERROR_MISMATCH, "a segmentation holds one volume of integers, not %s",
                        info_format(info).text);
    if (info->components > 1 && request->options.segmentation == VXG_SEGMENTATION_LABEL_MAP)
        return vxg_fail(VXG_ERROR_MISMATCH,
                        "a label map has one component: use segmentation=binary");
    return VXG_OK;
}

static vxg_status check_pictures(const write_request *request)
{
    const vxg_info *info = &request->info;
    if (info->components > 1 && (info->components != 3 || info->type != VXG_U8))
        return vxg_fail(VXG_ERROR_MISMATCH, "DICOM holds one component, or three of u8, not %s",
                        info_format(info).text);
    if (!vxg_type_is_integer(info->type) && !request->options.quantize)
        return vxg_fail(VXG_ERROR_MISMATCH,
                        "DICOM holds integers of 16 bits, not %s: quantize=true rounds the values "
                        "to those, with a slope and an intercept",
                        vxg_type_name(info->type));
    if (!is_numbered(request) && info->size[2] * info->size[3] > 1)
        return vxg_fail(VXG_ERROR_MISMATCH,
                        "a DICOM series has a file for each slice of %s: put %%03d in the name, or "
                        "give segmentation= for labels",
                        info_format(info).text);
    return VXG_OK;
}

static vxg_status check_description(const char *description)
{
    enum { LONGEST = 64 };
    int characters = 0;
    for (const char *at = description; at && *at; at++) {
        characters += (*at & 0xc0) != 0x80;
        if (characters > LONGEST || *at == '\\' || (unsigned char)*at < ' ')
            return vxg_fail(VXG_ERROR_ARGUMENT,
                            "a description is one line of up to %d characters, without backslashes",
                            LONGEST);
    }
    return VXG_OK;
}

/* Sets *reference even if it fails. */
static vxg_status open_reference(const vxg_write_options *options, vxg_file **reference)
{
    if (!options->reference)
        return options->reference_series
                   ? vxg_fail(VXG_ERROR_ARGUMENT, "a reference_series needs a reference")
                   : VXG_OK;
    *reference = vxg_file_open_with(
        options->reference,
        &VXG_FILE_OPTIONS(.series = options->reference_series, .uneven = VXG_UNEVEN_STACKED));
    if (!*reference)
        return vxg_fail(vxg_last_status(),
                        "the reference, whose series reference_series= picks: %s",
                        vxg_last_error());
    if (!dicom_stack_of(*reference))
        return vxg_fail(VXG_ERROR_ARGUMENT, "the reference '%s' is no DICOM file or folder",
                        options->reference);
    vxg_file_suspend(*reference);
    return VXG_OK;
}

static vxg_status check(const write_request *request)
{
    if (request->compress)
        return vxg_fail(VXG_ERROR_ARGUMENT, "DICOM is written without compression");
    TRY(check_grid(&request->info));
    TRY(request->options.segmentation ? check_segmentation(request) : check_pictures(request));
    TRY(check_description(request->options.description));
    write_request flat = flatten(request);
    TRY(is_numbered(request) ? series_method.check(&flat) : output_check_regular(request->path));
    if (!dicom_load_module())
        return vxg_last_status();
    vxg_file *reference = NULL;
    vxg_status status = open_reference(&request->options, &reference);
    vxg_file_close(reference);
    return status;
}

/* ---- Gathering the voxels ---- */

static vxg_status start(void *state, const write_request *request, const char *shared)
{
    dicom_writer *self = state;
    self->request = *request;
    self->is_guest = shared;
    if (shared)
        return output_join(request->path, shared, &self->voxels);
    const char *description = request->options.description;
    if (description &&
        !(self->request.options.description = self->description = strdup(description)))
        return error_no_memory();
    TRY(open_reference(&request->options, &self->reference));
    TRY(output_open_scratch(request->path, &self->voxels));
    if (!is_numbered(request))
        return output_open(request->path, &self->file);
    self->flattened = flatten(&self->request);
    if (!(self->numbered = calloc(1, series_method.state_size)))
        return error_no_memory();
    return series_method.start(self->numbered, &self->flattened, NULL);
}

static vxg_status share(void *state, const char **temporary)
{
    dicom_writer *self = state;
    return output_share(self->voxels, (int64_t)vxg_info_bytes(&self->request.info), temporary);
}

static vxg_status write_slices(void *state, int64_t first, int64_t count, const void *voxels)
{
    dicom_writer *self = state;
    int64_t bytes = (int64_t)vxg_info_bytes(&self->request.info) / slice_count(&self->request.info);
    return output_write_at(self->voxels, first * bytes, voxels, (size_t)(count * bytes));
}

/* ---- Making the files ---- */

typedef struct header_sink {
    dicom_writer *writer;
    encoding *plan;
    vxg_status status;
    /* The file whose turn it is. */
    int64_t file;
    const char *header;
    size_t header_bytes;
    vxg_type stored;
} header_sink;

static vxg_status fill_file(output *to, const void *data)
{
    const header_sink *self = data;
    TRY(output_write(to, self->header, self->header_bytes));
    TRY(encoding_write_pixels(self->plan, self->file, self->stored, to));
    return output_finish(to);
}

static bool take_header(void *data, int64_t file, const char *bytes, size_t count, vxg_type stored)
{
    header_sink *self = data;
    *self = (header_sink){self->writer, self->plan, VXG_OK, file, bytes, count, stored};
    self->status = self->writer->numbered
                       ? series_fill_slice(self->writer->numbered, file, fill_file, self)
                       : fill_file(self->writer->file, self);
    return self->status == VXG_OK;
}

static vxg_status encode(dicom_writer *self, encoding *plan)
{
    TRY(encoding_make(plan));
    header_sink run = {.writer = self, .plan = plan};
    char message[DICOM_MESSAGE];
    if (dicom_load_module()->encode(&plan->shown, take_header, &run, message))
        return VXG_OK;
    return run.status ? run.status : vxg_fail(VXG_ERROR_IO, "%s", message);
}

static vxg_status finish(void *state)
{
    dicom_writer *self = state;
    if (self->is_guest)
        return output_finish(self->voxels);
    encoding plan = {&self->request, self->voxels,
                     .reference = self->reference ? dicom_stack_of(self->reference) : NULL};
    vxg_status status = encode(self, &plan);
    encoding_free(&plan);
    output_free(self->voxels);
    self->voxels = NULL;
    return status;
}

static vxg_status add_locks(void *state, folder_locks *locks)
{
    const dicom_writer *self = state;
    return self->numbered ? series_method.add_locks(self->numbered, locks) : VXG_OK;
}

static vxg_status place(void *state, placement *into)
{
    dicom_writer *self = state;
    return self->numbered ? series_method.place(self->numbered, into)
                          : commit_add_output(&into->files, self->request.path, self->file, NULL);
}

static void close_writer(void *state)
{
    dicom_writer *self = state;
    if (self->numbered)
        series_method.close(self->numbered);
    free(self->numbered);
    output_free(self->file);
    output_free(self->voxels);
    vxg_file_close(self->reference);
    free(self->description);
}

const write_method dicom_method = {
    .check = check,
    .state_size = sizeof(dicom_writer),
    .start = start,
    .share = share,
    .write = write_slices,
    .finish = finish,
    .add_locks = add_locks,
    .place = place,
    .close = close_writer,
};
