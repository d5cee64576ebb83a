/* OME-TIFF's description: XML that lists images, and says in which directories their planes are. */
#include "io/tiff_stack.h"

#include "core/error.h"
#include "core/number.h"
#include "core/region.h"
#include "io/input.h"
#include "io/json.h"
#include "io/words.h"

#include <inttypes.h>
#include <stdlib.h>
#include <string.h>

static bool is_ome(const char *description)
{
    const char *start = after_prefix(description, "\xef\xbb\xbf");
    return *skip_blanks(start ? start : description) == '<' &&
           (strstr(description, "<OME") || strstr(description, ":OME "));
}

#if HAVE_EXPAT
#include <expat.h>

enum { LONGEST_NAME = 256, MOST_LISTED = 20, DEEPEST = 64 };

/* A TiffData element: consecutive planes in consecutive directories. */
typedef struct plane_run {
    int image;
    int64_t directory, count; /* -1 if they are left out */
    int64_t first[STACK_AXES];
    bool is_elsewhere;
    size_t file_name, uuid; /* where they start in the reader's `names` */
} plane_run;

typedef struct ome_image {
    char name[LONGEST_NAME], order[8];
    int64_t page_size[2], size[STACK_AXES];
    int64_t samples; /* of a channel, which SizeC counts too; 0 if it is left out */
    double spacing[VXG_AXES];
    bool is_here; /* some of its planes */
} ome_image;

typedef struct ome_reader {
    const tiff_contents *file;
    XML_Parser parser;
    vxg_status status;
    int depth;
    bool is_in_image, is_in_run, is_in_uuid;
    char own_uuid[LONGEST_NAME], metadata_file[LONGEST_NAME];
    text names;      /* strings in a row, of which the first is empty */
    json_t *numbers; /* of the other files that have been added, by their names */
    LIST(ome_image) images;
    LIST(plane_run) runs;
} ome_reader;

/* ---- Parsing ---- */

static const char *attribute(const char **attributes, const char *name)
{
    for (; *attributes; attributes += 2)
        if (strcmp(*attributes, name) == 0)
            return attributes[1];
    return "";
}

static vxg_status take_integer(const char **attributes, const char *name, int64_t least,
                               int64_t *value)
{
    const char *word = attribute(attributes, name);
    if (!*word)
        return VXG_OK;
    TRY(parse_integers(name, word, 1, value));
    return *value >= least && *value <= INT32_MAX
               ? VXG_OK
               : vxg_fail(VXG_ERROR_IO, "%s=\"%.40s\" is out of range", name, word);
}

/* A step of 0 stands for none. A unit that is no length, such as "pixel", counts as 1. */
static vxg_status take_step(const char **attributes, const char *name, const char *unit_name,
                            bool is_time, double *step)
{
    const char *word = attribute(attributes, name), *unit = attribute(attributes, unit_name);
    if (*word)
        TRY(parse_reals(name, word, 1, step));
    double size = is_time ? seconds_in(unit) : millimetres_in(*unit ? unit : "um");
    *step *= size > 0 ? size : 1;
    return VXG_OK;
}

static vxg_status take_pixels(const char **attributes, ome_image *image)
{
    snprintf(image->order, sizeof image->order, "%s", attribute(attributes, "DimensionOrder"));
    TRY(take_integer(attributes, "SizeX", 1, &image->page_size[0]));
    TRY(take_integer(attributes, "SizeY", 1, &image->page_size[1]));
    TRY(take_integer(attributes, "SizeC", 1, &image->size[CHANNELS]));
    TRY(take_integer(attributes, "SizeZ", 1, &image->size[SLICES]));
    TRY(take_integer(attributes, "SizeT", 1, &image->size[FRAMES]));
    TRY(take_step(attributes, "PhysicalSizeX", "PhysicalSizeXUnit", false, &image->spacing[0]));
    TRY(take_step(attributes, "PhysicalSizeY", "PhysicalSizeYUnit", false, &image->spacing[1]));
    TRY(take_step(attributes, "PhysicalSizeZ", "PhysicalSizeZUnit", false, &image->spacing[2]));
    return take_step(attributes, "TimeIncrement", "TimeIncrementUnit", true, &image->spacing[3]);
}

static vxg_status add_run(ome_reader *self, const char **attributes)
{
    plane_run run = {self->images.count - 1, .directory = -1, .count = -1};
    TRY(take_integer(attributes, "IFD", 0, &run.directory));
    TRY(take_integer(attributes, "NumPlanes", 0, &run.count));
    TRY(take_integer(attributes, "PlaneCount", 0, &run.count));
    TRY(take_integer(attributes, "FirstC", 0, &run.first[CHANNELS]));
    TRY(take_integer(attributes, "FirstZ", 0, &run.first[SLICES]));
    TRY(take_integer(attributes, "FirstT", 0, &run.first[FRAMES]));
    TRY(LIST_ADD(self->runs, run));
    self->is_in_run = true;
    return VXG_OK;
}

static vxg_status take_image_part(ome_reader *self, const char *name, const char **attributes)
{
    ome_image *image = &self->images.items[self->images.count - 1];
    if (self->depth == 3 && strcmp(name, "Pixels") == 0)
        return take_pixels(attributes, image);
    if (strcmp(name, "Channel") == 0 || strcmp(name, "LogicalChannel") == 0)
        return take_integer(attributes, "SamplesPerPixel", 1, &image->samples);
    if (self->depth == 4 && strcmp(name, "TiffData") == 0)
        return add_run(self, attributes);
    if (self->depth == 5 && self->is_in_run && strcmp(name, "UUID") == 0) {
        const char *file = path_name(attribute(attributes, "FileName"));
        plane_run *run = &self->runs.items[self->runs.count - 1];
        run->is_elsewhere = *file && strcmp(file, path_name(self->file->path)) != 0;
        text_add_bytes(&self->names, "", 1);
        run->file_name = self->names.length;
        text_add_bytes(&self->names, file, strlen(file) + 1);
        run->uuid = self->names.length;
        self->is_in_uuid = true;
        return text_status(&self->names);
    }
    return VXG_OK;
}

static vxg_status take_element(ome_reader *self, const char *name, const char **attributes)
{
    if (self->depth > DEEPEST)
        return vxg_fail(VXG_ERROR_IO, "the limit is %d elements within each other", DEEPEST);
    if (self->depth == 1 && !*self->metadata_file)
        snprintf(self->own_uuid, LONGEST_NAME, "%s", attribute(attributes, "UUID"));
    if (self->depth == 2 && strcmp(name, "BinaryOnly") == 0)
        snprintf(self->metadata_file, LONGEST_NAME, "%s",
                 path_name(attribute(attributes, "MetadataFile")));
    if (self->depth == 2 && strcmp(name, "Image") == 0) {
        ome_image image = {.size = {1, 1, 1}};
        snprintf(image.name, LONGEST_NAME, "%s", attribute(attributes, "Name"));
        TRY(LIST_ADD(self->images, image));
        self->is_in_image = true;
    }
    return self->is_in_image ? take_image_part(self, name, attributes) : VXG_OK;
}

static void stop(ome_reader *self, vxg_status status)
{
    if ((self->status = status) != VXG_OK)
        XML_StopParser(self->parser, XML_FALSE);
}

static void on_start(void *data, const char *name, const char **attributes)
{
    ome_reader *self = data;
    const char *colon = strrchr(name, ':');
    self->depth++;
    if (self->status == VXG_OK)
        stop(self, take_element(self, colon ? colon + 1 : name, attributes));
}

static void on_text(void *data, const char *characters, int length)
{
    ome_reader *self = data;
    for (int i = 0; self->is_in_uuid && i < length; i++)
        if (!is_blank(characters[i]))
            text_add_bytes(&self->names, characters + i, 1);
}

/* UUIDs count before names, since files get renamed. */
static void on_end(void *data, const char *name)
{
    (void)name;
    ome_reader *self = data;
    plane_run *run =
        self->is_in_uuid && !self->status ? &self->runs.items[self->runs.count - 1] : NULL;
    if (run && *self->own_uuid && self->names.length > run->uuid)
        run->is_elsewhere = !same_word(text_string(&self->names) + run->uuid, self->own_uuid);
    self->depth--;
    self->is_in_uuid = false;
    self->is_in_run &= self->depth >= 4;
    self->is_in_image &= self->depth >= 2;
}

static void on_doctype(void *data, const char *name, const char *system, const char *public,
                       int has_subset)
{
    (void)name, (void)system, (void)public;
    if (has_subset)
        stop(data, vxg_fail(VXG_ERROR_IO, "declarations in the DOCTYPE are not read"));
}

static vxg_status parse_as(ome_reader *self, const char *xml, const char *encoding)
{
    size_t length = strlen(xml);
    if (length > LONGEST_HEADER * (size_t)16)
        return vxg_fail(VXG_ERROR_IO, "the limit is %d MiB", LONGEST_HEADER >> 16);
    if (!(self->parser = XML_ParserCreate(encoding)))
        return error_no_memory();
    self->status = VXG_OK;
    self->depth = self->images.count = self->runs.count = 0;
    self->is_in_image = self->is_in_run = self->is_in_uuid = false;
    XML_SetUserData(self->parser, self);
    XML_SetElementHandler(self->parser, on_start, on_end);
    XML_SetCharacterDataHandler(self->parser, on_text);
    XML_SetStartDoctypeDeclHandler(self->parser, on_doctype);
    if (XML_Parse(self->parser, xml, (int)length, true) != XML_STATUS_OK && !self->status) {
        enum XML_Error error = XML_GetErrorCode(self->parser);
        self->status =
            error == XML_ERROR_NO_MEMORY
                ? error_no_memory()
                : vxg_fail(VXG_ERROR_IO, "it is truncated or damaged: %s", XML_ErrorString(error));
    }
    XML_ParserFree(self->parser);
    return self->status == VXG_OK ? text_status(&self->names) : self->status;
}

/* Some programs write the sign for micro in Latin-1, whatever they declare. */
static vxg_status parse(ome_reader *self, const char *xml)
{
    xml = skip_blanks(xml);
    vxg_status status = parse_as(self, xml, NULL);
    return status == VXG_ERROR_IO ? parse_as(self, xml, "ISO-8859-1") : status;
}

/* That is XML itself, or another TIFF of the same set. */
static vxg_status parse_metadata_file(ome_reader *self, const char *path)
{
    text xml = {0};
    tiff_files other = {0};
    vxg_status status = ends_with(path, ".ome") || ends_with(path, ".xml")
                            ? input_whole_header(path, &xml)
                            : tiff_files_add(&other, path, &xml);
    if (status == VXG_OK)
        status = parse(self, text_string(&xml));
    tiff_files_free(&other);
    text_free(&xml);
    return status == VXG_OK ? VXG_OK : blame_file(path);
}

/* ---- The other files of a set ---- */

static char *path_of(const ome_reader *self, const plane_run *run)
{
    const char *own = self->file->path;
    return path_printf("%.*s%s", (int)(path_name(own) - own), own,
                       text_string(&self->names) + run->file_name);
}

/* A file that has been taken out of its set is read by itself. */
static vxg_status find_any_other(const ome_reader *self, int image, bool *is_found)
{
    for (int i = 0; i < self->runs.count && !*is_found && !self->file->stands_alone; i++) {
        const plane_run *run = &self->runs.items[i];
        if (run->image != image || !run->is_elsewhere)
            continue;
        char *path = path_of(self, run);
        if (!path)
            return VXG_ERROR_MEMORY;
        *is_found = path_is_regular(path);
        free(path);
    }
    return VXG_OK;
}

static vxg_status add_other(const ome_reader *self, const plane_run *run)
{
    text description = {0};
    char *path = path_of(self, run);
    vxg_status status =
        path ? tiff_files_add(self->file->files, path, &description) : VXG_ERROR_MEMORY;
    const char *said = text_string(&description);
    if (status == VXG_OK && strstr(said, "urn:uuid:") &&
        !strstr(said, text_string(&self->names) + run->uuid))
        status = vxg_fail(VXG_ERROR_IO, "'%s' belongs to another set of files", path);
    text_free(&description);
    free(path);
    return status;
}

static vxg_status find_file(ome_reader *self, const plane_run *run, int *file)
{
    const char *name = text_string(&self->names) + run->file_name;
    *file = run->is_elsewhere ? (int)json_integer_value(json_object_get(self->numbers, name)) : 0;
    if (*file || !run->is_elsewhere)
        return VXG_OK;
    *file = self->file->files->files.count;
    TRY(add_other(self, run));
    self->numbers = self->numbers ? self->numbers : json_object();
    return json_object_set_new_nocheck(self->numbers, name, json_integer(*file)) == 0
               ? VXG_OK
               : error_no_memory();
}

/* ---- Finding the planes ---- */

static vxg_status list_images(const ome_reader *self, const char *cause)
{
    text list = {0};
    for (int i = 0, listed = 0; i < self->images.count && listed <= MOST_LISTED; i++) {
        const ome_image *image = &self->images.items[i];
        if (image->is_here && listed++ == MOST_LISTED)
            text_add(&list, "\n  ...");
        else if (image->is_here)
            text_printf(&list, "\n  %d: \"%.40s\", %" PRId64 " x %" PRId64 " x %" PRId64, i + 1,
                        image->name, image->page_size[0], image->page_size[1], image->size[SLICES]);
    }
    vxg_fail(VXG_ERROR_ARGUMENT, "%s; pick one with series=, by its number or name:%s", cause,
             text_string(&list));
    text_free(&list);
    return VXG_ERROR_ARGUMENT;
}

static vxg_status pick_image(ome_reader *self, int *picked)
{
    const char *series = self->file->series;
    for (int i = 0; i < self->runs.count; i++)
        self->images.items[self->runs.items[i].image].is_here |= !self->runs.items[i].is_elsewhere;
    int here = 0, matches = 0;
    for (int i = 0; i < self->images.count; i++) {
        const ome_image *image = &self->images.items[i];
        here += image->is_here;
        if (image->is_here && (!series || strcmp(series, image->name) == 0 ||
                               strcmp(series, number_format(i + 1).text) == 0)) {
            *picked = i;
            matches++;
        }
    }
    if (here == 0)
        return vxg_fail(VXG_ERROR_IO, "it puts all planes in files of other names");
    return matches == 1 ? VXG_OK
                        : list_images(self, matches ? "it has several images"
                                                    : "it has no such image in this file");
}

typedef struct placed_plane {
    int64_t at[STACK_AXES];
    int directory;
} placed_plane;

typedef LIST(placed_plane) plane_list;

static vxg_status place_run(const plane_run *run, const tiff_stack *whole, const tiff_files *files,
                            int index, plane_list *planes)
{
    const tiff_file *file = &files->files.items[index];
    int64_t directories = file->directories;
    int64_t first = 0, start = max_i64(run->directory, 0), all = (int64_t)stack_planes(whole);
    for (int axis = 0; axis < STACK_AXES; axis++) {
        if (run->first[axis] >= whole->size[axis])
            return vxg_fail(VXG_ERROR_IO, "a TiffData element starts outside its image");
        first += run->first[axis] * whole->step[axis];
    }
    int64_t count = run->count >= 0 ? run->count : run->directory >= 0 ? 1 : directories;
    count = min_i64(count, all - first);
    if (start + count > directories)
        return vxg_fail(VXG_ERROR_IO, "'%s' is truncated: it has %" PRId64 " pages of %" PRId64,
                        file->path, directories, start + count);
    if (planes->count + count > 2 * (int64_t)files->directories.count)
        return vxg_fail(VXG_ERROR_IO, "it has many more planes than there are pages");
    for (int64_t i = 0; i < count; i++) {
        placed_plane plane = {.directory = file->first_directory + (int)(start + i)};
        for (int axis = 0; axis < STACK_AXES; axis++)
            plane.at[axis] = (first + i) / whole->step[axis] % whole->size[axis];
        TRY(LIST_ADD(*planes, plane));
    }
    return VXG_OK;
}

/* For one file's part of an image. */
static void shrink_to_planes(const plane_list *planes, tiff_stack *stack, int64_t low[STACK_AXES])
{
    for (int axis = 0; axis < STACK_AXES; axis++) {
        int64_t high = low[axis] = planes->items[0].at[axis];
        for (int i = 1; i < planes->count; i++) {
            low[axis] = min_i64(low[axis], planes->items[i].at[axis]);
            high = max_i64(high, planes->items[i].at[axis]);
        }
        stack->size[axis] = high - low[axis] + 1;
    }
}

static vxg_status order_planes(const plane_list *planes, bool is_part, tiff_stack *stack)
{
    int64_t low[STACK_AXES] = {0};
    if (is_part && planes->count > 0)
        shrink_to_planes(planes, stack, low);
    int count = (int)stack_planes(stack), filled = 0;
    if (count <= planes->count && !(stack->directories = malloc((size_t)count * sizeof(int))))
        return error_no_memory();
    if (stack->directories)
        memset(stack->directories, -1, (size_t)count * sizeof(int));
    for (int i = 0; stack->directories && i < planes->count; i++) {
        int64_t place = 0;
        for (int axis = STACK_AXES - 1; axis >= 0; axis--)
            place = place * stack->size[axis] + planes->items[i].at[axis] - low[axis];
        filled += stack->directories[place] < 0;
        stack->directories[place] = planes->items[i].directory;
    }
    return filled == count ? VXG_OK
                           : vxg_fail(VXG_ERROR_IO,
                                      "the file is truncated or incomplete: it has %d of %d planes",
                                      stack->directories ? filled : planes->count, count);
}

static vxg_status describe_image(ome_reader *self, int picked, tiff_stack *stack)
{
    const ome_image *image = &self->images.items[picked];
    int64_t samples = image->samples ? image->samples : self->file->page.components;
    memcpy(stack->page_size, image->page_size, sizeof stack->page_size);
    memcpy(stack->size, image->size, sizeof stack->size);
    if (stack->size[CHANNELS] % samples == 0)
        stack->size[CHANNELS] /= samples;
    for (int axis = 0; axis < VXG_AXES; axis++)
        if (image->spacing[axis] > 0)
            stack->spacing[axis] = image->spacing[axis];
    if (stack_planes(stack) > INT32_MAX)
        return vxg_fail(VXG_ERROR_IO, "the limit is %d planes", INT32_MAX);
    if (!after_prefix(image->order, "XY") || !stack_set_order(stack, image->order + 2))
        return vxg_fail(VXG_ERROR_IO, "DimensionOrder=\"%s\" is no order", image->order);
    plane_list planes = {0};
    bool has_others = false, is_part = false;
    vxg_status status = find_any_other(self, picked, &has_others);
    for (int i = 0; status == VXG_OK && i < self->runs.count; i++) {
        const plane_run *run = &self->runs.items[i];
        bool is_skipped = run->is_elsewhere && !has_others;
        int file = 0;
        is_part |= run->image == picked && is_skipped;
        if (run->image == picked && !is_skipped && (status = find_file(self, run, &file)) == VXG_OK)
            status = place_run(run, stack, self->file->files, file, &planes);
    }
    if (status == VXG_OK)
        status = order_planes(&planes, is_part, stack);
    free(planes.items);
    return status;
}

static vxg_status describe(ome_reader *self, tiff_stack *stack)
{
    TRY(parse(self, self->file->description));
    if (*self->metadata_file) {
        char *path = path_beside(self->file->path, self->metadata_file);
        vxg_status status = path ? parse_metadata_file(self, path) : vxg_last_status();
        free(path);
        TRY(status);
    }
    if (self->images.count == 0)
        return VXG_OK;
    if (self->runs.count == 0) /* the pages are the first image's, in order */
        TRY(LIST_ADD(self->runs, (plane_run){.directory = -1, .count = -1}));
    int picked = 0;
    TRY(pick_image(self, &picked));
    return describe_image(self, picked, stack);
}

vxg_status ome_describe(const tiff_contents *file, tiff_stack *stack)
{
    if (!is_ome(file->description))
        return VXG_OK;
    ome_reader self = {.file = file};
    vxg_status status = describe(&self, stack);
    text_free(&self.names);
    json_decref(self.numbers);
    free(self.images.items);
    free(self.runs.items);
    return status == VXG_OK ? VXG_OK : error_prefix("the OME-XML");
}

#else

vxg_status ome_describe(const tiff_contents *file, tiff_stack *stack)
{
    (void)stack;
    return is_ome(file->description)
               ? vxg_fail(VXG_ERROR_UNSUPPORTED, "this build lacks OME-TIFF files: install the "
                                                 "package libexpat1-dev and build again")
               : VXG_OK;
}

#endif
