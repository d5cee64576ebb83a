/* Times the pipelines of a file of cases on images of several shapes and types. Beside each time is
 * that of a sample, as a ratio to a sample of the cube.
 *
 *     shapes CASES [WORD ...]
 *
 * Words select the cases whose names hold them. VOXGRAFT_DEVICE picks the device. */
#include "runs.h"

#include <stdio.h>
#include <string.h>

static const struct shape {
    const char *name, *size;
    vxg_type type;
    int components;
} shapes[] = {{"512^3 f32", "512,512,512", VXG_F32, 1},
              {"509x511x513 f32", "509,511,513", VXG_F32, 1},
              {"512x512x133 i16", "512,512,133", VXG_I16, 1},
              {"8192^2 u8", "8192,8192", VXG_U8, 1},
              {"8192^2 RGBA", "8192,8192", VXG_U8, 4}};
enum { SHAPE_COUNT = sizeof shapes / sizeof *shapes };

enum { IMAGE, OTHER, KERNEL, MASK, SOURCE_COUNT };
static const char *const references[SOURCE_COUNT] = {"@image", "@other", "@kernel", "@mask"};

typedef struct bench {
    vxg_context *context;
    vxg_image *images[SHAPE_COUNT][SOURCE_COUNT];
    bool has_failed;
} bench;

static vxg_image *source_of(bench *self, int shape, int source)
{
    vxg_image **image = &self->images[shape][source];
    const struct shape *of = &shapes[shape];
    if (!*image && source == KERNEL) {
        bool is_flat = vxg_image_info(self->images[shape][IMAGE])->dimension == 2;
        *image = noise_image(self->context, is_flat ? "5,5" : "5,5,5", VXG_F32, 1,
                             is_flat ? 1.0 / 25 : 1.0 / 125, source);
    } else if (!*image && source == MASK) {
        *image = blob_image(self->context, of->size, of->components);
    } else if (!*image) {
        *image = noise_image(self->context, of->size, of->type, of->components, 128, source);
    }
    return *image;
}

/* Negative after a failure, and where a filter takes no vectors. */
static double time_case(bench *self, int shape, const char *text)
{
    vxg_pipeline *pipeline = vxg_pipeline_new(self->context);
    for (int source = 0; source < SOURCE_COUNT; source++)
        if (strstr(text, references[source]))
            vxg_set_name(vxg_add_image(pipeline, source_of(self, shape, source)),
                         references[source] + 1);
    vxg_parse(pipeline, text);
    bool is_refused = false;
    for (int i = 0; shapes[shape].components > 1 && vxg_filter_at(pipeline, i); i++)
        is_refused |= !vxg_output_info(vxg_filter_at(pipeline, i), 0) &&
                      vxg_last_status() == VXG_ERROR_MISMATCH;
    double time = is_refused ? -1 : time_updates(pipeline);
    self->has_failed |= time < 0 && !is_refused;
    vxg_pipeline_free(pipeline);
    return time;
}

static void print_case(bench *self, const char *name, const char *for_volumes,
                       const char *for_pictures)
{
    printf("%-20s", name);
    double on_cube = 0;
    for (int shape = 0; shape < SHAPE_COUNT; shape++) {
        const vxg_info *info = vxg_image_info(self->images[shape][IMAGE]);
        double time = time_case(self, shape, info->dimension == 2 ? for_pictures : for_volumes);
        double of_sample = time / (double)vxg_info_samples(info);
        on_cube = shape == 0 ? of_sample : on_cube;
        if (time < 0)
            printf(" %15s", "-");
        else
            printf(" %9.3f %5.2f", time, of_sample / on_cube);
    }
    printf("\n");
    fflush(stdout);
}

static void run_cases(bench *self, FILE *cases, char **words)
{
    printf("%s\n%-20s", vxg_context_description(self->context), "ms, and ratio");
    for (int shape = 0; shape < SHAPE_COUNT; shape++)
        printf(" %15s", shapes[shape].name);
    printf("\n");
    for (char line[1024]; fgets(line, sizeof line, cases);) {
        char *first = strchr(line, '|'), *last = strrchr(line, '|');
        if (*line == '#' || !first)
            continue;
        *last = line[strcspn(line, " |")] = '\0';
        if (!*words || is_named(line, words))
            print_case(self, line, first + 1, last + 1);
    }
}

int main(int count, char **arguments)
{
    FILE *cases = count > 1 ? fopen(arguments[1], "r") : NULL;
    if (!cases) {
        fprintf(stderr, "usage: shapes CASES [WORD ...]\n");
        return 2;
    }
    bench self = {.context = vxg_context_new(NULL)};
    if (self.context)
        vxg_context_set(self.context, VXG_OPTION_COMPILING, VXG_COMPILE_IN_TURN);
    for (int shape = 0; shape < SHAPE_COUNT && !self.has_failed; shape++)
        self.has_failed = !self.context || !source_of(&self, shape, IMAGE);
    if (self.has_failed)
        fprintf(stderr, "bench: %s\n", vxg_last_error());
    else
        run_cases(&self, cases, arguments + 2);
    for (int shape = 0; shape < SHAPE_COUNT; shape++)
        for (int source = 0; source < SOURCE_COUNT; source++)
            vxg_image_unref(self.images[shape][source]);
    vxg_context_free(self.context);
    fclose(cases);
    return self.has_failed;
}
