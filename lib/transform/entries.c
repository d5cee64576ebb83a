#include "transform/entries.h"

#include "io/words.h"

#include <math.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

/* ---- Reading ---- */

#define OLD_BSPLINE "BSplineDeformable"
#define CENTERED "Centered"

/* ITK's further classes, which map points as one of ours does. */
static const char *const aliases[][2] = {
    {"MatrixOffsetTransformBase|FixedCenterOfRotationAffine|ScalableAffine|Rigid3D|CenteredAffine",
     "Affine"},
    {"Rigid2D|CenteredRigid2D", "Euler2D"},
    {"CenteredEuler3D", "Euler3D"},
    {"CenteredSimilarity2D", "Similarity2D"},
    {OLD_BSPLINE, "BSpline"},
    {"GaussianSmoothingOnUpdateDisplacementField|BSplineSmoothingOnUpdateDisplacementField",
     "DisplacementField"},
};

static bool remove_ending(char *name, const char *ending)
{
    bool is_there = ends_with(name, ending);
    if (is_there)
        name[strlen(name) - strlen(ending)] = 0;
    return is_there;
}

/* Cuts the name down to its stem. */
static const transform_class *class_named(char *name)
{
    int dimension = remove_ending(name, "_2_2") ? 2 : remove_ending(name, "_3_3") ? 3 : 0;
    if (!remove_ending(name, "_double") && !remove_ending(name, "_float"))
        return NULL;
    remove_ending(name, "Transform");
    const char *ours = name;
    for (size_t i = 0; i < sizeof aliases / sizeof *aliases; i++)
        ours = is_one_of(name, aliases[i][0]) ? aliases[i][1] : ours;
    for (const transform_class *each = transform_classes; each->kind; each++)
        if (each->dimension == dimension && same_word(each->itk_name, ours))
            return each;
    return NULL;
}

vxg_status entries_begin(entry_list *self, const char *name)
{
    char stem[LONGEST_NAME + 1];
    snprintf(stem, sizeof stem, "%s", name);
    const transform_class *found = class_named(stem);
    bool is_bulk = self->takes_bulk && self->parts.count == 1 && found && found->family == LINEAR &&
                   found->dimension == vxg_transform_dimension(*self->parts.items);
    if (self->parts.count > 0 && !self->composite && !is_bulk)
        return vxg_fail(VXG_ERROR_IO, "a second transform follows, outside a CompositeTransform");
    if (!found && after_prefix(name, "Inverse"))
        return vxg_fail(VXG_ERROR_UNSUPPORTED,
                        "\"%.*s\" leaves it to Slicer to find the inverse: convert it to a "
                        "displacement field there",
                        LONGEST_NAME, name);
    if (!found)
        return vxg_fail(VXG_ERROR_UNSUPPORTED,
                        "\"%.*s\" is not among the linear transforms, cubic B-splines and "
                        "displacement fields, in 2-D or 3-D, that can be read",
                        LONGEST_NAME, name);
    if (self->composite && found->family == COMPOSITE)
        return vxg_fail(VXG_ERROR_UNSUPPORTED,
                        "a CompositeTransform cannot hold another: flatten it first");
    if (self->composite && self->composite->dimension != found->dimension)
        return vxg_fail(VXG_ERROR_MISMATCH, "a composite of the dimension %d cannot hold %s",
                        self->composite->dimension, name);
    if (self->parts.count == MOST_PARTS)
        return vxg_fail(VXG_ERROR_IO, "there are over %d transforms", MOST_PARTS);
    *(found->family == COMPOSITE ? &self->composite : &self->current) = found;
    self->is_centered = after_prefix(stem, CENTERED) != NULL;
    self->takes_bulk = same_word(stem, OLD_BSPLINE);
    return VXG_OK;
}

int entries_most_parameters(const entry_list *self)
{
    return self->current && self->current->family != LINEAR ? MOST_VALUES_OF_A_FIELD : MOST_VALUES;
}

/* The centre stands before the translation, and counts more than one in the fixed parameters. */
static vxg_object *of_centered_lists(const transform_class *klass, value_list given,
                                     value_list fixed)
{
    int dimension = klass->dimension, leading = klass->translation;
    if (given.count != klass->count + dimension) {
        vxg_fail(VXG_ERROR_IO, "Parameters must have %d values", klass->count + dimension);
        return NULL;
    }
    linear_values values = {.fixed[3] = fixed.count == 4 ? fixed.values[3] : 0};
    for (int i = 0; i < klass->count; i++)
        values.parameters[i] = given.values[i < leading ? i : i + dimension];
    memcpy(values.fixed, given.values + leading, (size_t)dimension * sizeof(double));
    return transform_of_lists(klass, (value_list){klass->count, values.parameters},
                              (value_list){class_fixed_count(klass), values.fixed});
}

vxg_status entries_end(entry_list *self, value_list parameters, value_list fixed)
{
    static const double nothing[1];
    parameters.values = parameters.values ? parameters.values : nothing;
    vxg_object *made = (self->is_centered ? of_centered_lists
                                          : transform_of_lists)(self->current, parameters, fixed);
    self->current = NULL;
    vxg_status status = made ? LIST_ADD(self->parts, made) : vxg_last_status();
    if (status != VXG_OK)
        vxg_object_unref(made);
    return status;
}

/* Slicer's older files follow a B-spline with a bulk transform, and mean p -> bulk(p) + spline(p).
 * That is a chain, once the bulk's matrix is taken out of the coefficients. */
static vxg_object *with_bulk(vxg_object *spline, vxg_object *bulk)
{
    vxg_image *image = vxg_transform_stages(spline)->image;
    const vxg_info *grid = vxg_image_info(image);
    vxg_object *inverse = vxg_transform_inverse(bulk);
    double *vectors = inverse ? vxg_image_edit(image, VXG_F64) : NULL;
    size_t bytes = (size_t)grid->dimension * sizeof *vectors;
    for (int64_t i = 0; vectors && i < vxg_info_samples(grid); i += grid->dimension) {
        vxg_affine matrix = vxg_transform_stages(inverse)->affine;
        double from[VXG_AXES] = {0}, to[VXG_AXES];
        memset(matrix.offset, 0, sizeof matrix.offset);
        memcpy(from, vectors + i, bytes);
        vxg_affine_apply(&matrix, from, to);
        memcpy(vectors + i, to, bytes);
    }
    vxg_object_unref(inverse);
    return vectors ? vxg_transform_chain(2, (vxg_object *[]){spline, bulk}) : NULL;
}

vxg_object *entries_join(entry_list *self)
{
    vxg_object **parts = self->parts.items;
    int count = self->parts.count;
    if (!self->composite)
        return count == 1 ? vxg_object_ref(*parts) : with_bulk(parts[0], parts[1]);
    if (count == 0)
        return vxg_transform_new("identity", self->composite->dimension, 0, NULL, 0, NULL);
    for (int i = 0; i < count / 2; i++) {
        vxg_object *kept = parts[i];
        parts[i] = parts[count - 1 - i];
        parts[count - 1 - i] = kept;
    }
    return vxg_transform_chain(count, parts);
}

void entries_free(entry_list *self)
{
    for (int i = 0; i < self->parts.count; i++)
        vxg_object_unref(self->parts.items[i]);
    free((void *)self->parts.items);
}

/* ---- Writing ---- */

static vxg_status list_values(const vxg_object *part, int64_t count, double *values)
{
    if (vxg_transform_parameters(part, values) < 0)
        return vxg_last_status();
    for (int64_t i = 0; i < count; i++)
        if (!isfinite(values[i]))
            return vxg_fail(VXG_ERROR_MISMATCH, "the transform has a value that is not finite");
    return VXG_OK;
}

static vxg_status write_entry(const vxg_object *part, int number, entry_writer *write, void *to)
{
    const transform_class *klass = transform_in(part)->klass;
    /* ITK reads this kind in 3-D alone. */
    bool as_scale = klass->dimension == 2 && strcmp(klass->kind, "scale_logarithmic") == 0;
    char name[LONGEST_NAME];
    snprintf(name, sizeof name, "%sTransform_double_%d_%d", as_scale ? "Scale" : klass->itk_name,
             klass->dimension, klass->dimension);
    double fixed[MOST_VALUES];
    file_entry entry = {.number = number, .name = name, .is_heading = klass->family == COMPOSITE};
    if (entry.is_heading)
        return write(to, &entry);
    int64_t count = vxg_transform_parameters(part, NULL);
    if (count > MOST_VALUES_OF_A_FIELD)
        return vxg_fail(VXG_ERROR_MISMATCH, "the transform has over %d parameters",
                        MOST_VALUES_OF_A_FIELD);
    double *values = calloc((size_t)count + 1, sizeof *values);
    entry.parameters = (value_list){count, values};
    entry.fixed = (value_list){vxg_transform_fixed_parameters(part, fixed), fixed};
    vxg_status status = values ? list_values(part, count, values) : error_no_memory();
    for (int axis = 0; status == VXG_OK && as_scale && axis < count; axis++)
        values[axis] = exp(values[axis]);
    if (status == VXG_OK)
        status = write(to, &entry);
    free(values);
    return status;
}

vxg_status entries_write(const vxg_object *transform, entry_writer *write, void *to)
{
    const transform_data *self = transform_in(transform);
    TRY(write_entry(transform, 0, write, to));
    for (int i = 1; i <= self->part_count; i++)
        TRY(write_entry(self->parts[self->part_count - i], i, write, to));
    return VXG_OK;
}
