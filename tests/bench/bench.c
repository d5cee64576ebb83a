/* Times the pipelines of a file of cases, and gives each time as a ratio to a copy of one f32
 * volume.
 *
 *     bench CASES [--device NAME] [--size X,Y,Z] [WORD ...]
 *
 * Words select the cases whose names hold them. A case whose name starts with @ is not timed: it
 * makes a source for later ones. */
#include "../algorithms/toys.h"
#include "bodies.h"
#include "runs.h"

#include <stdio.h>
#include <stdlib.h>
#include <string.h>

static const struct {
    const char *name;
    vxg_type type;
    double scale;
    int64_t side; /* of a cube, or 0 for the size under test */
} sources[] = {{"f32", VXG_F32, 1, 0},    {"other", VXG_F32, 1, 0},  {"u8", VXG_U8, 255, 0},
               {"u16", VXG_U16, 4095, 0}, {"i16", VXG_I16, 4095, 0}, {"kernel", VXG_F32, 1, 5}};
enum { SOURCE_COUNT = sizeof sources / sizeof *sources };

enum { LONGEST_LINE = 1024, MOST_RECIPES = 16 };

/* A source that a pipeline makes of the random ones, when it is first used. */
typedef struct recipe {
    char line[LONGEST_LINE]; /* the name, a null character, and later the text */
    const char *text;
    vxg_image *image;
} recipe;

typedef struct bench {
    vxg_context *context;
    vxg_info grid;
    vxg_image *images[SOURCE_COUNT];
    recipe recipes[MOST_RECIPES];
    int recipe_count;
} bench;

static vxg_image *random_image(const bench *self, int source)
{
    vxg_info info = self->grid;
    info.type = sources[source].type;
    for (int axis = 0; sources[source].side && axis < info.dimension; axis++)
        info.size[axis] = sources[source].side;
    vxg_image *image = vxg_image_new(&info);
    void *voxels = vxg_image_edit(image, VXG_ANY_TYPE);
    uint64_t state = (uint64_t)source;
    for (int64_t i = 0, count = vxg_info_samples(&info); voxels && i < count; i++) {
        state = state * 6364136223846793005U + 1442695040888963407U;
        double value = (double)(state >> 40) / (1 << 24) * sources[source].scale;
        if (info.type == VXG_F32)
            ((float *)voxels)[i] = (float)value;
        else if (info.type == VXG_U8)
            ((uint8_t *)voxels)[i] = (uint8_t)value;
        else
            ((uint16_t *)voxels)[i] = (uint16_t)value;
    }
    return image;
}

static void add_sources(bench *self, vxg_pipeline *pipeline, const char *text)
{
    for (int source = 0; source < SOURCE_COUNT; source++) {
        char reference[16];
        snprintf(reference, sizeof reference, "@%s", sources[source].name);
        if (!strstr(text, reference))
            continue;
        if (!self->images[source])
            self->images[source] = random_image(self, source);
        vxg_set_name(vxg_add_image(pipeline, self->images[source]), sources[source].name);
    }
}

static vxg_image *follow_recipe(bench *self, const char *text)
{
    vxg_pipeline *pipeline = vxg_pipeline_new(self->context);
    add_sources(self, pipeline, text);
    vxg_parse(pipeline, text);
    vxg_filter *last = NULL;
    for (int i = 0; vxg_filter_at(pipeline, i); i++)
        last = vxg_filter_at(pipeline, i);
    vxg_image *image = vxg_update(last) == VXG_OK ? vxg_image_ref(vxg_output(last, 0)) : NULL;
    if (!image)
        fprintf(stderr, "bench: %s\n", vxg_last_error());
    vxg_pipeline_free(pipeline);
    return image;
}

static void add_made_sources(bench *self, vxg_pipeline *pipeline, const char *text)
{
    for (recipe *each = self->recipes; each < self->recipes + self->recipe_count; each++) {
        if (!strstr(text, each->line))
            continue;
        if (!each->image)
            each->image = follow_recipe(self, each->text);
        vxg_set_name(vxg_add_image(pipeline, each->image), each->line + 1);
    }
}

/* Negative after a failure, which it prints. */
static double time_pipeline(bench *self, const char *text)
{
    vxg_pipeline *pipeline = vxg_pipeline_new(self->context);
    add_sources(self, pipeline, text);
    add_made_sources(self, pipeline, text);
    vxg_parse(pipeline, text);
    double time = time_updates(pipeline);
    vxg_pipeline_free(pipeline);
    return time;
}

static bool is_on_gpu(const bench *self)
{
    return strcmp(vxg_context_device(self->context), "cuda") == 0;
}

static bool is_selected(const bench *self, const char *name, char **words)
{
    return *words ? is_named(name, words) : is_on_gpu(self) || strncmp(name, "ct_", 3) != 0;
}

static bool run_cases(bench *self, FILE *cases, char **words)
{
    double copy = time_pipeline(self, "@f32 ! plain_copy");
    bool all_ran = copy > 0;
    printf("%-24s %10s %8s\n%-24s %10.3f %8.2f\n", "case", "ms", "copies", "copy", copy, 1.0);
    for (char line[LONGEST_LINE]; fgets(line, sizeof line, cases);) {
        char *text = strchr(line, '|');
        if (*line == '#' || !text)
            continue;
        line[strcspn(line, " |")] = '\0';
        if (*line == '@' && self->recipe_count < MOST_RECIPES) {
            recipe *made = &self->recipes[self->recipe_count++];
            memcpy(made->line, line, sizeof line);
            made->text = made->line + (text + 1 - line);
        }
        if (*line == '@' || !is_selected(self, line, words))
            continue;
        double time = time_pipeline(self, text + 1);
        all_ran &= time > 0;
        if (time > 0)
            printf("%-24s %10.3f %8.2f\n", line, time, time / copy);
        fflush(stdout);
    }
    return all_ran;
}

static vxg_info grid_of(const char *size)
{
    vxg_info grid = VXG_INFO(.type = VXG_F32);
    for (char *end = NULL; size && grid.dimension < VXG_AXES; size = *end == ',' ? end + 1 : NULL)
        grid.size[grid.dimension++] = strtoll(size, &end, 10);
    return grid;
}

int main(int count, char **arguments)
{
    FILE *cases = count > 1 ? fopen(arguments[1], "r") : NULL;
    if (!cases) {
        fprintf(stderr, "usage: bench CASES [--device NAME] [--size X,Y,Z] [WORD ...]\n");
        return 2;
    }
    const char *device = NULL, *size = NULL;
    char **words = arguments + 2;
    for (; *words && words[1] && (!strcmp(*words, "--device") || !strcmp(*words, "--size"));
         words += 2)
        *(strcmp(*words, "--size") == 0 ? &size : &device) = words[1];

    bench self = {.context = vxg_context_new(device)};
    if (self.context)
        vxg_context_set(self.context, VXG_OPTION_COMPILING, VXG_COMPILE_IN_TURN);
    bool succeeded = self.context && vxg_register(&plain_copy) == VXG_OK && register_bodies() &&
                     register_algorithm_toys() == VXG_OK;
    if (succeeded) {
        if (!size)
            size = is_on_gpu(&self) ? "512,512,512" : "256,256,256";
        self.grid = grid_of(size);
        printf("%s; size %s\n", vxg_context_description(self.context), size);
        succeeded = run_cases(&self, cases, words);
    } else {
        fprintf(stderr, "bench: %s\n", vxg_last_error());
    }
    for (int source = 0; source < SOURCE_COUNT; source++)
        vxg_image_unref(self.images[source]);
    for (int i = 0; i < self.recipe_count; i++)
        vxg_image_unref(self.recipes[i].image);
    vxg_context_free(self.context);
    fclose(cases);
    return succeeded ? 0 : 1;
}
