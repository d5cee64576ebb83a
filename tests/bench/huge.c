/* Runs filters of every family on a u8 image of more than 2^32 voxels, and checks their results at
 * the start, around the voxels 2^31 and 2^32, and at the far end.
 *
 *     huge [--size X,Y,Z] [WORD ...]
 *
 * Words select the cases whose names hold them, such as "rank" or "fft". VOXGRAFT_DEVICE picks the
 * device. The largest cases take 65 GB of its memory, and "io" takes 4.4 GB in TMPDIR.
 * With --size, the cone-beam projections need 200 to 5000 voxels along each axis. */
#include "huge.h"
#include "runs.h"
#include "timing.h"

#include <inttypes.h>
#include <math.h>
#include <stdio.h>
#include <string.h>
#include <unistd.h>

enum { LONGEST_TEXT = 2048 };

typedef struct bench {
    vxg_context *context;
    int64_t size[3];
    char size_text[64], path[1024];
    vxg_image *in, *taps;
} bench;

static void replace(char *text, const char *word, const char *by)
{
    char *found = strstr(text, word), rest[LONGEST_TEXT];
    if (found) {
        snprintf(rest, sizeof rest, "%s", found + strlen(word));
        snprintf(found, LONGEST_TEXT - (size_t)(found - text), "%s%s", by, rest);
    }
}

/* The filter's output; or as an image, its measurement or its table's column of this name. */
static vxg_image *result_of(vxg_filter *filter, const char *name)
{
    if (!name)
        return vxg_image_ref(vxg_output(filter, 0));
    double value = 0;
    vxg_column single = {.type = VXG_F64, .rows = 1, .values = &value};
    const vxg_column *column = vxg_measurement(filter, name, &value) == VXG_OK
                                   ? &single
                                   : vxg_column_find(filter, name, VXG_ANY_TYPE);
    if (!column)
        return NULL;
    vxg_info info = VXG_INFO(.type = column->type, .dimension = 3, .size = {column->rows, 1, 1});
    vxg_image *image = vxg_image_new(&info);
    if (image)
        memcpy(vxg_image_edit(image, column->type), column->values,
               (size_t)column->rows * vxg_type_size(column->type));
    return image;
}

/* Runs a text in which `in` is @in. Gives the last filter's result, unless `result` is NULL. */
static bool run(const bench *self, vxg_image *in, const char *pattern, const char *name,
                vxg_image **result)
{
    char text[LONGEST_TEXT];
    snprintf(text, sizeof text, "%s name=last", pattern);
    replace(text, "SIZE", self->size_text);
    replace(text, "PATH", self->path);
    vxg_pipeline *pipeline = vxg_pipeline_new(self->context);
    vxg_set_name(vxg_add_image(pipeline, in), "in");
    vxg_set_name(vxg_add_image(pipeline, self->taps), "taps");
    vxg_filter *last = vxg_parse(pipeline, text) == VXG_OK ? vxg_find(pipeline, "last") : NULL;
    bool succeeded = last && vxg_update(last) == VXG_OK;
    if (succeeded && result)
        succeeded = (*result = result_of(last, name)) != NULL;
    if (!succeeded)
        printf("    %s\n", vxg_last_error());
    vxg_pipeline_free(pipeline);
    return succeeded;
}

static bool make_inputs(bench *self)
{
    static float taps[] = {1, 2, 3, 4, 5, 6};
    self->taps = vxg_image_wrap(&VXG_INFO(.type = VXG_F32, .dimension = 3, .size = {2, 1, 3}), taps,
                                NULL, NULL);
    int64_t sides[3] = {TILE_X, TILE_Y, TILE_Z};
    for (int axis = 0; axis < 3; axis++)
        sides[axis] = sides[axis] < self->size[axis] ? sides[axis] : self->size[axis];
    vxg_image *tile = vxg_image_new(
        &VXG_INFO(.type = VXG_U8, .dimension = 3, .size = {sides[0], sides[1], sides[2]}));
    uint8_t *values = vxg_image_edit(tile, VXG_U8);
    for (int64_t i = 0; values && i < sides[0] * sides[1] * sides[2]; i++)
        values[i] = tile_value(i % sides[0], i / sides[0] % sides[1], i / sides[0] / sides[1]);
    char text[256];
    snprintf(text, sizeof text, "@in ! wrap_pad pad_upper_bound=%" PRId64 ",%" PRId64 ",%" PRId64,
             self->size[0] - sides[0], self->size[1] - sides[1], self->size[2] - sides[2]);
    bool succeeded = run(self, tile, text, NULL, &self->in);
    vxg_image_unref(tile);
    return succeeded;
}

static bool agrees(const huge_case *tried, voxel where, double got)
{
    double wanted = tried->expected(where);
    if (fabs(got - wanted) <= tried->tolerance)
        return true;
    printf("    (%" PRId64 ", %" PRId64 ", %" PRId64 ") is %.17g, not %.17g\n", where.at[0],
           where.at[1], where.at[2], got, wanted);
    return false;
}

/* Checks a box around the voxel with this number. Only the box leaves the device. */
static bool check_around(const bench *self, const huge_case *tried, vxg_image *result,
                         int64_t number)
{
    const int64_t *whole = vxg_image_info(result)->size;
    int64_t first[3], size[3] = {96, 12, 4};
    for (int axis = 0; axis < 3; number /= whole[axis++]) {
        size[axis] = size[axis] < whole[axis] ? size[axis] : whole[axis];
        int64_t wanted = number % whole[axis] - size[axis] / 2, last = whole[axis] - size[axis];
        first[axis] = wanted < 0 ? 0 : wanted < last ? wanted : last;
    }
    char text[256];
    snprintf(text, sizeof text,
             "@in ! region_of_interest index=%" PRId64 ",%" PRId64 ",%" PRId64 " size=%" PRId64
             ",%" PRId64 ",%" PRId64 " ! cast f64",
             first[0], first[1], first[2], size[0], size[1], size[2]);
    vxg_image *box = NULL;
    const double *got = run(self, result, text, NULL, &box) ? vxg_image_read(box, VXG_F64) : NULL;
    bool is_right = got != NULL;
    for (int64_t i = 0; is_right && i < size[0] * size[1] * size[2]; i++) {
        voxel where = {{first[0] + i % size[0], first[1] + i / size[0] % size[1],
                        first[2] + i / size[0] / size[1]},
                       self->size};
        is_right = agrees(tried, where, got[i]);
    }
    vxg_image_unref(box);
    return is_right;
}

static bool check_image(const bench *self, const huge_case *tried, vxg_image *result)
{
    const int64_t voxels = vxg_info_samples(vxg_image_info(result));
    const int64_t numbers[] = {voxels - 1, INT64_C(1) << 32, INT64_C(1) << 31, 0};
    for (int i = 0; i < 4; i++)
        if (numbers[i] < voxels && !check_around(self, tried, result, numbers[i]))
            return false;
    return true;
}

static bool passes(const bench *self, const huge_case *tried)
{
    vxg_image *result = NULL;
    double start = milliseconds();
    bool is_right =
        run(self, self->in, tried->pipeline, tried->numbers, tried->read_back ? NULL : &result);
    if (tried->read_back) {
        is_right = is_right && run(self, NULL, tried->read_back, NULL, &result);
        char file[LONGEST_TEXT];
        snprintf(file, sizeof file, "%s%s", self->path, strrchr(tried->read_back, '.'));
        remove(file);
    }
    double time = milliseconds() - start;
    is_right = is_right && check_image(self, tried, result);
    vxg_image_unref(result);
    printf("%-42s %8.0f ms  %s\n", tried->name, time, is_right ? "right" : "FAILED");
    fflush(stdout);
    return is_right;
}

static bool read_size(bench *self, const char *text)
{
    snprintf(self->size_text, sizeof self->size_text, "%s", text);
    for (int axis = 0; axis < 3; axis++) {
        char *end = NULL;
        self->size[axis] = strtoll(text, &end, 10);
        if (self->size[axis] < 1 || *end != (axis < 2 ? ',' : '\0'))
            return false;
        text = end + 1;
    }
    return true;
}

int main(int count, char **arguments)
{
    bool has_size = count > 2 && strcmp(arguments[1], "--size") == 0;
    char **words = arguments + (has_size ? 3 : 1);
    int chosen = 0, failed = 0;
    for (const huge_case *tried = huge_cases; tried->name; tried++)
        chosen += !*words || is_named(tried->name, words);
    bench self = {0};
    if (!chosen || !read_size(&self, has_size ? arguments[2] : "1615,1618,1669")) {
        fprintf(stderr, "usage: huge [--size X,Y,Z] [PART-OF-A-CASE'S-NAME ...]\n");
        return 2;
    }
    const char *folder = getenv("TMPDIR");
    snprintf(self.path, sizeof self.path, "%s/voxgraft-huge-%ld", folder ? folder : "/tmp",
             (long)getpid());
    self.context = vxg_context_new(NULL);
    if (self.context)
        vxg_context_set(self.context, VXG_OPTION_COMPILING, VXG_COMPILE_IN_TURN);
    printf("%s: %s voxels; first runs, with allocation and compilation\n",
           self.context ? vxg_context_description(self.context) : vxg_last_error(), self.size_text);
    failed = !self.context || !make_inputs(&self);
    for (const huge_case *tried = huge_cases; self.in && tried->name; tried++)
        failed += (!*words || is_named(tried->name, words)) && !passes(&self, tried);
    vxg_image_unref(self.in);
    vxg_image_unref(self.taps);
    vxg_context_free(self.context);
    return failed > 0;
}
