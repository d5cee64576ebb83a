/* Times every filter on the first line of its example, with the inputs that the battery finds.
 *
 *     every_filter [--device NAME] [--side N] [--type TYPE] [--keep FOLDER] [FILTER ...]
 *
 * A volume has N voxels along each axis, and a picture as many in all. `copies` compares the time
 * with that of copying the filter's inputs and outputs. --keep writes the inputs as in0.nrrd and
 * up, and adds the example's settings to the row, so that a peer can do the same work. --type
 * allows only that pixel type for input 0. */
#include "../../lib/check/example.h"
#include "../../lib/check/trial.h"
#include "runs.h"

#include <math.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <unistd.h>

enum { MOST_INPUTS = 8, MOST_MADE = 64 };

/* Large inputs are slow to make, and most filters share them. */
typedef struct made_input {
    int traits[6];
    vxg_image *image;
} made_input;

typedef struct bench {
    vxg_context *context, *host;
    int64_t side;
    const char *keep, *type;
    char folder[32];
    double copy_per_byte;
    made_input made[MOST_MADE];
    int made_count;
} bench;

static vxg_image *input_of(bench *self, const trial *tried, int input)
{
    made_input wanted = {{(int)tried->type, tried->dimension, tried->components, input,
                          input ? (int)tried->likenesses[input > 1] : TWIN,
                          (int)tried->size[tried->dimension - 1]},
                         NULL};
    for (int i = 0; i < self->made_count && i < MOST_MADE; i++)
        if (memcmp(self->made[i].traits, wanted.traits, sizeof wanted.traits) == 0)
            return self->made[i].image;
    made_input *place = &self->made[self->made_count++ % MOST_MADE];
    vxg_image_unref(place->image);
    wanted.image = trial_make_input(tried, input);
    *place = wanted;
    return wanted.image;
}

static vxg_status settle(bench *self, trial *tried)
{
    static const vxg_type types[] = {VXG_F32, VXG_U8, VXG_F64, VXG_I16, VXG_U32};
    static const int dimensions[VXG_AXES] = {3, 2, 4, 1};
    for (int i = 0; i < VXG_AXES; i++) {
        for (size_t j = 0; j < sizeof types / sizeof *types; j++) {
            tried->dimension = dimensions[i];
            tried->type = types[j];
            if (self->type && strcmp(self->type, vxg_type_name(types[j])) != 0)
                continue;
            if (trial_settle(tried, self->host) == VXG_OK)
                return VXG_OK;
        }
    }
    return self->type ? vxg_fail(VXG_ERROR_MISMATCH, "it has no example in %s", self->type)
                      : vxg_last_status();
}

/* What feeds an input: the battery's source, or a chain of the example. */
static vxg_image *image_at(const rig *opened, int input)
{
    char name[64];
    snprintf(name, sizeof name, "in%d", input);
    const vxg_filter_type *type = opened->trial->filter;
    span given = example_value(type, example_line(type, 0), name);
    if (!given.start)
        return input < opened->trial->input_count ? opened->inputs[input] : NULL;
    snprintf(name, sizeof name, "%.*s", given.length - 1, given.start + 1);
    char *dot = strchr(name, '.');
    if (dot)
        *dot = '\0';
    return vxg_output(vxg_find(opened->pipeline, name), dot ? (int)strtol(dot + 1, NULL, 10) : 0);
}

static double bytes_of(vxg_image *image)
{
    const vxg_info *info = image ? vxg_image_info(image) : NULL;
    return info ? (double)vxg_info_samples(info) * (double)vxg_type_size(info->type) : 0;
}

static vxg_status keep_work(const bench *self, const rig *opened)
{
    const vxg_filter_type *type = opened->trial->filter;
    for (int input = 0; input < MOST_INPUTS; input++) {
        char path[PATH_CAPACITY];
        snprintf(path, sizeof path, "%s/in%d.nrrd", self->keep, input);
        vxg_image *image = image_at(opened, input);
        remove(path);
        if (image)
            TRY(vxg_file_write(path, vxg_image_info(image), vxg_image_read(image, VXG_ANY_TYPE),
                               0));
    }
    printf(" |");
    for (const vxg_parameter *each = type->parameters; each && each->name; each++) {
        span given = example_value(type, example_line(type, 0), each->name);
        if (given.start)
            printf(" %s=%.*s", each->name, given.length, given.start);
    }
    return VXG_OK;
}

static bool update_anew(void *filter)
{
    return vxg_modified(filter) == VXG_OK && vxg_update(filter) == VXG_OK;
}

static vxg_status time_rig(bench *self, const rig *opened)
{
    const trial *tried = opened->trial;
    for (int i = 0; vxg_filter_at(opened->pipeline, i); i++)
        TRY(vxg_keep(vxg_filter_at(opened->pipeline, i), true));
    double time = time_runs(update_anew, opened->filter), bytes = 0;
    if (time < 0)
        return vxg_last_status();
    for (int input = 0; input < MOST_INPUTS; input++)
        bytes += bytes_of(image_at(opened, input));
    for (int output = 0; output < tried->filter->outputs; output++)
        bytes += bytes_of(vxg_output(opened->filter, output));
    if (self->copy_per_byte == 0)
        self->copy_per_byte = time / bytes;
    printf("%-48s %10.3f %8.2f  %s %d-D", tried->filter->name, time,
           bytes > 0 ? time / bytes / self->copy_per_byte : NAN, vxg_type_name(tried->type),
           tried->dimension);
    vxg_status status = self->keep ? keep_work(self, opened) : VXG_OK;
    putchar('\n');
    return status;
}

/* Only the first `axes` grow. */
static vxg_status time_enlarged(bench *self, trial tried, int axes)
{
    for (int axis = 0; axis < axes; axis++)
        tried.size[axis] = llround(pow((double)self->side, 3.0 / tried.dimension));
    vxg_image *inputs[VXG_MAX_INPUTS];
    for (int input = 0; input < tried.input_count; input++)
        if (!(inputs[input] = input_of(self, &tried, input)))
            return vxg_last_status();
    tried.originals = inputs;
    rig opened;
    vxg_status status = rig_open(&opened, &tried, self->context, ALONE);
    if (status == VXG_OK)
        status = time_rig(self, &opened);
    rig_close(&opened);
    return status;
}

static vxg_status time_filter(bench *self, const vxg_filter_type *type)
{
    trial tried = {.filter = type, .folder = self->folder, .spares_optional_inputs = true};
    TRY(settle(self, &tried));
    vxg_status status = time_enlarged(self, tried, tried.dimension);
    /* An example may have something for each view or time step. */
    return status == VXG_OK ? VXG_OK : time_enlarged(self, tried, tried.dimension - 1);
}

static bool report(bench *self, const vxg_filter_type *type)
{
    bool succeeded = type && time_filter(self, type) == VXG_OK;
    if (!succeeded)
        fprintf(stderr, "every_filter: %s: %s\n", type ? type->name : "", vxg_last_error());
    fflush(stdout);
    return succeeded;
}

static bool time_all(bench *self, char **names)
{
    vxg_context_set(self->context, VXG_OPTION_COMPILING, VXG_COMPILE_IN_TURN);
    printf("%s; side %d\n%-48s %10s %8s  %s\n", vxg_context_description(self->context),
           (int)self->side, "filter", "ms", "copies", "input");
    bool all_ran = vxg_register(&plain_copy) == VXG_OK && report(self, &plain_copy);
    const vxg_filter_type *type = NULL;
    for (int i = 0; !*names && (type = vxg_filter_type_at(i)); i++)
        all_ran &= type == &plain_copy || report(self, type);
    for (; *names; names++)
        all_ran &= report(self, vxg_filter_type_find(*names));
    return all_ran;
}

int main(int count, char **words)
{
    static bench self = {.folder = "every-filter-XXXXXX"};
    const char *device = NULL;
    for (words++; count > 2 && strncmp(*words, "--", 2) == 0; words += 2, count -= 2) {
        if (strcmp(*words, "--side") == 0)
            self.side = strtoll(words[1], NULL, 10);
        else if (strcmp(*words, "--type") == 0)
            self.type = words[1];
        else
            *(strcmp(*words, "--keep") == 0 ? &self.keep : &device) = words[1];
    }
    self.context = vxg_context_new(device);
    self.host = self.context ? vxg_context_new("cpu") : NULL;
    if (!self.host || !mkdtemp(self.folder)) {
        fprintf(stderr, "every_filter: %s\n",
                self.host ? "cannot make a folder" : vxg_last_error());
        return 1;
    }
    if (self.side <= 0)
        self.side = strcmp(vxg_context_device(self.context), "cuda") == 0 ? 256 : 128;
    bool succeeded = time_all(&self, words);
    for (int i = 0; i < MOST_MADE; i++)
        vxg_image_unref(self.made[i].image);
    vxg_context_free(self.context);
    vxg_context_free(self.host);
    rmdir(self.folder);
    return succeeded ? 0 : 1;
}
